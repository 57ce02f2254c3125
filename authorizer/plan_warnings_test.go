package authorizer_test

import (
	"testing"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/internal/test/testhome"
	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

func TestNearMissesAreNamedInSpecsOfAnySize(t *testing.T) {
	t.Parallel()
	const given = `{users: [{identity: "O'Brien-Li"}], groups: [{name: Sales, members: ["O'Brien-Li"], roles: [reader]}]}`
	const idle = "no changes\nwarning: "
	runPlanCases(t, map[string]planCase{
		"a new user": {given: given, spec: `users: [{identity: "O’Brien–Li"}]`, plan: `
			+ user "O’Brien–Li"
			warning: user "O’Brien–Li": it differs from user "O'Brien-Li" only in such details as quotes…`},
		"a rename": {given: `groups: [{name: Sales}, {name: old}]`, spec: `groups: [{name: SALES, renamedFrom: old}]`, plan: `
			~ group "SALES", renamed from "old"
			warning: group "SALES": it differs from group "Sales"…`},
		"a revocation": {given: given, spec: `remove: {grants: [{group: sales, resource: /flow, action: read}]}`,
			plan: idle + `group "sales": it does not exist, so nothing is removed, but there is group "Sales"`},
		"a revocation beside the declaration": {given: given, spec: `{groups: [{name: Sales}], remove: {grants: [{group: sales, resource: /flow, action: read}]}}`,
			plan: idle + `group "sales": it does not exist…`},
		"a revocation of the wrong kind": {given: given, spec: `remove: {grants: [{user: Sales, resource: /flow, action: read}]}`,
			plan: idle + `user "Sales": it does not exist, so nothing is removed, but there is group "Sales"`},
		"a deletion in curly quotes": {given: given, spec: `remove: {groups: [“Sales”]}`, plan: idle + `group "“Sales”": it does not exist…`},
		"a member with a curly apostrophe": {given: given, spec: `remove: {members: [{group: Sales, users: [O’Brien-Li]}]}`,
			plan: idle + `user "O’Brien-Li": it does not exist…`},
		"a path": {given: given, spec: `remove: {grants: [{group: Sales, resource: /process-groups/root, path: [“finance”], action: read}]}`, plan: `
			no changes
			deferred: read /process-groups/root (“finance”): process group "“finance”": not found, but there is "Finance"`},
	})
	onBothStores(t, func(w *world) {
		w.apply(given)
		_, err := w.reconcile(`groups: [{name: Sales, members: ["o'brien-li"]}]`)
		wantError(w, err, nifi.ErrNotFound, `but there is user "O'Brien-Li"`)
	})
}

func TestBlankValuesAreWarnedOf(t *testing.T) {
	t.Parallel()
	runPlanCases(t, map[string]planCase{
		"path": {given: teamSpec, spec: "groups:\n- name: team\n  grants:\n  - resource: /process-groups/root\n    action: write\n    path:\n", plan: `
			+ group "team" may write /process-groups/ROOT
			warning: write /process-groups/root: its path is blank…`},
		"the path of a revocation": {given: teamSpec, spec: `remove: {grants: [{group: team, resource: /process-groups/root, path: [], action: R}]}`, plan: `
			- group "team" may read /process-groups/ROOT
			warning: read /process-groups/root: its path is blank…`},
		"members": {given: teamSpec, spec: "groups:\n- name: team\n  members:\n  exactMembers: true\n", plan: `
			- user "alice" in group "team"
			- user "bob" in group "team"
			warning: group "team": it loses every member…`},
		"grants": {given: teamSpec, spec: "users:\n- identity: alice\n  grants:\n  exactGrants: true\n", plan: `
			- user "alice" may read /counters
			warning: user "alice": it loses grants…`},
		"nothing to lose": {given: `groups: [{name: team}]`, spec: `groups: [{name: team, members: [], exactMembers: true, grants: [], exactGrants: true}]`, plan: "no changes"},
	})
}

func TestSpecsThatDependOnTheirOrderAreWarnedOf(t *testing.T) {
	t.Parallel()
	const child = `users: [{identity: carol, grants: [&p {resource: /process-groups/PAYMENTS, action: write}]}]`
	const parent = `{identity: alice, grants: [{resource: /process-groups/root, action: write}`
	const granted = "+ user \"alice\"\n+ user \"alice\" may write /process-groups/"
	runPlanCases(t, map[string]planCase{
		"the child first": {given: child, spec: "users: [" + parent + "]}]", plan: granted + `ROOT
			warning: user "alice": it gets write /process-groups/ROOT, but not write /process-groups/PAYMENTS (Finance > Payments)…`,
			access: []string{"alice cannot write /process-groups/CARDS"}},
		"through a new policy between": {given: child, spec: `users: [{identity: alice, grants: [{resource: /process-groups/FINANCE, action: write}]}]`, plan: `
			+ user "alice"
			+ policy to write /process-groups/FINANCE…
			+ user "CN=admin" may write /process-groups/FINANCE…
			+ user "alice" may write /process-groups/FINANCE…
			warning: user "alice": it gets write /process-groups/FINANCE (Finance), but not write /process-groups/PAYMENTS…`},
		"granted on both": {given: child, spec: "users: [" + parent + ", {resource: /process-groups/PAYMENTS, action: write}]}]",
			plan: granted + "…\n+ user \"alice\" may write /process-groups/…"},
		"the child is exclusive": {given: child + "\nexclusive: [*p]", spec: child[:len(child)-1] + ", " + parent + "]}]\nexclusive: [*p]", plan: granted + "ROOT"},
	})
}

func TestDataWithoutTheNodesIsWarnedOf(t *testing.T) {
	t.Parallel()
	const grant = `users: [{identity: alice, grants: [{resource: /data/process-groups/FINANCE, action: read}]}]`
	const created = `
		+ user "alice"
		+ policy to read /data/process-groups/FINANCE (Finance)
		+ user "CN=admin" may read /data/process-groups/FINANCE (Finance) [inherited]
		+ user "alice" may read /data/process-groups/FINANCE (Finance)`
	const warning = `
		warning: read /data/process-groups/FINANCE (Finance): it leaves out user "CN=nifi-0", with /proxy: give each node the role node…`
	const onlyProxy = `grants: [{resource: /proxy, action: write}]`
	runPlanCases(t, map[string]planCase{
		"a node with only /proxy": {given: `users: [{identity: CN=nifi-0, exactGrants: true, ` + onlyProxy + `}]`, spec: grant, plan: created + warning},
		"a node with /proxy through a group": {spec: grant, plan: created + warning,
			given: `{users: [{identity: CN=nifi-0, exactGrants: true}], groups: [{name: nodes, members: [CN=nifi-0], ` + onlyProxy + `}]}`},
		"a node with the data through a group": {spec: grant, plan: created + "\n+ group \"nodes\" may read /data/process-groups/FINANCE (Finance) [inherited]",
			given: `{users: [{identity: CN=nifi-0, exactGrants: true, ` + onlyProxy + `}], groups: [{name: nodes, members: [CN=nifi-0], roles: [node]}]}`},
	})
}

func TestStrictFindsPoliciesThatShutSomeoneOut(t *testing.T) {
	t.Parallel()
	const spec = `
users: [{identity: CN=admin, roles: [admin]}, {identity: CN=nifi-0, roles: [node]}]
groups: [{name: team, roles: [reader]}]`
	const cards = `{resource: /process-groups/CARDS, action: read}`
	const unnamed = "no changes\nnot in the spec: policy to read /process-groups/CARDS (Finance > Payments > Cards)\n"
	const shutsOut = "warning: read /process-groups/CARDS (Finance > Payments > Cards): it overrides read /process-groups/ROOT and shuts out group \"team\"…"
	const adminOnly = "users: [{identity: CN=admin, grants: [" + cards + "]}]\nexclusive: [" + cards + "]"
	for name, tt := range map[string]struct{ drift, spec, want string }{
		"an empty policy":               {"exclusive: [" + cards + "]", spec, unnamed + shutsOut},
		"one that keeps only the admin": {adminOnly, spec, unnamed + shutsOut},
		"one that the spec lists":       {"exclusive: [" + cards + "]", spec + "\nexclusive: [" + cards + "]", "no changes"},
		"one that the spec revokes in":  {adminOnly, spec + "\nremove: {grants: [{group: team, resource: /process-groups/CARDS, action: read}]}", "no changes"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			onBothStores(t, func(w *world) {
				w.apply(spec)
				w.apply(tt.drift)
				w.wantStrict(tt.spec, tt.want)
			})
		})
	}
}

