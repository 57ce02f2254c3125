package nifitest

import (
	"fmt"
	"net/http"
	"slices"
	"time"
)

// A state is how the coordinator lists a member.
type state string

const (
	connecting   state = "CONNECTING"
	connected    state = "CONNECTED"
	disconnected state = "DISCONNECTED"
	offloading   state = "OFFLOADING"
	offloaded    state = "OFFLOADED"
)

const eventsKept = 32

// A member is an entry in the cluster's list.
type member struct {
	id        string
	state     state
	heartbeat *heartbeat
	joins     int     // counts attempts to connect, so that only the latest completes
	untold    string  // why it was disconnected, until it has been told
	events    []event // the coordinator's, newest first
	overheard []event // the other nodes', which a new coordinator would show
}

func newMember(m *machine) *member { return &member{id: m.id, state: "[Unknown Node]"} }

type heartbeat struct {
	at, started time.Time
	queued      int64
	threads     int
}

type event struct {
	Timestamp string `json:"timestamp"`
	Category  string `json:"category"`
	Message   string `json:"message"`
}

func (c *Cluster) prepend(events []event, category, message string) []event {
	return slices.Insert(events[:min(len(events), eventsKept-1)], 0, event{timestamp(c.now), category, message})
}

func (c *Cluster) note(m *machine, message string) {
	m.member.events = c.prepend(m.member.events, "INFO", message)
}

// setState changes the list, and returns how the other nodes put it.
func (c *Cluster) setState(m *machine, to state, reason string) (summary string) {
	from := m.member.state
	if from == to {
		return ""
	}
	m.member.state = to
	if from == connected && m.ownTenants == nil && m.phase != starting {
		m.ownTenants = c.tenants.share()
	}
	if to != connected && c.primary == m {
		c.primary = c.firstServing()
	}
	summary = fmt.Sprintf("Node Status changed from %s to %s", from, to)
	if reason != "" {
		summary += " due to " + reason
	}
	m.member.overheard = c.prepend(m.member.overheard, "INFO", summary)
	return summary
}

// reported records a change that the node announced itself.
func (c *Cluster) reported(m *machine, to state, reason string) {
	if summary := c.setState(m, to, reason); summary != "" {
		c.note(m, summary)
	}
}

// enlist admits a node that has started.
func (c *Cluster) enlist(m *machine) {
	kind := "existing"
	if m.member == nil || m.member.id != m.id {
		kind, m.member = "new", newMember(m)
	}
	c.setState(m, connecting, "")
	c.note(m, "Connection requested from "+kind+" node. Setting status to connecting.")
	m.phase, m.ownTenants, m.member.untold = attached, nil, ""
	m.hasFlow, c.rootIsTaken = true, true
	if c.coordinator == nil {
		c.appoint(m)
	}
}

func (c *Cluster) awaitConnection(m *machine) {
	entry := m.member
	entry.joins++
	attempt := entry.joins
	c.during(m, connectDelay, func() {
		if m.member == entry && entry.joins == attempt && entry.state == connecting {
			c.finishJoin(m)
		}
	})
}

func (c *Cluster) finishJoin(m *machine) {
	c.setState(m, connected, "")
	c.note(m, "Received first heartbeat from connecting node. Node connected.")
	m.phase, m.ownTenants, m.deaf = attached, nil, false
	m.inheritFlow()
	c.setProcessing(m, true)
	c.beat(m)
	if c.primary == nil {
		c.primary = m
	}
	if c.coordinator == nil {
		c.appoint(m)
	}
}

func (c *Cluster) beat(m *machine) {
	c.ingest(m)
	m.member.heartbeat = &heartbeat{at: c.now, started: m.started, queued: m.queued, threads: m.threads()}
}

// heartbeats refreshes the coordinator's figures. Those of a node that left
// linger until now.
func (c *Cluster) heartbeats() {
	for _, m := range c.machines {
		switch {
		case m.serving():
			c.beat(m)
		case m.member != nil && m.member.state != connected:
			m.member.heartbeat = nil
		}
	}
}

