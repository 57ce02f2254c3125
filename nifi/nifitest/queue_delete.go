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

// deletedQueuesOn returns the ids of the queues whose FlowFiles the cluster's flow would drop.
func (c *Cluster) deletedQueuesOn(m *machine) (ids []string) {
	for q, part := range m.parts {
		if part.queued > 0 && !slices.Contains(c.queues, q) {
			ids = append(ids, q.id)
		}
	}
	slices.Sort(ids)
	return ids
}

// refuseFlow ends a node that has just asked to join.
func (c *Cluster) refuseFlow(m *machine, connection string) {
	c.reported(m, disconnected, "Proposed flow is not inheritable by the flow controller and cannot completely replace the current flow due to: "+
		"Inheriting cluster's flow would mean removing Connection with ID "+connection+", and the connection has data queued")
	c.exit(m)
}
