package nifitest

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// A Queue is a connection, with a processor that consumes it.
// Each node holds its own part. See [Cluster.AddQueue].
type Queue struct {
	cluster  *Cluster
	id, name string
	config   QueueConfig

	source, consumer *component
	upstream         *Queue // whose consumer is the source, or nil
	downstream       *Queue

	balancing balancing
	runStatus runStatus // of the source

	inflow           meter
	turn             int // the node that is dealt the next FlowFile
	in, out, refused int64
}

// QueueConfig sets how FlowFiles pass through a queue. In the zero value none
// arrive, and the consumer is stopped.
type QueueConfig struct {
	// Inflow is how many FlowFiles per second are offered to the cluster as a
	// whole, as by a topic or a load balancer. The nodes that run the flow share
	// them. What back pressure keeps out is refused, and not offered again.
	// A queue made by [Queue.Then] ignores it.
	Inflow float64

	// PrimaryOnly gives all of the inflow to the primary node.
	PrimaryOnly bool

	// Balanced deals what arrives over the connected nodes, as round robin does.
	// Otherwise it stays on the node that took it in. What is queued moves only in an
	// offload, or when the API changes the connection's load balancing: then at the
	// sender's [NodeConfig.OffloadRate], and within the receiver's back pressure.
	Balanced bool

	// ConsumerRate is how many FlowFiles per second the consumer can process on
	// each node. Zero stops it.
	ConsumerRate float64

	// BackPressure is how many FlowFiles on one node stop the source there. The
	// default is 10,000. Since FlowFiles move once a second, it also caps a node's rate.
	BackPressure int64
}

func (c QueueConfig) backPressure() int64 { return cmp.Or(max(c.BackPressure, 0), pressureCount) }

// QueueStatus is the truth about a queue. Its totals never start again.
type QueueStatus struct {
	In      int64            `json:"in"`      // FlowFiles that have entered
	Out     int64            `json:"out"`     // that the consumer has taken
	Refused int64            `json:"refused"` // inflow that found no room, or no node
	Held    map[string]int64 `json:"held"`    // by node name
}

// AddQueue adds a source, a queue and a consumer, named "NAME source", "NAME" and
// "NAME consumer". FlowFiles move once a second, on every node that runs its flow:
// an offload or a stop ends that, and a disconnect does not.
//
// The root group's status shows them as NiFi's would: what is queued, the use of
// back pressure, and for the last five minutes what went in and out and how long
// the consumer was busy. A node's figures start again when it restarts.
func (c *Cluster) AddQueue(name string, config QueueConfig) (*Queue, error) {
	return c.AddQueueIn("root", name, config)
}

// AddQueueIn is [Cluster.AddQueue] for the process group with this id, not the root group.
func (c *Cluster) AddQueueIn(groupID, name string, config QueueConfig) (*Queue, error) {
	defer c.lock()()
	group := c.processGroup(groupID)
	if group == nil {
		return nil, fmt.Errorf("nifitest: no process group has the id %q", groupID)
	}
	return c.addQueue(group, name, config, nil)
}

// Then adds a queue that receives what q's consumer has processed. Back pressure
// there holds that consumer up, and so fills q.
func (q *Queue) Then(name string, config QueueConfig) (*Queue, error) {
	defer q.cluster.lock()()
	if q.downstream != nil {
		return nil, fmt.Errorf("nifitest: the consumer of queue %q feeds %q already", q.name, q.downstream.name)
	}
	return q.cluster.addQueue(q.source.group, name, config, q)
}

func (c *Cluster) addQueue(group *component, name string, config QueueConfig, upstream *Queue) (*Queue, error) {
	if name == "" {
		return nil, errors.New("nifitest: a queue needs a name")
	}
	if slices.ContainsFunc(c.queues, func(q *Queue) bool { return q.name == name }) {
		return nil, fmt.Errorf("nifitest: queue %q is named twice", name)
	}
	q := &Queue{cluster: c, id: c.newID(), name: name, config: config, upstream: upstream, inflow: meter{since: c.now}}
	if upstream == nil {
		q.source = c.addComponent(group, "processors", name+" source")
	} else {
		q.source, upstream.downstream = upstream.consumer, q
	}
	q.consumer = c.addComponent(group, "processors", name+" consumer")
	if c.queues = append(c.queues, q); len(c.queues) == 1 {
		c.after(flowTick, c.runFlow)
	}
	return q, nil
}

// ID returns the id of the connection.
func (q *Queue) ID() string { return q.id }

// SourceID returns the id of the processor that feeds it. The API can stop and
// start that, also on a disconnected node alone, unless it consumes another queue.
func (q *Queue) SourceID() string { return q.source.id }

// Configure changes the queue's configuration, with effect from the present
// second. The function must not call the cluster.
func (q *Queue) Configure(change func(*QueueConfig)) {
	defer q.cluster.lock()()
	change(&q.config)
}

// Enqueue puts a backlog on one node, whatever the back pressure. A negative
// number takes some back, as if never generated.
func (q *Queue) Enqueue(node *Node, flowFiles int64) {
	defer q.cluster.lock()()
	flowFiles = max(flowFiles, -node.machine.part(q).queued)
	node.machine.add(q, flowFiles)
	q.in += flowFiles
	q.cluster.generated += flowFiles
}

// Status returns the queue's state now.
func (q *Queue) Status() QueueStatus {
	defer q.cluster.lock()()
	status := QueueStatus{In: q.in, Out: q.out, Refused: q.refused, Held: map[string]int64{}}
	for _, m := range q.cluster.machines {
		status.Held[m.name] = m.part(q).queued
	}
	return status
}
