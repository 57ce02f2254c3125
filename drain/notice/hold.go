package notice

import (
	"context"
	"errors"
	"time"
)

const (
	// lookupPatience is how long the first look at a machine may delay the
	// renewal of its hook, and the offloads of other machines.
	lookupPatience = 5 * time.Second
	// releasePatience is the longest that a hook can last without a renewal.
	releasePatience = 2 * time.Hour
)

// An order is what a hold's task is to do next.
type order int

const (
	orderRenew order = iota
	orderReleaseSafe
	orderReleaseUnsafe
	orderDrop
)

// A hold is a hook in the handler's care.
type hold struct {
	order order
	wake  chan struct{}

	tried  bool      // a renewal has returned
	stale  bool      // the very first one found the hook settled
	lapsed time.Time // when a renewal found the hook settled
	done   bool      // its task has ended
}

// give sets a final order, unless there is one.
func (hd *hold) give(o order) {
	if hd.order == orderRenew {
		hd.order = o
		signal(hd.wake)
	}
}

// drop leaves the hook to whoever owns it.
func (hd *hold) drop() { hd.give(orderDrop) }

// vouch starts the renewals, now that the machine is not known as a stranger.
func (hd *hold) vouch() {
	if !hd.tried {
		signal(hd.wake)
	}
}

// hold renews a hook until it is given another order, and then obeys.
func (h *Handler) hold(ctx context.Context, r *record, hook Hook) *hold {
	hd := &hold{wake: make(chan struct{}, 1)}
	r.holds = append(r.holds, hd)
	h.tasks.Go(func() {
		if o := h.renew(ctx, r, hd, hook); o != orderDrop && hook.Release != nil {
			h.release(ctx, r.machine, hook, o == orderReleaseSafe)
		}
		h.report(ctx, func() { hd.done = true })
	})
	return hd
}

// renew returns the order that ended the renewals.
func (h *Handler) renew(ctx context.Context, r *record, hd *hold, hook Hook) order {
	calls := streak{about: Event{Machine: r.machine, Operation: "renew hook"}}
	for wait := lookupPatience; ; {
		sleep(ctx, wait, hd.wake)
		o := orderDrop
		h.report(ctx, func() { o = hd.order })
		if o != orderRenew {
			return o
		}
		began := time.Now()
		err := call(ctx, hook.Renew)
		settled := errors.Is(err, ErrSettled)
		h.report(ctx, func() {
			if settled {
				hd.lapsed, hd.stale = time.Now(), !hd.tried
			} else {
				h.note(&calls, err)
			}
			if r.work != nil && (settled || !hd.tried) {
				h.reconsider(r, time.Now())
			}
			hd.tried = true
		})
		if settled {
			return orderDrop
		}
		wait = untilRenewal(&calls, began)
	}
}

func (h *Handler) release(ctx context.Context, machine string, hook Hook, safe bool) {
	calls := streak{about: Event{Machine: machine, Operation: "release hook"}}
	for limit := time.Now().Add(releasePatience); ctx.Err() == nil && time.Now().Before(limit); {
		err := call(ctx, func(ctx context.Context) error { return hook.Release(ctx, safe) })
		if errors.Is(err, ErrSettled) {
			err = nil
		}
		h.report(ctx, func() { h.note(&calls, err) })
		if err == nil {
			return
		}
		sleep(ctx, calls.pause(), nil)
	}
}
