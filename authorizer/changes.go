package authorizer

import (
	"cmp"
	"slices"

	"github.com/nifikit/nifikit/authorizer/internal/access"
	"github.com/nifikit/nifikit/authorizer/internal/planner"
)

// newPlan returns the plan that consists of an outcome's notes and these steps.
func newPlan(f *access.Flow, o planner.Outcome, steps []access.Step) Plan {
	plan := Plan{Changes: changesOf(f, steps), Deferred: notesOf(o.Deferred), Blocked: notesOf(o.Blocked), Warnings: notesOf(o.Warnings)}
	if o.Unnamed != nil {
		plan.Unnamed = changesOf(f, o.Unnamed)
	}
	return plan
}

func notesOf(planned []planner.Note) (notes []Note) {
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
func changesOf(f *access.Flow, steps []access.Step) []Change {
	changes := make([]Change, 0, access.CountChanges(steps))
	label := labeler(f)
	for i := range steps {
		changes = appendChanges(changes, &steps[i], label)
	}
	return changes
}

func appendChanges(changes []Change, s *access.Step, label func(access.PolicyKey) Grant) []Change {
	head := Change{Kind: ChangeKind(s.Kind)}
	var members *access.MemberList
	if s.Policy != nil {
		place := label(s.Policy.PolicyKey)
		head.Resource, head.Action, head.Path, head.Name = place.Resource, place.Action, place.Path, place.Name
		members = &s.Policy.Members
	} else {
		head.setTenant(s.Tenant)
		members = s.Tenant.Members
	}
	if s.Kind == access.RenameUser || s.Kind == access.RenameGroup {
		head.From = s.Tenant.StoredName
	}
	if s.Kind != s.MemberKind() {
		changes = append(changes, head)
	}
	for _, member := range s.Members {
		change := head
		change.Kind, change.Origin = ChangeKind(s.MemberKind()), originOf(members.Marks[member])
		change.setTenant(member)
		changes = append(changes, change)
	}
	return changes
}

func (c *Change) setTenant(t *access.Tenant) {
	switch {
	case t.IsDangling():
		c.DanglingID = t.ID
	case t.IsGroup:
		c.Group = t.Name
	default:
		c.User = t.Name
	}
}

func originOf(m access.Mark) Origin {
	switch m {
	case access.MarkSeeded:
		return OriginSeed
	case access.MarkInherited:
		return OriginInherited
	case access.MarkRenamed:
		return OriginRenamed
	case access.MarkRestored:
		return OriginSnapshot
	default:
		return ""
	}
}
