package authorizer

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/nifikit/nifikit/authorizer/internal/access"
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
	in, err := store.inspect(ctx, readEverything)
	if err != nil {
		return Spec{}, nil, fmt.Errorf("export: %w", err)
	}
	e := exporter{Inquiry: in, referenced: map[*access.Tenant]bool{}}
	spec := e.export()
	return spec, sortedNotes(e.notes), nil
}

// An exporter turns a store that has been read whole into a spec.
type exporter struct {
	*access.Inquiry
	notes []Note
	// referenced holds the tenants that an exported grant or group lists.
	referenced map[*access.Tenant]bool
}

func (e *exporter) warn(subject, format string, args ...any) {
	e.notes = append(e.notes, Note{subject, fmt.Sprintf(format, args...)})
}

func (e *exporter) export() Spec {
	for _, gap := range e.Gaps() {
		e.warn("the export is incomplete", "%s", gap)
	}
	spec := Spec{Version: specVersion}
	grants := map[*access.Tenant][]Grant{}
	for _, policy := range e.Policies {
		grant, ok := e.portable(policy.PolicyKey)
		if !ok {
			continue
		}
		if _, found := e.Parent(policy.PolicyKey); found != access.HasNoParent && !policy.Resource.Additive() {
			if slices.ContainsFunc(policy.Members.Stored, cannotBeNamed) {
				e.warnOfUnnamedMembers(policy)
			} else {
				spec.Exclusive = append(spec.Exclusive, grant)
			}
		}
		for _, t := range e.exportable(policy.Members.Stored) {
			grants[t] = append(grants[t], grant)
			e.referenced[t] = true
		}
	}
	slices.SortFunc(spec.Exclusive, Grant.compare)
	e.exportTenants(&spec, grants)
	return spec
}

func cannotBeNamed(t *access.Tenant) bool { return t.IsDangling() || text.CheckName(t.Name) != nil }

// warnOfUnnamedMembers explains an overriding policy that is not exported as exclusive.
func (e *exporter) warnOfUnnamedMembers(overriding *access.Policy) {
	fix := "name or remove those members, and export again"
	if len(e.ExternalProviders) > 0 {
		fix = "export the live cluster, which knows the names in " + strings.Join(e.ExternalProviders, " and ")
	}
	e.warn(e.Flow.Describe(overriding.PolicyKey), "not listed as exclusive, which would revoke the members that are left out. "+
		"On a cluster without this policy, those who inherit keep the permission: %s", fix)
}

// exportTenants leaves out external tenants that nothing here refers to.
func (e *exporter) exportTenants(spec *Spec, grants map[*access.Tenant][]Grant) {
	choice := func(t *access.Tenant) *bool {
		if e.HasExternalProvider() {
			return new(t.External)
		}
		return nil
	}
	for _, t := range e.exportable(e.Groups.All) {
		group := Group{Name: t.Name, External: choice(t), Grants: slices.SortedFunc(slices.Values(grants[t]), Grant.compare)}
		if !t.External {
			for _, member := range e.exportable(t.Members.Stored) {
				group.Members, e.referenced[member] = append(group.Members, member.Name), true
			}
		}
		if !t.External || e.referenced[t] {
			spec.Groups = append(spec.Groups, group)
		}
	}
	for _, t := range e.exportable(e.Users.All) {
		if !t.External || e.referenced[t] {
			spec.Users = append(spec.Users, User{Identity: t.Name, External: choice(t), Grants: slices.SortedFunc(slices.Values(grants[t]), Grant.compare)})
		}
	}
}

// exportable returns, in order, the tenants that a spec can name.
func (e *exporter) exportable(all []*access.Tenant) (kept []*access.Tenant) {
	for _, t := range all {
		if t.IsDangling() {
			e.warn(t.String(), "left out, since it has no name")
		} else if err := text.CheckName(t.Name); err != nil {
			e.warn(t.String(), "left out: %v", err)
		} else {
			kept = append(kept, t)
		}
	}
	slices.SortFunc(kept, (*access.Tenant).Compare)
	return slices.Compact(kept)
}

// portable names a policy without ids where it can, and reports false for one that has no effect.
func (e *exporter) portable(key access.PolicyKey) (Grant, bool) {
	grant := Grant{Resource: key.Resource, Action: key.Action}
	group := e.Flow.Group(key.Resource)
	path := group.Path()
	isRoot := group != nil && group.Parent == nil
	hasUsablePath := path != nil && checkEach("path", path, text.CheckName) == nil
	switch _, found := e.Parent(key); {
	case !e.Consults(key):
		e.warn(key.String(), "left out, since it means nothing to NiFi")
		return grant, false
	case found == access.NotInFlow:
		e.warn(key.String(), "left out, since %s", access.ReasonNotInFlow)
		return grant, false
	case isRoot || hasUsablePath:
		grant.Resource, grant.Path = key.Resource.WithComponentID(nifi.RootGroup), path
	case key.Resource.ComponentID() != "":
		e.warn(key.String(), "exported by its id, which another cluster will not have: only a process group with a known path of unique names can be exported by name")
	}
	return grant, true
}

func (g Grant) compare(other Grant) int {
	return cmp.Or(slices.Compare(g.Path, other.Path), cmp.Compare(g.Resource, other.Resource), cmp.Compare(g.Action, other.Action))
}
