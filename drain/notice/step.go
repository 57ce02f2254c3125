package notice

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/nifikit/nifikit/drain"
	"github.com/nifikit/nifikit/nifi"
)

const (
	stepTimeout = 30 * time.Second
	// stepInterval is the longest pause between steps.
	stepInterval = 2 * time.Second
)

// stepper paces the steps. One step at a time covers the nodes of all machines,
// because which nodes may leave, and which may receive data, depends on all of them.
type stepper struct {
	running bool
	soon    bool // something changed since the last step began
	next    time.Time
	results failureStreak
}

func (s *stepper) stepSoon() { s.soon = true }

// A step is the plan and the result of one round of calls to the drainer.
type step struct {
	records  []*record
	requests []drain.Request
	cancels  []drain.Target

	statuses map[drain.Target]drain.Status
	err      error
}

// advanceSteps is advance for the drains.
func (h *Handler) advanceSteps(ctx context.Context, now time.Time) time.Time {
	switch {
	case h.steps.running:
		return time.Time{}
	case !h.steps.soon && now.Before(h.steps.next):
		return h.steps.next
	}
	s := h.planStep(now)
	h.steps.soon = false
	if len(s.requests)+len(s.cancels) == 0 {
		return time.Time{}
	}
	h.steps.running = true
	for _, r := range s.records {
		r.work.stepping = true
	}
	h.tasks.Go(func() {
		h.takeStep(ctx, s)
		h.updateIfRunning(ctx, func() { h.applyStep(s, time.Now()) })
	})
	return time.Time{}
}

func (h *Handler) planStep(now time.Time) *step {
	var s step
	var candidates []candidate
	turns := h.opts.Concurrency
	for _, r := range h.open {
		if r.work == nil {
			continue
		}
		w, g := r.work, h.opts.goal(r.notices, now)
		before := len(candidates) + len(s.cancels)
		if g.active() {
			candidates = append(candidates, h.opts.candidates(w, g)...)
		} else {
			s.cancels = append(s.cancels, r.disconnected...)
		}
		if len(candidates)+len(s.cancels) > before {
			s.records = append(s.records, r)
		}
		if g.active() && w.seen == 0 && w.lookups.failures == 0 && now.Before(w.opened.Add(firstLookupWait)) {
			turns = 0 // its nodes are about to be known as leaving, and must not receive data
		}
	}
	s.requests = takeTurns(candidates, turns, now)
	s.cancels = slices.DeleteFunc(s.cancels, s.requested)
	return &s
}

func (s *step) requested(target drain.Target) bool {
	return slices.ContainsFunc(s.requests, func(r drain.Request) bool { return r.Target == target })
}

func (o Options) candidates(w *work, g goal) []candidate {
	var candidates []candidate
	for _, n := range w.nodes {
		if n.finished(g.response) {
			continue
		}
		candidates = append(candidates, candidate{
			Request: drain.Request{
				Target:         n.status.Target,
				Hold:           g.gone,
				KeepMembership: g.response == Offload,
				Deadline:       o.due(w, g),
			},
			since:      w.began,
			offloading: n.status.Member == nifi.Offloading || n.status.Phase == drain.PhaseOffloading || n.status.Phase == drain.PhaseWorkingOff,
			stuck:      n.stuck,
			noSpace:    n.status.Reason == drain.ReasonNoSpace,
			lastTurn:   n.lastTurn,
		})
	}
	return candidates
}

func (h *Handler) takeStep(ctx context.Context, s *step) {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	statuses, err := h.drainer.StepAll(ctx, s.requests...)
	s.statuses, s.err = map[drain.Target]drain.Status{}, err
	for _, status := range statuses {
		s.statuses[status.Target] = status
	}
	for _, target := range s.cancels {
		status, err := h.drainer.Cancel(ctx, target)
		if err == nil {
			s.statuses[target] = status
		}
		s.err = errors.Join(s.err, err)
	}
}

func (h *Handler) applyStep(s *step, now time.Time) {
	h.recordResult(&h.steps.results, s.err)
	pause := stepInterval
	hadTurn := map[drain.Target]bool{}
	for _, request := range s.requests {
		hadTurn[request.Target] = !request.Hold
	}
	outage := true
	for _, status := range s.statuses {
		outage = outage && status.Reason == drain.ReasonRequestFailed
		if status.RetryAfter > 0 {
			pause = min(pause, status.RetryAfter)
		}
	}
	h.steps.running, h.steps.next = false, now.Add(pause)
	for _, r := range s.records {
		r.work.stepping = false
		r.addCanceledNodes(s.cancels)
		for _, n := range r.work.nodes {
			if status, ok := s.statuses[n.status.Target]; ok && !n.lost {
				stuck := n.stuck
				if !outage {
					status, stuck = n.afterStep(status, hadTurn[status.Target])
				}
				if hadTurn[status.Target] {
					n.lastTurn = now
				}
				h.applyStatus(r, n, status, stuck)
			}
		}
	}
}

// addCanceledNodes adds to the work the nodes that an earlier drain took out, and
// that are now being reconnected.
func (r *record) addCanceledNodes(cancels []drain.Target) {
	for _, target := range r.disconnected {
		if r.work.node(target) == nil && slices.Contains(cancels, target) {
			r.work.nodes = append(r.work.nodes, &node{status: drain.Status{Target: target}})
		}
	}
}

func (h *Handler) applyStatus(r *record, n *node, status drain.Status, stuck bool) {
	before := n.status
	if status.Reason == drain.ReasonRequestFailed {
		status.Member = cmp.Or(status.Member, before.Member)
	}
	status.Progress.Left = cmp.Or(status.Progress.Left, before.Progress.Left)
	becameStuck := stuck && !n.stuck
	if status.Done() || becameStuck {
		h.steps.stepSoon() // a turn has come free
	}
	n.status, n.stepped, n.stuck = status, true, stuck
	r.work.wrote = r.work.wrote || status.Action != ""
	r.trackDisconnect(status)
	newWarning := status.Warning != "" && status.Warning != before.Warning
	if status.Phase != before.Phase || status.Reason != before.Reason || newWarning {
		h.emit(Event{Kind: EventProgress, Machine: r.machine, Nodes: []drain.Status{status}})
	}
}

// trackDisconnect remembers which nodes a withdrawal would have to reconnect:
// those that this handler found connected and took out.
func (r *record) trackDisconnect(status drain.Status) {
	known := slices.Index(r.disconnected, status.Target)
	switch {
	case known < 0 && status.Action == drain.ActionDisconnect && status.Phase != drain.PhaseOffloading:
		r.disconnected = append(r.disconnected, status.Target)
	case known >= 0 && status.Done() && status.Member != nifi.Offloaded,
		known >= 0 && status.Phase == drain.PhaseRestartNeeded:
		r.disconnected = slices.Delete(r.disconnected, known, known+1)
	}
}
