package notice

import (
	"context"
	"slices"
	"time"

	"github.com/nifikit/nifikit/drain"
)

// work is one effort on a machine, from the first notice to an outcome.
type work struct {
	opened time.Time
	began  time.Time // when the goal became active; zero while it is not
	nodes  []*node

	// unlisted holds the nodes that answered the last lookup, are no members and
	// are not safe to stop. unlistedChecked says that it asked for them.
	unlisted        []drain.Status
	unlistedChecked bool

	// changes counts the calls of requestLookup. seen is its value when the last
	// good lookup began, at seenAt, so the two are equal while that is up to date.
	changes, seen int
	seenAt        time.Time
	nextLookup    time.Time
	lookingUp     bool
	lookups       failureStreak

	gone     bool // the locator says that the machine has stopped
	stepping bool // a step that concerns its nodes is under way
	wrote    bool
	overdue  bool
}

// A node is a member that was found on the machine. It is pinned by its id, so
// that a successor under the same name is never taken for it.
type node struct {
	status   drain.Status
	stepped  bool
	stuck    bool      // blocked for a reason of its own, so it keeps nobody waiting
	lastTurn time.Time // when it was last asked to offload
	lost     bool      // died with its machine
}

func (w *work) node(target drain.Target) *node {
	for _, n := range w.nodes {
		if n.status.Target == target {
			return n
		}
	}
	return nil
}

func (w *work) statuses() []drain.Status {
	var statuses []drain.Status
	for _, n := range w.nodes {
		statuses = append(statuses, n.status)
	}
	return statuses
}

func (w *work) targets() []drain.Target {
	var targets []drain.Target
	for _, n := range w.nodes {
		targets = append(targets, n.status.Target)
	}
	return targets
}

func (w *work) allFinished(response Response) bool {
	return !slices.ContainsFunc(w.nodes, func(n *node) bool { return !n.finished(response) })
}

// finished reports whether no step can bring the node closer to the response.
func (n *node) finished(response Response) bool {
	switch n.status.Phase {
	case drain.PhaseDrained:
		return response != Remove || n.status.Member == ""
	case drain.PhaseNotMember, drain.PhaseReplaced:
		return true
	default:
		return n.lost
	}
}

// requestLookup has a machine looked at again at once, opening work if needed.
func (h *Handler) requestLookup(r *record, now time.Time) {
	if r.work == nil {
		r.work = &work{opened: now, lookups: failureStreak{about: Event{Machine: r.machine, Operation: "look up"}}}
		for _, c := range r.notices {
			// An old offload's deadline must not make the new work overdue.
			expired := c.announced && passed(c.Deadline, now)
			c.handled = c.handled || expired
		}
	}
	r.work.changes++
	r.work.nextLookup = now
	if len(r.work.nodes)+len(r.disconnected) > 0 {
		h.steps.stepSoon()
	}
}

// due is when the work becomes overdue; the zero time is never.
func (o Options) due(w *work, g goal) time.Time {
	if o.Timeout == 0 || w.began.IsZero() {
		return g.deadline
	}
	return earliest(g.deadline, w.began.Add(o.Timeout))
}

// advanceWork is advance for one machine.
func (h *Handler) advanceWork(ctx context.Context, r *record, now time.Time) time.Time {
	w, g := r.work, h.opts.goal(r.notices, now)
	switch {
	case !g.active():
		w.began, w.overdue = time.Time{}, false
	case w.began.IsZero():
		w.began = now
		// A node that was removed before a postponement may have joined again.
		w.nodes = slices.DeleteFunc(w.nodes, func(n *node) bool { return n.status.Done() })
		h.requestLookup(r, now)
	}
	due := h.opts.due(w, g)
	w.overdue = w.overdue && !due.After(now) // the deadline may have been postponed
	if !w.overdue && passed(due, now) && r.atRisk(g) {
		w.overdue, w.nextLookup = true, now
		h.emit(Event{Kind: EventOverdue, Machine: r.machine, Nodes: w.statuses()})
	}
	if outcome, done := h.opts.conclude(r, g, now); done {
		h.finish(r, outcome, now)
		return time.Time{}
	}
	next := g.start
	if due.After(now) {
		next = earliest(next, due)
	}
	nothingToLearn := w.seen == w.changes && !g.active()
	switch {
	case w.lookingUp || nothingToLearn:
	case passed(w.nextLookup, now), r.needsUnlistedCheck(g) && w.lookups.failures == 0:
		h.startLookup(ctx, r, g, now)
	default:
		next = earliest(next, w.nextLookup)
	}
	return next
}

