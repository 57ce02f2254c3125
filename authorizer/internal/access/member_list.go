package access

import "slices"

// A MemberList is the members of a group or a policy: as stored, and as planned.
type MemberList struct {
	Stored []*Tenant
	index  map[*Tenant]struct{} // of Stored, built on first use
	Marks  map[*Tenant]Mark
}

// A Mark says whether the plan removes a member, or else why it keeps or adds it.
type Mark uint8

// The marks, from the lowest reason to the highest.
const (
	Unmarked      Mark = iota // the plan leaves it as it is stored
	MarkRemoved               // it is not to be a member
	MarkRenamed               // it takes the place of the id that it had before a rename
	MarkSeeded                // NiFi's seed has it
	MarkInherited             // it is copied from the policy that a new one overrides
	MarkRestored              // a snapshot has it
	MarkInSpec                // the spec asks for it
)

// maxScanLength is the length up to which a scan beats an index.
const maxScanLength = 16

// IsStored reports whether t is a stored member.
func (l *MemberList) IsStored(t *Tenant) bool {
	if len(l.Stored) <= maxScanLength {
		return slices.Contains(l.Stored, t)
	}
	if l.index == nil {
		l.index = make(map[*Tenant]struct{}, len(l.Stored))
		for _, member := range l.Stored {
			l.index[member] = struct{}{}
		}
	}
	_, ok := l.index[t]
	return ok
}

// IsPlanned reports whether t is a member once the plan is applied.
func (l *MemberList) IsPlanned(t *Tenant) bool {
	if m := l.Marks[t]; m != Unmarked || t.Deleted {
		return m != MarkRemoved && !t.Deleted
	}
	return l.IsStored(t)
}

// IsInSpec reports whether the spec itself asks for t as a member.
func (l *MemberList) IsInSpec(t *Tenant) bool { return l.Marks[t] == MarkInSpec }

// Add plans t as a member. Of several reasons the highest counts.
func (l *MemberList) Add(t *Tenant, reason Mark) { l.set(t, max(reason, l.Marks[t])) }

// Remove plans that t is not a member.
func (l *MemberList) Remove(t *Tenant) { l.set(t, MarkRemoved) }

func (l *MemberList) set(t *Tenant, m Mark) {
	if l.Marks == nil {
		l.Marks = map[*Tenant]Mark{}
	}
	l.Marks[t] = m
}

// Planned yields the members once the plan is applied, in no fixed order.
func (l *MemberList) Planned(yield func(*Tenant) bool) {
	for _, t := range l.Stored {
		if !t.Deleted && l.Marks[t] == Unmarked && !yield(t) {
			return
		}
	}
	for t, m := range l.Marks {
		if !t.Deleted && m != MarkRemoved && !yield(t) {
			return
		}
	}
}

// NotInSpec returns the planned members that the spec itself does not ask for, in no fixed order.
func (l *MemberList) NotInSpec() (members []*Tenant) {
	for t := range l.Planned {
		if !l.IsInSpec(t) {
			members = append(members, t)
		}
	}
	return members
}

// Changes returns who joins and who leaves, each in order. A deleted tenant
// is in neither list, since its deletion says it all.
func (l *MemberList) Changes() (joining, leaving []*Tenant) {
	for t, m := range l.Marks {
		switch stored := l.IsStored(t); {
		case t.Deleted:
		case m == MarkRemoved && stored:
			leaving = append(leaving, t)
		case m != MarkRemoved && !stored:
			joining = append(joining, t)
		}
	}
	slices.SortFunc(joining, (*Tenant).Compare)
	slices.SortFunc(leaving, (*Tenant).Compare)
	return joining, leaving
}

// LosesMembers reports whether the plan removes a stored member that it does not delete.
func (l *MemberList) LosesMembers() bool {
	_, leaving := l.Changes()
	return len(leaving) > 0
}
