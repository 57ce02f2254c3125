package notice

import (
	"time"

	"github.com/nifikit/nifikit/drain"
)

// EventKind names a transition. The set may grow.
type EventKind string

// The kinds of event.
const (
	// EventNoticed reports a new notice for a machine of this cluster.
	EventNoticed EventKind = "noticed"
	// EventWithdrawn reports that such a notice was called off.
	EventWithdrawn EventKind = "withdrawn"
	// EventProgress reports that one node has reached another phase, or has a new
	// [drain.Status.Warning].
	EventProgress EventKind = "progress"
	// EventOverdue reports that time is up and data is at risk.
	EventOverdue EventKind = "overdue"
	// EventFinished reports a machine's outcome. It is the machine's last
	// event, unless its hooks cannot be released or its nodes return.
	EventFinished EventKind = "finished"
	// EventUnreadable reports a message that could not be read.
	EventUnreadable EventKind = "unreadable"
	// EventFailed reports the first of a run of failures, which are retried.
	EventFailed EventKind = "failed"
	// EventRecovered reports the end of such a run.
	EventRecovered EventKind = "recovered"
)

// Outcome says how the work on a machine ended. The set may grow.
type Outcome string

// The outcomes.
const (
	// OutcomeDrained means that every node was emptied and removed.
	OutcomeDrained Outcome = "drained"
	// OutcomeOffloaded means that every node was emptied and is still a member.
	OutcomeOffloaded Outcome = "offloaded"
	// OutcomeUndrained means that data may remain on the machine: keep its volume.
	OutcomeUndrained Outcome = "undrained"
	// OutcomeNotMember means that NiFi lists no node on this machine of ours,
	// or only one that came after its notices, and that no other answers there
	// with data. It cannot speak for the disks of a NiFi that is not running.
	OutcomeNotMember Outcome = "notMember"
	// OutcomeStranger means that the machine belongs to another cluster.
	OutcomeStranger Outcome = "stranger"
	// OutcomeWithdrawn means that the notices were called off during the work.
	OutcomeWithdrawn Outcome = "withdrawn"
)

// final reports whether the machine's notices have nothing more to ask for.
func (o Outcome) final() bool {
	return o == OutcomeDrained || o == OutcomeUndrained || o == OutcomeNotMember || o == OutcomeStranger
}

// An Event is a transition. Fields that do not apply to its kind are zero.
type Event struct {
	Time time.Time `json:"time"`
	Kind EventKind `json:"kind"`
	// Source names the source, in events about a source or a message.
	Source string `json:"source,omitempty"`
	// Machine names the machine, in events about one.
	Machine string `json:"machine,omitempty"`
	// Notice is the notice that arrived or was withdrawn, without its hook.
	Notice Notice `json:"notice,omitzero"`
	// Nodes holds the node that made progress, or else all of the machine's.
	// Progress.Left of each is what it was last known to hold.
	Nodes   []drain.Status `json:"nodes,omitempty"`
	Outcome Outcome        `json:"outcome,omitempty"`
	// Operation says what failed or recovered, such as "renew hook".
	Operation string `json:"operation,omitempty"`
	Err       error  `json:"-"`
}

// emit queues an event, which Run delivers once it has let go of the lock.
func (h *Handler) emit(event Event) {
	event.Time = time.Now()
	event.Notice.Hook = nil
	h.events = append(h.events, event)
}
