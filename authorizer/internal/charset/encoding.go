package charset

import (
	"bytes"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/transform"
)

const markUTF8 = "\ufeff"

// Encoding is how an XML file's text is stored, so that untouched text can be
// written back byte for byte. The zero value is UTF-8 without a byte order mark.
type Encoding struct {
	name  string
	bom   string
	codec encoding.Encoding // nil where the bytes are UTF-8 already
}

// decode succeeds only if encoding the text again gives data back. The text
// shares memory with data where that is UTF-8 already.
func (e Encoding) decode(data []byte) ([]byte, error) {
	data = data[len(e.bom):]
	if e.codec == nil {
		if !utf8.Valid(data) {
			return nil, e.invalid(data)
		}
		return data, nil
	}
	text, err := e.codec.NewDecoder().Bytes(data)
	if err != nil {
		return nil, e.invalid(text)
	}
	if again, err := e.codec.NewEncoder().Bytes(text); err != nil || !bytes.Equal(again, data) {
		return nil, e.invalid(text)
	}
	return text, nil
}

func (e Encoding) invalid(text []byte) error {
	line := Line(text, max(bytes.IndexRune(text, utf8.RuneError), 0))
	return &Error{line, fmt.Sprintf("bytes that are not valid %s: save the file as UTF-8, or name its encoding in the XML declaration", e.name)}
}

// CanEncode reports whether the encoding has the character r.
func (e Encoding) CanEncode(r rune) bool {
	if e.codec == nil || r < utf8.RuneSelf {
		return true
	}
	_, err := e.codec.NewEncoder().String(string(r))
	return err == nil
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
