package access

import (
	"slices"

	"github.com/nifikit/nifikit/nifi"
)

// A FileSet is a choice of the two files, which are lost and seeded separately.
// Tenants is users.xml, and Policies is authorizations.xml.
type FileSet struct{ Tenants, Policies bool }

// Any reports whether a file is chosen.
func (f FileSet) Any() bool { return f.Tenants || f.Policies }

// A SeedTest says which tenants count as NiFi's seed. Restoring uses the strict
// test, so that it never revives revoked access. Saving a snapshot uses the
// loose one, so that it never overwrites the only good copy.
type SeedTest bool

// The loose test and the strict one.
const (
	AnySeed       SeedTest = false // any tenants that some authorizers.xml could have seeded
	ExplainedSeed SeedTest = true  // only tenants that are known to be in the seed
)

// WipedFiles judges which files have been wiped since an earlier state.
//
// It goes by the shape of a seed rather than by this node's, because a wiped
// node that wins the election spreads its own. A store that was emptied on
// purpose can have that shape too, so it also looks for traces of a loss.
func WipedFiles(s *State, earlier *Model, test SeedTest) (wiped FileSet) {
	m := NewModel(s)
	switch {
	case len(m.Policies) == 0:
		wiped.Policies = true
	case !m.PoliciesLookSeeded():
	case slices.ContainsFunc(earlier.Policies, func(p *Policy) bool { return m.ByKey[p.PolicyKey] == nil }):
		// Revoking empties a policy but keeps it, so a missing one was lost.
		wiped.Policies = true
	case m.TenantsLookSeeded():
		wiped.Policies = test == AnySeed || m.seedExplainsTenants(&s.Seed)
	}
	switch {
	case !m.HasLocalTenants():
		wiped.Tenants = true
	case m.TenantsLookSeeded():
		wiped.Tenants = wiped.Policies || m.RefersToLostTenantOf(earlier)
	}
	return wiped
}

// HasLocalTenants reports whether a tenant lives in the users file, or is planned to.
func (m *Model) HasLocalTenants() bool {
	return slices.ContainsFunc(m.Users.All, (*Tenant).IsLocal) || slices.ContainsFunc(m.Groups.All, (*Tenant).IsLocal)
}

// TenantsLookSeeded reports whether every tenant has its derived id, and no
// group more members than the one administrator that NiFi may add.
func (m *Model) TenantsLookSeeded() bool {
	for t := range m.Tenants {
		if !t.IsLocal() {
			continue
		}
		hasSeveralMembers := t.IsGroup && len(t.Members.Stored) > 1
		if hasSeveralMembers || !t.HasDerivedID() {
			return false
		}
	}
	return true
}

// PoliciesLookSeeded reports whether the policies have derived ids, and serve
// only one administrator, one such group, and the nodes.
func (m *Model) PoliciesLookSeeded() bool {
	var admins, nodes MemberList
	if p := m.ByKey[PolicyKey{nifi.ResourcePolicies, nifi.Write}]; p != nil {
		admins.Stored = p.Members.Stored
	}
	if p := m.ByKey[WriteProxy]; p != nil {
		nodes.Stored = p.Members.Stored
	}
	if groups, users := SplitIDs(admins.Stored); len(groups) > 1 || len(users) > 1 {
		return false
	}
	return !slices.ContainsFunc(m.Policies, func(p *Policy) bool {
		// The seed may come from a node of another version.
		forNodes := NodeNeeds(p.PolicyKey, nifi.Version{})
		unexpected := func(t *Tenant) bool {
			heldAsNode := forNodes && nodes.IsStored(t)
			return !admins.IsStored(t) && !heldAsNode
		}
		return !p.mayBeSeeded() || len(p.Members.Stored) == 0 || slices.ContainsFunc(p.Members.Stored, unexpected)
	})
}

func (p *Policy) mayBeSeeded() bool {
	if p.ID != DerivedPolicyID(p.Resource, p.Action) && p.ID != DerivedID(string(p.Resource)+string(p.Action)) {
		return false
	}
	group := nifi.ProcessGroup(p.Resource.ComponentID())
	return slices.Contains([]nifi.Resource{
		nifi.ResourceFlow, nifi.ResourceTenants, nifi.ResourcePolicies, nifi.ResourceController,
		nifi.ResourceRestrictedComponents, nifi.ResourceProxy, group, group.Data(),
	}, p.Resource)
}

// seedExplainsTenants reports whether each tenant is in this node's seed, or holds a seeded policy.
func (m *Model) seedExplainsTenants(known *Seed) bool {
	m.ComputeRights()
	for t := range m.Tenants {
		if t.IsLocal() && t.StoredRights == 0 && !slices.Contains(known.Tenants, t.TenantName) {
			return false
		}
	}
	return true
}

// RefersToLostTenantOf reports whether something refers to a tenant that only the earlier state defines.
func (m *Model) RefersToLostTenantOf(earlier *Model) bool {
	for t := range m.Tenants {
		if was := earlier.OfKind(t.IsGroup).ByID[t.ID]; t.IsDangling() && was != nil && was.IsLocal() {
			return true
		}
	}
	return false
}
