package advisor

import (
	"cmp"
	"maps"
	"slices"

	"github.com/nifikit/nifikit/nifi"
)

const (
	// fullPercent is from where a queue counts as full. One that holds its source
	// back dips below 100 each time its consumer takes something.
	fullPercent = 90
	// backlogSeconds of work must wait throughout a window to count as a backlog.
	backlogSeconds = 5
	// busyThreads is from where a processor counts as working all the time. One task
	// that never rests measures a little under 1.
	busyThreads = 0.75
	// fullPoolShare is from where a node's tasks wait for threads.
	fullPoolShare = 0.85
)

// A flow is what a window shows of the components and their connections.
type flow struct {
	window    window
	timelines []timeline
	wiring    map[string]nifi.ConnectionEnds
	// stages are the components at the ends of connections, by id.
	stages map[string]*stage
}

// A stage is a component, with what waits for it.
type stage struct {
	id string
	// The ids of its connections. A loop leads from it straight back to it.
	inputs, outputs, loops []string
	// nodes are in the order of the flow's timelines.
	nodes []stageOnNode
}

// stageOnNode is how a stage fared on one node.
type stageOnNode struct {
	nifi.ComponentActivity
	// busy is in threads. finished counts the FlowFiles that left its queues for
	// good, and received those that were put in on this node.
	busy, finished, received rate
	// threads is the best guess at how many work now.
	threads float64
	// queued is what waited in each sample, and growth its rise per second.
	queued []float64
	growth float64
	// full and available were mostly true of one of its queues.
	full, available bool
	// poolFull is true if the node had no thread to spare.
	poolFull bool
}

func (n stageOnNode) queuedNow() float64 { return n.queued[len(n.queued)-1] }

// hasBacklog tells a queue that stands from the few FlowFiles that are always passing.
func (n stageOnNode) hasBacklog() bool {
	least := slices.Min(n.queued)
	stands := least > 0 && least >= backlogSeconds*n.finished.recent()
	return n.full || (stands && n.available)
}

// saturated reports whether the stage does on this node all that it can.
func (n stageOnNode) saturated() bool {
	works := n.threads >= busyThreads || (n.poolFull && n.threads > 0)
	return n.hasBacklog() && works
}

func measure(w window) flow {
	f := flow{window: w, timelines: w.timelines(), wiring: w.last().Wiring, stages: map[string]*stage{}}
	for _, id := range slices.Sorted(maps.Keys(f.wiring)) {
		if _, exists := f.timelines[0].last().Connections[id]; !exists {
			continue // deleted since the wiring was read
		}
		from, to := f.stage(f.wiring[id].Source), f.stage(f.wiring[id].Destination)
		if from == to {
			to.loops = append(to.loops, id)
		} else {
			from.outputs, to.inputs = append(from.outputs, id), append(to.inputs, id)
		}
	}
	for _, t := range f.timelines {
		pool := float64(w.last().ThreadPool)
		inUse := sum(slices.Sorted(maps.Keys(t.last().Components)), func(id string) float64 { return f.busy(t, id).atLeast })
		for _, s := range f.stages {
			node := f.measureStage(s, t)
			node.poolFull = pool > 0 && inUse >= fullPoolShare*pool
			s.nodes = append(s.nodes, node)
		}
	}
	return f
}

func (f flow) size() int { return len(f.timelines) }

func (f flow) stage(id string) *stage {
	if f.stages[id] == nil {
		f.stages[id] = &stage{id: id}
	}
	return f.stages[id]
}

func (f flow) rate(t timeline, total func(nifi.NodeActivity) float64) rate {
	return newRate(total(t[0]), total(t.last()), f.window.span())
}

func (f flow) busy(t timeline, id string) rate {
	return f.rate(t, func(n nifi.NodeActivity) float64 { return n.Components[id].Busy.Seconds() })
}

func (f flow) measureStage(s *stage, t timeline) stageOnNode {
	queues := s.queues()
	node := stageOnNode{ComponentActivity: t.last().Components[s.id], busy: f.busy(t, s.id)}
	received := func(n nifi.NodeActivity, ids []string) float64 {
		return sum(ids, func(id string) float64 { return float64(n.Connections[id].In) })
	}
	node.received = f.rate(t, func(n nifi.NodeActivity) float64 { return received(n, s.inputs) })
	node.finished = f.rate(t, func(n nifi.NodeActivity) float64 {
		return sum(queues, func(id string) float64 { return float64(n.Connections[id].Out) }) - received(n, s.loops)
	})

	alwaysActive := node.ActiveThreads
	for _, n := range t {
		alwaysActive = min(alwaysActive, n.Components[s.id].ActiveThreads)
		node.queued = append(node.queued, sum(queues, func(id string) float64 { return float64(n.Connections[id].FlowFiles) }))
	}
	// The trend overshoots and threads can be seen by chance, but where both agree
	// they show a rise minutes before the mean does.
	node.threads = max(node.busy.atLeast, min(node.busy.trend, float64(alwaysActive)))
	node.growth = (node.queuedNow() - node.queued[0]) / f.window.span().Seconds()
	node.full = slices.ContainsFunc(queues, t.isFull)
	node.available = t.mostly(func(n nifi.NodeActivity) bool {
		return slices.ContainsFunc(queues, func(id string) bool { return n.Connections[id].Available })
	})
	return node
}

func (t timeline) isFull(connection string) bool {
	return t.mostly(func(n nifi.NodeActivity) bool { return n.Connections[connection].BackPressure >= fullPercent })
}

func (s *stage) queues() []string { return slices.Concat(s.inputs, s.loops) }

func (s *stage) total(value func(stageOnNode) float64) float64 { return sum(s.nodes, value) }

// fullOutputs lead to the stages that hold this one back on some node.
func (f flow) fullOutputs(s *stage) []string {
	return slices.DeleteFunc(slices.Clone(s.outputs), func(id string) bool {
		return !slices.ContainsFunc(f.timelines, func(t timeline) bool { return t.isFull(id) })
	})
}

// heldBack reports whether full queues lead from a stage to one that has none
// behind it. If they only lead in a circle, there is no later stage to blame.
func (f flow) heldBack(s *stage) bool {
	seen := map[*stage]bool{s: true}
	for todo := []*stage{s}; len(todo) > 0; todo = todo[1:] {
		outputs := f.fullOutputs(todo[0])
		if len(outputs) == 0 {
			return todo[0] != s
		}
		for _, id := range outputs {
			if next := f.stages[f.wiring[id].Destination]; !seen[next] {
				seen[next], todo = true, append(todo, next)
			}
		}
	}
	return false
}

// queuedIn adds up a connection over all nodes.
func (f flow) queuedIn(connection string) (total nifi.Queue) {
	for _, t := range f.timelines {
		total.FlowFiles += t.last().Connections[connection].FlowFiles
		total.Bytes += t.last().Connections[connection].Bytes
	}
	return total
}

func (f flow) fullest(connections []string) string {
	return slices.MaxFunc(connections, func(a, b string) int { return cmp.Compare(f.queuedIn(a).FlowFiles, f.queuedIn(b).FlowFiles) })
}

func (f flow) describe(id string) Connection {
	c := f.timelines[0].last().Connections[id]
	return Connection{ID: id, Path: slices.Clone(c.Path), Source: c.Source, Destination: c.Destination}
}
