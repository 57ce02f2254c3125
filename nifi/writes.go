package nifi

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"time"

	"github.com/cenkalti/backoff/v4"
)

const (
	maxConflicts      = 50
	maxDoubtfulWrites = 4
)

// converge repeats a step that reads, decides and writes, after a conflict or
// a write in doubt. Client.do retries neither, so the two loops never multiply.
// inDoubt tells the step that an earlier write of its own may have been applied.
func converge(ctx context.Context, step func(inDoubt bool) error) error {
	// Full jitter spreads out writers that race on one revision.
	pause := backoff.NewExponentialBackOff(backoff.WithInitialInterval(25*time.Millisecond), backoff.WithRandomizationFactor(1),
		backoff.WithMaxInterval(time.Second), backoff.WithMaxElapsedTime(0))
	var conflicts, doubts int
	return retry(ctx, pause, func() (bool, error) {
		err := step(doubts > 0)
		switch {
		case errors.Is(err, ErrOutcomeUnknown):
			doubts++
			return doubts < maxDoubtfulWrites, err
		case errors.Is(err, ErrConflict):
			conflicts++
			return conflicts < maxConflicts, err
		case doubts > 0 && err != nil && !isAny(err, ErrExists, ErrNotFound):
			return false, fmt.Errorf("%w: %w", ErrOutcomeUnknown, err)
		}
		return false, err
	})
}

// create posts a tenant or policy. If the outcome is in doubt it looks before
// it posts again; find says whether what exists is what was posted.
func create(ctx context.Context, post func() error, find func() (ours bool, err error)) error {
	return converge(ctx, func(inDoubt bool) error {
		if !inDoubt {
			return post()
		}
		ours, err := find()
		switch {
		case errors.Is(err, ErrNotFound):
			if err = post(); errors.Is(err, ErrExists) {
				// The post in doubt may have landed only now: look again.
				return fmt.Errorf("%w: %w", ErrConflict, err)
			}
		case err == nil && !ours:
			return ErrExists
		}
		return err
	})
}

// deleteEntity deletes a tenant or policy at the version that it reads first.
// What is already gone counts as deleted.
func (c *Client) deleteEntity(ctx context.Context, req request, readVersion func() (int64, error)) error {
	return converge(ctx, func(bool) error {
		version, err := readVersion()
		if errors.Is(err, ErrNotFound) {
			return nil
		}
		if err != nil {
			return err
		}
		err = c.do(ctx, req.withQuery(url.Values{"version": {strconv.FormatInt(version, 10)}}), nil)
		if errors.Is(err, ErrNotFound) {
			// Either someone else was faster, or NiFi tripped over a dangling member.
			return fmt.Errorf("%w: %w", ErrOutcomeUnknown, err)
		}
		return err
	})
}
