package charset

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
)

var (
	declarationStart = regexp.MustCompile(`^<\?xml[ \t\r\n]`)
	declaration      = regexp.MustCompile(strings.ReplaceAll(`^<\?xml`+
		`\s+version\s*=\s*(?:"1\.[01]"|'1\.[01]')`+
		`(?:\s+encoding\s*=\s*(?:"([\w.:-]+)"|'([\w.:-]+)'))?`+
		`(?:\s+standalone\s*=\s*(?:"(?:yes|no)"|'(?:yes|no)'))?\s*\?>`, `\s`, `[ \t\r\n]`))
)

// XML is an XML document as UTF-8 text.
type XML struct {
	Text     []byte
	Encoding Encoding
	// Body is the offset in Text after the XML declaration. Parsing starts
	// there, because encoding/xml refuses declarations that Java accepts.
	Body int
}

// DecodeXML reads a document as Java does: the declaration decides, and a file
// that contradicts it is refused. An error is an [*Error].
func DecodeXML(data []byte) (XML, error) {
	enc := bySignature(data)
	if isWide(enc.name) {
		return decodeWideXML(data, enc)
	}
	if bytes.IndexByte(data[:min(len(data), 2)], 0) >= 0 {
		return XML{}, errZeroBytes()
	}
	body, name, err := readDeclaration(data[len(enc.bom):])
	if err != nil {
		return XML{}, err
	}
	declared, err := enc.declared(name)
	if err != nil {
		return XML{}, err
	}
	text, err := declared.decode(data)
	if err == nil && !bytes.HasPrefix(text, data[len(enc.bom):][:body]) { // such as EBCDIC
		return XML{}, contradiction(enc, name)
	}
	return XML{text, declared, body}, err
}

// bySignature returns the encoding in which the declaration is to be read. The
// XML standard fixes it by a byte order mark, or by the bytes of "<?".
func bySignature(data []byte) Encoding {
	little := Encoding{name: "UTF-16LE", codec: unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)}
	big := Encoding{name: "UTF-16BE", codec: unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)}
	switch start := string(data[:min(len(data), 4)]); {
	case start == "<\x00?\x00":
		return little
	case start == "\x00<\x00?":
		return big
	case strings.HasPrefix(start, "\xff\xfe"):
		return Encoding{little.name, start[:2], little.codec}
	case strings.HasPrefix(start, "\xfe\xff"):
		return Encoding{big.name, start[:2], big.codec}
	case strings.HasPrefix(start, markUTF8):
		return Encoding{name: "UTF-8", bom: markUTF8}
	}
	return Encoding{name: "UTF-8"}
}

func decodeWideXML(data []byte, enc Encoding) (XML, error) {
	text, err := enc.decode(data)
	if err != nil {
		return XML{}, err
	}
	body, name, err := readDeclaration(text)
	switch {
	case err != nil:
		return XML{}, err
	case bytes.HasPrefix(text, []byte{0}):
		return XML{}, errZeroBytes()
	case name != "" && !strings.EqualFold(name, "UTF-16") && !strings.EqualFold(name, enc.name):
		return XML{}, contradiction(enc, name)
	}
	return XML{text, enc, body}, nil
}

func errZeroBytes() error {
	return &Error{1, "the file starts with zero bytes, so NiFi cannot read it. It is damaged, or UTF-32, " +
		"or UTF-16 with neither a byte order mark nor a declaration: put a backup in its place, or save it as UTF-8"}
}

// readDeclaration returns the length of the XML declaration and the encoding
// that it names. Both are optional.
func readDeclaration(text []byte) (length int, encodingName string, err error) {
	if !declarationStart.Match(text) {
		return 0, "", nil
	}
	match := declaration.FindSubmatch(text)
	if match == nil {
		return 0, "", &Error{1, `the XML declaration is malformed: write <?xml version="1.0" encoding="UTF-8"?>`}
	}
	return len(match[0]), string(bytes.Join(match[1:], nil)), nil
}

// declared returns the encoding that a declaration names, in a file whose
// first bytes are ASCII.
func (e Encoding) declared(name string) (Encoding, error) {
	switch codec := lookup(name); {
	case name == "" || codec == unicode.UTF8:
		return e, nil
	case isWide(name):
		return e, contradiction(e, name)
	case codec == nil:
		return e, &Error{1, fmt.Sprintf(`the encoding %q is not supported: save the file as UTF-8 and declare encoding="UTF-8"`, name)}
	default:
		return Encoding{name, e.bom, codec}, nil
	}
}

func contradiction(actual Encoding, declared string) error {
	return &Error{1, fmt.Sprintf(`the file is saved as %s but declares %q, so NiFi cannot read it: save it as UTF-8 and declare encoding="UTF-8"`,
		actual.name, declared)}
}
