package home

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/nifikit/nifikit/authorizer/internal/badfile"
	"github.com/nifikit/nifikit/authorizer/internal/charset"
)

// maxDepth is deeper than any of NiFi's configuration files goes.
const maxDepth = 8

// A node is an element of a configuration file.
type node struct {
	xml.StartElement
	line     int
	children []*node
	text     []byte
	first    *string // its first text or comment, which is all that NiFi reads from 2.7
}

// A document is a configuration file in XML.
type document struct {
	root *node
	// flaw is the first thing that Java's parser refuses and Go's lets pass.
	flaw        *charset.Error
	doctypeLine int // zero without a DOCTYPE
}

func readDocument(path string) (*document, error) {
	data, err := readConfig(path)
	if err != nil {
		return nil, err
	}
	doc, err := parseDocument(data)
	if err != nil {
		return nil, badfile.Invalid(path, err)
	}
	return doc, nil
}

func parseDocument(data []byte) (*document, error) {
	source, err := charset.DecodeXML(data)
	if err != nil {
		return nil, err
	}
	decoder := xml.NewDecoder(bytes.NewReader(source.Text[source.Body:]))
	linesBefore := charset.Line(source.Text, source.Body) - 1
	line := func() int {
		inBody, _ := decoder.InputPos()
		return linesBefore + inBody
	}
	b := builder{}
	for {
		start := line()
		token, err := decoder.Token()
		switch {
		case err == nil && len(b.open) <= maxDepth:
			b.take(token, start)
		case err == nil:
			return nil, unreadable(start, errors.New("elements are nested too deeply"))
		case b.root == nil || len(b.open) > 0:
			return nil, unreadable(line(), err)
		case errors.Is(err, io.EOF):
			return &b.document, nil
		default:
			b.refuse(line(), "something follows the end of <%.80s>", b.root.Name.Local)
			return &b.document, nil
		}
	}
}

func unreadable(line int, cause error) error {
	reason := cause.Error()
	if syntax, ok := errors.AsType[*xml.SyntaxError](cause); ok {
		// What follows a stray & may be the rest of a password.
		reason, _, _ = strings.Cut(syntax.Msg, " &")
	} else if errors.Is(cause, io.EOF) {
		reason = "the file is empty"
	}
	return &charset.Error{Line: line, Reason: fmt.Sprintf("%.120s: NiFi cannot start with this file; correct it", reason)}
}

// A builder makes a document of tokens.
type builder struct {
	document
	open []*node
}

func (b *builder) take(token xml.Token, line int) {
	switch token := token.(type) {
	case xml.StartElement:
		b.start(&node{StartElement: token.Copy(), line: line})
	case xml.EndElement:
		b.open = b.open[:len(b.open)-1]
	case xml.CharData:
		b.characters(token, line)
	case xml.Comment:
		b.noteFirst(token)
	case xml.Directive:
		if b.doctypeLine = line; b.root != nil || !bytes.HasPrefix(token, []byte("DOCTYPE")) {
			b.refuse(line, "a tag that begins with <! is not a comment")
		}
	case xml.ProcInst:
		if strings.EqualFold(token.Target, "xml") {
			b.refuse(line, "the XML declaration must come first, with not even a space before it")
		}
	}
}

func (b *builder) start(n *node) {
	switch {
	case len(b.open) > 0:
		parent := b.open[len(b.open)-1]
		parent.children = append(parent.children, n)
	case b.root == nil:
		b.root = n
	default:
		b.refuse(n.line, "<%.80s> follows the end of <%.80s>", n.Name.Local, b.root.Name.Local)
	}
	b.open = append(b.open, n)
}

// characters never quotes stray text, which may be a password.
func (b *builder) characters(text []byte, line int) {
	if len(b.open) > 0 {
		b.noteFirst(text)
		inner := b.open[len(b.open)-1]
		inner.text = append(inner.text, text...)
	} else if rest := bytes.TrimLeft(text, xmlSpace); len(rest) > 0 {
		b.refuse(line+bytes.Count(text[:len(text)-len(rest)], []byte("\n")), "there is text outside the root element")
	}
}

func (b *builder) noteFirst(content []byte) {
	if len(b.open) > 0 && b.open[len(b.open)-1].first == nil {
		b.open[len(b.open)-1].first = new(string(content))
	}
}

func (d *document) refuse(line int, format string, args ...any) {
	if d.flaw == nil {
		d.flaw = &charset.Error{Line: line, Reason: fmt.Sprintf(format, args...)}
	}
}

const xmlSpace = " \t\r\n"

func (n *node) attribute(name string) string {
	for _, attr := range n.Attr {
		if attr.Name == (xml.Name{Local: name}) {
			return attr.Value
		}
	}
	return ""
}

// all returns the children that have this name.
func (n *node) all(name string) (found []*node) {
	for _, child := range n.children {
		if child.Name.Local == name {
			found = append(found, child)
		}
	}
	return found
}
