package authorizer

import (
	"maps"
	"slices"

	"github.com/nifikit/nifikit/authorizer/internal/access"
	"github.com/nifikit/nifikit/authorizer/internal/planner"
	"github.com/nifikit/nifikit/nifi"
)

// expand turns a valid spec into the planner's input, in which roles and
// bindings have become grants. It needs no store, so "root", paths and names
// stay as they are. The source may be nil.
func (s *Spec) expand(source *SpecSource) *planner.Input {
	e := expander{
		Input: &planner.Input{
			Users:     make([]planner.Declaration, len(s.Users)),
			Groups:    make([]planner.Declaration, len(s.Groups)),
			Grants:    make([]planner.HeldGrant, 0, s.countGrants()),
			Exclusive: targetsOf(s.Exclusive, source, nil, "exclusive"),
			Remove:    s.Remove.expand(source),
			Owns:      s.Owns.expand(source),
		},
		source: source, roles: newRoleSet(s.Roles), holdersOf: map[Role][]access.TenantName{},
	}
	for i := range s.Users {
		e.Users[i] = e.declare(s.Users[i].asTenant(), "users", i)
	}
	for i, group := range s.Groups {
		d := e.declare(group.asTenant(), "groups", i)
		d.Members, d.ExactMembers = group.Members, group.ExactMembers
		d.MemberOrigin = func(member int) string { return source.where(item("groups", i), item("members", member)) }
		e.Groups[i] = d
	}
	// A role's grants are listed once for all its holders, so that the planner resolves each only once.
	for _, role := range slices.Sorted(maps.Keys(e.holdersOf)) {
		for _, grant := range e.roles.contentOf(role).grants {
			e.Grants = append(e.Grants, planner.HeldGrant{Target: grant.target(source), Holders: e.holdersOf[role]})
		}
	}
	return e.Input
}

// countGrants leaves out those that come from roles and bindings.
func (s *Spec) countGrants() (count int) {
	for t := range s.tenants {
		count += len(t.grants)
	}
	return count
}

// An expander fills the planner's input, one tenant at a time.
type expander struct {
	*planner.Input
	source    *SpecSource
	roles     *roleSet
	holdersOf map[Role][]access.TenantName
}

// declare adds the grants of the tenant at this index of a list.
func (e *expander) declare(t specTenant, list string, index int) planner.Declaration {
	d := planner.Declaration{
		TenantName: t.TenantName, ID: t.id, RenamedFrom: t.renamedFrom, External: t.external,
		ExactGrants: t.exactGrants, HasBlankGrants: planner.IsBlank(t.grants) || planner.IsBlank(t.roles) || planner.IsBlank(t.bindings),
	}
	for _, role := range t.roles {
		e.holdersOf[role] = append(e.holdersOf[role], t.TenantName)
		d.IsNode = d.IsNode || e.roles.contentOf(role).isNode
	}
	if len(t.grants)+len(t.bindings) == 0 {
		return d
	}
	holder, here := []access.TenantName{t.TenantName}, item(list, index)
	for _, target := range targetsOf(t.grants, e.source, here, "grants") {
		e.Grants = append(e.Grants, planner.HeldGrant{Target: target, Holders: holder})
	}
	for i, binding := range t.bindings {
		e.bind(binding, holder, e.source.where(here, item("bindings", i)))
	}
	return d
}

// bind adds a role's grants, those on root moved to the binding's group.
func (e *expander) bind(b Binding, holder []access.TenantName, origin string) {
	content, subtree := e.roles.contentOf(b.Role), &planner.Subtree{Path: b.Path, ID: b.ID, Origin: origin}
	for _, grant := range content.grants {
		held := planner.HeldGrant{Target: planner.Target{Grant: access.Grant(grant.Grant), Origin: origin}, Holders: holder}
		if grant.startsAtRoot() {
			held.BoundTo = subtree
		}
		e.Grants = append(e.Grants, held)
	}
	for _, name := range b.ParameterContexts {
		for _, action := range content.onContexts {
			context := access.Grant{Resource: nifi.ResourceParameterContexts, Name: name, Action: action}
			e.Grants = append(e.Grants, planner.HeldGrant{Target: planner.Target{Grant: context, Origin: origin}, Holders: holder, WithSources: action == nifi.Read})
		}
	}
}

// startsAtRoot reports whether the grant is on root, or on what a path or a name finds from there.
func (g Grant) startsAtRoot() bool {
	namedInGroup := g.Name != "" && access.Grant(g).Key().Resource.InGroup()
	return namedInGroup || g.Resource.ComponentID() == nifi.RootGroup
}

func (g roleGrant) target(source *SpecSource) planner.Target {
	target := planner.Target{Grant: access.Grant(g.Grant)}
	if g.place != nil {
		target.Origin = source.where(g.place)
	}
	return target
}

// targetsOf converts the grants that stand under a key of parent.
func targetsOf(grants []Grant, source *SpecSource, parent place, key string) []planner.Target {
	targets := make([]planner.Target, len(grants))
	for i, grant := range grants {
		targets[i] = planner.Target{Grant: access.Grant(grant), Origin: source.where(parent, item(key, i))}
	}
	return targets
}

func (r *Removals) expand(source *SpecSource) planner.Removals {
	here := place{"remove"}
	remove := planner.Removals{Policies: targetsOf(r.Policies, source, here, "policies")}
	for _, identity := range r.Users {
		remove.Tenants = append(remove.Tenants, access.UserName(identity))
	}
	for _, name := range r.Groups {
		remove.Tenants = append(remove.Tenants, access.GroupName(name))
	}
	for _, membership := range r.Members {
		remove.Members = append(remove.Members, planner.Membership(membership))
	}
	for i, revocation := range r.Grants {
		target := planner.Target{Grant: access.Grant(revocation.grant()), Origin: source.where(here, item("grants", i))}
		remove.Grants = append(remove.Grants, planner.Revocation{Target: target, From: revocation.tenant()})
	}
	return remove
}

func (o *Ownership) expand(source *SpecSource) planner.Ownership {
	owns := planner.Ownership{Users: access.NewPatterns(o.Users), Groups: access.NewPatterns(o.Groups)}
	for i, path := range o.Paths {
		owns.Paths = append(owns.Paths, planner.Subtree{Path: path, Origin: source.where(place{"owns"}, item("paths", i))})
	}
	return owns
}
