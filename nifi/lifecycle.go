package nifi

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
)

const nodeRoute = "/controller/cluster/nodes/{id}"

// A transition is a request for a state, and how to tell afterwards what
// became of it.
type transition struct {
	verb    string
	request NodeState
	// applied are the states that show it took effect, and pending those in
	// which it is safe to send again.
	applied, pending []NodeState
}

// DisconnectNode takes a node out of the cluster's work. Its processors keep
// running, and it keeps its data. The request also overwrites [Offloading] and
// [Offloaded], so read the state first. NiFi's check for [ErrLastNode] is not
// atomic: disconnect one node at a time.
//
// Endpoint: PUT /controller/cluster/nodes/{id}. Needs write on /controller.
func (c *Client) DisconnectNode(ctx context.Context, id string) (Node, error) {
	return c.transition(ctx, id, transition{
		verb: "disconnect", request: Disconnecting,
		applied: []NodeState{Disconnecting, Disconnected}, pending: []NodeState{Connecting, Connected},
	})
}

// OffloadNode orders a disconnected node to stop its processors and send its
// queues to the connected nodes, whatever their back pressure and free disk.
// It does not wait, and succeeds even if the node is dead. Package drain sees
// an offload through.
//
// Endpoint: PUT /controller/cluster/nodes/{id}. Needs write on /controller.
func (c *Client) OffloadNode(ctx context.Context, id string) (Node, error) {
	return c.transition(ctx, id, transition{
		verb: "offload", request: Offloading,
		applied: []NodeState{Offloading, Offloaded}, pending: []NodeState{Disconnected},
	})
}

// ConnectNode asks a member to rejoin, and does not wait for it. Processors
// that an offload stopped run again. A node that has missed a change to
// tenants or policies rejoins only when it is restarted.
//
// Endpoint: PUT /controller/cluster/nodes/{id}. Needs write on /controller.
func (c *Client) ConnectNode(ctx context.Context, id string) (Node, error) {
	return c.transition(ctx, id, transition{
		verb: "connect", request: Connecting,
		applied: []NodeState{Connecting, Connected}, pending: []NodeState{Disconnected, Offloaded},
	})
}

func (c *Client) transition(ctx context.Context, id string, t transition) (Node, error) {
	var body stateChangeJSON
	body.Node.NodeID, body.Node.Status = id, t.request
	req := nodeRequest(http.MethodPut, id).withJSON(body)

	var node Node
	err := converge(ctx, func(inDoubt bool) (err error) {
		if inDoubt {
			if node, err = c.member(ctx, id); err != nil || slices.Contains(t.applied, node.State) {
				return err
			}
			if !slices.Contains(t.pending, node.State) {
				return fmt.Errorf("the node is %s now", node.State)
			}
		}
		var reply nodeReply
		err = c.do(ctx, req, &reply)
		node = reply.Node.node(zone{})
		return err
	})
	if err != nil {
		return Node{}, fmt.Errorf("%s node %q: %w", t.verb, id, err)
	}
	if node.State != Connected {
		c.endpoints.avoid(node)
	}
	return node, nil
}

// DeleteNode ends the membership of a disconnected or offloaded node, whatever
// data it holds. The node rejoins if it is restarted. The error matches
// [ErrNotFound] if it was not a member.
//
// Endpoint: DELETE /controller/cluster/nodes/{id}. Needs write on /controller.
func (c *Client) DeleteNode(ctx context.Context, id string) error {
	err := converge(ctx, func(inDoubt bool) (err error) {
		if inDoubt {
			_, err = c.member(ctx, id)
		}
		if err == nil {
			err = c.do(ctx, nodeRequest(http.MethodDelete, id), nil)
		}
		if inDoubt && errors.Is(err, ErrNotFound) {
			return nil
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("delete node %q: %w", id, err)
	}
	return nil
}

func nodeRequest(method, id string) request {
	return write(method, nodeRoute, "write on /controller").withID(id).withScope(clusterOnly)
}

// member reads the list, because NiFi answers a GET of an unknown node with 500.
func (c *Client) member(ctx context.Context, id string) (Node, error) {
	nodes, err := c.Nodes(ctx)
	if err != nil {
		return Node{}, err
	}
	return nodes.Find(id)
}
