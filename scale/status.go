package scale

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/nifikit/nifikit/drain"
	"github.com/nifikit/nifikit/internal/text"
	"github.com/nifikit/nifikit/nifi"
)

// A Phase says what is happening to a node. Later releases may add phases.
type Phase string

// The phases in a [Status].
const (
	// PhaseReady means that the node is wanted, running and connected.
	PhaseReady Phase = "ready"
	// PhaseStarting means that the instance was, or is about to be, started.
	PhaseStarting Phase = "starting"
	// PhaseJoining means that the instance runs, but is not connected yet.
	PhaseJoining Phase = "joining"
	// PhaseOutdated means that the node is connected, and waits for its restart.
	PhaseOutdated Phase = "outdated"
	// PhaseRestarting means that a wanted instance is stopping, and will be
	// started again.
	PhaseRestarting Phase = "restarting"
	// PhaseDraining means that an unwanted node is handing over its data.
	PhaseDraining Phase = "draining"
	// PhaseStopping means that an unwanted instance is stopping.
	PhaseStopping Phase = "stopping"
	// PhaseMissing means that an unwanted member has no instance, and will be
	// reaped after [Options.GhostGrace].
	PhaseMissing Phase = "missing"
	// PhaseStranded means that an unwanted instance is stopped, and that its volume
	// may hold data. See [Options.Rescue].
	PhaseStranded Phase = "stranded"
	// PhaseBlocked means that [NodeStatus.Reason] must pass first.
	PhaseBlocked Phase = "blocked"
	// PhaseUnknown means that the cluster does not answer.
	PhaseUnknown Phase = "unknown"
)

// The final phases. They appear only in an [Event], since a finished node
// leaves nothing behind in a [Status].
const (
	// PhaseRemoved means that neither an instance nor a member is left.
	PhaseRemoved Phase = "removed"
	// PhaseReaped means that a ghost's membership was deleted. Data may remain
	// on its volume.
	PhaseReaped Phase = "reaped"
)

// A Reason says why a node is blocked. It is one of those below, or of package
// drain, such as [drain.ReasonNoSpace]. Later releases may add reasons.
type Reason = drain.Reason

// The reasons of this package's own.
const (
	// ReasonNoFlow means that the instance may not run, because it has no flow
	// and no node is connected to give it one.
	ReasonNoFlow Reason = "noFlow"
	// ReasonNotAdmitted means that [Options.Admit] failed. It is tried again.
	ReasonNotAdmitted Reason = "notAdmitted"
	// ReasonNotJoined means that the node did not connect within
	// [Options.JoinTimeout], keeps exiting, or has lost its membership.
	ReasonNotJoined Reason = "notJoined"
	// ReasonDisconnected means that a wanted node has left the cluster.
	// See [Options.ReconnectAfter].
	ReasonDisconnected Reason = "disconnected"
	// ReasonUnmanaged means that a connected member is neither wanted nor
	// listed by the provider. See [Options.Scope].
	ReasonUnmanaged Reason = "unmanaged"
	// ReasonMismatch means that no instance in the provider's list is a member,
	// so that the list is not trusted to remove anything.
	ReasonMismatch Reason = "mismatch"
	// ReasonFlowRefused means that a stranded node cannot take the cluster's flow,
	// because it holds data in a connection that has been deleted.
	ReasonFlowRefused Reason = "flowRefused"
	// ReasonMayOrphan means that a stranded node is no longer a member, and that this
	// NiFi would let it join even if a process group with its data has been deleted.
	ReasonMayOrphan Reason = "mayOrphan"
	// ReasonVolumeInUse means that another instance has a stranded one's address, or
	// its [Instance.Volume].
	ReasonVolumeInUse Reason = "volumeInUse"
	// ReasonRequestFailed means that a call to NiFi or to the provider failed.
	ReasonRequestFailed = drain.ReasonRequestFailed
)

// Status is the outcome of one step.
type Status struct {
	// Nodes holds, ordered by name, each node that is wanted or has yet to be
	// removed. It is empty if the step could not begin.
	Nodes []NodeStatus `json:"nodes"`
	// Stranded holds, ordered by name, each unwanted instance whose volume may hold
	// data, and that is stopped or being rescued. [Status.Done] does not look at it.
	Stranded []NodeStatus `json:"stranded,omitempty"`
	// RetryAfter says when to take the next step. It is always positive.
	RetryAfter time.Duration `json:"retryAfter"`
}

// Done reports whether the members equal the wanted list, and all are ready. It
// waits for a rescue that can go on, but data may be [Status.Stranded] all the same.
func (s Status) Done() bool { return len(s.Nodes) > 0 && len(s.unfinished()) == 0 }

func (s Status) unfinished() []NodeStatus {
	return slices.DeleteFunc(slices.Clone(s.Nodes), func(n NodeStatus) bool { return n.Phase == PhaseReady })
}

// String counts the ready nodes and describes the others, on one line that is
// safe for a terminal.
func (s Status) String() string {
	unfinished := s.unfinished()
	parts := []string{fmt.Sprintf("%d ready", len(s.Nodes)-len(unfinished))}
	for _, node := range unfinished {
		parts = append(parts, node.String())
	}
	for _, node := range s.Stranded {
		if !slices.Contains(unfinished, node) {
			parts = append(parts, node.String())
		}
	}
	return strings.Join(parts, "; ")
}

// NodeStatus is the outcome of one step for one node.
type NodeStatus struct {
	// Name is the instance's name, or the address of a member without one.
	Name    string `json:"name"`
	Address string `json:"address,omitempty"`
	Wanted  bool   `json:"wanted"`
	// Member is the node's state in NiFi, or empty if NiFi did not list it.
	Member nifi.NodeState `json:"member,omitempty"`
	Phase  Phase          `json:"phase"`
	// Reason is set in [PhaseBlocked].
	Reason Reason `json:"reason,omitempty"`
	// Message explains the phase to people. Its wording may change.
	Message string `json:"message"`
	// Progress is set while the node is being drained.
	Progress drain.Progress `json:"progress,omitzero"`
}

// String returns the name, the phase and the message, safe for a terminal.
func (n NodeStatus) String() string {
	return text.Printable(fmt.Sprintf("%s: %s: %s", n.Name, n.Phase, n.Message))
}

// An Event reports that a node's phase or reason has changed. There is none
// for a node that is ready when first seen, for [PhaseMissing], [PhaseUnknown]
// or [ReasonRequestFailed]. A new [Scaler] may repeat the last one.
type Event struct {
	Time time.Time  `json:"time"`
	Node NodeStatus `json:"node"`
}
