package authorizer

import (
	"cmp"
	"context"
	"fmt"
	"math"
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
// live cluster it reads as much as [TakeSnapshot]. A snapshot that had to leave
// out an entry is refused with [nifi.ErrInvalid].
func Export(ctx context.Context, store *Store) (Spec, []Note, error) {
	return ExportWith(ctx, store, ExportOptions{})
}

// ExportOptions adjust [ExportWith]. With the zero value it is [Export].
type ExportOptions struct {
	// Compact names parameter contexts, services, ports and processors, and
	// writes a role wherever a built-in one explains the grants. A policy that
	// holds everyone in its parent's lists only whom it adds, and is not exclusive.
	Compact bool
	// Owns adds the [Ownership] that freezes what was found: of all users, groups
	// and process groups, but for those where the export had to leave something
	// out. It fails if the caller may not see every policy.
	Owns bool
}

// ExportWith is [Export] with options. It plans the spec on the store before it
// returns, and does without any role or ownership that would change something there.
func ExportWith(ctx context.Context, store *Store, opts ExportOptions) (Spec, []Note, error) {
	spec, notes, err := exportFrom(ctx, store, opts)
	if err != nil {
		return Spec{}, nil, fmt.Errorf("export: %w", err)
	}
	return spec, sortedNotes(notes), nil
}

func exportFrom(ctx context.Context, store *Store, opts ExportOptions) (Spec, []Note, error) {
	v, err := store.open(ctx, access.ForReading)
	if err != nil {
		return Spec{}, nil, err
	}
	defer v.Close()
	isPlain := opts == ExportOptions{}
	in, err := decide(ctx, v, func(in *access.Inquiry) error {
		if !isPlain {
			in.PlacesComponents = true
			in.RequestNames()
			in.RequestTopic(access.AskVersion)
		}
		return readEverything(in)
	})
	if err != nil {
		return Spec{}, nil, err
	}
	if gaps := in.Gaps(); opts.Owns && len(gaps) > 0 {
		return Spec{}, nil, fmt.Errorf("%w: ownership would revoke what cannot be seen: %s", nifi.ErrForbidden, strings.Join(gaps, "; "))
	}
	if len(in.LeftOut) > 0 { // nothing tells which policies held it
		return Spec{}, nil, fmt.Errorf("%w: a spec could revoke what it lacks, so export the NiFi itself: %s", nifi.ErrInvalid, in.LeftOut[0])
	}
	limits := newExportLimits()
	for {
		e := exporter{Inquiry: in, opts: opts, limits: limits, referenced: map[*access.Tenant]bool{}, unexplained: map[holding]Grant{}}
		spec := e.export()
		if isPlain {
			return spec, e.notes, nil
		}
		trial, outcome, err := spec.planFunc(Options{AllowLockOut: true, MaxRemovals: math.MaxInt}).on(ctx, v)
		if err != nil {
			return Spec{}, nil, err
		}
		if !e.tightenLimits(trial.Steps(), outcome.Blocked) {
			e.warnOfRemainingChanges(newPlan(trial.Flow, outcome, trial.Steps()))
			return spec, e.notes, nil
		}
	}
}

// An exporter turns a store that has been read whole into a spec.
type exporter struct {
	*access.Inquiry
	opts   ExportOptions
	limits *exportLimits
	notes  []Note
	// referenced holds the tenants that an exported grant or group lists.
	referenced map[*access.Tenant]bool
	// unexplained holds the grants to write, less those that a role has explained.
	unexplained map[holding]Grant
}

// A holding is one member of one policy.
type holding struct {
	tenant *access.Tenant
	policy access.PolicyKey
}

func (e *exporter) warn(subject, format string, args ...any) {
	e.notes = append(e.notes, Note{subject, fmt.Sprintf(format, args...)})
}

func (e *exporter) export() Spec {
	for _, gap := range e.Gaps() {
		e.warn("the export is incomplete", "%s", gap)
	}
	spec := Spec{Version: specVersion}
	for _, policy := range e.Policies {
		if grant, exclusive := e.exportPolicy(policy); exclusive {
			spec.Exclusive = append(spec.Exclusive, grant)
		}
	}
	slices.SortFunc(spec.Exclusive, Grant.compare)
	e.exportTenants(&spec, e.rightsOfTenants())
	if e.opts.Owns {
		spec.Owns = e.ownership()
	}
	return spec
}

// exportPolicy records a policy's members as unexplained, and reports whether to list it as exclusive.
func (e *exporter) exportPolicy(policy *access.Policy) (grant Grant, exclusive bool) {
	_, parent := e.Parent(policy.PolicyKey)
	switch {
	case !e.Consults(policy.PolicyKey):
		e.warn(policy.String(), "left out, since it means nothing to NiFi")
		return grant, false
	case parent == access.NotInFlow:
		e.warn(policy.String(), "left out, since %s", access.ReasonNotInFlow)
		return grant, false
	}
	members, pinned := policy.Members.Stored, e.limits.pinned[policy.PolicyKey]
	exclusive = pinned || parent != access.HasNoParent && !policy.Resource.Additive()
	if e.opts.Compact && exclusive && !pinned {
		if added, follows := e.addedToParent(policy); follows {
			members, exclusive = added, false
		}
	}
	if exclusive && slices.ContainsFunc(members, cannotBeNamed) {
		e.warnOfUnnamedMembers(policy)
		e.limits.disownPlace(e.GroupOf(policy.Resource), e.Flow.Describe(policy.PolicyKey))
		exclusive = false
	}
	if e.opts.Compact && !exclusive && len(members) == 0 {
		return grant, false
	}
	grant = e.portable(policy.PolicyKey)
	for _, t := range e.exportable(members) {
		e.unexplained[holding{t, policy.PolicyKey}], e.referenced[t] = grant, true
	}
	return grant, exclusive
}

// addedToParent returns whom a policy adds to the one that it overrides, and
// whether it holds all of that one's members, so that a plan can copy those.
//
// That is stricter than the planner's test for a follower, which asks only whether
// anyone is shut out. A copy of one who is let in through a group would outlast
// that membership, and a copy of a node that is left out would be new access.
func (e *exporter) addedToParent(policy *access.Policy) (added []*access.Tenant, follows bool) {
	for key, found := e.Parent(policy.PolicyKey); found != access.HasNoParent; key, found = e.Parent(key) {
		if found != access.HasParent {
			return nil, false
		}
		if parent := e.ByKey[key]; parent != nil {
			lacks := func(t *access.Tenant) bool { return !policy.Members.IsStored(t) }
			return slices.DeleteFunc(slices.Clone(policy.Members.Stored), parent.Members.IsStored), !slices.ContainsFunc(parent.Members.Stored, lacks)
		}
	}
	return policy.Members.Stored, true
}

// exportedRights is what a spec gives one tenant.
type exportedRights struct {
	roles    []Role
	bindings []Binding
	grants   []Grant
}

func (e *exporter) rightsOfTenants() map[*access.Tenant]exportedRights {
	policiesOf := map[*access.Tenant][]access.PolicyKey{}
	for held := range e.unexplained {
		policiesOf[held.tenant] = append(policiesOf[held.tenant], held.policy)
	}
	rightsOf := make(map[*access.Tenant]exportedRights, len(policiesOf))
	for t, policies := range policiesOf {
		var rights exportedRights
		if e.opts.Compact {
			rights.roles = e.explainAsNode(t, policies)
			rights.bindings = e.explainByBindings(t, policies)
		}
		for _, key := range policies {
			if grant, left := e.unexplained[holding{t, key}]; left {
				rights.grants = append(rights.grants, grant)
			}
		}
		slices.SortFunc(rights.grants, Grant.compare)
		rightsOf[t] = rights
	}
	return rightsOf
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
func (e *exporter) exportTenants(spec *Spec, rights map[*access.Tenant]exportedRights) {
	choice := func(t *access.Tenant) *bool {
		if e.HasExternalProvider() {
			return new(t.External)
		}
		return nil
	}
	for _, t := range e.exportable(e.Groups.All) {
		group := Group{Name: t.Name, External: choice(t), Roles: rights[t].roles, Bindings: rights[t].bindings, Grants: rights[t].grants}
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
			spec.Users = append(spec.Users, User{Identity: t.Name, External: choice(t), Roles: rights[t].roles, Bindings: rights[t].bindings, Grants: rights[t].grants})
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

// portable names a policy without ids where it can.
func (e *exporter) portable(key access.PolicyKey) Grant {
	grant, named := e.byName(key)
	switch {
	case named:
		return grant
	case e.opts.Compact:
		e.warn(e.Flow.Describe(key), "exported by its id, which another cluster will not have: its name, or that of a process group above it, is not known or not unique")
	default:
		e.warn(key.String(), "exported by its id, which another cluster will not have: only a process group with a known path of unique names can be exported by name, or in a compact export a component")
	}
	return Grant{Resource: key.Resource, Action: key.Action}
}

// byName reports false if no names that a spec can hold lead to this policy alone.
func (e *exporter) byName(key access.PolicyKey) (Grant, bool) {
	grant, ok := e.Flow.Portable(key)
	if grant.Name != "" {
		ok = ok && e.opts.Compact && text.CheckName(grant.Name) == nil
	}
	return Grant(grant), ok && checkEach("path", grant.Path, text.CheckName) == nil
}

// pathOf returns the path by which a spec can name a process group, or nil.
func (e *exporter) pathOf(group *access.ProcessGroup) Path {
	if grant, ok := e.byName(access.PolicyKey{Resource: group.Resource(), Action: nifi.Read}); ok {
		return append(Path{}, grant.Path...)
	}
	return nil
}

func (g Grant) compare(other Grant) int {
	return cmp.Or(slices.Compare(g.Path, other.Path), cmp.Compare(g.Resource, other.Resource), cmp.Compare(g.Name, other.Name), cmp.Compare(g.Action, other.Action))
}
