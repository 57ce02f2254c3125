package authorizer

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/nifikit/nifikit/authorizer/internal/access"
	"github.com/nifikit/nifikit/internal/text"
	"github.com/nifikit/nifikit/nifi"
)

// maxOwnRoles bounds the work of following includes, which grows with the square of a chain.
const maxOwnRoles = 1000

// checkDefinitions checks the spec's own roles.
func (s *roleSet) checkDefinitions() error {
	return all(checkIndexed("roles", s.own, s.checkDefinition), s.checkCycles())
}

func (s *roleSet) checkDefinition(index int, d RoleDefinition) error {
	return all(
		at("name", s.checkOwnName(index, d.Name)),
		checkEach("includes", d.Includes, s.checkKnown),
		checkEach("grants", d.Grants, Grant.check),
		checkEach("onParameterContexts", d.OnParameterContexts, checkAction),
	)
}

func (s *roleSet) checkOwnName(index int, name Role) error {
	switch first := s.indexOf[name]; {
	case name.isReserved():
		return fmt.Errorf("the name %q is reserved for a built-in role: choose another, and list %[1]s under includes", name)
	case first != index:
		return conflictsWith(fmt.Errorf("the role %q is defined twice: keep one entry", name), item("roles", first))
	}
	return text.CheckName(string(name))
}

func (s *roleSet) checkKnown(r Role) error {
	if s.has(r) {
		return nil
	}
	for _, own := range s.own {
		if access.Fold(string(own.Name)) == access.Fold(string(r)) {
			return fmt.Errorf("unknown role %q, but there is %q", r, own.Name)
		}
	}
	return fmt.Errorf("unknown role %q: use admin, node, editor, reader, viewer, operator or developer, or define it under roles", r)
}

// checkCycles reports each include that closes a cycle.
func (s *roleSet) checkCycles() (found error) {
	done := make([]bool, len(s.own))
	var visit func(index int, trail []string)
	visit = func(index int, trail []string) {
		if done[index] {
			return
		}
		trail = append(trail, string(s.own[index].Name))
		for i, included := range s.own[index].Includes {
			if start := slices.Index(trail, string(included)); start >= 0 && !included.isReserved() {
				err := fmt.Errorf("roles include each other in a cycle, %q: take one include out", strings.Join(trail[start:], " > ")+" > "+string(included))
				found = all(found, at("roles", at(strconv.Itoa(index), at("includes", at(strconv.Itoa(i), err)))))
			} else if next, isOwn := s.indexOf[included]; isOwn {
				visit(next, trail)
			}
		}
		done[index] = true
	}
	for index := range s.own {
		visit(index, nil)
	}
	return found
}

func (s *roleSet) checkBinding(b Binding) error {
	var idErr error
	if b.ID != "" {
		idErr = at("id", text.CheckName(b.ID))
	}
	return all(s.checkBoundRole(b), at("path", b.Path.check()), idErr, checkEach("parameterContexts", b.ParameterContexts, text.CheckName))
}

func (s *roleSet) checkBoundRole(b Binding) error {
	if err := s.checkKnown(b.Role); err != nil {
		return at("role", err)
	}
	switch content := s.contentOf(b.Role); {
	case content.isNode:
		return at("role", errors.New("a node needs its role everywhere, so it cannot be bound: list it under roles"))
	case len(b.ParameterContexts) > 0 && len(content.onContexts) == 0:
		return at("parameterContexts", fmt.Errorf("the role %q gives nothing on parameter contexts: use one that has onParameterContexts", b.Role))
	case (len(b.Path) > 0 || b.ID != "") && !slices.ContainsFunc(content.grants, roleGrant.startsAtRoot):
		return at("path", fmt.Errorf("the role %q gives nothing in a process group, so no path or id limits it: give it a grant on root, or write path: []", b.Role))
	}
	return nil
}

func (p Path) check() (found error) {
	if p == nil {
		return errors.New("it is missing or blank: name the process groups from the root down, or write [] for the root group")
	}
	for i, name := range p {
		found = all(found, at(strconv.Itoa(i), text.CheckName(name)))
	}
	return found
}

func (o *Ownership) check() error {
	return all(
		checkEach("users", o.Users, text.CheckName),
		checkEach("groups", o.Groups, text.CheckName),
		checkEach("paths", o.Paths, Path.check),
	)
}

func checkAction(action nifi.Action) error {
	if normal := access.NormalizeAction(action); normal != nifi.Read && normal != nifi.Write {
		return fmt.Errorf("unknown action %q: use read or write", action)
	}
	return nil
}

// checkNamed checks a grant that gives its component by name.
func (g Grant) checkNamed() error {
	key := access.Grant(g).Key()
	switch {
	case g.Resource.ComponentID() != "":
		return at("name", fmt.Errorf("%s has an id already: leave that out, as in /processors, or reach a process group by path", g.Resource))
	case key.Resource.Actions() == nil || !access.CanBeNamed(key.Resource):
		return at("name", fmt.Errorf("%q takes no name: use a resource such as /parameter-contexts, /controller-services, /data/processors or /data-transfer/input-ports", g.Resource))
	case len(g.Path) > 0 && !key.Resource.InGroup():
		return at("path", fmt.Errorf("what %s names lies in no process group: leave the path out", g.Resource))
	}
	return all(at("action", g.checkActionOn(key.Resource)), at("name", text.CheckName(g.Name)), checkEach("path", g.Path, text.CheckName))
}

func (g Grant) checkActionOn(resource nifi.Resource) error {
	if err := checkAction(g.Action); err != nil {
		return err
	}
	if action := access.NormalizeAction(g.Action); !slices.Contains(resource.Actions(), action) {
		return fmt.Errorf("%s on %s means nothing to NiFi: use %s", action, g.Resource, resource.Actions()[0])
	}
	return nil
}
