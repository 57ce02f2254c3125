package nifi

import (
	"net"
	"slices"
	"strconv"
	"strings"
	"time"
)

type clusterReply struct {
	Cluster struct {
		Nodes []nodeJSON `json:"nodes"`
	} `json:"cluster"`
	date time.Time
}

// check relies on the answering node being a member: no list is ever empty.
func (r *clusterReply) check() error {
	return require(len(r.Cluster.Nodes) > 0 && !slices.ContainsFunc(r.Cluster.Nodes, nodeJSON.incomplete))
}

func (r *clusterReply) setDate(date time.Time) { r.date = date }

func (r *clusterReply) nodes() Nodes {
	zone := serverZone(r.Cluster.Nodes, r.date)
	nodes := make(Nodes, len(r.Cluster.Nodes))
	for i, n := range r.Cluster.Nodes {
		nodes[i] = n.node(zone)
	}
	return nodes
}

type nodeReply struct {
	Node nodeJSON `json:"node"`
}

func (r *nodeReply) check() error { return require(!r.Node.incomplete()) }

type stateChangeJSON struct {
	Node struct {
		NodeID string    `json:"nodeId"`
		Status NodeState `json:"status"`
	} `json:"node"`
}

// nodeRefJSON is how every per-node entry names its node.
type nodeRefJSON struct {
	NodeID  string `json:"nodeId"`
	Address string `json:"address"`
	APIPort int    `json:"apiPort"`
}

func (n nodeRefJSON) hostPort() string {
	return net.JoinHostPort(strings.Trim(n.Address, "[]"), strconv.Itoa(n.APIPort))
}

type nodeJSON struct {
	nodeRefJSON
	Status          NodeState `json:"status"`
	Roles           []string  `json:"roles"`
	Heartbeat       string    `json:"heartbeat"`
	NodeStartTime   string    `json:"nodeStartTime"`
	Queued          string    `json:"queued"`
	FlowFilesQueued *int64    `json:"flowFilesQueued"`
	BytesQueued     int64     `json:"bytesQueued"`
	Events          []struct {
		Timestamp string `json:"timestamp"`
		Message   string `json:"message"`
	} `json:"events"`
}

func (n nodeJSON) incomplete() bool { return n.NodeID == "" || n.Status == "" }

func (n nodeJSON) node(z zone) Node {
	node := Node{
		ID: n.NodeID, Address: n.hostPort(), State: n.Status,
		Coordinator: slices.Contains(n.Roles, "Cluster Coordinator"),
		Primary:     slices.Contains(n.Roles, "Primary Node"),
		Heartbeat:   z.parse(n.Heartbeat), Started: z.parse(n.NodeStartTime),
		Queued: parseQueued(n.Queued),
	}
	if n.FlowFilesQueued != nil {
		node.Queued = &Queue{FlowFiles: *n.FlowFilesQueued, Bytes: n.BytesQueued}
	}
	for _, e := range n.Events {
		node.Events = append(node.Events, NodeEvent{Time: z.parse(e.Timestamp), Kind: eventKind(e.Message), Message: e.Message})
	}
	return node
}
