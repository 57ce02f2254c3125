package authorizer

import "slices"

func (r Revocation) grant() Grant {
	return Grant{Resource: r.Resource, Path: r.Path, Action: r.Action}
}

// declaration is what a User and a Group have in common.
type declaration struct {
	tenantName
	id, renamedFrom string
	external        *bool
	roles           []Role
	grants          []Grant
	exactGrants     bool
}

func (u *User) declaration() declaration {
	return declaration{userName(u.Identity), u.ID, u.RenamedFrom, u.External, u.Roles, u.Grants, u.ExactGrants}
}

func (g *Group) declaration() declaration {
	return declaration{groupName(g.Name), g.ID, g.RenamedFrom, g.External, g.Roles, g.Grants, g.ExactGrants}
}

func (d *declaration) isExternal() bool { return d.external != nil && *d.external }

// declarations yields every user and then every group of the spec.
func (s *Spec) declarations(yield func(declaration) bool) {
	for i := range s.Users {
		if !yield(s.Users[i].declaration()) {
			return
		}
	}
	for i := range s.Groups {
		if !yield(s.Groups[i].declaration()) {
			return
		}
	}
}

func (r Revocation) tenant() tenantName {
	if r.Group != "" {
		return groupName(r.Group)
	}
	return userName(r.User)
}

// mentions calls visit with every name in the spec, some more than once.
func (s *Spec) mentions(visit func(tenantName)) {
	for d := range s.declarations {
		visit(d.tenantName)
		if d.renamedFrom != "" {
			visit(d.withName(d.renamedFrom))
		}
	}
	for _, group := range s.Groups {
		visitUsers(group.Members, visit)
	}
	s.Remove.mentions(visit)
}

func (r *Removals) mentions(visit func(tenantName)) {
	for _, name := range r.tenants() {
		visit(name)
	}
	for _, membership := range r.Members {
		visit(groupName(membership.Group))
		visitUsers(membership.Users, visit)
	}
	for _, revocation := range r.Grants {
		visit(revocation.tenant())
	}
}

// tenants returns the users and groups that are to be deleted.
func (r *Removals) tenants() (names []tenantName) {
	visitUsers(r.Users, func(name tenantName) { names = append(names, name) })
	for _, name := range r.Groups {
		names = append(names, groupName(name))
	}
	return names
}

func visitUsers(identities []string, visit func(tenantName)) {
	for _, identity := range identities {
		visit(userName(identity))
	}
}

func (s *Spec) hasNodes() bool {
	for d := range s.declarations {
		if slices.Contains(d.roles, RoleNode) {
			return true
		}
	}
	return false
}

// accountsFor reports whether the spec declares, renames or removes a tenant.
func (s *Spec) accountsFor(name tenantName) bool {
	for d := range s.declarations {
		if d.tenantName == name || d.withName(d.renamedFrom) == name {
			return true
		}
	}
	return s.removes(name)
}

func (s *Spec) removes(name tenantName) bool {
	if name.isGroup {
		return slices.Contains(s.Remove.Groups, name.name)
	}
	return slices.Contains(s.Remove.Users, name.name)
}

func (s *Spec) callsExternal(name tenantName) bool {
	for d := range s.declarations {
		if d.tenantName == name {
			return d.isExternal()
		}
	}
	return false
}

// newName returns the name that a tenant has after the spec's renames.
func (s *Spec) newName(name tenantName) tenantName {
	for d := range s.declarations {
		if d.withName(d.renamedFrom) == name {
			return d.tenantName
		}
	}
	return name
}

// allGrants yields a tenant's own grants and the fixed grants of its roles.
func (d *declaration) allGrants(yield func(Grant) bool) {
	for _, grant := range d.grants {
		if !yield(grant) {
			return
		}
	}
	for _, role := range d.roles {
		for _, grant := range role.grants() {
			if !yield(grant) {
				return
			}
		}
	}
}
