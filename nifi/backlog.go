package nifi

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// backlogTimeout bounds the wait for a node that has vanished or is starting.
const backlogTimeout = 15 * time.Second

// Backlog is what one node holds and runs.
type Backlog struct {
	// Known is true if the figures are this node's own. A node that is leaving or
	// joining answers with the other nodes' total, which can be a false zero;
	// then Known is false and the figures are left out.
	Known bool `json:"known"`
	// Detached is true if the node knows that it is out of the cluster. It learns
	// so a moment after the node list shows it.
	Detached bool `json:"detached"`
	// Queue counts every queue, swapped FlowFiles and connectors included.
	Queue
	// ActiveThreads counts the threads at work in the flow.
	ActiveThreads int `json:"activeThreads"`
	// Running counts started components, which may take in more data. It is read
	// only from a detached node.
	Running int `json:"running"`
}

// Empty reports whether the node is known to hold no FlowFile. It stays empty
// only if nothing runs, as after an offload.
func (b Backlog) Empty() bool { return b.Known && b.FlowFiles == 0 }

// Backlog asks a node what it holds. Only node.ID and node.Address are used,
// and the node need not be a member. Unlike every other call it goes to that
// one node, see [WithNodeURL], and is not retried. The error matches
// [ErrUnreachable] if there is no answer within 15 s, and [ErrUnavailable] if
// the node is starting or cannot reach its peers.
//
// Endpoints: GET /flow/process-groups/root/status, /flow/connectors and
// /flow/status. Needs read on /flow.
func (c *Client) Backlog(ctx context.Context, node Node) (Backlog, error) {
	backlog, err := c.readBacklog(ctx, node)
	if err != nil && ctx.Err() != nil {
		// The caller gave up, which says nothing about the node.
		err = ctx.Err()
	}
	if err != nil {
		return Backlog{}, fmt.Errorf("backlog of node %q: %w", node.Address, err)
	}
	return backlog, nil
}

func (c *Client) readBacklog(ctx context.Context, node Node) (Backlog, error) {
	e, err := c.endpoints.forNode(node.Address)
	if err != nil {
		return Backlog{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, backlogTimeout)
	defer cancel()

	var root rootStatusReply
	if err := c.send(ctx, e, rootStatusRequest("nodewise"), &root); err != nil {
		return Backlog{}, err
	}
	var connectors connectorsReply
	if err := c.send(ctx, e, connectorsRequest(), &connectors); err != nil && !errors.Is(err, errUnknownRoute) {
		return Backlog{}, err
	}
	statuses := []statusJSON{root.Status}
	for _, connector := range connectors.Connectors {
		statuses = append(statuses, connector.Status)
	}
	backlog := sumBacklog(node.ID, statuses)
	if !backlog.Detached {
		return backlog, nil
	}

	var controller controllerStatusReply
	if err := c.send(ctx, e, get("/flow/status", needsFlow), &controller); err != nil {
		return Backlog{}, err
	}
	backlog.Running = *controller.Status.RunningCount
	return backlog, nil
}

// sumBacklog adds up one node's share of statuses. If any of them leaves that
// share open, the whole is unknown.
func sumBacklog(nodeID string, statuses []statusJSON) Backlog {
	backlog := Backlog{Known: true, Detached: true}
	for _, status := range statuses {
		own, known := ownSnapshot(nodeID, status)
		if !known {
			return Backlog{}
		}
		backlog.Detached = backlog.Detached && !status.merged()
		backlog.FlowFiles += own.queue().FlowFiles
		backlog.Bytes += own.queue().Bytes
		backlog.ActiveThreads += own.ActiveThreadCount
	}
	return backlog
}

func ownSnapshot(nodeID string, status statusJSON) (snapshotJSON, bool) {
	if !status.complete() {
		return snapshotJSON{}, false
	}
	for _, node := range status.Nodes {
		if node.NodeID == nodeID {
			return node.Snapshot, true
		}
	}
	return status.Aggregate, !status.merged()
}
