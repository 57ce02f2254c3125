package accessxml

import (
	"encoding/xml"
	"regexp"
	"slices"
	"strings"
)

const schemaInstance = "http://www.w3.org/2001/XMLSchema-instance"

// surrogateReference matches what encoding/xml would read as U+FFFD.
var surrogateReference = regexp.MustCompile(`&#(x0*[dD][89a-fA-F][[:xdigit:]]{2}|0*(5529[6-9]|55[3-9]\d\d|56\d{3}|57[0-2]\d\d|573[0-3]\d|5734[0-3]));`)

// attributes checks the start tag just read, and stores its values in e.
func (s *scanner) attributes(tag xml.StartElement, e *element) error {
	if err := s.bindPrefixes(tag); err != nil {
		return err
	}
	quoted := span{end: s.token.start}
	for _, attr := range tag.Attr {
		quoted = nextQuoted(s.text, quoted.end)
		if c := s.text[quoted.end]; !isSpace(c) && c != '/' && c != '>' {
			return s.flaw("a space is missing after the attribute %.80s", qualified(attr.Name))
		}
		if err := s.attribute(attr, s.text[quoted.start:quoted.end], e); err != nil {
			return err
		}
	}
	// NiFi skips a member without an id, but cannot start with such an entry.
	if i := slices.Index(e.values[:len(e.shape.attributes)], ""); i >= 0 && e.shape.role == roleEntry {
		return s.flaw("a <%s> has no %s", e.shape.name, e.shape.attributes[i])
	}
	return nil
}

func (s *scanner) attribute(attr xml.Attr, quoted string, e *element) error {
	name := qualified(attr.Name)
	i := slices.Index(e.shape.attributes, name)
	switch {
	case i < 0 && s.ignored(attr):
		return nil
	case i < 0:
		return s.flaw("the attribute %.80s is not allowed on <%s>", name, e.shape.name)
	case e.values[i] != "":
		return s.flaw("a <%s> has the attribute %s twice", e.shape.name, name)
	}
	value, err := s.value(attr.Value, quoted)
	if err != nil {
		return err
	}
	if err := e.shape.check(i, value); err != nil {
		return s.flaw("%v", err)
	}
	e.values[i] = value
	return nil
}

// value returns an attribute as Java reads it, given how encoding/xml read it.
// Java turns each tab and line break that is not escaped into a space.
func (s *scanner) value(decoded, quoted string) (string, error) {
	raw := quoted[1 : len(quoted)-1]
	if raw != decoded && surrogateReference.MatchString(raw) {
		return "", s.flaw("XML does not allow the character %s", surrogateReference.FindString(raw))
	}
	if strings.IndexByte(decoded, '\t') >= 0 || strings.IndexByte(decoded, '\n') >= 0 {
		var spaced struct {
			Value string `xml:"a,attr"`
		}
		quoted = strings.NewReplacer("\r\n", " ", "\r", " ", "\n", " ", "\t", " ").Replace(quoted)
		err := xml.Unmarshal([]byte("<x a="+quoted+"/>"), &spaced)
		return spaced.Value, err
	}
	if raw == decoded {
		return raw, nil // shares the file's memory, and lets the copy go
	}
	return decoded, nil
}

// bindPrefixes notes the prefixes that an editor may have added to point at a
// schema. Attributes outside the shape are checked for repeats here.
func (s *scanner) bindPrefixes(tag xml.StartElement) error {
	var seen map[xml.Name]bool
	for _, attr := range tag.Attr {
		if attr.Name.Space == "" && attr.Name.Local != "xmlns" {
			continue
		}
		if seen[attr.Name] {
			return s.flaw("a <%s> has the attribute %.80s twice", tag.Name.Local, qualified(attr.Name))
		}
		if seen == nil {
			seen = map[xml.Name]bool{}
		}
		seen[attr.Name] = true
		if attr.Name.Space == "xmlns" && attr.Value == schemaInstance {
			s.schema[attr.Name.Local] = true
		}
	}
	return nil
}

// ignored reports whether schema validation allows attr on any element.
func (s *scanner) ignored(attr xml.Attr) bool {
	switch attr.Name.Space {
	case "":
		return attr.Name.Local == "xmlns" && attr.Value == ""
	case "xmlns":
		return attr.Value != ""
	}
	isLocation := attr.Name.Local == "schemaLocation" || attr.Name.Local == "noNamespaceSchemaLocation"
	return s.schema[attr.Name.Space] && isLocation
}

// nextQuoted returns the next value, with its quotes, in a well-formed tag.
func nextQuoted(text string, from int) span {
	for text[from] != '"' && text[from] != '\'' {
		from++
	}
	return span{from, from + 2 + strings.IndexByte(text[from+1:], text[from])}
}

// findValue returns the value, without its quotes, of an attribute that e has.
func findValue(text string, e *element, attribute string) span {
	for from := e.start + len("<") + len(e.shape.name); ; {
		quoted := nextQuoted(text, from)
		if strings.Trim(text[from:quoted.start], "= \t\r\n") == attribute {
			return span{quoted.start + 1, quoted.end - 1}
		}
		from = quoted.end
	}
}
