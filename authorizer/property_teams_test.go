package authorizer

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/nifikit/nifikit/authorizer/internal/safefile"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

// uncapped is for the small generated stores, in which any change is a large share.
func uncapped() Options { return Options{MaxRemovals: 1 << 20} }

func (s site) mustReconcile(t *testing.T, spec Spec) Result {
	t.Helper()
	result, err := Reconcile(t.Context(), s.store, spec, uncapped())
	orStop(t, err)
	return result
}

func (s site) permits() map[permit]bool { return newWorld(s.read(), nil).permits(teamLadder()) }

func diffPermits(want, got map[permit]bool) string {
	return cmp.Diff(want, got, cmp.AllowUnexported(permit{}, right{}))
}

// forSeeds runs a check that counts what it met, and fails if one of these was rare.
func forSeeds(t *testing.T, full int, check func(t *testing.T, seed uint64, met map[string]int), mustMeet ...string) {
	t.Parallel()
	met, trials := map[string]int{}, trialCount(full)
	for seed := range uint64(trials) {
		check(t, seed, met)
	}
	t.Logf("in %d trials: %v", trials, met)
	for _, what := range mustMeet {
		if met[what] <= trials/5 {
			t.Errorf("%d trials met %q only %d times, so they show little", trials, what, met[what])
		}
	}
}

func stopIfFailed(t *testing.T, tr trial) {
	t.Helper()
	if t.Failed() {
		t.Fatal(tr)
	}
}

func FuzzTeams(f *testing.F) {
	f.Add(uint64(136)) // a deletion ends a restriction
	f.Add(uint64(185)) // and so does a new membership
	f.Add(uint64(218)) // under an owned path too
	f.Fuzz(func(t *testing.T, seed uint64) {
		for _, check := range []func(*testing.T, uint64, map[string]int){checkTeamPromises, checkHistory, checkCutShort} {
			check(t, seed, map[string]int{})
		}
	})
}

func TestTeamPromises(t *testing.T) {
	forSeeds(t, 80, checkTeamPromises, "a restricted policy", "a follower", "an owned policy", "access outside owns")
}

func checkTeamPromises(t *testing.T, seed uint64, met map[string]int) {
	tr := newTeamTrial(seed)
	defer stopIfFailed(t, tr)
	home, live := homeSite(t, tr.before), liveSite(t, tr.before)
	for _, s := range []site{home, live} {
		result := s.mustReconcile(t, tr.spec)
		v := newTeamVerdict(t, tr, s.read(), met)
		v.keepsWhatIsNotOwned()
		v.neverWidensTheRestricted()
		v.reachesFollowers()
		if len(result.Deferred) > 0 {
			t.Error("work was deferred")
		}
		if len(result.Blocked) == 0 {
			v.ownedPoliciesAreExact()
		}
		if again := s.mustReconcile(t, tr.spec); len(again.Changes) > 0 {
			t.Errorf("a second run did:\n%v", again)
		}
		if t.Failed() {
			t.Logf("live: %t\n%v", s.store.client != nil, result)
			return
		}
	}
	if diff := diffPermits(home.permits(), live.permits()); diff != "" {
		t.Errorf("(-files +live):\n%s", diff)
	}
}

// A teamVerdict compares the worlds before and after a run with what the spec says.
type teamVerdict struct {
	t             *testing.T
	met           map[string]int
	spec          Spec
	ladder        ladder
	before, after world
	// granted is what the spec gives at each right itself, and bound the part of it that bindings give.
	granted, bound   map[right]map[holder]bool
	exclusive, owned map[right]bool
}

func newTeamVerdict(t *testing.T, tr trial, after nifitest.Access, met map[string]int) teamVerdict {
	v := teamVerdict{
		t: t, met: met, spec: tr.spec, ladder: teamLadder(), before: newWorld(tr.before, nil), after: newWorld(after, nil),
		granted: map[right]map[holder]bool{}, bound: map[right]map[holder]bool{}, exclusive: map[right]bool{}, owned: map[right]bool{},
	}
	for _, a := range aspects() {
		for _, place := range places() {
			v.granted[a.at(place)], v.bound[a.at(place)] = map[holder]bool{}, map[holder]bool{}
		}
		for _, place := range placesUnder(tr.spec.Owns.Paths) {
			v.owned[a.at(place)] = true
		}
	}
	for _, u := range tr.spec.Users {
		v.give("user "+u.Identity, u.Bindings, u.Grants)
	}
	for _, g := range tr.spec.Groups {
		v.give("group "+g.Name, g.Bindings, g.Grants)
	}
	for _, g := range tr.spec.Exclusive {
		v.exclusive[rightOfTeamGrant(g)] = true
	}
	return v
}

