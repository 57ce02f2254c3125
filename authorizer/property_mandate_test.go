package authorizer

import (
	"slices"
	"strings"

	"github.com/nifikit/nifikit/authorizer/internal/access"
	"github.com/nifikit/nifikit/nifi"
)

// A mandate is what a spec asks for, read from its documentation alone.
type mandate struct {
	declared, removed, exactGrants, exactMembers, nodes map[holder]bool

	renames       map[holder]holder  // old, new
	joins, leaves map[[2]holder]bool // group, user
	grants        map[permit]bool
	revokes       map[permit]bool
	exclusive     map[right]bool
}

func newMandate(spec Spec) mandate {
	m := mandate{
		declared: map[holder]bool{}, removed: map[holder]bool{}, exactGrants: map[holder]bool{}, exactMembers: map[holder]bool{},
		nodes: map[holder]bool{}, renames: map[holder]holder{}, joins: map[[2]holder]bool{}, leaves: map[[2]holder]bool{},
		grants: map[permit]bool{}, revokes: map[permit]bool{}, exclusive: map[right]bool{},
	}
	for _, u := range spec.Users {
		m.declare("user "+u.Identity, "user "+u.RenamedFrom, u.Roles, u.Grants, u.ExactGrants)
	}
	for _, g := range spec.Groups {
		m.declare("group "+g.Name, "group "+g.RenamedFrom, g.Roles, g.Grants, g.ExactGrants)
		m.exactMembers["group "+g.Name] = g.ExactMembers
		for _, identity := range g.Members {
			m.joins[[2]holder{"group " + g.Name, "user " + identity}] = true
		}
	}
	for _, g := range spec.Exclusive {
		m.exclusive[rightOf(g)] = true
	}
	m.take(spec.Remove, func(name string) string { return name })
	return m
}

func newLenientMandate(spec Spec) mandate {
	m := newMandate(spec)
	m.take(spec.Remove, func(name string) string { return "#" + access.DerivedID(name) })
	return m
}

func (m mandate) declare(h, was holder, roles []Role, grants []Grant, exact bool) {
	m.declared[h], m.renames[was], m.exactGrants[h], m.nodes[h] = true, h, exact, slices.Contains(roles, RoleNode)
	for _, g := range grants {
		m.grants[permit{h, rightOf(g)}] = true
	}
	const root = "/process-groups/id-root"
	for _, role := range roles {
		for word := range strings.FieldsSeq(map[Role]string{
			RoleAdmin: "read:/flow read:/system read:/resources write:/restricted-components " +
				"read,write:/tenants read,write:/policies read,write:/controller read,write:" + root + " read,write:/data" + root,
			RoleNode:   "write:/proxy read:/controller read,write:/data" + root,
			RoleEditor: "read:/flow read,write:" + root,
			RoleReader: "read:/flow read:" + root,
		}[role]) {
			actions, resource, _ := strings.Cut(word, ":")
			for action := range strings.SplitSeq(actions, ",") {
				m.grants[permit{h, right{nifi.Resource(resource), nifi.Action(action)}}] = true
			}
		}
	}
}

func (m mandate) take(remove Removals, called func(name string) string) {
	for _, identity := range remove.Users {
		m.removed["user "+called(identity)] = true
	}
	for _, name := range remove.Groups {
		m.removed["group "+called(name)] = true
	}
	for _, membership := range remove.Members {
		for _, identity := range membership.Users {
			m.leaves[[2]holder{"group " + membership.Group, "user " + called(identity)}] = true
		}
	}
	for _, r := range remove.Grants {
		h := "user " + called(r.User)
		if r.Group != "" {
			h = "group " + called(r.Group)
		}
		m.revokes[permit{h, rightOf(Grant{Resource: r.Resource, Path: r.Path, Action: r.Action})}] = true
	}
}

func rightOf(g Grant) right {
	if prefix, ok := strings.CutSuffix(string(g.Resource), "/root"); ok {
		names := append([]string{"root"}, g.Path...)
		g.Resource = nifi.Resource(prefix + "/id-" + names[len(names)-1])
	}
	return right{g.Resource, g.Action}
}

func (m mandate) names(h holder, r right) bool {
	return m.grants[permit{h, r}] || m.nodes[h] && strings.HasPrefix(string(r.resource), "/data/")
}

// mayPart reports whether the spec names the end of a membership.
func (m mandate) mayPart(group, user holder) bool {
	pair := [2]holder{group, user}
	return m.removed[group] || m.removed[user] || m.leaves[pair] || m.exactMembers[group] && !m.joins[pair]
}

// mayCut reports whether the spec names the loss of h's place on a route.
func (m mandate) mayCut(h holder, route []right) bool {
	return m.removed[h] || m.exactGrants[h] && !m.names(h, route[len(route)-1]) ||
		slices.ContainsFunc(route, func(r right) bool { return m.revokes[permit{h, r}] || m.exclusive[r] && !m.names(h, r) })
}

// gives reports whether a grant to h reaches the first rung, which it does
// unless a policy that was there already, or an exclusive one, lies between.
func (m mandate) gives(h holder, rungs []right, before world) bool {
	for _, r := range rungs {
		if m.names(h, r) {
			return true
		}
		if !r.adds() && (before.policies[r] != nil || m.exclusive[r]) {
			break
		}
	}
	return false
}
