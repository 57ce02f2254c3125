package nifi

import (
	"context"
	"fmt"
)

// Group is a named set of users. Groups do not nest.
type Group struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// ReadOnly is true if the group comes from a provider such as LDAP.
	ReadOnly bool `json:"readOnly,omitempty"`
	// Members are the stored ones. An OIDC or SAML claim can add more at login.
	Members []Member `json:"members,omitempty"`
	// Policies are those that list the group.
	Policies []PolicyRef `json:"policies,omitempty"`
}

func (g Group) ref() (tenantKind, string) { return groupKind, g.ID }

// Groups lists all groups, ordered by name. A cluster shows only those that
// all its connected nodes hold.
//
// Endpoint: GET /tenants/user-groups. Needs read on /tenants.
func (c *Client) Groups(ctx context.Context) ([]Group, error) {
	tenants, err := c.listTenants(ctx, groupKind)
	if err != nil {
		return nil, fmt.Errorf("list groups: %w", err)
	}
	return mapSlice(tenants, groupOf), nil
}

// FindGroup returns the group with exactly this name, or [ErrNotFound]. If two
// providers have it, the error is [ErrAmbiguous].
//
// Endpoints: GET /tenants/search-results and /tenants/user-groups/{id}. Needs
// read on /tenants.
func (c *Client) FindGroup(ctx context.Context, name string) (Group, error) {
	tenant, err := c.findTenant(ctx, groupKind, name)
	if err != nil {
		return Group{}, fmt.Errorf("find group %q: %w", name, err)
	}
	return groupOf(tenant), nil
}

// GroupByID returns the group with this id, or [ErrNotFound]. It also finds a
// group with a dangling member, for which NiFi itself answers 404.
//
// Endpoints: GET /tenants/user-groups/{id}, and after a 404 the list of groups.
// Needs read on /tenants.
func (c *Client) GroupByID(ctx context.Context, id string) (Group, error) {
	tenant, err := c.readTenant(ctx, groupKind, id)
	if err != nil {
		return Group{}, fmt.Errorf("read group with id %q: %w", id, err)
	}
	return groupOf(tenant), nil
}

// CreateGroup adds a group with these members, in one write. The error matches
// [ErrExists] if the name is taken, and [ErrNotFound] if a member is unknown.
//
// Endpoint: POST /tenants/user-groups. Needs read and write on /tenants.
func (c *Client) CreateGroup(ctx context.Context, name string, members ...User) (Group, error) {
	tenant, err := c.createTenant(ctx, groupKind, name, userIDs(members))
	if err != nil {
		return Group{}, fmt.Errorf("create group %q: %w", name, err)
	}
	return groupOf(tenant), nil
}

// RenameGroup gives the group with group.ID a new name. It keeps its id,
// members and grants, or fails with [ErrDanglingMember].
//
// Endpoint: PUT /tenants/user-groups/{id}. Needs read and write on /tenants.
func (c *Client) RenameGroup(ctx context.Context, group Group, name string) (Group, error) {
	tenant, err := c.renameTenant(ctx, groupKind, group.ID, name)
	if err != nil {
		return Group{}, fmt.Errorf("rename group %s to %q: %w", label(group.Name, group.ID), name, err)
	}
	return groupOf(tenant), nil
}

// DeleteGroup removes the group with group.ID from NiFi, and so from all
// policies. Its users stay. It succeeds if there is no such group.
//
// Endpoint: DELETE /tenants/user-groups/{id}. Needs read and write on /tenants.
func (c *Client) DeleteGroup(ctx context.Context, group Group) error {
	if err := c.deleteTenant(ctx, groupKind, group.ID); err != nil {
		return fmt.Errorf("delete group %s: %w", label(group.Name, group.ID), err)
	}
	return nil
}

// AddMembers adds users to the group with group.ID, and keeps whoever others
// add meanwhile. It writes nothing if all are members. It never drops a
// dangling member: the error then matches [ErrDanglingMember].
//
// Endpoint: PUT /tenants/user-groups/{id}. Needs read and write on /tenants.
func (c *Client) AddMembers(ctx context.Context, group Group, users ...User) error {
	return c.changeMembers(ctx, group, userIDs(users), nil)
}

// RemoveMembers takes users out of the group with group.ID, and keeps everyone
// else. It writes nothing if none is a member. Name a dangling member by its id.
//
// Endpoint: PUT /tenants/user-groups/{id}. Needs read and write on /tenants.
func (c *Client) RemoveMembers(ctx context.Context, group Group, users ...User) error {
	return c.changeMembers(ctx, group, nil, userIDs(users))
}

func (c *Client) changeMembers(ctx context.Context, group Group, add, remove []string) error {
	err := checkIDs(append(add, remove...))
	if err == nil {
		_, err = c.updateTenant(ctx, groupKind, group.ID, func(name string, memberIDs []string) (string, []string) {
			return name, applyDelta(memberIDs, add, remove)
		})
	}
	if err != nil {
		return fmt.Errorf("change the members of group %s: %w", label(group.Name, group.ID), err)
	}
	return nil
}

func userIDs(users []User) []string { return mapSlice(users, func(u User) string { return u.ID }) }
