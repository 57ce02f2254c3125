package nifi

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v4"
)

// retry calls try until it declines to go again, pause runs out or ctx ends.
// It returns try's last error, which the end of ctx is added to.
func retry(ctx context.Context, pause backoff.BackOff, try func() (again bool, err error)) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	var last error
	// The outcome travels in last, since backoff drops it on cancellation.
	_ = backoff.Retry(func() error {
		var again bool
		if again, last = try(); again {
			return last
		}
		return nil
	}, backoff.WithContext(pause, ctx))
	if last != nil && ctx.Err() != nil && !errors.Is(last, ctx.Err()) {
		return fmt.Errorf("%w: %w", ctx.Err(), last)
	}
	return last
}

func outageBackOff(limit time.Duration) backoff.BackOff {
	if limit == 0 {
		return &backoff.StopBackOff{}
	}
	return backoff.NewExponentialBackOff(backoff.WithInitialInterval(100*time.Millisecond), backoff.WithMultiplier(2),
		backoff.WithMaxInterval(time.Second), backoff.WithMaxElapsedTime(limit))
}
