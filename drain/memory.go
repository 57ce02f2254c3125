package drain

import (
	"maps"
	"sync"
	"time"

	"github.com/nifikit/nifikit/nifi"
)

// recordLifetime is how long a record outlives the last step for its target.
const recordLifetime = time.Hour

// A recollection is what earlier steps add to an observation. Losing it delays
// a verdict or repeats an action, and never hastens a verdict.
type recollection struct {
	quiet      time.Duration // since the node last changed, or its count fell
	offloads   int           // orders given since the node was last connected
	redoing    bool          // the last write was a disconnect to repeat an offload
	reconnects bool          // the last write was a connect, whose success we have not seen

	// sourcesTried is set once the node was told to stop its sources, whatever came
	// of it. workOffBegan is when that stopped one, or zero.
	sourcesTried bool
	workOffBegan time.Time
	cutShort     int           // attempts to stop them that the context ended
	inState      time.Duration // since the node was first seen in its present state

	// stoppedFor is how long the node had been seen stopped, without a break,
	// when it was asked for its present count. The other two last as long.
	stoppedFor  time.Duration
	portsKnown  bool
	remotePorts bool
}

// A record is what a Drainer remembers about one target.
type record struct {
	recollection
	seen     time.Time
	state    nifi.NodeState
	entered  time.Time // when state was first seen
	reply    reply
	changed  time.Time
	left     *nifi.Queue
	meter    meter
	offload  offloadTimer
	failures int // of writes, in the present state

	stoppedAt time.Time // when the node was first seen stopped; zero if it is not
	lastJoin  time.Time // of the node, as its events had it then
	warning   string    // about merges
	unstopped string    // a warning about sources

	reported Status    // in the last event
	waitsFor string    // likewise
	warned   time.Time // the deadline that an event has called missed
}

// observe takes in a new observation.
func (r *record) observe(o observation, now time.Time) {
	if r.entered.IsZero() || o.member.State != r.state {
		r.enter(o.member.State, now)
	}
	if o.reply != r.reply {
		r.reply, r.changed = o.reply, now
	}
	switch {
	case o.reply == counted:
		r.count(o.backlog.Queue, now)
	case r.state.InCluster() && o.member.Queued != nil:
		r.left = o.member.Queued
	}
	if r.state == nifi.Connected {
		r.recollection, r.warning, r.unstopped = recollection{}, "", ""
	}
	r.quiet, r.inState = now.Sub(r.changed), now.Sub(r.entered)
	r.timeStop(o, now)
}

// timeStop starts again if the node may have run since it was last seen.
func (r *record) timeStop(o observation, now time.Time) {
	rejoined := o.listed() && !o.history.lastJoin.Equal(r.lastJoin)
	if !o.stopped() || rejoined {
		r.stoppedAt, r.stoppedFor, r.portsKnown, r.remotePorts = time.Time{}, 0, false, false
	}
	switch {
	case !o.stopped():
	case r.stoppedAt.IsZero():
		r.stoppedAt, r.lastJoin = now, o.history.lastJoin
	default:
		r.stoppedFor = o.asked.Sub(r.stoppedAt)
	}
}

func (r *record) enter(state nifi.NodeState, now time.Time) {
	r.state, r.entered, r.changed, r.meter, r.failures = state, now, now, meter{}, 0
}

func (r *record) count(queue nifi.Queue, now time.Time) {
	if r.state == nifi.Offloading {
		if r.left != nil && queue.FlowFiles < r.left.FlowFiles {
			r.changed = now
		}
		if queue.FlowFiles == 0 && r.left != nil && r.left.FlowFiles > 0 {
			r.entered = now // the report is due any moment, so poll eagerly again
		}
		r.meter.add(sample{now, queue.FlowFiles})
	}
	r.left = &queue
}

// wrote takes in a write, which left the node in the given state.
func (r *record) wrote(action Action, state nifi.NodeState, now time.Time) {
	offloadBegan := r.state == nifi.Offloading || r.state == nifi.Offloaded
	r.redoing = action == ActionDisconnect && offloadBegan
	r.reconnects = action == ActionConnect
	if action == ActionOffload {
		r.offloads++
		r.offload = startTimer(r.left, now)
	}
	r.enter(state, now)
}

// describe completes a status with what the record knows.
func (r *record) describe(s Status, deadline, now time.Time) Status {
	switch {
	case s.SafeToStop():
		s.Progress.Left = &nifi.Queue{}
	case r.left != nil:
		s.Progress.Left = new(*r.left)
	}
	if s.Phase == PhaseOffloading && r.state == nifi.Offloading && r.reply == counted {
		s.Progress.Rate, s.Progress.TimeLeft = r.meter.estimate()
	}
	s.Member, s.Warning = r.state, joinWarnings(r.unstopped, r.warning)
	s.Progress.MissesDeadline = s.Reason != ReasonRequestFailed && s.misses(deadline, now)
	s.RetryAfter = s.pollAfter(now.Sub(r.entered))
	return s
}

// recordIfChanged reports whether a status deserves an event, and notes that it had one.
// A failed request does not: it is returned, and says nothing about the node.
func (r *record) recordIfChanged(s Status, waitsFor string, deadline time.Time) bool {
	if s.Reason == ReasonRequestFailed {
		return false
	}
	warn := s.Progress.MissesDeadline && !r.warned.Equal(deadline)
	if warn {
		r.warned = deadline
	}
	changed := s.Phase != r.reported.Phase || s.Reason != r.reported.Reason || s.Warning != r.reported.Warning
	beganToWait := waitsFor != "" && waitsFor != r.waitsFor
	r.reported, r.waitsFor = s, waitsFor
	return warn || changed || beganToWait || s.Action != ""
}

// memory holds the records of the targets that were seen lately.
type memory struct {
	mu      sync.Mutex
	records map[Target]*record
	swept   time.Time
	rate    Rate // of the last offload that was timed
}

// update calls change with the target's record and the time, under the lock.
func (m *memory) update(target Target, change func(r *record, now time.Time)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	now := time.Now()
	if now.Sub(m.swept) >= time.Minute {
		maps.DeleteFunc(m.records, func(_ Target, r *record) bool { return now.Sub(r.seen) > recordLifetime })
		m.swept = now
	}
	r := m.records[target]
	if r == nil {
		if m.records == nil {
			m.records = make(map[Target]*record)
		}
		r = new(record)
		m.records[target] = r
	}
	r.seen = now
	change(r, now)
}

// failedDisconnects returns the ids of the targets, each with the number of
// writes that failed. For a connected node those were disconnects.
func (m *memory) failedDisconnects(requests []Request) map[string]int {
	failures := make(map[string]int, len(requests))
	for _, request := range requests {
		m.update(request.Target, func(r *record, _ time.Time) { failures[request.Target.ID] = r.failures })
	}
	return failures
}

// recall files an observation, and adds what is remembered to it.
func (m *memory) recall(target Target, o *observation) (left nifi.Queue) {
	m.update(target, func(r *record, now time.Time) {
		r.observe(*o, now)
		if rate, ended := r.offload.observe(*o, now); ended {
			m.rate = rate
		}
		o.recollection = r.recollection
		if r.left != nil {
			left = *r.left
		}
	})
	return left
}
