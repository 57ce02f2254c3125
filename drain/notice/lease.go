package notice

import (
	"context"
	"time"
)

const (
	// renewInterval fits three attempts into the shortest hook that AWS allows.
	renewInterval = 10 * time.Second
	// callTimeout bounds one call of a hook or a receipt.
	callTimeout = 8 * time.Second
	// acknowledgeAttempts is small, since the queue delivers the message again.
	acknowledgeAttempts = 5
)

// A delivery is a message that awaits its acknowledgement.
type delivery struct {
	sent     time.Time
	receipt  *Receipt      // the newest
	machines int           // how many records it still waits for
	ready    chan struct{} // closed when that reaches zero
}

// A filedNotice is a notice with the record of its machine.
type filedNotice struct {
	notice Notice
	record *record
}

// A waitingMessage waits for a machine because of one of its notices.
type waitingMessage struct {
	notice   Notice
	delivery *delivery
}

func (d *delivery) machineDone() {
	if d.machines--; d.machines == 0 {
		close(d.ready)
	}
}

// lease keeps a message until its records close, and then acknowledges it. It
// reports whether the message was new.
func (h *Handler) lease(ctx context.Context, source string, message Message, filed []filedNotice, now time.Time) bool {
	key := source + "\n" + message.ID
	if d, ok := h.deliveries[key]; ok {
		d.receipt = message.Receipt
		return false
	}
	d := &delivery{
		sent:     earliest(message.Sent, now),
		receipt:  message.Receipt,
		machines: len(filed) + 1,
		ready:    make(chan struct{}),
	}
	for _, f := range filed {
		f.record.waiting = append(f.record.waiting, waitingMessage{f.notice, d})
	}
	d.machineDone()
	h.deliveries[key] = d
	h.tasks.Go(func() {
		h.extend(ctx, source, d)
		h.acknowledge(ctx, source, key, d)
	})
	return true
}

func (h *Handler) newestReceipt(d *delivery) *Receipt {
	h.mu.Lock()
	defer h.mu.Unlock()
	return d.receipt
}

func (h *Handler) extend(ctx context.Context, source string, d *delivery) {
	calls := failureStreak{about: Event{Source: source, Operation: "extend lease"}}
	for wait := renewInterval; !sleep(ctx, wait, d.ready) && ctx.Err() == nil; {
		began := time.Now()
		err := call(ctx, h.newestReceipt(d).Extend)
		h.updateIfRunning(ctx, func() { h.recordResult(&calls, err) })
		wait = untilRenewal(&calls, began)
	}
}

// acknowledge goes on until the newest receipt has been used, because an older
// one can report success without deleting anything.
func (h *Handler) acknowledge(ctx context.Context, source, key string, d *delivery) {
	calls := failureStreak{about: Event{Source: source, Operation: "acknowledge"}}
	for done := false; !done && ctx.Err() == nil; {
		receipt := h.newestReceipt(d)
		err := call(ctx, receipt.Acknowledge)
		h.updateIfRunning(ctx, func() {
			h.recordResult(&calls, err)
			lastAttempt := err == nil || calls.failures >= acknowledgeAttempts
			done = receipt == d.receipt && lastAttempt
			if done {
				delete(h.deliveries, key)
			}
		})
		if !done && err != nil {
			sleep(ctx, calls.pause(), nil)
		}
	}
}

// untilRenewal is the wait after a renewal that began at the given time.
func untilRenewal(calls *failureStreak, began time.Time) time.Duration {
	if calls.failures > 0 {
		return time.Until(began.Add(calls.pause()))
	}
	return time.Until(began.Add(renewInterval))
}

func call(ctx context.Context, f func(context.Context) error) error {
	if f == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	return f(ctx)
}
