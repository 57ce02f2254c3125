package nifitest

import (
	"cmp"
	"slices"
)

// NiFi's strategies for load balancing.
const (
	noBalancing = "DO_NOT_LOAD_BALANCE"
	roundRobin  = "ROUND_ROBIN"
	byAttribute = "PARTITION_BY_ATTRIBUTE"
	singleNode  = "SINGLE_NODE"
)

// balancing is what the API has stored about a queue, beside QueueConfig.Balanced.
type balancing struct {
	placement string // byAttribute or singleNode, which are stored and move nothing
	attribute *string
	writes    int64
}

func (q *Queue) strategy() string {
	if q.config.Balanced {
		return roundRobin
	}
	return cmp.Or(q.balancing.placement, noBalancing)
}

// setBalancing has each node deal its whole part again, unless nothing changes.
func (q *Queue) setBalancing(strategy string, attribute *string) {
	old := q.balancing.attribute
	sameAttribute := old == attribute
	if old != nil && attribute != nil {
		sameAttribute = *old == *attribute
	}
	if strategy == q.strategy() && sameAttribute {
		return
	}
	q.config.Balanced, q.balancing.attribute, q.balancing.placement = strategy == roundRobin, attribute, ""
	if strategy == byAttribute || strategy == singleNode {
		q.balancing.placement = strategy
	}
	nodes := q.cluster.listed(connected)
	for _, from := range nodes {
		part := from.part(q)
		part.outgoing = map[*machine]int64{}
		if q.config.Balanced {
			deal(part.queued, nodes, new(0), func(to *machine, count int64) int64 {
				if to != from {
					part.outgoing[to] += count
				}
				return count
			})
		}
	}
}

// sendOutgoing is one tick of load balancing. A receiver takes no more than its
// back pressure allows, and what is bound for one that has left stays.
func (q *Queue) sendOutgoing(from *machine) {
	part := from.part(q)
	if !from.serving() || part.unsent() > part.queued {
		clear(part.outgoing)
	}
	for _, to := range q.cluster.machines {
		if !to.serving() {
			delete(part.outgoing, to)
		}
		if part.outgoing[to] == 0 || from.config.OffloadBlocked {
			continue
		}
		room := q.config.backPressure() - to.part(q).local()
		count := max(min(part.outgoing[to], room, int64(min(from.config.OffloadRate/float64(len(part.outgoing)), 1<<50))), 0)
		part.outgoing[to] -= count
		from.add(q, -count)
		to.add(q, count)
	}
}

func (p *queuePart) unsent() (flowFiles int64) {
	for _, count := range p.outgoing {
		flowFiles += count
	}
	return flowFiles
}

// local is what the node's consumer can see.
func (p *queuePart) local() int64 { return max(p.queued-p.unsent(), 0) }

func (q *Queue) balancingStatus(nodes []*machine) string {
	switch {
	case q.strategy() == noBalancing:
		return "LOAD_BALANCE_NOT_CONFIGURED"
	case slices.ContainsFunc(nodes, func(m *machine) bool { return m.part(q).unsent() > 0 }):
		return "LOAD_BALANCE_ACTIVE"
	default:
		return "LOAD_BALANCE_INACTIVE"
	}
}
