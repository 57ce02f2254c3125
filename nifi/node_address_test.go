package nifi_test

import (
	"testing"

	"github.com/nifikit/nifikit/nifi"
)

func TestSharingAddress(t *testing.T) {
	members := nifi.Nodes{
		{ID: "a", Address: "localhost:8443"}, {ID: "b", Address: "127.0.0.1:8443"}, {ID: "c", Address: "localhost:9443"},
		{ID: "d", Address: "nifi.example.com:8443"}, {ID: "e", Address: "NiFi.example.com.:8443"},
	}
	client := newScript(t, "a").client()
	for _, tt := range []struct {
		node nifi.Node
		want string
	}{
		{members[0], "b"},
		{members[2], ""},
		{members[3], "e"},
		{nifi.Node{ID: "gone", Address: "localhost:9443"}, "c"},
		{nifi.Node{Address: "localhost:9443"}, ""},
		{nifi.Node{Address: "localhost:8443"}, "ab"},
		{nifi.Node{ID: "a"}, ""},
	} {
		var got string
		for _, member := range client.SharingAddress(tt.node, members) {
			got += member.ID
		}
		if got != tt.want {
			t.Errorf("SharingAddress(%+v) = %q, want %q", tt.node, got, tt.want)
		}
	}
}
