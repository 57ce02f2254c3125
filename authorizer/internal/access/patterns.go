package access

import (
	"slices"
	"strings"
)

// Patterns matches names, where * stands for any run of characters. They are
// indexed by their two ends, so that a pattern for each of many teams does not
// slow down each match.
type Patterns struct {
	byEnds     map[[2]string][][]string // the parts between the stars
	endLengths [][2]int
}

// NewPatterns indexes a list of patterns.
func NewPatterns(patterns []string) Patterns {
	p := Patterns{byEnds: make(map[[2]string][][]string, len(patterns))}
	for _, pattern := range patterns {
		parts := strings.Split(pattern, "*")
		ends := [2]string{parts[0], parts[len(parts)-1]}
		p.byEnds[ends] = append(p.byEnds[ends], parts)
		if lengths := [2]int{len(ends[0]), len(ends[1])}; !slices.Contains(p.endLengths, lengths) {
			p.endLengths = append(p.endLengths, lengths)
		}
	}
	return p
}

// IsEmpty reports whether there is no pattern.
func (p Patterns) IsEmpty() bool { return len(p.byEnds) == 0 }

// Match reports whether any pattern matches the whole name.
func (p Patterns) Match(name string) bool {
	for _, lengths := range p.endLengths {
		if max(lengths[0], lengths[1]) > len(name) {
			continue
		}
		for _, parts := range p.byEnds[[2]string{name[:lengths[0]], name[len(name)-lengths[1]:]}] {
			if matchesParts(name, parts) {
				return true
			}
		}
	}
	return false
}

// matchesParts needs a name that starts with the first part.
func matchesParts(name string, parts []string) bool {
	rest, last := name[len(parts[0]):], len(parts)-1
	if last == 0 {
		return rest == ""
	}
	for _, part := range parts[1:last] {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			return false
		}
	}
	return strings.HasSuffix(rest, parts[last])
}
