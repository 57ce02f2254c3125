package notice

import "time"

// A goal is what a machine's notices call for at one moment.
type goal struct {
	response Response
	gone     bool      // a notice says that the machine has stopped
	deadline time.Time // when the machine goes, or when its last hook lapsed
	start    time.Time // when the first notice that Lead puts off falls due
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
