package nifi

import (
	"context"
	"errors"
	"slices"
)

// hidesRestrictedKinds reports whether NiFi may answer for all of
// /restricted-components when asked about one kind, as it does from 2.10.
func (c *Client) hidesRestrictedKinds(ctx context.Context) (bool, error) {
	version, err := c.Version(ctx)
	if errors.Is(err, ErrForbidden) {
		return true, nil
	}
	return err == nil && !ResourceRestrictedComponents.Enforced(version), err
}

// hiddenRestrictedPolicy finds the policy on a kind of restricted component
// through its members, where NiFi does not find it by its resource. It returns
// no id if there is none, or it has no members.
func (c *Client) hiddenRestrictedPolicy(ctx context.Context, kind Resource, action Action) (id string, err error) {
	if hides, err := c.hidesRestrictedKinds(ctx); !hides {
		return "", err
	}
	for _, list := range []tenantKind{groupKind, userKind} {
		tenants, err := c.listTenants(ctx, list)
		if err != nil {
			return "", err
		}
		for _, tenant := range tenants {
			held := policyRefs(tenant.Component.Policies)
			if i := slices.IndexFunc(held, func(p PolicyRef) bool { return p.Resource == kind && p.Action == action }); i >= 0 {
				return held[i].ID, nil
			}
		}
	}
	return "", nil
}
