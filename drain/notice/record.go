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
func (v pastResult) foundNoMember() bool {
	wasMember := func(s drain.Status) bool { return s.Target.ID != "" }
	onlyUnlisted := v.outcome == OutcomeUndrained && len(v.nodes) > 0 && !slices.ContainsFunc(v.nodes, wasMember)
	return v.outcome == OutcomeNotMember || onlyUnlisted
}

// A mergedNotice is the merger of every notice with one ID.
type mergedNotice struct {
	Notice
	schedule
	since        time.Time // when it was first heard, or last revived
	keeper       *hookKeeper
	announced    bool
	handled      bool      // dealt with: repeats change nothing
	handledEarly bool      // by another notice's drain, before its own response was due
	withdrawn    time.Time // zero unless it was called off
}

func (c *mergedNotice) inForce() bool { return !c.handled && c.withdrawn.IsZero() }

// issued is when a notice was last known to be true.
func issued(n Notice, now time.Time) time.Time {
	if n.Time.IsZero() {
		return now
	}
	return n.Time
}

func (r *record) noticeByID(id string) *mergedNotice {
	for _, c := range r.notices {
		if c.ID == id {
			return c
		}
	}
	return nil
}

// merge adds a notice, and returns its cause if that changed anything. Sources
// reorder and repeat, so only the notices' own times decide what is newer. due
// says that Options.Lead does not put the notice off.
func (r *record) merge(n Notice, due bool, now time.Time) *mergedNotice {
	c := r.noticeByID(n.ID)
	if c == nil {
		c = &mergedNotice{Notice: n, since: now}
		r.notices = append(r.notices, c)
		return c
	}
	c.notePoll(n, now)
	postponed := c.postponedBy(n, now)
	nowDue := c.handledEarly && due && n.Time.IsZero()
	switch {
	case c.happensAgain(n, now), c.handled && postponed, nowDue, r.last.foundNoMember() && c.needsAnotherLookup(n, now):
		*c = mergedNotice{Notice: n, since: now}
	case !c.inForce() || c.supersedes(n):
		return nil
	case postponed:
		c.Time, c.Deadline = latest(c.Time, n.Time), n.Deadline
		c.postponedAt, c.announced = issued(n, now), false
	default:
		c.Time = latest(c.Time, n.Time)
		sooner := earliest(c.Deadline, n.Deadline)
		if sooner.Equal(c.Deadline) {
			return nil
		}
		c.Deadline = sooner
	}
	return c
}

// happensAgain tells the same thing happening again from a repeat of the old news.
func (c *mergedNotice) happensAgain(n Notice, now time.Time) bool {
	if !c.withdrawn.IsZero() {
		return issued(n, now).After(c.withdrawn)
	}
	return c.handled && n.Time.After(c.Time)
}

// needsAnotherLookup reports whether it is time to look again for a node on a
// machine that had none: the notice is still shown, and no hook let it go.
func (c *mergedNotice) needsAnotherLookup(n Notice, now time.Time) bool {
	return c.handled && n.Time.IsZero() && n.Hook == nil && !passed(n.Deadline, now) && now.Sub(c.since) >= shortLookupInterval
}

// withdraw calls off a cause, and returns it if it was live. A withdrawal that
// overtook its notice is kept, to meet the notice when it comes.
func (r *record) withdraw(n Notice, now time.Time) *mergedNotice {
	at := issued(n, now)
	c := r.noticeByID(n.ID)
	if c == nil {
		r.notices = append(r.notices, &mergedNotice{Notice: n, withdrawn: at})
		return nil
	}
	if c.Time.After(at) {
		return nil
	}
	wasInForce := c.inForce()
	c.withdrawn = latest(c.withdrawn, at)
	if !wasInForce {
		return nil
	}
	return c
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

// A goal is what a machine's live causes call for at one moment.
type goal struct {
	response Response
	gone     bool      // a notice says that the machine has stopped
	deadline time.Time // when the machine goes, or when its last hook lapsed
	start    time.Time // when the first cause that Lead puts off falls due
}

func (g goal) active() bool { return g.response != Report }

// mayBeDead reports whether the machine may be dead by now.
func (g goal) mayBeDead(now time.Time) bool { return g.gone || passed(g.deadline, now) }

func (o Options) goal(notices []*mergedNotice, now time.Time) goal {
	g := goal{response: Report}
	var held bool
	var lapsed time.Time
	for _, c := range notices {
		response := o.response(c.Kind)
		if !c.inForce() || response == Report {
			continue
		}
		if start := o.start(c.Notice); now.Before(start) {
			g.start = earliest(g.start, start)
			continue
		}
		if g.response != Remove {
			g.response = response
		}
		g.gone = g.gone || c.Kind == KindGone
		g.deadline = earliest(g.deadline, c.Deadline)
		if c.keeper != nil {
			held = held || c.keeper.lapsed.IsZero()
			lapsed = latest(lapsed, c.keeper.lapsed)
		}
	}
	if !held {
		g.deadline = earliest(g.deadline, lapsed)
	}
	return g
}

// start is when the response to a notice falls due; the zero time is at once.
func (o Options) start(n Notice) time.Time {
	if o.Lead == 0 || n.Deadline.IsZero() || n.Hook != nil {
		return time.Time{}
	}
	return n.Deadline.Add(-max(o.Lead, urgentWithin))
}
