package authorizer

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/nifikit/nifikit/nifi/nifitest"
)

type siteMaker func(*testing.T, nifitest.Access) site

func siteMakers() map[string]siteMaker {
	return map[string]siteMaker{"home": homeSite, "files": bareSite, "live": liveSite}
}

// TestPromises checks the package's promises on generated states and specs.
// FuzzPromises does the same for as long as one likes.
func TestPromises(t *testing.T) {
	trials := trialCount(120)
	for name, newSite := range siteMakers() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			changed := 0
			for seed := range uint64(trials) {
				if checkPromises(t, newSite, newTrial(seed)) {
					changed++
				}
			}
			if changed < trials*3/4 {
				t.Errorf("only %d of %d trials changed anything, so they show little", changed, trials)
			}
		})
	}
}

func trialCount(full int) int {
	if testing.Short() {
		return full / 5
	}
	return full
}

func FuzzPromises(f *testing.F) {
	f.Add(uint64(1 << 32))
	f.Fuzz(func(t *testing.T, seed uint64) {
		for _, newSite := range siteMakers() {
			checkPromises(t, newSite, newTrial(seed))
		}
	})
}

func checkPromises(t *testing.T, newSite siteMaker, tr trial) (changed bool) {
	s := newSite(t, tr.before)
	untouched := s.writes()
	result, err := Reconcile(t.Context(), s.store, s.localize(tr.spec), Options{})
	defer func() {
		if t.Failed() {
			t.Fatalf("%v\nresult: %v\n%v", tr, err, result)
		}
	}()
	if err != nil {
		if !errors.Is(err, ErrLockOut) && !errors.Is(err, ErrInvalidSpec) || s.writes() != untouched {
			t.Error("the spec was neither applied nor refused before any write")
		}
		return false
	}

	v := newVerdict(t, tr, s.read())
	v.keepsEntries()
	v.neverTruncates()
	v.inventsNothing()
	v.neverWidens()
	if len(result.Deferred)+len(result.Blocked) == 0 {
		v.gives()
		v.takes()
	}

	written := s.writes()
	if again, err := Reconcile(t.Context(), s.store, s.localize(tr.spec), Options{}); err != nil || s.writes() != written || len(again.Changes) > 0 {
		t.Errorf("a second run did something: %v\n%v", err, again)
	}

	other := newSite(t, tr.before)
	_, errOther := Reconcile(t.Context(), other.store, other.localize(tr.shuffledSpec()), Options{})
	if diff := cmp.Diff([]any{written, s.read()}, []any{other.writes(), other.read()}); errOther != nil || diff != "" {
		t.Errorf("the order of the spec matters: %v\n%s", errOther, diff)
	}
	return written != untouched
}

// A verdict compares the worlds before and after a run with the spec's mandate.
type verdict struct {
	mandate
	// lenient also names the dangling ids that are derived from the names in removals.
	lenient mandate
	t       *testing.T
	ladder  ladder
	after   world
	// before follows ids to their new names. In strict, a dangling id that has
	// been given to a new tenant is still a stranger to it.
	before, strict world
}

func newVerdict(t *testing.T, tr trial, after nifitest.Access) verdict {
	was, now := namesByID(tr.before), namesByID(after)
	renamed := maps.Clone(now)
	maps.DeleteFunc(renamed, func(id, _ string) bool { return was[id] == "" })
	v := verdict{newMandate(tr.spec), newLenientMandate(tr.spec), t, newLadder(), newWorld(after, nil), newWorld(tr.before, now), newWorld(tr.before, renamed)}
	for id, name := range renamed {
		if kind, _, _ := strings.Cut(id, "#"); name != was[id] && v.renames[kind+was[id]] != kind+name {
			t.Errorf("%s%s was renamed to %s", kind, was[id], name)
		}
	}
	checkBoots(t, after)
	return v
}

// checkBoots fails on the duplicates that stop NiFi, or that it ignores.
func checkBoots(t *testing.T, access nifitest.Access) {
	t.Helper()
	var keys []string
	for _, u := range access.Users {
		keys = append(keys, "user "+u.Identity, "user #"+u.ID)
	}
	for _, g := range access.Groups {
		keys = append(keys, "group "+g.Name, "group #"+g.ID)
	}
	for _, p := range access.Policies {
		keys = append(keys, string(p.Action)+string(p.Resource), "policy #"+p.ID)
	}
	if slices.Sort(keys); len(slices.Compact(slices.Clone(keys))) < len(keys) {
		t.Errorf("something occurs twice in %q", keys)
	}
}

