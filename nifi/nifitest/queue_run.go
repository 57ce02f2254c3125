package nifitest

import (
	"slices"
	"time"
)

const (
	flowTick = time.Second
	// statsTicks is NiFi's window of five minutes.
	statsTicks = 300
)

// activity is what happened in one queue on one node.
type activity struct {
	in, out int64
	taken   int64         // by the source on this node, wherever they then went
	busy    time.Duration // the consumer
}

func (a *activity) add(other activity) {
	a.in, a.out, a.taken, a.busy = a.in+other.in, a.out+other.out, a.taken+other.taken, a.busy+other.busy
}

// A queuePart is one node's part of a queue.
type queuePart struct {
	queued   int64
	capacity meter
	turn     int        // as in Queue, for load balancing from this node
	recent   []activity // one for each tick, the latest last

	outgoing     map[*machine]int64 // those of queued that are bound for other nodes
	ownRunStatus *runStatus
}

func (p *queuePart) latest() *activity {
	if len(p.recent) == 0 {
		return new(activity)
	}
	return &p.recent[len(p.recent)-1]
}

func (m *machine) part(q *Queue) *queuePart {
	if m.parts[q] == nil {
		if m.parts == nil {
			m.parts = map[*Queue]*queuePart{}
		}
		m.parts[q] = new(queuePart)
	}
	return m.parts[q]
}

// add changes what a node holds in q, or with nil in the connection of [Node.Enqueue].
func (m *machine) add(q *Queue, flowFiles int64) {
	m.queued += flowFiles
	if q != nil {
		m.part(q).queued += flowFiles
	}
}

// heldIn takes nil as add does.
func (m *machine) heldIn(q *Queue) int64 {
	if q != nil {
		return m.part(q).queued
	}
	rest := m.queued
	for _, part := range m.parts {
		rest -= part.queued
	}
	return rest
}

// runFlow is one tick. Consumers go before their sources, so that a queue that
// holds up its source is seen to be full.
func (c *Cluster) runFlow() {
	for _, q := range c.queues {
		for _, m := range c.machines {
			part := m.part(q)
			part.recent = append(part.recent[max(len(part.recent)-statsTicks+1, 0):], activity{})
		}
	}
	for _, q := range slices.Backward(c.queues) {
		for _, m := range c.machines {
			q.sendOutgoing(m)
			q.consume(m)
		}
		if q.upstream == nil {
			q.takeInflow()
		}
	}
	c.after(flowTick, c.runFlow)
}

func (q *Queue) consume(m *machine) {
	part := m.part(q)
	part.capacity.since = q.cluster.now.Add(-flowTick) // capacity that was not used is gone
	count := min(part.capacity.take(q.cluster.now, q.config.ConsumerRate), part.local())
	if !m.processing || count == 0 {
		return
	}
	if q.downstream != nil {
		count = q.downstream.accept(m, count)
	} else {
		q.cluster.consumed += count
	}
	m.add(q, -count)
	q.out += count
	part.latest().add(activity{out: count, busy: time.Duration(float64(count) / q.config.ConsumerRate * float64(time.Second))})
}

func (q *Queue) takeInflow() {
	c := q.cluster
	offered := q.inflow.take(c.now, q.config.Inflow)
	sources := slices.DeleteFunc(slices.Clone(c.machines), func(m *machine) bool { return !q.sourceRunsOn(m) })
	taken := deal(offered, sources, &q.turn, q.accept)
	q.refused += offered - taken
	c.generated += taken
}

func (q *Queue) sourceRunsOn(m *machine) bool {
	scheduledHere := !q.config.PrimaryOnly || q.cluster.primary == m || q.cluster.config.Standalone
	return m.processing && q.config.Inflow > 0 && scheduledHere && !q.runStatusOn(m).stopped
}

// accept queues up to count FlowFiles from the source on one node, and returns how many.
func (q *Queue) accept(from *machine, count int64) (accepted int64) {
	if q.config.Balanced && from.serving() {
		peers := slices.DeleteFunc(slices.Clone(q.cluster.machines), func(m *machine) bool { return !m.serving() })
		accepted = deal(count, peers, &from.part(q).turn, q.fill)
	} else {
		accepted = q.fill(from, count)
	}
	from.part(q).latest().taken += accepted
	return accepted
}

// fill queues on one node as many as back pressure allows, and returns how many.
func (q *Queue) fill(m *machine, count int64) int64 {
	count = max(min(count, q.config.backPressure()-m.heldIn(q)), 0)
	m.add(q, count)
	q.in += count
	return count
}

// deal offers count FlowFiles to nodes in turn, passes over those that are full,
// and returns how many were taken. turn carries the place over to the next call.
func deal(count int64, nodes []*machine, turn *int, offer func(*machine, int64) int64) (taken int64) {
	if len(nodes) == 0 {
		return 0
	}
	first := *turn % len(nodes)
	*turn = first + int(count%int64(len(nodes)))
	open := slices.Concat(nodes[first:], nodes[:first])
	for taken < count && len(open) > 0 {
		var stillOpen []*machine
		for i, m := range open {
			left := int64(len(open) - i)
			share := (count - taken + left - 1) / left
			accepted := offer(m, share)
			if taken += accepted; accepted == share {
				stillOpen = append(stillOpen, m)
			}
		}
		open = stillOpen
	}
	return taken
}
