package drain

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/nifikit/nifikit/nifi"
)

// stepWithoutList fails every request, but for one thing. Where only nodes that
// are out of the cluster answer, one of them can still show that it is empty.
func (r *round) stepWithoutList(ctx context.Context, requests []Request, cause error) ([]Status, error) {
	statuses := make([]Status, len(requests))
	var err error
	for i, request := range requests {
		if next, known := r.askAlone(ctx, request, cause); known && r.dryRun {
			statuses[i] = r.describe(request, next)
		} else if known {
			statuses[i] = r.report(request, next)
		} else {
			statuses[i], err = r.describe(request, failed(cause)), fmt.Errorf("drain: %w", cause)
		}
	}
	return statuses, err
}

func (r *round) askAlone(ctx context.Context, request Request, cause error) (next decision, known bool) {
	target := request.Target
	if !onlyOutsidersAnswer(cause) || target.ID != "" || !slices.Contains(r.client.GivenAddresses(), target.Address) {
		return decision{}, false
	}
	s := situation{request: request, opts: r.opts}
	if r.count(ctx, s.node(target), &s.observation) != nil {
		return decision{}, false
	}
	r.memory.recall(target, &s.observation)
	switch {
	case r.examineFlow(ctx, target, &s.observation) != nil, s.reply != counted:
		return decision{}, false
	case s.provenEmpty():
		return waitIn(PhaseDrained, "out of the cluster, and empty: safe to stop"), true
	case s.seemsEmpty():
		return s.awaitSenders(), true
	default:
		return waitIn(PhaseNotMember, "the node is out of the cluster, but holds %d FlowFiles or still runs its flow, "+
			"and no URL leads to a connected node: add one, and drain again", s.backlog.FlowFiles), true
	}
}

// resolveAlone finds a name among the client's own URLs. Those are all that is
// left to go by where they lead only to nodes that are out, as in a hook that
// runs on the node itself.
func (d *Drainer) resolveAlone(ctx context.Context, name string, cause error) (Target, bool) {
	if !onlyOutsidersAnswer(cause) {
		return Target{}, false
	}
	var given nifi.Nodes
	for _, address := range d.client.GivenAddresses() {
		given = append(given, nifi.Node{Address: address})
	}
	node, err := given.Find(name)
	var o observation
	if err != nil || d.count(ctx, node, &o) != nil {
		return Target{}, false
	}
	return Target{Address: node.Address}, o.reply == counted
}

// onlyOutsidersAnswer reports whether the node list is missing because nodes are
// out of the cluster, rather than because the cluster is in trouble.
func onlyOutsidersAnswer(err error) bool {
	return errors.Is(err, nifi.ErrNotConnected) && !errors.Is(err, nifi.ErrUnavailable)
}
