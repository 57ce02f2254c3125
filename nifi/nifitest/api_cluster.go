package nifitest

import (
	"fmt"
	"net/http"
	"strings"
)

type nodeDTO struct {
	NodeID            string   `json:"nodeId"`
	Address           string   `json:"address"`
	APIPort           int      `json:"apiPort"`
	Status            state    `json:"status"`
	Roles             []string `json:"roles"`
	Events            []event  `json:"events"`
	Heartbeat         string   `json:"heartbeat,omitempty"`
	NodeStartTime     string   `json:"nodeStartTime,omitempty"`
	ActiveThreadCount *int     `json:"activeThreadCount,omitempty"`
	Queued            string   `json:"queued,omitempty"`
	FlowFilesQueued   *int64   `json:"flowFilesQueued,omitempty"`
	BytesQueued       *int64   `json:"bytesQueued,omitempty"`
}

func (r *call) nodeDTO(m *machine) nodeDTO {
	entry := m.member
	dto := nodeDTO{NodeID: entry.id, Address: m.host, APIPort: m.port, Status: entry.state, Roles: []string{}, Events: entry.events}
	if dto.Events == nil {
		dto.Events = []event{}
	}
	if r.primary == m {
		dto.Roles = append(dto.Roles, "Primary Node")
	}
	if r.coordinator == m {
		dto.Roles = append(dto.Roles, "Cluster Coordinator")
	}
	if beat := entry.heartbeat; beat != nil {
		dto.Heartbeat, dto.NodeStartTime, dto.ActiveThreadCount = timestamp(beat.at), timestamp(beat.started), &beat.threads
		dto.Queued = formatCount(beat.queued) + " / " + formatSize(beat.queued*flowFileSize)
		if !r.version.isOne() {
			dto.FlowFilesQueued, dto.BytesQueued = &beat.queued, new(beat.queued*flowFileSize)
		}
	}
	return dto
}

func (r *call) getCluster() *reply {
	nodes := make([]nodeDTO, 0, len(r.machines))
	for _, m := range r.machines {
		if m.member != nil {
			nodes = append(nodes, r.nodeDTO(m))
		}
	}
	return ok(object{"cluster": object{"nodes": nodes, "generated": timeOfDay(r.now)}})
}

func (r *call) getNode() *reply {
	m := r.memberByID(r.params[0])
	if m == nil {
		return unexpected()
	}
	return ok(object{"node": r.nodeDTO(m)})
}

func (r *call) putNode() *reply {
	var entity struct {
		Node *struct {
			NodeID string `json:"nodeId"`
			Status string `json:"status"`
		} `json:"node"`
	}
	if refusal := r.decode(&entity); refusal != nil {
		return refusal
	}
	id := r.params[0]
	m := r.memberByID(id)
	switch {
	case entity.Node == nil:
		return failure(http.StatusBadRequest, "Node details must be specified.")
	case entity.Node.NodeID != id:
		return failure(http.StatusBadRequest,
			"The node id (%s) in the request body does not equal the node id of the requested resource (%s).", entity.Node.NodeID, id)
	case m == nil:
		return failure(http.StatusNotFound, "No node exists with ID %s", id)
	}
	var refusal *reply
	switch strings.ToUpper(entity.Node.Status) {
	case "DISCONNECTING":
		refusal = r.disconnect(m, r.user)
	case "OFFLOADING":
		refusal = r.offload(m, r.user)
	case "CONNECTING":
		r.reconnect(m, r.user)
	}
	if refusal != nil {
		return refusal
	}
	return ok(object{"node": r.nodeDTO(m)})
}

func (r *call) deleteNode() *reply {
	id := r.params[0]
	m := r.memberByID(id)
	switch {
	case m == nil:
		return failure(http.StatusNotFound, "Cannot remove Node with ID %s because it is not part of the cluster", id)
	case !m.listedAs(disconnected, offloaded):
		return failure(http.StatusConflict,
			"Cannot remove Node with ID %s because it is not disconnected or offloaded, current state = %s", id, m.member.state)
	}
	r.note(m, "User "+r.user+" requested that node be removed from cluster") // shown if it is listed again
	m.member = nil
	return ok(object{})
}

func (r *call) getSummary() *reply {
	var summary struct {
		ConnectedNodes     string `json:"connectedNodes,omitempty"`
		ConnectedNodeCount int    `json:"connectedNodeCount"`
		TotalNodeCount     int    `json:"totalNodeCount"`
		ConnectedToCluster bool   `json:"connectedToCluster"`
		Clustered          bool   `json:"clustered"`
	}
	summary.Clustered, summary.ConnectedToCluster = !r.config.Standalone, r.saysConnected()
	if summary.ConnectedToCluster {
		for _, m := range r.machines {
			if m.member != nil {
				summary.TotalNodeCount++
			}
			if m.listedAs(connected) {
				summary.ConnectedNodeCount++
			}
		}
		summary.ConnectedNodes = fmt.Sprintf("%d / %d", summary.ConnectedNodeCount, summary.TotalNodeCount)
	}
	return ok(object{"clusterSummary": summary})
}
