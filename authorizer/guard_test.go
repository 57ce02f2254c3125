package authorizer_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/internal/testhome"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

// throughGroups moves the rights of the administrator and the node into groups.
const throughGroups = `
users: [{identity: CN=admin, exactGrants: true}, {identity: CN=nifi-0, exactGrants: true}]
groups: [{name: admins, members: [CN=admin], roles: [admin]}, {name: nodes, members: [CN=nifi-0], roles: [node]}]`

func TestGuardRefusesLockOuts(t *testing.T) {
	t.Parallel()
	for name, tt := range map[string]struct{ given, spec, reason string }{
		"deleting the administrator": {"", `remove: {users: [CN=admin]}`, "would lose"},
		"revoking":                   {"", `remove: {grants: [{user: CN=admin, resource: /policies, action: write}]}`, "/policies"},
		"exact grants":               {"", `users: [{identity: CN=admin, roles: [editor], exactGrants: true}]`, "/tenants"},
		"exclusive":                  {"", `exclusive: [{resource: /tenants, action: write}]`, "/tenants"},
		"emptying the group":         {throughGroups, `groups: [{name: admins, exactMembers: true}]`, "would lose"},
		"deleting the group":         {throughGroups, `remove: {groups: [admins]}`, "would lose"},
		"deleting a node":            {"", `remove: {users: [CN=nifi-0]}`, `user "CN=nifi-0" would lose write /proxy`},
		"renaming a node":            {"", `users: [{identity: nifi-0, renamedFrom: CN=nifi-0}]`, "/proxy"},
		"a node leaving its group":   {throughGroups, `remove: {members: [{group: nodes, users: [CN=nifi-0]}]}`, "/proxy"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			onBothStores(t, func(w *world) {
				if tt.given != "" {
					w.apply(tt.given)
				}
				before := w.access()
				_, err := w.reconcile(tt.spec)
				wantError(w, err, authorizer.ErrLockOut, tt.reason)
				plan, err := authorizer.NewPlan(w.Context(), w.store, w.spec(tt.spec), authorizer.Options{})
				if wantError(w, err, authorizer.ErrLockOut); plan.InSync() {
					w.Error("the refused plan was not returned")
				}
				w.wantUnchanged(before)
				// A caller who locks itself out cannot confirm that write, so only the store tells.
				_, err = authorizer.Reconcile(w.Context(), w.store, w.spec(tt.spec), authorizer.Options{AllowLockOut: true})
				if cmp.Equal(before, w.access(), cmpopts.EquateEmpty()) {
					w.Errorf("the override changed nothing: %v", err)
				}
			})
		})
	}
}

func TestRightsMayMoveBetweenUserAndGroup(t *testing.T) {
	t.Parallel()
	onBothStores(t, func(w *world) {
		w.apply(throughGroups)
		w.apply(baseSpec + "\nremove: {groups: [admins, nodes]}")
		w.wantAccess("CN=admin may write /policies", "CN=nifi-0 may write /proxy")
	})
}

func TestGuardProtectsTheCallerBesideOtherAdministrators(t *testing.T) {
	t.Parallel()
	w := liveWorld(t, nifitest.Config{})
	w.apply(`users: [{identity: deputy, roles: [admin]}]`)
	for _, spec := range []string{
		`remove: {users: [CN=admin]}`,
		`users: [{identity: CN=boss, renamedFrom: CN=admin}]`,
		`remove: {grants: [{user: CN=admin, resource: /flow, action: read}]}`,
	} {
		_, err := w.reconcile(spec)
		wantError(t, err, authorizer.ErrLockOut, `the caller, user "CN=admin"`)
	}
	w.wantPlan(`remove: {users: [deputy]}`, `- user "deputy"`)
}

func TestFilesNeedAnAdministrator(t *testing.T) {
	t.Parallel()
	w := bareHome(t, testhome.Config{})
	_, err := w.reconcile(`users: [{identity: alice, roles: [reader]}]`)
	wantError(t, err, authorizer.ErrLockOut, "no administrator")
	if w.apply("version: 1"); w.home.Access() != "" {
		t.Errorf("files were written:\n%s", w.home.Access())
	}
	// A token's claims may fill the group.
	if result := w.apply(`groups: [{name: admins, roles: [admin]}]`); len(result.Warnings) != 1 {
		t.Errorf("want a warning, got:\n%s", result)
	}
	w.apply(`users: [{identity: alice, roles: [admin]}]`)
	w.wantPlan(`users: [{identity: alicia, renamedFrom: alice}]`, `~ user "alicia", renamed from "alice"`)
}
