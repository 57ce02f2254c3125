package access

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// NearMissDifference says how two names that fold to the same differ.
func NearMissDifference(pair [2]*Tenant) string {
	unspaced := func(t *Tenant) string { return strings.Join(strings.Fields(norm.NFC.String(t.Name)), "") }
	if strings.EqualFold(unspaced(pair[0]), unspaced(pair[1])) {
		return "only in case or spacing"
	}
	return "only in such details as quotes, dashes or invisible characters"
}

// appendFolded appends what is left of a name without what people overlook or
// editors change: case, spacing, invisible characters, quotes, the kind of
// dash, and whether an accent is one character or two.
func appendFolded(buffer []byte, name TenantName) []byte {
	buffer = append(buffer, name.Kind()[0])
	for _, r := range norm.NFC.String(name.Name) {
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

// Fold returns a name without what people overlook, so that near misses become equal.
func Fold(name string) string { return string(appendFolded(nil, UserName(name))[1:]) }

// Resembling returns the stored tenants, of either kind, that a missing name may
// have been meant for.
func (m *Model) Resembling(name TenantName) []*Tenant {
	if m.byFoldedName == nil {
		m.byFoldedName = map[string][]*Tenant{}
		for t := range m.Tenants {
			if !t.IsDangling() && !t.Created {
				folded := Fold(t.Name)
				m.byFoldedName[folded] = append(m.byFoldedName[folded], t)
			}
		}
	}
	return m.byFoldedName[Fold(name.Name)]
}

// NearMissHint returns a clause that names a similar tenant, for the end of a
// "not found" message. It is empty if there is none.
func (m *Model) NearMissHint(name TenantName) string {
	for _, t := range m.Resembling(name) {
		if t.IsGroup == name.IsGroup {
			return ", but there is " + t.String()
		}
	}
	return ""
}

// nearMissHint does the same for the name of a child group.
func (g *ProcessGroup) nearMissHint(name string) string {
	for _, child := range slices.Sorted(maps.Keys(g.children)) {
		if child != "" && Fold(child) == Fold(name) {
			return ", but there is " + strconv.Quote(child)
		}
	}
	return ""
}

// NearMisses pairs tenants of interest with those whose names fold to the same.
func (m *Model) NearMisses(interesting func(*Tenant) bool) (pairs [][2]*Tenant) {
	var folded []byte
	first := map[string]*Tenant{}
	compare := func(t *Tenant) (known bool) {
		folded = appendFolded(folded[:0], t.TenantName)
		other := first[string(folded)]
		if other != nil && other.Name != t.Name && !t.Deleted {
			pairs = append(pairs, [2]*Tenant{other, t})
		}
		return other != nil
	}
	for t := range m.Tenants {
		if !t.IsDangling() && interesting(t) && !compare(t) {
			first[string(folded)] = t
		}
	}
	for t := range m.Tenants {
		if len(first) > 0 && !t.IsDangling() && !interesting(t) {
			compare(t)
		}
	}
	return pairs
}

// UsersResembling names the users that an unknown identity was probably meant to be.
func (m *Model) UsersResembling(identity string) (similar []string) {
	wanted := CommonName(identity)
	for _, t := range m.Users.All {
		if !t.IsDangling() && CommonName(t.Name) == wanted {
			similar = append(similar, t.String())
		}
	}
	slices.Sort(similar)
	return similar
}

// CommonName returns, folded, the part of an identity by which people know it:
// the value of CN, or else its first part.
func CommonName(identity string) string {
	parts := strings.Split(Fold(identity), ",")
	for _, part := range parts {
		if name, ok := strings.CutPrefix(part, "cn="); ok {
			return name
		}
	}
	return parts[0]
}
