package accessxml

import "slices"

// A draft is an entry as the edits have left it.
type draft struct {
	was     *element // nil for a new entry
	values  values
	members [maxSlots]memberSet
	removed bool
}

// read takes in the entry's members and then the entry, as a scanner visits them.
func (d *draft) read(e element) {
	if e.shape.role == roleEntry {
		d.was, d.values = new(e), e.values
	} else if id := e.values[0]; id != "" {
		set := &d.members[e.slot]
		set.read = append(set.read, member{e.span, id})
		set.mark(id)
	}
}

func (d *draft) changed() bool {
	return d.removed || d.values != d.was.values || slices.ContainsFunc(d.members[:], func(set memberSet) bool {
		return len(set.dropped()) > 0 || len(set.joined()) > 0
	})
}

// A memberSet is the members of one kind that an entry lists.
type memberSet struct {
	read   []member
	added  []string
	listed map[string]bool // false for an id that has been removed
}

type member struct {
	span
	id string
}

func (s *memberSet) mark(id string) {
	if s.listed == nil {
		s.listed = map[string]bool{}
	}
	s.listed[id] = true
}

func (s *memberSet) add(id string) {
	if _, known := s.listed[id]; !known {
		s.added = append(s.added, id)
	}
	s.mark(id)
}

func (s *memberSet) remove(id string) {
	if s.listed[id] {
		s.listed[id] = false
	}
}

// dropped returns the members that were read and are no longer listed.
func (s *memberSet) dropped() []member {
	return slices.DeleteFunc(slices.Clone(s.read), func(m member) bool { return s.listed[m.id] })
}

// joined returns the ids that are listed and were not read.
func (s *memberSet) joined() []string {
	return slices.DeleteFunc(slices.Clone(s.added), func(id string) bool { return !s.listed[id] })
}
