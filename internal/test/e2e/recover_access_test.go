//go:build realnifi

package e2e

import (
	"net/http"
	"slices"
	"strings"
	"testing"
)

// accessEntity is a user, a group or a policy, as NiFi's REST API shows it.
type accessEntity struct {
	ID        string
	Component struct {
		Identity, Resource, Action        string
		Users, UserGroups, AccessPolicies []accessEntity
	}
}

// describe returns the entity's id, and then those of its members in order.
func (e accessEntity) describe() string {
	var ids []string
	for _, member := range slices.Concat(e.Component.Users, e.Component.UserGroups) {
		ids = append(ids, member.ID)
	}
	slices.Sort(ids)
	return e.ID + ": " + strings.Join(ids, " ")
}

// access asks NiFi itself for every tenant, and every policy that the test made.
func (r *recovery) access(t *testing.T) map[string]string {
	t.Helper()
	found := map[string]string{}
	policies := map[string]bool{}
	if r.payments != "" {
		policies["write/process-groups/"+r.payments] = true
	}
	for _, kind := range []string{"users", "user-groups"} {
		var list struct{ Users, UserGroups []accessEntity }
		r.decode(t, r.call(t, r.Admin, http.MethodGet, "/tenants/"+kind, "", http.StatusOK), &list)
		for _, tenant := range slices.Concat(list.Users, list.UserGroups) {
			found[kind+" "+tenant.Component.Identity] = tenant.describe()
			for _, policy := range tenant.Component.AccessPolicies {
				policies[policy.ID] = true
			}
		}
	}
	for path := range policies {
		var policy accessEntity
		r.decode(t, r.call(t, r.Admin, http.MethodGet, "/policies/"+path, "", http.StatusOK), &policy)
		found[policy.Component.Action+" "+policy.Component.Resource] = policy.describe()
	}
	return found
}
