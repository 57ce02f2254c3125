package nifi

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
)

// A PendingMerge is a processor that needs related FlowFiles on one node, such
// as the fragments of a split, and for which a node holds some.
type PendingMerge struct {
	ID   string `json:"id"`
	Name string `json:"name,omitempty"`
	// Type is MergeContent, MergeRecord, JoinEnrichment, Wait or EnforceOrder.
	// Like Name it is empty if the caller may not read the processor, which may
	// then be of any type.
	Type string `json:"type,omitempty"`
	// FlowFiles are queued for it, directly or further upstream as far as a
	// split. For a processor of unknown type, only its own queues count.
	FlowFiles int64 `json:"flowFiles"`
}

// PendingMerges lists the merges and the like for which a node holds FlowFiles,
// the largest first. Like [Client.Backlog] it goes to that one node. The error
// matches [ErrUnavailable] while the node answers only for the others.
//
// NiFi's status gives the ends of a connection by name, so components that
// share a name in one process group are taken for one.
//
// Endpoint: GET /flow/process-groups/root/status. Needs read on /flow.
func (c *Client) PendingMerges(ctx context.Context, node Node) ([]PendingMerge, error) {
	var root rootStatusReply
	if err := c.sendToNode(ctx, node, rootStatusRequest("nodewise", "recursive"), &root); err != nil {
		return nil, fmt.Errorf("queues of node %q: %w", node.Address, err)
	}
	own, known := ownSnapshot(node.ID, root.Status)
	var err error
	switch {
	case !known:
		err = fmt.Errorf("%w: the node answers only for the others", ErrUnavailable)
	case !root.Status.merged():
		err = c.checkAnswerIsFrom(node)
	}
	if err != nil {
		return nil, fmt.Errorf("queues of node %q: %w", node.Address, err)
	}
	return pendingMerges(own), nil
}

func pendingMerges(root snapshotJSON) []PendingMerge {
	graph := newFlowGraph(root)
	var pending []PendingMerge
	for group := range root.allGroups() {
		for _, entry := range group.Processors {
			processor := entry.Snapshot
			merge, at := PendingMerge{ID: processor.ID}, componentKey{group.ID, processor.Name}
			switch {
			case processor.Name == processor.ID: // as NiFi hides it
				merge.FlowFiles = graph.queuedFor[at]
			case needsRelatedFlowFiles(processor.Type):
				merge.Name, merge.Type, merge.FlowFiles = processor.Name, processor.Type, graph.queuedUpstream(at)
			}
			if merge.FlowFiles > 0 {
				pending = append(pending, merge)
			}
		}
	}
	slices.SortFunc(pending, func(a, b PendingMerge) int {
		return cmp.Or(cmp.Compare(b.FlowFiles, a.FlowFiles), strings.Compare(a.ID, b.ID))
	})
	return pending
}

func needsRelatedFlowFiles(processorType string) bool {
	return slices.Contains([]string{"MergeContent", "MergeRecord", "JoinEnrichment", "Wait", "EnforceOrder"}, processorType)
}

// makesFragments reports whether what waits for such a processor is still whole.
func makesFragments(processorType string) bool {
	return strings.HasPrefix(processorType, "Split") ||
		slices.Contains([]string{"SegmentContent", "UnpackContent", "PartitionRecord", "ForkEnrichment"}, processorType)
}

// A componentKey is how the connections of one process group name an end.
type componentKey struct{ groupID, name string }

// A flowGraph is a node's flow, to be followed upstream.
type flowGraph struct {
	queuedFor map[componentKey]int64
	sources   map[componentKey][]componentKey
	splits    map[componentKey]bool
}

func newFlowGraph(root snapshotJSON) flowGraph {
	g := flowGraph{map[componentKey]int64{}, map[componentKey][]componentKey{}, map[componentKey]bool{}}
	link := func(from, to componentKey) { g.sources[to] = append(g.sources[to], from) }
	for group := range root.allGroups() {
		for _, entry := range group.Connections {
			to := componentKey{group.ID, entry.Snapshot.DestinationName}
			g.queuedFor[to] += entry.Snapshot.FlowFilesQueued
			link(componentKey{group.ID, entry.Snapshot.SourceName}, to)
		}
		for _, entry := range group.Processors {
			g.splits[componentKey{group.ID, entry.Snapshot.Name}] = makesFragments(entry.Snapshot.Type)
		}
		// A port is an end of connections both in its group and in the parent.
		for _, child := range group.Groups {
			for _, port := range child.Snapshot.InputPorts {
				link(componentKey{group.ID, port.Snapshot.Name}, componentKey{child.Snapshot.ID, port.Snapshot.Name})
			}
			for _, port := range child.Snapshot.OutputPorts {
				link(componentKey{child.Snapshot.ID, port.Snapshot.Name}, componentKey{group.ID, port.Snapshot.Name})
			}
		}
	}
	return g
}

// queuedUpstream counts what can reach a component without passing a split.
func (g flowGraph) queuedUpstream(of componentKey) (flowFiles int64) {
	for _, component := range g.upstream(of) {
		flowFiles += g.queuedFor[component]
	}
	return flowFiles
}

// upstream returns a component, and those that lead to it without a split.
func (g flowGraph) upstream(of componentKey) []componentKey {
	found, seen := []componentKey{of}, map[componentKey]bool{of: true}
	for i := 0; i < len(found); i++ {
		for _, source := range g.sources[found[i]] {
			if !seen[source] && !g.splits[source] {
				seen[source], found = true, append(found, source)
			}
		}
	}
	return found
}
