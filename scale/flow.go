package scale

import (
	"context"
	"slices"
	"sync"
)

// flowIsSafe reports whether n may start. A node that finds no cluster elects
// its own flow, and those that join later take it, however empty.
func (s *survey) flowIsSafe(n *node) bool {
	others := s.connected
	if n.connected() {
		others--
	}
	return n.HasFlow || others > 0 || s.mayBootstrap
}

// wouldElectEmptyFlow reports whether n is about to elect its empty flow, whoever started
// it, because no running node can offer the real one.
func (s *survey) wouldElectEmptyFlow(n *node) bool {
	return s.needsFlow(n) && !slices.ContainsFunc(s.nodes, (*node).mayServeFlow)
}

// needsFlow reports whether n is starting without a flow while no cluster answers.
func (s *survey) needsFlow(n *node) bool {
	return s.outage != nil && s.flowKept && n.running() && !s.stopping(n) && !n.HasFlow && !n.joined
}

func (n *node) mayServeFlow() bool {
	hasFlow := n.HasFlow || n.joined
	return n.running() && hasFlow && !n.detached
}

// findDetached asks the nodes with the flow whether they have left the cluster,
// as in a drain, for then they take no part in its election. It asks only when
// a node depends on them.
func (s *Scaler) findDetached(ctx context.Context, view *survey) {
	if !slices.ContainsFunc(view.nodes, view.needsFlow) {
		return
	}
	var asking sync.WaitGroup
	for _, n := range view.nodes {
		if n.mayServeFlow() {
			asking.Go(func() { n.detached = s.reportsDetached(ctx, n) })
		}
	}
	asking.Wait()
}
