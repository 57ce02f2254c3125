package authorizer

import "slices"

// A roster is the members of a group or a policy: as stored, and as planned.
type roster struct {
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
	markNamed
)

// shortRoster is the length up to which a scan beats an index.
const shortRoster = 16

// had reports whether t is a stored member.
func (r *roster) had(t *tenant) bool {
	if len(r.stored) <= shortRoster {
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

// has reports whether t is a member once the plan is applied.
func (r *roster) has(t *tenant) bool {
	if m := r.marks[t]; m != unmarked || t.deleted {
		return m != markRemoved && !t.deleted
	}
	return r.had(t)
}

// names reports whether the spec itself asks for t as a member.
func (r *roster) names(t *tenant) bool { return r.marks[t] == markNamed }

func (r *roster) add(t *tenant, reason mark) { r.set(t, max(reason, r.marks[t])) }

func (r *roster) remove(t *tenant) { r.set(t, markRemoved) }

func (r *roster) set(t *tenant, m mark) {
	if r.marks == nil {
		r.marks = map[*tenant]mark{}
	}
	r.marks[t] = m
}

// planned yields the members once the plan is applied, in no fixed order.
func (r *roster) planned(yield func(*tenant) bool) {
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
func (r *roster) changes() (joining, leaving []*tenant) {
	for t, m := range r.marks {
		switch had := r.had(t); {
		case t.deleted:
		case m == markRemoved && had:
			leaving = append(leaving, t)
		case m != markRemoved && !had:
			joining = append(joining, t)
		}
	}
	slices.SortFunc(joining, (*tenant).compare)
	slices.SortFunc(leaving, (*tenant).compare)
	return joining, leaving
}
