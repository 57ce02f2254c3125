package nifitest

import (
	"net/http"
	"strings"
)

// seen returns the tenants by which this request is decided and answered.
func (r *call) seen() *tenancy {
	if r.node.ownTenants != nil && !r.node.forwards() {
		return r.node.ownTenants
	}
	return r.tenants
}

// merged reports whether the answer comes from the cluster's connected nodes,
// which need not include the one that was asked.
func (r *call) merged() bool { return !r.config.Standalone && r.node.forwards() }

// respondents returns the nodes whose figures make up the answer.
func (r *call) respondents() []*machine {
	if r.merged() {
		return r.listed(connected)
	}
	return []*machine{r.node}
}

// saysConnected is the node's own opinion of whether it is in the cluster.
func (r *call) saysConnected() bool {
	believesSo := r.node.phase == attached || r.version.isOne()
	return r.merged() && believesSo
}

// forward returns what goes wrong as a request travels through the cluster.
func (r *call) forward(s scope) *reply {
	switch {
	case s == alone:
		return nil
	case s == coordinated && !r.saysConnected():
		return failure(http.StatusNotFound, "Only a node connected to a cluster can process the request.").as(jsonText)
	case r.node.phase == starting:
		return failure(http.StatusConflict, "The Flow Controller is initializing the Data Flow.")
	case r.node.phase == detached && r.action() == write && !r.acknowledgesDisconnection():
		return failure(http.StatusBadRequest, "This node is disconnected from its configured cluster. "+
			"The requested change will only be allowed if the flag to acknowledge the disconnected node is set.")
	case !r.merged():
		return nil
	}
	if refusal := r.reachCoordinator(s); refusal != nil {
		return refusal
	}
	if s == replicated {
		return r.replicate()
	}
	if !r.trusts(r.coordinator) {
		return untrustedProxy()
	}
	return nil
}

func (r *call) reachCoordinator(s scope) *reply {
	coordinator := r.coordinator
	switch {
	case r.coordinatorDead:
		return r.unreachable(coordinator)
	case coordinator == nil, coordinator.phase == stopped, coordinator.phase == starting:
		return failure(http.StatusServiceUnavailable, "Action cannot be performed because there is currently no Cluster Coordinator elected. "+
			"The request should be tried again after a moment, after a Cluster Coordinator has been automatically elected.")
	case coordinator == r.node && s == replicated:
		return nil
	case !coordinator.listedAs(connected):
		return notConnected(coordinator)
	case coordinator != r.node && !r.trusts(r.node):
		return untrustedProxy()
	}
	return nil
}

// replicate has the coordinator send the request to every connected node.
func (r *call) replicate() *reply {
	writing := r.action() == write
	if joining := r.listed(connecting); writing && len(joining) == 1 {
		return failure(http.StatusConflict, "Cluster is unable to service request to change flow: Node %s is currently connecting", joining[0].address)
	} else if writing && len(joining) > 1 {
		return failure(http.StatusConflict, "Cluster is unable to service request to change flow: %d Nodes are currently connecting", len(joining))
	}
	dead := r.deadPeer()
	switch {
	case dead != nil && writing:
		return failure(http.StatusConflict, "Node %s is unable to fulfill this request due to: Unexpected Response Code 500", dead.address)
	case dead != nil:
		return r.unreachable(dead)
	case r.firstServing() == nil:
		return failure(http.StatusInternalServerError, "Action was performed, but no nodes are connected.")
	case !r.trusts(r.coordinator):
		return r.vetoed(untrustedProxy())
	}
	return nil
}

// vetoed turns a refusal into what the caller sees. A cluster asks every node
// before it writes, and quotes the first that objects.
func (r *call) vetoed(refusal *reply) *reply {
	if refusal == nil || !r.merged() || r.action() == read {
		return refusal
	}
	const quote = "Node %s is unable to fulfill this request due to: %s"
	if refusal.status == http.StatusForbidden {
		return failure(http.StatusForbidden, quote+" Contact the system administrator.", r.firstServing().address, refusal.body)
	}
	return failure(http.StatusConflict, quote, r.firstServing().address, refusal.body)
}

func (r *call) trusts(m *machine) bool {
	return r.decide(r.tenants, m.config.Identity, "/proxy", write) == approved
}

func (r *call) unreachable(m *machine) *reply {
	if r.version.isOne() {
		return failure(http.StatusInternalServerError, "java.net.ConnectException: Failed to connect to %s/127.0.0.1:%d", m.host, m.port).as(jsonText)
	}
	return failure(http.StatusInternalServerError,
		"org.apache.nifi.web.client.api.WebClientServiceException: Request execution failed HTTP Method [%s] URI [%s]",
		r.request.Method, m.url()+strings.TrimSuffix(r.request.URL.Path, "/")).as(jsonText)
}

func notConnected(m *machine) *reply {
	return failure(http.StatusConflict, "Cannot replicate request to Node %s because the node is not connected", m.address)
}

func untrustedProxy() *reply {
	return failure(http.StatusForbidden, "Authentication Proxy Server not trusted\n").as(filterText)
}
