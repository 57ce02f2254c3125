package accessxml

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/nifikit/nifikit/authorizer/internal/charset"
)

// A layout writes new elements in the manner of a file. It works with leads:
// a lead is the line break and indentation before an element, and is empty for
// one that does not start a line.
type layout struct {
	text     string
	encoding charset.Encoding
	rootLead string
	step     string // one level of indentation
}

func newLayout(d *document) layout {
	l := layout{text: d.text, encoding: d.source.Encoding, rootLead: "\n", step: "    "}
	if at := strings.IndexAny(d.text, "\r\n"); at >= 0 && d.text[at] == '\r' {
		l.rootLead = "\r"
		if strings.HasPrefix(d.text[at:], "\r\n") {
			l.rootLead = "\r\n"
		}
	}
	indent := strings.TrimLeft(l.lead(d.root.start), "\r\n")
	l.rootLead += indent
	if list := cmp.Or(d.root.last[0], d.root.last[1]); list != (span{}) {
		l.step = strings.TrimPrefix(strings.TrimLeft(l.lead(list.start), "\r\n"), indent)
	}
	return l
}

// lead returns the lead of the element that starts at offset.
func (l *layout) lead(offset int) string {
	before := strings.TrimRight(l.text[:offset], " \t")
	for _, lineBreak := range []string{"\r\n", "\n", "\r"} {
		if strings.HasSuffix(before, lineBreak) {
			return l.text[len(before)-len(lineBreak) : offset]
		}
	}
	return ""
}

// leadOf is lead, but also knows one for a root at the very start of the file.
func (l *layout) leadOf(e *element) string {
	if e.shape.role == roleRoot {
		return l.rootLead
	}
	return l.lead(e.start)
}

// deeper returns the lead for the children of an element with the given lead.
func (l *layout) deeper(lead string) string {
	if lead == "" {
		return ""
	}
	return lead + l.step
}

func (l *layout) skipBlanks(offset int) int {
	return len(l.text) - len(strings.TrimLeft(l.text[offset:], " \t"))
}

func (l *layout) endsLine(offset int) bool {
	return offset < len(l.text) && (l.text[offset] == '\n' || l.text[offset] == '\r')
}

func (l *layout) appendNodes(out []byte, nodes []node, lead string) []byte {
	for _, n := range nodes {
		out = append(append(append(out, lead...), '<'), n.shape.name...)
		for i, attribute := range n.shape.attributes {
			out = append(append(append(out, ' '), attribute...), `="`...)
			out = append(l.appendEscaped(out, n.values[i], '"'), '"')
		}
		if len(n.children[0])+len(n.children[1]) == 0 {
			out = append(out, "/>"...)
		} else {
			out = l.appendContent(append(out, '>'), n.shape, n.children, lead)
		}
	}
	return out
}

// appendContent writes an element's children and its end tag.
func (l *layout) appendContent(out []byte, parent *shape, children [maxSlots][]node, lead string) []byte {
	for _, nodes := range children {
		out = l.appendNodes(out, nodes, l.deeper(lead))
	}
	return fmt.Appendf(out, "%s</%s>", lead, parent.name)
}

// appendEscaped writes a value that stands between two of the given quote. It
// spells escapes as NiFi does, which xml.EscapeText does not.
func (l *layout) appendEscaped(out []byte, value string, quote byte) []byte {
	for _, r := range value {
		switch {
		case r == '&':
			out = append(out, "&amp;"...)
		case r == '<':
			out = append(out, "&lt;"...)
		case r == '>':
			out = append(out, "&gt;"...)
		case r == '"':
			out = append(out, "&quot;"...)
		case r == rune(quote) || unicode.In(r, unicode.Cc, unicode.Zl) || !l.encoding.CanEncode(r):
			out = fmt.Appendf(out, "&#%d;", r)
		default:
			out = utf8.AppendRune(out, r)
		}
	}
	return out
}
