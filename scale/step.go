package scale

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nifikit/nifikit/nifi"
)

// nifiTimeout bounds each part of a step that talks to NiFi. It covers an
// election, and keeps the client's retries from holding up the other parts.
const nifiTimeout = 20 * time.Second

// Step reads the provider's instances and the cluster's members, and moves
// each node at most one step towards the wanted list. It waits for no node,
// and is safe to repeat after a crash: call it again after
// [Status.RetryAfter], whether or not it returned an error.
//
// One node's trouble does not hold up the others: the error joins the calls
// that failed, and the status still describes every node. A wanted list that
// is empty or malformed is [nifi.ErrInvalid].
//
// With nothing to do, a step lists the instances once and the members once.
// While NiFi fails, as beside a dead node that it still calls connected, each
// of a step's five parts gives up after 20 seconds, and an admission after 30.
// Only ctx limits the calls to the provider.
func (s *Scaler) Step(ctx context.Context, wanted []Instance) (Status, error) {
	return s.step(ctx, wanted, time.Time{})
}

// step is Step, with each instance that was started by restartBefore outdated.
func (s *Scaler) step(ctx context.Context, wanted []Instance, restartBefore time.Time) (Status, error) {
	if err := checkWanted(wanted); err != nil {
		return Status{RetryAfter: pollIdle}, fmt.Errorf("scale: %w: the wanted list: %w", nifi.ErrInvalid, err)
	}
	if err := s.takeTurn(ctx); err != nil {
		return Status{RetryAfter: pollBlocked}, err
	}
	defer s.endTurn()
	view, err := s.takeSurvey(ctx, wanted)
	if err == nil {
		err = view.markOutdated(restartBefore)
	}
	if err != nil {
		return Status{RetryAfter: pollBlocked}, fmt.Errorf("scale: %w", err)
	}

	r := &round{Scaler: s, survey: view, tasks: view.plan(), errs: []error{view.outage}}
	withNiFiTimeout(ctx, r.shrink)
	r.stopAll(ctx, stopEmpty) // at once, since a node that restarts meanwhile fills up again
	withNiFiTimeout(ctx, r.disconnectStuck)
	withNiFiTimeout(ctx, r.rejoinAll)
	withNiFiTimeout(ctx, r.restartNext)
	r.stopAll(ctx, stop)
	r.grow(ctx)
	status := r.report(ctx.Err() != nil)
	if err := errors.Join(r.errs...); err != nil {
		return status, fmt.Errorf("scale: %w", err)
	}
	return status, nil
}

func (s *Scaler) takeTurn(ctx context.Context) error {
	select {
	case s.turn <- struct{}{}:
		return nil
	case <-ctx.Done():
		return fmt.Errorf("scale: wait for another step: %w", ctx.Err())
	}
}

func (s *Scaler) endTurn() { <-s.turn }

func withNiFiTimeout(ctx context.Context, part func(context.Context)) {
	ctx, cancel := context.WithTimeout(ctx, nifiTimeout)
	defer cancel()
	part(ctx)
}

// takeSurvey lists instances and members. The instances come first, so that whatever is learned
// about a node later is no older than the Since in its StopRequest.
func (s *Scaler) takeSurvey(ctx context.Context, wanted []Instance) (*survey, error) {
	listed, err := s.provider.List(ctx)
	if err != nil {
		return nil, fmt.Errorf("list instances: %w", err)
	}
	if err := checkListed(listed); err != nil {
		return nil, fmt.Errorf("%w: the provider's list: %w", nifi.ErrInvalid, err)
	}
	listCtx, cancel := context.WithTimeout(ctx, nifiTimeout)
	defer cancel()
	members, outage := s.client.Nodes(listCtx)
	if err := ctx.Err(); err != nil {
		return nil, errors.Join(err, outage) // the caller's context ended, which is no outage
	}

	view := newSurvey(wanted, listed, members, s.opts)
	view.now, view.outage = time.Now(), outage
	s.noteOutage(view)
	view.mayBootstrap = s.opts.Bootstrap && !view.flowKept && !s.clusterSeen
	s.attachRecords(view)
	s.findDetached(ctx, view)
	s.readVersionForRescue(ctx, view)
	return view, nil
}

// A round is the acting half of one step.
type round struct {
	*Scaler
	survey *survey
	tasks  []*task
	errs   []error
}

// try makes a call to the embedder for one task, and reports whether it
// succeeded. A failure blocks the node for at least as long as the call took,
// so that a slow one leaves time for the other nodes.
func (r *round) try(ctx context.Context, t *task, verb string, reason Reason, call func() error) bool {
	began := time.Now()
	if began.Before(t.retryAt) {
		t.decision = t.lastFailure
		return false
	}
	err := call()
	if err == nil {
		return true
	}
	r.errs = append(r.errs, fmt.Errorf("%s %q: %w", verb, t.Name, err))
	t.decision = blocked(reason, "could not %s it: %v", verb, err)
	if ctx.Err() == nil {
		t.lastFailure, t.retryAt = t.decision, time.Now().Add(max(time.Since(began), pollBlocked))
	}
	return false
}
