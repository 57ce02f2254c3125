package scale

import (
	"context"
	"time"

	"github.com/nifikit/nifikit/drain"
)

// shrink takes one step for all nodes that leave. They share a call, so that
// none of them inherits another's data.
func (r *round) shrink(ctx context.Context) {
	tasks := due(r.tasks, leave, hold, reap)
	requests := make([]drain.Request, len(tasks))
	for i, t := range tasks {
		requests[i] = drain.Request{Target: t.target(), Hold: t.action == hold, Abandon: t.action == reap}
	}
	statuses, err := r.drainer.StepAll(ctx, requests...)
	r.errs = append(r.errs, err)
	for i, t := range tasks {
		status := statuses[i]
		switch t.action {
		case leave:
			t.noteDrain(status, r.survey.now)
			t.decision = r.survey.afterDrain(t.node, status)
		case reap:
			t.decision, t.reaping = afterReap(status), r.survey.now
		default:
		}
		if status.Reason != drain.ReasonRequestFailed {
			t.member.State = status.Member
		}
	}
}

// noteDrain takes in one step of a node's drain.
func (n *node) noteDrain(status drain.Status, now time.Time) {
	n.draining = n.draining || n.isMember()
	if status.Action == drain.ActionDelete {
		n.deleted, n.joined = now, true
	}
	switch {
	case status.Reason == drain.ReasonRequestFailed: // says nothing about the node
	case !blamesNode(status):
		n.stuck = time.Time{}
	case n.stuck.IsZero():
		n.stuck = now
	}
}

// stopAll carries out one kind of stop that earlier parts of a step decided on.
func (r *round) stopAll(ctx context.Context, kind action) {
	for _, t := range due(r.tasks, kind) {
		request := StopRequest{Instance: t.Instance, Empty: kind == stopEmpty, Restart: t.wanted}
		if r.try(ctx, t, "stop", ReasonRequestFailed, func() error { return r.provider.Stop(ctx, request) }) {
			t.stopped = time.Now()
			t.rescued = t.rescued || t.wanted && t.running()
		}
	}
}
