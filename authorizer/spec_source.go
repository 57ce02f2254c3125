package authorizer

import (
	"slices"
	"strconv"
)

// A SpecSource knows the file and line of each part of a spec that
// [ParseSpecFiles] returned. As [Options.Source], it lets the errors and notes
// of a plan name them. It goes by the order of the spec's lists, so items may be
// appended to those, but not removed or moved.
type SpecSource struct{ root *origin }

// A position is where a value starts in a text.
type position struct {
	file         string
	line, column int
}

// An origin tells where one value of a spec was written. Origins form a tree of
// the spec's shape, beside it, which keeps the spec plain data.
type origin struct {
	position
	// parent and step give the value's place in its own file, which merging does not change.
	parent *origin
	step   string
	// parts are a list's items in order, or the values that a mapping gives.
	parts []*origin
	// malformed is set if decoding reported this value, or a key or single value in it.
	malformed bool
}

func (o *origin) String() string { return fileAndLine(o.file, o.line) }

func (o *origin) place() (p place) {
	for ; o.parent != nil; o = o.parent {
		p = append(p, o.step)
	}
	slices.Reverse(p)
	return p
}

// part returns the origin under a key or an index, or nil.
func (o *origin) part(step string) *origin {
	i, err := strconv.Atoi(step)
	if err != nil {
		i = slices.IndexFunc(o.parts, func(part *origin) bool { return part.step == step })
	}
	if i < 0 || i >= len(o.parts) {
		return nil
	}
	return o.parts[i]
}

// find returns the origin of a place. If a key on the way was not written, it
// returns the mapping that lacks it, and the rest of the place. An item that was
// appended after parsing has no origin.
func (s *SpecSource) find(p place) (found *origin, missing place) {
	if s == nil || s.root == nil {
		return nil, p
	}
	found = s.root
	for i, step := range p {
		next := found.part(step)
		if next != nil {
			found = next
			continue
		}
		if _, err := strconv.Atoi(step); err == nil || found == s.root {
			return nil, p
		}
		return found, p[i:]
	}
	return found, nil
}

// where returns text such as "teams/finance.yaml:12" for the place that the
// steps lead to, or "" if that is not known.
func (s *SpecSource) where(steps ...place) string {
	if s == nil {
		return ""
	}
	if found, _ := s.find(slices.Concat(steps...)); found != nil {
		return found.String()
	}
	return ""
}

// report turns what a check found into a [*SpecErrors], or returns nil.
func (s *SpecSource) report(found error) error {
	var list errorList
	list.addFaults(s, found)
	return list.err()
}
