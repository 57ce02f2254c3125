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
	spec *Spec

	// Both are built on first use, since dangling ids are rare.
	refs            map[*tenant]*danglingRefs
	specMemberships map[[2]string]bool // group, identity
}

// An danglingRefs is what refers to one dangling id.
type danglingRefs struct {
	groups   []*tenant
	policies []policyKey
}

func (h *idAssigner) idFor(d declaration) string {
	kind, derived := h.ofKind(d.isGroup), accessxml.DerivedID(d.name)
	if h.users.byID[derived] == nil && h.groups.byID[derived] == nil {
		return derived
	}
	id := freeID(d.name, func(id string) bool {
		t := kind.byID[id]
		return h.idInUse(id) || t != nil && !h.mayReuseID(d, t)
	})
	if t := kind.byID[derived]; t != nil && t.isDangling() && t.id != id {
		h.warn(d.String(), "it gets a new id, because the dangling id %q that it may once have had holds access that the spec does not name: give that id to take it over", t.id)
	}
	return id
}

// mayReuseID allows what the spec asks for anyway, and what NiFi's own seeding would do.
func (h *idAssigner) mayReuseID(d declaration, dangling *tenant) bool {
	if !h.hasTenants() && slices.Contains(h.seed.tenants, d.tenantName) {
		return true
	}
	h.buildIndexes()
	wanted := map[policyKey]bool{}
	for grant := range d.allGrants {
		if key, err := h.resolve(grant); err == nil {
			wanted[key] = true
		}
	}
	isNode := slices.Contains(d.roles, RoleNode)
	unwanted := func(key policyKey) bool {
		return !wanted[key] && (!isNode || !key.isData() && (key != readController || h.version.Major == 1))
	}
	foreign := func(group *tenant) bool { return !h.specMemberships[[2]string{group.name, d.name}] }
	refs := h.refs[dangling]
	return !slices.ContainsFunc(refs.policies, unwanted) && !slices.ContainsFunc(refs.groups, foreign)
}

func (h *idAssigner) buildIndexes() {
	if h.refs != nil {
		return
	}
	h.refs, h.specMemberships = h.findDanglingRefs(), map[[2]string]bool{}
	for _, group := range h.spec.Groups {
		for _, identity := range group.Members {
			h.specMemberships[[2]string{group.Name, identity}] = true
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
