package authorizer

import (
	"slices"

	"github.com/nifikit/nifikit/authorizer/internal/accessxml"
)

// idAssigner decides whether a new tenant in files may have its derived id when
// that id is dangling. The tenant would inherit whatever refers to the id,
// which repairs a lost users file, but could also revive access that nobody
// asks for.
type idAssigner struct {
	*planner
	spec *plannerInput

	// These are built on first use, since dangling ids are rare.
	refs            map[*tenant]*danglingRefs
	specMemberships map[[2]string]bool // group, identity
	specGrants      map[tenantName][]grantRef
}

// An danglingRefs is what refers to one dangling id.
type danglingRefs struct {
	groups   []*tenant
	policies []policyKey
}

func (a *idAssigner) idFor(d *declaration) string {
	kind, derived := a.ofKind(d.isGroup), accessxml.DerivedID(d.name)
	if a.users.byID[derived] == nil && a.groups.byID[derived] == nil {
		return derived
	}
	id := freeID(d.name, func(id string) bool {
		t := kind.byID[id]
		return a.idInUse(id) || t != nil && !a.mayReuseID(d, t)
	})
	if t := kind.byID[derived]; t != nil && t.isDangling() && t.id != id {
		a.warn(d.String(), "it gets a new id, because the dangling id %q that it may once have had holds access that the spec does not name: give that id to take it over", t.id)
	}
	return id
}

// mayReuseID allows what the spec asks for anyway, and what NiFi's own seeding would do.
func (a *idAssigner) mayReuseID(d *declaration, dangling *tenant) bool {
	if !a.stored.hasTenants() && slices.Contains(a.seed.tenants, d.tenantName) {
		return true
	}
	a.buildIndexes()
	wanted := map[policyKey]bool{}
	for _, grant := range a.specGrants[d.tenantName] {
		if key, err := a.resolve(grant); err == nil {
			wanted[key] = true
		}
	}
	unwanted := func(key policyKey) bool {
		neededAsNode := d.isNode && nodeNeeds(key, a.version)
		return !wanted[key] && !neededAsNode
	}
	foreign := func(group *tenant) bool { return !a.specMemberships[[2]string{group.name, d.name}] }
	refs := a.refs[dangling]
	return !slices.ContainsFunc(refs.policies, unwanted) && !slices.ContainsFunc(refs.groups, foreign)
}

func (a *idAssigner) buildIndexes() {
	if a.refs != nil {
		return
	}
	a.refs, a.specMemberships = a.findDanglingRefs(), map[[2]string]bool{}
	a.specGrants = map[tenantName][]grantRef{}
	for _, held := range a.spec.grants {
		for _, name := range held.holders {
			a.specGrants[name] = append(a.specGrants[name], held.grant)
		}
	}
	for _, group := range a.spec.groups {
		for _, identity := range group.members {
			a.specMemberships[[2]string{group.name, identity}] = true
		}
	}
}

// findDanglingRefs finds what refers to each dangling id.
func (m *model) findDanglingRefs() map[*tenant]*danglingRefs {
	byTenant := map[*tenant]*danglingRefs{}
	for t := range m.tenants {
		if t.isDangling() {
			byTenant[t] = &danglingRefs{}
		}
	}
	for _, group := range m.groups.all {
		for _, member := range group.members.stored {
			if member.isDangling() {
				byTenant[member].groups = append(byTenant[member].groups, group)
			}
		}
	}
	for _, policy := range m.policies {
		for _, member := range policy.members.stored {
			if member.isDangling() {
				byTenant[member].policies = append(byTenant[member].policies, policy.policyKey)
			}
		}
	}
	return byTenant
}
