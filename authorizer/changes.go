package authorizer

import (
	"cmp"
	"slices"
)

// newPlan returns the plan that consists of an outcome's notes and these steps.
func newPlan(f *flow, o outcome, steps []step) Plan {
	plan := Plan{Changes: changesOf(f, steps), Deferred: notesOf(o.deferred), Blocked: notesOf(o.blocked), Warnings: notesOf(o.warnings)}
	if o.unnamed != nil {
		plan.Unnamed = changesOf(f, o.unnamed)
	}
	return plan
}

func notesOf(planned []plannerNote) (notes []Note) {
	for _, note := range planned {
		notes = append(notes, Note(note))
	}
	return sortedNotes(notes)
}

func sortedNotes(notes []Note) []Note {
	slices.SortFunc(notes, func(a, b Note) int {
		return cmp.Or(cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.Reason, b.Reason))
	})
	return slices.Compact(notes)
}

// changesOf spells steps out for people, one line for each member.
func changesOf(f *flow, steps []step) []Change {
	changes := make([]Change, 0, countChanges(steps))
	paths := map[*processGroup][]string{}
	for i := range steps {
		changes = appendChanges(changes, &steps[i], f, paths)
	}
	return changes
}

func appendChanges(changes []Change, s *step, f *flow, paths map[*processGroup][]string) []Change {
	head := Change{Kind: ChangeKind(s.kind)}
	var members *memberList
	if s.policy != nil {
		group := f.group(s.policy.resource)
		if paths[group] == nil {
			paths[group] = group.path()
		}
		head.Resource, head.Action, head.Path = s.policy.resource, s.policy.action, paths[group]
		members = &s.policy.members
	} else {
		head.setTenant(s.tenant)
		members = s.tenant.members
	}
	if s.kind == stepRenameUser || s.kind == stepRenameGroup {
		head.From = s.tenant.storedName
	}
	if s.kind != s.memberKind() {
		changes = append(changes, head)
	}
	for _, member := range s.members {
		change := head
		change.Kind, change.Origin = ChangeKind(s.memberKind()), originOf(members.marks[member])
		change.setTenant(member)
		changes = append(changes, change)
	}
	return changes
}

func (c *Change) setTenant(t *tenant) {
	switch {
	case t.isDangling():
		c.DanglingID = t.id
	case t.isGroup:
		c.Group = t.name
	default:
		c.User = t.name
	}
}

func originOf(m mark) Origin {
	switch m {
	case markSeeded:
		return OriginSeed
	case markInherited:
		return OriginInherited
	case markRestored:
		return OriginSnapshot
	default:
		return ""
	}
}
