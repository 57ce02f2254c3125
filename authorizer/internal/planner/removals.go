package planner

import (
	"slices"
	"strings"

	"github.com/nifikit/nifikit/authorizer/internal/access"
	"github.com/nifikit/nifikit/nifi"
)

// planRemovals deletes the users and groups that the spec removes. One that
// lives or lived in another provider cannot be deleted here, so it loses its
// local memberships and grants instead.
func (p *planner) planRemovals(spec *Input) error {
	names := spec.Remove.Tenants
	if p.requestDanglingIDs(names) {
		return nil
	}
	external := map[*access.Tenant]access.TenantName{}
	for _, name := range names {
		if t := p.DanglingFor(name); t != nil {
			external[t] = name
		}
		switch t := p.Find(name); {
		case t == nil:
			p.blockIfDuplicateID(name)
		case t.External:
			external[t] = name
		default:
			p.deleteTenant(t)
		}
	}
	for _, pair := range p.LocalDuplicates {
		if pair.Local.Deleted {
			external[pair.External] = pair.External.TenantName
		}
	}
	p.endLocalAccess(external)
	for t, name := range external {
		p.noteWhatRemains(t, name)
	}
	return nil
}

func (p *planner) deleteTenant(t *access.Tenant) {
	if t.SharesID {
		p.block(t.String(), "not deleted: another entry has its id %q, and would get its access. Give that entry an id of its own in the users file", t.ID)
		return
	}
	t.Deleted = true
}

// removePolicy deletes a policy that the spec names under remove.policies.
func (pp *policyPlanner) removePolicy(key access.PolicyKey) {
	p := pp.ByKey[key]
	if pp.RequestPolicy(key) || p == nil {
		return
	}
	isOrphan := pp.IsLive() && pp.IsMissing(key.Resource)
	if isOrphan && !pp.RequestTopic(access.AskVersion) && pp.Version.Major == 1 {
		pp.block(pp.Flow.Describe(key), "NiFi 1 cannot delete a policy whose component is gone: remove it from the files")
		return
	}
	pp.inherited(key) // reads the policy that takes its place
	p.Deleted = true
}

// findToRemove is Find, but also knows a tenant by the id that it left behind.
// Whoever gets the name in LDAP later gets that id, and with it the access.
func (p *planner) findToRemove(name access.TenantName) *access.Tenant {
	if t := p.Find(name); t != nil {
		return t
	}
	return p.DanglingFor(name)
}

// requestDanglingIDs asks for every policy if a name to remove may be gone from
// LDAP or the like, since no tenant's list then leads to its grants. If NiFi
// shows no external tenant, it does so only if the name's id is in a group or
// may read /flow, which every caller needs.
func (p *planner) requestDanglingIDs(names []access.TenantName) (pending bool) {
	mayDangle := func(name access.TenantName) bool {
		t := p.Find(name)
		return t == nil || !t.HasDerivedID()
	}
	if !p.IsLive() || !slices.ContainsFunc(names, mayDangle) {
		return false
	}
	if p.RequestProbe(access.PolicyKey{Resource: nifi.ResourceFlow, Action: nifi.Read}) {
		return true
	}
	dangles := func(name access.TenantName) bool { return p.DanglingFor(name) != nil }
	if !p.HasExternalProvider() && !slices.ContainsFunc(names, dangles) {
		return false
	}
	if p.RequestEverything(true) {
		return true
	}
	for _, gap := range p.Gaps() {
		p.warn("remove", "a user or group that is gone from LDAP or the like may keep grants, because %s", gap)
	}
	return false
}

// endLocalAccess takes tenants out of the local groups and out of all policies.
func (p *planner) endLocalAccess(leaving map[*access.Tenant]access.TenantName) {
	if len(leaving) == 0 {
		return
	}
	leaves := func(t *access.Tenant) bool {
		_, found := leaving[t]
		return found
	}
	removeFrom := func(members *access.MemberList) {
		for _, t := range slices.Collect(members.Planned) {
			if leaves(t) {
				members.Remove(t)
			}
		}
	}
	for _, group := range p.Groups.All {
		if group.IsLocal() {
			removeFrom(group.Members)
		}
	}
	for _, held := range p.Policies {
		concerned := slices.ContainsFunc(held.Members.Stored, leaves) || slices.ContainsFunc(held.PossibleMembers.Stored, leaves)
		if !concerned || !held.Unread || !p.RequestPolicy(held.PolicyKey) {
			removeFrom(&held.Members)
		}
	}
	if p.HasHiddenPolicies {
		p.block("remove", "some policies are hidden, and removed users and groups of other providers may stay in them: the caller needs read on /policies")
	}
}