func (v verdict) keepsEntries() {
	for h, id := range v.before.ids {
		if v.after.ids[h] != id && !v.removed[h] && !strings.Contains(h, "#") {
			v.t.Errorf("truncated: %s no longer has the id %s", h, id)
		}
	}
	for pair := range v.before.members {
		if !v.after.members[pair] && !v.lenient.mayPart(pair[0], pair[1]) {
			v.t.Errorf("truncated: %s left %s", pair[1], pair[0])
		}
	}
	for r, members := range v.before.policies {
		if v.after.policyIDs[r] != v.before.policyIDs[r] {
			v.t.Errorf("truncated: the policy %v lost its id", r)
		}
		for h := range members {
			if !v.after.policies[r][h] && !v.lenient.mayCut(h, []right{r}) {
				v.t.Errorf("truncated: %s left the policy %v", h, r)
			}
		}
	}
}

// neverTruncates demands each permission that had a route which the spec leaves alone.
func (v verdict) neverTruncates() {
	now := v.after.permits(v.ladder)
	for p := range v.before.permits(v.ladder) {
		intact := func(guise holder) bool {
			route := v.before.route(guise, v.ladder.from(p.right))
			return route != nil && !v.lenient.mayCut(guise, route) && (guise == p.holder || !v.lenient.mayPart(guise, p.holder))
		}
		if !now[p] && slices.ContainsFunc(v.before.guises(p.holder), intact) {
			v.t.Errorf("truncated: %s lost %v", p.holder, p.right)
		}
	}
}

func (v verdict) inventsNothing() {
	for h := range v.after.ids {
		if v.strict.ids[h] == "" && !v.declared[h] {
			v.t.Errorf("widened: %s appeared", h)
		}
	}
	for pair := range v.after.members {
		if !v.strict.members[pair] && !v.joins[pair] {
			v.t.Errorf("widened: %s joined %s", pair[1], pair[0])
		}
	}
}

// neverWidens traces each permission to an earlier one or to a line of the spec.
func (v verdict) neverWidens() {
	for p := range v.after.permits(v.ladder) {
		rungs := v.ladder.from(p.right)
		entitled := func(guise holder) bool {
			return v.strict.route(guise, rungs) != nil || v.mandate.gives(guise, rungs, v.strict)
		}
		if !slices.ContainsFunc(v.after.guises(p.holder), entitled) {
			v.t.Errorf("widened: %s gained %v", p.holder, p.right)
		}
	}
}

// gives and takes keep a planner that does nothing from passing.
func (v verdict) gives() {
	for h := range v.declared {
		if v.after.ids[h] == "" {
			v.t.Errorf("undone: %s is missing", h)
		}
		for r := range v.ladder {
			if v.after.route(h, v.ladder.from(r)) == nil && (v.grants[permit{h, r}] || v.names(h, r) && v.anyoneMay(r)) {
				v.t.Errorf("undone: %s lacks %v", h, r)
			}
		}
	}
	for pair := range v.joins {
		if !v.after.members[pair] {
			v.t.Errorf("undone: %s is not in %s", pair[1], pair[0])
		}
	}
}

// anyoneMay tells where nodes are needed. A live cluster does not even show a
// policy that has no members.
func (v verdict) anyoneMay(r right) bool {
	for h := range v.after.ids {
		if !strings.Contains(h, "#") && v.after.route(h, v.ladder.from(r)) != nil {
			return true
		}
	}
	return false
}

func (v verdict) takes() {
	for h := range v.removed {
		if v.after.ids[h] != "" {
			v.t.Errorf("undone: %s remains", h)
		}
	}
	for pair := range v.after.members {
		if v.mayPart(pair[0], pair[1]) {
			v.t.Errorf("undone: %s remains in %s", pair[1], pair[0])
		}
	}
	for r := range v.exclusive {
		if v.after.policies[r] == nil {
			v.t.Errorf("undone: %v has no policy", r)
		}
	}
	for r, members := range v.after.policies {
		for h := range members {
			inherits := !r.adds() && v.after.route(h, v.ladder.from(r)[1:]) != nil
			if v.revokes[permit{h, r}] || !v.names(h, r) && (v.exclusive[r] || v.exactGrants[h] && !inherits) {
				v.t.Errorf("undone: %s remains in the policy %v", h, r)
			}
		}
	}
}
