package nifi

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
)

// sourcesPerBatch lets a call that is cut short leave less for the next to do.
const sourcesPerBatch = 20

// A Source is a running component that brings new data into the flow: a processor
// that no other component feeds, an input port for site-to-site, or a remote
// process group that is pulled from.
type Source struct {
	ID string `json:"id"`
	// Name is the id, if the caller may not read the component.
	Name string `json:"name"`
	// Err says why [Client.StopSources] left it running. It is nil if it was stopped.
	Err error `json:"-"`
}

// A runningSource is a source, with the means to stop it.
type runningSource struct {
	Source
	route    string
	revision versionJSON
}

var errRemoteSource = errors.New("a remote process group is not stopped on one node")

// StopSources stops the sources of a node that is disconnected, on that node
// alone, so that the rest of its flow can empty the queues. They run again when
// the node rejoins its cluster. It returns the sources that were running, each
// with its outcome: remote process groups, processors in stateless groups and what
// the caller may not operate go on running. With an error, the list may lack some.
//
// A connected node would pass the order on to its whole cluster. The error
// therefore matches [ErrNodeState] unless the node says that it is out, and a node
// that rejoins during the call refuses the order.
//
// Endpoints, on that one node: GET /flow/process-groups/root/status and
// /flow/process-groups/{id}; PUT /processors/{id}/run-status and
// /input-ports/{id}/run-status. Needs read on /flow, and write on each source or
// on its /operation.
func (c *Client) StopSources(ctx context.Context, node Node) ([]Source, error) {
	sources, err := c.stopSources(ctx, node)
	if err != nil {
		err = fmt.Errorf("stop the sources of node %q: %w", node.Address, err)
	}
	return mapSlice(sources, func(s runningSource) Source { return s.Source }), err
}

func (c *Client) stopSources(ctx context.Context, node Node) (tried []runningSource, _ error) {
	sources, err := c.runningSources(ctx, node)
	if err != nil {
		return nil, err
	}
	for batch := range slices.Chunk(sources, sourcesPerBatch) {
		// An order to keep running changes only the revision. If the node is still out
		// after that, no other node has this revision, and it loses it when it rejoins.
		// So the order to stop is accepted by this node alone, or not at all.
		c.setRunStatus(ctx, node, batch, "RUNNING")
		if _, err := c.detachedStatus(ctx, node); err != nil {
			return tried, err
		}
		c.setRunStatus(ctx, node, batch, "STOPPED")
		tried = append(tried, batch...)
	}
	return tried, ctx.Err()
}

// setRunStatus notes the new revision, or the failure, in each source that has not failed yet.
func (c *Client) setRunStatus(ctx context.Context, node Node, sources []runningSource, state string) {
	for i := range sources {
		source := &sources[i]
		if source.Err != nil {
			continue
		}
		req := write(http.MethodPut, source.route, "write on the component, or on its /operation").withID(source.ID).
			withJSON(runStatusJSON{Revision: source.revision, State: state, Acknowledged: true})
		var changed runnableJSON
		source.Err = c.sendToNode(ctx, node, req, &changed)
		source.revision = changed.Revision
	}
}

// detachedStatus returns the status of a node that knows that it is out of the cluster.
func (c *Client) detachedStatus(ctx context.Context, node Node, options ...string) (snapshotJSON, error) {
	var root rootStatusReply
	if err := c.sendToNode(ctx, node, rootStatusRequest(append(options, "nodewise")...), &root); err != nil {
		return snapshotJSON{}, err
	}
	if root.Status.merged() {
		return snapshotJSON{}, fmt.Errorf("%w: the node is part of its cluster: disconnect it first", ErrNodeState)
	}
	return root.Status.Aggregate, c.checkAnswerIsFrom(node)
}

func (c *Client) runningSources(ctx context.Context, node Node) ([]runningSource, error) {
	root, err := c.detachedStatus(ctx, node, "recursive")
	if err != nil {
		return nil, err
	}
	var ids []string
	for group := range root.allGroups() {
		if len(group.Processors)+len(group.Connections) > 0 {
			ids = append(ids, group.ID)
		}
	}
	groups, err := readGroups(ctx, ids, func(ctx context.Context, req request, out reply) error { return c.sendToNode(ctx, node, req, out) })
	if err != nil {
		return nil, err
	}
	var sources []runningSource
	for _, group := range groups {
		sources = append(sources, group.runningSources()...)
	}
	return sources, nil
}

func (g componentsJSON) runningSources() (sources []runningSource) {
	fed, pulledFrom := map[string]bool{}, map[string]bool{}
	for _, connection := range g.Connections {
		pulledFrom[connection.SourceGroupID] = true
		if connection.SourceID != connection.DestinationID { // a loop for retries feeds nothing new
			fed[connection.DestinationID] = true
		}
	}
	add := func(component runnableJSON, route string) {
		if component.Status.RunStatus == "Running" {
			sources = append(sources, runningSource{Source{ID: component.ID, Name: component.Status.Name}, route, component.Revision})
		}
	}
	for _, processor := range g.Processors {
		if !fed[processor.ID] {
			add(processor, "/processors/{id}/run-status")
		}
	}
	for _, port := range g.InputPorts {
		if port.AllowRemoteAccess {
			add(port, "/input-ports/{id}/run-status")
		}
	}
	for _, remote := range g.Remotes {
		if pulledFrom[remote.ID] && remote.Status.Transmission == "Transmitting" {
			sources = append(sources, runningSource{Source: Source{ID: remote.ID, Name: remote.Status.Name, Err: errRemoteSource}})
		}
	}
	return sources
}
