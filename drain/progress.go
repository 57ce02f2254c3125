package drain

import (
	"time"

	"github.com/nifikit/nifikit/nifi"
)

const (
	// rateWindow is how far back the rate looks: at least this, at most twice.
	rateWindow = 10 * time.Second

	// An offload starts slowly, so its pace counts only after warmUp, or once
	// one FlowFile in warmUpShare has moved.
	warmUp      = 10 * time.Second
	warmUpShare = 5

	// reportDue is how soon an empty node normally reports that it is offloaded.
	reportDue = 1500 * time.Millisecond

	eagerPoll = 20 * time.Millisecond
	briskPoll = 100 * time.Millisecond
	idlePoll  = time.Second
)

// Progress says how much of a node's data is still to move.
type Progress struct {
	// Left is the last count that the node gave, which for a connected node is
	// a heartbeat old. It is nil if there has been none.
	Left *nifi.Queue `json:"left,omitempty"`
	// Rate is the recent pace of the offload, in FlowFiles per second.
	Rate float64 `json:"rate,omitempty"`
	// TimeLeft is how long the rest takes at that rate, or how long a work-off or the
	// wait for site-to-site senders lasts. It is zero if unknown. An offload starts
	// slowly, so both stay zero until data has moved for ten seconds, or a fifth of it has.
	TimeLeft time.Duration `json:"timeLeft,omitempty"`
	// MissesDeadline is set if the deadline has passed, or will at the present
	// pace. A blocked drain has no pace, so it misses any deadline.
	MissesDeadline bool `json:"missesDeadline,omitempty"`
}

func (s Status) misses(deadline, now time.Time) bool {
	if deadline.IsZero() || s.Done() {
		return false
	}
	return s.Phase == PhaseBlocked || s.Progress.TimeLeft > deadline.Sub(now)
}

// pollAfter returns the pause before the next step of a drain that has been
// in its present state for elapsed. It is short while the next transition is
// near, and grows with the length of the wait.
func (s Status) pollAfter(elapsed time.Duration) time.Duration {
	switch {
	case s.Done():
		return 0
	case s.Action != "":
		return eagerPoll
	case s.Phase == PhaseBlocked, s.Phase == PhaseHeld:
		return idlePoll
	case s.Member == nifi.Offloading && s.Progress.Left != nil && s.Progress.Left.FlowFiles == 0 && elapsed < reportDue:
		return eagerPoll
	}
	pause := elapsed / 30
	if s.Progress.TimeLeft > 0 {
		pause = min(pause, s.Progress.TimeLeft/4)
	}
	return min(max(pause, briskPoll), idlePoll)
}

type sample struct {
	time      time.Time
	flowFiles int64
}

// A meter measures how fast a count falls.
type meter struct {
	start              sample // the last one before the count began to fall
	older, newer, last sample
}

func (m *meter) add(s sample) {
	window := rateWindow
	if !m.warm() {
		window = warmUp / 2 // so that the first estimate leaves out the slowest part
	}
	m.last = s
	switch {
	case m.start.time.IsZero(), s.flowFiles >= m.start.flowFiles: // an offload stands still at first
		m.start, m.older, m.newer = s, s, s
	case s.flowFiles >= m.older.flowFiles:
		m.older, m.newer = s, s
	case s.time.Sub(m.newer.time) >= window:
		m.older, m.newer = m.newer, s
	}
}

// warm reports whether the rate no longer looks back to the start.
func (m *meter) warm() bool { return m.older.time.After(m.start.time) }

// estimate returns zeros while the count is not falling, or has only begun to.
func (m *meter) estimate() (perSecond float64, timeLeft time.Duration) {
	early := m.last.time.Sub(m.start.time) < warmUp
	if early && (m.start.flowFiles-m.last.flowFiles)*warmUpShare < m.start.flowFiles {
		return 0, 0
	}
	moved, took := m.older.flowFiles-m.last.flowFiles, m.last.time.Sub(m.older.time)
	if moved <= 0 || took <= 0 {
		return 0, 0
	}
	perSecond = float64(moved) / took.Seconds()
	return perSecond, fromSeconds(float64(m.last.flowFiles) / perSecond)
}
