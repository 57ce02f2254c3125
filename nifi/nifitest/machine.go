package nifitest

import (
	"fmt"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	flowFileSize = 1 << 10
	diskSize     = 100 << 30
)

// A phase is what a node believes about itself. The coordinator's view of it is
// a member, and the two disagree whenever news is on its way.
type phase int

const (
	stopped     phase = iota
	starting          // serves the API, but has no flow yet
	attached          // believes that it is in the cluster
	detached          // knows that it is not
	reattaching       // forwards requests again, but does not yet say that it is connected
)

type machine struct {
	name, host, address string
	port                int
	config              NodeConfig
	unusable            error     // why it can never start
	listener            *listener // nil in memory
	member              *member   // the entry for this address, if there is one

	// The volume.
	id           string
	hasFlow      bool
	queued       int64 // in all connections
	parts        map[*Queue]*queuePart
	inConnectors map[string]int64
	ownTenants   *tenancy // its copy while it misses the cluster's writes
	tokens       map[string]*token

	// The process.
	phase        phase
	life         int // counts exits, to cancel what an earlier process had planned
	started      time.Time
	processing   bool
	offloading   bool
	exiting      bool
	deaf         bool  // will not notice that its next offload should be reported
	dealt        int64 // FlowFiles sent in this offload
	ingested     meter
	transactions int // threads that will queue what they hold
}

var hostPattern = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_.-]*$`)

// machine returns the machine with this name, adding it if need be.
func (c *Cluster) machine(name string) *machine {
	if m := c.byName[strings.ToLower(name)]; m != nil {
		return m
	}
	m := c.newMachine(name)
	switch {
	case !hostPattern.MatchString(name):
		m.unusable = fmt.Errorf("nifitest: %q is not a host name", name)
	case c.config.Standalone && len(c.machines) > 0:
		m.unusable = fmt.Errorf("nifitest: node %q cannot join a standalone NiFi", name)
	case c.loopback != nil:
		m.unusable = c.loopback.listen(c, m)
	}
	if m.unusable != nil {
		return m
	}
	m.address = net.JoinHostPort(m.host, strconv.Itoa(m.port))
	c.machines = append(c.machines, m)
	c.byName[strings.ToLower(name)], c.byAddress[strings.ToLower(m.address)] = m, m
	return m
}

func (c *Cluster) newMachine(name string) *machine {
	return &machine{
		name: name, host: name, port: 8443, id: c.newID(),
		inConnectors: map[string]int64{}, tokens: map[string]*token{},
		config: NodeConfig{Identity: "CN=" + name, JoinDelay: 2 * time.Second, OffloadRate: 2000, FreeDisk: diskSize / 2},
	}
}

func (m *machine) url() string { return "https://" + m.address }

func (m *machine) held() int64 {
	total := m.queued
	for _, flowFiles := range m.inConnectors {
		total += flowFiles
	}
	return total
}

func (m *machine) listedAs(states ...state) bool {
	return m.member != nil && slices.Contains(states, m.member.state)
}

// forwards reports whether the node passes requests on to the cluster.
func (m *machine) forwards() bool { return m.phase == attached || m.phase == reattaching }

// serving reports whether the node is listed as connected, and really is.
func (m *machine) serving() bool { return m.phase == attached && m.listedAs(connected) }

// answers reports whether callers can reach the node's API.
func (m *machine) answers() bool { return m.phase != stopped && !m.exiting && !m.config.APIBlocked }

// takesOrders reports whether the coordinator can reach the node with this id.
func (m *machine) takesOrders(id string) bool {
	return m.id == id && m.phase != stopped && m.phase != starting && !m.config.ProtocolBlocked
}

func (m *machine) hangUpIfSilent() {
	if m.listener != nil && !m.answers() {
		m.listener.hangUp()
	}
}

// during schedules something that happens only if the process still lives then.
func (c *Cluster) during(m *machine, delay time.Duration, run func()) {
	life := m.life
	c.after(delay, func() {
		if m.life == life {
			run()
		}
	})
}

func (c *Cluster) start(m *machine) {
	if m.exiting {
		c.kill(m)
	}
	if m.phase != stopped {
		return
	}
	m.phase, m.started, m.ownTenants = starting, c.now, nil
	c.during(m, m.config.JoinDelay, func() { c.join(m) })
}

// join asks the coordinator for admission, or else starts the cluster.
func (c *Cluster) join(m *machine) {
	awaitsCoordinator := c.vacant && !c.config.Standalone
	awaitsBetterFlow := c.coordinator == nil && c.yieldsElection(m)
	if awaitsCoordinator || awaitsBetterFlow {
		c.during(m, time.Second, func() { c.join(m) })
		return
	}
	if c.coordinator == nil && !m.hasFlow && c.rootIsTaken {
		c.seed([]*machine{m})
	}
	joinsCluster := c.coordinator != nil
	c.enlist(m)
	if deleted := c.deletedQueuesOn(m); joinsCluster && len(deleted) > 0 {
		c.refuseFlow(m, deleted[0])
		return
	}
	c.awaitConnection(m)
}

// yieldsElection reports whether a better flow than m's is about to be offered.
func (c *Cluster) yieldsElection(m *machine) bool {
	return !m.hasFlow && slices.ContainsFunc(c.machines, func(other *machine) bool {
		return other.hasFlow && other.phase == starting
	})
}

func (c *Cluster) stop(m *machine) {
	if m.phase == stopped {
		return
	}
	if m.offloading {
		m.exiting = true
		m.hangUpIfSilent()
		return
	}
	if m.phase == starting {
		c.kill(m) // It has nobody to say goodbye to.
		return
	}
	c.exit(m)
	if m.member != nil {
		c.reported(m, disconnected, "Node was Shutdown")
	}
	if c.coordinator == m {
		c.vacate(handoverDelay)
	}
}

func (c *Cluster) kill(m *machine) {
	if m.phase == stopped {
		return
	}
	heartbeating := m.forwards()
	c.exit(m)
	if heartbeating {
		c.expectHeartbeat(m)
	}
	if c.coordinator == m && !c.coordinatorDead {
		c.coordinatorDead = true
		c.vacate(sessionTimeout)
	}
}

func (c *Cluster) exit(m *machine) {
	c.setProcessing(m, false)
	m.life++
	for _, part := range m.parts {
		part.recent = nil
	}
	m.transactions, m.config.TerminatedThreads = 0, 0
	m.phase, m.offloading, m.exiting, m.deaf = stopped, false, false, false
	m.hangUpIfSilent()
}

func (c *Cluster) wipe(m *machine) {
	c.kill(m)
	c.lost += m.held()
	m.id, m.hasFlow, m.queued = c.newID(), false, 0
	clear(m.parts)
	clear(m.inConnectors)
	clear(m.tokens)
}
