package text

import (
	"fmt"
	"io"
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

// A JSONWriter applies [PrintableJSON] to each write, which must be a whole value.
type JSONWriter struct{ To io.Writer }

// Write writes the escaped form of data.
func (w JSONWriter) Write(data []byte) (int, error) {
	if _, err := w.To.Write(PrintableJSON(data)); err != nil {
		return 0, err
	}
	return len(data), nil
}
