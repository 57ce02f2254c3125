package nifi

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
)

const policyRoute = "/policies/{id}"

// Policy says who may take one action on one resource. A policy without
// members denies everyone, unless its resource is [Resource.Additive].
//
// A Policy holds its revision in an unexported field. To compare two with
// go-cmp, pass cmpopts.IgnoreUnexported(nifi.Policy{}).
type Policy struct {
	ID       string   `json:"id"`
	Resource Resource `json:"resource"`
	Action   Action   `json:"action"`
	// ReadOnly is true if NiFi's policy provider cannot be edited.
	ReadOnly bool     `json:"readOnly,omitempty"`
	Users    []Member `json:"users,omitempty"`
	Groups   []Member `json:"groups,omitempty"`
	// ComponentMissing is true if Resource is about a component that is not in the flow.
	ComponentMissing bool `json:"componentMissing,omitempty"`
	// ParentGroupID is the process group that holds that component, if any.
	ParentGroupID string `json:"parentGroupId,omitempty"`

	read *policyAsRead
}

// policyAsRead is what a change starts from. It is kept apart from the exported
// fields so that editing those can never replace a policy's members.
type policyAsRead struct {
	id      string
	version int64
	members policyMembers
}

// Policy returns the policy on resource itself. The error matches [ErrNoPolicy]
// if it has none or only inherits one, and [ErrHidden] if that cannot be told.
//
// Endpoint: GET /policies/{action}/{resource}. Needs read on /policies, or on
// the resource's policies.
func (c *Client) Policy(ctx context.Context, resource Resource, action Action) (Policy, error) {
	return c.onResource(ctx, "read policy for", resource, action, func(resource Resource) (Policy, error) {
		return c.ownPolicy(ctx, resource, action)
	})
}

// EffectivePolicy returns the policy on resource, or else the nearest that it
// inherits; the result's Resource says which. The error matches [ErrNoPolicy]
// if there is none at all, and [ErrHidden] if the caller may not read it.
//
// Endpoint: GET /policies/{action}/{resource}. Needs read on /policies, or on
// the resource's policies.
func (c *Client) EffectivePolicy(ctx context.Context, resource Resource, action Action) (Policy, error) {
	return c.onResource(ctx, "read policy for", resource, action, func(resource Resource) (Policy, error) {
		return c.nearestPolicy(ctx, resource, action)
	})
}

// PolicyByID returns the policy with this id, or [ErrNotFound]. A NiFi 2 cluster
// garbles some characters in a URL, such as "+". If an id with one of those leads
// nowhere, the policy may exist all the same, and the error matches [ErrInvalid].
//
// Endpoint: GET /policies/{id}. Needs read on /policies, or on the resource's
// policies.
func (c *Client) PolicyByID(ctx context.Context, id string) (Policy, error) {
	policy, err := c.fetchPolicy(ctx, get(policyRoute, "read on /policies").withID(id))
	foundAnother := err == nil && policy.ID != id
	missed := errors.Is(err, ErrNotFound) || foundAnother
	if missed && !survivesURL(id) {
		err = garbledID(id)
	}
	if err != nil {
		return Policy{}, fmt.Errorf("read policy %q: %w", id, err)
	}
	return policy, nil
}

// CreatePolicy adds a policy with exactly these members, or fails with
// [ErrExists]. Unless the resource is [Resource.Additive], that shuts out
// whoever inherited the right; [Client.Grant] keeps them.
//
// Endpoint: POST /policies. Needs read and write on /policies, or on the
// resource's policies.
func (c *Client) CreatePolicy(ctx context.Context, resource Resource, action Action, tenants ...Tenant) (Policy, error) {
	return c.onResource(ctx, "create policy for", resource, action, func(resource Resource) (policy Policy, err error) {
		wanted, err := membersOf(tenants)
		if err != nil {
			return Policy{}, err
		}
		err = create(ctx,
			func() (err error) {
				policy, err = c.postPolicy(ctx, resource, action, wanted)
				return err
			},
			func() (ours bool, err error) {
				policy, err = c.ownPolicy(ctx, resource, action)
				return err == nil && policy.read.members.equal(wanted), err
			})
		return policy, err
	})
}

