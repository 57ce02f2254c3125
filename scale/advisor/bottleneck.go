package advisor

import (
	"cmp"
	"fmt"
	"slices"
)

const (
	// stalledShare of its mean rate is what a consumer that has stalled may still show.
	stalledShare = 0.1
	// behindFactor is by how much a queue's inflow must exceed its outflow for the
	// consumer to count as falling behind.
	behindFactor = 1.1
)

// A finding is a bottleneck, with what follows from it for the number of nodes.
type finding struct {
	Bottleneck
	// wantedNodes and throughput, in FlowFiles a second, are set for ReasonSaturated.
	wantedNodes int
	throughput  float64
	// needsAllNodes forbids shrinking.
	needsAllNodes bool
}

func (f finding) because(reason Reason, format string, args ...any) finding {
	f.Reason = reason
	f.Message = fmt.Sprintf("the backlog before %q is %d: %s", f.Name, f.Queued.FlowFiles, fmt.Sprintf(format, args...))
	return f
}

// byImportance sorts first what asks for the most nodes, and then what most needs a person.
func byImportance(a, b finding) int {
	order := []Reason{
		ReasonSaturated, ReasonNoGain, ReasonPrimaryOnly, ReasonUnbalanced, ReasonNeedsRebalance,
		ReasonStalled, ReasonThrottled, ReasonStopped, ReasonCatchingUp, ReasonParked,
	}
	return cmp.Or(
		cmp.Compare(b.wantedNodes, a.wantedNodes),
		cmp.Compare(slices.Index(order, a.Reason), slices.Index(order, b.Reason)),
		cmp.Compare(b.Queued.FlowFiles, a.Queued.FlowFiles),
		cmp.Compare(a.ID, b.ID),
	)
}

// findings explains each backlog that is not the result of one further downstream.
func (f flow) findings(opts Options) (found []finding) {
	for _, s := range f.stages {
		if slices.ContainsFunc(s.nodes, stageOnNode.hasBacklog) && !f.heldBack(s) {
			found = append(found, f.explain(s, opts))
		}
	}
	return found
}

// explain says why data waits before a stage.
func (f flow) explain(s *stage, opts Options) finding {
	connection := f.describe(f.fullest(s.queues()))
	found := finding{Bottleneck: Bottleneck{ID: s.id, Name: connection.Destination, Connection: connection}}
	for _, id := range s.queues() {
		found.Queued.FlowFiles += f.queuedIn(id).FlowFiles
		found.Queued.Bytes += f.queuedIn(id).Bytes
	}
	// Funnels and the ports of remote process groups have no status.
	_, hasStatus := f.timelines[0].last().Components[s.id]
	deadEnd := !hasStatus && len(s.outputs) == 0
	stopped := hasStatus && slices.ContainsFunc(s.nodes, func(n stageOnNode) bool { return n.hasBacklog() && !n.Running })
	switch {
	case deadEnd && s.stalled():
		return found.because(ReasonParked, "nothing takes it from there, so more nodes would not help")
	case stopped:
		return found.because(ReasonStopped, "it is stopped, disabled or invalid, so more nodes would not help")
	case s.stalled():
		found.needsAllNodes = s.fallsBehind()
		return found.because(ReasonStalled, "it runs but finishes nothing, so more nodes would not help: see its bulletins and threads")
	case !slices.ContainsFunc(s.nodes, stageOnNode.saturated):
		found.needsAllNodes = s.fallsBehind()
		return found.because(ReasonThrottled, "it is idle much of the time: see whether it yields, and its schedule")
	}
	return f.explainBusy(s, found, opts)
}

func (s *stage) stalled() bool {
	now := s.total(func(n stageOnNode) float64 { return n.finished.atLeast })
	return now <= stalledShare*s.total(func(n stageOnNode) float64 { return n.finished.mean })
}

// fallsBehind reports whether the stage has more to do than it does. What that will
// take once it works again is not known.
func (s *stage) fallsBehind() bool {
	received := s.total(func(n stageOnNode) float64 { return n.received.mean })
	finished := s.total(func(n stageOnNode) float64 { return n.finished.mean })
	return received > behindFactor*finished || slices.ContainsFunc(s.nodes, func(n stageOnNode) bool { return n.full })
}
