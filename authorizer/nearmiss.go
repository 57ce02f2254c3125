package authorizer

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// nearMissDifference says how two names that fold to the same differ.
func nearMissDifference(pair [2]*tenant) string {
	unspaced := func(t *tenant) string { return strings.Join(strings.Fields(norm.NFC.String(t.name)), "") }
	if strings.EqualFold(unspaced(pair[0]), unspaced(pair[1])) {
		return "only in case or spacing"
	}
	return "only in such details as quotes, dashes or invisible characters"
}

// appendFolded appends what is left of a name without what people overlook or
// editors change: case, spacing, invisible characters, quotes, the kind of
// dash, and whether an accent is one character or two.
func appendFolded(buffer []byte, name tenantName) []byte {
	buffer = append(buffer, name.kind()[0])
	for _, r := range norm.NFC.String(name.name) {
		switch {
		case unicode.IsSpace(r), r == '"', r == '\'', r == '`':
		case r < utf8.RuneSelf:
			buffer = append(buffer, byte(unicode.ToLower(r))) //nolint:gosec // It is ASCII.
		case unicode.In(r, unicode.Quotation_Mark, unicode.Cf), r == '´', r == 'ʼ':
		case unicode.Is(unicode.Dash, r):
			buffer = append(buffer, '-')
		default:
			buffer = utf8.AppendRune(buffer, unicode.ToLower(r))
		}
	}
	return buffer
}

// fold returns what the near misses of a name have in common, whatever they name.
func fold(name string) string { return string(appendFolded(nil, userName(name))[1:]) }

// resembling returns the stored tenants, of either kind, that a missing name may
// have been meant for.
func (m *model) resembling(name tenantName) []*tenant {
	if m.byFoldedName == nil {
		m.byFoldedName = map[string][]*tenant{}
		for t := range m.tenants {
			if !t.isDangling() && !t.created {
				folded := fold(t.name)
				m.byFoldedName[folded] = append(m.byFoldedName[folded], t)
			}
		}
	}
	return m.byFoldedName[fold(name.name)]
}

// nearMissHint returns the end of a sentence that says that a name is missing, or nothing.
func (m *model) nearMissHint(name tenantName) string {
	for _, t := range m.resembling(name) {
		if t.isGroup == name.isGroup {
			return ", but there is " + t.String()
		}
	}
	return ""
}

// nearMissHint does the same for the name of a child group.
func (g *processGroup) nearMissHint(name string) string {
	for _, child := range slices.Sorted(maps.Keys(g.children)) {
		if child != "" && fold(child) == fold(name) {
			return ", but there is " + strconv.Quote(child)
		}
	}
	return ""
}

// nearMisses pairs tenants of interest with those whose names fold to the same.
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
		if !t.isDangling() && interesting(t) && !compare(t) {
			first[string(folded)] = t
		}
	}
	for t := range m.tenants {
		if len(first) > 0 && !t.isDangling() && !interesting(t) {
			compare(t)
		}
	}
	return pairs
}

// usersResembling names the users that an unknown identity was probably meant to be.
func (m *model) usersResembling(identity string) (similar []string) {
	wanted := commonName(identity)
	for _, t := range m.users.all {
		if !t.isDangling() && commonName(t.name) == wanted {
			similar = append(similar, t.String())
		}
	}
	slices.Sort(similar)
	return similar
}

// commonName returns, folded, the part of an identity by which people know it:
// the value of CN, or else its first part.
func commonName(identity string) string {
	parts := strings.Split(fold(identity), ",")
	for _, part := range parts {
		if name, ok := strings.CutPrefix(part, "cn="); ok {
			return name
		}
	}
	return parts[0]
}
