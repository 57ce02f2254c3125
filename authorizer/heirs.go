package authorizer

import (
	"slices"

	"github.com/nifikit/nifikit/authorizer/internal/accessxml"
)

// heirs decides whether a new tenant in files may have its derived id when
// that id is dangling. The tenant would inherit whatever refers to the id,
// which repairs a lost users file, but could also revive access that nobody
// asks for.
type heirs struct {
	*planner
	spec *Spec

	// Both are built on first use, since dangling ids are rare.
	estates map[*tenant]*estate
	joins   map[[2]string]bool // group, identity
}

// An estate is what refers to one dangling id.
type estate struct {
	groups   []*tenant
	policies []policyKey
}

func (h *heirs) idFor(d declaration) string {
	kind, derived := h.kind(d.group), accessxml.DerivedID(d.name)
	if h.users.byID[derived] == nil && h.groups.byID[derived] == nil {
		return derived
	}
	id := freeID(d.name, func(id string) bool {
		t := kind.byID[id]
		return h.idInUse(id) || t != nil && !h.mayInherit(d, t)
	})
	if t := kind.byID[derived]; t != nil && t.dangling() && t.id != id {
		h.warn(d.String(), "it gets a new id, because the dangling id %q that it may once have had holds access that the spec does not name: give that id to take it over", t.id)
	}
	return id
}

// mayInherit allows what the spec asks for anyway, and what NiFi's own seeding would do.
func (h *heirs) mayInherit(d declaration, dangling *tenant) bool {
	if !h.hasTenants() && slices.Contains(h.seed.tenants, d.tenantName) {
		return true
	}
	h.survey()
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
	foreign := func(group *tenant) bool { return !h.joins[[2]string{group.name, d.name}] }
	estate := h.estates[dangling]
	return !slices.ContainsFunc(estate.policies, unwanted) && !slices.ContainsFunc(estate.groups, foreign)
}

func (h *heirs) survey() {
	if h.estates != nil {
		return
	}
	h.estates, h.joins = h.danglingEstates(), map[[2]string]bool{}
	for _, group := range h.spec.Groups {
		for _, identity := range group.Members {
			h.joins[[2]string{group.Name, identity}] = true
		}
	}
}

// danglingEstates finds what refers to each dangling id.
func (m *model) danglingEstates() map[*tenant]*estate {
	estates := map[*tenant]*estate{}
	for t := range m.tenants {
		if t.dangling() {
			estates[t] = &estate{}
		}
	}
	for _, group := range m.groups.all {
		for _, member := range group.members.stored {
			if member.dangling() {
				estates[member].groups = append(estates[member].groups, group)
			}
		}
	}
	for _, policy := range m.policies {
		for _, member := range policy.members.stored {
			if member.dangling() {
				estates[member].policies = append(estates[member].policies, policy.policyKey)
			}
		}
	}
	return estates
}
