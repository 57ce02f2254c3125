package drain

import (
	"slices"
	"time"

	"github.com/nifikit/nifikit/nifi"
)

// A history is what a node's events add to its state. Each coordinator keeps
// its own events, so after an election they may say nothing.
type history struct {
	// died is set if the node stopped, fell silent or could not be ordered to
	// offload, and has shown no sign of life since.
	died bool
	// joined is set if the node's last attempt to connect succeeded.
	joined bool
	// lastJoin is the time of its last event of connecting.
	lastJoin time.Time
	// left is the time of its first event of disconnecting since then, or zero.
	left time.Time
	// pendingOrders counts the offload orders that NiFi still tries to deliver.
	pendingOrders int
	// ordersKnown is set if the events would explain the state OFFLOADING. If
	// not, the order is an earlier coordinator's, or too new to have its event.
	ordersKnown bool
}

func readHistory(newestFirst []nifi.NodeEvent) history {
	var h history
	for _, event := range slices.Backward(newestFirst) {
		switch event.Kind {
		case nifi.EventConnecting, nifi.EventConnected:
			h.died, h.joined = false, event.Kind == nifi.EventConnected
			h.lastJoin, h.left, h.ordersKnown = event.Time, time.Time{}, h.pendingOrders > 0
		case nifi.EventDisconnected:
			if h.left.IsZero() {
				h.left = event.Time
			}
		case nifi.EventHeartbeatLost, nifi.EventShutdown:
			h.died = true
		case nifi.EventOffloadRequested:
			h.pendingOrders++
			h.ordersKnown = true
		case nifi.EventOffloadStarted:
			h.pendingOrders = max(h.pendingOrders-1, 0)
			h.died, h.ordersKnown = false, true
		case nifi.EventOffloadFailed:
			h.pendingOrders = max(h.pendingOrders-1, 0)
			h.died, h.ordersKnown = true, h.pendingOrders > 0
		default:
		}
	}
	return h
}
