package access

import (
	"slices"
	"strings"
)

// A Subject is whom an [Effect] is about. NiFi lets people in by name, so a
// renamed tenant is two subjects, and one that got a new id is still one. A
// group stands for anyone whose login names it.
type Subject struct {
	TenantName
	// DanglingID stands in for a name that another provider may know.
	DanglingID string
}

// A subject is a Subject in both readings of a comparison.
type subject struct {
	Subject
	// tenants has its entries: one, none, or two if another provider has the name too.
	tenants [2][]*Tenant
	groups  [2][]*subject // by name
	members []*subject    // in either reading

	regranted              bool // a policy that names it gives it more or less than before
	consideredAt, judgedAt *place
	membersFiltered        bool
}

// newSubjects returns the subject of each tenant. An id that belongs to nobody has none.
func newSubjects(before, after *Inquiry) map[*Tenant]*subject {
	count := len(after.Users.All) + len(after.Groups.All)
	byTenant, byName := make(map[*Tenant]*subject, 2*count), make(map[Subject]*subject, count)
	keepsDangling := before.MayLackTenants() && after.MayLackTenants()
	for side, in := range []*Inquiry{before, after} {
		for t := range in.Tenants {
			if t.IsDangling() && !keepsDangling {
				continue
			}
			name := Subject{TenantName: t.TenantName}
			if t.IsDangling() {
				name.DanglingID = t.ID
			}
			s := byName[name]
			if s == nil {
				s = &subject{Subject: name}
				byName[name] = s
			}
			byTenant[t], s.tenants[side] = s, append(s.tenants[side], t)
		}
		groups := slices.SortedFunc(slices.Values(in.Groups.All), func(a, b *Tenant) int { return strings.Compare(a.Name, b.Name) })
		for _, t := range groups {
			for _, user := range t.Members.Stored {
				if group, member := byTenant[t], byTenant[user]; group != nil && member != nil {
					group.members, member.groups[side] = append(group.members, member), append(member.groups[side], group)
				}
			}
		}
	}
	return byTenant
}

// hasChanged reports whether s may have any effect. It is right once all places are known.
func (s *subject) hasChanged() bool {
	return s.regranted || !slices.Equal(s.groups[earlier], s.groups[later]) ||
		slices.ContainsFunc(s.groups[later], func(group *subject) bool { return group.regranted })
}

func (s *subject) changedMembers() []*subject {
	if !s.membersFiltered {
		s.members, s.membersFiltered = slices.DeleteFunc(s.members, func(member *subject) bool { return !member.hasChanged() }), true
	}
	return s.members
}

// isIn reports whether one of the policies names s itself.
func (s *subject) isIn(side int, policies []*Policy) bool {
	for _, policy := range policies {
		if slices.ContainsFunc(s.tenants[side], policy.Members.IsStored) {
			return true
		}
	}
	return false
}

func (s *subject) grantedAt(at *place) [2]bool {
	return [2]bool{s.isIn(earlier, at.givers[earlier]), s.isIn(later, at.givers[later])}
}

// route reports whether one of the policies lets s in. It prefers a group to a
// direct grant, since a live cluster may not show that a user has both.
func (s *subject) route(side int, policies []*Policy) (through string, holds bool) {
	for _, group := range s.groups[side] {
		if group.isIn(side, policies) {
			return group.Name, true
		}
	}
	if s.IsGroup {
		through = s.Name
	}
	return through, s.isIn(side, policies)
}

type outcome struct {
	changed, gained bool
	through         string
}

func (s *subject) outcomeAt(at *place) outcome {
	if at == nil {
		return outcome{}
	}
	var through [2]string
	var holds [2]bool
	for side := range holds {
		through[side], holds[side] = s.route(side, at.givers[side])
		for _, policies := range at.needs[side] {
			if holds[side] {
				_, holds[side] = s.route(side, policies)
			}
		}
	}
	switch {
	case holds[earlier] == holds[later]:
		return outcome{}
	case holds[later]:
		return outcome{changed: true, gained: true, through: through[later]}
	}
	return outcome{changed: true, through: through[earlier]}
}
