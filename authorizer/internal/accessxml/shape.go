package accessxml

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// No element has more attributes, or more kinds of children, than these.
const (
	maxAttributes = 3
	maxSlots      = 2
)

// values holds an element's attributes, in the order of its shape. The id
// comes first.
type values [maxAttributes]string

// A shape is what NiFi's schema allows an element to be.
type shape struct {
	name       string
	attributes []string
	slots      []*shape // the kinds of children, in the order in which they must come
	role       role
}

// A role is an element's place in either file.
type role int

const (
	roleRoot   role = iota // <tenants>, <authorizations>
	roleList               // <groups>, <users>, <policies>
	roleEntry              // a group, user or policy
	roleMember             // an entry's reference to a group or user
)

func rootShape(name string, lists ...*shape) *shape {
	return &shape{name: name, slots: lists, role: roleRoot}
}

func listShape(name, entry string, attributes []string, members ...string) *shape {
	entries := &shape{name: entry, attributes: append([]string{"identifier"}, attributes...), role: roleEntry}
	for _, member := range members {
		entries.slots = append(entries.slots, &shape{name: member, attributes: []string{"identifier"}, role: roleMember})
	}
	return &shape{name: name, slots: []*shape{entries}, role: roleList}
}

// slot returns the position among s's children of the kind called name, or -1.
func (s *shape) slot(name string) int {
	return slices.IndexFunc(s.slots, func(child *shape) bool { return child.name == name })
}

// allowed describes s's children for an error.
func (s *shape) allowed() string {
	if len(s.slots) == 0 {
		return "nothing"
	}
	names := make([]string, len(s.slots))
	for i, child := range s.slots {
		names[i] = "<" + child.name + ">"
	}
	return strings.Join(names, " and then ")
}

// check reports whether NiFi can start with value in the attribute at index i.
func (s *shape) check(i int, value string) error {
	if err := checkValue(s.attributes[i], value); err != nil {
		return fmt.Errorf("the %s %.80q of a <%s> %w", s.attributes[i], value, s.name, err)
	}
	return nil
}

func checkValue(attribute, value string) error {
	switch {
	case attribute == "action" && value != "R" && value != "W" && value != "D":
		return errors.New(`must be "R" or "W"`)
	case !strings.ContainsFunc(value, isVisible):
		return errors.New("is blank")
	case breaksLine(value):
		return errors.New("holds a line break")
	}
	return nil
}

// isVisible is the opposite of Java's Character.isWhitespace.
func isVisible(r rune) bool {
	return !unicode.IsSpace(r) || strings.ContainsRune("\u0085\u00a0\u2007\u202f", r)
}

// breaksLine reports whether value fails the schema's pattern, .*[^\s].* as Java
// reads it. That has room for one of Unicode's own separators.
func breaksLine(value string) bool {
	return strings.IndexByte(value, '\n') >= 0 || strings.IndexByte(value, '\r') >= 0 ||
		strings.IndexByte(value, 0xe2) >= 0 && strings.Count(value, "\u2028")+strings.Count(value, "\u2029") > 1
}

// checkNew is check for a value that no XML parser has seen yet.
func (s *shape) checkNew(i int, value string) error {
	if !utf8.ValidString(value) || indexForbidden(value) >= 0 {
		return fmt.Errorf("the %s %.80q of a <%s> holds a character that XML cannot store", s.attributes[i], value, s.name)
	}
	return s.check(i, value)
}

// indexForbidden returns the offset of the first character that XML does not
// allow anywhere, or -1.
func indexForbidden(text string) int {
	for i := range len(text) {
		c := text[i]
		if c < ' ' && !isSpace(c) {
			return i
		}
		if c == 0xef && (strings.HasPrefix(text[i:], "\ufffe") || strings.HasPrefix(text[i:], "\uffff")) {
			return i
		}
	}
	return -1
}

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\t' || c == '\r' }

func isBlank[T string | []byte](text T) bool {
	for i := range len(text) {
		if !isSpace(text[i]) {
			return false
		}
	}
	return true
}
