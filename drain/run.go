package drain

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/nifikit/nifikit/nifi"
)

// ErrNotDrained means that there is no evidence that a node is empty. The
// error's text, and the [Status] beside it, say why.
var ErrNotDrained = errors.New("not drained")

// Run takes steps until the status is final or ctx ends, and returns nil only
// if [Status.SafeToStop]. It waits out blocks and passing failures, so give
// ctx a deadline. A later call resumes where this one stopped.
//
// The error wraps [ErrNotDrained], and the context's error if that ended the
// wait. A failure that waiting cannot mend, such as [nifi.ErrForbidden], is
// returned at once and by itself.
func (d *Drainer) Run(ctx context.Context, target Target) (Status, error) {
	statuses, err := d.RunAll(ctx, Request{Target: target})
	return statuses[0], err
}

// RunAll is [Drainer.Run] for nodes that leave together, as in
// [Drainer.StepAll]. It returns one status per request, in order, even with an
// error. A request with [Request.Hold] needs only to reach [PhaseHeld]. One
// without a [Request.Deadline] gets that of ctx.
func (d *Drainer) RunAll(ctx context.Context, requests ...Request) ([]Status, error) {
	requests = withDeadline(ctx, requests)
	statuses := make([]Status, len(requests))
	for {
		if err := d.stepUnfinished(ctx, requests, statuses); nifi.IsPermanent(err) {
			return statuses, err
		}
		if d.opts.OnProgress != nil {
			d.opts.OnProgress(slices.Clone(statuses))
		}
		pause, more := nextPause(statuses)
		if !more {
			return statuses, shortfall(statuses)
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return statuses, fmt.Errorf("%w (%w)", shortfall(statuses), ctx.Err())
		}
	}
}

func withDeadline(ctx context.Context, requests []Request) []Request {
	requests = slices.Clone(requests)
	if deadline, ok := ctx.Deadline(); ok {
		for i := range requests {
			if requests[i].Deadline.IsZero() {
				requests[i].Deadline = deadline
			}
		}
	}
	return requests
}

// stepUnfinished updates the statuses that are not final yet.
func (d *Drainer) stepUnfinished(ctx context.Context, requests []Request, statuses []Status) error {
	var open []Request
	var indexes []int
	for i, status := range statuses {
		if !status.Done() {
			open, indexes = append(open, requests[i]), append(indexes, i)
		}
	}
	stepped, err := d.StepAll(ctx, open...)
	for n, i := range indexes {
		// A step that ctx cut short says less than the one before it.
		cutShort := ctx.Err() != nil && stepped[n].Reason == ReasonRequestFailed
		if !cutShort || statuses[i].Phase == "" {
			statuses[i] = stepped[n]
		}
	}
	return err
}

// nextPause returns the shortest wait of the requests that need another step.
func nextPause(statuses []Status) (pause time.Duration, more bool) {
	for _, status := range statuses {
		needsStep := !status.Done() && status.Phase != PhaseHeld
		soonest := !more || status.RetryAfter < pause
		if needsStep && soonest {
			pause, more = status.RetryAfter, true
		}
	}
	return pause, more
}

// shortfall names each node that did not get as far as it was asked to.
func shortfall(statuses []Status) error {
	var errs []error
	for _, status := range statuses {
		if !status.SafeToStop() && status.Phase != PhaseHeld {
			errs = append(errs, fmt.Errorf("%w: %s", ErrNotDrained, status))
		}
	}
	return errors.Join(errs...)
}
