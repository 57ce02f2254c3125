package authorizer

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/nifikit/nifikit/nifi"
)

// TestEffectsEqualTheTrueDifference also holds Since to it, and applies each
// plan by the digest that a snapshot gave.
func TestEffectsEqualTheTrueDifference(t *testing.T) {
	trials := trialCount(100)
	for name, newSite := range map[string]siteMaker{"home": homeSite, "live": liveSite} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var withEffects, withExceptions int
			for seed := range uint64(trials) {
				effects := checkEffects(t, newSite, newEffectsTrial(seed))
				withEffects += min(1, len(effects))
				if slices.ContainsFunc(effects, func(e Effect) bool { return len(e.Except) > 0 }) {
					withExceptions++
				}
			}
			if withEffects < trials/2 || withExceptions < trials/5 {
				t.Errorf("of %d trials, %d had effects and %d exceptions, so they show little", trials, withEffects, withExceptions)
			}
		})
	}
}

func ladderWithOperation() ladder {
	l := newLadder()
	for component, holder := range canvasHolders() {
		operate := right{nifi.Resource("/operation" + component), nifi.Write}
		if l[operate] = (right{}); holder != "" {
			l[operate] = right{nifi.Resource("/operation" + holder), nifi.Write}
		}
	}
	return l
}

// newEffectsTrial is newTrial, with policies on /operation in every third, and
// with bindings, ownership and deleted policies in two of five.
func newEffectsTrial(seed uint64) trial {
	tr := newTrial(seed)
	if seed%3 == 0 {
		tr = newOperationTrial(seed)
	}
	if seed%5 > 1 {
		return tr
	}
	d, paths := dice{Rand: rand.New(rand.NewPCG(seed, 3))}, []Path{{}, {"A"}, {"A", "B"}, {"C"}}
	bound := Group{Name: "team", Bindings: []Binding{{Role: drawOne(d, []Role{RoleViewer, RoleOperator, RoleDeveloper}), Path: drawOne(d, paths)}}}
	tr.spec.Groups, tr.spec.Owns.Paths = append(tr.spec.Groups, bound), drawSome(d, 30, paths[1:])
	for _, p := range drawSome(d, 30, tr.before.Policies) {
		if p.Resource.ComponentID() != "" {
			tr.spec.Remove.Policies = append(tr.spec.Remove.Policies, Grant{Resource: p.Resource, Action: p.Action})
		}
	}
	return tr
}

func newOperationTrial(seed uint64) trial {
	d := dice{Rand: rand.New(rand.NewPCG(seed, 2)), users: []string{"ann", "bob", "cy", "di"}, groups: []string{"ops", "ann", "R&D"}}
	for _, component := range slices.Sorted(maps.Keys(canvasHolders())) {
		d.rights = append(d.rights, right{nifi.Resource(component), nifi.Write}, right{nifi.Resource("/operation" + component), nifi.Write})
	}
	tr := trial{seed: seed, before: d.state()}
	for tr.spec.Version == 0 || tr.spec.Validate() != nil {
		tr.spec = d.spec(tr.before, true)
	}
	return tr
}

func checkEffects(t *testing.T, newSite siteMaker, tr trial) []Effect {
	s := newSite(t, tr.before)
	spec, snapshot := s.localize(tr.spec), storedAndReadAgain(t, s.store)
	offline, err := OpenSnapshot(snapshot)
	orStop(t, err)
	opts := Options{Effects: true, AllowLockOut: true, MaxRemovals: 100}
	plan, err := NewPlan(t.Context(), offline, spec, opts)
	if errors.Is(err, ErrInvalidSpec) {
		return nil
	}
	orStop(t, err)
	defer func() {
		if t.Failed() {
			t.Fatalf("%v\nplan:\n%v", tr, plan)
		}
	}()
	opts.Approved = plan.Digest
	if _, err := Reconcile(t.Context(), s.store, spec, opts); err != nil {
		fresh, _ := NewPlan(t.Context(), s.store, spec, opts)
		t.Errorf("%v\nfresh plan:\n%v", err, fresh)
		return nil
	}
	since, err := DifferenceSince(t.Context(), s.store, snapshot)
	orStop(t, err)

	before, after := newWorld(tr.before, nil), newWorld(s.read(), nil)
	want := trueDifference(before, after)
	compareDifferences(t, "since the snapshot", want, spelledOut(t, s, since.Effects))
	got := spelledOut(t, s, plan.Effects)
	if len(plan.EffectGaps) > 0 {
		excused := func(p permit, _ EffectKind) bool { return liesBehindEmptyPolicy(p.right, before, after) }
		maps.DeleteFunc(want, excused)
		maps.DeleteFunc(got, excused)
	}
	compareDifferences(t, "the plan", want, got)
	return plan.Effects
}

