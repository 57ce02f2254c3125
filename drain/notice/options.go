package notice

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/nifikit/nifikit/drain"
)

// Response is what a [Handler] does about a notice. The set may grow.
type Response string

// The responses, from the mildest to the strongest.
const (
	// Report emits an event and leaves the machine alone.
	Report Response = "report"
	// Offload empties the machine's nodes and keeps them as members. They
	// rejoin when they restart, or when the notice is withdrawn.
	Offload Response = "offload"
	// Remove empties the machine's nodes and deletes their membership.
	Remove Response = "remove"
)

// Options are the policies of a [Handler]. The zero value removes the nodes of
// terminating machines one at a time, reports all other notices, and never
// releases a hook while a living node may hold data.
type Options struct {
	// Advisories is the response to KindAdvisory. The default is Report.
	Advisories Response
	// Reboots is the response to KindReboot: Report, the default, or Offload.
	Reboots Response

	// Timeout makes a drain overdue this long after it began, even if no
	// deadline has passed. Zero sets no limit.
	Timeout time.Duration
	// ReleaseOverdue gives up on an overdue machine: it ends as
	// OutcomeUndrained and its hooks are released. By default the drain goes
	// on for as long as the machine lives. Neither deletes an unfinished node.
	ReleaseOverdue bool
	// Lead puts off the response to a notice without a hook until this long
	// before its deadline. It suits maintenance that is announced days ahead.
	// Zero responds at once. Less than ten minutes counts as ten, so that an
	// urgent notice never waits.
	Lead time.Duration

	// Concurrency is how many nodes offload at once; the default is one. Nodes
	// with less than ten minutes left do not wait for a turn.
	Concurrency int
	// JoinGrace is how long a machine of ours that has no node is given to
	// join before its hooks are released. The default is 30 seconds.
	JoinGrace time.Duration
	// PollInterval is the time from the start of one poll of a source to the
	// start of the next. The default is one second. A source that has just
	// delivered a new message with a receipt is polled again at once.
	PollInterval time.Duration

	// LeaveUnreadable leaves messages that cannot be read unacknowledged, for
	// a dead-letter queue. By default they are reported and acknowledged.
	LeaveUnreadable bool

	// Drain configures the drains themselves. Its OnProgress is never called.
	Drain drain.Options
	// OnEvent receives each transition, one at a time, on the goroutine that
	// called Run. Drains wait while it runs; hooks and leases are still renewed.
	OnEvent func(Event)
}

func (o Options) withDefaults() (Options, error) {
	o.Advisories = cmp.Or(o.Advisories, Report)
	o.Reboots = cmp.Or(o.Reboots, Report)
	o.Concurrency = cmp.Or(o.Concurrency, 1)
	o.JoinGrace = cmp.Or(o.JoinGrace, 30*time.Second)
	o.PollInterval = cmp.Or(o.PollInterval, time.Second)
	switch {
	case o.Advisories != Report && o.Advisories != Offload && o.Advisories != Remove:
		return o, fmt.Errorf("the response to advisories is %q: use report, offload or remove", o.Advisories)
	case o.Reboots != Report && o.Reboots != Offload:
		return o, fmt.Errorf("the response to reboots is %q: use report or offload, since a reboot never removes a node", o.Reboots)
	case o.Concurrency < 0:
		return o, errors.New("the concurrency is negative")
	case min(o.Timeout, o.Lead, o.JoinGrace, o.PollInterval) < 0:
		return o, errors.New("the timeout, lead, join grace or poll interval is negative")
	}
	return o, nil
}

func (o Options) response(kind Kind) Response {
	switch kind {
	case KindTermination, KindGone:
		return Remove
	case KindReboot:
		return o.Reboots
	case KindAdvisory:
		return o.Advisories
	default:
		return Report
	}
}
