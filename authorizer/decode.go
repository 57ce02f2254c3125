package authorizer

import (
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/nifikit/nifikit/authorizer/internal/access"
	"github.com/nifikit/nifikit/nifi"
)

// decoder fills a Spec from a parsed document. The library's own decoder
// cannot refuse unknown keys in a tree, drops null items from lists in
// silence, and speaks of Go types in its errors.
//
// Its methods report a mistake and go on. They return an error only at a limit.
type decoder struct {
	errors *errorList
	size   specSize
	keys   map[reflect.Type][]string
	splits []splitName
}

// report adds a mistake at a node, which is the value of in, or one of its keys.
func (d *decoder) report(in *origin, node *yaml.Node, format string, args ...any) {
	in.malformed = true
	d.errors.add(position{in.file, node.Line, node.Column}, lineError(node.Line, format, args...))
}

func newOrigin(parent *origin, step string, node *yaml.Node) *origin {
	return &origin{position: position{parent.file, node.Line, node.Column}, parent: parent, step: step}
}

func (d *decoder) decode(node *yaml.Node, out sourced, depth int) error {
	if err := d.size.addExpanded(node); err != nil {
		return err
	}
	switch kind := out.value.Kind(); {
	case depth > maxSpecDepth:
		return tooDeep(node)
	case node.Kind == yaml.AliasNode:
		return d.decode(node.Alias, out, depth+1)
	case isNull(node) && out.value.Type() == reflect.TypeFor[Path](): // stays nil, since [] is the root group
	case out.value.Type() == reflect.TypeFor[*TenantNames](): // a blank "only" allows nobody
		out.value.Set(reflect.New(out.value.Type().Elem()))
		return d.decode(node, sourced{out.value.Elem(), out.origin}, depth)
	case isNull(node) && kind == reflect.Slice: // as [], so that a plan can tell it from an absent key
		out.value.Set(reflect.MakeSlice(out.value.Type(), 0, 0))
	case isNull(node):
	case kind == reflect.Struct:
		return d.mapping(node, out, depth)
	case kind == reflect.Slice:
		return d.list(node, out, depth)
	default:
		d.scalar(node, out)
	}
	return nil
}

func (d *decoder) scalar(node *yaml.Node, out sourced) {
	switch {
	case node.Kind != yaml.ScalarNode:
		d.report(out.origin, node, `expected a single value: quote text that contains ": " or starts with a bracket`)
	case out.value.Type() == reflect.TypeFor[nifi.Action]():
		out.value.SetString(string(access.NormalizeAction(nifi.Action(node.Value))))
	case out.value.Kind() == reflect.String:
		out.value.SetString(node.Value)
	case node.Decode(out.value.Addr().Interface()) == nil:
	case out.value.Kind() == reflect.Int:
		d.report(out.origin, node, "expected a whole number without quotes, not %q", node.Value)
	default:
		out.value.SetZero()
		d.report(out.origin, node, "expected true or false without quotes, not %q", node.Value)
	}
}

func (d *decoder) list(node *yaml.Node, out sourced, depth int) error {
	if node.Kind != yaml.SequenceNode {
		d.report(out.origin, node, `expected a list: write [item], or start each item's line with "- "`)
		return nil
	}
	out.value.Set(reflect.MakeSlice(out.value.Type(), len(node.Content), len(node.Content)))
	out.origin.parts = make([]*origin, len(node.Content))
	for i, item := range node.Content {
		out.origin.parts[i] = newOrigin(out.origin, strconv.Itoa(i), item)
		if isNull(item) {
			d.report(out.origin.parts[i], item, "an item is empty: remove it, or quote it if it is a name")
		}
		holdsText := out.value.Type().Elem().Kind() == reflect.String
		if holdsText && i > 0 && node.Style == yaml.FlowStyle && looksSplit(node.Content[i-1], item) {
			d.splits = append(d.splits, splitName{node.Content[i-1].Value, item.Value, out.origin.parts[i-1].position})
		}
		if err := d.decode(item, out.item(i), depth+1); err != nil {
			return err
		}
	}
	return nil
}

