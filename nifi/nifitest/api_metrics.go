package nifitest

import (
	"net/http"
	"slices"
)

const (
	// The ids of the connection that holds what is in no Queue, and of its ends.
	parkingID       = "c0000000-01a2-1000-0000-000000000000"
	parkingSourceID = "c0000000-01a2-1000-0000-000000000001"
	parkingFunnelID = "c0000000-01a2-1000-0000-000000000002"

	// threadPoolSize is NiFi's default. It limits nothing here.
	threadPoolSize = 10

	backPressureMetric = "nifi_backpressure_enabled"
)

func availability(queued int64) string {
	if queued == 0 {
		return "ACTIVE_QUEUE_EMPTY"
	}
	return "FLOWFILE_AVAILABLE"
}

func (r *call) loadBalanceStatusOf(q *Queue, nodes []*machine) string {
	if r.version.isOne() || r.version.minor < 6 {
		return ""
	}
	return q.balancingStatus(nodes)
}

// getMetrics serves the one metric whose labels give the ends of each connection.
func (r *call) getMetrics() *reply {
	if r.query.Get("sampleName") != backPressureMetric {
		return failure(http.StatusNotImplemented, "nifitest simulates no metric but %s", backPressureMetric)
	}
	samples := []object{}
	add := func(id string, source, destination *component, full bool) {
		value := 0
		if full {
			value = 1
		}
		samples = append(samples, object{
			"name": backPressureMetric, "value": value,
			"labelNames": []string{
				"instance", "component_type", "component_name", "component_id", "parent_id",
				"source_id", "source_name", "destination_id", "destination_name",
			},
			"labelValues": []string{
				r.node.id, "Connection", id, id, destination.group.id,
				source.id, r.visibleName(source), destination.id, r.visibleName(destination),
			},
		})
	}
	for _, q := range r.queues {
		add(q.id, q.source, q.consumer, r.node.heldIn(q) >= q.config.backPressure())
	}
	if slices.ContainsFunc(r.machines, func(m *machine) bool { return m.heldIn(nil) > 0 }) {
		source := &component{id: parkingSourceID, kind: "processors", name: "GenerateFlowFile", group: r.queueGroup()}
		destination := r.parts.consumer
		if destination == nil {
			destination = &component{id: parkingFunnelID, kind: "funnels", name: "Funnel", group: r.queueGroup()}
		}
		add(parkingID, source, destination, r.node.heldIn(nil) >= pressureCount)
	}
	return ok(object{"samples": samples})
}

func (r *call) getControllerConfig() *reply {
	return ok(object{"permissions": r.permissions("/controller"), "component": object{"maxTimerDrivenThreadCount": threadPoolSize}})
}
