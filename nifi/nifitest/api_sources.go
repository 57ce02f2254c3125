package nifitest

import (
	"cmp"
	"net/http"
	"slices"
)

// A runStatus is what the API has ordered a queue's source to do. The cluster has
// one, and so has each node that was given an order of its own since it left.
type runStatus struct {
	stopped bool
	writes  int64
}

func (q *Queue) runStatusOn(m *machine) runStatus {
	if own := m.part(q).ownRunStatus; own != nil {
		return *own
	}
	return q.runStatus
}

// inheritFlow drops what a node was told while it was out of the cluster.
func (m *machine) inheritFlow() {
	for _, part := range m.parts {
		part.ownRunStatus = nil
	}
}

func (r *call) processorEntities(group *component) []object {
	entities := []object{}
	for _, q := range r.queuesIn(group) {
		l := q.loadOn(r.respondents())
		if q.upstream == nil {
			entities = append(entities, r.sourceEntity(q))
		}
		entities = append(entities, r.processorEntity(q.consumer, l.consumerRuns, 0))
	}
	return entities
}

func (r *call) sourceEntity(q *Queue) object {
	nodes := r.respondents()
	return r.processorEntity(q.source, q.loadOn(nodes).sourceRuns, q.runStatusOn(nodes[0]).writes)
}

func (r *call) processorEntity(p *component, runs bool, writes int64) object {
	status := componentStatus(p.id, r.visibleName(p), object{"activeThreadCount": 0, "terminatedThreadCount": 0})
	if status["runStatus"] = "Stopped"; runs {
		status["runStatus"] = "Running"
	}
	entity := object{"id": p.id, "revision": revision{Version: 1 + writes}, "permissions": r.permissions(p.resource()), "status": status}
	if r.permissions(p.resource()).CanRead {
		entity["component"] = object{"id": p.id, "parentGroupId": p.group.id, "name": p.name}
	}
	return entity
}

// acknowledgesDisconnection reports whether the caller means to change a node that
// is out of the cluster. Only a run status can be changed there.
func (r *call) acknowledgesDisconnection() bool {
	var entity struct {
		Acknowledged bool   `json:"disconnectedNodeAcknowledged"`
		State        string `json:"state"`
	}
	return r.decode(&entity) == nil && entity.Acknowledged && entity.State != ""
}

func (r *call) putRunStatus() *reply {
	var order struct {
		Revision struct {
			Version *int64 `json:"version"`
		} `json:"revision"`
		State string `json:"state"`
	}
	if refusal := r.decode(&order); refusal != nil {
		return refusal
	}
	i := slices.IndexFunc(r.queues, func(q *Queue) bool { return q.upstream == nil && q.source.id == r.params[0] })
	if i < 0 || !slices.Contains([]string{"RUNNING", "STOPPED"}, order.State) {
		return failure(http.StatusNotImplemented, "nifitest simulates only starting and stopping the source of a Queue")
	}
	q := r.queues[i]
	var denial *reply
	if !r.may(write, q.source.resource()) {
		denial = r.vetoed(r.deny(write, "/operation"+q.source.resource()))
	}
	status := q.runStatusOn(r.respondents()[0])
	if refusal := cmp.Or(denial, r.checkVersion(q.source.id, revision{Version: 1 + status.writes}, order.Revision.Version, "")); refusal != nil {
		return refusal
	}
	status = runStatus{stopped: order.State == "STOPPED", writes: status.writes + 1}
	if r.node.phase == detached {
		r.node.part(q).ownRunStatus = &status
	} else {
		q.runStatus = status
	}
	return ok(r.sourceEntity(q))
}
