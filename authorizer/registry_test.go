package authorizer_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/nifi"
)

// registryWorld has the files that NiFi Registry seeds for its administrator.
func registryWorld(t *testing.T) *world {
	t.Helper()
	var policies string
	for _, resource := range []string{"/tenants", "/policies", "/buckets", "/actuator", "/swagger", "/proxy"} {
		for _, action := range []string{"R", "W", "D"} {
			policies += fmt.Sprintf(`<policy identifier="%s%s" resource=%[1]q action=%[2]q><user identifier="a"/></policy>`, resource, action)
		}
	}
	dir := t.TempDir()
	for name, content := range map[string]string{
		usersFile:    `<tenants><groups/><users><user identifier="a" identity="admin"/></users></tenants>`,
		policiesFile: "<authorizations><policies>" + policies + "</policies></authorizations>",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return &world{T: t, store: must(authorizer.OpenFiles(filepath.Join(dir, usersFile), filepath.Join(dir, policiesFile)))(t), names: strings.NewReplacer()}
}

func TestRegistryFiles(t *testing.T) {
	t.Parallel()
	w := registryWorld(t)
	const spec = "users: [{identity: alice, grants: [{resource: /buckets/b1, action: D}]}]"
	w.wantText(w.apply(spec).Plan.String(), `
		+ user "alice"
		+ policy to delete /buckets/b1
		+ user "alice" may delete /buckets/b1`)
	w.wantText(w.apply(spec).Plan.String(), "no changes")

	who := must(authorizer.WhoCan(t.Context(), w.store, authorizer.Grant{Resource: "/buckets/b1", Action: "delete"}))(t)
	w.wantText(fmt.Sprint(who), `[user "admin" may delete /buckets/b1, by the policy to delete /buckets user "alice" may delete /buckets/b1]`)
	w.wantText(fmt.Sprint(must(authorizer.WhatCan(t.Context(), w.store, "alice"))(t)), `[user "alice" may delete /buckets/b1]`)
	if findings := must(authorizer.Audit(t.Context(), w.store, authorizer.AuditOptions{}))(t); len(findings) > 0 {
		t.Errorf("the audit found %v", findings)
	}

	exported, notes, err := authorizer.Export(t.Context(), w.store)
	if err != nil || len(notes) > 0 {
		t.Fatal(notes, err)
	}
	dir := t.TempDir()
	fresh := must(authorizer.OpenFiles(filepath.Join(dir, usersFile), filepath.Join(dir, policiesFile)))(t)
	must(authorizer.Reconcile(t.Context(), fresh, exported, authorizer.Options{}))(t)
	if got := must(authorizer.TakeSnapshot(t.Context(), fresh))(t).Info().Policies; got != 19 {
		t.Errorf("the export gave new files %d policies, want 19", got)
	}
	w.wantText(w.apply("remove: {grants: [{user: alice, resource: /buckets/b1, action: delete}]}").Plan.String(), `- user "alice" may delete /buckets/b1`)
}

func TestWhatIsMeantForTheOtherProductIsRefused(t *testing.T) {
	t.Parallel()
	w := registryWorld(t)
	_, err := w.reconcile("users: [{identity: admin, roles: [admin], exactGrants: true}]")
	wantError(t, err, authorizer.ErrInvalidSpec, "users[0].roles[0]", "NiFi Registry")
	_, err = w.reconcile("groups: [{name: g, grants: [{resource: /flow, action: read}]}]")
	wantError(t, err, authorizer.ErrInvalidSpec, "read /flow means something only to NiFi,")

	onBothStores(t, func(w *world) {
		for _, grant := range []authorizer.Grant{{Resource: "/buckets", Action: "read"}, {Resource: "/tenants", Action: "delete"}, {Resource: "/proxy", Action: "read"}} {
			_, err := w.reconcile(fmt.Sprintf("users: [{identity: a, grants: [{resource: %s, action: %s}]}]", grant.Resource, grant.Action))
			wantError(w, err, authorizer.ErrInvalidSpec, "only to NiFi Registry")
			_, err = authorizer.WhoCan(w.Context(), w.store, grant)
			wantError(w, err, nifi.ErrInvalid, "only to NiFi Registry")
		}
	})
}
