package authorizer_test

import (
	"testing"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/nifi"
)

const teamSpec = `
users: [{identity: alice, grants: [{resource: /counters, action: read}]}, {identity: bob}, {identity: carol}]
groups: [{name: team, members: [alice, bob], roles: [reader]}]`

type planCase struct {
	given, spec, plan string
	access            []string
}

func runPlanCases(t *testing.T, cases map[string]planCase) {
	t.Helper()
	for name, tt := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			onBothStores(t, func(w *world) {
				if tt.given != "" {
					w.apply(tt.given)
				}
				w.wantPlan(tt.spec, tt.plan)
				w.wantAccess(tt.access...)
			})
		})
	}
}

func TestPlansForTenants(t *testing.T) {
	t.Parallel()
	runPlanCases(t, map[string]planCase{
		"nothing": {spec: "version: 1", plan: "no changes"},
		"additions": {spec: teamSpec, plan: `
			+ user "alice"
			+ user "bob"
			+ user "carol"
			+ group "team"
			+ user "alice" in group "team"
			+ user "bob" in group "team"
			+ policy to read /counters
			+ user "alice" may read /counters
			+ group "team" may read /flow
			+ group "team" may read /process-groups/ROOT`,
			access: []string{"bob may read /process-groups/CARDS", "carol cannot read /flow", "bob cannot read /counters"}},
		"a member who exists need not be declared": {given: teamSpec, spec: `groups: [{name: team, members: [carol]}]`,
			plan: `+ user "carol" in group "team"`, access: []string{"alice may read /flow", "carol may read /flow"}},
		"exact members": {given: teamSpec, spec: `groups: [{name: team, members: [bob, carol], exactMembers: true}]`, plan: `
			+ user "carol" in group "team"
			- user "alice" in group "team"`, access: []string{"alice cannot read /flow", "alice may read /counters"}},
		"a rename keeps groups and grants": {given: teamSpec,
			spec: `{users: [{identity: alicia, renamedFrom: alice}], groups: [{name: crew, renamedFrom: team}]}`, plan: `
			~ user "alicia", renamed from "alice"
			~ group "crew", renamed from "team"`,
			access: []string{"alicia may read /counters", "alicia may read /flow", "alice cannot read /flow"}},
		"a rename onto a user is blocked": {given: teamSpec, spec: `users: [{identity: carol, renamedFrom: alice}]`, plan: `
			no changes
			blocked: user "carol": not renamed, because both it and user "alice" exist…`, access: []string{"carol cannot read /counters"}},
		"a rename of nobody creates": {spec: `users: [{identity: alicia, renamedFrom: alice}]`, plan: `+ user "alicia"`},
		"removals": {given: teamSpec, spec: `remove: {users: [alice], members: [{group: team, users: [bob]}]}`, plan: `
			- user "bob" in group "team"
			- user "alice"`, access: []string{"alice cannot read /counters", "bob cannot read /flow"}},
		"a removed group leaves its users": {given: teamSpec, spec: `remove: {groups: [team]}`, plan: `- group "team"`,
			access: []string{"bob cannot read /flow", "alice may read /counters"}},
		"removing what is absent": {given: teamSpec, plan: "no changes", spec: `
remove:
  users: [dave]
  groups: [alice]
  members: [{group: team, users: [carol, dave]}, {group: crew, users: [bob]}]
  grants: [{user: bob, resource: /flow, action: read}, {user: bob, resource: /provenance, action: read}, {group: crew, resource: /flow, action: read}]`},
		"a user and a group may share a name": {spec: `
users: [{identity: ops}]
groups: [{name: ops, grants: [{resource: /flow, action: read}]}]`, plan: `
			+ user "ops"
			+ group "ops"
			+ group "ops" may read /flow`, access: []string{"ops cannot read /flow"}},
		"near misses are never merged": {spec: `users: [{identity: "CN=a, OU=b"}, {identity: "cn=A,OU=b"}]`, plan: `
			+ user "CN=a, OU=b"
			+ user "cn=A,OU=b"
			warning: user "CN=a, OU=b": it differs from user "cn=A,OU=b" only in case or spacing…`},
		"an accent may be one character or two": {spec: `users: [{identity: "Zo\u00eb"}, {identity: "Zoe\u0308"}]`, plan: `
			+ user "Zo…
			+ user "Zo…
			warning: user "Zo…`},
		"a removal that narrowly misses warns": {given: teamSpec, spec: `
users: [{identity: carol}]
remove: {users: [Alice, Carol], members: [{group: team, users: [BOB]}], grants: [{group: Team, resource: /flow, action: read}]}`, plan: `
			no changes
			warning: group "Team": it does not exist, so nothing is removed, but there is group "team"
			warning: user "Alice": it does not exist…
			warning: user "BOB": it does not exist…`},
		"an unseen external tenant is deferred": {spec: `
users: [{identity: dana, external: true}, {identity: bob}]
groups: [{name: team, members: [bob, dana]}, {name: data-eng, external: true, roles: [reader]}]`, plan: `
			+ user "bob"
			+ group "team"
			+ user "bob" in group "team"
			deferred: group "data-eng": it is external…
			deferred: user "dana": it is external…`},
	})
}

