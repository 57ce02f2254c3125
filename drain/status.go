package drain

import (
	"fmt"
	"time"

	"github.com/nifikit/nifikit/internal/text"
	"github.com/nifikit/nifikit/nifi"
)

// A Phase says how far a node has come. Later releases may add phases, so
// branch on [Status.Done] and [Status.SafeToStop] where they suffice.
type Phase string

// Phases that are not final.
const (
	// PhaseDisconnecting means that the node, or another that must go first,
	// is being disconnected.
	PhaseDisconnecting Phase = "disconnecting"
	// PhaseHeld means that the node is disconnected and [Request.Hold] is set.
	PhaseHeld Phase = "held"
	// PhaseWorkingOff means that the node is disconnected, and processes what it
	// holds. See [Options.WorkOff].
	PhaseWorkingOff Phase = "workingOff"
	// PhaseOffloading means that the node was ordered to hand over its data,
	// and may still hold or receive some.
	PhaseOffloading Phase = "offloading"
	// PhaseReconnecting means that [Drainer.Cancel] is bringing the node back.
	PhaseReconnecting Phase = "reconnecting"
	// PhaseBlocked means that [Status.Reason] must pass first.
	PhaseBlocked Phase = "blocked"
)

// Final phases.
const (
	// PhaseDrained means that the node is out of the cluster, holds no
	// FlowFile, and runs nothing that could add one.
	PhaseDrained Phase = "drained"
	// PhaseAbandoned means that the membership was deleted on request,
	// although data may remain on the node.
	PhaseAbandoned Phase = "abandoned"
	// PhaseNotMember means that NiFi does not list the node. It makes no claim
	// about data: the name may be mistyped.
	PhaseNotMember Phase = "notMember"
	// PhaseReplaced means that another node now has the target's address.
	PhaseReplaced Phase = "replaced"
	// PhaseCanceled means that the node is connected again.
	PhaseCanceled Phase = "canceled"
	// PhaseRestartNeeded means that only a restart can reconnect the node.
	PhaseRestartNeeded Phase = "restartNeeded"
)

// A Reason says why a node is blocked, or was abandoned. Later releases may
// add reasons.
type Reason string

// The reasons.
const (
	// ReasonNoSurvivor means that too few connected nodes would stay.
	ReasonNoSurvivor Reason = "noSurvivor"
	// ReasonNoSpace means that a survivor lacks the disk space for its share.
	ReasonNoSpace Reason = "noSpace"
	// ReasonUnreachable means that the node is dead or cannot be asked.
	ReasonUnreachable Reason = "unreachable"
	// ReasonStalled means that nothing has moved, or that threads have not
	// ended, for [Options.StallTimeout].
	ReasonStalled Reason = "stalled"
	// ReasonOffloadFailed means that several offloads came to nothing.
	ReasonOffloadFailed Reason = "offloadFailed"
	// ReasonDataRemains means that NiFi calls the node offloaded, but the node
	// still holds data, or runs a connector that may take some in.
	ReasonDataRemains Reason = "dataRemains"
	// ReasonSharedAddress means that another member is reached at the node's
	// address, so that no answer from there is known to be the node's.
	ReasonSharedAddress Reason = "sharedAddress"
	// ReasonRequestFailed means that the step could not observe or act. The
	// call also returned the error.
	ReasonRequestFailed Reason = "requestFailed"
)

// An Action is a write to NiFi. Later releases may add actions.
type Action string

// The actions.
const (
	ActionDisconnect Action = "disconnect"
	ActionOffload    Action = "offload"
	ActionDelete     Action = "delete"
	ActionConnect    Action = "connect"
	// ActionStopSources changes only the leaving node's own copy of the flow.
	ActionStopSources Action = "stopSources"
)

// Status is the outcome of one step for one node.
type Status struct {
	Target Target `json:"target"`
	Phase  Phase  `json:"phase"`
	// Reason is set in [PhaseBlocked] and [PhaseAbandoned].
	Reason Reason `json:"reason,omitempty"`
	// Message explains the phase to people. Its wording may change.
	Message string `json:"message"`
	// Warning says what the drain does to the flow although it loses nothing,
	// such as parting fragments that wait for a merge. It is for people.
	Warning string `json:"warning,omitempty"`
	// Member is the node's state after the step, or empty if it is not listed.
	// After a failed request it is the last state seen.
	Member nifi.NodeState `json:"member,omitempty"`
	// Action is the write that the step made, if any.
	Action   Action   `json:"action,omitempty"`
	Progress Progress `json:"progress,omitzero"`
	// RetryAfter says when to take the next step. It is zero once the status
	// is final, and positive until then.
	RetryAfter time.Duration `json:"retryAfter,omitempty"`
}

// Done reports whether the phase is final, so that no further step is needed.
func (s Status) Done() bool {
	switch s.Phase {
	case PhaseDrained, PhaseAbandoned, PhaseNotMember, PhaseReplaced, PhaseCanceled, PhaseRestartNeeded:
		return true
	default:
		return false
	}
}

// SafeToStop reports whether there is evidence that the node is empty, so
// that its process can be stopped. Its disks then hold no queued FlowFile, but still
// its provenance, its local state and any orphans: see "What an empty node keeps".
func (s Status) SafeToStop() bool { return s.Phase == PhaseDrained }

// BlockedByNode reports whether the node itself blocks its drain: it is
// unreachable or stalled, its offloads fail, or data remains on it. A change to
// the rest of the cluster does not help then, so a caller that ever gives up on
// a node should start its clock here.
func (s Status) BlockedByNode() bool { return s.Phase == PhaseBlocked && s.Reason.liesWithNode() }

func (r Reason) liesWithNode() bool {
	return r == ReasonUnreachable || r == ReasonStalled || r == ReasonOffloadFailed || r == ReasonDataRemains
}

// String returns the node, its phase and the message, safe for a terminal.
func (s Status) String() string {
	return fmt.Sprintf("%s: %s: %s", s.Target, s.Phase, text.Printable(s.Message))
}

// An Event reports a transition. A new [Drainer] may repeat the last one.
type Event struct {
	Time   time.Time `json:"time"`
	Status Status    `json:"status"`
}
