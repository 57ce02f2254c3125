package nifitest

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/nifikit/nifikit/nifi"
)

// A Node is a machine that can run NiFi. It keeps its name, address and volume
// across restarts, and outlives its membership.
type Node struct {
	cluster *Cluster
	machine *machine
}

// NodeConfig sets how a node behaves and what is wrong with it. A node begins
// with the defaults filled in, and [Node.Configure] changes them in place.
type NodeConfig struct {
	// Identity is the subject of the node's certificate, by default "CN=" and
	// its name. Without write on /proxy the node joins, but refuses what it
	// must forward. While it is coordinator, every node does.
	Identity string

	// JoinDelay is the time from Start until the node asks to join, by default
	// two seconds.
	JoinDelay time.Duration

	// IngestRate is how many FlowFiles a generator adds per second. An offload
	// stops it, and a reconnect or a restart resumes it. A disconnect does not.
	IngestRate float64

	// OffloadRate is how many FlowFiles an offload moves per second, after a
	// pause of one second. The default is 2,000.
	OffloadRate float64

	// OffloadBlocked blocks the load-balance port: an offload moves nothing
	// and stays OFFLOADING, without an error.
	OffloadBlocked bool

	// ProtocolBlocked blocks the cluster protocol port: the node does not learn
	// that it was disconnected, and orders to offload or reconnect fail.
	ProtocolBlocked bool

	// APIBlocked refuses callers' connections, but not those of other nodes.
	APIBlocked bool

	// LostReports is how many of the next offloads will empty the node but
	// stay OFFLOADING. NiFi 1 also loses the first of a former coordinator.
	LostReports int

	// TerminatedThreads is how many threads were told to end, and have not. The
	// exit of the process sets it to zero.
	TerminatedThreads int

	// RemoteGroupPorts is how many ports of remote process groups transmit. An
	// offload stops them, as it does the generator.
	RemoteGroupPorts int

	// FreeDisk is the free space of the content repository in bytes, by default
	// 50 GiB of 100. It is only reported: an offload ignores it, as NiFi's does.
	FreeDisk int64
}

// NodeStatus is the truth about a node, whatever the API would say.
type NodeStatus struct {
	Name    string `json:"name"`
	ID      string `json:"id"`
	Address string `json:"address"` // host:port, as the cluster lists it
	URL     string `json:"url"`
	Running bool   `json:"running"`
	// State is the one that the cluster lists, or empty if it is no member.
	State       nifi.NodeState `json:"state,omitempty"`
	Coordinator bool           `json:"coordinator"`
	Primary     bool           `json:"primary"`
	FlowFiles   int64          `json:"flowFiles"` // connectors included
}

// Node returns the machine with this host name. A new name fails the test of
// [NewForTest]. In a cluster from [New], it adds a machine as [Cluster.AddNode] does.
func (c *Cluster) Node(name string) *Node {
	defer c.lock()()
	if c.test != nil && c.byName[strings.ToLower(name)] == nil {
		c.test.Helper()
		return &Node{c, c.refuseName(name)}
	}
	return &Node{c, c.machine(name)}
}

// AddNode adds a machine that is stopped, has no flow, and is not a user. If one
// has that host name already, it returns that one.
func (c *Cluster) AddNode(name string) *Node {
	defer c.lock()()
	return &Node{c, c.machine(name)}
}

// Nodes returns the status of every machine, member or not, oldest first.
func (c *Cluster) Nodes() []NodeStatus {
	defer c.lock()()
	statuses := make([]NodeStatus, len(c.machines))
	for i, m := range c.machines {
		statuses[i] = c.status(m)
	}
	return statuses
}

// URLs returns the URL of every machine, member or not, oldest first.
func (c *Cluster) URLs() []string {
	defer c.lock()()
	urls := make([]string, len(c.machines))
	for i, m := range c.machines {
		urls[i] = m.url()
	}
	return urls
}

// Status returns the node's state now.
func (n *Node) Status() NodeStatus {
	defer n.cluster.lock()()
	return n.cluster.status(n.machine)
}

