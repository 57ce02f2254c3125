package nifitest

import (
	"slices"
	"sort"
	"time"
)

// How long things take. The long ones are NiFi's defaults, and the short ones
// are typical of a cluster on one machine.
const (
	heartbeatInterval = 5 * time.Second
	heartbeatTimeout  = 8 * heartbeatInterval
	sessionTimeout    = 10 * time.Second // until ZooKeeper misses a dead coordinator
	handoverDelay     = time.Second      // until one that left in good order is succeeded
	noticeDelay       = time.Second      // until a node learns that it is disconnected
	connectDelay      = time.Second      // from CONNECTING to CONNECTED
	orderDelay        = 100 * time.Millisecond
	orderInterval     = 5 * time.Second // between attempts to reach a node
	orderAttempts     = 10
	offloadPause      = time.Second // before the first FlowFile moves
	offloadTick       = 250 * time.Millisecond
)

// An agenda holds what will happen. Nothing runs by itself: each call into the
// cluster first catches up, which needs neither goroutines nor timers.
type agenda struct {
	now     time.Time
	pending []appointment // latest first
}

type appointment struct {
	at  time.Time
	run func()
}

// after schedules run. Appointments for one instant keep their order.
func (a *agenda) after(delay time.Duration, run func()) {
	at := a.now.Add(max(delay, 0))
	i := sort.Search(len(a.pending), func(i int) bool { return !a.pending[i].at.After(at) })
	a.pending = slices.Insert(a.pending, i, appointment{at, run})
}

// runUntil runs what is due, with now set to the time of each in turn.
func (a *agenda) runUntil(end time.Time) {
	for len(a.pending) > 0 {
		last := len(a.pending) - 1
		next := a.pending[last]
		if next.at.After(end) {
			break
		}
		a.pending = slices.Delete(a.pending, last, last+1)
		a.now = next.at
		next.run()
	}
	if end.After(a.now) {
		a.now = end
	}
}
