package nifitest

import "net/http"

// NiFi's default thresholds for back pressure.
const (
	pressureCount = 10_000
	pressureBytes = 1 << 30
)

// queueDTO holds the figures that every kind of status has.
type queueDTO struct {
	FlowFilesQueued int64  `json:"flowFilesQueued"`
	BytesQueued     int64  `json:"bytesQueued"`
	Queued          string `json:"queued"`
}

func newQueueDTO(flowFiles int64) queueDTO {
	bytes := flowFiles * flowFileSize
	return queueDTO{flowFiles, bytes, formatCount(flowFiles) + " (" + formatSize(bytes) + ")"}
}

// A load is what some nodes hold and do, together.
type load struct {
	nodes                                        []*machine
	queued                                       int64
	threads, generators, terminated, remotePorts int
	// These two are of the one connection that is not a Queue.
	parked, fullest int64
}

func loadOf(nodes ...*machine) load {
	total := load{nodes: nodes}
	for _, m := range nodes {
		total.queued += m.queued
		total.parked += m.heldIn(nil)
		total.fullest = max(total.fullest, m.heldIn(nil))
		total.threads += m.threads() + m.transactions
		total.generators += m.threads()
		total.terminated += m.config.TerminatedThreads
		if m.processing {
			total.remotePorts = max(total.remotePorts, m.config.RemoteGroupPorts)
		}
	}
	return total
}

type groupSnapshot struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	queueDTO
	ActiveThreadCount     int                `json:"activeThreadCount"`
	TerminatedThreadCount int                `json:"terminatedThreadCount"`
	StatelessThreadCount  *int               `json:"statelessActiveThreadCount,omitempty"`
	Processors            []object           `json:"processorStatusSnapshots,omitzero"`
	InputPorts            []object           `json:"inputPortStatusSnapshots,omitzero"`
	OutputPorts           []object           `json:"outputPortStatusSnapshots,omitzero"`
	RemoteGroups          []object           `json:"remoteProcessGroupStatusSnapshots,omitzero"`
	Connections           []connectionEntity `json:"connectionStatusSnapshots,omitzero"`
	Groups                []groupEntity      `json:"processGroupStatusSnapshots,omitzero"`
}

type groupEntity struct {
	ID       string        `json:"id"`
	CanRead  bool          `json:"canRead"`
	Snapshot groupSnapshot `json:"processGroupStatusSnapshot"`
}

type connectionEntity struct {
	ID       string             `json:"id"`
	CanRead  bool               `json:"canRead"`
	Snapshot connectionSnapshot `json:"connectionStatusSnapshot"`
}

type connectionSnapshot struct {
	ID string `json:"id"`
	queueDTO
	PercentUseCount int64  `json:"percentUseCount"`
	PercentUseBytes int64  `json:"percentUseBytes"`
	DestinationName string `json:"destinationName"`
	Availability    string `json:"flowFileAvailability"`
	// Only a Queue has the rest.
	Name       string `json:"name,omitempty"`
	SourceName string `json:"sourceName,omitempty"`
	// LoadBalanceStatus is there from NiFi 2.6.
	LoadBalanceStatus string `json:"loadBalanceStatus,omitempty"`
	*trafficDTO
}

// trafficDTO covers the last five minutes.
type trafficDTO struct {
	FlowFilesIn  int64 `json:"flowFilesIn"`
	BytesIn      int64 `json:"bytesIn"`
	FlowFilesOut int64 `json:"flowFilesOut"`
	BytesOut     int64 `json:"bytesOut"`
}

// newConnectionSnapshot shows the back pressure of the fullest node, as NiFi does.
func newConnectionSnapshot(id string, queued, fullest, backPressure int64) connectionSnapshot {
	return connectionSnapshot{
		ID: id, queueDTO: newQueueDTO(queued), Availability: availability(queued),
		PercentUseCount: min(100, fullest*100/backPressure), PercentUseBytes: min(100, fullest*flowFileSize*100/pressureBytes),
	}
}

// A nodeSnapshot is one node's part of a merged answer.
type nodeSnapshot[T any] struct {
	NodeID         string `json:"nodeId"`
	Address        string `json:"address"`
	APIPort        int    `json:"apiPort"`
	StatusSnapshot *T     `json:"statusSnapshot,omitempty"`
	Snapshot       *T     `json:"snapshot,omitempty"`
}

