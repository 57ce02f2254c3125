package access

import "slices"

// A Policy is a stored or planned policy.
type Policy struct {
	PolicyKey
	ID      string // empty until a live cluster has chosen it
	Members MemberList
	Created bool
	// Deleted is set if the plan deletes it, so that its resource inherits again.
	// Its planned members then mean nothing.
	Deleted bool
	// Restricted is set if it is left narrower than its parent, by which a later run knows it too.
	Restricted bool
	// Exclusive is set for a new policy that copies no inherited members.
	Exclusive       bool
	Unread          bool       // see PolicyRecord
	PossibleMembers MemberList // see PolicyRecord
}

// MayHave reports whether t is or may be a stored member.
func (p *Policy) MayHave(t *Tenant) bool {
	return p.Members.IsStored(t) || p.PossibleMembers.IsStored(t)
}

// Holds reports whether a user is a stored member, directly or through a group.
func (p *Policy) Holds(user *Tenant) bool {
	return slices.ContainsFunc(p.Members.Stored, func(t *Tenant) bool {
		throughGroup := t.IsGroup && t.Members.IsStored(user)
		return t == user || throughGroup
	})
}

// WillHold reports whether a tenant is a member once the plan is applied, directly or through a group.
func (p *Policy) WillHold(t *Tenant) bool {
	if p.Members.IsPlanned(t) {
		return true
	}
	for member := range p.Members.Planned {
		if member.IsGroup && member.Members.IsPlanned(t) {
			return true
		}
	}
	return false
}