func rightOfTeamGrant(g Grant) right {
	prefix, place := strings.TrimSuffix(string(g.Resource), "/process-groups/root"), Path(g.Path)
	if g.Name != "" {
		prefix, place = strings.TrimSuffix(prefix, "/processors"), slices.Concat(place, Path{g.Name})
	}
	return aspect{prefix, g.Action}.at(place)
}

func (v teamVerdict) give(h holder, bindings []Binding, grants []Grant) {
	for _, g := range grants {
		v.granted[rightOfTeamGrant(g)][h] = true
	}
	for _, b := range bindings {
		for _, a := range aspectsOf(b.Role) {
			r := a.at(b.Path)
			if v.granted[r][h], v.bound[r][h] = true, true; a.prefix == "/data" {
				v.granted[r]["user "+teamNode], v.bound[r]["user "+teamNode] = true, true
			}
		}
	}
}

// governing returns the members of the nearest policy at or above r.
func (v teamVerdict) governing(w world, r right) map[holder]bool {
	for _, rung := range v.ladder.from(r) {
		if members, exists := w.policies[rung]; exists {
			return members
		}
	}
	return nil
}

func (v teamVerdict) isOwned(h holder) bool {
	return len(v.spec.Owns.Users) > 0 && strings.Contains(h, " "+ownedPrefix)
}

func (w world) isAmong(h holder, members map[holder]bool) bool {
	return slices.ContainsFunc(w.guises(h), func(guise holder) bool { return members[guise] })
}

// keepsWhatIsNotOwned follows each tenant by itself, since a user may lose what an owned group gave.
func (v teamVerdict) keepsWhatIsNotOwned() {
	for r := range v.ladder {
		rungs := v.ladder.from(r)
		if v.owned[r] || slices.ContainsFunc(rungs, func(rung right) bool { return v.exclusive[rung] }) {
			continue
		}
		for h := range v.before.ids {
			if !v.isOwned(h) && v.before.route(h, rungs) != nil {
				if v.met["access outside owns"]++; v.after.route(h, rungs) == nil {
					v.t.Errorf("%s lost %v", h, r)
				}
			}
		}
	}
	for pair := range v.before.members {
		if !v.isOwned(pair[0]) && !v.isOwned(pair[1]) && !v.after.members[pair] {
			v.t.Errorf("%s left %s", pair[1], pair[0])
		}
	}
}

// neverWidensTheRestricted looks at the policies that shut someone out, and on which the spec grants nothing.
func (v teamVerdict) neverWidensTheRestricted() {
	for r, members := range v.before.policies {
		shutsOut := func(h holder) bool { return !v.before.isAmong(h, members) }
		above := slices.Collect(maps.Keys(v.governing(v.before, v.ladder[r])))
		if v.granted[r] == nil || len(v.granted[r]) > 0 || !slices.ContainsFunc(above, shutsOut) {
			continue
		}
		v.met["a restricted policy"]++
		for h := range v.governing(v.after, r) {
			// The node joins one whose restriction this run ends, by revoking above it.
			joinsAsNode := h == "user "+teamNode && !slices.ContainsFunc(slices.Collect(maps.Keys(v.governing(v.after, v.ladder[r]))), func(other holder) bool {
				return other != h && !v.after.isAmong(other, members)
			})
			if shutsOut(h) && !v.after.isAmong(h, members) && !joinsAsNode {
				v.t.Errorf("the restricted policy to %v lets in %s", r, h)
			}
		}
	}
}

// reachesFollowers climbs from each right for as long as the stored policies repeat their parents.
func (v teamVerdict) reachesFollowers() {
	for r := range v.granted {
		wanted := maps.Clone(v.granted[r])
		for _, rung := range v.ladder.from(r) {
			maps.Copy(wanted, v.bound[rung])
			members, stored := v.before.policies[rung]
			lacks := func(h holder) bool { return stored && !members[h] }
			if v.exclusive[rung] || slices.ContainsFunc(slices.Collect(maps.Keys(v.governing(v.before, v.ladder[rung]))), lacks) {
				break
			}
			if stored {
				v.met["a follower"] += len(v.bound[v.ladder[rung]])
			}
		}
		for h := range wanted {
			if !v.after.isAmong(h, v.governing(v.after, r)) {
				v.t.Errorf("%s lacks %v", h, r)
			}
		}
	}
}

