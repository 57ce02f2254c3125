package nifi

import (
	"slices"
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"github.com/nifikit/nifikit/internal/javaregexp"
)

// IdentityMapping is one rule of nifi.properties: the three properties
// nifi.security.identity.mapping.{pattern,value,transform}.KEY.
type IdentityMapping struct {
	// Key orders the rules, as a string.
	Key string `json:"key"`
	// Pattern is a Java regular expression that must match the whole identity.
	Pattern string `json:"pattern"`
	// Value replaces each match, with $1 for a group.
	Value string `json:"value"`
	// Transform is NONE, UPPER or LOWER. Empty means NONE.
	Transform string `json:"transform,omitempty"`
}

// MapIdentity applies the first of mappings that matches, as NiFi does to a
// caller's identity. NiFi never maps stored names, so store the result.
//
// Like NiFi it skips a rule with a blank pattern or value, or with an unknown
// transform. A pattern that Go cannot run exactly as Java does, such as one
// with a look-ahead, is [ErrInvalid] for an identity that it may match.
func MapIdentity(identity string, mappings ...IdentityMapping) (string, error) {
	byKey := func(a, b IdentityMapping) int { return strings.Compare(a.Key, b.Key) }
	for _, m := range slices.SortedStableFunc(slices.Values(mappings), byKey) {
		transform := m.transform()
		if transform == nil || strings.TrimSpace(m.Pattern) == "" || strings.TrimSpace(m.Value) == "" {
			continue
		}
		mapped, matched, err := javaregexp.ReplaceIfMatches(m.Pattern, identity, m.Value)
		if err != nil {
			return "", invalidf("identity mapping %q: %w", m.Key, err)
		}
		if matched {
			return transform(mapped), nil
		}
	}
	return identity, nil
}

func (m IdentityMapping) transform() func(string) string {
	switch strings.TrimSpace(m.Transform) {
	case "", "NONE":
		return func(s string) string { return s }
	case "UPPER":
		return cases.Upper(language.Und).String // like Java, and unlike strings.ToUpper, ß becomes SS
	case "LOWER":
		return cases.Lower(language.Und).String
	}
	return nil
}
