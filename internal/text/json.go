package text

import (
	"fmt"
	"unicode"
	"unicode/utf8"
)

// PrintableJSON escapes, in what package json wrote, the characters that it
// leaves as they are and [Printable] does not. The value stays the same.
func PrintableJSON(data []byte) []byte {
	escaped := make([]byte, 0, len(data)+1)
	for _, r := range string(data) {
		if r >= unicode.MaxASCII && steersTerminal(r) {
			escaped = fmt.Appendf(escaped, `\u%04x`, r)
		} else {
			escaped = utf8.AppendRune(escaped, r)
		}
	}
	return escaped
}
