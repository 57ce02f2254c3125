package nifi

import "testing"

func TestDeletedConnection(t *testing.T) {
	const (
		disconnected = "Node Status changed from CONNECTING to DISCONNECTED due to "
		refused      = "Proposed flow is not inheritable by the flow controller and cannot completely replace the current flow due to: "
	)
	for message, want := range map[string]string{
		disconnected + refused + "Inheriting cluster's flow would mean removing Connection with ID c-1, and the connection has data queued":     "c-1",
		disconnected + refused + "Proposed Flow does not contain a Connection with ID c-2 but this instance has data queued in that connection": "c-2",
		disconnected + "User Connection with ID c-3 requested that node be disconnected from cluster":                                           "",
	} {
		if got := (NodeEvent{Kind: EventDisconnected, Message: message}).DeletedConnection(); got != want {
			t.Errorf("%s: got %q, want %q", message, got, want)
		}
	}
}
