package access

import (
	"cmp"
	"slices"
)

// Planned returns an inquiry about the store as it will be once the plan is
// applied, so that whatever judges stored access can judge planned access. The
// questions that it asks are this inquiry's.
func (in *Inquiry) Planned() *Inquiry { return in.about(in.plannedRecord()) }

func (in *Inquiry) about(r Record) *Inquiry {
	state := *in.State
	// A plan may put a policy between a resource and the one that it inherits now.
	state.Stored, state.MemberNames, state.InheritsFrom = r, nil, nil
	other := NewInquiry(&state)
	if in.OpenQuestions == nil {
		in.OpenQuestions = map[Question]bool{}
	}
	other.OpenQuestions = in.OpenQuestions
	return other
}

func (m *Model) plannedRecord() Record {
	return m.record(
		func(t *Tenant) string {
			if t.Deleted {
				return ""
			}
			return t.Name
		},
		func(p *Policy) bool { return !p.Deleted },
		func(l *MemberList) []*Tenant { return slices.Collect(l.Planned) },
	)
}

// storedRecord is what the store holds, with the names that the spec gave to external ids.
func (m *Model) storedRecord() Record {
	return m.record(
		func(t *Tenant) string { return t.StoredName },
		func(p *Policy) bool { return !p.Created },
		func(l *MemberList) []*Tenant { return l.Stored },
	)
}

// record leaves out the tenants for which nameOf is empty.
func (m *Model) record(nameOf func(*Tenant) string, exists func(*Policy) bool, membersOf func(*MemberList) []*Tenant) Record {
	idOf := func(t *Tenant) string {
		if t.ID == "" { // a live cluster has yet to choose it
			return "new " + t.Name
		}
		return t.ID
	}
	idsOf := func(l *MemberList) (users, groups []string) {
		for _, t := range membersOf(l) {
			if t.IsGroup {
				groups = append(groups, idOf(t))
			} else {
				users = append(users, idOf(t))
			}
		}
		return users, groups
	}
	r := Record{Users: make([]TenantRecord, 0, len(m.Users.All)), Policies: make([]PolicyRecord, 0, len(m.Policies))}
	for t := range m.Tenants {
		entry := TenantRecord{ID: idOf(t), Name: nameOf(t), External: t.External}
		switch {
		case entry.Name == "":
		case t.IsGroup:
			entry.Members, _ = idsOf(t.Members)
			r.Groups = append(r.Groups, entry)
		default:
			r.Users = append(r.Users, entry)
		}
	}
	for _, p := range m.Policies {
		if exists(p) {
			entry := PolicyRecord{ID: cmp.Or(p.ID, "new "+string(p.Action)+string(p.Resource)), Resource: p.Resource, Action: p.Action, Unread: p.Unread}
			entry.Users, entry.Groups = idsOf(&p.Members)
			r.Policies = append(r.Policies, entry)
		}
	}
	return r
}
