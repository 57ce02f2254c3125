package authorizer

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

// This file draws states and specs with bindings and ownership. Tenants whose
// names begin with "t-" may be owned, and the others never are.

const (
	teamNode    = "CN=nifi-0"
	ownedPrefix = "t-"
)

func teamUsers() []string  { return []string{"t-ann", "t-bob", "cy", "di"} }
func teamGroups() []string { return []string{"t-dev", "t-ops", "staff"} }

// places are the components of canvasHolders by their paths, parents first. The last is a processor.
func places() []Path { return []Path{{}, {"A"}, {"C"}, {"A", "B"}, {"A", "B", "worker"}} }

func componentAt(place Path) string {
	switch len(place) {
	case 0:
		return "/process-groups/id-root"
	case 3:
		return "/processors/id-worker"
	}
	return "/process-groups/id-" + place[len(place)-1]
}

// An aspect is a kind of right that every place has.
type aspect struct {
	prefix string
	action nifi.Action
}

func (a aspect) at(place Path) right {
	return right{nifi.Resource(a.prefix + componentAt(place)), a.action}
}

func (a aspect) grantAt(place Path) Grant {
	if len(place) == 3 {
		return Grant{Resource: nifi.Resource(a.prefix + "/processors"), Path: place[:2], Name: place[2], Action: a.action}
	}
	return Grant{Resource: nifi.Resource(a.prefix + "/process-groups/root"), Path: append([]string(nil), place...), Action: a.action}
}

func aspects() []aspect {
	return []aspect{{"", nifi.Read}, {"/data", nifi.Read}, {"/operation", nifi.Write}, {"", nifi.Write}, {"/data", nifi.Write}, {"/provenance-data", nifi.Read}}
}

// aspectsOf says, without asking the package, what a role gives on a process group.
func aspectsOf(role Role) []aspect {
	all := aspects()
	return map[Role][]aspect{
		RoleViewer: all[:1], "analyst": all[:2], RoleOperator: {all[0], all[2]}, RoleDeveloper: slices.Concat(all[:2], all[3:]),
	}[role]
}

// teamLadder has every right that the roles of teams give.
func teamLadder() ladder {
	l := ladderWithOperation()
	l[right{"/provenance", nifi.Read}] = right{}
	return l
}

func teamDice(seed uint64) dice { return dice{Rand: rand.New(rand.NewPCG(seed, 14))} }

func newTeamTrial(seed uint64) trial {
	d := teamDice(seed)
	return trial{seed: seed, before: d.teamState(30), spec: d.teamSpec(d.ownership(), places())}
}

// teamState has overrides, of which this share is drawn without regard to the policy above.
func (d dice) teamState(arbitraryPercent int) (stored nifitest.Access) {
	for _, name := range append(teamUsers(), nifitest.Admin, teamNode) {
		stored.Users = append(stored.Users, nifitest.User{ID: "u-" + name, Identity: name})
	}
	ids := func(prefix string, percent int, names []string) (ids []string) {
		for _, name := range drawSome(d, percent, names) {
			ids = append(ids, prefix+name)
		}
		return ids
	}
	for _, name := range teamGroups() {
		stored.Groups = append(stored.Groups, nifitest.Group{ID: "g-" + name, Name: name, Members: ids("u-", 30, teamUsers())})
	}
	admin, policies := []string{"u-" + nifitest.Admin}, map[right]nifitest.Policy{{"/proxy", nifi.Write}: {Users: []string{"u-" + teamNode}}}
	for r := range newLadder() {
		if slices.Contains([]nifi.Resource{"/flow", "/resources", "/tenants", "/policies", "/controller"}, r.resource) {
			policies[r] = nifitest.Policy{Users: admin}
		}
	}
	l := teamLadder()
	for _, a := range aspects() {
		for _, place := range places() {
			if !d.chance(25) && (len(place) > 0 || d.chance(30)) {
				continue
			}
			// A live cluster does not list a policy without members, so each has one.
			p := nifitest.Policy{Users: append(ids("u-", 20, teamUsers()), admin...), Groups: ids("g-", 20, teamGroups())}
			rungs := l.from(a.at(place))
			if i := slices.IndexFunc(rungs, func(r right) bool { return policies[r].Users != nil }); i >= 0 && !d.chance(arbitraryPercent) {
				p.Users, p.Groups = union(p.Users, policies[rungs[i]].Users), union(p.Groups, policies[rungs[i]].Groups)
			}
			policies[a.at(place)] = p
		}
	}
	byName := func(a, b right) int {
		return cmp.Or(cmp.Compare(a.resource, b.resource), cmp.Compare(a.action, b.action))
	}
	for i, r := range slices.SortedFunc(maps.Keys(policies), byName) {
		p := policies[r]
		p.ID, p.Resource, p.Action = fmt.Sprint("p-", i), r.resource, r.action
		stored.Policies = append(stored.Policies, p)
	}
	return stored
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

func (d dice) ownership() (owns Ownership) {
	if d.chance(50) {
		owns.Users, owns.Groups = []string{ownedPrefix + "*"}, []string{ownedPrefix + "*"}
	}
	if d.chance(60) {
		owns.Paths = d.ownedPaths()
	}
	return owns
}

func (d dice) ownedPaths() []Path {
	return drawOne(d, [][]Path{{{}}, {{"A"}}, {{"A"}}, {{"A", "B"}, {"C"}}})
}

// teamSpec binds and grants only at the given places.
func (d dice) teamSpec(owns Ownership, within []Path) Spec {
	spec := Spec{Owns: owns, Roles: []RoleDefinition{{
		Name: "analyst", Includes: []Role{RoleViewer}, Grants: []Grant{{Resource: "/data/process-groups/root", Action: nifi.Read}},
	}}}
	groups := slices.DeleteFunc(slices.Clone(within), func(p Path) bool { return len(p) == 3 })
	rights := func() (bindings []Binding, grants []Grant) {
		for d.chance(35) {
			bindings = append(bindings, Binding{
				Role: drawOne(d, []Role{RoleViewer, RoleOperator, RoleDeveloper, "analyst"}), Path: drawOne(d, groups),
				ParameterContexts: drawSome(d, 20, []string{"context"}),
			})
		}
		for d.chance(15) {
			grants = append(grants, drawOne(d, aspects()[:3]).grantAt(drawOne(d, within)))
		}
		return bindings, grants
	}
	declared := drawSome(d, 70, teamUsers())
	for _, name := range declared {
		user := User{Identity: name}
		user.Bindings, user.Grants = rights()
		spec.Users = append(spec.Users, user)
	}
	for _, name := range drawSome(d, 70, teamGroups()) {
		group := Group{Name: name}
		if group.Bindings, group.Grants = rights(); strings.HasPrefix(name, ownedPrefix) {
			group.Members = drawSome(d, 40, declared)
		}
		spec.Groups = append(spec.Groups, group)
	}
	if place := drawOne(d, within); len(place) > 0 && d.chance(20) {
		spec.Exclusive = []Grant{drawOne(d, aspects()[:3]).grantAt(place)}
	}
	return spec
}

func placesUnder(paths []Path) []Path {
	return slices.DeleteFunc(places(), func(place Path) bool {
		return !slices.ContainsFunc(paths, func(top Path) bool { return len(place) >= len(top) && slices.Equal(place[:len(top)], top) })
	})
}