func TestPlansForPolicies(t *testing.T) {
	t.Parallel()
	const payments = `{resource: /process-groups/root, path: [Finance, Payments], action: read}`
	const carolOnPayments = `users: [{identity: carol, grants: [` + payments + `]}]`
	const readers = `users: [{identity: alice, roles: [reader]}, {identity: carol, grants: [` + payments + `]}]`
	runPlanCases(t, map[string]planCase{
		"a child keeps those who inherit, and the parent is unchanged": {given: teamSpec, spec: carolOnPayments, plan: `
			+ policy to read /process-groups/PAYMENTS (Finance > Payments)
			+ user "CN=admin" may read /process-groups/PAYMENTS (Finance > Payments) [inherited]
			+ user "carol" may read /process-groups/PAYMENTS (Finance > Payments)
			+ group "team" may read /process-groups/PAYMENTS (Finance > Payments) [inherited]`,
			access: []string{"carol may read /process-groups/CARDS", "bob may read /process-groups/CARDS", "carol cannot read /process-groups/FINANCE"}},
		"copies come from the planned parent": {given: teamSpec, spec: `
users:
  - {identity: carol, grants: [{resource: /process-groups/CARDS, action: read}]}
  - {identity: bob, grants: [{resource: /process-groups/FINANCE, action: read}]}
remove: {grants: [{group: team, resource: /process-groups/root, action: read}]}`, plan: `
			+ policy to read /process-groups/CARDS…
			+ user "CN=admin" may read /process-groups/CARDS…
			+ user "bob" may read /process-groups/CARDS (Finance > Payments > Cards) [inherited]
			+ user "carol" may read /process-groups/CARDS…
			+ policy to read /process-groups/FINANCE…
			+ user "CN=admin" may read /process-groups/FINANCE…
			+ user "bob" may read /process-groups/FINANCE (Finance)
			- group "team" may read /process-groups/ROOT`, access: []string{"alice cannot read /process-groups/CARDS"}},
		"parameter contexts replace the controller": {spec: `users: [{identity: bob, grants: [{resource: /parameter-contexts, action: write}]}]`, plan: `
			+ user "bob"
			+ policy to write /parameter-contexts
			+ user "CN=admin" may write /parameter-contexts [inherited]
			+ user "bob" may write /parameter-contexts`, access: []string{"CN=admin may write /parameter-contexts"}},
		"additive policies copy nobody": {spec: `
users: [{identity: bob, grants: [{resource: /policies/process-groups/FINANCE, action: read}, {resource: /restricted-components/execute-code, action: write}]}]`, plan: `
			+ user "bob"
			+ policy to read /policies/process-groups/FINANCE (Finance)
			+ user "bob" may read /policies/process-groups/FINANCE (Finance)
			+ policy to write /restricted-components/execute-code
			+ user "bob" may write /restricted-components/execute-code`, access: []string{"CN=admin may read /policies/process-groups/CARDS"}},
		"exclusive copies nobody": {given: teamSpec, spec: carolOnPayments + "\nexclusive: [" + payments + "]", plan: `
			+ policy to read /process-groups/PAYMENTS (Finance > Payments)
			+ user "carol" may read /process-groups/PAYMENTS (Finance > Payments)`,
			access: []string{"bob cannot read /process-groups/CARDS", "CN=admin cannot read /process-groups/PAYMENTS"}},
		"an emptied policy is kept": {given: carolOnPayments, spec: "exclusive: [" + payments + "]", plan: `
			- user "CN=admin" may read /process-groups/PAYMENTS (Finance > Payments)
			- user "carol" may read /process-groups/PAYMENTS (Finance > Payments)`, access: []string{"CN=admin cannot read /process-groups/PAYMENTS"}},
		"an empty policy is joined, not copied into": {given: "exclusive: [" + payments + "]", spec: `users: [{identity: bob, grants: [{resource: /process-groups/CARDS, action: read}, ` + payments + `]}]`, plan: `
			+ user "bob"
			+ policy to read /process-groups/CARDS…
			+ user "bob" may read /process-groups/CARDS…
			+ user "bob" may read /process-groups/PAYMENTS…`, access: []string{"CN=admin cannot read /process-groups/CARDS"}},
		"a revocation names the copies that remain": {given: readers, spec: `remove: {grants: [{user: alice, resource: /process-groups/root, action: read}]}`, plan: `
			- user "alice" may read /process-groups/ROOT
			warning: user "alice": read /process-groups/ROOT is revoked, but the overriding policy to read /process-groups/PAYMENTS (Finance > Payments) still grants access: revoke that too`},
		"revoking what is only inherited warns": {given: teamSpec, spec: `remove: {grants: [{group: team, resource: /process-groups/CARDS, action: read}]}`, plan: `
			no changes
			warning: group "team": nothing was revoked: read /process-groups/CARDS (Finance > Payments > Cards) is inherited from read /process-groups/ROOT…`},
		"opening empty data warns of the nodes": {given: `exclusive: [{resource: /data/process-groups/CARDS, action: read}]`,
			spec: `users: [{identity: CN=admin, grants: [{resource: /data/process-groups/FINANCE, path: [Payments, Cards], action: read}]}]`, plan: `
			+ user "CN=admin" may read /data/process-groups/CARDS…
			warning: read /data/process-groups/CARDS (Finance > Payments > Cards): it leaves out user "CN=nifi-0"…`},
		"exact grants count roles, and keep inherited copies": {given: readers + "\ngroups: [{name: g, members: [alice], grants: [{resource: /system, action: read}]}]",
			spec: `users: [{identity: alice, exactGrants: true, grants: [{resource: /process-groups/root, action: read}]}, {identity: CN=admin, roles: [admin], exactGrants: true}]`,
			plan: `- user "alice" may read /flow`, access: []string{"alice may read /process-groups/CARDS", "alice may read /system"}},
		"exact grants take copies with their source": {given: readers, spec: `users: [{identity: alice, exactGrants: true}]`, plan: `
			- user "alice" may read /flow
			- user "alice" may read /process-groups/…
			- user "alice" may read /process-groups/…`, access: []string{"alice cannot read /process-groups/CARDS", "alice cannot read /process-groups/ROOT"}},
		"exact grants wait for a path that does not resolve": {given: carolOnPayments,
			spec: `users: [{identity: carol, exactGrants: true, grants: [{resource: /process-groups/root, path: [Treasury], action: read}]}]`, plan: `
			no changes
			deferred: read /process-groups/PAYMENTS (Finance > Payments): user "carol" stays…
			deferred: read /process-groups/root (Treasury): process group "Treasury": not found`},
		"a direct grant is made though a group has it": {given: teamSpec, spec: `users: [{identity: bob, grants: [{resource: /flow, action: R}]}]`,
			plan: `+ user "bob" may read /flow`},
		"what cannot be placed waits, and the rest applies": {spec: `
users:
  - identity: bob
    grants:
      - {resource: /process-groups/root, path: [Twin], action: read}
      - {resource: /process-groups/unknown, action: read}
      - {resource: /processors/unknown, action: read}
      - {resource: /flow, action: read}`, plan: `
			+ user "bob"
			+ user "bob" may read /flow
			deferred: read /process-groups/unknown: its component is not in the flow
			deferred: read /processors/unknown: its component is not in the flow
			blocked: read /process-groups/root (Twin): …`},
		"a node joins every data policy": {
			given: `users: [{identity: bob, grants: [{resource: /data/process-groups/PAYMENTS, action: read}]}]`,
			spec:  `users: [{identity: CN=nifi-1, roles: [node]}]`, plan: `
			+ user "CN=nifi-1"
			+ user "CN=nifi-1" may read /controller
			+ user "CN=nifi-1" may read /data/process-groups/…
			+ user "CN=nifi-1" may …
			+ user "CN=nifi-1" may …
			+ user "CN=nifi-1" may write /proxy`,
			access: []string{"CN=nifi-1 may read /data/process-groups/CARDS", "CN=nifi-1 may write /data/process-groups/CARDS", "CN=nifi-0 may write /proxy"}},
		"exclusive data keeps the spec's nodes": {spec: baseSpec + "\nexclusive: [{resource: /data/process-groups/FINANCE, action: read}]", plan: `
			+ policy to read /data/process-groups/FINANCE (Finance)
			+ user "CN=nifi-0" may read /data/process-groups/FINANCE (Finance)`},
		"exclusive data warns of other nodes": {spec: `
users: [{identity: CN=admin, grants: [&data {resource: /data/process-groups/FINANCE, action: read}]}]
exclusive: [*data]`, plan: `
			+ policy to read /data/process-groups/FINANCE (Finance)
			+ user "CN=admin" may read /data/process-groups/FINANCE (Finance)
			warning: read /data/process-groups/FINANCE (Finance): it leaves out user "CN=nifi-0"…`},
	})
}

