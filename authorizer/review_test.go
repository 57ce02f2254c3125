package authorizer_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/internal/test/testhome"
	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

func (w *world) review(spec string) authorizer.Plan {
	w.Helper()
	return must(authorizer.NewPlan(w.Context(), w.store, w.spec(spec), authorizer.Options{Effects: true}))(w)
}

func (w *world) applyWith(spec string, opts authorizer.Options) (authorizer.Result, error) {
	w.Helper()
	return authorizer.Reconcile(w.Context(), w.store, w.spec(spec), opts)
}

func effectsText(effects []authorizer.Effect) string {
	return authorizer.Difference{Effects: effects}.String()
}

func TestEffectsAreSummedUpBySubtree(t *testing.T) {
	t.Parallel()
	onBothStores(t, func(w *world) {
		w.apply(`{users: [{identity: CN=admin, grants: [{resource: /data/process-groups/CARDS, action: read}]}]}`)
		const dev = `{users: [{identity: alice}, {identity: bob}], groups: [{name: dev, members: [%], exactMembers: true, grants: [{` + financeData + `}]}]}`
		const reach = "read /data/process-groups/FINANCE (Finance) and 1 group below, except /data/process-groups/CARDS (Finance > Payments > Cards)"
		first := strings.Replace(dev, "%", "alice", 1)
		w.wantText(effectsText(w.review(first).Effects), "gain: "+reach+`: group "dev", with "alice"`)
		w.apply(first)
		w.wantText(effectsText(w.review(strings.Replace(dev, "%", "bob", 1)).Effects),
			"gain: "+reach+`: "bob", through group "dev"`+"\nloss: "+reach+`: "alice", through group "dev"`)

		redundant := w.review(`users: [{identity: alice, grants: [{resource: /data/process-groups/PAYMENTS, action: read}]}]`)
		if len(redundant.Changes) == 0 || len(redundant.Effects) > 0 {
			w.Errorf("want changes without effects, got\n%s", redundant)
		}
	})
}

func TestEffectsFollowTheContextsThatOneInheritsFrom(t *testing.T) {
	t.Parallel()
	w := liveWorld(t, nifitest.Config{})
	shared, own := must(w.cluster.AddComponent("", "parameter-contexts", "shared"))(t), must(w.cluster.AddComponent("", "parameter-contexts", "finance"))(t)
	must(0, w.cluster.InheritParameters(own, shared))(t)
	reads := func(id string) string {
		return "users: [{identity: alice, grants: [{resource: /parameter-contexts/" + id + ", action: read}]}]"
	}
	if plan := w.review(reads(own)); len(plan.Effects) > 0 {
		t.Errorf("NiFi would still refuse it, but the plan says\n%s", plan)
	}
	w.apply(reads(own))
	w.wantText(effectsText(w.review(reads(shared)).Effects), "gain: read /parameter-contexts/"+own+"…\ngain: read /parameter-contexts/"+shared+"…")
}

func TestEffectsCostNothingWhenThereIsNothingToDo(t *testing.T) {
	t.Parallel()
	w := liveWorld(t, nifitest.Config{})
	w.apply(financeSpec)
	w.traffic()
	w.apply(financeSpec)
	without, _ := w.traffic()
	result := must(w.applyWith(financeSpec, authorizer.Options{Effects: true}))(t)
	if with, _ := w.traffic(); len(with) != len(without) || result.Digest == "" {
		t.Errorf("got the digest %q and the requests %v, and %v without effects", result.Digest, with, without)
	}
}

func TestOnlyTheApprovedPlanIsApplied(t *testing.T) {
	t.Parallel()
	const spec = `groups: [{name: interns, grants: [{resource: /counters, action: read}]}]`
	onBothStores(t, func(w *world) {
		w.apply(financeSpec)
		stale := w.review(spec)
		w.apply(`groups: [{name: interns, members: [bob]}]`)
		fresh, before := w.review(spec), w.access()
		if !slices.EqualFunc(stale.Changes, fresh.Changes, func(a, b authorizer.Change) bool { return a.String() == b.String() }) {
			w.Fatal("only the effects should differ")
		}
		_, err := w.applyWith(spec, authorizer.Options{Approved: stale.Digest})
		wantError(w, err, authorizer.ErrNotApproved, "has changed since")
		_, err = w.applyWith(spec, authorizer.Options{Approved: fresh.Digest[:20]})
		wantError(w, err, nifi.ErrInvalid, "64 hexadecimal digits")
		w.wantUnchanged(before)

		if result := must(w.applyWith(spec, authorizer.Options{Approved: fresh.Digest}))(w); result.Digest != fresh.Digest || len(result.Effects) != 1 {
			w.Errorf("got\n%s", result)
		}
		w.wantAccess("bob may read /counters")
		_, err = w.applyWith(spec, authorizer.Options{Approved: fresh.Digest})
		wantError(w, err, authorizer.ErrNotApproved, "applied already")
	})
}

