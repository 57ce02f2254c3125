//go:build realnifi

package e2e

import (
	"crypto/x509/pkix"
	"net/http"
	"strings"
	"testing"

	"github.com/nifikit/nifikit/internal/test/testcluster"
)

const besideLDAPSpec = `
users:
  - {identity: CN=dana, external: true}
  - {identity: CN=eve, external: true, grants: [{resource: /counters, action: read}]}
  - {identity: CN=finn, external: true}
  - {identity: CN=admin, grants: [&finance {resource: /process-groups/root, path: [Finance], action: read}]}
groups:
  - {name: data-eng, external: true, grants: [*finance]}
  - name: interns
    external: true
    grants: [{resource: /flow, action: read}, &sandbox {resource: /process-groups/root, path: [Sandbox], action: read}]
  - {name: monitors, external: false, members: [CN=eve], grants: [{resource: /system, action: read}]}
exclusive: [*finance, *sandbox]
`

func wantOutput(t *testing.T, got outcome, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got.stdout+got.stderr, part) {
			t.Errorf("the output lacks %q:\n%s%s", part, got.stdout, got.stderr)
		}
	}
}

// TestBesideLDAP is one test, since its cluster is its own and each step waits for NiFi to read the directory.
func TestBesideLDAP(t *testing.T) {
	ldap := testcluster.StartDirectory(t)
	for _, identity := range []string{"CN=dana", "CN=eve", "CN=finn"} {
		ldap.AddUser(t, identity)
	}
	ldap.AddGroup(t, "data-eng", "CN=dana")
	ldap.AddGroup(t, "interns", "CN=finn")
	addTeamsTo(t, ldap)
	c := testcluster.Start(t, testcluster.Options{Nodes: 1, Directory: ldap})
	node := c.Nodes[0]
	finance, sandbox := "/process-groups/"+c.Group(t, "Finance"), "/process-groups/"+c.Group(t, "Sandbox")
	c.Grant(t, testcluster.AdminIdentity, "read", "/resources")
	person := func(name string) *testcluster.Credential { return c.Issue(t, pkix.Name{CommonName: name}) }
	dana, eve, finn := person("dana"), person("eve"), person("finn")
	reconcileOn(t, c, 0, besideLDAPSpec)
	wantAnswer(t, c, finn, sandbox, http.StatusOK)

	t.Log("an export of the files revokes nothing that it could not name")
	exported := runExample(t, "export", "-home", node.Home)
	wantOutput(t, exported, "not listed as exclusive")
	wantOutput(t, reconcileOn(t, c, 0, exported.stdout), "no changes")
	wantAnswer(t, c, dana, finance, http.StatusOK)
	wantAnswer(t, c, finn, sandbox, http.StatusOK)

	t.Log("a user in LDAP loses her local memberships and grants")
	for _, path := range []string{"/counters", "/system-diagnostics"} {
		wantAnswer(t, c, eve, path, http.StatusOK)
	}
	reconcileOn(t, c, 0, `remove: {users: [CN=eve]}`)
	for _, path := range []string{"/counters", "/system-diagnostics"} {
		wantAnswer(t, c, eve, path, http.StatusForbidden)
	}
	wantOutput(t, reconcileOn(t, c, 3, `remove: {users: [CN=dana]}`), `keeps access through group "data-eng"`)

	t.Log("a group that has vanished loses its grants, and a local duplicate can be removed")
	wantOutput(t, reconcileOn(t, c, 0, `{users: [{identity: CN=gus}], groups: [{name: auditors, roles: [reader]}]}`),
		`group "auditors": it becomes a local group`, `user "CN=gus": it becomes a local user`)
	ldap.AddUser(t, "CN=gus")
	ldap.AddGroup(t, "auditors", "CN=dana")
	ldap.DeleteGroup(t, "interns")
	c.WaitTenant(t, "interns", false)
	wantOutput(t, runOn(t, c, 4, "audit", "-check"), `group "auditors" exists both locally and in another provider`)
	wantOutput(t, reconcileOn(t, c, 0, `remove: {users: [CN=gus], groups: [auditors, interns]}`), `- group "auditors"`, `- user "CN=gus"`, "may read "+sandbox)

	t.Log("the files end a grant in LDAP's name too, and NiFi starts without the duplicates")
	node.Stop(t)
	wantOutput(t, runExample(t, "reconcile", "-home", node.Home, "-spec", specFile(t, `remove: {groups: [data-eng]}`)), "may read "+finance, "wrote")
	ldap.AddGroup(t, "interns", "CN=finn")
	c.StartAll(t)
	c.WaitTenant(t, "interns", true)
	wantAnswer(t, c, finn, sandbox, http.StatusForbidden)
	wantAnswer(t, c, finn, "/flow/status", http.StatusForbidden)
	wantAnswer(t, c, dana, finance, http.StatusForbidden)
	wantAnswer(t, c, c.Admin, finance, http.StatusOK)

	t.Run("teams", func(t *testing.T) { wantTeamsFromLDAP(t, c, ldap) })
}
