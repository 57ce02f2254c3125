package nifi

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
)

// ActivityPeriod is the time over which NiFi sums up what a node has done. The
// sums start at zero with the process, and old work drops out of them second by
// second, so two readings do not subtract like counters.
const ActivityPeriod = 5 * time.Minute

// NodeActivity is what one node holds, and has done in the last [ActivityPeriod].
// Where the caller may not read something, its id stands in for its name.
type NodeActivity struct {
	NodeID  string `json:"nodeId"`
	Address string `json:"address"`
	// Queue counts the root group and all below it, but no connectors.
	Queue
	// Components are the processors and ports, by id. NiFi gives no status for funnels.
	Components map[string]ComponentActivity `json:"components"`
	// Connections are by id. [Client.Wiring] says what each connects.
	Connections map[string]ConnectionActivity `json:"connections"`
}

// ComponentActivity is what a processor or a port does on one node.
type ComponentActivity struct {
	Name string `json:"name"`
	// Running is false if it is stopped, disabled or invalid.
	Running bool `json:"running"`
	// PrimaryOnly is true for a processor that runs only on the primary node.
	PrimaryOnly bool `json:"primaryOnly,omitempty"`
	// Busy sums up the wall time of a processor's tasks, waiting included. A task
	// counts once it has ended. It is zero for a port.
	Busy time.Duration `json:"busy"`
	// ActiveThreads counts the tasks under way.
	ActiveThreads int `json:"activeThreads"`
}

// ConnectionActivity is the state of a connection on one node.
type ConnectionActivity struct {
	// Path names its process group, from below the root group down.
	Path []string `json:"path,omitempty"`
	// Source and Destination are the names of its ends.
	Source      string `json:"source"`
	Destination string `json:"destination"`
	// Queue includes what a task has taken and not committed, and what waits to be
	// sent to another node.
	Queue
	// In counts the FlowFiles that the source put in on this node, and Out those
	// that the destination took. Load balancing counts in neither.
	In  int64 `json:"in"`
	Out int64 `json:"out"`
	// BackPressure is how close it is to its limit, from 0 to 100 percent.
	BackPressure int `json:"backPressure"`
	// Available is true if the destination could take a FlowFile now: one is
	// waiting on this node, and is not penalized.
	Available bool `json:"available"`
	// Balanced is true if it has a load balancing strategy. Before 2.6 NiFi does
	// not say, and it is always false.
	Balanced bool `json:"balanced,omitempty"`
}

// Activity reads the whole flow's figures for each connected node, ordered by
// address. It is unavailable while a dead node is still listed as connected.
//
// Endpoint: GET /flow/process-groups/root/status. Needs read on /flow.
func (c *Client) Activity(ctx context.Context) ([]NodeActivity, error) {
	var reply activityReply
	if err := c.do(ctx, rootStatusRequest("nodewise", "recursive").withScope(clusterOnly), &reply); err != nil {
		return nil, fmt.Errorf("read the flow's activity: %w", err)
	}
	var nodes []NodeActivity
	for _, n := range reply.Status.Nodes {
		node := NodeActivity{
			NodeID: n.NodeID, Address: n.hostPort(), Queue: Queue{FlowFiles: *n.Root.FlowFilesQueued, Bytes: n.Root.BytesQueued},
			Components: map[string]ComponentActivity{}, Connections: map[string]ConnectionActivity{},
		}
		node.add(n.Root, nil)
		nodes = append(nodes, node)
	}
	slices.SortFunc(nodes, func(a, b NodeActivity) int { return strings.Compare(a.Address, b.Address) })
	return nodes, nil
}

// add takes in a process group and all below it.
func (n NodeActivity) add(group groupActivityJSON, path []string) {
	for _, entry := range group.Processors {
		n.Components[entry.Snapshot.ID] = entry.Snapshot.activity()
	}
	for _, entry := range slices.Concat(group.InputPorts, group.OutputPorts) {
		n.Components[entry.Snapshot.ID] = entry.Snapshot.activity()
	}
	for _, entry := range group.Connections {
		n.Connections[entry.Snapshot.ID] = entry.Snapshot.activity(path)
	}
	for _, child := range group.Groups {
		n.add(child.Snapshot, slices.Concat(path, []string{child.Snapshot.Name}))
	}
}