func (c *Cluster) status(m *machine) NodeStatus {
	status := NodeStatus{
		Name: m.name, ID: m.id, Address: m.address, URL: m.url(),
		Running: m.phase != stopped, FlowFiles: m.held(),
	}
	if m.member != nil && !c.config.Standalone {
		status.ID, status.State = m.member.id, nifi.NodeState(m.member.state)
		status.Coordinator, status.Primary = c.coordinator == m, c.primary == m
	}
	return status
}

// Configure changes the node's configuration, with effect from now. The
// function must not call the cluster.
func (n *Node) Configure(change func(*NodeConfig)) {
	defer n.cluster.lock()()
	change(&n.machine.config)
	n.machine.hangUpIfSilent()
}

// Start starts NiFi, unless it is running. The node is starting for its
// JoinDelay, CONNECTING for a second, and then CONNECTED, even if its
// membership had been deleted. A process that is shutting down is killed first.
//
// As in NiFi, a new or wiped machine that starts the cluster alone replaces
// everyone's flow, users and policies with fresh ones.
func (n *Node) Start() error {
	defer n.cluster.lock()()
	if n.machine.unusable != nil {
		return n.machine.unusable
	}
	n.cluster.start(n.machine)
	return nil
}

// Stop is SIGTERM. The API closes at once. The process finishes an offload
// that is under way, then exits, and a member becomes DISCONNECTED.
func (n *Node) Stop() {
	defer n.cluster.lock()()
	n.cluster.stop(n.machine)
}

// Kill is SIGKILL. The cluster goes on listing the node as it was, except that
// CONNECTED times out after 40 seconds. CONNECTING does not, and blocks all
// writes to tenants and policies. A coordinator is replaced after ten seconds.
func (n *Node) Kill() {
	defer n.cluster.lock()()
	n.cluster.kill(n.machine)
}

// Wipe kills the node and destroys its volume. Its FlowFiles are lost. When it
// next starts, it joins under a new id that replaces the old membership.
func (n *Node) Wipe() {
	defer n.cluster.lock()()
	n.cluster.wipe(n.machine)
}

// Elect makes the node the coordinator at once. It must be connected.
func (n *Node) Elect() error {
	defer n.cluster.lock()()
	if n.cluster.config.Standalone || !n.machine.serving() {
		return fmt.Errorf("nifitest: node %q cannot be coordinator: it is not connected to a cluster", n.machine.name)
	}
	n.cluster.appoint(n.machine)
	return nil
}

// AddStaleEntry lists a second, disconnected member at the node's address, and
// returns its id. NiFi keeps such an entry when a node comes back without its
// local state and with another cluster protocol address. It shows in
// [Cluster.Nodes] as a machine that is stopped.
func (n *Node) AddStaleEntry() (id string) {
	defer n.cluster.lock()()
	c, m := n.cluster, n.machine
	stale := &machine{name: m.name + "-stale", host: m.host, port: m.port, address: m.address, id: c.newID()}
	stale.member = &member{id: stale.id, state: disconnected}
	c.machines = append(c.machines, stale)
	return stale.id
}

// Enqueue adds FlowFiles of 1 KiB to the node's queue. They show in its latest
// heartbeat too. A negative number takes some back, as if never generated.
func (n *Node) Enqueue(flowFiles int64) {
	defer n.cluster.lock()()
	m := n.machine
	flowFiles = max(flowFiles, -m.heldIn(nil))
	m.queued += flowFiles
	n.cluster.generated += flowFiles
	if m.member != nil && m.member.heartbeat != nil {
		m.member.heartbeat.queued = m.queued
	}
}

// EnqueueConnector is like Enqueue for the queue of a connector, which it
// creates if the name is new. Connectors need NiFi 2.9. Their FlowFiles stay
// behind in an offload, which is the worst that NiFi does.
func (n *Node) EnqueueConnector(name string, flowFiles int64) error {
	defer n.cluster.lock()()
	c, m := n.cluster, n.machine
	if !c.version.hasConnectors() {
		return fmt.Errorf("nifitest: NiFi %s has no connectors: they need 2.9", c.config.Version)
	}
	if !slices.ContainsFunc(c.connectors, func(connector *component) bool { return connector.name == name }) {
		c.connectors = append(c.connectors, c.addComponent(nil, "connectors", name))
	}
	flowFiles = max(flowFiles, -m.inConnectors[name])
	m.inConnectors[name] += flowFiles
	c.generated += flowFiles
	return nil
}
