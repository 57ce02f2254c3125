package notice

import (
	"context"
	"errors"
	"time"
)

const (
	// firstLookupWait is how long the first look at a machine may delay the
	// renewal of its hook, and the offloads of other machines.
	firstLookupWait = 5 * time.Second
	// releaseTimeout is the longest that a hook can last without a renewal.
	releaseTimeout = 2 * time.Hour
)

// An order is what a hookKeeper's task is to do next.
type order int

const (
	orderRenew order = iota
	orderReleaseSafe
	orderReleaseUnsafe
	orderDrop
)

// A hookKeeper is the state of the task that renews one hook, and then releases it.
type hookKeeper struct {
	order order
	wake  chan struct{}

	tried  bool      // a renewal has returned
	stale  bool      // the very first one found the hook settled
	lapsed time.Time // when a renewal found the hook settled
	done   bool      // its task has ended
}

// setOrder sets a final order, unless there is one.
func (k *hookKeeper) setOrder(o order) {
	if k.order == orderRenew {
		k.order = o
		signal(k.wake)
	}
}

// drop leaves the hook to whoever owns it.
func (k *hookKeeper) drop() { k.setOrder(orderDrop) }

// startRenewing begins the renewals early. They wait for the first lookup, so that
// another cluster's hook is left alone.
func (k *hookKeeper) startRenewing() {
	if !k.tried {
		signal(k.wake)
	}
}

// keepHook renews a hook until setOrder says to release it or to leave it.
func (h *Handler) keepHook(ctx context.Context, r *record, hook Hook) *hookKeeper {
	k := &hookKeeper{wake: make(chan struct{}, 1)}
	r.keepers = append(r.keepers, k)
	h.tasks.Go(func() {
		if o := h.renew(ctx, r, k, hook); o != orderDrop && hook.Release != nil {
			h.release(ctx, r.machine, hook, o == orderReleaseSafe)
		}
		h.updateIfRunning(ctx, func() { k.done = true })
	})
	return k
}

// renew returns the order that ended the renewals.
func (h *Handler) renew(ctx context.Context, r *record, k *hookKeeper, hook Hook) order {
	calls := failureStreak{about: Event{Machine: r.machine, Operation: "renew hook"}}
	for wait := firstLookupWait; ; {
		sleep(ctx, wait, k.wake)
		o := orderDrop
		h.updateIfRunning(ctx, func() { o = k.order })
		if o != orderRenew {
			return o
		}
		began := time.Now()
		err := call(ctx, hook.Renew)
		settled := errors.Is(err, ErrSettled)
		h.updateIfRunning(ctx, func() {
			if settled {
				k.lapsed, k.stale = time.Now(), !k.tried
			} else {
				h.recordResult(&calls, err)
			}
			learnedSomething := settled || !k.tried
			if r.work != nil && learnedSomething {
				h.requestLookup(r, time.Now())
			}
			k.tried = true
		})
		if settled {
			return orderDrop
		}
		wait = untilRenewal(&calls, began)
	}
}

func (h *Handler) release(ctx context.Context, machine string, hook Hook, safe bool) {
	calls := failureStreak{about: Event{Machine: machine, Operation: "release hook"}}
	for limit := time.Now().Add(releaseTimeout); ctx.Err() == nil && time.Now().Before(limit); {
		err := call(ctx, func(ctx context.Context) error { return hook.Release(ctx, safe) })
		if errors.Is(err, ErrSettled) {
			err = nil
		}
		h.updateIfRunning(ctx, func() { h.recordResult(&calls, err) })
		if err == nil {
			return
		}
		sleep(ctx, calls.pause(), nil)
	}
}
