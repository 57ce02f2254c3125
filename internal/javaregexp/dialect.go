package javaregexp

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

var (
	// token cuts a pattern into the pieces that checkDialect looks at.
	token = regexp.MustCompile(`(?s)\\Q.*?(?:\\E|\z)|\\[pP]\{[^}]*\}|\\.|\(\?<?[=!]|\(\?>|\(\?[a-zA-Z-]*|\[\^?\]?|&&|\{\d+(?:,\d*)?\}|.`)
	// category is the only kind of \p class with one meaning in both languages.
	category = regexp.MustCompile(`^\\[pP]\{[A-Z][a-z]?\}$`)
)

// checkDialect refuses what Go would compile but run differently from Java on
// this input. What Go does not know at all fails later, when it is compiled.
func checkDialect(pattern, input string) error {
	if strings.ContainsAny(input, "\n\r\v\u0085\u2028\u2029") {
		return fmt.Errorf("%q holds a line break, which Java and Go match differently", input)
	}
	inClass := false
	for _, t := range token.FindAllString(pattern, -1) {
		if differs(t, inClass) || (!inClass && differsOnInput(t, pattern, input)) {
			return fmt.Errorf("pattern %q: Go cannot match %q as Java does", pattern, t)
		}
		inClass = (inClass && t != "]") || t[0] == '['
	}
	return nil
}

func differs(t string, inClass bool) bool {
	switch {
	case strings.HasPrefix(t, `\p{`), strings.HasPrefix(t, `\P{`):
		return !category.MatchString(t)
	case len(t) == 2 && t[0] == '\\':
		return strings.ContainsAny(t[1:], "0123456789v") // back references, octal, vertical space
	case inClass:
		return t[0] == '[' || t == "&&" // unions and intersections
	}
	return t == "{" || (strings.HasPrefix(t, "(?") && strings.ContainsAny(t, "UP"))
}

// differsOnInput covers what agrees only on ASCII: word boundaries and ignoring case.
func differsOnInput(t, pattern, input string) bool {
	ignoresCase := strings.HasPrefix(t, "(?") && strings.Contains(t, "i")
	switch {
	case t == `\b`, t == `\B`:
		return !isASCII(input)
	case ignoresCase && (strings.Contains(pattern, `\p`) || strings.Contains(pattern, `\P`)):
		return true
	case ignoresCase:
		// Go folds the Kelvin sign and the long s into ASCII letters.
		return strings.ContainsAny(input, "\u212a\u017f") || !isASCII(pattern) || strings.Contains(pattern, `\x`)
	}
	return false
}

func isASCII(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r > unicode.MaxASCII })
}
