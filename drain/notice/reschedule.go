package notice

import (
	"slices"
	"time"
)

// confirmAfter is how long a polled notice must show the same later deadline
// before that counts. A source may work a deadline out from the time of its poll,
// and following that would put the drain off for ever.
const confirmAfter = 30 * time.Second

// A schedule tracks the changes to a notice's deadline.
type schedule struct {
	postponedAt time.Time // when the postponement in force was issued
	polled      time.Time // the deadline that polls have shown lately
	polledSince time.Time
}

// isDistant tells scheduled maintenance, which can be moved, from a warning such
// as a spot interruption, which cannot.
func isDistant(deadline, issued time.Time) bool { return deadline.After(issued.Add(urgentWithin)) }

// notePoll records the deadline of a notice that describes the present.
func (s *schedule) notePoll(n Notice, now time.Time) {
	if n.Time.IsZero() && !n.Deadline.Equal(s.polled) {
		s.polled, s.polledSince = n.Deadline, now
	}
}

// deadlineIssued is the time of the newest word on the deadline.
func (m *mergedNotice) deadlineIssued() time.Time { return latest(m.Time, m.postponedAt) }

// postponedBy reports whether n moves the deadline to a later time.
func (m *mergedNotice) postponedBy(n Notice, now time.Time) bool {
	later := !m.Deadline.IsZero() && n.Deadline.After(m.Deadline)
	newer := issued(n, now).After(m.deadlineIssued())
	confirmed := !n.Time.IsZero() || now.Sub(m.polledSince) >= confirmAfter
	return later && newer && confirmed && isDistant(n.Deadline, issued(n, now))
}

// hasNewerDeadlineThan reports whether n announces a time that has since been changed.
func (m *mergedNotice) hasNewerDeadlineThan(n Notice) bool {
	older := !n.Time.IsZero() && n.Time.Before(m.deadlineIssued())
	return older && n.Hook == nil && !n.Deadline.Equal(m.Deadline) && isDistant(m.Deadline, m.deadlineIssued())
}

// releaseSuperseded stops messages with an outdated deadline from waiting for
// the machine. Left in their queue, they would start the drain at the old time
// if a new handler read them first.
func (r *record) releaseSuperseded() {
	r.waiting = slices.DeleteFunc(r.waiting, func(w waitingMessage) bool {
		m := r.noticeByID(w.notice.ID)
		if m == nil || w.notice.Kind == KindWithdrawal || !m.hasNewerDeadlineThan(w.notice) {
			return false
		}
		w.delivery.machineDone()
		return true
	})
}
