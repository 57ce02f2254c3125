package accessxml

import (
	"cmp"
	"slices"
	"strings"
)

// A splice replaces a span of the text.
type splice struct {
	span
	text []byte
}

// A node is an element that is yet to be written.
type node struct {
	shape    *shape
	values   values
	children [maxSlots][]node
}

// A splicer turns edits into splices.
type splicer struct {
	layout
	splices []splice
}

// splices returns the document's edits in the order of the text. They never
// overlap.
func (d *document) splices() []splice {
	s := splicer{layout: newLayout(d)}
	var missing [maxSlots][]node
	for slot, l := range d.lists {
		for _, entry := range l.edited {
			s.entry(entry)
		}
		added := [maxSlots][]node{l.newEntries()}
		if l.element.shape != nil {
			s.insert(&l.element, added)
		} else if len(added[0]) > 0 {
			missing[slot] = []node{{shape: l.shape, children: added}}
		}
	}
	s.insert(&d.root, missing)
	slices.SortStableFunc(s.splices, func(a, b splice) int {
		return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.end, b.end))
	})
	return s.splices
}

func (l *list) newEntries() []node {
	nodes := make([]node, 0, len(l.added))
	for _, d := range l.added {
		if !d.removed {
			nodes = append(nodes, node{l.entries(), d.values, d.newMembers(l.entries())})
		}
	}
	return nodes
}

func (d *draft) newMembers(entry *shape) (nodes [maxSlots][]node) {
	for slot, of := range entry.slots {
		for _, id := range d.members[slot].joined() {
			nodes[slot] = append(nodes[slot], node{shape: of, values: values{id}})
		}
	}
	return nodes
}

func (s *splicer) entry(d *draft) {
	if d.removed {
		s.cut(d.was.span)
		return
	}
	for i, attribute := range d.was.shape.attributes {
		if d.values[i] != d.was.values[i] {
			at := findValue(s.text, d.was, attribute)
			s.splices = append(s.splices, splice{at, s.appendEscaped(nil, d.values[i], s.text[at.end])})
		}
	}
	for _, set := range d.members {
		for _, m := range set.dropped() {
			s.cut(m.span)
		}
	}
	s.insert(d.was, d.newMembers(d.was.shape))
}

// cut removes an element, and its line if nothing else is on it.
func (s *splicer) cut(at span) {
	if lead := s.lead(at.start); lead != "" && s.endsLine(s.skipBlanks(at.end)) {
		at.start -= len(lead)
	}
	s.splices = append(s.splices, splice{span: at})
}

// insert adds children to parent, each after the last one of its kind.
func (s *splicer) insert(parent *element, children [maxSlots][]node) {
	if len(children[0])+len(children[1]) == 0 {
		return
	}
	outer := s.leadOf(parent)
	if parent.selfClosing() {
		text := s.appendContent([]byte(">"), parent.shape, children, outer)
		s.splices = append(s.splices, splice{span{parent.end - len("/>"), parent.end}, text})
		return
	}
	inner, after := s.deeper(outer), parent.content.start
	if sibling := cmp.Or(parent.last[0], parent.last[1]); sibling != (span{}) {
		inner = s.lead(sibling.start)
	}
	for slot, nodes := range children {
		after = s.skipComments(max(after, parent.last[slot].end))
		s.splices = append(s.splices, splice{span{after, after}, s.appendNodes(nil, nodes, inner)})
	}
	if after == parent.content.end && parent.last == [maxSlots]span{} {
		s.splices = append(s.splices, splice{span{after, after}, []byte(outer)})
	}
}

// skipComments returns the offset after the comments that follow on the same
// line, since they describe what precedes them.
func (s *splicer) skipComments(offset int) int {
	for {
		next := s.skipBlanks(offset)
		if s.endsLine(next) {
			return next
		}
		comment, ok := strings.CutPrefix(s.text[next:], "<!--")
		if !ok {
			return offset
		}
		_, rest, _ := strings.Cut(comment, "-->")
		offset = len(s.text) - len(rest)
	}
}
