package nifitest

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
)

// queuesIn returns the queues that lie directly in a group.
func (c *Cluster) queuesIn(group *component) []*Queue {
	return slices.DeleteFunc(slices.Clone(c.queues), func(q *Queue) bool { return q.source.group != group })
}

// queuedBelow counts what some nodes hold in the queues of a group, and of all below it.
func (c *Cluster) queuedBelow(group *component, nodes []*machine) (flowFiles int64) {
	for _, q := range c.queuesIn(group) {
		flowFiles += q.loadOn(nodes).queued
	}
	for _, child := range group.children {
		flowFiles += c.queuedBelow(child, nodes)
	}
	return flowFiles
}

// connectionPermissions are those that the caller has on both ends.
func (r *call) connectionPermissions(q *Queue) permissions {
	source, consumer := r.permissions(q.source.resource()), r.permissions(q.consumer.resource())
	return permissions{source.CanRead && consumer.CanRead, source.CanWrite && consumer.CanWrite}
}

func (r *call) connectionEntities(group *component) []object {
	entities := []object{}
	for _, q := range r.queuesIn(group) {
		entities = append(entities, r.connectionEntity(q))
	}
	return entities
}

func (r *call) connectionEntity(q *Queue) object {
	may, name := r.connectionPermissions(q), q.id
	if may.CanRead {
		name = q.name
	}
	queued := newQueueDTO(q.loadOn(r.respondents()).queued)
	entity := object{
		"id": q.id, "revision": revision{Version: 1 + q.balancing.writes}, "permissions": may,
		"sourceId": q.source.id, "sourceGroupId": q.source.group.id, "destinationId": q.consumer.id,
		"status": componentStatus(q.id, name, object{"flowFilesQueued": queued.FlowFilesQueued, "bytesQueued": queued.BytesQueued, "queued": queued.Queued}),
	}
	if !may.CanRead {
		return entity
	}
	end := func(p *component) object { return object{"id": p.id, "name": p.name} }
	settings := object{
		"id": q.id, "parentGroupId": q.source.group.id, "name": q.name, "source": end(q.source), "destination": end(q.consumer),
		"loadBalanceStrategy": q.strategy(), "loadBalanceStatus": q.balancingStatus(r.respondents()),
	}
	if q.balancing.attribute != nil {
		settings["loadBalancePartitionAttribute"] = *q.balancing.attribute
	}
	entity["component"] = settings
	return entity
}

// componentStatus is the status within an entity.
func componentStatus(id, name string, snapshot object) object {
	snapshot["id"], snapshot["name"] = id, name
	return object{"id": id, "name": name, "aggregateSnapshot": snapshot}
}

// findQueue refuses a connection that is missing, or not the caller's business.
func (r *call) findQueue() (*Queue, *reply) {
	i := slices.IndexFunc(r.queues, func(q *Queue) bool { return q.id == r.params[0] })
	if i < 0 {
		return nil, r.vetoed(failure(http.StatusNotFound, "Unable to find connection with id '%s'.", r.params[0]))
	}
	q := r.queues[i]
	return q, r.vetoed(cmp.Or(r.deny(r.action(), q.source.resource()), r.deny(r.action(), q.consumer.resource())))
}

func (r *call) getConnection() *reply {
	q, refusal := r.findQueue()
	if refusal != nil {
		return refusal
	}
	return ok(r.connectionEntity(q))
}

func (r *call) putConnection() *reply {
	s, refusal := r.readUpdate(noun{"Connection", "Connection", "connection"}, r.params[0])
	if refusal != nil {
		return refusal
	}
	q, refusal := r.findQueue()
	if refusal != nil {
		return refusal
	}
	var change struct {
		Component struct {
			Strategy  string  `json:"loadBalanceStrategy"`
			Attribute *string `json:"loadBalancePartitionAttribute"`
		} `json:"component"`
	}
	if refusal := cmp.Or(r.decode(&change), r.checkVersion(q.id, revision{Version: 1 + q.balancing.writes}, s.Revision.Version, "")); refusal != nil {
		return refusal
	}
	strategy, attribute := change.Component.Strategy, change.Component.Attribute
	lacksAttribute := attribute == nil || strings.TrimSpace(*attribute) == ""
	switch {
	case s.Component.Name != "", !slices.Contains([]string{noBalancing, roundRobin, byAttribute, singleNode}, strategy):
		return failure(http.StatusNotImplemented, "nifitest simulates only a change of a connection's load balancing")
	case strategy == byAttribute && lacksAttribute:
		return failure(http.StatusBadRequest, "Cannot set Load Balance Strategy to %s without providing a valid Partitioning Attribute", strategy)
	}
	q.setBalancing(strategy, attribute)
	q.balancing.writes++
	return ok(r.connectionEntity(q))
}
