package advisor

import (
	"fmt"
	"math"
	"slices"
)

const (
	// overloadFactor is by how much demand must exceed capacity, which is measured
	// with some noise, for a processor to count as not catching up.
	overloadFactor = 1.05
	// minGain is the share of the expected gain in throughput that a growth must
	// bring for another to be tried.
	minGain = 0.25
)

// A demand is what is asked of a busy processor, in FlowFiles a second.
type demand struct {
	// capacity is what one node does when it never runs out of work.
	capacity float64
	// throughput is what all nodes do now, and inflow what arrives on all.
	throughput, inflow float64
	// arrivals is the inflow on each node, after load balancing.
	arrivals []float64
	// hidden is true if back pressure holds the inflow down to the throughput.
	hidden bool
}

// demandOn measures a stage that is saturated on some node.
func (f flow) demandOn(s *stage) (d demand) {
	// Both sums span the same time, so their ratio is right however young they are.
	perThread := s.total(func(n stageOnNode) float64 { return n.finished.mean }) / s.total(func(n stageOnNode) float64 { return n.busy.mean })
	queued := make([]float64, len(f.window))
	var saturated []float64
	for _, n := range s.nodes {
		d.throughput += n.threads * perThread
		d.arrivals = append(d.arrivals, max(n.threads*perThread+n.growth, 0))
		if n.saturated() {
			saturated = append(saturated, n.threads*perThread)
		}
		for i := range queued {
			queued[i] += n.queued[i]
		}
	}
	d.capacity = sum(saturated, func(each float64) float64 { return each }) / float64(len(saturated))

	// The window shows a change soonest, but would take one batch for a steady rate.
	inWindow := d.throughput + s.total(func(n stageOnNode) float64 { return n.growth })
	lasting := max(d.throughput+f.window.medianGrowth(queued), s.total(func(n stageOnNode) float64 { return n.received.mean }))
	d.inflow = max(min(inWindow, lasting), 0)
	if inWindow > d.inflow {
		for i := range d.arrivals {
			d.arrivals[i] *= d.inflow / inWindow
		}
	}
	d.hidden = d.inflow >= d.throughput/2 && slices.ContainsFunc(s.nodes, func(n stageOnNode) bool { return n.full })
	return d
}

// exceeds reports whether so many nodes cannot take an inflow and work off a backlog in time.
func (d demand) exceeds(nodes int, inflow, backlog float64, opts Options) bool {
	return d.hidden || inflow+backlog/opts.CatchUp.Seconds() > overloadFactor*float64(nodes)*d.capacity
}

// uneven reports whether one node gets plenty of new work while another gets too
// little to be half busy. A further node would fare no better.
func (d demand) uneven() bool {
	most, least := slices.Max(d.arrivals), slices.Min(d.arrivals)
	return most >= d.capacity/2 && least < min(most, d.capacity)/2
}

// explainBusy decides whether more nodes would help a processor that works all it can.
func (f flow) explainBusy(s *stage, found finding, opts Options) finding {
	d, backlog := f.demandOn(s), float64(found.Queued.FlowFiles)
	found.Inflow, found.NodeCapacity = d.inflow, d.capacity
	someNodeLate := false
	for i, n := range s.nodes {
		someNodeLate = someNodeLate || (n.saturated() && d.exceeds(1, d.arrivals[i], n.queuedNow(), opts))
	}
	if !someNodeLate {
		return found.because(ReasonCatchingUp, "it will be worked off within %v", opts.CatchUp)
	}

	origin := f.originOf(found.Connection.ID)
	overloaded := d.exceeds(f.size(), d.inflow, backlog, opts)
	staysOnOnlyNode := f.size() == 1 && origin.primaryOnly && d.inflow >= d.capacity/2
	oneNodeOverfed := !overloaded && slices.Max(d.arrivals) > overloadFactor*d.capacity
	if d.uneven() || staysOnOnlyNode || oneNodeOverfed {
		return f.explainUneven(found, origin)
	}
	rebalances := opts.Rebalances != nil && opts.Rebalances(found.Connection)
	wanted := d.nodesFor(backlog, f.size(), rebalances, opts)
	if !overloaded || wanted <= f.size() {
		return found.because(ReasonNeedsRebalance, "a new node would get none of it, and little else: rebalance %s", found.Connection)
	}
	found.wantedNodes, found.throughput, found.needsAllNodes = wanted, d.throughput, true
	if d.hidden {
		return found.because(ReasonSaturated, "it is busy and its queue is full, and a node finishes %s", perSecond(d.capacity))
	}
	return found.because(ReasonSaturated, "it is busy, %s arrive, and a node finishes %s", perSecond(d.inflow), perSecond(d.capacity))
}

func perSecond(flowFiles float64) string {
	if flowFiles >= 100 {
		return fmt.Sprintf("%.0f FlowFiles a second", flowFiles)
	}
	return fmt.Sprintf("%.2g FlowFiles a second", flowFiles)
}

// nodesFor sizes the cluster for the inflow at the target use, plus the backlog
// within the time to catch up. It at most doubles, so that the gain can be checked.
func (d demand) nodesFor(backlog float64, current int, rebalances bool, opts Options) int {
	nodes := math.Ceil((d.inflow/opts.TargetUse + backlog/opts.CatchUp.Seconds()) / d.capacity)
	if !rebalances {
		// New nodes get only their share of the inflow, which should be worth having them for.
		nodes = min(nodes, math.Floor(d.inflow/(d.capacity*opts.TargetUse/2)))
	}
	if d.hidden {
		nodes = max(nodes, float64(current+1))
	}
	return int(min(nodes, float64(2*current)))
}

// A throughput is what so many nodes finished each second.
type throughput struct {
	nodes     int
	flowFiles float64
}

// checkGain withdraws the wish for nodes from each finding that the last growth
// did not help. It returns what to compare with after the next.
func checkGain(findings []finding, before map[string]throughput, nodes int) map[string]throughput {
	next := map[string]throughput{}
	for i, found := range findings {
		was, known := before[found.ID]
		expected := was.flowFiles * float64(nodes-was.nodes) / float64(max(was.nodes, 1))
		grewInVain := known && nodes > was.nodes && found.throughput-was.flowFiles < minGain*expected
		switch {
		case found.Reason == ReasonSaturated && !grewInVain:
			next[found.ID] = throughput{nodes, found.throughput}
			continue
		case found.Reason == ReasonSaturated:
			found.wantedNodes = 0
			findings[i] = found.because(ReasonNoGain, "it finishes %s on %d nodes, and did %s on %d: look for a limit that the nodes share",
				perSecond(found.throughput), nodes, perSecond(was.flowFiles), was.nodes)
		}
		if known {
			next[found.ID] = was
		}
	}
	return next
}
