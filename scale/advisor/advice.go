package advisor

import (
	"fmt"

	"github.com/nifikit/nifikit/internal/text"
	"github.com/nifikit/nifikit/nifi"
)

// A Reason says why a number of nodes is advised, or why data waits. Later
// releases may add reasons.
type Reason string

// The reasons for a change.
const (
	// ReasonSaturated means that a processor is busy all the time and falls
	// behind, and that a new node would get a share of its work.
	ReasonSaturated Reason = "saturated"
	// ReasonUnderused means that one node fewer has been enough for
	// [Options.ShrinkAfter].
	ReasonUnderused Reason = "underused"
	// ReasonBelowMin and ReasonAboveMax mean that the cluster is outside its bounds.
	ReasonBelowMin Reason = "belowMin"
	ReasonAboveMax Reason = "aboveMax"
)

// The reasons why a backlog does not grow the cluster.
const (
	// ReasonAtMax means that more nodes would help, but [Options.Max] allows none.
	ReasonAtMax Reason = "atMax"
	// ReasonNoGain means that the last growth hardly raised the processor's
	// throughput, as when all nodes wait for one database.
	ReasonNoGain Reason = "noGain"
	// ReasonPrimaryOnly means that the work comes from a source on the primary
	// node, and stays there. See [Bottleneck.Balance].
	ReasonPrimaryOnly Reason = "primaryOnly"
	// ReasonUnbalanced means that some nodes get little of the work, as behind a
	// single-node connection. See [Bottleneck.Balance].
	ReasonUnbalanced Reason = "unbalanced"
	// ReasonNeedsRebalance means that the backlog is already on its nodes, and
	// that too little comes in to occupy another. See [Options.Rebalances].
	ReasonNeedsRebalance Reason = "needsRebalance"
	// ReasonStalled means that the consumer runs but finishes nothing: it hangs,
	// fails, or yields each time.
	ReasonStalled Reason = "stalled"
	// ReasonThrottled means that the consumer is idle much of the time although
	// data waits: it yields, or its schedule holds it back.
	ReasonThrottled Reason = "throttled"
	// ReasonStopped means that the consumer is stopped, disabled or invalid.
	ReasonStopped Reason = "stopped"
	// ReasonCatchingUp means that the backlog will be gone within [Options.CatchUp].
	ReasonCatchingUp Reason = "catchingUp"
	// ReasonParked means that nothing takes the data, as before a funnel that
	// leads nowhere.
	ReasonParked Reason = "parked"
)

// The other reasons to advise nothing new.
const (
	// ReasonSteady means that the nodes keep up, and that none can be spared.
	ReasonSteady Reason = "steady"
	// ReasonShrinkPending means that one node fewer would do, but not yet for
	// [Options.ShrinkAfter].
	ReasonShrinkPending Reason = "shrinkPending"
	// ReasonNoSpace means that one node fewer would do, but that the others lack
	// the disk space for its data, or that their space cannot be read.
	ReasonNoSpace Reason = "noSpace"
	// ReasonAwaitingNodes means that growth was advised a short while ago, and
	// that the nodes may still be starting.
	ReasonAwaitingNodes Reason = "awaitingNodes"
	// ReasonChanging means that a member is joining, leaving or disconnected.
	ReasonChanging Reason = "changing"
	// ReasonSettling means that the last change is less than [Options.Settle] ago.
	ReasonSettling Reason = "settling"
	// ReasonMeasuring means that the samples do not span [Options.Window] yet.
	ReasonMeasuring Reason = "measuring"
	// ReasonUnknown means that the last sample could not be taken.
	ReasonUnknown Reason = "unknown"
)

// Advice is how many nodes a cluster should have, and why.
type Advice struct {
	// Nodes is the number to have, within the bounds. It is zero only with an
	// error, before any sample was taken.
	Nodes int `json:"nodes"`
	// Current counts the members, connected or not.
	Current int    `json:"current"`
	Reason  Reason `json:"reason"`
	// Message explains the advice to people. Its wording may change.
	Message string `json:"message"`
	// Bottleneck is the place that matters most among those where data waits, or
	// nil if there is none.
	Bottleneck *Bottleneck `json:"bottleneck,omitempty"`
	// Others are the next such places, at most 20.
	Others []Bottleneck `json:"others,omitempty"`
}

// String gives the advice on one line that is safe for a terminal.
func (a Advice) String() string {
	return text.Printable(fmt.Sprintf("nodes: %d (now %d): %s: %s", a.Nodes, a.Current, a.Reason, a.Message))
}

// A Bottleneck is a component before which data waits, and which no full queue
// further downstream holds back.
type Bottleneck struct {
	// ID and Name are the component's. A name that the caller may not read is the id.
	ID   string `json:"id"`
	Name string `json:"name"`
	// Connection is the fullest of its incoming connections.
	Connection Connection `json:"connection"`
	// Queued is what waits in all of them, on all nodes.
	Queued nifi.Queue `json:"queued"`
	Reason Reason     `json:"reason"`
	// Message explains the reason to people. Its wording may change.
	Message string `json:"message"`
	// Inflow is how many FlowFiles arrive each second, and NodeCapacity how many
	// one node finishes. They are measured only for a processor that is busy.
	Inflow       float64 `json:"inflow,omitempty"`
	NodeCapacity float64 `json:"nodeCapacity,omitempty"`
	// Balance is the connection to set to round robin, for [ReasonPrimaryOnly]
	// and [ReasonUnbalanced].
	Balance *Connection `json:"balance,omitempty"`
}

// A Connection identifies a connection in the flow.
type Connection struct {
	ID string `json:"id"`
	// Path names its process group, from below the root group down.
	Path []string `json:"path,omitempty"`
	// Source and Destination are the names of its ends.
	Source      string `json:"source"`
	Destination string `json:"destination"`
}

// String names the connection and its ends, safe for a terminal.
func (c Connection) String() string {
	return fmt.Sprintf("connection %s from %q to %q", text.Printable(c.ID), c.Source, c.Destination)
}
