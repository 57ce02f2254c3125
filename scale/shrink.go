package scale

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/nifikit/nifikit/drain"
)

// shrink takes one step for all nodes that leave. They share a call, so that
// none of them inherits another's data.
func (r *round) shrink(ctx context.Context) {
	tasks := withAction(r.tasks, leave, hold, reap)
	requests := make([]drain.Request, len(tasks))
	smallest := smallestWithoutSpace(tasks)
	for i, t := range tasks {
		waitsForSmaller := t.action == leave && t.noSpace != nil && t != smallest
		requests[i] = drain.Request{Target: t.target(), Hold: t.action == hold || waitsForSmaller, Abandon: t.action == reap}
	}
	statuses, err := r.stepDrains(ctx, tasks, requests)
	r.errs = append(r.errs, err)
	for i, t := range tasks {
		status := statuses[i]
		switch t.action {
		case leave:
			if status.Phase == drain.PhaseHeld && t.noSpace != nil {
				status = *t.noSpace // it was not tried, so it is still blocked
			}
			t.noteDrain(status, r.survey.now)
			t.decision = r.survey.afterDrain(t.node, status)
		case reap:
			t.decision, t.lastReapAttempt = afterReap(status), r.survey.now
		default:
		}
		if status.Reason != drain.ReasonRequestFailed {
			t.member.State = status.Member
		}
	}
}

// smallestWithoutSpace returns the node with the least data among those that are
// blocked for disk space, or nil. Only that one tries again: the disk check adds
// up all that are asked to offload, so one that is too large would block the rest.
func smallestWithoutSpace(tasks []*task) *task {
	blocked := slices.DeleteFunc(withAction(tasks, leave), func(t *task) bool { return t.noSpace == nil })
	if len(blocked) == 0 {
		return nil
	}
	size := func(t *task) int64 {
		if left := t.noSpace.Progress.Left; left != nil {
			return left.Bytes
		}
		return math.MaxInt64
	}
	return slices.MinFunc(blocked, func(a, b *task) int { return cmp.Compare(size(a), size(b)) })
}

// noteDrain takes in one step of a node's drain.
func (n *node) noteDrain(status drain.Status, now time.Time) {
	n.draining = n.draining || n.isMember()
	n.noSpace = nil
	if status.Reason == drain.ReasonNoSpace {
		n.noSpace = &status
	}
	if status.Action == drain.ActionDelete {
		n.deleted, n.joined = now, true
	}
	switch {
	case status.Reason == drain.ReasonRequestFailed: // says nothing about the node
	case !status.BlockedByNode():
		n.stuck = time.Time{}
	case n.stuck.IsZero():
		n.stuck = now
	}
}

// stopAll carries out one kind of stop that earlier parts of a step decided on.
func (r *round) stopAll(ctx context.Context, kind action) {
	for _, t := range withAction(r.tasks, kind) {
		request := StopRequest{Instance: t.Instance, Empty: kind == stopEmpty, Restart: t.wanted}
		if r.try(ctx, t, "stop", ReasonRequestFailed, func() error { return r.stopInstance(ctx, request) }) {
			t.stopped, t.rescueStarting = time.Now(), false
			restarts := t.wanted && t.running()
			t.restartedToRejoin = t.restartedToRejoin || restarts
		}
	}
}