// noteWhatRemains says what a removal could not do to a tenant of another provider.
func (p *planner) noteWhatRemains(t *access.Tenant, name access.TenantName) {
	const stays = "it lives in another provider, which alone can delete it"
	local := p.Find(name)
	switch groups := p.externalGroupsWithGrants(t); {
	case t.IsDangling() && p.IsLive():
		p.warn(name.String(), "its former id %q loses its memberships and grants. Otherwise whoever gets this name in LDAP would get them too", t.ID)
	case t.IsDangling():
		p.warn(name.String(), "the files know it only by its id %q, which loses its local memberships and grants. It keeps any access through groups in LDAP or the like", t.ID)
	case local != t:
		p.warn(name.String(), `the local one is deleted, and the one in another provider stays, without local access: to grant to that one, declare it with "external: true" instead`)
	case len(groups) > 0:
		p.block(name.String(), "%s. It has no local memberships or grants, but keeps access through %s: take it out there", stays, access.Abridge(groups))
	default:
		p.warn(name.String(), "%s, so it stays, without memberships or grants", stays)
	}
}

func (p *planner) externalGroupsWithGrants(user *access.Tenant) (names []string) {
	for _, group := range p.Groups.All {
		granted := func(held *access.Policy) bool { return held.Members.IsPlanned(group) }
		if group.External && group.Members.IsStored(user) && slices.ContainsFunc(p.Policies, granted) {
			names = append(names, group.String())
		}
	}
	return names
}

// noteUnmatchedRemovals points out removals that find nobody of their name, where
// that may leave in place the access that they were meant to end.
func (p *planner) noteUnmatchedRemovals(removals *Removals) {
	missing := map[access.TenantName]int{} // how often the removals mention each
	removals.mentions(func(name access.TenantName) {
		if p.findToRemove(name) == nil {
			missing[name]++
		}
	})
	if len(missing) == 0 {
		return
	}
	for _, name := range removals.Tenants {
		if missing[name] > 0 {
			missing[name]--
		}
	}
	unknown := p.danglingWithAccess()
	for name, revocations := range missing {
		for _, t := range p.Resembling(name) {
			// Declaring one spelling and deleting another is how a misspelling is corrected.
			meantToStay := t.InSpec || t.IsGroup != name.IsGroup
			fixesSpelling := revocations == 0 && meantToStay
			if !fixesSpelling && !t.Deleted {
				p.warn(name.String(), "it does not exist, so nothing is removed, but there is %s", t)
			}
		}
		switch ids := unknown[name.Kind()]; {
		case len(ids) == 0:
		case len(p.ExternalProviders) > 0:
			p.deferWork(name.String(), "nothing is removed yet: it may be in %s, whose names files do not show. Reconcile the live cluster, or declare it external with its id and revoke its access",
				strings.Join(p.ExternalProviders, " or "))
		default:
			p.warn(name.String(), "it does not exist, but may have been %s, whose access remains: run an audit to list it", access.Abridge(ids))
		}
	}
}

// danglingWithAccess describes the dangling ids that keep a membership or a grant, by their kind.
func (p *planner) danglingWithAccess() map[string][]string {
	byKind := map[string][]string{}
	for t, refs := range p.FindDanglingRefs() {
		staysMember := slices.ContainsFunc(refs.Groups, func(group *access.Tenant) bool { return !group.Deleted && group.Members.IsPlanned(t) })
		keepsGrant := slices.ContainsFunc(refs.Policies, func(key access.PolicyKey) bool { return !p.ByKey[key].Deleted && p.ByKey[key].Members.IsPlanned(t) })
		if staysMember || keepsGrant {
			byKind[t.Kind()] = append(byKind[t.Kind()], t.String())
		}
	}
	return byKind
}
