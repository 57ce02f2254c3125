package drain

import (
	"slices"
	"testing"

	"github.com/nifikit/nifikit/nifi"
)

func TestReadHistory(t *testing.T) {
	type kinds = []nifi.NodeEventKind
	for name, tt := range map[string]struct {
		oldestFirst kinds
		want        history
	}{
		"nothing":            {nil, history{}},
		"asked to leave":     {kinds{nifi.EventConnected, nifi.EventDisconnected}, history{joined: true}},
		"fell silent":        {kinds{nifi.EventHeartbeatLost, nifi.EventDisconnected}, history{died: true}},
		"came back":          {kinds{nifi.EventShutdown, nifi.EventConnecting, nifi.EventConnected}, history{joined: true}},
		"failed to rejoin":   {kinds{nifi.EventConnected, nifi.EventConnecting, nifi.EventDisconnected}, history{}},
		"order pending":      {kinds{nifi.EventOffloadRequested, nifi.EventDisconnected}, history{pendingOrders: 1, ordersKnown: true}},
		"order delivered":    {kinds{nifi.EventHeartbeatLost, nifi.EventOffloadRequested, nifi.EventOffloadStarted}, history{ordersKnown: true}},
		"one of two failed":  {kinds{nifi.EventOffloadRequested, nifi.EventOffloadRequested, nifi.EventOffloadFailed}, history{died: true, pendingOrders: 1, ordersKnown: true}},
		"oldest event gone":  {kinds{nifi.EventOffloadStarted, nifi.EventOffloadRequested}, history{pendingOrders: 1, ordersKnown: true}},
		"order failed":       {kinds{nifi.EventOffloadRequested, nifi.EventOffloadFailed}, history{died: true}},
		"an earlier drain":   {kinds{nifi.EventOffloadRequested, nifi.EventOffloadStarted, nifi.EventConnected}, history{joined: true}},
		"offloaded, stopped": {kinds{nifi.EventOffloaded, nifi.EventShutdown}, history{died: true}},
	} {
		var events []nifi.NodeEvent
		for _, kind := range slices.Backward(tt.oldestFirst) {
			events = append(events, nifi.NodeEvent{Kind: kind})
		}
		if got := readHistory(events); got != tt.want {
			t.Errorf("%s: readHistory() = %+v, want %+v", name, got, tt.want)
		}
	}
}
