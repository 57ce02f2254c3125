package authorizer

import "github.com/nifikit/nifikit/authorizer/internal/access"

// A specTenant is what a User and a Group have in common.
type specTenant struct {
	access.TenantName
	id, renamedFrom string
	external        *bool
	roles           []Role
	bindings        []Binding
	grants          []Grant
	exactGrants     bool
}

func (u *User) asTenant() specTenant {
	return specTenant{access.UserName(u.Identity), u.ID, u.RenamedFrom, u.External, u.Roles, u.Bindings, u.Grants, u.ExactGrants}
}

func (g *Group) asTenant() specTenant {
	return specTenant{access.GroupName(g.Name), g.ID, g.RenamedFrom, g.External, g.Roles, g.Bindings, g.Grants, g.ExactGrants}
}

func (t specTenant) isExternal() bool { return t.external != nil && *t.external }

// tenants yields every user and then every group of the spec.
func (s *Spec) tenants(yield func(specTenant) bool) {
	for i := range s.Users {
		if !yield(s.Users[i].asTenant()) {
			return
		}
	}
	for i := range s.Groups {
		if !yield(s.Groups[i].asTenant()) {
			return
		}
	}
}

func (r Revocation) tenant() access.TenantName { return access.UserOrGroup(r.User, r.Group) }

func (r Revocation) grant() Grant {
	return Grant{Resource: r.Resource, Path: r.Path, Name: r.Name, Action: r.Action}
}
