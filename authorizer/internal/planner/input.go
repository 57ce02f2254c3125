package planner

import (
	"slices"

	"github.com/nifikit/nifikit/authorizer/internal/access"
)

// An Input is a valid spec whose roles and bindings have been expanded into grants.
// The planner does not change it.
type Input struct {
	Users, Groups []Declaration
	Grants        []HeldGrant
	// Exclusive lists the policies that hold only those whom Grants names.
	Exclusive []Target
	Remove    Removals
	Owns      Ownership
}

// A Target is a policy as the spec names it.
type Target struct {
	access.Grant
	// Origin is its file and line, or empty.
	Origin string
}

// A Subtree is a process group and all below it, as a binding or owns names it.
type Subtree struct {
	Path []string
	// ID is the id that the group must have, or empty.
	ID     string
	Origin string
}

// Ownership is where the spec is the whole truth.
type Ownership struct {
	Users, Groups access.Patterns
	Paths         []Subtree
}

func (o *Ownership) hasTenants() bool { return !o.Users.IsEmpty() || !o.Groups.IsEmpty() }

func (o *Ownership) patternsFor(group bool) access.Patterns {
	if group {
		return o.Groups
	}
	return o.Users
}

func (o *Ownership) matches(name access.TenantName) bool {
	return o.patternsFor(name.IsGroup).Match(name.Name)
}

// A Declaration is a user or a group that the spec wants to exist. Its fields
// mean what those of the public User and Group do.
type Declaration struct {
	access.TenantName
	ID, RenamedFrom string
	External        *bool
	Members         []string
	// MemberOrigin returns the file and line of the member at an index, or "".
	MemberOrigin func(int) string
	ExactMembers bool
	ExactGrants  bool
	// HasBlankGrants is set if the spec gives its grants or roles as an empty list.
	HasBlankGrants bool
	// IsNode adds the part of the role node that depends on the store.
	IsNode bool
}

// A HeldGrant is a grant and the declared tenants that are to have it.
type HeldGrant struct {
	Target
	Holders []access.TenantName
	// BoundTo is set for a binding's grant. Its path then starts at that group,
	// and the policies below that follow it get the holders too.
	BoundTo *Subtree
	// WithSources extends a grant on a parameter context to all that it takes parameters from.
	WithSources bool
}

// Removals is what the spec takes away.
type Removals struct {
	Tenants  []access.TenantName
	Members  []Membership
	Grants   []Revocation
	Policies []Target
}

// A Membership names users in a group.
type Membership struct {
	Group string
	Users []string
}

// A Revocation takes a direct grant from one tenant.
type Revocation struct {
	Target
	From access.TenantName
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

// looksBelow reports whether the plan may concern policies that the spec does not
// name, by where they lie. It must then know all tenants, and write by depth.
func (s *Input) looksBelow() bool {
	ownsAny := s.Owns.hasTenants() || len(s.Owns.Paths) > 0
	return ownsAny || len(s.Remove.Policies) > 0 ||
		slices.ContainsFunc(s.Grants, func(g HeldGrant) bool { return g.BoundTo != nil || g.Name != "" }) ||
		slices.ContainsFunc(s.Groups, func(d Declaration) bool { return d.takesOverOldID() })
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
	return s.declaresOrRenames(name) || s.removes(name)
}

func (s *Input) declaresOrRenames(name access.TenantName) bool {
	for d := range s.declarations {
		if d.TenantName == name || d.WithName(d.RenamedFrom) == name {
			return true
		}
	}
	return false
}

// removes reports whether the spec names a tenant under remove, or owns it without a word about it.
func (s *Input) removes(name access.TenantName) bool {
	return slices.Contains(s.Remove.Tenants, name) || s.Owns.matches(name) && !s.declaresOrRenames(name)
}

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
