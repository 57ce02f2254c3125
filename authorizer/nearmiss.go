package authorizer

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// appendFolded appends what is left of a name without case and spacing,
// and with its accents in one of the forms that look alike.
func appendFolded(buffer []byte, name tenantName) []byte {
	buffer = append(buffer, name.kind()[0])
	for _, r := range norm.NFC.String(name.name) {
		if !unicode.IsSpace(r) {
			buffer = utf8.AppendRune(buffer, unicode.ToLower(r))
		}
	}
	return buffer
}

// nearMisses pairs tenants of interest with those whose names differ from
// theirs only in case or spacing.
func (m *model) nearMisses(interesting func(*tenant) bool) (pairs [][2]*tenant) {
	var folded []byte
	first := map[string]*tenant{}
	compare := func(t *tenant) (known bool) {
		folded = appendFolded(folded[:0], t.tenantName)
		other := first[string(folded)]
		if other != nil && other.name != t.name && !t.deleted {
			pairs = append(pairs, [2]*tenant{other, t})
		}
		return other != nil
	}
	for t := range m.tenants {
		if !t.dangling() && interesting(t) && !compare(t) {
			first[string(folded)] = t
		}
	}
	for t := range m.tenants {
		if len(first) > 0 && !t.dangling() && !interesting(t) {
			compare(t)
		}
	}
	return pairs
}

// usersResembling names the users that an unknown identity was probably meant to be.
func (m *model) usersResembling(identity string) (similar []string) {
	wanted := commonName(identity)
	for _, t := range m.users.all {
		if !t.dangling() && commonName(t.name) == wanted {
			similar = append(similar, t.String())
		}
	}
	slices.Sort(similar)
	return similar
}

// commonName returns, folded, the part of an identity by which people know it:
// the value of CN, or else its first part.
func commonName(identity string) string {
	parts := strings.Split(string(appendFolded(nil, userName(identity))[1:]), ",")
	for _, part := range parts {
		if name, ok := strings.CutPrefix(part, "cn="); ok {
			return name
		}
	}
	return parts[0]
}
