// Package charset turns bytes into text. It never guesses: the encoding is
// UTF-8 unless a byte order mark, an XML declaration or the caller names another.
package charset

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"golang.org/x/text/transform"
)

// Error is what is wrong at a line of a text.
type Error struct {
	Line   int
	Reason string
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Reason) }

// Decode reads UTF-8, or UTF-16 with a byte order mark, and returns UTF-8
// without a mark. Line ends are kept. An error is an [*Error].
func Decode(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if at := firstGarbled(text, data); at >= 0 || err != nil {
		return nil, &Error{Line(text, max(at, 0)), "the text is neither UTF-8 nor UTF-16 with a byte order mark"}
	}
	return text, nil
}

// DecodeAs is [Decode] for text in the encoding that IANA knows by this name.
func DecodeAs(data []byte, name string) ([]byte, error) {
	codec := lookup(name)
	if codec == nil {
		return nil, fmt.Errorf("the encoding %q is unknown: use a name such as windows-1252, ISO-8859-2, Shift_JIS or UTF-16LE", name)
	}
	if codec == unicode.UTF8 {
		return Decode(data)
	}
	text, err := codec.NewDecoder().Bytes(data)
	if at := firstGarbled(text, data); at >= 0 || err != nil {
		return nil, &Error{Line(text, max(at, 0)), "the text is not " + name}
	}
	// An option that outlives the file's conversion would garble every name.
	if _, err := Decode(data); err == nil && !isWide(name) && !isASCII(data) {
		return nil, fmt.Errorf("the text is valid Unicode, which reading it as %s would garble: name no encoding", name)
	}
	return bytes.TrimPrefix(text, []byte(markUTF8)), nil
}

// lookup returns nil for an encoding that is unknown or not supported.
func lookup(name string) encoding.Encoding {
	switch strings.ToUpper(name) { // those that the index lacks
	case "UTF-32":
		return utf32.UTF32(utf32.BigEndian, utf32.UseBOM)
	case "UTF-32BE":
		return utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)
	case "UTF-32LE":
		return utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)
	case "ASCII":
		name = "US-ASCII"
	}
	codec, _ := ianaindex.IANA.Encoding(name)
	return codec
}

func isWide(name string) bool {
	name = strings.ToUpper(name)
	return strings.HasPrefix(name, "UTF-16") || strings.HasPrefix(name, "UTF-32")
}

func isASCII(data []byte) bool {
	return !bytes.ContainsFunc(data, func(r rune) bool { return r >= utf8.RuneSelf })
}

// firstGarbled returns where text shows that data was not in the encoding that
// it was read as, or -1. Decoders put U+FFFD for what they cannot read, and
// UTF-16 read as anything else is full of NULs.
func firstGarbled(text, data []byte) int {
	if at := bytes.IndexByte(text, 0); at >= 0 {
		return at
	}
	if utf8.Valid(text) && bytes.HasSuffix(data, text) { // any U+FFFD is the file's own
		return -1
	}
	return bytes.IndexRune(text, utf8.RuneError)
}

// Line returns the number of the line that holds text[offset]. Lines end with
// LF, CRLF or CR.
func Line(text []byte, offset int) int {
	before := text[:offset]
	return 1 + bytes.Count(before, []byte("\n")) + bytes.Count(before, []byte("\r")) - bytes.Count(before, []byte("\r\n"))
}
