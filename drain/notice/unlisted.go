package notice

import (
	"context"
	"errors"
	"slices"

	"github.com/nifikit/nifikit/drain"
	"github.com/nifikit/nifikit/nifi"
)

// otherNames returns the machine's names that stand for none of these nodes.
// Each is an alias, or the name of a node that NiFi does not list.
func otherNames(names []string, nodes nifi.Nodes) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		matches, err := nodes.OnMachine(name)
		return err != nil || len(matches) > 0
	})
}

// findUnlisted asks for a node under each name, and returns those that answer
// and are not safe to stop. NiFi deletes a membership without moving any data,
// so the member list alone cannot show that a machine is empty.
func (h *Handler) findUnlisted(ctx context.Context, names []string) ([]drain.Status, error) {
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	drainer := drain.New(h.client, h.opts.Drain) // a new one remembers no earlier count
	var requests []drain.Request
	for _, name := range names {
		target, err := drainer.Resolve(ctx, name)
		if err != nil && !errors.Is(err, nifi.ErrInvalid) && !errors.Is(err, nifi.ErrAmbiguous) {
			return nil, err
		}
		request := drain.Request{Target: target}
		if err == nil && target.ID == "" && !slices.Contains(requests, request) {
			requests = append(requests, request)
		}
	}
	statuses, err := drainer.Plan(ctx, requests...)
	return slices.DeleteFunc(statuses, func(s drain.Status) bool {
		return s.Phase != drain.PhaseNotMember || s.Progress.Left == nil
	}), err
}

// needsUnlistedCheck reports whether the machine is about to be let go, although
// it has names under which no node was asked yet.
func (r *record) needsUnlistedCheck(g goal) bool {
	w := r.work
	allSafe := len(w.nodes) > 0 && w.allFinished(g.response) && outcomeOf(w.nodes, g.response) != OutcomeUndrained
	stopped := g.gone || w.gone
	return allSafe && !stopped && !w.unlistedChecked && len(otherNames(r.names, asNodes(w.targets()))) > 0
}

func asNodes(targets []drain.Target) nifi.Nodes {
	var nodes nifi.Nodes
	for _, target := range targets {
		nodes = append(nodes, nifi.Node{ID: target.ID, Address: target.Address})
	}
	return nodes
}
