package nifi

import (
	"strings"
	"time"
)

// NodeEvent is an entry in a node's history.
type NodeEvent struct {
	Time time.Time     `json:"time,omitzero"`
	Kind NodeEventKind `json:"kind"`
	// Message is NiFi's own text, which differs between versions.
	Message string `json:"message"`
}

// NodeEventKind says what a [NodeEvent] means. The set is open.
type NodeEventKind string

// The kinds of node events.
const (
	// EventConnecting: the node asked to join, or was asked to.
	EventConnecting NodeEventKind = "connecting"
	// EventConnected: the node joined.
	EventConnected NodeEventKind = "connected"
	// EventDisconnected: the node was disconnected on request, or for a reason
	// that has no kind of its own.
	EventDisconnected NodeEventKind = "disconnected"
	// EventHeartbeatLost: the node was disconnected because it fell silent.
	EventHeartbeatLost NodeEventKind = "heartbeatLost"
	// EventShutdown: the node said that its process is stopping.
	EventShutdown NodeEventKind = "shutdown"
	// EventOffloadRequested: this coordinator ordered an offload, and keeps trying to
	// tell the node until EventOffloadStarted or EventOffloadFailed.
	EventOffloadRequested NodeEventKind = "offloadRequested"
	// EventOffloadStarted: the order to offload reached the node.
	EventOffloadStarted NodeEventKind = "offloadStarted"
	// EventOffloaded: the node reported the end of its offload.
	EventOffloaded NodeEventKind = "offloaded"
	// EventOffloadFailed: the order to offload did not reach the node.
	EventOffloadFailed NodeEventKind = "offloadFailed"
	// EventOther: anything else.
	EventOther NodeEventKind = "other"
)

// eventKind classifies by how a message starts, since a user's identity may follow.
func eventKind(message string) NodeEventKind {
	what, why, _ := strings.Cut(message, " due to ")
	startsWith := func(prefix string) bool { return strings.HasPrefix(what, prefix) }
	became := func(state NodeState) bool {
		return startsWith("Node Status changed") && strings.HasSuffix(what, " to "+string(state))
	}
	switch {
	case startsWith("Failed to initiate node offload"):
		return EventOffloadFailed
	case startsWith("Offload requested"):
		return EventOffloadRequested
	case startsWith("Node was offloaded"):
		return EventOffloadStarted
	case became(Offloaded):
		return EventOffloaded
	case startsWith("Connection requested"), startsWith("Requesting that node connect"), became(Connecting):
		return EventConnecting
	case startsWith("Received first heartbeat"), became(Connected):
		return EventConnected
	case startsWith("Disconnection requested"), startsWith("Node disconnected"), became(Disconnecting), became(Disconnected):
		return disconnectionKind(why)
	}
	return EventOther
}

func disconnectionKind(reason string) NodeEventKind {
	switch {
	case strings.HasPrefix(reason, "Have not received a heartbeat"), strings.HasPrefix(reason, "Lack of Heartbeat"),
		strings.HasPrefix(reason, "Latest heartbeat from Node has expired"):
		return EventHeartbeatLost
	case strings.HasPrefix(reason, "Node was Shutdown"):
		return EventShutdown
	}
	return EventDisconnected
}

// DeletedConnection returns a connection's id if the node was refused the cluster's
// flow because it holds data there, and the cluster has deleted that connection.
// Otherwise it returns "". NiFi names only one of several.
func (e NodeEvent) DeletedConnection() string {
	_, why, _ := strings.Cut(e.Message, " due to ")
	if e.Kind != EventDisconnected || !strings.HasPrefix(why, "Proposed flow is not inheritable") {
		return ""
	}
	_, rest, _ := strings.Cut(why, "Connection with ID ")
	id, _, _ := strings.Cut(rest, " ")
	return strings.TrimSuffix(id, ",")
}
