package authorizer_test

import (
	"strings"
	"sync"
	"testing"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

func TestAMistypedExclusiveEntryOpensNothing(t *testing.T) {
	const teams = `
users:
  - {identity: dev, bindings: [{role: viewer, path: [Finance]}]}
  - {identity: pay, bindings: [{role: viewer, path: [Finance, Payments]}]}
owns: {paths: [[Finance]]}
`
	inParallelOnBothStores(t, func(w *world) {
		w.apply(teams + `exclusive: [{resource: /process-groups/root, path: [Finance, Payments], action: read}]`)
		w.wantNotes(teams+`exclusive: [{resource: /process-groups/root, path: [Finance, Paymnets], action: read}]`, "blocked: read /process-groups/PAYMENTS")
		w.wantAccess("dev cannot read /process-groups/PAYMENTS", "pay may read /process-groups/PAYMENTS")
	})
}

func TestAnOperatorAboveARestrictedGroupIsPointedOut(t *testing.T) {
	const (
		restricted = "users: [{identity: pay, grants: [&own {resource: /process-groups/PAYMENTS, action: write}]}]\nexclusive: [*own]"
		operator   = "users: [{identity: ops, bindings: [{role: operator, path: [Finance]}]}]\n"
	)
	inParallelOnBothStores(t, func(w *world) {
		w.apply(restricted)
		w.wantNotes(operator, `still lets user "ops" start and stop`)
		if result := w.apply(operator + "exclusive: [{resource: /operation/process-groups/PAYMENTS, action: write}]"); strings.Contains(result.String(), "start and stop") {
			w.Errorf("the advice was taken, and the warning stays:\n%s", result)
		}
		w.wantAccess("ops cannot write /operation/process-groups/PAYMENTS")
	})
}

func TestAGroupKeepsItsAccessUntilItsDirectoryRenamesIt(t *testing.T) {
	t.Parallel()
	w := liveWorld(t, nifitest.Config{})
	w.edit(func(a *nifitest.Access) {
		a.Groups = []nifitest.Group{{ID: "ldap", Name: "finance-dev", ReadOnly: true}}
	})
	const rest = `external: true, bindings: [{role: viewer, path: [Finance]}]}], owns: {paths: [[Finance]]}}`
	w.apply(`{groups: [{name: finance-dev, ` + rest)
	if result := w.apply(`{groups: [{name: finance-eng, renamedFrom: finance-dev, ` + rest); len(result.Changes) > 0 || result.Complete() {
		t.Errorf("want the work deferred, got:\n%s", result)
	}
}

func TestAnApprovedGainMayNotLoseItsException(t *testing.T) {
	t.Parallel()
	for name, resource := range map[string]string{"Payments": "/process-groups/PAYMENTS", "Charge": "/processors/CHARGE"} {
		w := liveWorld(t, nifitest.Config{})
		w.place("CHARGE", "FINANCE", "processors", "Charge")
		w.apply("users: [{identity: pay, grants: [&own {resource: " + resource + ", action: read}]}]\nexclusive: [*own]")
		spec := must(authorizer.ParseSpec([]byte(`users: [{identity: ann}, {identity: bob, grants: [{resource: /process-groups/root, action: read}]}]`)))(t)
		plan := must(authorizer.NewPlan(t.Context(), w.store, spec, authorizer.Options{Effects: true}))(t)

		// After the first write, another writer lifts the restriction and wins a race.
		overtake := sync.OnceFunc(func() {
			w.apply("users: [{identity: bob}]\nremove: {policies: [{resource: " + resource + ", action: read}]}")
		})
		_, err := authorizer.Reconcile(t.Context(), w.store, spec, authorizer.Options{Approved: plan.Digest, OnEvent: func(authorizer.Event) { overtake() }})
		wantError(w, err, authorizer.ErrNotApproved, name)
		w.wantAccess("bob cannot read " + resource)
	}
}
