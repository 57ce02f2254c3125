//go:build realnifi

package e2e

import (
	"crypto/x509/pkix"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/internal/test/testcluster"
	"github.com/nifikit/nifikit/nifi"
)

func specFile(t *testing.T, spec string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "spec.yaml")
	if err := os.WriteFile(file, []byte(spec), 0o600); err != nil {
		t.Fatal(err)
	}
	return file
}

// wantLockOuts checks that reconcile refuses each spec as it stands, and with enough further names to be read from the lists.
func wantLockOuts(t *testing.T, c *testcluster.Cluster, caller *testcluster.Credential, reasons map[string]string) {
	t.Helper()
	before := storedAccess(t, c.Nodes[0])
	for spec, reason := range reasons {
		for _, padding := range []string{"", "\nusers: [{identity: guard-1}, {identity: guard-2}, {identity: guard-3}, {identity: guard-4}]"} {
			if padding != "" && strings.HasPrefix(spec, "users:") {
				continue
			}
			got := runExample(t, "reconcile", append(c.FlagsAs(caller), "-spec", specFile(t, spec+padding))...)
			if got.status != 3 || !strings.Contains(got.stderr, reason) || storedAccess(t, c.Nodes[0]) != before {
				t.Fatalf("%s: want a refusal with %q and nothing changed, got %+v", spec+padding, reason, got)
			}
		}
	}
}

func TestGuardKeepsRightsThatComeThroughGroups(t *testing.T) {
	c := testcluster.LivedIn(t)
	const caller, node = `the caller, user "CN=admin"`, `would lose write /proxy`
	admins, nodes := testcluster.AdminGroup, testcluster.NodeGroup
	wantLockOuts(t, c, c.Admin, map[string]string{
		`remove: {users: [CN=admin]}`:                                                     caller,
		`users: [{identity: CN=boss, renamedFrom: CN=admin}]`:                             caller,
		`remove: {groups: [` + admins + `]}`:                                              caller,
		`remove: {members: [{group: ` + admins + `, users: [CN=admin]}]}`:                 caller,
		`groups: [{name: ` + admins + `, exactMembers: true}]`:                            caller,
		`groups: [{name: ` + admins + `, exactGrants: true}]`:                             caller,
		`remove: {grants: [{group: ` + admins + `, resource: /policies, action: write}]}`: caller,
		`exclusive: [{resource: /tenants, action: read}]`:                                 caller,
		`remove: {users: [CN=node2]}`:                                                     node,
		`users: [{identity: node2, renamedFrom: CN=node2}]`:                               node,
		`remove: {groups: [` + nodes + `]}`:                                               node,
		`remove: {members: [{group: ` + nodes + `, users: [CN=node3]}]}`:                  node,
		`remove: {grants: [{group: ` + nodes + `, resource: /proxy, action: write}]}`:     node,
		`exclusive: [{resource: /proxy, action: write}]`:                                  node,
	})
}

func TestGuardKeepsDirectRights(t *testing.T) {
	c := testcluster.LivedIn(t)
	reconcileOn(t, c, 0, `users: [{identity: CN=guard-deputy, roles: [admin]}, {identity: CN=guard-node, roles: [node]}]`)
	const caller = `the caller, user "CN=guard-deputy"`
	wantLockOuts(t, c, c.Issue(t, pkix.Name{CommonName: "guard-deputy"}), map[string]string{
		`remove: {users: [CN=guard-deputy]}`:                                              caller,
		`remove: {grants: [{user: CN=guard-deputy, resource: /policies, action: write}]}`: caller,
		`remove: {grants: [{user: CN=guard-node, resource: /proxy, action: write}]}`:      "would lose write /proxy",
	})

	reconcileOn(t, c, 3, `remove: {users: [CN=guard-node, CN=admin]}`, "-allow-proxy-loss", "CN=guard-node")
	reconcileOn(t, c, 0, `remove: {users: [CN=guard-node, CN=guard-deputy]}`, "-allow-proxy-loss", "CN=guard-node")
	if strings.Contains(storedAccess(t, c.Nodes[0]), "guard-") {
		t.Error("the node or the deputy is still stored")
	}
}

func clientOver(t *testing.T, c *testcluster.Cluster, transport *http.Client) *nifi.Client {
	t.Helper()
	client, err := nifi.NewClient(c.URLs(), nifi.WithHTTPClient(transport))
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func TestDismissUndoesAdmit(t *testing.T) {
	c := testcluster.LivedIn(t)
	client := clientOver(t, c, c.HTTPClient(c.Admin))
	before := storedAccess(t, c.Nodes[0])
	if err := authorizer.Admit(client)(t.Context(), "CN=guard-spare"); err != nil {
		t.Fatal(err)
	}
	spare, err := client.FindUser(t.Context(), "CN=guard-spare")
	if err != nil || len(spare.Policies) == 0 {
		t.Fatalf("the admitted node is %+v, %v", spare, err)
	}
	for range 2 {
		if err := authorizer.Dismiss(client)(t.Context(), "CN=guard-spare"); err != nil {
			t.Fatal(err)
		}
	}
	// NiFi may write the same entries in another order.
	if after := storedAccess(t, c.Nodes[0]); strings.Contains(after, spare.ID) || len(after) != len(before) {
		t.Errorf("the files were\n%s\nand are\n%s", before, after)
	}
}

// claiming speaks through a proxy for a user whose login names a group, which NiFi treats as a token's claim.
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

func TestGuardKeepsAGroupThatOnlyTheLoginNames(t *testing.T) {
	c := testcluster.LivedIn(t)
	reconcileOn(t, c, 0, `
users: [{identity: CN=guard-gateway, roles: [admin], grants: [{resource: /proxy, action: write}]}]
groups: [{name: sso-admins, roles: [admin]}]`)
	gateway := c.HTTPClient(c.Issue(t, pkix.Name{CommonName: "guard-gateway"}))
	store := authorizer.Live(clientOver(t, c, &http.Client{Transport: claiming{gateway.Transport, "sso@example.com", "sso-admins"}}))
	reconcile := func(text string) error {
		spec, err := authorizer.ParseSpec([]byte(text))
		if err == nil {
			_, err = authorizer.Reconcile(t.Context(), store, spec, authorizer.Options{})
		}
		return err
	}
	for _, spec := range []string{
		`remove: {groups: [sso-admins]}`,
		`groups: [{name: renamed-admins, renamedFrom: sso-admins}]`,
		`remove: {grants: [{group: sso-admins, resource: /tenants, action: write}]}`,
	} {
		if err := reconcile(spec); !errors.Is(err, authorizer.ErrLockOut) || !strings.Contains(fmt.Sprint(err), "only through that group") {
			t.Errorf("%s: got %v, want a lock-out", spec, err)
		}
	}
	if err := reconcile(`{users: [{identity: sso@example.com, roles: [admin]}], remove: {groups: [sso-admins]}}`); err != nil {
		t.Errorf("moving the rights to the user: %v", err)
	}
	reconcileOn(t, c, 0, `remove: {users: [sso@example.com, CN=guard-gateway]}`, "-allow-proxy-loss", "CN=guard-gateway")
}
