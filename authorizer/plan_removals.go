package authorizer

import (
	"slices"
	"strings"

	"github.com/nifikit/nifikit/nifi"
)

// planRemovals deletes the users and groups that the spec removes. One that
// lives or lived in another provider cannot be deleted here, so it loses its
// local memberships and grants instead.
func (p *planner) planRemovals(spec *plannerInput) error {
	names := spec.remove.tenants
	if p.requestDanglingIDs(names) {
		return nil
	}
	foreign := map[*tenant]tenantName{}
	for _, name := range names {
		if t := p.danglingFor(name); t != nil {
			foreign[t] = name
		}
		switch t := p.find(name); {
		case t == nil:
			p.blockIfDuplicateID(name)
		case t.external:
			foreign[t] = name
		case t.sharesID:
			p.block(t.String(), "another entry has its id %q and would take its place: give that one an id of its own in the users file", t.id)
		default:
			t.deleted = true
		}
	}
	for _, pair := range p.localDuplicates {
		if pair.local.deleted {
			foreign[pair.external] = pair.external.tenantName
		}
	}
	p.endLocalAccess(foreign)
	for t, name := range foreign {
		p.noteWhatRemains(t, name)
	}
	return nil
}

// findToRemove is find, but also knows a tenant by the id that it left behind.
// Whoever gets the name in LDAP later gets that id, and with it the access.
func (p *planner) findToRemove(name tenantName) *tenant {
	if t := p.find(name); t != nil {
		return t
	}
	return p.danglingFor(name)
}

// requestDanglingIDs asks for every policy if a name may have vanished from a
// directory, since no tenant's list then leads to its grants. Where no
// directory shows, the policy that everyone needs stands in for the rest.
func (p *planner) requestDanglingIDs(names []tenantName) (pending bool) {
	mayDangle := func(name tenantName) bool {
		t := p.find(name)
		return t == nil || !t.hasDerivedID()
	}
	if !p.isLive() || !slices.ContainsFunc(names, mayDangle) {
		return false
	}
	if p.requestProbe(policyKey{nifi.ResourceFlow, nifi.Read}) {
		return true
	}
	dangles := func(name tenantName) bool { return p.danglingFor(name) != nil }
	if !p.hasExternalProvider() && !slices.ContainsFunc(names, dangles) {
		return false
	}
	if p.requestEverything(true) {
		return true
	}
	for _, gap := range p.gaps() {
		p.warn("remove", "a name that has vanished from LDAP or the like may keep grants, because %s", gap)
	}
	return false
}

// endLocalAccess takes tenants out of the local groups and out of all policies.
func (p *planner) endLocalAccess(leaving map[*tenant]tenantName) {
	if len(leaving) == 0 {
		return
	}
	leaves := func(t *tenant) bool {
		_, found := leaving[t]
		return found
	}
	removeFrom := func(members *memberList) {
		for _, t := range slices.Collect(members.planned) {
			if leaves(t) {
				members.remove(t)
			}
		}
	}
	for _, group := range p.groups.all {
		if group.isLocal() {
			removeFrom(group.members)
		}
	}
	for _, held := range p.policies {
		concerned := slices.ContainsFunc(held.members.stored, leaves) || slices.ContainsFunc(held.possibleMembers.stored, leaves)
		if !concerned || !held.unread || !p.requestPolicy(held.policyKey) {
			removeFrom(&held.members)
		}
	}
	if p.hasHiddenPolicies {
		p.block("remove", "some policies are hidden, and tenants of other providers keep their places in them: the caller needs read on /policies")
	}
}

// noteWhatRemains says what a removal could not do to a tenant of another provider.
func (p *planner) noteWhatRemains(t *tenant, name tenantName) {
	const stays = "it lives in another provider, which alone can delete it"
	local := p.find(name)
	switch groups := p.externalGroupsWithGrants(t); {
	case t.isDangling() && p.isLive():
		p.warn(name.String(), "what its former id %q still holds is removed, or a tenant of this name in LDAP would get it", t.id)
	case t.isDangling():
		p.warn(name.String(), "the files know it only by its id %q, which loses its memberships and grants: it keeps what groups in LDAP or the like give it", t.id)
	case local != t:
		p.warn(name.String(), `the local one is deleted, and the one in another provider stays, without local access: to grant to that one, declare it with "external: true" instead`)
	case len(groups) > 0:
		p.block(name.String(), "%s. It has no local memberships or grants, but keeps access through %s: take it out there", stays, abridge(groups))
	default:
		p.warn(name.String(), "%s, so it stays, without memberships or grants", stays)
	}
}

func (p *planner) externalGroupsWithGrants(user *tenant) (names []string) {
	for _, group := range p.groups.all {
		granted := func(held *policy) bool { return held.members.isPlanned(group) }
		if group.external && group.members.isStored(user) && slices.ContainsFunc(p.policies, granted) {
			names = append(names, group.String())
		}
	}
	return names
}

// noteUnmatchedRemovals points out removals that find nobody of their name, where
// that may leave in place the access that they were meant to end.
func (p *planner) noteUnmatchedRemovals(removals *removalList) {
	missing := map[tenantName]int{} // how often the removals mention each
	removals.mentions(func(name tenantName) {
		if p.findToRemove(name) == nil {
			missing[name]++
		}
	})
	if len(missing) == 0 {
		return
	}
	for _, name := range removals.tenants {
		if missing[name] > 0 {
			missing[name]--
		}
	}
	unknown := p.danglingWithAccess()
	for name, revocations := range missing {
		for _, t := range p.resembling(name) {
			// Declaring one spelling and deleting another is how a misspelling is mended.
			fixesSpelling := revocations == 0 && (t.inSpec || t.isGroup != name.isGroup)
			if !fixesSpelling && !t.deleted {
				p.warn(name.String(), "it does not exist, so nothing is taken from it, but there is %s", t)
			}
		}
		switch ids := unknown[name.kind()]; {
		case len(ids) == 0:
		case len(p.externalProviders) > 0:
			p.deferWork(name.String(), "nothing is taken from it, but it may be in %s, whose names files do not show: reconcile the live cluster, or declare it external with its id and revoke its access",
				strings.Join(p.externalProviders, " or "))
		default:
			p.warn(name.String(), "it does not exist, but may have been %s, whose access remains: an audit lists that", abridge(ids))
		}
	}
}

// danglingWithAccess describes the dangling ids that keep a membership or a grant, by their kind.
func (p *planner) danglingWithAccess() map[string][]string {
	byKind := map[string][]string{}
	for t, refs := range p.findDanglingRefs() {
		staysMember := slices.ContainsFunc(refs.groups, func(group *tenant) bool { return !group.deleted && group.members.isPlanned(t) })
		keepsGrant := slices.ContainsFunc(refs.policies, func(key policyKey) bool { return p.byKey[key].members.isPlanned(t) })
		if staysMember || keepsGrant {
			byKind[t.kind()] = append(byKind[t.kind()], t.String())
		}
	}
	return byKind
}
