package scale

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/nifikit/nifikit/nifi"
)

// Restart is [Scaler.Run] with a rolling restart of each wanted instance that
// has run since before the given time, as if it were [Instance.Outdated].
// Repeat the call with the same time to resume it.
//
// The time must not be zero or in the future, and the provider must report
// [Instance.Since]; the error otherwise matches [nifi.ErrInvalid].
func (s *Scaler) Restart(ctx context.Context, wanted []Instance, before time.Time) (Status, error) {
	if before.IsZero() || before.After(time.Now()) {
		return Status{RetryAfter: pollIdle}, fmt.Errorf("scale: %w: Restart needs a time in the past, got %s: pass the time at which the configuration changed",
			nifi.ErrInvalid, before.Format(time.RFC3339))
	}
	return s.run(ctx, wanted, before)
}

// markOutdated marks the wanted instances that were started by the given time.
func (s *survey) markOutdated(before time.Time) error {
	for _, n := range s.nodes {
		switch {
		case before.IsZero() || !n.wanted || !n.running():
		case n.Since.IsZero():
			return fmt.Errorf("%w: the provider gives no start time for %q, so its restart could not be confirmed: set Instance.Since", nifi.ErrInvalid, n.Name)
		case !n.Since.After(before):
			n.Outdated = true
		}
	}
	return nil
}

// restartNext begins the next restart, if the cluster can spare the node.
func (r *round) restartNext(ctx context.Context) {
	t := nextRestart(r.tasks)
	switch {
	case t == nil:
	case t.connected() && r.survey.connected == 1 && !t.HasFlow:
		t.decision = blocked(ReasonNoFlow, "not restarting the only connected node, since the flow might be lost: connect another node, or have the provider set Instance.HasFlow")
	case !t.connected() || r.allWantedAnswer(ctx):
		t.decision = enter(PhaseRestarting, "restarting, without an offload").by(stop)
	}
}

// nextRestart returns the outdated node whose turn it is, or nil.
func nextRestart(tasks []*task) *task {
	var outdated []*task
	degraded := false
	for _, t := range tasks {
		switch {
		case t.phase == PhaseDraining, t.phase == PhaseJoining, t.phase == PhaseStarting:
			return nil // it needs the others, to take its data or to give it the flow
		case !t.wanted, t.phase == PhaseReady:
		case t.phase == PhaseOutdated:
			outdated = append(outdated, t)
		case t.phase != PhaseBlocked:
			return nil // a node is on its way in
		case t.Outdated && t.stuckOutsideCluster():
			outdated = append(outdated, t)
		default:
			degraded = true
		}
	}
	if len(outdated) == 0 {
		return nil
	}
	// A node outside the cluster goes first: that costs no capacity, and may fix it.
	// The coordinator and the primary node go last, so that each role moves once.
	next := slices.MinFunc(outdated, func(a, b *task) int {
		return cmp.Or(
			trueFirst(!a.connected(), !b.connected()),
			trueFirst(!a.member.Coordinator, !b.member.Coordinator),
			trueFirst(!a.member.Primary, !b.member.Primary),
			strings.Compare(a.Name, b.Name))
	})
	if degraded && next.connected() {
		return nil
	}
	return next
}

// stuckOutsideCluster reports whether a blocked node runs outside the cluster, with no sign
// that somebody is draining it.
func (n *node) stuckOutsideCluster() bool {
	removed := !n.isMember() && n.memberID != ""
	return n.running() && !n.connected() && !n.offloaded() && !removed
}

// allWantedAnswer reports whether every wanted node answers as a part of the cluster.
// The list alone would call a node CONNECTED for a while after its death.
func (r *round) allWantedAnswer(ctx context.Context) bool {
	load, err := r.client.Load(ctx)
	if nifi.IsPermanent(err) {
		r.errs = append(r.errs, err)
	}
	present := make(map[string]bool, len(load.Nodes))
	for _, node := range load.Nodes {
		present[node.NodeID] = true
	}
	return !slices.ContainsFunc(r.tasks, func(t *task) bool { return t.wanted && !present[t.member.ID] })
}
