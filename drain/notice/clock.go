package notice

import (
	"context"
	"time"
)

// earliest returns the earlier time, where the zero time means never.
func earliest(a, b time.Time) time.Time {
	bComesFirst := !b.IsZero() && b.Before(a)
	if a.IsZero() || bComesFirst {
		return b
	}
	return a
}

func latest(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// passed reports whether t has come, where the zero time means never.
func passed(t, now time.Time) bool { return !t.IsZero() && !now.Before(t) }

// sleep waits for d to pass, ctx to end or wake to yield, and reports whether
// it was woken.
func sleep(ctx context.Context, d time.Duration, wake <-chan struct{}) bool {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-wake:
		return true
	case <-timer.C:
	case <-ctx.Done():
	}
	return false
}

// signal wakes the next sleep on a channel with a buffer of one.
func signal(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}
