package authorizer

import "slices"

// An plannerInput is a valid spec whose roles have been expanded into grants.
// The planner does not change it.
type plannerInput struct {
	users, groups []declaration
	grants        []heldGrant
	// exclusive lists the policies that hold only those whom Grants names.
	exclusive []grantRef
	remove    removalList
}

// A declaration is a user or a group that the spec wants to exist. Its fields
// mean what those of the public User and Group do.
type declaration struct {
	tenantName
	id, renamedFrom string
	external        *bool
	members         []string
	exactMembers    bool
	exactGrants     bool
	// hasBlankGrants is set if the spec gives its grants or roles as an empty list.
	hasBlankGrants bool
	// isNode adds the part of the role node that depends on the store.
	isNode bool
}

// A heldGrant is a grant and the declared tenants that are to have it.
type heldGrant struct {
	grant   grantRef
	holders []tenantName
}

// removalList is what the spec takes away.
type removalList struct {
	tenants []tenantName
	members []plannerMembership
	grants  []plannerRevocation
}

// A plannerMembership names users in a group.
type plannerMembership struct {
	Group string
	Users []string
}

// A plannerRevocation takes a direct grant from one tenant.
type plannerRevocation struct {
	grant grantRef
	from  tenantName
}

func (d *declaration) isExternal() bool { return d.external != nil && *d.external }

// declarations yields every user and then every group.
func (s *plannerInput) declarations(yield func(*declaration) bool) {
	for _, list := range [][]declaration{s.users, s.groups} {
		for i := range list {
			if !yield(&list[i]) {
				return
			}
		}
	}
}

// mentions calls visit with every name in the spec, some more than once.
func (s *plannerInput) mentions(visit func(tenantName)) {
	for d := range s.declarations {
		visit(d.tenantName)
		if d.renamedFrom != "" {
			visit(d.withName(d.renamedFrom))
		}
		visitUsers(d.members, visit)
	}
	s.remove.mentions(visit)
}

func (r *removalList) mentions(visit func(tenantName)) {
	for _, name := range r.tenants {
		visit(name)
	}
	for _, membership := range r.members {
		visit(groupName(membership.Group))
		visitUsers(membership.Users, visit)
	}
	for _, revocation := range r.grants {
		visit(revocation.from)
	}
}

func visitUsers(identities []string, visit func(tenantName)) {
	for _, identity := range identities {
		visit(userName(identity))
	}
}

func (s *plannerInput) hasNodes() bool {
	for d := range s.declarations {
		if d.isNode {
			return true
		}
	}
	return false
}

// accountsFor reports whether the spec declares, renames or removes a tenant.
func (s *plannerInput) accountsFor(name tenantName) bool {
	for d := range s.declarations {
		if d.tenantName == name || d.withName(d.renamedFrom) == name {
			return true
		}
	}
	return s.removes(name)
}

func (s *plannerInput) removes(name tenantName) bool { return slices.Contains(s.remove.tenants, name) }

func (s *plannerInput) callsExternal(name tenantName) bool {
	for d := range s.declarations {
		if d.tenantName == name {
			return d.isExternal()
		}
	}
	return false
}

// newName returns the name that a tenant has after the spec's renames.
func (s *plannerInput) newName(name tenantName) tenantName {
	for d := range s.declarations {
		if d.withName(d.renamedFrom) == name {
			return d.tenantName
		}
	}
	return name
}