func snapshotOf[T any](m *machine, status, diagnostics *T) nodeSnapshot[T] {
	return nodeSnapshot[T]{m.member.id, m.host, m.port, status, diagnostics}
}

func (r *call) nodewise() bool { return r.merged() && r.query.Get("nodewise") == "true" }

// visibleName is a component's name, or its id if the caller may not read it.
func (r *call) visibleName(p *component) string {
	if r.permissions(p.resource()).CanRead {
		return p.name
	}
	return p.id
}

func (r *call) visibleType(processor *component) string {
	if r.permissions(processor.resource()).CanRead {
		return processor.name
	}
	return "Processor"
}

func (r *call) statusEntity(p *component, key string, snapshot object) object {
	snapshot["id"], snapshot["name"] = p.id, r.visibleName(p)
	return object{"id": p.id, "canRead": r.permissions(p.resource()).CanRead, key: snapshot}
}

// briefSnapshot describes a group without what is in it.
func (r *call) briefSnapshot(group *component, l load) groupSnapshot {
	if group.id == r.rootID {
		_, threads := r.queueProcessors(l.nodes)
		l.threads += threads
	} else {
		l.queued = l.parked + r.queuedBelow(group, l.nodes)
	}
	snapshot := groupSnapshot{
		ID: group.id, Name: r.visibleName(group), queueDTO: newQueueDTO(l.queued),
		ActiveThreadCount: l.threads, TerminatedThreadCount: l.terminated,
	}
	if !r.version.isOne() {
		snapshot.StatelessThreadCount = new(0) // those of a transaction count for the root group
	}
	return snapshot
}

// groupSnapshot describes a group. All FlowFiles that are in no Queue are in one connection.
func (r *call) groupSnapshot(group *component, l load, recursive bool) groupSnapshot {
	snapshot := r.briefSnapshot(group, l)
	snapshot.Connections, snapshot.Groups = []connectionEntity{}, []groupEntity{}
	if group == r.queueGroup() {
		const id = parkingID
		destination := "Funnel"
		if consumer := r.parts.consumer; consumer != nil {
			destination = r.visibleName(consumer)
			snapshot.Processors = []object{r.statusEntity(consumer, "processorStatusSnapshot", object{"type": r.visibleType(consumer), "activeThreadCount": 0, "terminatedThreadCount": 0})}
		}
		connection := newConnectionSnapshot(id, l.parked, l.fullest, pressureCount)
		connection.DestinationName = destination
		snapshot.Connections = []connectionEntity{{id, r.permissions(group.resource()).CanRead, connection}}
	}
	r.describeQueues(group, l.nodes, &snapshot)
	r.describeIdleComponents(group, &snapshot)
	for _, child := range group.children {
		if child.kind != "process-groups" {
			continue
		}
		share := load{nodes: l.nodes}
		if child == r.queueGroup() {
			share = l
		}
		below := r.briefSnapshot(child, share)
		if len(l.nodes) > 1 { // merging adds the empty lists
			below.Connections = []connectionEntity{}
		}
		if recursive {
			below = r.groupSnapshot(child, share, true)
		}
		snapshot.Groups = append(snapshot.Groups, groupEntity{child.id, r.permissions(child.resource()).CanRead, below})
	}
	return snapshot
}

func (r *call) getGroupStatus() *reply {
	nodes, nodewise := r.respondents(), r.nodewise()
	if id := r.query.Get("clusterNodeId"); id != "" && r.query.Get("nodewise") == "true" {
		return failure(http.StatusBadRequest, "Nodewise requests cannot be directed at a specific node.")
	} else if id != "" && r.merged() {
		m := r.memberByID(id)
		if m == nil {
			return failure(http.StatusNotFound, "Cannot replicate request GET %s to node with ID %s because the specified node does not exist.",
				r.node.url()+r.request.URL.Path, id)
		}
		if !m.listedAs(connected) {
			return notConnected(m)
		}
		nodes, nodewise = []*machine{m}, true
	}
	group := r.processGroup(r.params[0])
	if group == nil {
		return noSuchGroup(r.params[0])
	}
	loadIn := loadOf
	if group.id != r.rootID && group != r.queueGroup() {
		loadIn = func(nodes ...*machine) load { return load{nodes: nodes} }
	}
	recursive := r.query.Get("recursive") == "true"
	status := struct {
		ID        string                        `json:"id"`
		Name      string                        `json:"name"`
		Refreshed string                        `json:"statsLastRefreshed"`
		Aggregate groupSnapshot                 `json:"aggregateSnapshot"`
		Nodes     []nodeSnapshot[groupSnapshot] `json:"nodeSnapshots,omitempty"`
	}{group.id, r.visibleName(group), timeOfDay(r.now), r.groupSnapshot(group, loadIn(nodes...), recursive), nil}
	if nodewise {
		for _, m := range nodes {
			status.Nodes = append(status.Nodes, snapshotOf(m, new(r.groupSnapshot(group, loadIn(m), recursive)), nil))
		}
	}
	return ok(object{"processGroupStatus": status, "canRead": r.permissions(group.resource()).CanRead})
}

