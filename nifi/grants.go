package nifi

import (
	"context"
	"errors"
	"fmt"
	"net/http"
)

// Grant lets tenants take an action on a resource, and takes nothing from
// anyone. It writes nothing if the resource's own policy lists them all.
//
// Where the resource only inherits a policy, the ancestor is left alone: Grant
// creates a policy, which starts with the inherited members unless the
// resource is [Resource.Additive]. Later changes to the ancestor no longer
// reach it. NiFi does not check that a tenant's id exists, nor the component:
// see [Client.ComponentExists].
//
// Endpoints: POST /policies or PUT /policies/{id}. Needs read and write on
// /policies, or on the resource's policies.
func (c *Client) Grant(ctx context.Context, resource Resource, action Action, tenants ...Tenant) error {
	_, err := c.onResource(ctx, "grant", resource, action, func(resource Resource) (Policy, error) {
		add, err := membersOf(tenants)
		if err != nil || add.isEmpty() {
			return Policy{}, err
		}
		return Policy{}, converge(ctx, func(bool) error { return c.grantOnce(ctx, resource, action, add) })
	})
	return err
}

func (c *Client) grantOnce(ctx context.Context, resource Resource, action Action, add policyMembers) error {
	nearest, err := c.nearestPolicy(ctx, resource, action)
	switch {
	case errors.Is(err, ErrNoPolicy):
	case err != nil:
		return err
	case nearest.Resource == resource:
		_, err = c.putPolicy(ctx, nearest, add, policyMembers{})
		return err
	case !resource.Additive():
		add = nearest.read.members.apply(add, policyMembers{})
	}
	_, err = c.postPolicy(ctx, resource, action, add)
	if !errors.Is(err, ErrExists) {
		return err
	}
	if resource.isRestrictedKind() {
		// A hidden policy without members is out of reach, in a NiFi that restricts nobody.
		if version, err := c.Version(ctx); err == nil && !resource.Enforced(version) {
			return nil
		}
	}
	return fmt.Errorf("%w: %w", ErrConflict, err) // someone else was faster
}

// Revoke takes tenants out of a resource's own policy, and succeeds if they
// are not in it. An emptied policy stays, since deleting it would restore
// inheritance. A user keeps what it has through a group. If the resource only
// inherits a policy that lists one of tenants, the error matches [ErrInherited].
//
// Endpoint: PUT /policies/{id}. Needs read and write on /policies, or on the
// resource's policies.
func (c *Client) Revoke(ctx context.Context, resource Resource, action Action, tenants ...Tenant) error {
	_, err := c.onResource(ctx, "revoke", resource, action, func(resource Resource) (Policy, error) {
		remove, err := membersOf(tenants)
		if err != nil {
			return Policy{}, err
		}
		return Policy{}, converge(ctx, func(bool) error { return c.revokeOnce(ctx, resource, action, remove) })
	})
	return err
}

func (c *Client) revokeOnce(ctx context.Context, resource Resource, action Action, remove policyMembers) error {
	nearest, err := c.nearestPolicy(ctx, resource, action)
	switch {
	case errors.Is(err, ErrNoPolicy):
		return nil
	case err != nil:
		return err
	case nearest.Resource == resource:
		_, err = c.putPolicy(ctx, nearest, policyMembers{}, remove)
		return err
	case !nearest.read.members.apply(policyMembers{}, remove).equal(nearest.read.members):
		return fmt.Errorf("%w: revoke it on %q, or create a policy here without them", ErrInherited, nearest.Resource)
	}
	return nil
}

// PolicyChange is a change to the members of one policy. A tenant in both
// lists is revoked.
type PolicyChange struct {
	Grant  []Tenant
	Revoke []Tenant
}

// ChangePolicy grants and revokes in one write, on the policy with policy.ID.
// It saves the read that [Client.Grant] makes, by starting from policy as this
// client returned it; if that is out of date, it reads again and keeps what
// others changed. It writes nothing if policy already shows the change.
//
// Endpoint: PUT /policies/{id}. Needs read and write on /policies, or on the
// resource's policies.
func (c *Client) ChangePolicy(ctx context.Context, policy Policy, change PolicyChange) (Policy, error) {
	id := policy.ID
	add, addErr := membersOf(change.Grant)
	remove, removeErr := membersOf(change.Revoke)
	err := errors.Join(addErr, removeErr)
	if err == nil {
		err = converge(ctx, func(bool) (err error) {
			if policy.read == nil || policy.read.id != id {
				if policy, err = c.PolicyByID(ctx, id); err != nil {
					return err
				}
			}
			policy, err = c.putPolicy(ctx, policy, add, remove)
			return err
		})
	}
	if err != nil {
		return Policy{}, fmt.Errorf("change policy %q: %w", id, err)
	}
	return policy, nil
}

// putPolicy sends the complete member list, dangling and hidden members included.
func (c *Client) putPolicy(ctx context.Context, policy Policy, add, remove policyMembers) (Policy, error) {
	m := policy.read.members.apply(add, remove)
	if m.equal(policy.read.members) {
		return policy, nil
	}
	if policy.ReadOnly {
		return Policy{}, ErrReadOnly
	}
	body := newEntity(policy.read.version, componentWrite{ID: policy.ID, Users: idList(m.users), Groups: idList(m.groups)})
	return c.fetchPolicy(ctx, write(http.MethodPut, policyRoute, needsPolicies(Write, policy.Resource)).withID(policy.ID).withJSON(body))
}
