package authorizer

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/nifikit/nifikit/authorizer/internal/access"
	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

// A trial is a state and a spec, drawn from a seed. Both use few names and few
// resources, so that they meet often.
type trial struct {
	seed   uint64
	before nifitest.Access
	spec   Spec
}

func (tr trial) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "seed %d\nusers: %v\ngroups: %v\n", tr.seed, tr.before.Users, tr.before.Groups)
	for _, p := range tr.before.Policies {
		fmt.Fprintln(&text, "policy:", p.Action, p.Resource, p.Users, p.Groups)
	}
	spec, _ := json.Marshal(tr.spec)
	return text.String() + "spec: " + string(spec)
}

type dice struct {
	*rand.Rand
	rights        []right
	users, groups []string
}

func (d dice) chance(percent int) bool { return d.IntN(100) < percent }

func drawOne[T any](d dice, list []T) T { return list[d.IntN(len(list))] }

func drawSome[T any](d dice, percent int, list []T) []T {
	return slices.DeleteFunc(slices.Clone(list), func(T) bool { return !d.chance(percent) })
}

// newTrial draws a spec that only adds from an even seed, and any from an odd one.
func newTrial(seed uint64) trial {
	d := dice{
		Rand:  rand.New(rand.NewPCG(seed, 0)),
		users: []string{"ann", "Ann", `<b&"o'b>`, "CN=Zoë, OU=東京", "007"}, groups: []string{"ops", "ann", "R&D"},
	}
	d.rights = d.ladders()
	tr := trial{seed: seed, before: d.state()}
	for tr.spec.Version == 0 || tr.spec.Validate() != nil {
		tr.spec = d.spec(tr.before, seed%2 == 1)
	}
	return tr
}

// ladders returns all rights that lead up to one or two tops.
func (d dice) ladders() []right {
	tops := []right{
		{"/process-groups/id-root", nifi.Read}, {"/process-groups/id-root", nifi.Write}, {"/data/process-groups/id-root", nifi.Read},
		{"/provenance-data/process-groups/id-root", nifi.Read}, {"/controller", nifi.Read}, {"/controller", nifi.Write},
		{"/policies", nifi.Write}, {"/restricted-components", nifi.Write},
	}
	chosen, l := []right{drawOne(d, tops), drawOne(d, tops)}, newLadder()
	all := slices.SortedFunc(maps.Keys(l), func(a, b right) int {
		return cmp.Or(cmp.Compare(a.resource, b.resource), cmp.Compare(a.action, b.action))
	})
	return slices.DeleteFunc(all, func(r right) bool {
		rungs := l.from(r)
		return !slices.Contains(chosen, rungs[len(rungs)-1])
	})
}

// state has an administrator and a node, and otherwise anything that NiFi can
// start with: dangling ids, empty policies, a renamed user under a derived id.
func (d dice) state() (stored nifitest.Access) {
	stored.Users = []nifitest.User{{ID: "admin", Identity: nifitest.Admin}, {ID: "node", Identity: "CN=nifi-0"}}
	var userIDs, groupIDs []string
	for i, name := range d.users {
		id := drawOne(d, []string{fmt.Sprint("u", i), access.DerivedID(d.users[(i+1)%len(d.users)])})
		if d.chance(65) {
			stored.Users, userIDs = append(stored.Users, nifitest.User{ID: id, Identity: name}), append(userIDs, id)
		} else if d.chance(30) {
			userIDs = append(userIDs, id)
		}
	}
	for i, name := range d.groups {
		id := fmt.Sprint("g", i)
		if d.chance(65) {
			stored.Groups = append(stored.Groups, nifitest.Group{ID: id, Name: name, Members: drawSome(d, 40, userIDs)})
			groupIDs = append(groupIDs, id)
		} else if d.chance(30) && name != "ann" {
			groupIDs = append(groupIDs, access.DerivedID(name))
		}
	}
	essential := []right{
		{"/proxy", nifi.Write}, {"/flow", nifi.Read}, {"/resources", nifi.Read},
		{"/tenants", nifi.Read}, {"/tenants", nifi.Write}, {"/policies", nifi.Read}, {"/policies", nifi.Write},
	}
	for i, r := range slices.Concat(essential, drawSome(d, 45, d.rights)) {
		p := nifitest.Policy{ID: fmt.Sprint("p", i), Resource: r.resource, Action: r.action}
		switch {
		case i == 0:
			p.Users = []string{"node"}
		case i < len(essential):
			p.Users = []string{"admin"}
		case slices.Contains(essential, r):
			continue
		default:
			p.Users, p.Groups = drawSome(d, 30, userIDs), drawSome(d, 35, groupIDs)
		}
		stored.Policies = append(stored.Policies, p)
	}
	return stored
}

