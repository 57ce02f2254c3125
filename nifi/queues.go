package nifi

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
)

// A ConnectionQueue is what the connected nodes hold in one connection. Where the
// caller may not read a component, its id stands in for its name.
type ConnectionQueue struct {
	ID string `json:"id"`
	// GroupID is the process group that holds the connection.
	GroupID string `json:"groupId"`
	// Source and Destination are the names of its ends.
	Source      string `json:"source"`
	Destination string `json:"destination"`
	// VersionedGroup names the nearest enclosing group that is under version control.
	VersionedGroup string `json:"versionedGroup,omitempty"`
	// Merge names a processor downstream that needs related FlowFiles on one node,
	// as a [PendingMerge] does, with no split before it.
	Merge string `json:"merge,omitempty"`
	// Nodes are ordered by address. A FlowFile on its way counts for its sender.
	Nodes []NodeQueue `json:"nodes"`
}

// A NodeQueue is one node's part of a connection.
type NodeQueue struct {
	Address string `json:"address"`
	Queue
}

// ConnectionQueues returns every connection of the root group and all below it,
// ordered by id, in one request.
//
// Endpoint: GET /flow/process-groups/root/status. Needs read on /flow.
func (c *Client) ConnectionQueues(ctx context.Context) ([]ConnectionQueue, error) {
	var reply mergedStatusReply
	if err := c.do(ctx, rootStatusRequest("nodewise", "recursive").withScope(clusterOnly), &reply); err != nil {
		return nil, fmt.Errorf("read the connections' queues: %w", err)
	}
	root, held := reply.Status.Aggregate, queuesByConnection(reply.Status.Nodes)
	queues := describeConnections(root, "", mergesDownstream(root))
	for i := range queues {
		queues[i].Nodes = held[queues[i].ID]
	}
	slices.SortFunc(queues, func(a, b ConnectionQueue) int { return strings.Compare(a.ID, b.ID) })
	return queues, nil
}

func describeConnections(group snapshotJSON, versionedGroup string, merges map[componentKey]string) (queues []ConnectionQueue) {
	if group.VersionedFlowState != "" {
		versionedGroup = group.Name
	}
	for _, entry := range group.Connections {
		connection := entry.Snapshot
		queues = append(queues, ConnectionQueue{
			ID: connection.ID, GroupID: group.ID, Source: connection.SourceName, Destination: connection.DestinationName,
			VersionedGroup: versionedGroup, Merge: merges[componentKey{group.ID, connection.DestinationName}],
		})
	}
	for _, child := range group.Groups {
		queues = append(queues, describeConnections(child.Snapshot, versionedGroup, merges)...)
	}
	return queues
}

func queuesByConnection(nodes []nodeSnapshotJSON) map[string][]NodeQueue {
	held := map[string][]NodeQueue{}
	slices.SortFunc(nodes, func(a, b nodeSnapshotJSON) int { return strings.Compare(a.hostPort(), b.hostPort()) })
	for _, node := range nodes {
		for group := range node.Snapshot.allGroups() {
			for _, entry := range group.Connections {
				part := entry.Snapshot
				held[part.ID] = append(held[part.ID], NodeQueue{node.hostPort(), Queue{FlowFiles: part.FlowFilesQueued, Bytes: part.BytesQueued}})
			}
		}
	}
	return held
}

// mergesDownstream names, for each component that leads to a merge, one such merge.
func mergesDownstream(root snapshotJSON) map[componentKey]string {
	graph, merges := newFlowGraph(root), map[componentKey]string{}
	for group := range root.allGroups() {
		for _, entry := range group.Processors {
			if processor := entry.Snapshot; needsRelatedFlowFiles(processor.Type) {
				for _, component := range graph.upstream(componentKey{group.ID, processor.Name}) {
					merges[component] = cmp.Or(merges[component], processor.Name)
				}
			}
		}
	}
	return merges
}
