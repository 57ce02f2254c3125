package rebalance

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nifikit/nifikit/nifi"
)

// restoreTimeout is how long a run that must end goes on trying to restore.
const restoreTimeout = time.Minute

var (
	// ErrIncomplete means that a run ended before every queue was even. The
	// connections are as they were, unless the error matches [ErrNotRestored] too.
	ErrIncomplete = errors.New("the rebalance is incomplete")
	// ErrNotRestored means that a connection may still be switched to round robin.
	// Call [Restore] once the cause has passed.
	ErrNotRestored = errors.New("a connection may still be switched")
)

// Run takes steps until the pass is done. It returns nil if each connection is
// balanced, or needed or allowed no move, and otherwise an error that matches
// [ErrIncomplete].
//
// It waits out passing failures until [Options.Timeout], and ends at one that
// waiting cannot mend, or when ctx does. In each case it first restores what it
// has switched, for which it may outlast ctx by a minute.
func (r *Rebalancer) Run(ctx context.Context) (Status, error) {
	began := time.Now()
	for {
		status, err := r.Step(ctx)
		misfit := errors.Is(err, nifi.ErrNotFound) || errors.Is(err, nifi.ErrAmbiguous)
		failsTooLong := err != nil && time.Since(began) >= r.opts.Timeout
		switch {
		case status.Done():
			return status, shortfall(status)
		case misfit, failsTooLong, nifi.IsPermanent(err):
			return r.end(ctx, err)
		}
		select {
		case <-time.After(status.RetryAfter):
		case <-ctx.Done():
			return r.end(ctx, ctx.Err())
		}
	}
}

// end gives up a run for some cause.
func (r *Rebalancer) end(ctx context.Context, cause error) (Status, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), restoreTimeout)
	defer cancel()
	err := r.advance(func(m *move) error { return m.giveUp(ctx, r.client, r.opts) })
	return r.status(), errors.Join(fmt.Errorf("%w: %w", ErrIncomplete, cause), notRestored(err))
}

func notRestored(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", ErrNotRestored, err)
}

// shortfall names each connection that should have become even, and has not.
func shortfall(status Status) error {
	var errs []error
	for _, c := range status.Connections {
		switch {
		case c.Phase == PhaseIncomplete && c.Reason == ReasonForbidden:
			errs = append(errs, fmt.Errorf("%w: %w: %w: %s", ErrIncomplete, ErrNotRestored, nifi.ErrForbidden, c))
		case c.Phase == PhaseIncomplete, c.Reason == ReasonTimeout:
			errs = append(errs, fmt.Errorf("%w: %s", ErrIncomplete, c))
		}
	}
	return errors.Join(errs...)
}

// Restore undoes the switches that earlier passes left, and moves nothing else. It
// cuts short a pass that is under way. The error matches [ErrNotRestored].
func Restore(ctx context.Context, client *nifi.Client) (Status, error) {
	status, err := (&Rebalancer{client: client, opts: Options{}.withDefaults()}).Step(ctx)
	return status, errors.Join(notRestored(err), shortfall(status))
}
