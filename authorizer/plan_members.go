package authorizer

import (
	"fmt"
	"slices"

	"github.com/nifikit/nifikit/nifi"
)

// planMembers plans who joins and who leaves each group.
func (p *planner) planMembers(spec *plannerInput) error {
	unavailable := map[string]bool{}
	for i := range spec.users {
		if identity := spec.users[i].name; p.users.byName[identity] == nil {
			unavailable[identity] = true
		}
	}
	for i := range spec.groups {
		if err := p.planGroupMembers(&spec.groups[i], unavailable); err != nil {
			return err
		}
	}
	for _, membership := range spec.remove.members {
		group := p.groups.byName[membership.Group]
		for _, identity := range membership.Users {
			if user := p.findToRemove(userName(identity)); group != nil && user != nil {
				group.members.remove(user)
			}
		}
	}
	for _, group := range p.groups.all {
		p.blockUnwritable(group)
	}
	return nil
}

// planGroupMembers plans one group's members. Unavailable users are declared, but deferred or blocked.
func (p *planner) planGroupMembers(declared *declaration, unavailable map[string]bool) error {
	group := p.groups.byName[declared.name]
	complete := true
	for _, identity := range declared.members {
		switch user := p.users.byName[identity]; {
		case user == nil && (unavailable[identity] || p.blockIfDuplicateID(userName(identity))):
			complete = false
		case user == nil:
			return fmt.Errorf("%w: member %q of %s: %w%s: correct the name, or declare it under users",
				errInvalidSpec, identity, groupName(declared.name), nifi.ErrNotFound, p.nearMissHint(userName(identity)))
		case group != nil:
			user.inSpec = true
			group.members.add(user, markInSpec)
		}
	}
	if group == nil || !declared.exactMembers {
		return nil
	}
	for _, member := range slices.Collect(group.members.planned) {
		switch {
		case group.members.isInSpec(member):
		case member.isDangling() && !complete && !p.isLive():
			p.deferWork(group.String(), "%s stays, since it may be a member whose id is not known", member)
		default:
			group.members.remove(member)
		}
	}
	if len(declared.members) == 0 && !group.external && group.members.losesMembers() {
		p.warn(group.String(), "it loses every member, because it says exactMembers and lists none: if members was left blank by mistake, fill it in")
	}
	return nil
}

// blockUnwritable takes back the edits of a group that NiFi would refuse, or
// accept only by dropping a member.
func (p *planner) blockUnwritable(group *tenant) {
	if group.deleted || !group.external && !p.isLive() {
		return
	}
	joining, leaving := group.members.changes()
	if len(joining)+len(leaving) == 0 && !group.isRenamed() {
		return
	}
	stays := slices.IndexFunc(group.members.stored, func(t *tenant) bool { return t.isDangling() && group.members.isPlanned(t) })
	switch {
	case group.external:
		p.block(group.String(), "it lives in another provider, which alone can change its members")
	case stays >= 0:
		p.block(group.String(), "NiFi would change it only by dropping %s: bring that user back, or drop it with exactMembers", group.members.stored[stays])
	default:
		return
	}
	for _, member := range slices.Concat(joining, leaving) {
		delete(group.members.marks, member)
	}
	// The group can still be found by its new name, and so gets its grants.
	group.name = group.storedName
}