func (v teamVerdict) ownedPoliciesAreExact() {
	for r := range v.owned {
		want, inherited := maps.Clone(v.granted[r]), v.governing(v.after, v.ladder[r])
		if !v.exclusive[r] {
			maps.Copy(want, inherited)
		}
		if got := v.governing(v.after, r); !maps.Equal(got, want) {
			v.t.Errorf("%v is held by %v, want %v", r, got, want)
		}
		if members, stored := v.after.policies[r]; stored && !v.exclusive[r] {
			if v.met["an owned policy"]++; maps.Equal(members, inherited) {
				v.t.Errorf("the policy to %v adds nothing", r)
			}
		}
	}
}

func TestHistoryDoesNotMatter(t *testing.T) { forSeeds(t, 40, checkHistory, "another history") }

// checkHistory draws two specs that give nothing outside what they own.
func checkHistory(t *testing.T, seed uint64, met map[string]int) {
	d := teamDice(seed)
	owns := Ownership{Users: []string{ownedPrefix + "*"}, Groups: []string{ownedPrefix + "*"}, Paths: d.ownedPaths()}
	draw := func() Spec { return d.teamSpec(owns, placesUnder(owns.Paths)) }
	tr, earlier := trial{seed: seed, before: d.teamState(0), spec: draw()}, draw()
	// A user that the earlier spec deletes also leaves the groups that no spec owns.
	staff := &tr.before.Groups[slices.Index(teamGroups(), "staff")]
	staff.Members = slices.DeleteFunc(staff.Members, func(id string) bool { return strings.HasPrefix(id, "u-"+ownedPrefix) })
	defer stopIfFailed(t, tr)
	for _, newSite := range []siteMaker{homeSite, liveSite} {
		alone, later := newSite(t, tr.before), newSite(t, tr.before)
		changed := len(later.mustReconcile(t, earlier).Changes) > 0
		// Only a strict run finds a policy without members on a component of a live cluster.
		opts := uncapped()
		opts.Strict = len(earlier.Exclusive) > 0 && earlier.Exclusive[0].Name != ""
		result, err := Reconcile(t.Context(), later.store, tr.spec, opts)
		if orStop(t, err); !alone.mustReconcile(t, tr.spec).Complete() || !result.Complete() || !changed {
			continue
		}
		met["another history"]++
		want, got := alone.permits(), later.permits()
		// Tenants that are not owned keep their grants on /flow, /provenance and the context.
		for _, permits := range []map[permit]bool{want, got} {
			maps.DeleteFunc(permits, func(p permit, _ bool) bool {
				isOnCanvas := strings.Contains(string(p.right.resource), "/process")
				return !isOnCanvas && !strings.HasPrefix(p.holder, "group "+ownedPrefix)
			})
		}
		if diff := diffPermits(want, got); diff != "" {
			text, _ := json.Marshal(earlier)
			t.Errorf("after %s (-alone +later):\n%s", text, diff)
		}
	}
}

func TestARunOfTeamsCutShortConverges(t *testing.T) { forSeeds(t, 10, checkCutShort, "a cut") }

func checkCutShort(t *testing.T, seed uint64, met map[string]int) {
	tr := newTeamTrial(seed)
	defer stopIfFailed(t, tr)
	// runUntil cancels a run after this many writes, and returns how many it made.
	runUntil := func(s site, limit int) (writes int) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		opts := uncapped()
		opts.OnEvent = func(Event) {
			if writes++; writes == limit {
				cancel()
			}
		}
		if _, err := Reconcile(ctx, s.store, tr.spec, opts); writes != limit {
			orStop(t, err)
		}
		return writes
	}
	whole := liveSite(t, tr.before)
	for cut := runUntil(whole, -1) - 1; cut > 0 && !t.Failed(); cut-- {
		s := liveSite(t, tr.before)
		met["a cut"]++
		runUntil(s, cut)
		rest := s.mustReconcile(t, tr.spec)
		if diff := diffPermits(whole.permits(), s.permits()); diff != "" {
			t.Errorf("cut after write %d (-whole +resumed):\n%s\nthe rest:\n%v", cut, diff, rest)
		}
	}
	onFiles := fileJob{files: accessAsXML(t, tr.before), run: func(store *Store) (Result, error) {
		return Reconcile(t.Context(), store, tr.spec, uncapped())
	}}
	met["a cut"] += onFiles.failEach(t, func(op safefile.Op) bool { return op == safefile.OpSyncDir })
}
