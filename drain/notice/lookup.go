package notice

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/nifikit/nifikit/drain"
	"github.com/nifikit/nifikit/internal/probe"
	"github.com/nifikit/nifikit/nifi"
)

const (
	// A machine is looked up often while a node may join or die at any moment,
	// and seldom otherwise, to learn that it has vanished.
	shortLookupInterval = 5 * time.Second
	longLookupInterval  = 30 * time.Second

	locateTimeout = 10 * time.Second
	listTimeout   = 30 * time.Second
)

// A lookupRequest is what a lookup is given, so that it need not touch the record.
type lookupRequest struct {
	machine string
	names   []string       // to fall back on
	pinned  []drain.Target // the nodes found so far
	ours    bool
	probe   bool
	// unlisted has the machine asked for nodes that NiFi does not list, unless
	// there is a member left to drain.
	unlisted bool
}

// A lookupResult is what a lookup found.
type lookupResult struct {
	Machine
	listed  bool // matches is complete, whatever err says
	matches []nifi.Node
	// silent says whether each node failed to answer. It is nil unless they were asked.
	silent map[drain.Target]bool
	// unlisted holds the nodes that are no members and not safe to stop.
	unlisted        []drain.Status
	unlistedChecked bool
	err             error
}

func (h *Handler) startLookup(ctx context.Context, r *record, g goal, now time.Time) {
	w := r.work
	q := lookupRequest{machine: r.machine, names: r.names, pinned: w.targets(), ours: r.ours, probe: g.mayBeDead(now)}
	onlyWatching := len(w.nodes) == 0 && r.last.foundNoMember() && !r.hasOpenHooks()
	q.unlisted = g.active() && !g.gone && !onlyWatching && w.allFinished(g.response)
	changes := w.changes
	w.lookingUp = true
	h.tasks.Go(func() {
		s := h.lookUp(ctx, q)
		h.updateIfRunning(ctx, func() {
			if r.work != w {
				return
			}
			w.lookingUp = false
			if s.listed {
				w.seen, w.seenAt = changes, now
			}
			h.applyLookup(r, s, time.Now())
			if w.changes == changes {
				w.nextLookup = h.opts.nextLookup(w, q.probe, time.Now())
			}
		})
	})
}

func (o Options) nextLookup(w *work, mayBeDead bool, now time.Time) time.Time {
	graceEnd := w.began.Add(o.JoinGrace)
	switch {
	case w.lookups.failures > 0:
		return now.Add(w.lookups.pause())
	case len(w.nodes) == 0 && graceEnd.After(w.seenAt):
		return earliest(now.Add(shortLookupInterval), graceEnd)
	case len(w.nodes) == 0 || mayBeDead || w.overdue:
		return now.Add(shortLookupInterval)
	default:
		return now.Add(longLookupInterval)
	}
}

// lookUp asks the locator and then NiFi. It writes nothing.
func (h *Handler) lookUp(ctx context.Context, q lookupRequest) lookupResult {
	var s lookupResult
	locateCtx, cancel := context.WithTimeout(ctx, locateTimeout)
	s.Machine, s.err = h.locate(locateCtx, q.machine)
	cancel()
	if s.err != nil {
		s.Machine, s.err = Machine{}, fmt.Errorf("locate: %w", s.err)
	}
	if len(s.Names) == 0 {
		s.Names = q.names
	}
	if len(s.Names) == 0 {
		s.listed = s.err == nil
		return s
	}
	listCtx, cancel := context.WithTimeout(ctx, listTimeout)
	nodes, err := h.client.Nodes(listCtx)
	cancel()
	if err == nil {
		s.matches, err = nodes.OnMachine(s.Names...)
	}
	s.listed, s.err = err == nil, errors.Join(s.err, err)
	mayBeDead := q.probe || s.Gone
	if s.listed && mayBeDead {
		s.silent = h.probe(ctx, q.pinned, s.matches)
	}
	newMembers := len(q.pinned) == 0 && len(s.matches) > 0
	mayBeOurs := s.Ours || q.ours
	if s.listed && q.unlisted && mayBeOurs && !s.Gone && !newMembers {
		s.unlisted, err = h.findUnlisted(ctx, otherNames(s.Names, append(asNodes(q.pinned), nodes...)))
		s.listed, s.unlistedChecked, s.err = err == nil, err == nil, errors.Join(s.err, err)
	}
	return s
}

func (h *Handler) probe(ctx context.Context, targets []drain.Target, matches []nifi.Node) map[drain.Target]bool {
	for _, n := range matches {
		if !slices.Contains(targets, targetOf(n)) {
			targets = append(targets, targetOf(n))
		}
	}
	silent := map[drain.Target]bool{}
	for _, target := range targets {
		_, err := probe.Backlog(ctx, h.client, nifi.Node{ID: target.ID, Address: target.Address})
		silent[target] = probe.Silent(err) || ctx.Err() != nil
	}
	return silent
}

func targetOf(n nifi.Node) drain.Target { return drain.Target{ID: n.ID, Address: n.Address} }
