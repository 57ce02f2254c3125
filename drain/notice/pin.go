package notice

import (
	"maps"
	"slices"
	"time"

	"github.com/nifikit/nifikit/drain"
	"github.com/nifikit/nifikit/nifi"
)

// applyLookup applies a lookup to the record.
func (h *Handler) applyLookup(r *record, s lookupResult, now time.Time) {
	w := r.work
	h.recordResult(&w.lookups, s.err)
	r.names, w.gone = s.Names, s.Gone
	r.ours = r.ours || s.Ours || len(s.matches) > 0
	if r.ours || !s.listed {
		for _, k := range r.keepers {
			k.startRenewing()
		}
	}
	if s.listed {
		r.dropLateGoneNotices(s)
		w.unlisted, w.unlistedChecked = s.unlisted, s.unlistedChecked
		if h.opts.pin(r, s, now) {
			h.steps.stepSoon()
		}
		markLost(w, h.opts.goal(r.notices, now), s, now)
	}
	// After a final outcome, a notice is reported only if a node has come back.
	worthReporting := !r.last.outcome.final() || len(w.nodes) > 0
	if r.ours && worthReporting {
		h.announce(r)
	}
}

func (h *Handler) announce(r *record) {
	for _, c := range r.notices {
		if c.inForce() && !c.announced {
			c.announced = true
			h.emit(Event{Kind: EventNoticed, Machine: r.machine, Notice: c.Notice, Nodes: r.work.statuses()})
		}
	}
}

// dropLateGoneNotices drops notices that the machine has stopped if one of its nodes
// answers. They are late: it has started again, or a new machine has its name.
func (r *record) dropLateGoneNotices(s lookupResult) {
	if !slices.Contains(slices.Collect(maps.Values(s.silent)), false) {
		return
	}
	for _, c := range r.notices {
		c.handled = c.handled || c.Kind == KindGone
	}
}

// pin adds the matches that the notices are about, and reports whether it did.
func (o Options) pin(r *record, s lookupResult, now time.Time) (added bool) {
	w, g := r.work, o.goal(r.notices, now)
	awaitsProbe := g.gone && s.silent == nil
	if !g.active() || awaitsProbe {
		return false
	}
	for _, n := range s.matches {
		// An old entry at the same address must not hide the node that runs there.
		oldEntry := n.State != nifi.Connected && slices.ContainsFunc(s.matches, func(m nifi.Node) bool {
			return m.Address == n.Address && m.State == nifi.Connected
		})
		known := slices.ContainsFunc(w.nodes, func(p *node) bool { return p.status.Target.Address == n.Address })
		successor := s.Gone && !s.silent[targetOf(n)]
		concerned := slices.ContainsFunc(r.notices, func(c *mergedNotice) bool {
			return c.inForce() && o.response(c.Kind) != Report && c.concerns(n, now) && r.last.allows(c, n, now)
		})
		if !known && !oldEntry && !successor && concerned {
			w.nodes = append(w.nodes, &node{status: drain.Status{
				Target: targetOf(n), Member: n.State, Progress: drain.Progress{Left: n.Queued},
			}})
			added = true
		}
	}
	return added
}

// concerns tells a node that a notice is about from one that came after it,
// under the same name or on the same machine. It needs no memory, so it also
// holds after a restart of the handler.
func (c *mergedNotice) concerns(n nifi.Node, now time.Time) bool {
	switch {
	case n.Started.IsZero() || n.Started.After(now):
		// A start comes only with a heartbeat, so a node on its way back has none.
		joining := c.Kind != KindGone && n.State == nifi.Connecting
		returning := c.Kind == KindReboot || joining
		return !returning || !passed(c.Deadline, now)
	case !c.Deadline.IsZero() && n.Started.After(c.Deadline):
		return false
	case c.keeper != nil && !c.Time.IsZero() && n.Started.After(c.Time):
		return c.keeper.tried && !c.keeper.stale
	default:
		return true
	}
}

// allows reports whether a notice may start work on a node, although the
// machine's last work ended with this result.
func (last pastResult) allows(c *mergedNotice, n nifi.Node, now time.Time) bool {
	for _, past := range last.nodes {
		switch {
		case !last.outcome.final() || past.Target.Address != n.Address:
		case past.Target.ID != n.ID:
			return issued(c.Notice, now).After(last.at)
		case !past.SafeToStop():
			return n.State == nifi.Connected && n.Heartbeat.After(last.at)
		}
	}
	return true
}

// markLost gives up on the silent nodes of a machine that has stopped, without
// an offload, which a dead node could only fail. A passed deadline does not prove
// that the machine has stopped, so in that case the drain must be blocked too.
func markLost(w *work, g goal, s lookupResult, now time.Time) {
	gone := g.gone || s.Gone
	for _, n := range w.nodes {
		target := n.status.Target
		if !s.silent[target] || n.finished(g.response) {
			continue
		}
		stuck := n.status.Phase == drain.PhaseBlocked
		offloaded := slices.ContainsFunc(s.matches, func(m nifi.Node) bool { return m.ID == target.ID && m.State == nifi.Offloaded })
		stoppedWithData := gone && !offloaded
		mayBeDead := gone || g.mayBeDead(now)
		stuckAndDead := stuck && mayBeDead
		if stoppedWithData || stuckAndDead {
			n.lost = true
			n.status.Phase, n.status.Reason = drain.PhaseBlocked, drain.ReasonUnreachable
			n.status.Message = "its machine stopped before it was drained: keep the volume"
			n.status.Action, n.status.RetryAfter = "", 0
		}
	}
}
