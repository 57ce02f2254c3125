package authorizer

import "slices"

// A memberList is the members of a group or a policy: as stored, and as planned.
type memberList struct {
	stored []*tenant
	index  map[*tenant]struct{} // of stored, built on first use
	marks  map[*tenant]mark
}

// A mark is the plan's verdict on one member, and its reason. A later reason
// in this list outranks an earlier one.
type mark uint8

const (
	unmarked mark = iota
	markRemoved
	markSeeded
	markInherited
	markRestored
	markInSpec
)

// maxScanLength is the length up to which a scan beats an index.
const maxScanLength = 16

// isStored reports whether t is a stored member.
func (r *memberList) isStored(t *tenant) bool {
	if len(r.stored) <= maxScanLength {
		return slices.Contains(r.stored, t)
	}
	if r.index == nil {
		r.index = make(map[*tenant]struct{}, len(r.stored))
		for _, member := range r.stored {
			r.index[member] = struct{}{}
		}
	}
	_, ok := r.index[t]
	return ok
}

// isPlanned reports whether t is a member once the plan is applied.
func (r *memberList) isPlanned(t *tenant) bool {
	if m := r.marks[t]; m != unmarked || t.deleted {
		return m != markRemoved && !t.deleted
	}
	return r.isStored(t)
}

// isInSpec reports whether the spec itself asks for t as a member.
func (r *memberList) isInSpec(t *tenant) bool { return r.marks[t] == markInSpec }

func (r *memberList) add(t *tenant, reason mark) { r.set(t, max(reason, r.marks[t])) }

func (r *memberList) remove(t *tenant) { r.set(t, markRemoved) }

func (r *memberList) set(t *tenant, m mark) {
	if r.marks == nil {
		r.marks = map[*tenant]mark{}
	}
	r.marks[t] = m
}

// planned yields the members once the plan is applied, in no fixed order.
func (r *memberList) planned(yield func(*tenant) bool) {
	for _, t := range r.stored {
		if !t.deleted && r.marks[t] == unmarked && !yield(t) {
			return
		}
	}
	for t, m := range r.marks {
		if !t.deleted && m != markRemoved && !yield(t) {
			return
		}
	}
}

// changes returns who joins and who leaves, each in order. A deleted tenant
// is in neither list, since its deletion says it all.
func (r *memberList) changes() (joining, leaving []*tenant) {
	for t, m := range r.marks {
		switch stored := r.isStored(t); {
		case t.deleted:
		case m == markRemoved && stored:
			leaving = append(leaving, t)
		case m != markRemoved && !stored:
			joining = append(joining, t)
		}
	}
	slices.SortFunc(joining, (*tenant).compare)
	slices.SortFunc(leaving, (*tenant).compare)
	return joining, leaving
}