func TestStrictFindsAnEmptyPolicyOnAProcessor(t *testing.T) {
	t.Parallel()
	live := liveWorld(t, nifitest.Config{})
	id := must(live.cluster.AddComponent(live.cluster.RootGroupID(), "processors", "fetch"))(t)
	home := bareHome(t, testhome.Config{Admin: "CN=admin", Processors: map[string][]string{live.cluster.RootGroupID(): {id}}})
	for _, w := range []*world{live, home} {
		w.apply(baseSpec + "\nexclusive: [{resource: /processors/" + id + ", action: write}]")
		plan := must(authorizer.NewPlan(t.Context(), w.store, w.spec(baseSpec), authorizer.Options{Strict: true}))(t)
		if len(plan.Unnamed) != 1 || plan.Unnamed[0].String() != "- policy to write /processors/"+id {
			t.Errorf("got\n%s", plan)
		}
	}
}

func (w *world) wantStrict(spec, want string) {
	w.Helper()
	w.wantText(must(authorizer.NewPlan(w.Context(), w.store, w.spec(spec), authorizer.Options{Strict: true}))(w).String(), want)
}

func TestAResultSaysWhetherWorkIsLeft(t *testing.T) {
	t.Parallel()
	w := homeWorld(t)
	for spec, want := range map[string]bool{
		`users: [{identity: alice}]`:                            true,
		`users: [{identity: dana, external: true}]`:             false,
		`users: [{identity: CN=admin, renamedFrom: CN=nifi-0}]`: false,
	} {
		if result := w.apply(spec); result.Complete() != want {
			t.Errorf("Complete() = %t after\n%s", !want, result)
		}
	}
}
