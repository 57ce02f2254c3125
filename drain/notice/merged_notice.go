package notice

import "time"

// A mergedNotice combines all repeats of the notice with one ID.
type mergedNotice struct {
	Notice
	schedule
	since        time.Time // when it was first received, or last happened again
	keeper       *hookKeeper
	announced    bool
	handled      bool      // its machine has a final outcome
	handledEarly bool      // by another notice's drain, before its own response was due
	withdrawn    time.Time // zero unless it was called off
}

func (m *mergedNotice) inForce() bool { return !m.handled && m.withdrawn.IsZero() }

// issued is when a notice was last known to be true.
func issued(n Notice, now time.Time) time.Time {
	if n.Time.IsZero() {
		return now
	}
	return n.Time
}

func (r *record) noticeByID(id string) *mergedNotice {
	for _, m := range r.notices {
		if m.ID == id {
			return m
		}
	}
	return nil
}

// merge adds a notice, and returns the result if that changed anything. A plain
// repeat changes nothing, before or after the drain. Sources reorder and repeat,
// so only the notices' own times decide what is newer. due says that it is time
// to act on n, by Options.Lead.
func (r *record) merge(n Notice, due bool, now time.Time) *mergedNotice {
	m := r.noticeByID(n.ID)
	if m == nil {
		m = &mergedNotice{Notice: n, since: now}
		r.notices = append(r.notices, m)
		return m
	}
	m.notePoll(n, now)
	postponed := m.postponedBy(n, now)
	// Each of these calls for another drain of a machine that was finished.
	postponedAfterDrain := m.handled && postponed
	becameDue := m.handledEarly && due && n.Time.IsZero()
	nodeMayHaveJoined := r.last.foundNoMember() && m.needsAnotherLookup(n, now)
	switch {
	case m.isNewOccurrence(n, now), postponedAfterDrain, becameDue, nodeMayHaveJoined:
		*m = mergedNotice{Notice: n, since: now}
	case !m.inForce() || m.hasNewerDeadlineThan(n):
		return nil
	case postponed:
		m.Time, m.Deadline = latest(m.Time, n.Time), n.Deadline
		m.postponedAt, m.announced = issued(n, now), false
	default: // keep the earliest deadline
		m.Time = latest(m.Time, n.Time)
		sooner := earliest(m.Deadline, n.Deadline)
		if sooner.Equal(m.Deadline) {
			return nil
		}
		m.Deadline = sooner
	}
	return m
}

// isNewOccurrence reports whether n was issued after the notice was withdrawn or
// handled, and so is not just a late repeat.
func (m *mergedNotice) isNewOccurrence(n Notice, now time.Time) bool {
	if !m.withdrawn.IsZero() {
		return issued(n, now).After(m.withdrawn)
	}
	return m.handled && n.Time.After(m.Time)
}

// needsAnotherLookup reports whether it is time to look again for a node on a
// machine that had none: the notice is still shown, and no hook let it go.
func (m *mergedNotice) needsAnotherLookup(n Notice, now time.Time) bool {
	return m.handled && n.Time.IsZero() && n.Hook == nil && !passed(n.Deadline, now) && now.Sub(m.since) >= shortLookupInterval
}

// withdraw calls off a notice, and returns it if it was in force. A withdrawal
// that arrives before its notice is kept, so that the notice is ignored.
func (r *record) withdraw(n Notice, now time.Time) *mergedNotice {
	at := issued(n, now)
	m := r.noticeByID(n.ID)
	if m == nil {
		r.notices = append(r.notices, &mergedNotice{Notice: n, withdrawn: at})
		return nil
	}
	if m.Time.After(at) {
		return nil
	}
	wasInForce := m.inForce()
	m.withdrawn = latest(m.withdrawn, at)
	if !wasInForce {
		return nil
	}
	return m
}
