package draincli

import (
	"slices"
	"time"

	"github.com/nifikit/nifikit/drain"
	"github.com/nifikit/nifikit/nifi"
)

const grace = 5 * time.Second

// patience ends a run once all that remains needs a person, so that nobody
// waits for the timeout to learn that a node is dead.
type patience struct{ stuckSince time.Time }

func (p *patience) exhausted(statuses []drain.Status, now time.Time) bool {
	if p.stuckSince.IsZero() {
		p.stuckSince = now
	}
	if slices.ContainsFunc(statuses, mayAdvance) {
		p.stuckSince = time.Time{}
		return false
	}
	return now.Sub(p.stuckSince) >= grace
}

// mayAdvance differs from [drain.Status.BlockedByNode] on purpose: it gives up
// on a lack of space or survivors, and waits out a stall.
func mayAdvance(s drain.Status) bool {
	switch {
	case s.Done(), s.Reason == drain.ReasonNoSurvivor, s.Reason == drain.ReasonNoSpace, s.Reason == drain.ReasonSharedAddress:
		return false
	case s.Reason == drain.ReasonUnreachable:
		return s.Member == nifi.Offloading // it may be at work where we cannot see it
	default:
		return true
	}
}
