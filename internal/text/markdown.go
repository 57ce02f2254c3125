package text

import (
	"fmt"
	"strings"
	"unicode"
)

// Markdown returns s as Markdown that shows just that text, also in a table's
// cell. Anything that could be read as markup is set as code, because GitHub
// and GitLab find links and mentions even after a backslash.
func Markdown(s string) string {
	s = Printable(s)
	trimmed := strings.TrimSpace(s) == s
	startsList := strings.IndexAny(s, "+-0123456789") == 0
	isPlain := trimmed && !startsList && !strings.ContainsFunc(s, mayBeMarkup) && !strings.Contains(strings.ToLower(s), "www.")
	switch {
	case isPlain:
		return s
	case trimmed && !strings.ContainsAny(s, "`|"):
		return "`" + s + "`"
	}
	// Renderers disagree about a pipe in a code span, but not about references.
	var code strings.Builder
	for _, r := range s {
		if mayBeMarkup(r) {
			fmt.Fprintf(&code, "&#%d;", r)
		} else {
			code.WriteRune(r)
		}
	}
	return "<code>" + code.String() + "</code>"
}

func mayBeMarkup(r rune) bool {
	return r < unicode.MaxASCII && !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(` "'()+,-./;=?`, r)
}
