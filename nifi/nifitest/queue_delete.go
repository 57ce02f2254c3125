package nifitest

import (
	"fmt"
	"slices"
)

// Delete empties the queue on the connected nodes, and takes it out of the flow. As
// in NiFi, that is refused while a member is not connected. A machine that still
// holds FlowFiles in it can then no longer join: it is listed as DISCONNECTED, and exits.
func (q *Queue) Delete() error {
	c := q.cluster
	defer c.lock()()
	if q.upstream != nil || q.downstream != nil {
		return fmt.Errorf("nifitest: queue %q is part of a chain, whose deletion is not simulated", q.name)
	}
	for _, m := range c.machines {
		if m.member != nil && !m.serving() {
			return fmt.Errorf("nifitest: cannot delete queue %q, because node %q is not connected", q.name, m.name)
		}
	}
	for _, m := range c.listed(connected) {
		c.consumed += m.heldIn(q)
		m.add(q, -m.heldIn(q))
	}
	c.queues = slices.DeleteFunc(c.queues, func(other *Queue) bool { return other == q })
	return nil
}

// holdsDeletedQueue reports whether taking the cluster's flow would drop FlowFiles.
func (c *Cluster) holdsDeletedQueue(m *machine) bool {
	for q, part := range m.parts {
		if part.queued > 0 && !slices.Contains(c.queues, q) {
			return true
		}
	}
	return false
}

// refuseFlow ends a node that has just asked to join. The cluster is not told why.
func (c *Cluster) refuseFlow(m *machine) {
	c.reported(m, disconnected, "org.apache.nifi.controller.UninheritableFlowException: Failed to connect node to cluster")
	c.exit(m)
}
