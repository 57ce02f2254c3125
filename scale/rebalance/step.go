package rebalance

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/nifikit/nifikit/nifi"
)

// How soon a pass needs another step.
const (
	pollEager  = 500 * time.Millisecond
	pollFailed = 5 * time.Second // also the longest
)

// Step takes each connection at most one step further. It does not wait for data
// to move: call it again after [Status.RetryAfter], until [Status.Done], whether
// or not it returned an error. One connection's trouble holds up no other.
//
// A caller that stops before then leaves connections switched, until a later pass
// or [Restore]. Each request may take as long as the client retries.
func (r *Rebalancer) Step(ctx context.Context) (Status, error) {
	err := r.step(ctx)
	status := r.status()
	if err != nil {
		status.RetryAfter = pollFailed
		return status, fmt.Errorf("rebalance: %w", err)
	}
	return status, nil
}

func (r *Rebalancer) step(ctx context.Context) error {
	if r.began.IsZero() {
		return r.firstStep(ctx)
	}
	if len(r.unfinished()) == 0 {
		return nil
	}
	outOfTime := time.Since(r.began) >= r.opts.Timeout
	unread, err := r.read(ctx)
	if err != nil && !outOfTime {
		return err
	}
	return r.advance(func(m *move) error {
		switch failure := errors.Join(err, unread[m]); {
		case failure != nil && outOfTime:
			return m.giveUp(ctx, r.client, r.opts)
		case failure != nil:
			return failure
		case m.Phase == PhasePending:
			return m.begin(ctx, r.client, r.opts, outOfTime)
		default:
			return m.follow(ctx, r.client, r.opts, outOfTime)
		}
	})
}

// firstStep restores leftovers even if the selection is wrong, and then starts over.
func (r *Rebalancer) firstStep(ctx context.Context) error {
	flow, err := r.survey(ctx)
	if err != nil {
		return err
	}
	r.moves, r.hidden = flow.moves, flow.hidden
	if flow.misfit == nil {
		r.began = time.Now()
	}
	return errors.Join(flow.misfit, r.advance(func(m *move) error { return m.begin(ctx, r.client, r.opts, false) }))
}

// read brings the unfinished moves up to date, and returns those that it could not.
// The counts come last, so that they are final for a connection that was idle.
func (r *Rebalancer) read(ctx context.Context) (unread map[*move]error, err error) {
	unread = map[*move]error{}
	for _, m := range r.unfinished() {
		if unread[m] = m.take(r.client.Connection(ctx, m.ID)); unread[m] != nil && !nifi.IsPermanent(unread[m]) {
			return nil, unread[m] // the cluster's trouble, which each further read would wait for
		}
	}
	queues, err := r.client.ConnectionQueues(ctx)
	if err != nil {
		return nil, err
	}
	for _, m := range r.unfinished() {
		if i, found := slices.BinarySearchFunc(queues, m.ID, func(q nifi.ConnectionQueue, id string) int { return strings.Compare(q.ID, id) }); found {
			m.ConnectionQueue = queues[i]
		}
	}
	return unread, nil
}

// advance calls act for each unfinished move, and reports those that enter a phase.
func (r *Rebalancer) advance(act func(*move) error) error {
	var errs []error
	for _, m := range r.unfinished() {
		before := m.Phase
		errs = append(errs, act(m))
		if m.Phase != before && r.opts.OnEvent != nil {
			r.opts.OnEvent(m.ConnectionStatus)
		}
	}
	return errors.Join(errs...)
}

func (r *Rebalancer) unfinished() []*move {
	return slices.DeleteFunc(slices.Clone(r.moves), func(m *move) bool { return m.done() })
}

func (r *Rebalancer) status() Status {
	status := Status{Connections: make([]ConnectionStatus, len(r.moves)), Hidden: r.hidden}
	for i, m := range r.moves {
		status.Connections[i] = m.ConnectionStatus
	}
	if r.began.IsZero() || len(r.unfinished()) > 0 {
		// Each step reads the status of the whole flow, so a long move is polled seldom.
		status.RetryAfter = min(max(time.Since(r.began)/10, pollEager), pollFailed)
	}
	return status
}
