package accessxml

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"
)

// A span is a range of the text. The zero span is nowhere.
type span struct{ start, end int }

// An element is where something was found in the text, and what it said.
type element struct {
	span
	shape   *shape
	slot    int            // its kind, among its parent's children
	content span           // between the tags; of <x/>, empty and at its end
	last    [maxSlots]span // its last child of each kind
	values  values
}

func (e *element) selfClosing() bool { return e.content.start == e.end }

// A flaw is something that NiFi would refuse, at an offset of the text.
type flaw struct {
	offset int
	reason string
}

func (f *flaw) Error() string { return f.reason }

// A scanner checks text against a shape. encoding/xml finds the tokens; the
// scanner adds the checks that Java makes and encoding/xml does not. Raw tokens
// suffice because it matches tags itself and neither file uses namespaces.
type scanner struct {
	text    string
	base    int // where the decoder started
	decoder *xml.Decoder
	token   span            // the token read last
	schema  map[string]bool // prefixes bound to the XML Schema instance namespace
	visit   func(element)   // called at the end of each element
}

func newScanner(text string, offset int, schemaPrefixes map[string]bool, visit func(element)) *scanner {
	return &scanner{
		text: text, base: offset, token: span{offset, offset}, schema: schemaPrefixes, visit: visit,
		decoder: xml.NewDecoder(strings.NewReader(text[offset:])),
	}
}

func (s *scanner) flaw(format string, args ...any) error {
	return &flaw{s.token.start, fmt.Sprintf(format, args...)}
}

func (s *scanner) raw() string { return s.text[s.token.start:s.token.end] }

// next returns the next tag or text, or nil at the end.
func (s *scanner) next() (xml.Token, error) {
	for {
		token, err := s.decoder.RawToken()
		s.token = span{s.token.end, s.base + int(s.decoder.InputOffset())}
		if err != nil {
			return nil, s.explain(err)
		}
		switch token := token.(type) {
		case xml.Comment:
		case xml.Directive:
			return nil, s.flaw("a DOCTYPE is not allowed, as of NiFi 2.7")
		case xml.ProcInst:
			if strings.EqualFold(token.Target, "xml") {
				return nil, s.flaw("an XML declaration must come first, with not even a space before it")
			}
		default:
			return token, nil
		}
	}
}

func (s *scanner) explain(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	reason := err.Error()
	if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
		reason = syntax.Msg
	}
	if strings.HasPrefix(reason, "unexpected EOF") {
		return &flaw{s.token.end, "the file is cut off"}
	}
	return &flaw{s.token.end, fmt.Sprintf("malformed XML: %.120s", reason)}
}

// document scans a whole file, whose only element has the shape root.
func (s *scanner) document(root *shape) error {
	if at := indexForbidden(s.text); at >= 0 {
		return &flaw{at, fmt.Sprintf("XML does not allow the character %.1q", s.text[at:])}
	}
	for found := false; ; {
		token, err := s.next()
		tag, isTag := token.(xml.StartElement)
		switch {
		case err != nil:
			return err
		case token == nil && found:
			return nil
		case token == nil:
			return s.flaw("the file is empty, without even <%s>", root.name)
		case isTag && !found && qualified(tag.Name) != root.name:
			return s.flaw("the root element is <%.80s> where NiFi needs <%s>", qualified(tag.Name), root.name)
		case isTag && !found:
			if _, err := s.element(tag, root, 0); err != nil {
				return err
			}
			found = true
		case !isBlank(s.raw()):
			return s.stray("outside <" + root.name + ">")
		}
	}
}

// again scans one element of a text that has passed before.
func (s *scanner) again(of *shape) error {
	token, err := s.next()
	if tag, ok := token.(xml.StartElement); ok {
		_, err = s.element(tag, of, 0)
	}
	return err
}

// element scans from the start tag just read to its end tag.
func (s *scanner) element(tag xml.StartElement, of *shape, slot int) (span, error) {
	e := element{span: s.token, shape: of, slot: slot, content: span{start: s.token.end}}
	if err := s.attributes(tag, &e); err != nil {
		return span{}, err
	}
	for {
		token, err := s.next()
		if err != nil {
			return span{}, err
		}
		switch token := token.(type) {
		case xml.StartElement:
			err = s.child(token, &e)
		case xml.CharData:
			err = s.characters(token, of)
		case xml.EndElement:
			if name := qualified(token.Name); name != of.name {
				return span{}, s.flaw("<%s> is closed by </%.80s>", of.name, name)
			}
			e.content.end, e.end = s.token.start, s.token.end
			s.visit(e)
			return e.span, nil
		default:
			err = s.flaw("the file is cut off inside <%s>", of.name)
		}
		if err != nil {
			return span{}, err
		}
	}
}

func (s *scanner) child(tag xml.StartElement, parent *element) (err error) {
	name, of := qualified(tag.Name), parent.shape
	slot := of.slot(name)
	switch {
	case slot < 0:
		return s.flaw("<%.80s> is not allowed in <%s>, which holds %s", name, of.name, of.allowed())
	case slot+1 < maxSlots && parent.last[slot+1] != span{}:
		return s.flaw("<%s> must come before <%s>", name, of.slots[slot+1].name)
	case of.role == roleRoot && parent.last[slot] != span{}:
		return s.flaw("there is a second <%s>", name)
	}
	parent.last[slot], err = s.element(tag, of.slots[slot], slot)
	return err
}

func (s *scanner) characters(text []byte, parent *shape) error {
	switch {
	case !isBlank(text):
		return s.stray("in <" + parent.name + ">")
	case len(text) > 0 && len(parent.slots) == 0:
		return s.flaw("<%s> must be empty, without even a space: write <%[1]s .../>", parent.name)
	}
	return nil
}

func (s *scanner) stray(where string) error {
	text := strings.TrimLeft(s.raw(), " \t\r\n")
	return &flaw{s.token.end - len(text), fmt.Sprintf("%.40q is not allowed %s", strings.TrimSpace(text), where)}
}

func qualified(name xml.Name) string {
	if name.Space == "" {
		return name.Local
	}
	return name.Space + ":" + name.Local
}