// grant names a right by its id, by "root" or by a path.
func (d dice) grant() Grant {
	r := drawOne(d, d.rights)
	grant := Grant{Resource: r.resource, Action: r.action}
	prefix, group, _ := strings.Cut(string(r.resource), "/process-groups/id-")
	if path, ok := map[string][]string{"root": nil, "A": {"A"}, "B": {"A", "B"}, "C": {"C"}}[group]; ok && d.chance(60) {
		grant.Resource, grant.Path = nifi.Resource(prefix+"/process-groups/root"), path
	}
	return grant
}

func (d dice) grants() (grants []Grant) {
	for range d.IntN(3) {
		grants = append(grants, d.grant())
	}
	return grants
}

func (d dice) roles() []Role {
	return drawSome(d, 6, []Role{RoleAdmin, RoleNode, RoleEditor, RoleReader})
}

func (d dice) earlierName(names []string) string {
	if d.chance(15) {
		return drawOne(d, names)
	}
	return ""
}

func (d dice) spec(before nifitest.Access, takes bool) Spec {
	spec := Spec{Version: 1}
	declared := drawSome(d, 50, d.users)
	for i, name := range declared {
		spec.Users = append(spec.Users, User{
			Identity: name, ID: drawOne(d, []string{"", "", fmt.Sprint("pinned", i)}), RenamedFrom: d.earlierName(d.users),
			Roles: d.roles(), Grants: d.grants(), ExactGrants: takes && d.chance(25),
		})
	}
	available := slices.DeleteFunc(slices.Clone(d.users), func(name string) bool {
		return !slices.Contains(declared, name) && !slices.ContainsFunc(before.Users, func(u nifitest.User) bool { return u.Identity == name })
	})
	for _, name := range drawSome(d, 50, d.groups) {
		spec.Groups = append(spec.Groups, Group{
			Name: name, RenamedFrom: d.earlierName(d.groups), Members: drawSome(d, 35, available), ExactMembers: takes && d.chance(30),
			Roles: d.roles(), Grants: d.grants(), ExactGrants: takes && d.chance(25),
		})
	}
	if takes {
		spec.Exclusive, spec.Remove = drawSome(d, 40, d.grants()), d.removals()
	}
	return spec
}

func (d dice) removals() Removals {
	remove := Removals{Users: drawSome(d, 15, d.users), Groups: drawSome(d, 15, d.groups)}
	for _, name := range drawSome(d, 25, d.groups) {
		remove.Members = append(remove.Members, Membership{Group: name, Users: drawSome(d, 40, d.users)})
	}
	for _, g := range slices.Concat(d.grants(), d.grants()) {
		r := Revocation{User: drawOne(d, d.users), Resource: g.Resource, Path: g.Path, Action: g.Action}
		if d.chance(40) {
			r.User, r.Group = "", drawOne(d, d.groups)
		}
		remove.Grants = append(remove.Grants, r)
	}
	return remove
}

func inAnotherOrder[T any](r *rand.Rand, list []T) []T {
	list = slices.Clone(list)
	r.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
	return list
}

// shuffledSpec returns the spec with each of its lists in another order.
func (tr trial) shuffledSpec() Spec {
	r, s := rand.New(rand.NewPCG(tr.seed, 1)), tr.spec
	s.Users, s.Groups, s.Exclusive = inAnotherOrder(r, s.Users), inAnotherOrder(r, s.Groups), inAnotherOrder(r, s.Exclusive)
	s.Remove.Users, s.Remove.Groups = inAnotherOrder(r, s.Remove.Users), inAnotherOrder(r, s.Remove.Groups)
	s.Remove.Members, s.Remove.Grants = inAnotherOrder(r, s.Remove.Members), inAnotherOrder(r, s.Remove.Grants)
	for i, u := range s.Users {
		s.Users[i].Roles, s.Users[i].Grants = inAnotherOrder(r, u.Roles), inAnotherOrder(r, u.Grants)
	}
	for i, g := range s.Groups {
		s.Groups[i].Roles, s.Groups[i].Grants, s.Groups[i].Members = inAnotherOrder(r, g.Roles), inAnotherOrder(r, g.Grants), inAnotherOrder(r, g.Members)
	}
	for i, m := range s.Remove.Members {
		s.Remove.Members[i].Users = inAnotherOrder(r, m.Users)
	}
	return s
}
