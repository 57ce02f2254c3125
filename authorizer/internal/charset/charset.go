// Package charset reads text as people save it, and writes it back in the same
// encoding, so that the bytes of untouched text stay as they were.
package charset

import (
	"bytes"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"golang.org/x/text/transform"
)

const (
	nameUTF8    = "UTF-8"
	nameASCII   = "US-ASCII"
	nameUTF16BE = "UTF-16BE"
	nameUTF16LE = "UTF-16LE"
	nameUTF32   = "UTF-32"
)

// Encoding is how a file's text is stored. The zero value is UTF-8 without a
// byte order mark.
type Encoding struct {
	name  string
	bom   string
	codec encoding.Encoding // nil where the bytes are UTF-8 already
}

// Error is what is wrong at a line of a text.
type Error struct {
	Line   int
	Reason string
}

func (e *Error) Error() string { return fmt.Sprintf("line %d: %s", e.Line, e.Reason) }

// Decode returns data as UTF-8 without a byte order mark. It recognises UTF-8,
// UTF-16 and UTF-32 with or without a mark, and takes other text for
// Windows-1252, which covers ISO-8859-1. Line ends are kept. The text shares
// memory with data where that is UTF-8 already. An error is an [*Error].
func Decode(data []byte) ([]byte, Encoding, error) {
	enc := sniff(data)
	if enc.bom == "" && !enc.Wide() && !utf8.Valid(data) && !hasMultibyte(data) {
		enc = Encoding{name: "Windows-1252", codec: charmap.Windows1252}
	}
	text, err := enc.decode(data)
	return text, enc, err
}

// sniff tells the Unicode encodings apart by their mark, or else by the zero
// bytes of a first character that is ASCII.
func sniff(data []byte) Encoding {
	for _, enc := range []Encoding{
		{nameUTF32, "\xff\xfe\x00\x00", utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)},
		{nameUTF32, "\x00\x00\xfe\xff", utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)},
		{nameUTF16LE, "\xff\xfe", unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)},
		{nameUTF16BE, "\xfe\xff", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)},
		{nameUTF8, "\xef\xbb\xbf", nil},
	} {
		if bytes.HasPrefix(data, []byte(enc.bom)) {
			return enc
		}
		if enc.Wide() && enc.startsWithASCII(data) {
			enc.bom = ""
			return enc
		}
	}
	return Encoding{name: nameUTF8}
}

func (e Encoding) startsWithASCII(data []byte) bool {
	unit := len(e.bom) // a mark is one code unit long
	if len(data) < unit {
		return false
	}
	first, err := e.codec.NewDecoder().Bytes(data[:unit])
	return err == nil && len(first) == 1 && first[0] != 0
}

// hasMultibyte reports whether any of data is UTF-8 beyond ASCII. Such a file
// is damaged UTF-8, and reading it as anything else would garble names.
func hasMultibyte(data []byte) bool {
	for len(data) > 0 {
		_, size := utf8.DecodeRune(data)
		if size > 1 {
			return true
		}
		data = data[size:]
	}
	return false
}

// decode succeeds only if encoding the text again gives data back.
func (e Encoding) decode(data []byte) ([]byte, error) {
	data = data[len(e.bom):]
	if e.codec == nil {
		if at := e.firstInvalid(data); at >= 0 {
			return nil, e.invalid(data, at)
		}
		return data, nil
	}
	text, err := e.codec.NewDecoder().Bytes(data)
	if err != nil {
		return nil, e.invalid(text, len(text))
	}
	if at := bytes.IndexRune(text, utf8.RuneError); at >= 0 {
		if again, err := e.codec.NewEncoder().Bytes(text); err != nil || !bytes.Equal(again, data) {
			return nil, e.invalid(text, at)
		}
	}
	return text, nil
}

func (e Encoding) firstInvalid(data []byte) int {
	if e.name == nameASCII {
		return bytes.IndexFunc(data, func(r rune) bool { return r >= utf8.RuneSelf })
	}
	if utf8.Valid(data) {
		return -1
	}
	for at := 0; ; {
		r, size := utf8.DecodeRune(data[at:])
		if r == utf8.RuneError && size == 1 {
			return at
		}
		at += size
	}
}

func (e Encoding) invalid(text []byte, at int) error {
	return &Error{Line(text, at), fmt.Sprintf("bytes that are not valid %s: save the file as UTF-8", e.name)}
}

// Line returns the number of the line that holds text[offset]. Lines end with
// LF, CRLF or CR.
func Line(text []byte, offset int) int {
	before := text[:offset]
	return 1 + bytes.Count(before, []byte("\n")) + bytes.Count(before, []byte("\r")) - bytes.Count(before, []byte("\r\n"))
}

// Wide reports whether the encoding is UTF-16 or UTF-32.
func (e Encoding) Wide() bool {
	return e.name == nameUTF16LE || e.name == nameUTF16BE || e.name == nameUTF32
}

// CanEncode reports whether the encoding has the character r.
func (e Encoding) CanEncode(r rune) bool {
	if table, ok := e.codec.(*charmap.Charmap); ok {
		_, ok = table.EncodeRune(r)
		return ok
	}
	return e.name != nameASCII || r < utf8.RuneSelf
}

// Encode writes the byte order mark, if the file had one, and then the pieces
// of UTF-8 text in the encoding. It returns the number of bytes written.
func (e Encoding) Encode(w io.Writer, pieces ...[]byte) (int64, error) {
	counted := &countingWriter{w: w}
	if _, err := io.WriteString(counted, e.bom); err != nil {
		return counted.n, err
	}
	var out io.WriteCloser = counted
	if e.codec != nil {
		out = transform.NewWriter(counted, e.codec.NewEncoder())
	}
	for _, piece := range pieces {
		if _, err := out.Write(piece); err != nil {
			return counted.n, err
		}
	}
	err := out.Close()
	return counted.n, err
}

type countingWriter struct {
	w io.Writer
	n int64
}

func (c *countingWriter) Write(p []byte) (int, error) {
	n, err := c.w.Write(p)
	c.n += int64(n)
	return n, err
}

func (*countingWriter) Close() error { return nil }
