package planner

import (
	"slices"

	"github.com/nifikit/nifikit/authorizer/internal/access"
)

// An Input is a valid spec whose roles have been expanded into grants.
// The planner does not change it.
type Input struct {
	Users, Groups []Declaration
	Grants        []HeldGrant
	// Exclusive lists the policies that hold only those whom Grants names.
	Exclusive []access.Grant
	Remove    Removals
}

// A Declaration is a user or a group that the spec wants to exist. Its fields
// mean what those of the public User and Group do.
type Declaration struct {
	access.TenantName
	ID, RenamedFrom string
	External        *bool
	Members         []string
	ExactMembers    bool
	ExactGrants     bool
	// HasBlankGrants is set if the spec gives its grants or roles as an empty list.
	HasBlankGrants bool
	// IsNode adds the part of the role node that depends on the store.
	IsNode bool
}

// A HeldGrant is a grant and the declared tenants that are to have it.
type HeldGrant struct {
	Grant   access.Grant
	Holders []access.TenantName
}

// Removals is what the spec takes away.
type Removals struct {
	Tenants []access.TenantName
	Members []Membership
	Grants  []Revocation
}

// A Membership names users in a group.
type Membership struct {
	Group string
	Users []string
}

// A Revocation takes a direct grant from one tenant.
type Revocation struct {
	Grant access.Grant
	From  access.TenantName
}

func (d *Declaration) isExternal() bool { return d.External != nil && *d.External }

// declarations yields every user and then every group.
func (s *Input) declarations(yield func(*Declaration) bool) {
	for _, list := range [][]Declaration{s.Users, s.Groups} {
		for i := range list {
			if !yield(&list[i]) {
				return
			}
		}
	}
}

// mentions calls visit with every name in the spec, some more than once.
func (s *Input) mentions(visit func(access.TenantName)) {
	for d := range s.declarations {
		visit(d.TenantName)
		if d.RenamedFrom != "" {
			visit(d.WithName(d.RenamedFrom))
		}
		visitUsers(d.Members, visit)
	}
	s.Remove.mentions(visit)
}

func (r *Removals) mentions(visit func(access.TenantName)) {
	for _, name := range r.Tenants {
		visit(name)
	}
	for _, membership := range r.Members {
		visit(access.GroupName(membership.Group))
		visitUsers(membership.Users, visit)
	}
	for _, revocation := range r.Grants {
		visit(revocation.From)
	}
}

func visitUsers(identities []string, visit func(access.TenantName)) {
	for _, identity := range identities {
		visit(access.UserName(identity))
	}
}

func (s *Input) hasNodes() bool {
	for d := range s.declarations {
		if d.IsNode {
			return true
		}
	}
	return false
}

// accountsFor reports whether the spec declares, renames or removes a tenant.
func (s *Input) accountsFor(name access.TenantName) bool {
	for d := range s.declarations {
		if d.TenantName == name || d.WithName(d.RenamedFrom) == name {
			return true
		}
	}
	return s.removes(name)
}

func (s *Input) removes(name access.TenantName) bool { return slices.Contains(s.Remove.Tenants, name) }

func (s *Input) callsExternal(name access.TenantName) bool {
	for d := range s.declarations {
		if d.TenantName == name {
			return d.isExternal()
		}
	}
	return false
}

// newName returns the name that a tenant has after the spec's renames.
func (s *Input) newName(name access.TenantName) access.TenantName {
	for d := range s.declarations {
		if d.WithName(d.RenamedFrom) == name {
			return d.TenantName
		}
	}
	return name
}
