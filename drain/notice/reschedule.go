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
func (c *mergedNotice) deadlineIssued() time.Time { return latest(c.Time, c.postponedAt) }

// postponedBy reports whether n moves the deadline to a later time.
func (c *mergedNotice) postponedBy(n Notice, now time.Time) bool {
	later := !c.Deadline.IsZero() && n.Deadline.After(c.Deadline)
	newer := issued(n, now).After(c.deadlineIssued())
	confirmed := !n.Time.IsZero() || now.Sub(c.polledSince) >= confirmAfter
	return later && newer && confirmed && isDistant(n.Deadline, issued(n, now))
}

// supersedes reports whether n announces a time that has since been changed.
func (c *mergedNotice) supersedes(n Notice) bool {
	older := !n.Time.IsZero() && n.Time.Before(c.deadlineIssued())
	return older && n.Hook == nil && !n.Deadline.Equal(c.Deadline) && isDistant(c.Deadline, c.deadlineIssued())
}

// releaseSuperseded stops messages with an outdated deadline from waiting for
// the machine. Left in their queue, they would start the drain at the old time
// if a new handler read them first.
func (r *record) releaseSuperseded() {
	r.waiting = slices.DeleteFunc(r.waiting, func(w waitingMessage) bool {
		c := r.noticeByID(w.notice.ID)
		if c == nil || w.notice.Kind == KindWithdrawal || !c.supersedes(w.notice) {
			return false
		}
		w.delivery.machineDone()
		return true
	})
}