func noSuchGroup(id string) *reply {
	return failure(http.StatusNotFound, "Unable to locate group with id '%s'.", id)
}

func (r *call) getStatus() *reply {
	nodes := r.respondents()
	total := loadOf(nodes...)
	running := min(total.generators, 1) // The nodes run copies of one generator.
	runningInQueues, threadsInQueues := r.queueProcessors(nodes)
	status := struct {
		queueDTO
		ActiveThreadCount     int `json:"activeThreadCount"`
		RunningCount          int `json:"runningCount"`
		StoppedCount          int `json:"stoppedCount"`
		ActiveRemotePortCount int `json:"activeRemotePortCount"`
		TerminatedThreadCount int `json:"terminatedThreadCount"`
	}{newQueueDTO(total.queued), total.threads + threadsInQueues, running + runningInQueues, 1 - running, total.remotePorts, total.terminated}
	if len(nodes) == 1 {
		status.Queued = formatCount(status.FlowFilesQueued) + " / " + formatSize(status.BytesQueued)
	}
	return ok(object{"controllerStatus": status})
}

type connectorSnapshot struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	queueDTO
	ActiveThreadCount int    `json:"activeThreadCount"`
	RunStatus         string `json:"runStatus"`
}

func (r *call) connectorSnapshot(connector *component, m *machine) connectorSnapshot {
	snapshot := connectorSnapshot{ID: connector.id, Name: connector.name, queueDTO: newQueueDTO(m.inConnectors[connector.name]), RunStatus: "STOPPED"}
	if r.parts.runningConnectors[connector.name] {
		snapshot.RunStatus = "RUNNING"
	}
	return snapshot
}

func (r *call) getConnectors() *reply {
	connectors := []object{}
	for _, connector := range r.connectors {
		// NiFi does not merge this answer, but passes on that of one node.
		snapshot := r.connectorSnapshot(connector, r.respondents()[0])
		status := object{"id": connector.id, "name": connector.name, "runStatus": snapshot.RunStatus, "aggregateSnapshot": snapshot}
		entity := object{"id": connector.id, "permissions": r.permissions(connector.resource()), "status": status}
		if r.permissions(connector.resource()).CanRead {
			entity["component"] = object{"id": connector.id, "name": connector.name}
		}
		connectors = append(connectors, entity)
	}
	return ok(object{"currentTime": timeOfDay(r.now), "connectors": connectors})
}

type diagnosticsSnapshot struct {
	Content []storageUsage `json:"contentRepositoryStorageUsage"`
}

type storageUsage struct {
	Identifier string `json:"identifier"`
	Free       int64  `json:"freeSpaceBytes"`
	Total      int64  `json:"totalSpaceBytes"`
	Used       int64  `json:"usedSpaceBytes"`
}

func diagnose(nodes ...*machine) diagnosticsSnapshot {
	usage := storageUsage{Identifier: "default"}
	for _, m := range nodes {
		usage.Free += m.config.FreeDisk
		usage.Total += max(diskSize, m.config.FreeDisk)
	}
	usage.Used = usage.Total - usage.Free
	return diagnosticsSnapshot{[]storageUsage{usage}}
}

func (r *call) getDiagnostics() *reply {
	diagnostics := object{"aggregateSnapshot": diagnose(r.respondents()...)}
	if r.nodewise() {
		var nodes []nodeSnapshot[diagnosticsSnapshot]
		for _, m := range r.respondents() {
			nodes = append(nodes, snapshotOf(m, nil, new(diagnose(m))))
		}
		diagnostics["nodeSnapshots"] = nodes
	}
	return ok(object{"systemDiagnostics": diagnostics})
}
