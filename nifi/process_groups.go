package nifi

import (
	"cmp"
	"context"
	"fmt"
	"slices"
)

// ProcessGroupTree is a process group with all groups below it.
type ProcessGroupTree struct {
	ID string `json:"id"`
	// Name is empty if Hidden. Siblings may share a name.
	Name string `json:"name,omitempty"`
	// Hidden is true if the caller lacks read on this group.
	Hidden bool `json:"hidden,omitempty"`
	// Children are ordered by name, then by id.
	Children []ProcessGroupTree `json:"children,omitempty"`
}

// ProcessGroups returns the root group and all below it, in one request.
//
// Endpoint: GET /flow/process-groups/root/status. Needs read on /flow, and on
// each group for its name.
func (c *Client) ProcessGroups(ctx context.Context) (ProcessGroupTree, error) {
	var reply rootStatusReply
	if err := c.do(ctx, rootStatusRequest("recursive"), &reply); err != nil {
		return ProcessGroupTree{}, fmt.Errorf("read process groups: %w", err)
	}
	return groupTree(reply.Status.Aggregate), nil
}

func groupTree(group snapshotJSON) ProcessGroupTree {
	tree := ProcessGroupTree{ID: group.ID, Name: group.Name}
	if group.Name == group.ID { // what NiFi shows in place of a name that it withholds
		tree.Name, tree.Hidden = "", true
	}
	for _, child := range group.Groups {
		tree.Children = append(tree.Children, groupTree(child.Snapshot))
	}
	slices.SortFunc(tree.Children, func(a, b ProcessGroupTree) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID))
	})
	return tree
}

// RootGroupID returns the id of the root process group. It changes when a
// cluster loses its flow.
//
// Endpoint: GET /flow/process-groups/root. Needs read on /flow.
func (c *Client) RootGroupID(ctx context.Context) (string, error) {
	var reply rootGroupReply
	if err := c.do(ctx, get("/flow/process-groups/root", needsFlow), &reply); err != nil {
		return "", fmt.Errorf("read the root group's id: %w", err)
	}
	return reply.Flow.ID, nil
}

type rootGroupReply struct {
	Flow struct {
		ID string `json:"id"`
	} `json:"processGroupFlow"`
}

func (r *rootGroupReply) check() error { return require(r.Flow.ID != "") }
