package authorizer

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// WriteYAML writes the spec as YAML that [ParseSpec] reads, indented by two
// spaces. It needs little memory however large the spec is, whereas a YAML
// library's encoder keeps about a kilobyte for each value until it is done.
func (s Spec) WriteYAML(w io.Writer) error {
	out := yamlWriter{out: bufio.NewWriter(w)}
	asksNothing := len(s.Roles)+len(s.Users)+len(s.Groups)+len(s.Exclusive)+len(s.Expect) == 0 && s.Remove.isEmpty() && s.Owns.isEmpty()
	if s.Version != 0 || asksNothing {
		out.encode(0, Spec{Version: s.Version})
	}
	if len(s.Roles) > 0 {
		out.encode(0, Spec{Roles: s.Roles})
	}
	out.key(0, "users", len(s.Users))
	for _, user := range s.Users {
		bindings, grants, exact := user.Bindings, user.Grants, user.ExactGrants
		user.Bindings, user.Grants, user.ExactGrants = nil, nil, false
		out.encode(1, []User{user})
		out.tenantGrants(bindings, grants, exact)
	}
	out.key(0, "groups", len(s.Groups))
	for _, group := range s.Groups {
		bindings, grants, exact := group.Bindings, group.Grants, group.ExactGrants
		group.Bindings, group.Grants, group.ExactGrants = nil, nil, false
		out.encode(1, []Group{group})
		out.tenantGrants(bindings, grants, exact)
	}
	out.grants(0, "exclusive", s.Exclusive)
	if !s.Remove.isEmpty() {
		out.encode(0, Spec{Remove: s.Remove})
	}
	if !s.Owns.isEmpty() || len(s.Expect) > 0 {
		out.encode(0, Spec{Owns: s.Owns, Expect: s.Expect})
	}
	if err := cmp.Or(out.err, out.out.Flush()); err != nil {
		return fmt.Errorf("write a spec: %w", err)
	}
	return nil
}

func (r *Removals) isEmpty() bool {
	return len(r.Users)+len(r.Groups)+len(r.Members)+len(r.Grants)+len(r.Policies) == 0
}

// A yamlWriter joins small YAML documents into one. Write errors wait in out.
type yamlWriter struct {
	out   *bufio.Writer
	piece bytes.Buffer
	err   error
}

// tenantGrants writes the last three keys of a user or a group, with each binding on one line.
func (w *yamlWriter) tenantGrants(bindings []Binding, grants []Grant, exact bool) {
	w.key(2, "bindings", len(bindings))
	for _, binding := range bindings {
		var line yaml.Node
		w.err = cmp.Or(w.err, line.Encode(binding))
		line.Style = yaml.FlowStyle
		w.encode(3, []*yaml.Node{&line})
	}
	w.grants(2, "grants", grants)
	if exact {
		w.encode(2, map[string]bool{"exactGrants": true})
	}
}

func (w *yamlWriter) grants(depth int, key string, grants []Grant) {
	w.key(depth, key, len(grants))
	for chunk := range slices.Chunk(grants, 64) {
		w.encode(depth+1, chunk)
	}
}

// key starts a list, unless that has no items.
func (w *yamlWriter) key(depth int, key string, items int) {
	if items > 0 {
		fmt.Fprintf(w.out, "%s%s:\n", strings.Repeat("  ", depth), key)
	}
}

func (w *yamlWriter) encode(depth int, value any) {
	w.piece.Reset()
	encoder := yaml.NewEncoder(&w.piece)
	encoder.SetIndent(2)
	w.err = cmp.Or(w.err, encoder.Encode(value), encoder.Close())
	indent := strings.Repeat("  ", depth)
	for line := range bytes.Lines(w.piece.Bytes()) {
		_, _ = w.out.WriteString(indent)
		_, _ = w.out.Write(line)
	}
}