func (d *decoder) mapping(node *yaml.Node, out sourced, depth int) error {
	keys := d.keysOf(out.value.Type())
	if node.Kind != yaml.MappingNode {
		d.report(out.origin, node, "expected keys and values, such as %s: …", keys[0])
		return nil
	}
	if err := d.merge(node, out, depth); err != nil {
		return err
	}
	var seen uint
	for pair := range slices.Chunk(node.Content, 2) {
		key := pair[0]
		switch field := slices.Index(keys, key.Value); {
		case isMerge(key), key.Value == "$schema" && depth == 0:
			continue
		case field < 0 && nameAttribute.MatchString(key.Value):
			d.report(out.origin, key, "YAML split a name at the comma before %q: put the whole name in quotes", key.Value)
		case field < 0:
			d.report(out.origin, key, "unknown key %q: the keys here are %s", key.Value, strings.Join(keys, ", "))
		case seen&(1<<field) != 0:
			d.report(out.origin, key, "the key %q is given twice", key.Value)
		default:
			seen |= 1 << field
			if err := d.field(pair[1], out, field, depth); err != nil {
				return err
			}
			continue
		}
		// A key that is skipped counts too, or aliases could repeat it without end.
		if err := d.size.addExpanded(key); err != nil {
			return err
		}
	}
	return nil
}

// field decodes one value of a mapping, in place of any that "<<" gave it.
func (d *decoder) field(node *yaml.Node, mapping sourced, index, depth int) error {
	key := d.keysOf(mapping.value.Type())[index]
	out := sourced{mapping.value.Field(index), newOrigin(mapping.origin, key, node)}
	out.value.SetZero()
	mapping.origin.parts = append(slices.DeleteFunc(mapping.origin.parts, func(o *origin) bool { return o.step == key }), out.origin)
	splits := d.splits
	err := d.decode(node, out, depth+1)
	if namesComponents := key == "path" || key == "paths" || key == "parameterContexts"; namesComponents {
		d.splits = splits // those have no distinguished names
	}
	mapping.origin.malformed = mapping.origin.malformed || out.origin.malformed
	return err
}

// merge applies YAML's "<<" key, under which earlier sources win.
func (d *decoder) merge(node *yaml.Node, out sourced, depth int) error {
	for pair := range slices.Chunk(node.Content, 2) {
		if !isMerge(pair[0]) {
			continue
		}
		sources := pair[1:]
		if pair[1].Kind == yaml.SequenceNode {
			sources = pair[1].Content
		}
		for _, source := range slices.Backward(sources) {
			if err := d.decode(source, out, depth+1); err != nil {
				return err
			}
		}
	}
	return nil
}

func isMerge(key *yaml.Node) bool { return key.Tag == "!!merge" }

func (d *decoder) keysOf(t reflect.Type) []string {
	if d.keys == nil {
		d.keys = map[reflect.Type][]string{}
	}
	if d.keys[t] == nil {
		d.keys[t] = keysOf(t)
	}
	return d.keys[t]
}

// keysOf returns the key of each field of a struct.
func keysOf(t reflect.Type) (keys []string) {
	for field := range t.Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		keys = append(keys, key)
	}
	return keys
}

// A splitName is two neighbours in a list that may have been meant as one name.
type splitName struct {
	first, second string
	at            position
}

// nameAttribute matches the start of one part of a distinguished name.
var nameAttribute = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9.]*=`)

// looksSplit reports whether two neighbours read as parts of one name:
// [CN=a, OU=b] does, and [CN=a, CN=b] does not.
func looksSplit(first, second *yaml.Node) bool {
	if first.Style != 0 || second.Style != 0 {
		return false
	}
	a, b := nameAttribute.FindString(first.Value), nameAttribute.FindString(second.Value)
	return a != "" && b != "" && !strings.EqualFold(a, b)
}

// checkSplitNames lets suspect neighbours pass only if the spec declares both.
func (d *decoder) checkSplitNames(spec *Spec) {
	if len(d.splits) == 0 {
		return
	}
	declared := make(map[string]bool, len(spec.Users))
	for _, user := range spec.Users {
		declared[user.Identity] = true
	}
	for _, split := range d.splits {
		if a, b := split.first, split.second; !declared[a] || !declared[b] {
			d.errors.add(split.at, lineError(split.at.line, "YAML reads %q and %q as two names: put each whole name in quotes, as in [%q]", a, b, a+", "+b))
		}
	}
}