func TestContradictionsWriteNothing(t *testing.T) {
	t.Parallel()
	onBothStores(t, func(w *world) {
		before := w.access()
		_, err := w.reconcile(`{users: [{identity: alice}], groups: [{name: team, members: [alcie]}]}`)
		wantError(w, err, authorizer.ErrInvalidSpec, `member "alcie" of group "team"`)
		wantError(w, err, nifi.ErrNotFound)

		_, err = w.reconcile(`{users: [{identity: alice, roles: [reader]}], remove: {grants: [{user: alice, resource: /process-groups/ROOT, action: read}]}}`)
		wantError(w, err, authorizer.ErrInvalidSpec, "both granted to and revoked from")

		_, err = authorizer.Reconcile(w.Context(), w.store, authorizer.Spec{Users: []authorizer.User{{Identity: "fine"}, {Identity: "two\nlines"}}}, authorizer.Options{})
		wantError(w, err, authorizer.ErrInvalidSpec, "users[1].identity", "control character")
		w.wantUnchanged(before)
	})
}

func TestResultsGiveIDsEvenWhenNothingChanged(t *testing.T) {
	t.Parallel()
	onBothStores(t, func(w *world) {
		var events []authorizer.Event
		first := must(authorizer.Reconcile(w.Context(), w.store, w.spec(teamSpec), authorizer.Options{OnEvent: func(e authorizer.Event) { events = append(events, e) }}))(w)
		remaining := len(first.Changes)
		for _, event := range events {
			if remaining -= len(event.Changes); event.Remaining != remaining {
				w.Errorf("an event says that %d changes remain, want %d", event.Remaining, remaining)
			}
		}
		if remaining != 0 {
			w.Errorf("%d changes had no event", remaining)
		}
		access := w.access()
		for _, result := range []authorizer.Result{first, w.apply(teamSpec)} {
			matches := 0
			for _, user := range access.Users {
				if result.UserIDs[user.Identity] == user.ID {
					matches++
				}
			}
			if matches != 3 || len(result.UserIDs) != 3 || result.GroupIDs["team"] != access.Groups[0].ID {
				w.Errorf("got the ids %v and %v of %+v", result.UserIDs, result.GroupIDs, access)
			}
		}
	})
}

func TestStrictListsWhatTheSpecDoesNotName(t *testing.T) {
	t.Parallel()
	const spec = `
users:
  - {identity: CN=admin, roles: [admin]}
  - {identity: CN=nifi-0, roles: [node]}
  - {identity: alice, grants: [{resource: /process-groups/FINANCE, action: read}]}
groups: [{name: team, members: [alice], roles: [reader]}]`
	onBothStores(t, func(w *world) {
		w.apply(spec)
		strict := authorizer.Options{Strict: true}
		if plan := must(authorizer.NewPlan(w.Context(), w.store, w.spec(spec), strict))(w); !plan.InSync() {
			w.Errorf("inherited copies and roles count as drift:\n%s", plan)
		}
		w.apply(teamSpec)
		before := w.access()
		result := must(authorizer.Reconcile(w.Context(), w.store, w.spec(spec), strict))(w)
		w.wantText(result.String(), `
			no changes
			not in the spec: user "bob" in group "team"
			not in the spec: user "alice" may read /counters
			not in the spec: user "bob"
			not in the spec: user "carol"`)
		w.wantUnchanged(before)
	})
}
