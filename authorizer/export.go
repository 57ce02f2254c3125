package authorizer

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/nifikit/nifikit/internal/text"
	"github.com/nifikit/nifikit/nifi"
)

// Export returns a spec that gives another cluster the same access. It names
// process groups by path and holds no tenant ids. A policy that overrides an
// inherited one is listed as exclusive, so that it copies nobody. One with a
// member that cannot be named, as files cannot name those in LDAP, is not:
// applying an export never revokes what it left out.
//
// The notes say what was left out, and what could be named only by id. On a
// live cluster it reads as much as [TakeSnapshot].
func Export(ctx context.Context, store *Store) (Spec, []Note, error) {
	p, err := store.inspect(ctx, func(p *planner) error {
		p.requestEverything(true)
		return p.checkStartable()
	})
	if err != nil {
		return Spec{}, nil, fmt.Errorf("export: %w", err)
	}
	return p.export(), sortedNotes(p.warnings), nil
}

func (p *planner) export() Spec {
	for _, gap := range p.gaps() {
		p.warn("the export is incomplete", "%s", gap)
	}
	spec := Spec{Version: specVersion}
	grants := map[*tenant][]Grant{}
	for _, policy := range p.policies {
		grant, ok := p.portable(policy.policyKey)
		if !ok {
			continue
		}
		if _, found := p.parent(policy.policyKey); found != hasNoParent && !policy.resource.Additive() {
			if slices.ContainsFunc(policy.members.stored, (*tenant).cannotBeNamed) {
				p.warnOfUnnamedMembers(policy)
			} else {
				spec.Exclusive = append(spec.Exclusive, grant)
			}
		}
		for _, t := range p.exportable(policy.members.stored) {
			grants[t] = append(grants[t], grant)
			t.inSpec = true
		}
	}
	slices.SortFunc(spec.Exclusive, Grant.compare)
	p.exportTenants(&spec, grants)
	return spec
}

func (t *tenant) cannotBeNamed() bool { return t.isDangling() || text.CheckName(t.name) != nil }

// warnOfUnnamedMembers explains an overriding policy that is not exported as exclusive.
func (p *planner) warnOfUnnamedMembers(overriding *policy) {
	fix := "name or remove those members, and export again"
	if len(p.externalProviders) > 0 {
		fix = "export the live cluster, which knows the names in " + strings.Join(p.externalProviders, " and ")
	}
	p.warn(p.flow.describe(overriding.policyKey), "not listed as exclusive, which would revoke the members that are left out. "+
		"On a cluster without this policy, those who inherit keep the permission: %s", fix)
}

// exportTenants leaves out external tenants that nothing here refers to.
func (p *planner) exportTenants(spec *Spec, grants map[*tenant][]Grant) {
	choice := func(t *tenant) *bool {
		if p.hasExternalProvider() {
			return new(t.external)
		}
		return nil
	}
	for _, t := range p.exportable(p.groups.all) {
		group := Group{Name: t.name, External: choice(t), Grants: slices.SortedFunc(slices.Values(grants[t]), Grant.compare)}
		if !t.external {
			for _, member := range p.exportable(t.members.stored) {
				group.Members, member.inSpec = append(group.Members, member.name), true
			}
		}
		if !t.external || t.inSpec {
			spec.Groups = append(spec.Groups, group)
		}
	}
	for _, t := range p.exportable(p.users.all) {
		if !t.external || t.inSpec {
			spec.Users = append(spec.Users, User{Identity: t.name, External: choice(t), Grants: slices.SortedFunc(slices.Values(grants[t]), Grant.compare)})
		}
	}
}

// exportable returns, in order, the tenants that a spec can name.
func (p *planner) exportable(all []*tenant) (kept []*tenant) {
	for _, t := range all {
		if t.isDangling() {
			p.warn(t.String(), "left out, since it has no name")
		} else if err := text.CheckName(t.name); err != nil {
			p.warn(t.String(), "left out: %v", err)
		} else {
			kept = append(kept, t)
		}
	}
	slices.SortFunc(kept, (*tenant).compare)
	return slices.Compact(kept)
}

// portable names a policy without ids where it can, and reports false for one that has no effect.
func (p *planner) portable(key policyKey) (Grant, bool) {
	grant := Grant{Resource: key.resource, Action: key.action}
	group := p.flow.group(key.resource)
	path := group.path()
	switch _, found := p.parent(key); {
	case !p.consults(key):
		p.warn(key.String(), "left out, since it means nothing to NiFi")
		return grant, false
	case found == notInFlow:
		p.warn(key.String(), "left out, since %s", reasonNotInFlow)
		return grant, false
	case group != nil && (group.parent == nil || path != nil && checkEach("path", path, text.CheckName) == nil):
		grant.Resource, grant.Path = key.resource.WithComponentID(nifi.RootGroup), path
	case key.resource.ComponentID() != "":
		p.warn(key.String(), "named by an id that another cluster will not have, since no path of unique names is known to lead to it")
	}
	return grant, true
}

func (g Grant) compare(other Grant) int {
	return cmp.Or(slices.Compare(g.Path, other.Path), cmp.Compare(g.Resource, other.Resource), cmp.Compare(g.Action, other.Action))
}
