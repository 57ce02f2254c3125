package notice

import (
	"slices"
	"time"

	"github.com/nifikit/nifikit/drain"
)

// A record is all that is known of one machine.
type record struct {
	machine string
	notices []*mergedNotice
	keepers []*hookKeeper
	waiting []waitingMessage

	ours  bool
	names []string // the locator's last good answer
	// disconnected holds the nodes that this handler took out of the flow.
	disconnected []drain.Target

	work *work // nil while there is nothing to do
	last pastResult
}

// A pastResult is how the last work on a machine ended.
type pastResult struct {
	outcome Outcome
	at      time.Time
	nodes   []drain.Status
}

// foundNoMember reports whether NiFi listed no node on the machine, so that one
// may still join.
func (last pastResult) foundNoMember() bool {
	wasMember := func(s drain.Status) bool { return s.Target.ID != "" }
	onlyUnlisted := last.outcome == OutcomeUndrained && len(last.nodes) > 0 && !slices.ContainsFunc(last.nodes, wasMember)
	return last.outcome == OutcomeNotMember || onlyUnlisted
}

// hasOpenHooks reports whether a hook is still to be renewed or released.
func (r *record) hasOpenHooks() bool {
	return slices.ContainsFunc(r.keepers, func(h *hookKeeper) bool { return !h.done })
}

// expiry keeps a record past its deadlines, since a withdrawal may yet come.
func (r *record) expiry(now time.Time) time.Time {
	for _, c := range r.notices {
		if c.inForce() {
			now = latest(now, c.Deadline)
		}
	}
	return now.Add(retention)
}
