package authorizer

import (
	"slices"

	"github.com/nifikit/nifikit/authorizer/internal/accessxml"
	"github.com/nifikit/nifikit/nifi"
)

// fileSet says something about each of the two files, which are lost and seeded apart.
type fileSet struct{ tenants, policies bool }

func (h fileSet) any() bool { return h.tenants || h.policies }

// A seedTest says how much doubt counts against a wipe. Restoring must not
// revive revoked access, and saving must not destroy the only good copy, so
// each errs on its own side.
type seedTest bool

const (
	anySeed       seedTest = false // any tenants that some authorizers.xml could have seeded
	explainedSeed seedTest = true  // only tenants that are known to be in the seed
)

// wipedFiles judges which files have been wiped since an earlier state.
//
// It goes by the shape of a seed rather than by this node's, because a wiped
// node that wins the election spreads its own. A store that was emptied on
// purpose can have that shape too, so it also looks for traces of a loss.
func wipedFiles(s *state, earlier *model, test seedTest) (lost fileSet) {
	m := newModel(s)
	seedTenants := m.tenantsLookSeeded()
	// Revoking empties a policy but keeps it, so a missing one is a trace.
	missing := slices.ContainsFunc(earlier.policies, func(p *policy) bool { return m.byKey[p.policyKey] == nil })
	lost.policies = len(m.policies) == 0 ||
		m.policiesLookSeeded() && (missing || seedTenants && (test == anySeed || m.seedExplainsTenants(&s.seed)))
	lost.tenants = !m.hasLocalTenants() || seedTenants && (lost.policies || m.refersToLostTenantOf(earlier))
	return lost
}

func (t *tenant) isLocal() bool { return !t.isDangling() && !t.external }

func (t *tenant) hasDerivedID() bool { return t.id == accessxml.DerivedID(t.name) }

func (m *model) hasLocalTenants() bool {
	return slices.ContainsFunc(m.users.all, (*tenant).isLocal) || slices.ContainsFunc(m.groups.all, (*tenant).isLocal)
}

// tenantsLookSeeded reports whether every tenant has its derived id, and no
// group more members than the one administrator that NiFi may add.
func (m *model) tenantsLookSeeded() bool {
	for t := range m.tenants {
		if t.isLocal() && (!t.hasDerivedID() || t.isGroup && len(t.members.stored) > 1) {
			return false
		}
	}
	return true
}

// policiesLookSeeded reports whether the policies have derived ids, and serve
// only one administrator, one such group, and the nodes.
func (m *model) policiesLookSeeded() bool {
	var admins, nodes memberList
	if p := m.byKey[policyKey{nifi.ResourcePolicies, nifi.Write}]; p != nil {
		admins.stored = p.members.stored
	}
	if p := m.byKey[writeProxy]; p != nil {
		nodes.stored = p.members.stored
	}
	if groups, users := splitIDs(admins.stored); len(groups) > 1 || len(users) > 1 {
		return false
	}
	return !slices.ContainsFunc(m.policies, func(p *policy) bool {
		// The seed may come from a node of another version.
		forNodes := nodeNeeds(p.policyKey, nifi.Version{})
		unexpected := func(t *tenant) bool { return !admins.isStored(t) && (!forNodes || !nodes.isStored(t)) }
		return !p.mayBeSeeded() || len(p.members.stored) == 0 || slices.ContainsFunc(p.members.stored, unexpected)
	})
}

func (p *policy) mayBeSeeded() bool {
	if p.id != derivedPolicyID(p.resource, p.action) && p.id != accessxml.DerivedID(string(p.resource)+string(p.action)) {
		return false
	}
	group := nifi.ProcessGroup(p.resource.ComponentID())
	return slices.Contains([]nifi.Resource{
		nifi.ResourceFlow, nifi.ResourceTenants, nifi.ResourcePolicies, nifi.ResourceController,
		nifi.ResourceRestrictedComponents, nifi.ResourceProxy, group, group.Data(),
	}, p.resource)
}

// seedExplainsTenants reports whether each tenant is in this node's seed, or holds a seeded policy.
func (m *model) seedExplainsTenants(known *seed) bool {
	m.computeRights()
	for t := range m.tenants {
		if t.isLocal() && t.storedRights == 0 && !slices.Contains(known.tenants, t.tenantName) {
			return false
		}
	}
	return true
}

// refersToLostTenantOf reports whether something refers to a tenant that only the earlier state defines.
func (m *model) refersToLostTenantOf(earlier *model) bool {
	for t := range m.tenants {
		if was := earlier.ofKind(t.isGroup).byID[t.id]; t.isDangling() && was != nil && was.isLocal() {
			return true
		}
	}
	return false
}