func TestADigestCoversWhichTenantOfADirectoryIsMeant(t *testing.T) {
	t.Parallel()
	w := bareHome(t, testhome.Config{Admin: "CN=admin", LDAP: true})
	for _, spec := range []string{
		`groups: [{name: auditors, external: true, id: %, grants: [{resource: /counters, action: read}]}]`,
		`{users: [{identity: dana, external: true, id: %}], groups: [{name: local, external: false, members: [dana]}]}`,
	} {
		approved := authorizer.Options{Approved: w.review(strings.Replace(spec, "%", "reviewed", 1)).Digest}
		_, err := w.applyWith(strings.Replace(spec, "%", "another", 1), approved)
		wantError(t, err, authorizer.ErrNotApproved)
		must(w.applyWith(strings.Replace(spec, "%", "reviewed", 1), approved))(t)
	}
}

func TestAnApprovalAfterALostRace(t *testing.T) {
	t.Parallel()
	const spec = `{users: [{identity: alice}], groups: [{name: dev, grants: [{resource: /counters, action: read}]}]}`
	for name, tt := range map[string]struct{ rival, refusal string }{
		"the rival does a part of the plan": {`groups: [{name: dev}]`, ""},
		"the rival adds a member":           {`{users: [{identity: eve}], groups: [{name: dev, members: [eve]}]}`, `let user "eve" read /counters`},
	} {
		t.Run(name, func(t *testing.T) {
			w := liveWorld(t, nifitest.Config{})
			raced := false
			result, err := w.applyWith(spec, authorizer.Options{Approved: w.review(spec).Digest, OnEvent: func(authorizer.Event) {
				if !raced {
					raced = true
					w.apply(tt.rival)
				}
			}})
			if tt.refusal == "" {
				must(result, err)(t)
				w.wantText(w.review(spec).String(), "no changes")
				return
			}
			wantError(t, err, authorizer.ErrNotApproved, tt.refusal)
			w.wantText(result.String(), `+ user "alice"`)
			w.wantAccess("eve cannot read /counters")
		})
	}
}

func TestCompleteRefusesDeferredWorkBeforeAnyWrite(t *testing.T) {
	t.Parallel()
	onBothStores(t, func(w *world) {
		before := w.access()
		for path, want := range map[string]string{"Renamed": "deferred", "Twin": "blocked"} {
			_, err := w.applyWith(`users: [{identity: alice, grants: [{resource: /process-groups/root, path: [`+path+`], action: read}]}]`, authorizer.Options{Complete: true})
			wantError(w, err, authorizer.ErrIncomplete, want, path)
			w.wantUnchanged(before)
		}
		must(w.applyWith(financeSpec, authorizer.Options{Complete: true}))(w)
	})
}

func TestNamesStayTextInAPlansMarkdown(t *testing.T) {
	t.Parallel()
	w := homeWorld(t)
	plan := w.review(`users:
- {identity: "@all [x](y)", grants: [{resource: /counters, action: read}, {resource: /system, action: read}]}
- {identity: "a|b<img>` + "```" + `", grants: [{resource: /counters, action: write}]}`)
	var out strings.Builder
	must(0, plan.WriteMarkdown(&out))(t)
	table, _, _ := strings.Cut(out.String(), "<details>")
	w.wantText(table, "### NiFi access: 7 additions, 0 removals\n\n| Effect | Who | Where and what |\n|---|---|---|\n"+
		"| gain | `\"@all [x](y)\"` | (global): view counters, view system diagnostics |\n"+
		`| gain | <code>"a&#124;b&#60;img&#62;&#96;&#96;&#96;"</code> | (global): modify counters |`)
	if !strings.HasSuffix(out.String(), "Digest: `"+plan.Digest+"`\n") {
		t.Errorf("the digest is missing from\n%s", out.String())
	}
}

func TestAPlansMarkdownNamesPlacesInPlainWords(t *testing.T) {
	t.Parallel()
	place := func(resource nifi.Resource, path ...string) authorizer.Grant {
		return authorizer.Grant{Resource: resource, Path: path, Action: nifi.Read}
	}
	team, ann := nifi.ProcessGroup("id-1"), []string{"ann"}
	table := written(t, authorizer.Difference{Effects: []authorizer.Effect{
		{Kind: authorizer.EffectGain, Users: ann, Permission: place(team, "@all"), Below: 1},
		{Kind: authorizer.EffectGain, Users: ann, Permission: place(team.ProvenanceData(), "@all"), Below: 1},
		{Kind: authorizer.EffectGain, Users: ann, Permission: place(team.Data(), "@all"), Except: []authorizer.Grant{place("/data/process-groups/id-2", "@all", "Pay")}},
	}}.WriteMarkdown)
	if want := "| `@all and 1 group below`: view, view provenance<br>`@all, except @all > Pay`: view data |"; !strings.Contains(table, want) {
		t.Errorf("%s is missing from\n%s", want, table)
	}
}
