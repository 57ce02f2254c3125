package access

import "slices"

// A MemberList is the members of a group or a policy: as stored, and as planned.
type MemberList struct {
	Stored []*Tenant
	index  map[*Tenant]struct{} // of stored, built on first use
	Marks  map[*Tenant]Mark
}

// A Mark is the plan's verdict on one member, and its reason. A later reason
// in this list outranks an earlier one.
type Mark uint8

const (
	Unmarked Mark = iota
	MarkRemoved
	MarkSeeded
	MarkInherited
	MarkRestored
	MarkInSpec
)

// maxScanLength is the length up to which a scan beats an index.
const maxScanLength = 16

// IsStored reports whether t is a stored member.
func (r *MemberList) IsStored(t *Tenant) bool {
	if len(r.Stored) <= maxScanLength {
		return slices.Contains(r.Stored, t)
	}
	if r.index == nil {
		r.index = make(map[*Tenant]struct{}, len(r.Stored))
		for _, member := range r.Stored {
			r.index[member] = struct{}{}
		}
	}
	_, ok := r.index[t]
	return ok
}

// IsPlanned reports whether t is a member once the plan is applied.
func (r *MemberList) IsPlanned(t *Tenant) bool {
	if m := r.Marks[t]; m != Unmarked || t.Deleted {
		return m != MarkRemoved && !t.Deleted
	}
	return r.IsStored(t)
}

// IsInSpec reports whether the spec itself asks for t as a member.
func (r *MemberList) IsInSpec(t *Tenant) bool { return r.Marks[t] == MarkInSpec }

func (r *MemberList) Add(t *Tenant, reason Mark) { r.set(t, max(reason, r.Marks[t])) }

func (r *MemberList) Remove(t *Tenant) { r.set(t, MarkRemoved) }

func (r *MemberList) set(t *Tenant, m Mark) {
	if r.Marks == nil {
		r.Marks = map[*Tenant]Mark{}
	}
	r.Marks[t] = m
}

// Planned yields the members once the plan is applied, in no fixed order.
func (r *MemberList) Planned(yield func(*Tenant) bool) {
	for _, t := range r.Stored {
		if !t.Deleted && r.Marks[t] == Unmarked && !yield(t) {
			return
		}
	}
	for t, m := range r.Marks {
		if !t.Deleted && m != MarkRemoved && !yield(t) {
			return
		}
	}
}

// Changes returns who joins and who leaves, each in order. A deleted tenant
// is in neither list, since its deletion says it all.
func (r *MemberList) Changes() (joining, leaving []*Tenant) {
	for t, m := range r.Marks {
		switch stored := r.IsStored(t); {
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

func (r *MemberList) LosesMembers() bool {
	_, leaving := r.Changes()
	return len(leaving) > 0
}
