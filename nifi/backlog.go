package nifi

import (
	"cmp"
	"context"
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
	// Queue counts every queue, swapped FlowFiles included. Connectors count,
	// here and below, only on a detached node: no other gives its own figures.
	Queue
	// InConnectors is how many of those FlowFiles are in connectors' queues.
	InConnectors int64 `json:"inConnectors,omitempty"`
	// ActiveThreads counts the threads at work in the flow, those of stateless
	// groups included. What a thread has taken in is in no queue until it commits.
	ActiveThreads int `json:"activeThreads"`
	// TerminatedThreads counts the threads that were told to end, and have not.
	TerminatedThreads int `json:"terminatedThreads,omitempty"`
	// Running counts what is started, and may take in more data: processors,
	// ports and the ports of remote process groups. It is read only from a
	// detached node.
	Running int `json:"running"`
	// RunningConnectors counts the connectors that are not stopped.
	RunningConnectors int `json:"runningConnectors,omitempty"`
}

// Empty reports whether the node is known to hold no FlowFile. It stays empty
// only if it is also [Backlog.Idle].
func (b Backlog) Empty() bool { return b.Known && b.FlowFiles == 0 }

// Idle reports whether the node is known to be out of the cluster, with
// nothing started and no thread at work. Only a site-to-site transaction that
// is still open can then add data: see [Client.HasRemoteInputPorts].
func (b Backlog) Idle() bool {
	return b.Known && b.Detached && b.Running+b.RunningConnectors+b.ActiveThreads+b.TerminatedThreads == 0
}

// Backlog asks a node what it holds. Only node.ID and node.Address are used,
// and the node need not be a member. Unlike most calls it goes to that
// one node, see [WithNodeURL], and is not retried. The error matches
// [ErrUnreachable] if there is no answer within 15 s, and [ErrUnavailable] if
// the node is starting or cannot reach its peers. It matches [ErrAmbiguous] if
// the answer may be another member's, going by the last list that
// [Client.Nodes] read: see [Client.SharingAddress].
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
	if root.Status.merged() {
		// The cluster would list connectors with the figures of any one node.
		return sumBacklog(node.ID, root.Status, nil), nil
	}
	connectors, err := c.connectorsAt(ctx, e)
	if err != nil {
		return Backlog{}, err
	}
	backlog := sumBacklog(node.ID, root.Status, connectors)
	if !backlog.Detached {
		return backlog, nil
	}
	if err := c.checkAnswerIsFrom(node); err != nil {
		return Backlog{}, err
	}

	var controller controllerStatusReply
	if err := c.send(ctx, e, get("/flow/status", needsFlow), &controller); err != nil {
		return Backlog{}, err
	}
	again := controller.Status
	backlog.Running = *again.RunningCount + again.ActiveRemotePortCount
	if backlog.FlowFiles == 0 {
		// NiFi counts a group's queues before its ports' threads, so one that
		// commits and ends in between shows only in this second count.
		backlog.Queue = Queue{FlowFiles: again.FlowFilesQueued, Bytes: again.BytesQueued}
	}
	return backlog, nil
}

// checkAnswerIsFrom guards an answer that names no node.
func (c *Client) checkAnswerIsFrom(node Node) error {
	if others := c.SharingAddress(node, c.endpoints.lastMembers()); len(others) > 0 {
		return fmt.Errorf("%w: the answer may be that of member %q, which is reached at the same URL", ErrAmbiguous, others[0].ID)
	}
	return nil
}

// sendToNode sends req to one node, once.
func (c *Client) sendToNode(ctx context.Context, node Node, req request, out reply) error {
	e, err := c.endpoints.forNode(node.Address)
	if err := cmp.Or(err, req.err); err != nil {
		return err
	}
	brief, cancel := context.WithTimeout(ctx, backlogTimeout)
	defer cancel()
	if err := c.send(brief, e, req, out); err != nil {
		return cmp.Or(ctx.Err(), err)
	}
	return nil
}

// sumBacklog adds up one node's share of statuses. If any of them leaves that
// share open, the whole is unknown.
func sumBacklog(nodeID string, root statusJSON, connectors []statusJSON) Backlog {
	backlog := Backlog{Known: true, Detached: true}
	for i, status := range append([]statusJSON{root}, connectors...) {
		own, known := ownSnapshot(nodeID, status)
		if !known {
			return Backlog{}
		}
		backlog.Detached = backlog.Detached && !status.merged()
		backlog.FlowFiles += own.queue().FlowFiles
		backlog.Bytes += own.queue().Bytes
		backlog.ActiveThreads += own.ActiveThreadCount
		backlog.TerminatedThreads += own.TerminatedThreadCount
		if isConnector := i > 0; isConnector {
			backlog.InConnectors += own.queue().FlowFiles
			if connectorRuns(own.RunStatus) {
				backlog.RunningConnectors++
			}
		}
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
