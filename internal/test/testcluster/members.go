package testcluster

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strconv"
	"testing"
)

const (
	connected    = "CONNECTED"
	connecting   = "CONNECTING"
	disconnected = "DISCONNECTED"
)

// endpoint is how NiFi's answers name a node.
type endpoint struct {
	ID      string `json:"nodeId"`
	Host    string `json:"address"`
	APIPort int    `json:"apiPort"`
}

func (e endpoint) address() string { return net.JoinHostPort(e.Host, strconv.Itoa(e.APIPort)) }

// member is an entry in the cluster's list of nodes.
type member struct {
	endpoint
	Status string   `json:"status"`
	Roles  []string `json:"roles"`
}

// memberOf returns n's entry, or the zero member if it has none.
func memberOf(members []member, n *Node) member {
	for _, m := range members {
		if m.address() == n.Address {
			return m
		}
	}
	return member{}
}

func (n *Node) members() ([]member, error) {
	var answer struct {
		Cluster struct {
			Nodes []member `json:"nodes"`
		} `json:"cluster"`
	}
	err := n.call(http.MethodGet, "/controller/cluster", nil, &answer)
	return answer.Cluster.Nodes, err
}

// locate returns the list of members, and a node that it shows as connected.
// The node's own word would not do: it learns late of its disconnection.
func (c *Cluster) locate() (*Node, []member, error) {
	problem := errors.New("no node is running")
	for _, n := range c.allNodes() {
		if !n.Running() {
			continue
		}
		if c.opts.Standalone {
			return n, nil, nil
		}
		members, err := n.members()
		if status := memberOf(members, n).Status; err == nil && status != connected {
			err = fmt.Errorf("it is listed as %q", status)
		}
		if err == nil {
			return n, members, nil
		}
		problem = fmt.Errorf("no node is connected, and of %s: %s", n, err.Error()) // one node's refusal is not the cluster's
	}
	return nil, nil, problem
}

func (c *Cluster) connectedNode() (*Node, error) {
	n, _, err := c.locate()
	return n, err
}

// awaitMembers waits until the list of members can be read and satisfies accept.
func (c *Cluster) awaitMembers(tb testing.TB, what string, accept func([]member) bool) {
	tb.Helper()
	check(tb, c.await(what, nil, func() error {
		_, members, err := c.locate()
		if err == nil && !accept(members) {
			err = fmt.Errorf("the members are %v", members)
		}
		return err
	}))
}

func (n *Node) member(tb testing.TB) (m member) {
	tb.Helper()
	n.cluster.awaitMembers(tb, "the list of nodes", func(members []member) bool {
		m = memberOf(members, n)
		return true
	})
	return m
}

// ID returns the id under which the cluster lists the node, or "" if it does not.
func (n *Node) ID(tb testing.TB) string {
	tb.Helper()
	return n.member(tb).ID
}

// Status returns how the cluster lists the node, such as "CONNECTED", or "" if
// it does not.
func (n *Node) Status(tb testing.TB) string {
	tb.Helper()
	return n.member(tb).Status
}

// WaitStatus waits until [Node.Status] is status.
func (n *Node) WaitStatus(tb testing.TB, status string) {
	tb.Helper()
	n.cluster.awaitMembers(tb, fmt.Sprintf("%s to be %q", n, status), func(members []member) bool {
		return memberOf(members, n).Status == status
	})
}

// SetStatus asks for "DISCONNECTING", "OFFLOADING" or "CONNECTING", and does not
// wait for the outcome.
func (n *Node) SetStatus(tb testing.TB, status string) {
	tb.Helper()
	id := n.ID(tb)
	if id == "" {
		tb.Fatalf("testcluster: the cluster does not list %s", n)
	}
	check(tb, n.cluster.await(status, nil, func() error { return n.cluster.setStatus(id, status) }))
}

func (c *Cluster) setStatus(id, status string) error {
	return c.call(http.MethodPut, "/controller/cluster/nodes/"+id, object{"node": object{"nodeId": id, "status": status}}, nil)
}

// Coordinator waits until a running, connected node is the coordinator, and
// returns it.
func (c *Cluster) Coordinator(tb testing.TB) (coordinator *Node) {
	tb.Helper()
	c.awaitMembers(tb, "a coordinator", func(members []member) bool {
		for _, m := range members {
			if m.Status == connected && slices.Contains(m.Roles, "Cluster Coordinator") {
				coordinator = c.nodeAt(m.address())
				return coordinator != nil && coordinator.Running()
			}
		}
		return false
	})
	return coordinator
}

// Followers returns the original nodes but for the coordinator.
func (c *Cluster) Followers(tb testing.TB) []*Node {
	tb.Helper()
	coordinator := c.Coordinator(tb)
	return slices.DeleteFunc(slices.Clone(c.Nodes), func(n *Node) bool { return n == coordinator })
}

// WaitConnected waits until the nodes, by default the original ones, have joined
// the cluster and take part in its requests. A standalone node must have loaded
// its flow.
func (c *Cluster) WaitConnected(tb testing.TB, nodes ...*Node) {
	tb.Helper()
	if len(nodes) == 0 {
		nodes = c.Nodes
	}
	check(tb, c.waitConnected(nodes))
}

func (c *Cluster) waitConnected(nodes []*Node) error {
	return c.await("the nodes to connect", nodes, func() error { return c.verifyConnected(nodes) })
}

// verifyConnected asks each node for the cluster's status, which succeeds only
// once the node has joined and knows who else has.
func (c *Cluster) verifyConnected(nodes []*Node) error {
	for _, asked := range nodes {
		holdings, err := asked.holdings("root")
		if err != nil {
			return err
		}
		if c.opts.Standalone {
			continue
		}
		members, err := asked.members()
		if err != nil {
			return err
		}
		for _, n := range nodes {
			if _, counted := holdings[n.Name]; !counted || memberOf(members, n).Status != connected {
				return fmt.Errorf("%s does not count %s as connected: the members are %v", asked, n, members)
			}
		}
	}
	return nil
}
