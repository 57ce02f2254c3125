package nifi

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
)

// maxGroupReads is how many process groups are read at once.
const maxGroupReads = 8

// FlowTraits are the parts of a flow that can add FlowFiles to a node after
// NiFi has called it offloaded.
type FlowTraits struct {
	// RemoteInputPorts is true if an input port takes data by site-to-site. A
	// sender over HTTP can confirm its transaction after the port has stopped.
	RemoteInputPorts bool `json:"remoteInputPorts"`
	// StatelessGroups is true if a process group runs on the stateless engine,
	// or may: NiFi 2 shows a group's engine only to those who may read the group.
	// The root group's own engine is not read: it counts only while it is at work.
	StatelessGroups bool `json:"statelessGroups"`
}

// FlowTraits examines the cluster's flow. Each read gives up after 15 s.
//
// Endpoints: GET /flow/process-groups/root/status, and /flow/process-groups/{id}
// for each group that has child groups. Needs read on /flow.
func (c *Client) FlowTraits(ctx context.Context) (FlowTraits, error) {
	traits, err := readTraits(ctx, FlowTraits{RemoteInputPorts: true, StatelessGroups: true},
		func(ctx context.Context, req request, out reply) error {
			ctx, cancel := context.WithTimeout(ctx, backlogTimeout)
			defer cancel()
			return c.do(ctx, req, out)
		})
	if err != nil {
		return FlowTraits{}, fmt.Errorf("examine the flow: %w", err)
	}
	return traits, nil
}

// HasRemoteInputPorts reports whether a node's own copy of the flow has an input
// port for site-to-site. Like [Client.Backlog] it goes to that one node.
//
// Endpoints: GET /flow/process-groups/root/status, and /flow/process-groups/{id}
// for the parent of each group that has input ports. Needs read on /flow.
func (c *Client) HasRemoteInputPorts(ctx context.Context, node Node) (bool, error) {
	traits, err := readTraits(ctx, FlowTraits{RemoteInputPorts: true}, func(ctx context.Context, req request, out reply) error {
		return c.sendToNode(ctx, node, req, out)
	})
	if err != nil {
		return false, fmt.Errorf("input ports of node %q: %w", node.Address, err)
	}
	return traits.RemoteInputPorts, nil
}

// readTraits reads the groups that can show a wanted trait. The status names
// all groups and ports, but does not say of what kind they are.
func readTraits(ctx context.Context, wanted FlowTraits, send func(context.Context, request, reply) error) (FlowTraits, error) {
	var root rootStatusReply
	if err := send(ctx, rootStatusRequest("recursive"), &root); err != nil {
		return FlowTraits{}, err
	}
	top := root.Status.Aggregate
	hasEngines := top.StatelessThreads != nil // NiFi 1 has only the standard one
	found := FlowTraits{StatelessGroups: hasEngines && *top.StatelessThreads > 0}

	var mu sync.Mutex
	reading, ctx := errgroup.WithContext(ctx)
	reading.SetLimit(maxGroupReads)
	for group := range top.allGroups() {
		topHasPorts := group.ID == top.ID && len(group.InputPorts) > 0
		showsPorts := group.hasChildWithInputPorts() || topHasPorts
		showsEngines := wanted.StatelessGroups && hasEngines && len(group.Groups) > 0
		if !showsPorts && !showsEngines {
			continue
		}
		reading.Go(func() error {
			var contents groupContentsReply
			req := get("/flow/process-groups/{id}", needsFlow).withID(group.ID).withQuery(url.Values{"uiOnly": {"true"}})
			if err := send(ctx, req, &contents); err != nil {
				return err
			}
			mu.Lock()
			defer mu.Unlock()
			found.RemoteInputPorts = found.RemoteInputPorts || contents.hasRemoteInputPorts()
			if hasEngines && contents.mayHaveStatelessGroups() {
				found.StatelessGroups = true
			}
			return nil
		})
	}
	err := reading.Wait()
	return found, err
}

func (s snapshotJSON) hasChildWithInputPorts() bool {
	return slices.ContainsFunc(s.Groups, func(child childGroupJSON) bool { return len(child.Snapshot.InputPorts) > 0 })
}

// groupContentsReply is what lies directly in a process group. Only the
// components' own settings need a permission.
type groupContentsReply struct {
	Group struct {
		Flow struct {
			InputPorts []struct {
				AllowRemoteAccess bool `json:"allowRemoteAccess"`
			} `json:"inputPorts"`
			Groups []struct {
				PublicInputPortCount int `json:"publicInputPortCount"`
				Component            *struct {
					ExecutionEngine string `json:"executionEngine"`
				} `json:"component"`
			} `json:"processGroups"`
		} `json:"flow"`
	} `json:"processGroupFlow"`
}

func (r *groupContentsReply) check() error {
	return require(r.Group.Flow.InputPorts != nil && r.Group.Flow.Groups != nil)
}

func (r *groupContentsReply) hasRemoteInputPorts() bool {
	for _, port := range r.Group.Flow.InputPorts {
		if port.AllowRemoteAccess {
			return true
		}
	}
	for _, child := range r.Group.Flow.Groups {
		if child.PublicInputPortCount > 0 {
			return true
		}
	}
	return false
}

func (r *groupContentsReply) mayHaveStatelessGroups() bool {
	for _, child := range r.Group.Flow.Groups {
		if child.Component == nil || child.Component.ExecutionEngine == "STATELESS" {
			return true
		}
	}
	return false
}
