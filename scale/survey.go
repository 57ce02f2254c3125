package scale

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/nifikit/nifikit/drain"
	"github.com/nifikit/nifikit/nifi"
)

// A node joins what the caller, the provider and NiFi say about one machine.
type node struct {
	Instance           // Stopped if the provider does not list it
	wanted   bool      // by the caller
	listed   bool      // by the provider
	member   nifi.Node // zero if NiFi does not list it
	detached bool      // the node says that it is disconnected; asked only in an outage
	*record
}

func (n *node) isMember() bool  { return n.member.ID != "" }
func (n *node) connected() bool { return n.member.State == nifi.Connected }

// inCluster reports whether the node takes data, or is about to.
func (n *node) inCluster() bool { return n.member.State.InCluster() }

// offloaded reports whether an offload has begun on the node, or ended.
func (n *node) offloaded() bool {
	return n.member.State == nifi.Offloading || n.member.State == nifi.Offloaded
}

// A key identifies a node between steps: by its instance, or else by its id.
type key struct{ name, id string }

func (n *node) key() key {
	if n.wanted || n.listed {
		return key{name: n.Name}
	}
	return key{id: n.member.ID}
}

// target pins the member, or the one that the process last was.
func (n *node) target() drain.Target {
	return drain.Target{ID: n.memberID, Address: cmp.Or(n.member.Address, n.Address)}
}

// A survey is one reading of the provider and the cluster: everything that a
// decision depends on.
type survey struct {
	now   time.Time
	opts  Options
	nodes []*node // ordered by name

	// outage is why the members could not be listed, or nil.
	outage error
	// outageDuration is how long the outage has lasted.
	outageDuration time.Duration
	// listMatchesCluster is set if an instance in the provider's list is a member. An empty
	// list, or another cluster's, would make every member look like a ghost.
	listMatchesCluster bool
	// connected counts all connected members, and connectedOutOfScope those that
	// Options.Scope excludes.
	connected, connectedOutOfScope int
	// flowKept is set if an instance has the flow.
	flowKept bool
	// mayBootstrap is set if there is no sign of a flow that could be erased.
	mayBootstrap bool
	// version is NiFi's, if a rescue depends on it and it could be read.
	version *nifi.Version
}

// newSurvey joins the three lists. The nodes have no records yet.
func newSurvey(wanted, listed []Instance, members nifi.Nodes, opts Options) *survey {
	s := &survey{opts: opts, nodes: joinInstances(wanted, listed)}
	owners := ownersByAddress(s.nodes)
	// Where NiFi lists an address twice, the instance is the connected one.
	members = slices.Clone(members)
	slices.SortStableFunc(members, func(a, b nifi.Node) int {
		return trueFirst(a.State == nifi.Connected, b.State == nifi.Connected)
	})
	for _, member := range members {
		s.place(member, owners[addressKey(member.Address)])
	}
	s.flowKept = slices.ContainsFunc(listed, func(i Instance) bool { return i.HasFlow })
	s.nodes = slices.DeleteFunc(s.nodes, func(n *node) bool { return !n.wanted && n.State == Stopped && !n.isMember() && !n.MayHoldData })
	slices.SortStableFunc(s.nodes, func(a, b *node) int { return strings.Compare(a.Name, b.Name) })
	return s
}

func (s *survey) place(member nifi.Node, owner *node) {
	if member.State == nifi.Connected {
		s.connected++
	}
	switch {
	case owner != nil && !owner.isMember():
		owner.member = member
		s.listMatchesCluster = s.listMatchesCluster || owner.listed
	case s.opts.Scope == nil || s.opts.Scope(member.Address):
		instance := Instance{Name: member.Address, Address: member.Address, State: Stopped}
		s.nodes = append(s.nodes, &node{Instance: instance, member: member})
	case member.State == nifi.Connected:
		s.connectedOutOfScope++
	}
}

func joinInstances(wanted, listed []Instance) []*node {
	nodes := make([]*node, 0, max(len(wanted), len(listed)))
	byName := make(map[string]*node, len(listed))
	for _, instance := range listed {
		n := &node{Instance: instance, listed: true}
		nodes, byName[n.Name] = append(nodes, n), n
	}
	for _, instance := range wanted {
		n := byName[instance.Name]
		if n == nil {
			n = &node{Instance: Instance{Name: instance.Name, State: Stopped}}
			nodes = append(nodes, n)
		}
		n.wanted = true
		n.Address = cmp.Or(n.Address, instance.Address)
		n.Identity = cmp.Or(instance.Identity, n.Identity)
	}
	return nodes
}

// ownersByAddress gives a reused address to the instance that runs there, or
// else to the one that will.
func ownersByAddress(nodes []*node) map[string]*node {
	owners := make(map[string]*node, len(nodes))
	for _, n := range nodes {
		rival := owners[addressKey(n.Address)]
		if rival == nil || cmp.Or(trueFirst(n.running(), rival.running()), trueFirst(n.wanted, rival.wanted)) < 0 {
			owners[addressKey(n.Address)] = n
		}
	}
	return owners
}

// age returns the time since t, which is very long if t is zero.
func (s *survey) age(t time.Time) time.Duration { return s.now.Sub(t) }

// trueFirst orders true before false.
func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	default:
		return 1
	}
}
