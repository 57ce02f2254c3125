package home

import (
	"bytes"
	"encoding/xml"
	"slices"
)

// A shape is what NiFi's schema allows an element of authorizers.xml to be.
type shape struct {
	name              string
	required, repeats bool
	attributes        []string
	children          []shape // in the order in which they must come; without any, it holds text
}

func authorizersShape() shape {
	identifier, class := shape{name: "identifier", required: true}, shape{name: "class", required: true}
	property := shape{name: "property", repeats: true, attributes: []string{"name", "encryption"}}
	return shape{name: "authorizers", children: []shape{
		{name: string(kindTenants), repeats: true, children: []shape{identifier, class, property}},
		{name: string(kindPolicies), repeats: true, children: []shape{identifier, class, property}},
		{name: string(kindAuthorizer), repeats: true, children: []shape{identifier, class, {name: "classpath"}, property}},
	}}
}

// validate records the first way in which n departs from its shape.
func (d *document) validate(n *node, want shape) {
	d.validateAttributes(n, want)
	switch {
	case n.Name.Space != "":
		d.refuse(n.line, "<%s> must not be in a namespace", want.name)
	case len(want.children) > 0 && len(bytes.Trim(n.text, xmlSpace)) > 0:
		d.refuse(n.line, "this <%s> holds text between its elements", want.name)
	case len(want.children) == 0 && !want.repeats && len(n.text) == 0:
		d.refuse(n.line, "<%s> is empty", want.name)
	}
	last := -1
	for _, child := range n.children {
		slot := slices.IndexFunc(want.children, func(s shape) bool { return s.name == child.Name.Local })
		switch {
		case slot < 0:
			d.refuse(child.line, "<%.80s> is not allowed in <%s>", child.Name.Local, want.name)
			return
		case slot < last:
			d.refuse(child.line, "<%s> must come before <%s>", child.Name.Local, want.children[last].name)
		case slot == last && !want.children[slot].repeats:
			d.refuse(child.line, "there is a second <%s>", child.Name.Local)
		}
		last = slot
		d.validate(child, want.children[slot])
	}
	for _, child := range want.children {
		if child.required && len(n.all(child.name)) == 0 {
			d.refuse(n.line, "this <%s> has no <%s>", want.name, child.name)
		}
	}
}

func (d *document) validateAttributes(n *node, want shape) {
	const schemaInstance = "http://www.w3.org/2001/XMLSchema-instance"
	seen := map[xml.Name]bool{}
	for _, attr := range n.Attr {
		declaresNamespace := attr.Name.Space == "xmlns" || attr.Name.Local == "xmlns"
		switch {
		case seen[attr.Name]:
			d.refuse(n.line, "<%s> has the attribute %.80s twice", want.name, attr.Name.Local)
		case declaresNamespace, attr.Name.Space == schemaInstance:
		case attr.Name.Space != "" || !slices.Contains(want.attributes, attr.Name.Local):
			d.refuse(n.line, "the attribute %.80s is not allowed on <%s>", attr.Name.Local, want.name)
		case attr.Name.Local == "name" && attr.Value == "":
			d.refuse(n.line, "the name of a <%s> is empty", want.name)
		}
		seen[attr.Name] = true
	}
}
