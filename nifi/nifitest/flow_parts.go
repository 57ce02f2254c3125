package nifitest

import (
	"errors"
	"fmt"
	"maps"
	"time"
)

// siteToSiteTimeout is how long NiFi keeps a transaction that is not confirmed.
// It compares whole seconds with its default of 30.
const siteToSiteTimeout = 31 * time.Second

// flowParts are the components that matter to a drain.
type flowParts struct {
	remotePorts       map[*component]bool
	statelessGroups   map[*component]bool
	runningConnectors map[string]bool // by name
	consumer          *component      // named after its type; nil for a funnel
}

func newFlowParts() flowParts {
	return flowParts{remotePorts: map[*component]bool{}, statelessGroups: map[*component]bool{}, runningConnectors: map[string]bool{}}
}

// AddRemoteInputPort adds an input port for site-to-site to a process group, and
// returns its id. See [Node.SendSiteToSite].
func (c *Cluster) AddRemoteInputPort(groupID, name string) (id string, err error) {
	defer c.lock()()
	group := c.processGroup(groupID)
	if group == nil {
		return "", fmt.Errorf("nifitest: no process group has the id %q", groupID)
	}
	port := c.addComponent(group, "input-ports", name)
	c.parts.remotePorts[port] = true
	return port.id, nil
}

// AddStatelessGroup is [Cluster.AddProcessGroup] for a group that runs on the
// stateless engine of NiFi 2. See [Node.BeginTransaction].
func (c *Cluster) AddStatelessGroup(parentID, name string) (id string, err error) {
	defer c.lock()()
	parent := c.processGroup(parentID)
	switch {
	case c.version.isOne():
		return "", fmt.Errorf("nifitest: NiFi %s has no stateless groups", c.config.Version)
	case parent == nil:
		return "", fmt.Errorf("nifitest: no process group has the id %q", parentID)
	}
	group := c.addComponent(parent, "process-groups", name)
	c.parts.statelessGroups[group] = true
	return group.id, nil
}

// SetConsumer makes the FlowFiles of [Node.Enqueue] wait for a stopped processor
// of this type, such as "MergeContent", in a new child of the root group. It
// returns the processor's id. For a consumer that runs, see [Cluster.AddQueue].
func (c *Cluster) SetConsumer(processorType string) (id string) {
	defer c.lock()()
	group := c.addComponent(c.processGroup(c.rootID), "process-groups", "consumer")
	c.parts.consumer = c.addComponent(group, "processors", processorType)
	return c.parts.consumer.id
}

// queueGroup returns the group of the connection that is not a Queue.
func (c *Cluster) queueGroup() *component {
	if c.parts.consumer != nil {
		return c.parts.consumer.group
	}
	return c.processGroup(c.rootID)
}

// SetConnectorRunning starts or stops, on every node, a connector that
// [Node.EnqueueConnector] creates. It is stopped at first. An offload does not stop it.
func (c *Cluster) SetConnectorRunning(name string, running bool) {
	defer c.lock()()
	c.parts.runningConnectors[name] = running
}

// BeginTransaction has a thread take in FlowFiles, and queue them only after
// the duration, as a stateless group does. An offload neither ends the thread
// nor waits for it. If the process exits first, the FlowFiles never arrive.
func (n *Node) BeginTransaction(flowFiles int64, duration time.Duration) {
	defer n.cluster.lock()()
	c, m := n.cluster, n.machine
	m.transactions++
	c.during(m, duration, func() {
		m.transactions--
		c.commit(m, flowFiles)
	})
}

// SendSiteToSite sends FlowFiles to a remote input port, which must exist and
// run. They are queued when confirm is called, even after an offload, and no
// thread shows meanwhile. It reports false if the node has exited since, if 31
// seconds have passed, or if it was called before.
func (n *Node) SendSiteToSite(flowFiles int64) (confirm func() bool, err error) {
	defer n.cluster.lock()()
	c, m := n.cluster, n.machine
	if len(c.parts.remotePorts) == 0 || !m.processing {
		return nil, errors.New("nifitest: no remote input port runs on the node")
	}
	life, expires := m.life, c.now.Add(siteToSiteTimeout)
	return func() bool {
		defer c.lock()()
		open := m.life == life && c.now.Before(expires)
		if open {
			expires = c.now
			c.commit(m, flowFiles)
		}
		return open
	}, nil
}

func (c *Cluster) commit(m *machine, flowFiles int64) {
	m.queued += flowFiles
	c.generated += flowFiles
}

// describeContents adds to the entity of a child group its engine, its counts and its status.
func (r *call) describeContents(group *component, entity object) {
	counts := object{"runningCount": 0, "activeRemotePortCount": 0}
	if ports := len(r.remotePortsIn(group)); ports > 0 {
		counts["publicInputPortCount"] = ports
	}
	maps.Copy(entity, counts)
	snapshot := r.briefSnapshot(group, load{})
	snapshot.Connections = []connectionEntity{}
	entity["status"] = object{"id": group.id, "name": r.visibleName(group), "aggregateSnapshot": snapshot}
	if settings, readable := entity["component"].(object); readable {
		maps.Copy(settings, counts)
		if r.parts.statelessGroups[group] {
			settings["executionEngine"] = "STATELESS"
		}
	}
}

func (r *call) inputPortEntities(group *component) []object {
	entities := []object{}
	for _, port := range group.children {
		if port.kind != "input-ports" {
			continue
		}
		name := r.visibleName(port)
		entity := object{"id": port.id, "permissions": r.permissions(port.resource()), "status": object{
			"id": port.id, "name": name, "aggregateSnapshot": object{"id": port.id, "name": name, "activeThreadCount": 0},
		}}
		settings := object{"id": port.id, "parentGroupId": group.id, "name": port.name}
		if r.parts.remotePorts[port] {
			entity["allowRemoteAccess"], settings["allowRemoteAccess"] = true, true
		}
		if r.permissions(port.resource()).CanRead {
			entity["component"] = settings
		}
		entities = append(entities, entity)
	}
	return entities
}

func (r *call) remotePortsIn(group *component) (ports []*component) {
	for _, child := range group.children {
		if r.parts.remotePorts[child] {
			ports = append(ports, child)
		}
	}
	return ports
}
