package scale

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/nifikit/nifikit/nifi"
)

// ErrUnfinished means that a run ended before the members equalled the wanted
// list. The error's text, and the [Status] beside it, say what remains.
var ErrUnfinished = errors.New("scaling is unfinished")

// Run takes steps until [Status.Done] or until ctx ends. It waits out blocks
// and passing failures, so give ctx a deadline. A later call resumes where
// this one stopped.
//
// The error wraps [ErrUnfinished], the context's error and the last failure.
// One that waiting cannot mend, such as [nifi.ErrForbidden], ends the run as
// soon as no other node is making progress.
func (s *Scaler) Run(ctx context.Context, wanted []Instance) (Status, error) {
	return s.run(ctx, wanted, time.Time{})
}

func (s *Scaler) run(ctx context.Context, wanted []Instance, restartBefore time.Time) (Status, error) {
	var last Status
	var lastErr error
	for {
		status, err := s.step(ctx, wanted, restartBefore)
		// A step that ctx cut short says less than the one before it.
		if cutShort := err != nil && ctx.Err() != nil; !cutShort || last.RetryAfter == 0 {
			last, lastErr = status, err
		}
		if s.opts.OnProgress != nil {
			s.opts.OnProgress(Status{Nodes: slices.Clone(last.Nodes), Stranded: slices.Clone(last.Stranded), RetryAfter: last.RetryAfter})
		}
		switch {
		case status.Done():
			return status, nil
		case nifi.IsPermanent(err) && !slices.ContainsFunc(status.Nodes, NodeStatus.moving):
			return status, unfinished(status, err)
		}
		select {
		case <-time.After(status.RetryAfter):
		case <-ctx.Done():
			return last, unfinished(last, errors.Join(ctx.Err(), lastErr))
		}
	}
}

// moving reports whether the node is getting somewhere without anyone's help.
func (n NodeStatus) moving() bool {
	switch n.Phase {
	case PhaseJoining:
		return n.Member != ""
	case PhaseStarting, PhaseRestarting, PhaseDraining, PhaseStopping:
		return true
	default:
		return false
	}
}

func unfinished(status Status, cause error) error {
	if len(status.Nodes) == 0 {
		return fmt.Errorf("%w: %w", ErrUnfinished, cause)
	}
	return fmt.Errorf("%w: %s: %w", ErrUnfinished, status, cause)
}
