package authorizer

import (
	"maps"
	"slices"

	"github.com/nifikit/nifikit/authorizer/internal/access"
	"github.com/nifikit/nifikit/authorizer/internal/planner"
)

// expand turns a valid spec into the planner's input, in which roles have
// become grants. It needs no store, so "root" and paths stay as they are.
func (s *Spec) expand() *planner.Input {
	input := &planner.Input{
		Users:  make([]planner.Declaration, len(s.Users)),
		Groups: make([]planner.Declaration, len(s.Groups)),
		Grants: s.expandGrants(),
		Remove: s.Remove.expand(),
	}
	for i := range s.Users {
		input.Users[i] = s.Users[i].asTenant().declaration()
	}
	for i, group := range s.Groups {
		input.Groups[i] = group.asTenant().declaration()
		input.Groups[i].Members, input.Groups[i].ExactMembers = group.Members, group.ExactMembers
	}
	for _, grant := range s.Exclusive {
		input.Exclusive = append(input.Exclusive, access.Grant(grant))
	}
	return input
}

func (t specTenant) declaration() planner.Declaration {
	return planner.Declaration{
		TenantName: t.TenantName, ID: t.id, RenamedFrom: t.renamedFrom, External: t.external,
		IsNode:      slices.Contains(t.roles, RoleNode),
		ExactGrants: t.exactGrants, HasBlankGrants: planner.IsBlank(t.grants) || planner.IsBlank(t.roles),
	}
}

// expandGrants lists a role's grants once for all its holders, so that the
// planner resolves each only once.
func (s *Spec) expandGrants() (grants []planner.HeldGrant) {
	holdersOf := map[Role][]access.TenantName{}
	for t := range s.tenants {
		for _, grant := range t.grants {
			grants = append(grants, planner.HeldGrant{Grant: access.Grant(grant), Holders: []access.TenantName{t.TenantName}})
		}
		for _, role := range t.roles {
			holdersOf[role] = append(holdersOf[role], t.TenantName)
		}
	}
	for _, role := range slices.Sorted(maps.Keys(holdersOf)) {
		for _, grant := range role.grants() {
			grants = append(grants, planner.HeldGrant{Grant: grant, Holders: holdersOf[role]})
		}
	}
	return grants
}

func (r *Removals) expand() (remove planner.Removals) {
	for _, identity := range r.Users {
		remove.Tenants = append(remove.Tenants, access.UserName(identity))
	}
	for _, name := range r.Groups {
		remove.Tenants = append(remove.Tenants, access.GroupName(name))
	}
	for _, membership := range r.Members {
		remove.Members = append(remove.Members, planner.Membership(membership))
	}
	for _, revocation := range r.Grants {
		remove.Grants = append(remove.Grants, planner.Revocation{Grant: access.Grant(revocation.grant()), From: revocation.tenant()})
	}
	return remove
}
