package notice

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/nifikit/nifikit/drain"
	"github.com/nifikit/nifikit/nifi"
)

// sweepInterval is how often expired records are dropped.
const sweepInterval = time.Minute

// A Handler turns the notices of its sources into drains of one cluster.
type Handler struct {
	client  *nifi.Client
	drainer *drain.Drainer
	sources []Source
	locate  Locator
	opts    Options

	// Whatever can block runs as a task, which hands in its result through
	// update. So nothing slow is ever done under the lock.
	tasks   sync.WaitGroup
	changed chan struct{}

	mu         sync.Mutex
	started    bool
	open       map[string]*record
	finished   recent[*record]
	deliveries map[string]*delivery
	unreadable recent[struct{}]
	steps      stepper
	nextSweep  time.Time
	events     []Event
	lastPoll   map[string]time.Time
	outcomes   map[Outcome]int64
}

// NewHandler checks its arguments and touches no network. It needs at least
// one source, and each must have a name of its own. The client needs read
// access to /flow, and read and write access to /controller.
func NewHandler(client *nifi.Client, sources []Source, locate Locator, opts Options) (*Handler, error) {
	if client == nil || locate == nil || len(sources) == 0 || slices.Contains(sources, nil) {
		return nil, errors.New("a notice handler needs a client, a locator and at least one source")
	}
	opts, err := opts.withDefaults()
	if err != nil {
		return nil, err
	}
	lastPoll := map[string]time.Time{}
	for _, source := range sources {
		if _, taken := lastPoll[source.Name()]; taken {
			return nil, fmt.Errorf("two sources are named %q", source.Name())
		}
		lastPoll[source.Name()] = time.Time{}
	}
	return &Handler{
		client:     client,
		drainer:    drain.New(client, opts.Drain),
		sources:    slices.Clone(sources),
		locate:     locate,
		opts:       opts,
		changed:    make(chan struct{}, 1),
		open:       map[string]*record{},
		deliveries: map[string]*delivery{},
		steps:      stepper{results: failureStreak{about: Event{Operation: "drain"}}},
		lastPoll:   lastPoll,
		outcomes:   map[Outcome]int64{},
	}, nil
}

// Run handles notices until ctx ends, waits for its calls to return, and then
// returns nil. No failure of a source, a hook or NiFi ends it. On the way out it
// releases no hook and acknowledges no message, so that the next handler finds
// the work again. A Handler runs once; a second call is an error.
func (h *Handler) Run(ctx context.Context) error {
	var again bool
	h.update(func() { again, h.started = h.started, true })
	if again {
		return errors.New("this notice handler has run already: make a new one")
	}
	for _, source := range h.sources {
		h.tasks.Go(func() { h.watch(ctx, source) })
	}
	for ctx.Err() == nil {
		h.mu.Lock()
		next := h.advance(ctx, time.Now())
		h.mu.Unlock()
		h.deliverEvents()
		sleep(ctx, time.Until(next), h.changed)
	}
	h.tasks.Wait()
	h.deliverEvents()
	return nil
}

// advance does whatever the records call for now, and returns the next time at
// which one of them will call for something by itself.
func (h *Handler) advance(ctx context.Context, now time.Time) time.Time {
	if !now.Before(h.nextSweep) {
		h.finished.expire(now)
		h.unreadable.expire(now)
		h.nextSweep = now.Add(sweepInterval)
	}
	next := h.nextSweep
	for _, r := range h.open {
		r.releaseSuperseded()
		if r.work != nil {
			next = earliest(next, h.advanceWork(ctx, r, now))
		}
		if r.work == nil && !r.hasOpenHooks() {
			h.close(r, now)
		}
	}
	return earliest(next, h.advanceSteps(ctx, now))
}

// update changes the state under the lock, and has Run look at the result.
func (h *Handler) update(change func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	change()
	signal(h.changed)
}

// updateIfRunning is update for the result of a call. One that a shutdown has cut short
// says nothing about the machine or NiFi, and is dropped.
func (h *Handler) updateIfRunning(ctx context.Context, change func()) {
	if ctx.Err() == nil {
		h.update(change)
	}
}

func (h *Handler) deliverEvents() {
	h.mu.Lock()
	events := h.events
	h.events = nil
	h.mu.Unlock()
	if h.opts.OnEvent == nil {
		return
	}
	for _, event := range events {
		h.opts.OnEvent(event)
	}
}
