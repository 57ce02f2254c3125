package notice

import "time"

// A mergedNotice combines all repeats of the notice with one ID.
type mergedNotice struct {
	Notice
	schedule
	since        time.Time // when it was first received, or last happened again
	keeper       *hookKeeper
	announced    bool
	handled      bool      // its machine has a final outcome, so repeats change nothing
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

// merge adds a notice, and returns the result if that changed anything. A plain
// repeat changes nothing, before or after the drain. Sources reorder and repeat,
// so only the notices' own times decide what is newer. due says that Options.Lead
// does not put the notice off.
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
	nodeMayHaveJoined := r.last.foundNoMember() && c.needsAnotherLookup(n, now)
	switch {
	case c.happensAgain(n, now), c.handled && postponed, nowDue, nodeMayHaveJoined: // start afresh
		*c = mergedNotice{Notice: n, since: now}
	case !c.inForce() || c.supersedes(n):
		return nil
	case postponed:
		c.Time, c.Deadline = latest(c.Time, n.Time), n.Deadline
		c.postponedAt, c.announced = issued(n, now), false
	default: // keep the earliest deadline
		c.Time = latest(c.Time, n.Time)
		sooner := earliest(c.Deadline, n.Deadline)
		if sooner.Equal(c.Deadline) {
			return nil
		}
		c.Deadline = sooner
	}
	return c
}

// happensAgain reports whether n was issued after the notice was withdrawn or
// handled, and so is not just a late repeat.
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

// withdraw calls off a notice, and returns it if it was in force. A withdrawal
// that arrives before its notice is kept, so that the notice is ignored.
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
