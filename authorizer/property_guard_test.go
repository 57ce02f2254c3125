package authorizer

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

// TestGuardRefusesExactlyTheLockOuts holds the guard of a live cluster, which
// reads as little as it can, to what a spec does to files without a guard.
func TestGuardRefusesExactlyTheLockOuts(t *testing.T) {
	t.Parallel()
	trials, refused := trialCount(200), 0
	for seed := range uint64(trials) {
		tr := newGuardTrial(seed)
		unguarded := bareSite(t, tr.before)
		_, err := Reconcile(t.Context(), unguarded.store, tr.spec, Options{AllowLockOut: true})
		orStop(t, err)
		want := locksOut(newWorld(tr.before, nil), newWorld(unguarded.read(), nil))
		_, err = NewPlan(t.Context(), liveSite(t, tr.before).store, tr.spec, Options{})
		if want && !errors.Is(err, ErrLockOut) || !want && err != nil {
			t.Fatalf("got %v for a spec that locks out: %t\n%v", err, want, tr)
		}
		if want {
			refused++
		}
	}
	if refused < trials/5 || refused > trials*4/5 {
		t.Errorf("%d of %d trials were refused, so they show little", refused, trials)
	}
}

// guardedRights returns write on /proxy, and then what the caller needs.
func guardedRights() []right {
	return []right{
		{"/proxy", nifi.Write}, {"/flow", nifi.Read},
		{"/tenants", nifi.Read}, {"/tenants", nifi.Write}, {"/policies", nifi.Read}, {"/policies", nifi.Write},
	}
}

func locksOut(before, after world) bool {
	l := newLadder()
	now := after.permits(l)
	for p := range before.permits(l) {
		isUser := p.holder[0] == 'u'
		guarded := p.right.resource == "/proxy" || p.holder == "user "+nifitest.Admin && slices.Contains(guardedRights(), p.right)
		if isUser && guarded && !now[p] {
			return true
		}
	}
	return false
}

// newGuardTrial gives the caller and the node their rights directly, through
// groups or both, and draws a spec that takes one or two things away.
func newGuardTrial(seed uint64) trial {
	d := dice{Rand: rand.New(rand.NewPCG(seed, 2)), users: []string{nifitest.Admin, "CN=nifi-0", "deputy"}, groups: []string{"a", "b", "c"}}
	tr := trial{seed: seed}
	for _, name := range d.users {
		tr.before.Users = append(tr.before.Users, nifitest.User{ID: name, Identity: name})
	}
	for i, name := range d.groups {
		members := append(drawSome(d, 25, d.users), d.users[i])
		tr.before.Groups = append(tr.before.Groups, nifitest.Group{ID: name, Name: name, Members: slices.Compact(slices.Sorted(slices.Values(members)))})
	}
	for i, r := range guardedRights() {
		p := nifitest.Policy{ID: fmt.Sprint("p", i), Resource: r.resource, Action: r.action, Users: drawSome(d, 20, d.users), Groups: drawSome(d, 20, d.groups)}
		needy := 0
		if r.resource == "/proxy" {
			needy = 1
		}
		if !slices.Contains(p.Users, d.users[needy]) && !slices.Contains(p.Groups, d.groups[needy]) {
			p.Groups = append(p.Groups, d.groups[needy])
		}
		tr.before.Policies = append(tr.before.Policies, p)
	}
	for tr.spec.Version == 0 || tr.spec.Validate() != nil {
		tr.spec = Spec{Version: 1}
		for range 1 + d.IntN(2) {
			d.takeSomething(&tr.spec)
		}
	}
	return tr
}

func (d dice) takeSomething(s *Spec) {
	user, group, r := drawOne(d, d.users), drawOne(d, d.groups), drawOne(d, guardedRights())
	drawOne(d, []func(){
		func() { s.Remove.Users = append(s.Remove.Users, user) },
		func() { s.Remove.Groups = append(s.Remove.Groups, group) },
		func() { s.Remove.Members = append(s.Remove.Members, Membership{Group: group, Users: []string{user}}) },
		func() {
			s.Remove.Grants = append(s.Remove.Grants, Revocation{User: user, Resource: r.resource, Action: r.action})
		},
		func() {
			s.Remove.Grants = append(s.Remove.Grants, Revocation{Group: group, Resource: r.resource, Action: r.action})
		},
		func() { s.Users = append(s.Users, User{Identity: "renamed", RenamedFrom: user}) },
		func() { s.Groups = append(s.Groups, Group{Name: "renamed", RenamedFrom: group}) },
		func() { s.Users = append(s.Users, User{Identity: user, ExactGrants: true}) },
		func() { s.Groups = append(s.Groups, Group{Name: group, ExactGrants: true}) },
		func() { s.Groups = append(s.Groups, Group{Name: group, Members: []string{user}, ExactMembers: true}) },
		func() { s.Exclusive = append(s.Exclusive, Grant{Resource: r.resource, Action: r.action}) },
	})()
}
