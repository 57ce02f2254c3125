package nifitest

import "slices"

// queueLoad is what some nodes hold in one queue, and have done with it lately.
type queueLoad struct {
	activity
	queued, fullest int64
	threads         int
	sourceRuns      bool
	consumerRuns    bool
}

func (q *Queue) loadOn(nodes []*machine) queueLoad {
	var total queueLoad
	for _, m := range nodes {
		part := m.part(q)
		total.queued += part.queued
		total.fullest = max(total.fullest, part.queued)
		for _, tick := range part.recent {
			total.add(tick)
		}
		if m.processing && part.latest().out > 0 {
			total.threads++
		}
	}
	processing := slices.ContainsFunc(nodes, func(m *machine) bool { return m.processing })
	started := slices.ContainsFunc(nodes, func(m *machine) bool { return m.processing && !q.runStatusOn(m).stopped })
	total.sourceRuns = started && q.upstream == nil && q.config.Inflow > 0
	total.consumerRuns = processing && q.config.ConsumerRate > 0
	return total
}

// queueProcessors counts the processors of all queues that run, and their threads.
func (c *Cluster) queueProcessors(nodes []*machine) (running, threads int) {
	for _, q := range c.queues {
		l := q.loadOn(nodes)
		threads += l.threads
		if l.sourceRuns {
			running++
		}
		if l.consumerRuns {
			running++
		}
	}
	return running, threads
}

// describeQueues adds a group's queues and their processors to its snapshot.
func (r *call) describeQueues(group *component, nodes []*machine, snapshot *groupSnapshot) {
	for _, q := range r.queuesIn(group) {
		l := q.loadOn(nodes)
		connection := newConnectionSnapshot(q.id, l.queued, l.fullest, q.config.backPressure())
		connection.Name, connection.SourceName, connection.DestinationName = q.id, r.visibleName(q.source), r.visibleName(q.consumer)
		connection.trafficDTO = &trafficDTO{l.taken, l.taken * flowFileSize, l.out, l.out * flowFileSize}
		readable := r.connectionPermissions(q).CanRead
		if readable {
			connection.Name = q.name
		}
		connection.LoadBalanceStatus = r.loadBalanceStatusOf(q, nodes)
		snapshot.Connections = append(snapshot.Connections, connectionEntity{q.id, readable, connection})

		if q.upstream == nil {
			source := r.processorSnapshot(q.source, "GenerateFlowFile", l.sourceRuns, activity{out: l.taken})
			if q.config.PrimaryOnly {
				source["executionNode"] = "PRIMARY"
			}
			snapshot.Processors = append(snapshot.Processors, r.statusEntity(q.source, "processorStatusSnapshot", source))
		}
		done := activity{in: l.out, busy: l.busy}
		if q.downstream != nil {
			done.out = l.out
		}
		consumer := r.processorSnapshot(q.consumer, "UpdateAttribute", l.consumerRuns, done)
		consumer["activeThreadCount"] = l.threads
		snapshot.Processors = append(snapshot.Processors, r.statusEntity(q.consumer, "processorStatusSnapshot", consumer))
	}
}

// processorSnapshot counts one task for each FlowFile.
func (r *call) processorSnapshot(p *component, processorType string, runs bool, done activity) object {
	snapshot := object{
		"type": "Processor", "runStatus": "Stopped", "executionNode": "ALL", "activeThreadCount": 0, "terminatedThreadCount": 0,
		"flowFilesIn": done.in, "bytesIn": done.in * flowFileSize, "flowFilesOut": done.out, "bytesOut": done.out * flowFileSize,
		"taskCount": max(done.in, done.out), "tasksDurationNanos": done.busy.Nanoseconds(),
	}
	if r.permissions(p.resource()).CanRead {
		snapshot["type"] = processorType
	}
	if runs {
		snapshot["runStatus"] = "Running"
	}
	return snapshot
}