// DeletePolicy removes the policy with this id, and succeeds if there is none.
// Its resource then inherits again, which can widen access. NiFi 1 fails to
// delete a policy whose component is missing: see [Policy.ComponentMissing].
//
// Endpoint: DELETE /policies/{id}. Needs read and write on /policies, or on
// the resource's policies.
func (c *Client) DeletePolicy(ctx context.Context, id string) error {
	req := write(http.MethodDelete, policyRoute, "write on /policies").withID(id)
	err := c.deleteEntity(ctx, req, func() (int64, error) {
		policy, err := c.PolicyByID(ctx, id)
		if err != nil {
			return 0, err
		}
		return policy.read.version, nil
	})
	if err != nil {
		return fmt.Errorf("delete policy %q: %w", id, err)
	}
	return nil
}

// onResource validates a resource and action, and calls act with the root
// group's real id in place of RootGroup.
func (c *Client) onResource(ctx context.Context, doing string, resource Resource, action Action, act func(Resource) (Policy, error)) (Policy, error) {
	resolved, err := c.resolve(ctx, resource, action)
	if err != nil {
		return Policy{}, fmt.Errorf("%s %q on %q: %w", doing, action, resource, err)
	}
	policy, err := act(resolved)
	if err != nil {
		return Policy{}, fmt.Errorf("%s %s on %s: %w", doing, action, resource, err)
	}
	return policy, nil
}

func (c *Client) resolve(ctx context.Context, resource Resource, action Action) (Resource, error) {
	if _, err := ParseResource(string(resource)); err != nil {
		return "", err
	}
	if err := c.checkAction(resource, action); err != nil {
		return "", err
	}
	if resource.ComponentID() != RootGroup {
		return resource, nil
	}
	id, err := c.RootGroupID(ctx)
	return resource.WithComponentID(id), err
}

func (c *Client) checkAction(resource Resource, action Action) error {
	switch {
	case slices.Contains(resource.Actions(), action):
		return nil
	case action != Read && action != Write:
		return invalidf("NiFi checks only %v there", resource.Actions())
	case c.config.warnUnchecked == nil:
		return invalidf("NiFi checks only %v there: use that, or accept this policy with WithUncheckedActions", resource.Actions())
	}
	c.config.warnUnchecked(resource, action)
	return nil
}

func (c *Client) nearestPolicy(ctx context.Context, resource Resource, action Action) (Policy, error) {
	req := get("/policies/{action}/{resource}", needsPolicies(Read, resource))
	req.path = "/policies/" + string(action) + string(resource)
	nearest, err := c.fetchPolicy(ctx, req)
	if nifiSaid(err, unknownResourceType) { // NiFi would not store one either
		return Policy{}, fmt.Errorf("%w: %w", ErrNoPolicy, err)
	}
	inherits := err == nil && nearest.Resource != resource
	foundNoneOfItsOwn := errors.Is(err, ErrNoPolicy) || inherits
	if !resource.isRestrictedKind() || !foundNoneOfItsOwn {
		return nearest, err
	}
	switch id, searchErr := c.hiddenRestrictedPolicy(ctx, resource, action); {
	case searchErr != nil:
		return Policy{}, searchErr
	case id != "":
		return c.PolicyByID(ctx, id)
	}
	return nearest, err
}

func (c *Client) ownPolicy(ctx context.Context, resource Resource, action Action) (Policy, error) {
	policy, err := c.nearestPolicy(ctx, resource, action)
	if err == nil && policy.Resource != resource {
		return Policy{}, fmt.Errorf("%w: it inherits from %q", ErrNoPolicy, policy.Resource)
	}
	return policy, err
}

func (c *Client) postPolicy(ctx context.Context, resource Resource, action Action, m policyMembers) (Policy, error) {
	body := newEntity(0, componentWrite{Resource: resource, Action: action, Users: idList(m.users), Groups: idList(m.groups)})
	policy, err := c.fetchPolicy(ctx, write(http.MethodPost, "/policies", needsPolicies(Write, resource)).withJSON(body))
	if errors.Is(err, ErrNotFound) {
		// NiFi saves a policy with a dangling member, and then fails to describe it.
		return Policy{}, fmt.Errorf("%w: %w", ErrOutcomeUnknown, err)
	}
	return policy, err
}

func (c *Client) fetchPolicy(ctx context.Context, req request) (Policy, error) {
	var reply policyJSON
	if err := c.do(ctx, req, &reply); err != nil {
		return Policy{}, err
	}
	return policyOf(reply), nil
}

func needsPolicies(action Action, resource Resource) string {
	needs := string(action) + " on /policies"
	if component := resource.Component(); component != "" {
		needs += " or on " + string(component.Policies())
	}
	return needs
}
