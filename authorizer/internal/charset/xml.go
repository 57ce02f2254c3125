package charset

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/charmap"
)

var (
	// singleByte matches the other encodings that Java knows by the same name.
	singleByte = regexp.MustCompile(`^(ISO-8859-([1-9]|13|15)|WINDOWS-125\d|KOI8-R)$`)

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

// DecodeXML is like [Decode], but never guesses: as in Java, the declaration
// decides, and a file that contradicts it is refused.
func DecodeXML(data []byte) (XML, error) {
	enc := sniff(data)
	if enc.Wide() {
		return decodeWideXML(data, enc)
	}
	body, name, err := readDeclaration(data[len(enc.bom):])
	if err != nil {
		return XML{}, err
	}
	if enc, err = enc.declared(name); err != nil {
		return XML{}, err
	}
	text, err := enc.decode(data)
	return XML{text, enc, body}, err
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
	case enc.name == nameUTF32:
		return XML{}, &Error{1, "the file is saved as UTF-32, which NiFi cannot read: save it as UTF-8"}
	case enc.bom == "" && body == 0:
		return XML{}, &Error{1, "NiFi cannot read UTF-16 with neither a byte order mark nor a declaration: save the file as UTF-8"}
	case name != "" && !strings.EqualFold(name, "UTF-16") && !strings.EqualFold(name, enc.name):
		return XML{}, contradiction(enc, name)
	}
	return XML{text, enc, body}, nil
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
	key := strings.NewReplacer("ISO_", "ISO-", "LATIN1", "ISO-8859-1").Replace(strings.ToUpper(name))
	switch {
	case key == "" || key == nameUTF8:
		return e, nil
	case key == nameASCII || key == "ASCII":
		return Encoding{nameASCII, e.bom, nil}, nil
	case strings.HasPrefix(key, "UTF-16") || strings.HasPrefix(key, nameUTF32):
		return e, contradiction(e, name)
	}
	for _, codec := range charmap.All {
		table, ok := codec.(*charmap.Charmap)
		if ok && singleByte.MatchString(key) && strings.EqualFold(strings.ReplaceAll(table.String(), " ", "-"), key) {
			return Encoding{name, e.bom, table}, nil
		}
	}
	return e, &Error{1, fmt.Sprintf(`the encoding %q is not supported: save the file as UTF-8 and declare encoding="UTF-8"`, name)}
}

func contradiction(actual Encoding, declared string) error {
	return &Error{1, fmt.Sprintf(`the file is saved as %s but declares %q, so NiFi cannot read it: save it as UTF-8 and declare encoding="UTF-8"`,
		actual.name, declared)}
}
