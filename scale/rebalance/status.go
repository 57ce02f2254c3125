package rebalance

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/nifikit/nifikit/internal/text"
	"github.com/nifikit/nifikit/nifi"
)

// A Phase says how far a connection has come. Later releases may add phases.
type Phase string

// The phases. All but the first two are final.
const (
	// PhasePending means that the connection has yet to be switched or restored.
	PhasePending Phase = "pending"
	// PhaseMoving means that its FlowFiles are being dealt out.
	PhaseMoving Phase = "moving"
	// PhaseBalanced means that its queue was made even.
	PhaseBalanced Phase = "balanced"
	// PhaseIncomplete means that the move ended before the queue was even. The
	// connection is restored, unless the reason is [ReasonForbidden].
	PhaseIncomplete Phase = "incomplete"
	// PhaseSkipped means that it was left alone.
	PhaseSkipped Phase = "skipped"
	// PhaseRestored means that it is not selected, and that the switch which an
	// earlier pass left on it was undone.
	PhaseRestored Phase = "restored"
)

// A Reason says why a connection is skipped or incomplete. Later releases may add
// reasons.
type Reason string

// The reasons.
const (
	// ReasonEven means that the queue is even already.
	ReasonEven Reason = "even"
	// ReasonStrategy means that the flow places these FlowFiles on purpose.
	ReasonStrategy Reason = "strategy"
	// ReasonForbidden means that the caller may not read and write both ends.
	ReasonForbidden Reason = "forbidden"
	// ReasonOneNode means that no second node is connected.
	ReasonOneNode Reason = "oneNode"
	// ReasonDeleted means that the connection no longer exists.
	ReasonDeleted Reason = "deleted"
	// ReasonUneven means that all was dealt out, and the queue is uneven all the
	// same, as when one node consumes faster.
	ReasonUneven Reason = "uneven"
	// ReasonStalled means that the queue got no more even for [Options.StallTimeout].
	ReasonStalled Reason = "stalled"
	// ReasonTimeout means that [Options.Timeout] passed, or that a run's context ended.
	ReasonTimeout Reason = "timeout"
	// ReasonChanged means that someone else changed or restored the connection.
	ReasonChanged Reason = "changed"
)

// A ConnectionStatus is the outcome of one step for one connection.
type ConnectionStatus struct {
	// ConnectionQueue is as it was last read.
	nifi.ConnectionQueue
	Phase  Phase  `json:"phase"`
	Reason Reason `json:"reason,omitempty"`
	// Message explains the phase to people. Its wording may change.
	Message string `json:"message"`
	// Warning says what the move does to the flow, for people.
	Warning string `json:"warning,omitempty"`
	// Transfer is about how much crosses the network, if the connection is switched.
	Transfer nifi.Queue `json:"transfer,omitzero"`
	// Leftover is set if an earlier pass had left the connection switched.
	Leftover bool `json:"leftover,omitempty"`
}

func (c ConnectionStatus) done() bool { return c.Phase != PhasePending && c.Phase != PhaseMoving }

// String returns the connection, its phase and the message, safe for a terminal.
func (c ConnectionStatus) String() string {
	return text.Printable(fmt.Sprintf("%s -> %s (%s): %s: %s", c.Source, c.Destination, c.ID, c.Phase, c.Message))
}

// Status is the outcome of one step.
type Status struct {
	// Connections holds, ordered by id, the selected connections and the leftovers
	// of earlier passes.
	Connections []ConnectionStatus `json:"connections"`
	// Hidden counts the connections that the caller may not read. A leftover
	// among them goes unnoticed.
	Hidden int `json:"hidden,omitempty"`
	// RetryAfter says when to take the next step. It is zero once the pass is
	// done, and positive until then.
	RetryAfter time.Duration `json:"retryAfter,omitempty"`
}

// Done reports whether the pass has ended, and restored all that it has switched.
func (s Status) Done() bool { return s.RetryAfter == 0 && s.Connections != nil }

// String counts the connections in each phase, as in "2 balanced, 1 skipped".
func (s Status) String() string {
	var parts []string
	for _, phase := range []Phase{PhasePending, PhaseMoving, PhaseBalanced, PhaseIncomplete, PhaseRestored, PhaseSkipped} {
		if count := len(s.in(phase)); count > 0 {
			parts = append(parts, fmt.Sprint(count, " ", phase))
		}
	}
	if len(parts) == 0 {
		return "no connections"
	}
	return strings.Join(parts, ", ")
}

func (s Status) in(phase Phase) []ConnectionStatus {
	return slices.DeleteFunc(slices.Clone(s.Connections), func(c ConnectionStatus) bool { return c.Phase != phase })
}
