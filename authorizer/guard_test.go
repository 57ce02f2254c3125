package authorizer_test

import (
	"errors"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/internal/test/testhome"
	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

// throughGroups moves the rights of the administrator and the node into groups.
const throughGroups = `
users: [{identity: CN=admin, exactGrants: true}, {identity: CN=nifi-0, exactGrants: true}]
groups: [{name: admins, members: [CN=admin], roles: [admin]}, {name: nodes, members: [CN=nifi-0], roles: [node]}]`

// withBystanders makes a spec too large to be read by search, and its plan read a guarded policy.
func withBystanders(spec authorizer.Spec) authorizer.Spec {
	for _, identity := range []string{"b1", "b2", "b3", "b4", "b5"} {
		spec.Users = append(spec.Users, authorizer.User{Identity: identity, Roles: []authorizer.Role{authorizer.RoleReader}})
	}
	return spec
}

func TestGuardRefusesLockOuts(t *testing.T) {
	t.Parallel()
	const node = `user "CN=nifi-0" would lose write /proxy`
	for name, tt := range map[string]struct{ given, spec, reason string }{
		"deleting the administrator": {"", `remove: {users: [CN=admin]}`, "would lose"},
		"revoking":                   {"", `remove: {grants: [{user: CN=admin, resource: /policies, action: write}]}`, "/policies"},
		"exact grants":               {"", `users: [{identity: CN=admin, roles: [editor], exactGrants: true}]`, "/tenants"},
		"exclusive":                  {"", `exclusive: [{resource: /tenants, action: write}]`, "/tenants"},
		"deleting a node":            {"", `remove: {users: [CN=nifi-0]}`, node},
		"renaming a node":            {"", `users: [{identity: nifi-0, renamedFrom: CN=nifi-0}]`, node},
		"revoking /proxy":            {"", `remove: {grants: [{user: CN=nifi-0, resource: /proxy, action: write}]}`, node},

		"deleting the group's administrator": {throughGroups, `remove: {users: [CN=admin]}`, "would lose"},
		"leaving the group":                  {throughGroups, `remove: {members: [{group: admins, users: [CN=admin]}]}`, "would lose"},
		"emptying the group":                 {throughGroups, `groups: [{name: admins, exactMembers: true}]`, "would lose"},
		"deleting the group":                 {throughGroups, `remove: {groups: [admins]}`, "would lose"},
		"revoking from the group":            {throughGroups, `remove: {grants: [{group: admins, resource: /tenants, action: read}]}`, "/tenants"},
		"exact grants of the group":          {throughGroups, `groups: [{name: admins, exactGrants: true}]`, "/tenants"},
		"exclusive without the group":        {throughGroups, `exclusive: [{resource: /policies, action: read}]`, "/policies"},
		"deleting the group's node":          {throughGroups, `remove: {users: [CN=nifi-0]}`, node},
		"renaming the group's node":          {throughGroups, `users: [{identity: nifi-0, renamedFrom: CN=nifi-0}]`, node},
		"a node leaving its group":           {throughGroups, `remove: {members: [{group: nodes, users: [CN=nifi-0]}]}`, node},
		"emptying the nodes' group":          {throughGroups, `groups: [{name: nodes, exactMembers: true}]`, node},
		"deleting the nodes' group":          {throughGroups, `remove: {groups: [nodes]}`, node},
		"revoking from the nodes' group":     {throughGroups, `remove: {grants: [{group: nodes, resource: /proxy, action: write}]}`, node},
		"exclusive without the nodes' group": {throughGroups, `exclusive: [{resource: /proxy, action: write}]`, node},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			onBothStores(t, func(w *world) {
				if tt.given != "" {
					w.apply(tt.given)
				}
				before := w.access()
				for _, spec := range []authorizer.Spec{w.spec(tt.spec), withBystanders(w.spec(tt.spec))} {
					_, err := authorizer.Reconcile(w.Context(), w.store, spec, authorizer.Options{})
					wantError(w, err, authorizer.ErrLockOut, tt.reason)
				}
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
	for given, revocation := range map[string]string{baseSpec: "user: CN=admin", throughGroups: "group: admins"} {
		w := liveWorld(t, nifitest.Config{})
		w.apply(given)
		w.apply(`users: [{identity: deputy, roles: [admin]}]`)
		for _, spec := range []string{
			`remove: {users: [CN=admin]}`,
			`users: [{identity: CN=boss, renamedFrom: CN=admin}]`,
			`remove: {grants: [{` + revocation + `, resource: /flow, action: read}]}`,
		} {
			_, err := w.reconcile(spec)
			wantError(t, err, authorizer.ErrLockOut, `the caller, user "CN=admin"`)
		}
		w.wantPlan(`remove: {users: [deputy]}`, `- user "deputy"`)
	}
}

// claiming speaks through a proxy for a user whose login names a group.
type claiming struct {
	proxy       http.RoundTripper
	user, group string
}

func (c claiming) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("X-ProxiedEntitiesChain", "<"+c.user+">")
	request.Header.Set("X-ProxiedEntityGroups", "<"+c.group+">")
	return c.proxy.RoundTrip(request)
}

func TestGuardProtectsAGroupThatOnlyTheCallersTokenNames(t *testing.T) {
	t.Parallel()
	w := liveWorld(t, nifitest.Config{})
	w.apply(`groups: [{name: sso-admins, roles: [admin]}, {name: others, grants: [{resource: /counters, action: read}]}]`)
	gateway := must(w.cluster.HTTPClient("CN=nifi-0"))(t)
	w.store = authorizer.Live(must(nifi.NewClient(w.cluster.URLs(),
		nifi.WithHTTPClient(&http.Client{Transport: claiming{gateway.Transport, "sam", "sso-admins"}})))(t))
	before := w.access()
	for _, spec := range []string{
		`remove: {groups: [sso-admins]}`,
		`remove: {grants: [{group: sso-admins, resource: /tenants, action: write}]}`,
		`groups: [{name: sso-admins, exactGrants: true}]`,
		`{users: [{identity: CN=admin, roles: [admin]}], exclusive: [{resource: /policies, action: write}]}`,
		`groups: [{name: admins, renamedFrom: sso-admins}]`,
		// The rename would come first, and leave the caller unable to write the rest.
		`{users: [{identity: sam, roles: [admin]}], groups: [{name: admins, renamedFrom: sso-admins}]}`,
	} {
		_, err := w.reconcile(spec)
		wantError(t, err, authorizer.ErrLockOut, `group "sso-admins" would lose`, "only through that group")
	}
	w.wantUnchanged(before)
	w.wantPlan(`remove: {groups: [others]}`, `- group "others"`)
	w.apply(`{users: [{identity: sam, roles: [admin]}], remove: {groups: [sso-admins]}}`)
	w.wantAccess("sam may write /policies")
}

func TestProxyCanBeTakenFromThoseNamed(t *testing.T) {
	t.Parallel()
	onBothStores(t, func(w *world) {
		w.apply(throughGroups)
		w.apply(`{users: [{identity: CN=old}, {identity: knox, roles: [node]}], groups: [{name: nodes, members: [CN=old]}]}`)
		reconcile := func(spec string, names ...string) error {
			_, err := authorizer.Reconcile(w.Context(), w.store, w.spec(spec), authorizer.Options{AllowProxyLoss: names})
			return err
		}
		const retire = `remove: {users: [CN=old], grants: [{user: knox, resource: /proxy, action: write}]}`
		wantError(w, reconcile(retire, "CN=old"), authorizer.ErrLockOut, `allow the loss of /proxy for "knox"`)
		wantError(w, reconcile(`remove: {groups: [nodes]}`, "nodes", "CN=old"), authorizer.ErrLockOut, `user "CN=nifi-0"`)
		wantError(w, reconcile(`remove: {users: [CN=old, CN=admin]}`, "CN=old", "CN=admin"), authorizer.ErrLockOut, "/tenants")
		if err := reconcile(retire, "CN=old", "knox"); err != nil {
			w.Fatal(err)
		}
		w.wantAccess("CN=old cannot write /proxy", "knox cannot write /proxy", "CN=nifi-0 may write /proxy")
	})
}

func TestDismissUndoesAdmit(t *testing.T) {
	t.Parallel()
	w := liveWorld(t, nifitest.Config{})
	w.apply(`users: [{identity: bob, grants: [{resource: /data/process-groups/CARDS, action: read}]}]`)
	before, dismiss := w.access(), authorizer.Dismiss(w.client)
	if err := errors.Join(authorizer.Admit(w.client)(t.Context(), "CN=nifi-7"), dismiss(t.Context(), "CN=nifi-7"), dismiss(t.Context(), "CN=nifi-7")); err != nil {
		t.Fatal(err)
	}
	wantError(t, dismiss(t.Context(), "CN=nifi-0"), authorizer.ErrLockOut, `dismiss "CN=nifi-0"`, "must leave the cluster first")
	wantError(t, dismiss(t.Context(), "CN=admin"), authorizer.ErrLockOut, "the caller")
	w.wantUnchanged(before)
}

// All nodes may share a certificate, which then names none of them.
func TestTheLastHolderOfProxyCannotBeDismissed(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		const shared = "CN=*.example.com"
		cluster := must(nifitest.New(nifitest.Config{Nodes: nifitest.Names(0)}))(t)
		node := cluster.Node("nifi-0")
		node.Configure(func(config *nifitest.NodeConfig) { config.Identity = shared })
		if err := node.Start(); err != nil {
			t.Fatal(err)
		}
		time.Sleep(10 * time.Minute)
		cluster.Grant(shared, nifi.ResourceProxy, nifi.Write)
		wantError(t, authorizer.Dismiss(must(cluster.Client())(t))(t.Context(), shared), authorizer.ErrLockOut, "no user would keep it")
	})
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
