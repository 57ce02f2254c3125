package notice

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
)

// watch polls one source until ctx ends. Each source has a goroutine of its
// own, so that one which hangs hides nothing that the others show.
func (h *Handler) watch(ctx context.Context, source Source) {
	name := source.Name()
	polls := failureStreak{about: Event{Source: name, Operation: "poll"}}
	for ctx.Err() == nil {
		next := time.Now().Add(h.opts.PollInterval)
		messages, err := source.Poll(ctx)
		var backlog bool
		h.updateIfRunning(ctx, func() {
			now := time.Now()
			h.recordResult(&polls, err)
			if err == nil {
				h.lastPoll[name] = now
			}
			for _, message := range messages {
				backlog = h.accept(ctx, name, message, now) || backlog
			}
		})
		if err != nil || !backlog {
			sleep(ctx, time.Until(next), nil)
		}
	}
}

// accept reports whether the message came off a queue that may hold more.
func (h *Handler) accept(ctx context.Context, source string, message Message, now time.Time) bool {
	var filed []filedNotice
	problem := message.Err
	for _, n := range message.Notices {
		if err := n.check(); err != nil {
			problem = errors.Join(message.Err, err)
			continue
		}
		filed = append(filed, filedNotice{n, h.addNotice(ctx, n, now)})
	}
	// Without an id, each redelivery would take another lease.
	if message.Receipt != nil && message.ID == "" {
		message.Receipt, problem = nil, errors.Join(problem, errors.New("a message has a receipt but no id, so it is not acknowledged"))
	}
	if problem != nil {
		h.reportUnreadable(source, message.ID, problem, now)
	}
	leaveInQueue := problem != nil && h.opts.LeaveUnreadable
	if message.Receipt == nil || leaveInQueue {
		return false
	}
	return h.lease(ctx, source, message, filed, now)
}

func (h *Handler) reportUnreadable(source, id string, problem error, now time.Time) {
	if id != "" {
		problem = fmt.Errorf("message %q: %w", id, problem)
	}
	key := source + "\n" + problem.Error()
	if _, reported := h.unreadable.take(key); !reported {
		h.emit(Event{Kind: EventUnreadable, Source: source, Err: problem})
	}
	h.unreadable.put(key, struct{}{}, now.Add(retention))
}

// addNotice merges a notice into its machine's record, which it opens. A record for
// which the notice changed nothing is closed again by the next advance.
func (h *Handler) addNotice(ctx context.Context, n Notice, now time.Time) *record {
	r := h.reopen(n.Machine)
	if n.Kind == KindWithdrawal {
		if c := r.withdraw(n, now); c != nil {
			h.applyWithdrawal(r, c, now)
		}
		return r
	}
	if c := r.merge(n, !now.Before(h.opts.start(n)), now); c != nil {
		if c.Hook != nil && c.keeper == nil && h.opts.response(c.Kind) != Report {
			c.keeper = h.keepHook(ctx, r, *c.Hook)
		}
		h.requestLookup(r, now)
	}
	return r
}

func (h *Handler) applyWithdrawal(r *record, c *mergedNotice, now time.Time) {
	if c.announced {
		h.emit(Event{Kind: EventWithdrawn, Machine: r.machine, Notice: c.Notice})
	}
	if c.keeper != nil {
		c.keeper.drop()
	}
	if r.work != nil || len(r.disconnected) > 0 {
		h.requestLookup(r, now)
	}
}

func (h *Handler) reopen(machine string) *record {
	r, ok := h.open[machine]
	if !ok {
		if r, ok = h.finished.take(machine); !ok {
			r = &record{machine: machine}
		}
		h.open[machine] = r
	}
	return r
}

// close lets the messages about a machine be acknowledged, and remembers it.
func (h *Handler) close(r *record, now time.Time) {
	for _, w := range r.waiting {
		w.delivery.machineDone()
	}
	r.waiting, r.keepers = nil, nil
	r.notices = slices.Delete(r.notices, 0, max(len(r.notices)-maxNotices, 0))
	delete(h.open, r.machine)
	h.finished.put(r.machine, r, r.expiry(now))
}