// atRisk reports whether data may be on the machine while it can still move.
// It waits for the first step, which says how much there is.
func (r *record) atRisk(g goal) bool {
	w := r.work
	if len(w.nodes) == 0 {
		return r.ours && w.lookups.failures > 0 && !r.last.outcome.final()
	}
	return !g.gone && slices.ContainsFunc(w.nodes, func(n *node) bool { return n.stepped && !n.finished(g.response) })
}

// conclude decides whether the work is over. The empty outcome belongs to work
// that only had something to report. The package comment has the cases as a table.
func (o Options) conclude(r *record, g goal, now time.Time) (outcome Outcome, done bool) {
	w := r.work
	graceOver := w.gone || g.mayBeDead(now) || passed(w.began.Add(o.JoinGrace), w.seenAt)
	switch {
	case w.stepping:
		return "", false
	case !r.ours:
		return OutcomeStranger, w.seen == w.changes
	case !g.active():
		if len(w.nodes) > 0 {
			outcome = OutcomeWithdrawn
		}
		lookedUp := w.seen > 0 || w.lookups.failures > 0
		return outcome, len(r.disconnected) == 0 && g.start.IsZero() && lookedUp
	case len(w.nodes) > 0 && w.allFinished(g.response) && !r.needsUnlistedCheck(g):
		outcome = outcomeOf(w.nodes, g.response)
		// Only data counts here, since a drained node also answers under its aliases.
		if slices.ContainsFunc(w.unlisted, func(s drain.Status) bool { return s.Progress.Left.FlowFiles > 0 }) {
			outcome = OutcomeUndrained
		}
		return outcome, outcome.final() || g.start.IsZero()
	case w.overdue && o.ReleaseOverdue:
		return OutcomeUndrained, true
	case len(w.nodes) > 0 || w.seen != w.changes || slices.ContainsFunc(r.keepers, untried):
		return "", false
	case len(w.unlisted) > 0:
		return OutcomeUndrained, graceOver
	case r.last.outcome.final() && r.last.outcome != OutcomeStranger:
		return r.last.outcome, true
	default:
		return OutcomeNotMember, graceOver
	}
}

// untried reports whether it is still unknown if a hook's notice is stale.
func untried(k *hookKeeper) bool { return !k.tried && k.order == orderRenew }

// outcomeOf needs evidence: a node that merely vanished was not drained.
func outcomeOf(finished []*node, response Response) Outcome {
	switch {
	case slices.ContainsFunc(finished, func(n *node) bool { return !n.status.SafeToStop() }):
		return OutcomeUndrained
	case response == Offload:
		return OutcomeOffloaded
	default:
		return OutcomeDrained
	}
}

// finish ends the work, and only then lets the hooks go.
func (h *Handler) finish(r *record, outcome Outcome, now time.Time) {
	w := r.work
	r.work = nil
	finishedNodes := outcome.final() && len(w.nodes) > 0
	isNew := outcome != r.last.outcome || w.wrote || finishedNodes
	if outcome != "" && isNew {
		nodes := w.statuses()
		if outcome == OutcomeUndrained {
			nodes = append(nodes, w.unlisted...)
		}
		r.last = pastResult{outcome, now, slices.Clone(nodes)}
		h.outcomes[outcome]++
		h.emit(Event{Kind: EventFinished, Machine: r.machine, Outcome: outcome, Nodes: nodes})
	}
	if outcome.final() {
		r.disconnected = nil
		for _, c := range r.notices {
			notYetDue := c.inForce() && now.Before(h.opts.start(c.Notice))
			c.handledEarly = c.handledEarly || notYetDue
			c.handled = true
		}
	}
	for _, k := range r.keepers {
		k.setOrder(orderAfter(outcome))
	}
}

func orderAfter(outcome Outcome) order {
	switch outcome {
	case OutcomeDrained, OutcomeOffloaded, OutcomeNotMember:
		return orderReleaseSafe
	case OutcomeUndrained:
		return orderReleaseUnsafe
	default:
		return orderDrop
	}
}
