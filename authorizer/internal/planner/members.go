package planner

import (
	"fmt"
	"slices"

	"github.com/nifikit/nifikit/authorizer/internal/access"
	"github.com/nifikit/nifikit/nifi"
)

// planMembers plans who joins and who leaves each group.
func (p *planner) planMembers(spec *Input) error {
	unavailable := map[string]bool{}
	for i := range spec.Users {
		if identity := spec.Users[i].Name; p.Users.ByName[identity] == nil {
			unavailable[identity] = true
		}
	}
	for i := range spec.Groups {
		if err := p.planGroupMembers(&spec.Groups[i], unavailable); err != nil {
			return err
		}
	}
	for _, membership := range spec.Remove.Members {
		group := p.Groups.ByName[membership.Group]
		for _, identity := range membership.Users {
			if user := p.findToRemove(access.UserName(identity)); group != nil && user != nil {
				group.Members.Remove(user)
			}
		}
	}
	for _, group := range p.Groups.All {
		p.blockUnwritable(group)
	}
	return nil
}

// planGroupMembers plans one group's members. Unavailable users are declared, but deferred or blocked.
func (p *planner) planGroupMembers(declared *Declaration, unavailable map[string]bool) error {
	group := p.Groups.ByName[declared.Name]
	complete := true
	for i, identity := range declared.Members {
		switch user := p.Users.ByName[identity]; {
		case user == nil && unavailable[identity], user == nil && p.blockIfDuplicateID(access.UserName(identity)):
			complete = false
		case user == nil:
			return fmt.Errorf("%w: member %q of %s: %w%s: correct the name, or declare it under users%s",
				ErrInvalidSpec, identity, access.GroupName(declared.Name), nifi.ErrNotFound, p.NearMissHint(access.UserName(identity)), access.Cite(declared.MemberOrigin(i)))
		case group != nil:
			user.InSpec = true
			group.Members.Add(user, access.MarkInSpec)
		}
	}
	if group == nil {
		return nil
	}
	if ownsMembers := group.Owned && !group.External; !declared.ExactMembers && !ownsMembers {
		return nil
	}
	for _, member := range group.Members.NotInSpec() {
		if member.IsDangling() && !complete && !p.IsLive() {
			p.deferWork(group.String(), "%s stays for now: it may belong to a listed member whose id is not known. Give that id in the spec, or run again on the live cluster", member)
		} else {
			group.Members.Remove(member)
		}
	}
	if declared.ExactMembers && len(declared.Members) == 0 && !group.External && group.Members.LosesMembers() {
		p.warn(group.String(), "it loses every member, because it says exactMembers and lists none: if members was left blank by mistake, fill it in")
	}
	return nil
}

// blockUnwritable takes back the edits of a group that NiFi would refuse, or
// accept only by dropping a member.
func (p *planner) blockUnwritable(group *access.Tenant) {
	localInFiles := !group.External && !p.IsLive()
	if group.Deleted || localInFiles {
		return
	}
	joining, leaving := group.Members.Changes()
	if len(joining)+len(leaving) == 0 && !group.IsRenamed() {
		return
	}
	stays := slices.IndexFunc(group.Members.Stored, func(t *access.Tenant) bool { return t.IsDangling() && group.Members.IsPlanned(t) })
	switch {
	case group.External:
		p.block(group.String(), "it lives in another provider, which alone can change its members")
	case stays >= 0:
		p.block(group.String(), "NiFi would change it only by dropping %s: bring that user back, or drop it with exactMembers", group.Members.Stored[stays])
	default:
		return
	}
	for _, member := range slices.Concat(joining, leaving) {
		delete(group.Members.Marks, member)
	}
	// The group can still be found by its new name, and so gets its grants.
	group.Name = group.StoredName
}
