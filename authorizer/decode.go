package authorizer

import (
	"reflect"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/nifikit/nifikit/authorizer/internal/access"
	"github.com/nifikit/nifikit/nifi"
)

// decoder fills a Spec from a parsed document. The library's own decoder
// cannot refuse unknown keys in a tree, drops null items from lists in
// silence, and speaks of Go types in its errors.
type decoder struct {
	expanded expansion
	keys     map[reflect.Type][]string
	splits   [][2]*yaml.Node
}

func (d *decoder) decode(node *yaml.Node, out reflect.Value, depth int) error {
	if err := d.expanded.add(node); err != nil {
		return err
	}
	switch {
	case depth > maxSpecDepth:
		return tooDeep(node)
	case node.Kind == yaml.AliasNode:
		return d.decode(node.Alias, out, depth+1)
	case isNull(node) && out.Type() == reflect.TypeFor[Path](): // stays nil, since [] is the root group
		return nil
	case out.Type() == reflect.TypeFor[*TenantNames](): // a blank "only" allows nobody
		out.Set(reflect.New(out.Type().Elem()))
		return d.decode(node, out.Elem(), depth)
	case isNull(node) && out.Kind() == reflect.Slice: // as [], so that a plan can tell it from an absent key
		out.Set(reflect.MakeSlice(out.Type(), 0, 0))
		return nil
	case isNull(node):
		return nil
	case out.Kind() == reflect.Struct:
		return d.mapping(node, out, depth)
	case out.Kind() == reflect.Slice:
		return d.list(node, out, depth)
	}
	return scalar(node, out)
}

func scalar(node *yaml.Node, out reflect.Value) error {
	switch {
	case node.Kind != yaml.ScalarNode:
		return lineError(node.Line, `expected a single value: quote text that contains ": " or starts with a bracket`)
	case out.Type() == reflect.TypeFor[nifi.Action]():
		out.SetString(string(access.NormalizeAction(nifi.Action(node.Value))))
	case out.Kind() == reflect.String:
		out.SetString(node.Value)
	case node.Decode(out.Addr().Interface()) == nil:
	case out.Kind() == reflect.Int:
		return lineError(node.Line, "expected a whole number without quotes, not %q", node.Value)
	default:
		return lineError(node.Line, "expected true or false without quotes, not %q", node.Value)
	}
	return nil
}

func (d *decoder) list(node *yaml.Node, out reflect.Value, depth int) error {
	if node.Kind != yaml.SequenceNode {
		return lineError(node.Line, `expected a list: write [item], or start each item's line with "- "`)
	}
	out.Set(reflect.MakeSlice(out.Type(), len(node.Content), len(node.Content)))
	for i, item := range node.Content {
		if isNull(item) {
			return lineError(item.Line, "an item is empty: remove it, or quote it if it is a name")
		}
		if i > 0 && node.Style == yaml.FlowStyle && looksSplit(node.Content[i-1], item) {
			d.splits = append(d.splits, [2]*yaml.Node{node.Content[i-1], item})
		}
		if err := d.decode(item, out.Index(i), depth+1); err != nil {
			return err
		}
	}
	return nil
}

func (d *decoder) mapping(node *yaml.Node, out reflect.Value, depth int) error {
	keys := d.keysOf(out.Type())
	if node.Kind != yaml.MappingNode {
		return lineError(node.Line, "expected keys and values, such as %s: …", keys[0])
	}
	if err := d.merge(node, out, depth); err != nil {
		return err
	}
	var seen uint
	for pair := range slices.Chunk(node.Content, 2) {
		key := pair[0]
		field := slices.Index(keys, key.Value)
		switch {
		case isMerge(key), key.Value == "$schema" && depth == 0:
			continue
		case field < 0:
			return unknownKey(key, keys)
		case seen&(1<<field) != 0:
			return lineError(key.Line, "the key %q is given twice", key.Value)
		}
		seen |= 1 << field
		out.Field(field).SetZero()
		splits := d.splits
		if err := d.decode(pair[1], out.Field(field), depth+1); err != nil {
			return err
		}
		if key.Value == "path" { // process groups have no distinguished names
			d.splits = splits
		}
	}
	return nil
}

// merge applies YAML's "<<" key, under which earlier sources win.
func (d *decoder) merge(node *yaml.Node, out reflect.Value, depth int) error {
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
		for field := range t.Fields() {
			key, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
			d.keys[t] = append(d.keys[t], key)
		}
	}
	return d.keys[t]
}

func unknownKey(key *yaml.Node, known []string) error {
	if nameAttribute.MatchString(key.Value) {
		return lineError(key.Line, "YAML split a name at the comma before %q: put the whole name in quotes", key.Value)
	}
	return lineError(key.Line, "unknown key %q: the keys here are %s", key.Value, strings.Join(known, ", "))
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
func (d *decoder) checkSplitNames(spec *Spec) error {
	if len(d.splits) == 0 {
		return nil
	}
	declared := make(map[string]bool, len(spec.Users))
	for _, user := range spec.Users {
		declared[user.Identity] = true
	}
	for _, pair := range d.splits {
		if a, b := pair[0].Value, pair[1].Value; !declared[a] || !declared[b] {
			return lineError(pair[0].Line, "YAML reads %q and %q as two names: put each whole name in quotes, as in [%q]", a, b, a+", "+b)
		}
	}
	return nil
}
