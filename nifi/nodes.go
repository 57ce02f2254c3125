package nifi

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"
)

// NodeState is a member's state as the coordinator records it. The set is
// open: a later NiFi may add states.
type NodeState string

// The states of a member.
const (
	Connecting    NodeState = "CONNECTING"
	Connected     NodeState = "CONNECTED"
	Disconnecting NodeState = "DISCONNECTING"
	Disconnected  NodeState = "DISCONNECTED"
	Offloading    NodeState = "OFFLOADING"
	Offloaded     NodeState = "OFFLOADED"
)

// InCluster reports whether the member is connected or connecting. A member in
// any other state gets no changes to the flow, tenants or policies.
func (s NodeState) InCluster() bool { return s == Connected || s == Connecting }

// Node is a member of a cluster, as the coordinator sees it. [Connected] does
// not prove that the process is alive: it takes missed heartbeats to notice.
//
// NiFi prints times in its own zone. A time is zero where it is missing, or
// where that zone cannot be worked out.
type Node struct {
	// ID changes when the node loses its local state.
	ID string `json:"id"`
	// Address is the host:port of the node's API, as the node advertises it.
	Address string    `json:"address"`
	State   NodeState `json:"state"`
	// Coordinator and Primary are the node's roles.
	Coordinator bool `json:"coordinator"`
	Primary     bool `json:"primary"`
	// Heartbeat is when the coordinator last heard from the node.
	Heartbeat time.Time `json:"heartbeat,omitzero"`
	// Started is when the node's process started.
	Started time.Time `json:"started,omitzero"`
	// Queued is what the last heartbeat reported, or nil if unknown. It is no
	// evidence that a node is empty: use [Client.Backlog]. NiFi 1.x rounds Bytes.
	Queued *Queue `json:"queued,omitempty"`
	// Events are the node's last few, newest first. A new State can show before
	// the event that explains it, and a new coordinator knows only some events.
	Events []NodeEvent `json:"events,omitempty"`
}

// Queue is an amount of queued data.
type Queue struct {
	FlowFiles int64 `json:"flowFiles"`
	Bytes     int64 `json:"bytes"`
}

// Host returns Address without the port.
func (n Node) Host() string {
	host, _, err := net.SplitHostPort(n.Address)
	if err != nil {
		return n.Address
	}
	return host
}

// Nodes are the members of a cluster.
type Nodes []Node

// Nodes lists all members, connected or not, ordered by address. This list is
// the only evidence that a node is not a member.
//
// Endpoint: GET /controller/cluster. Needs read on /controller.
func (c *Client) Nodes(ctx context.Context) (Nodes, error) {
	var reply clusterReply
	if err := c.do(ctx, nodesRequest(), &reply); err != nil {
		return nil, fmt.Errorf("list nodes: %w", err)
	}
	nodes := reply.nodes()
	slices.SortFunc(nodes, func(a, b Node) int { return strings.Compare(a.Address, b.Address) })
	c.endpoints.learn(nodes)
	return nodes, nil
}

func nodesRequest() request {
	return get("/controller/cluster", "read on /controller").withScope(clusterOnly)
}

// PingNode has the cluster pass one request on to a connected member, which
// shows whether it is alive however seldom it sends a heartbeat. It is not
// retried. The error matches [ErrUnavailable] if the cluster cannot reach it.
//
// Endpoint: GET /flow/process-groups/root/status. Needs read on /flow.
func (c *Client) PingNode(ctx context.Context, id string) error {
	req := rootStatusRequest().withQuery(url.Values{"clusterNodeId": {id}})
	failures, err := c.round(ctx, req, nil, probeTimeout)
	if err := cmp.Or(err, joinFailures(failures)); err != nil {
		return fmt.Errorf("ping node %q: %w", id, err)
	}
	return nil
}

// Find returns the node with this id, host:port, host or first DNS label,
// tried in that order. Host names match in any case. The error matches
// [ErrNotFound] or [ErrAmbiguous]; an empty name matches nothing.
func (nodes Nodes) Find(name string) (Node, error) {
	for _, key := range []func(Node) string{
		func(n Node) string { return n.ID },
		func(n Node) string { return n.Address },
		Node.Host,
		Node.firstLabel,
	} {
		var found Nodes
		for _, node := range nodes {
			if name != "" && strings.EqualFold(key(node), name) {
				found = append(found, node)
			}
		}
		if len(found) == 1 {
			return found[0], nil
		}
		if len(found) > 1 && strings.EqualFold(found[0].Address, found[1].Address) {
			return Node{}, fmt.Errorf("node %q: %w: members %q (%s) and %q (%s) both advertise %q; give the id",
				name, ErrAmbiguous, found[0].ID, found[0].State, found[1].ID, found[1].State, found[0].Address)
		}
		if len(found) > 1 {
			return Node{}, fmt.Errorf("node %q: %w: it fits %q and %q; give host:port or the id",
				name, ErrAmbiguous, found[0].Address, found[1].Address)
		}
	}
	return Node{}, fmt.Errorf("node %q: %w among %d members", name, ErrNotFound, len(nodes))
}

func (n Node) firstLabel() string {
	if _, err := netip.ParseAddr(n.Host()); err == nil {
		return ""
	}
	label, _, _ := strings.Cut(n.Host(), ".")
	return label
}

var hostPort = regexp.MustCompile(`^([\w.-]+|\[[0-9A-Fa-f:.]+\]):\d{1,5}$`)

func isHostPort(address string) bool { return hostPort.MatchString(address) }