func storedAndReadAgain(t *testing.T, store *Store) *Snapshot {
	t.Helper()
	snapshot, err := TakeSnapshot(t.Context(), store)
	orStop(t, err)
	data, err := json.Marshal(snapshot)
	orStop(t, err)
	snapshot, err = ParseSnapshot(data)
	orStop(t, err)
	return snapshot
}

// liesBehindEmptyPolicy reports the one gap of a live plan: a policy on the processor that never has members.
func liesBehindEmptyPolicy(r right, before, after world) bool {
	isEmpty := func(w world, r right) bool {
		members, exists := w.policies[r]
		return exists && !slices.ContainsFunc(slices.Collect(maps.Keys(members)), func(h holder) bool { return !strings.Contains(h, " #") })
	}
	write := right{nifi.Resource(strings.TrimPrefix(string(r.resource), "/operation")), r.action}
	staysEmpty := func(r right) bool { return isEmpty(before, r) && isEmpty(after, r) }
	return strings.HasSuffix(string(r.resource), "id-worker") && (staysEmpty(r) || staysEmpty(write))
}

func trueDifference(before, after world) map[permit]EffectKind {
	l := ladderWithOperation()
	permitsOf := func(w world) map[permit]bool {
		permits := w.permits(l)
		for p := range maps.Clone(permits) {
			if _, isComponent := canvasHolders()[string(p.right.resource)]; isComponent && p.right.action == nifi.Write {
				permits[permit{p.holder, right{"/operation" + p.right.resource, nifi.Write}}] = true
			}
		}
		maps.DeleteFunc(permits, func(p permit, _ bool) bool { return strings.Contains(p.holder, " #") }) // an id that is nobody's
		return permits
	}
	had, has, difference := permitsOf(before), permitsOf(after), map[permit]EffectKind{}
	for p := range had {
		if !has[p] {
			difference[p] = EffectLoss
		}
	}
	for p := range has {
		if !had[p] {
			difference[p] = EffectGain
		}
	}
	return difference
}

// spelledOut lists each right that effects cover, and checks their counts of groups.
func spelledOut(t *testing.T, s site, effects []Effect) map[permit]EffectKind {
	l := ladderWithOperation()
	var all Spec
	for r := range l {
		all.Exclusive = append(all.Exclusive, Grant{Resource: r.resource, Action: r.action})
	}
	rights := map[right]right{} // by the site's own ids
	for i, local := range s.localize(all).Exclusive {
		rights[right{local.Resource, local.Action}] = right{all.Exclusive[i].Resource, local.Action}
	}
	rightOf := func(g Grant) right { return rights[right{g.Resource, g.Action}] }

	covered := map[permit]EffectKind{}
	for _, e := range effects {
		var holders []holder
		for _, identity := range e.Users {
			holders = append(holders, "user "+identity)
		}
		if e.WholeGroup {
			holders = append(holders, "group "+e.Group)
		}
		groups := 0
		for r := range l {
			rungs := l.from(r)
			excepted := slices.ContainsFunc(e.Except, func(g Grant) bool { return slices.Contains(rungs, rightOf(g)) })
			if excepted || !slices.Contains(rungs, rightOf(e.Permission)) {
				continue
			}
			groups += strings.Count(string(r.resource), "/process-groups/")
			for _, h := range holders {
				if covered[permit{h, r}] != "" {
					t.Errorf("two effects cover %s and %v", h, r)
				}
				covered[permit{h, r}] = e.Kind
			}
		}
		if strings.Contains(string(e.Permission.Resource), "/process-groups/") && e.Below != groups-1 {
			t.Errorf("%v covers %d groups below", e, groups-1)
		}
	}
	return covered
}

func compareDifferences(t *testing.T, what string, want, got map[permit]EffectKind) {
	t.Helper()
	var wrong []string
	for _, side := range []map[permit]EffectKind{want, got} {
		for p := range side {
			if want[p] != got[p] {
				wrong = append(wrong, fmt.Sprintf("%v: got %s, want %s", p, cmp.Or(got[p], "nothing"), cmp.Or(want[p], "nothing")))
			}
		}
	}
	if slices.Sort(wrong); len(wrong) > 0 {
		t.Errorf("%s:\n%s", what, strings.Join(slices.Compact(wrong), "\n"))
	}
}