// expectHeartbeat disconnects a node that died, unless it is back in time. NiFi
// watches only CONNECTED nodes, so one that died while CONNECTING stays so.
func (c *Cluster) expectHeartbeat(m *machine) {
	entry := m.member
	if entry == nil {
		return
	}
	attempt := entry.joins
	c.after(heartbeatTimeout, func() {
		if m.member != entry || entry.joins != attempt || entry.state != connected {
			return
		}
		const reason = "Have not received a heartbeat from node in 40 seconds"
		c.setState(m, disconnected, reason)
		entry.events = c.prepend(entry.events, "WARNING", "Node disconnected from cluster due to "+reason)
	})
}

func (c *Cluster) disconnect(m *machine, user string) *reply {
	if m.listedAs(connected) && len(c.listed(connected)) == 1 {
		return failure(http.StatusConflict, "Cannot disconnect node %s because it is the only node currently connected", m.address)
	}
	c.expel(m, "User "+user+" requested that node be disconnected from cluster")
	return nil
}

// expel changes the list at once, and tells the node afterwards.
func (c *Cluster) expel(m *machine, reason string) {
	entry := m.member
	c.setState(m, disconnected, reason)
	c.note(m, "Disconnection requested due to "+reason)
	entry.untold = reason
	if c.coordinator == m && !c.vacant {
		m.deaf = c.version.isOne()
		c.vacate(handoverDelay)
	}
	var notify func()
	notify = func() {
		switch {
		case entry.untold == "" || m.phase == stopped || m.phase == starting:
		case m.takesOrders(entry.id):
			c.tell(m, entry)
		default:
			c.during(m, noticeDelay, notify)
		}
	}
	c.during(m, noticeDelay, notify)
}

// tell lets a node know that it is out of the cluster.
func (c *Cluster) tell(m *machine, entry *member) {
	m.phase = detached
	if entry.untold != "" {
		entry.events = c.prepend(entry.events, "INFO", "Node disconnected due to "+entry.untold)
		entry.untold = ""
	}
}

// order tries to reach a node, as long as the order is wanted. The attempts end
// with the coordinator's process.
func (c *Cluster) order(m *machine, wanted func() bool, delivered, failed func()) {
	id, sender := m.member.id, c.coordinator
	var attempt func(int)
	attempt = func(n int) {
		switch {
		case !wanted():
		case n == orderAttempts:
			failed()
		case m.takesOrders(id):
			delivered()
		default:
			c.during(sender, orderInterval, func() { attempt(n + 1) })
		}
	}
	c.during(sender, orderDelay, func() { attempt(0) })
}

func (c *Cluster) reconnect(m *machine, user string) {
	entry := m.member
	c.note(m, "Requesting that node connect to cluster on behalf of "+user)
	c.setState(m, connecting, "")
	entry.untold = ""
	wanted := func() bool { return m.member == entry && entry.state == connecting }
	var comply func()
	comply = func() {
		switch {
		case !wanted():
		case m.offloading: // It holds the lock that reconnecting needs.
			c.during(m, time.Second, comply)
		case m.ownTenants != nil && !m.ownTenants.sameFiles(c.tenants):
			c.during(m, connectDelay, func() {
				if wanted() {
					m.phase = detached
					c.reported(m, disconnected, "Proposed Authorizer is not inheritable by the Flow Controller "+
						"because NiFi has already started the dataflow and Authorizer has differences: "+
						"Proposed Authorizations do not match current Authorizations: "+
						"Proposed fingerprint is not inheritable because the current access policies is not empty.")
				}
			})
		default:
			if m.phase == detached {
				m.phase = reattaching
			}
			c.awaitConnection(m)
		}
	}
	c.order(m, wanted, comply, func() {
		c.expel(m, "Attempted to request that node reconnect to cluster but could not communicate with node")
	})
}

func (c *Cluster) listed(s state) []*machine {
	var found []*machine
	for _, m := range c.machines {
		if m.listedAs(s) {
			found = append(found, m)
		}
	}
	return found
}

func (c *Cluster) memberByID(id string) *machine {
	for _, m := range c.machines {
		if m.member != nil && m.member.id == id {
			return m
		}
	}
	return nil
}

// deadPeer returns a node that is listed as connected, but is not.
func (c *Cluster) deadPeer() *machine {
	for _, m := range c.machines {
		if m.listedAs(connected) && !m.serving() {
			return m
		}
	}
	return nil
}
