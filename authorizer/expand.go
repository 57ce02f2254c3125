package authorizer

import (
	"maps"
	"slices"
)

// expand turns a valid spec into the planner's input, in which roles have
// become grants. It needs no store, so "root" and paths stay as they are.
func (s *Spec) expand() *plannerInput {
	input := &plannerInput{
		users:  make([]declaration, len(s.Users)),
		groups: make([]declaration, len(s.Groups)),
		grants: s.expandGrants(),
		remove: s.Remove.expand(),
	}
	for i := range s.Users {
		input.users[i] = s.Users[i].asTenant().declaration()
	}
	for i, group := range s.Groups {
		input.groups[i] = group.asTenant().declaration()
		input.groups[i].members, input.groups[i].exactMembers = group.Members, group.ExactMembers
	}
	for _, grant := range s.Exclusive {
		input.exclusive = append(input.exclusive, grantRef(grant))
	}
	return input
}

func (t specTenant) declaration() declaration {
	return declaration{
		tenantName: t.tenantName, id: t.id, renamedFrom: t.renamedFrom, external: t.external,
		isNode:      slices.Contains(t.roles, RoleNode),
		exactGrants: t.exactGrants, hasBlankGrants: isBlank(t.grants) || isBlank(t.roles),
	}
}

// expandGrants lists a role's grants once for all its holders, so that the
// planner resolves each only once.
func (s *Spec) expandGrants() (grants []heldGrant) {
	holdersOf := map[Role][]tenantName{}
	for t := range s.tenants {
		for _, grant := range t.grants {
			grants = append(grants, heldGrant{grantRef(grant), []tenantName{t.tenantName}})
		}
		for _, role := range t.roles {
			holdersOf[role] = append(holdersOf[role], t.tenantName)
		}
	}
	for _, role := range slices.Sorted(maps.Keys(holdersOf)) {
		for _, grant := range role.grants() {
			grants = append(grants, heldGrant{grant, holdersOf[role]})
		}
	}
	return grants
}

func (r *Removals) expand() (remove removalList) {
	for _, identity := range r.Users {
		remove.tenants = append(remove.tenants, userName(identity))
	}
	for _, name := range r.Groups {
		remove.tenants = append(remove.tenants, groupName(name))
	}
	for _, membership := range r.Members {
		remove.members = append(remove.members, plannerMembership(membership))
	}
	for _, revocation := range r.Grants {
		remove.grants = append(remove.grants, plannerRevocation{grantRef(revocation.grant()), revocation.tenant()})
	}
	return remove
}
