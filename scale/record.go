package scale

import (
	"slices"
	"time"

	"github.com/nifikit/nifikit/drain"
	"github.com/nifikit/nifikit/nifi"
)

// A record is what earlier steps add to a survey of one node. Losing it delays
// or repeats an action; no claim about data rests on it.
type record struct {
	process

	// outside is when the node was last connected, or began to start. A process
	// that keeps crashing does not renew it.
	outside time.Time
	// state is the member's, and changed is when that was first seen.
	state   nifi.NodeState
	changed time.Time
	// missingSince is when an unwanted member was first seen without an instance. It
	// starts again when the member leaves CONNECTED.
	missingSince time.Time
	// lastReapAttempt is when it last had its turn to be reaped.
	lastReapAttempt time.Time
	// stale is set while CONNECTED may describe an earlier process: NiFi takes
	// 40 seconds to notice a death.
	stale bool

	// These count from when the node was last ready.
	starts            int
	started           time.Time
	admitted          bool
	restartedToRejoin bool // at most once, until it is ready again

	// These count from when it was last wanted. refusedFor is the deleted connection
	// for which its last start is known to have failed, if any.
	rescues    int
	rescued    time.Time
	refusedFor string
	// rescueStarting lasts from this scaler's start for a rescue until it joins or is stopped.
	rescueStarting bool

	// lastFailure is the outcome of a failed call, which stands until retryAt.
	lastFailure decision
	retryAt     time.Time

	reported NodeStatus // in the last event
}

// A process is the part of a record that ends when the instance restarts.
type process struct {
	since     time.Time
	memberID  string    // under which it was last listed
	joined    bool      // it has been in the cluster, or has had the time to
	wasWanted bool      // by a list that this scaler was given
	draining  bool      // this scaler began to drain it
	stuck     time.Time // since when it has blocked its own drain
	deleted   time.Time // when this scaler deleted its membership
	stopped   time.Time // when this scaler last stopped it

	// noSpace is the status of its drain while the survivors lack the disk space.
	noSpace *drain.Status
}

// attachRecords gives each node its record, brought up to date.
func (s *Scaler) attachRecords(view *survey) {
	for _, n := range view.nodes {
		if n.record = s.records[n.key()]; n.record == nil {
			n.record = initialRecord(n, view)
			s.records[n.key()] = n.record
		}
		n.observeInstance(view.now)
		if view.outage == nil {
			n.observeMember(view)
			n.observeRescue()
		}
	}
}

// noteOutage keeps track of whether the cluster answers, and since when it has not.
func (s *Scaler) noteOutage(view *survey) {
	if view.outage == nil {
		s.clusterSeen, s.outageSince = true, time.Time{}
		return
	}
	if s.outageSince.IsZero() {
		s.outageSince = view.now
	}
	view.outageDuration = view.age(s.outageSince)
}

// initialRecord is the record of a node that is seen for the first time. It
// estimates the timers from when the instance started.
func initialRecord(n *node, view *survey) *record {
	r := &record{process: process{since: n.Since}, outside: view.now, changed: view.now}
	if !n.running() {
		return r
	}
	if !n.Since.IsZero() && n.Since.Before(view.now) {
		r.outside = n.Since
	}
	r.joined = view.age(n.Since) >= view.opts.JoinTimeout || n.offloaded() || disconnectedSinceStart(n.member, n.Since)
	return r
}

// disconnectedSinceStart reports whether a member's last event is that it was disconnected
// while alive, after its process started.
func disconnectedSinceStart(member nifi.Node, since time.Time) bool {
	i := slices.IndexFunc(member.Events, func(e nifi.NodeEvent) bool { return e.Kind != nifi.EventOther })
	return i >= 0 && member.Events[i].Kind == nifi.EventDisconnected && !member.Events[i].Time.Before(since.Truncate(time.Second))
}

// observeInstance notices that a process has ended, or is a new one.
func (n *node) observeInstance(now time.Time) {
	if n.State != Stopped && n.Since.Equal(n.since) {
		return
	}
	if n.joined {
		n.outside = now
	}
	n.process, n.stale = process{since: n.Since}, true
}

func (n *node) observeMember(view *survey) {
	if n.member.State != n.state {
		if n.state == nifi.Connected {
			n.outside, n.missingSince = view.now, time.Time{}
		}
		n.state, n.changed = n.member.State, view.now
	}
	if n.isMember() {
		n.memberID = n.member.ID
	}
	n.stale = n.stale && n.connected()
	if n.wanted || n.State != Stopped || !view.listMatchesCluster {
		n.missingSince = time.Time{}
	} else if n.missingSince.IsZero() {
		n.missingSince = view.now
	}
	if n.running() && n.connected() && !n.stale {
		n.markConnected(view.now)
	}
}

// markConnected notes that the current process is connected.
func (n *node) markConnected(now time.Time) {
	n.joined, n.stale, n.outside = true, false, now
	n.draining, n.stuck, n.deleted, n.noSpace = false, time.Time{}, time.Time{}, nil
	n.starts, n.started, n.admitted, n.restartedToRejoin = 0, time.Time{}, false, false
}

// recordIfChanged stores a status, and reports whether it needs an event.
// One that says nothing about the node itself is ignored, or an outage would
// cause an event for every node.
func (r *record) recordIfChanged(status NodeStatus) bool {
	if status.Phase == PhaseMissing || status.Phase == PhaseUnknown || status.Reason == ReasonRequestFailed {
		return false
	}
	last := r.reported
	r.reported = status
	if last.Phase == "" {
		return status.Phase != PhaseReady
	}
	return status.Phase != last.Phase || status.Reason != last.Reason
}
