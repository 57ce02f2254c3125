//go:build realnifi

package e2e

import (
	"crypto/x509/pkix"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/internal/test/testcluster"
	"github.com/nifikit/nifikit/nifi"
)

// runOn runs a program as the admin, and checks its exit status.
func runOn(t *testing.T, c *testcluster.Cluster, status int, program string, args ...string) outcome {
	t.Helper()
	got := runExample(t, program, append(c.Flags(), args...)...)
	if got.status != status {
		t.Fatalf("%s %q exited %d, want %d:\n%s%s", program, args, got.status, status, got.stdout, got.stderr)
	}
	return got
}

// reconcileOn runs reconcile with a spec given as text.
func reconcileOn(t *testing.T, c *testcluster.Cluster, status int, spec string, args ...string) outcome {
	t.Helper()
	file := filepath.Join(t.TempDir(), "spec.yaml")
	if err := os.WriteFile(file, []byte(spec), 0o600); err != nil {
		t.Fatal(err)
	}
	return runOn(t, c, status, "reconcile", append(args, "-spec", file)...)
}

func wantAnswer(t *testing.T, c *testcluster.Cluster, who *testcluster.Credential, path string, want int) {
	t.Helper()
	if status, body := c.DoAs(t, who, http.MethodGet, path, ""); status != want {
		t.Errorf("GET %s as %s: status %d, want %d: %.200s", path, who.Certificate.Leaf.Subject, status, want, body)
	}
}

// storedAccess returns a node's two files as they are on its disk.
func storedAccess(t *testing.T, node *testcluster.Node) (files string) {
	t.Helper()
	for _, name := range []string{"users.xml", "authorizations.xml"} {
		data, err := os.ReadFile(filepath.Join(node.Home, "conf", name))
		if err != nil {
			t.Fatal(err)
		}
		files += string(data)
	}
	return files
}

func TestAccessGrantTurns403Into200(t *testing.T) {
	c := testcluster.LivedIn(t)
	const spec = `
users: [{identity: "CN=Zoë <&>, OU=access"}]
groups:
  - name: access-counters
    members: ["CN=Zoë <&>, OU=access"]
    grants: [{resource: /counters, action: read}]
`
	zoe := c.Issue(t, pkix.Name{CommonName: "Zoë", OrganizationalUnit: []string{"access"}})
	plain := strings.ReplaceAll(spec, " <&>", "")
	wantAnswer(t, c, zoe, "/counters", http.StatusForbidden)
	reconcileOn(t, c, 0, spec)
	wantAnswer(t, c, zoe, "/counters", http.StatusForbidden)
	reconcileOn(t, c, 4, plain, "-check")
	reconcileOn(t, c, 0, plain)
	for _, node := range c.Nodes {
		if status, body := node.DoAs(t, zoe, http.MethodGet, "/counters", ""); status != http.StatusOK {
			t.Errorf("%s answers %d: %s", node, status, body)
		}
	}

	before := storedAccess(t, c.Nodes[0])
	if again := reconcileOn(t, c, 0, plain); again.stdout != "no changes\n" || storedAccess(t, c.Nodes[0]) != before {
		t.Errorf("the second run changed something:\n%s", again.stdout)
	}

	reconcileOn(t, c, 0, `users: [{identity: "CN=Zoe, OU=access", renamedFrom: "CN=Zoë, OU=access"}]
groups: [{name: access-renamed, renamedFrom: access-counters, members: ["CN=Zoe, OU=access"], exactMembers: true}]
remove: {users: ["CN=Zoë <&>, OU=access", never-existed]}`)
	renamed := c.Issue(t, pkix.Name{CommonName: "Zoe", OrganizationalUnit: []string{"access"}})
	wantAnswer(t, c, zoe, "/counters", http.StatusForbidden)
	wantAnswer(t, c, renamed, "/counters", http.StatusOK)
	reconcileOn(t, c, 0, `groups: [{name: access-renamed, exactGrants: true}]`)
	wantAnswer(t, c, renamed, "/counters", http.StatusForbidden)
}

const financeSpec = `
users:
  - {identity: CN=access-reader, roles: [reader]}
  - {identity: CN=access-analyst}
  - {identity: CN=access-nobody}
  - identity: CN=access-steward
    grants: [{resource: /policies/process-groups/root, path: [access-finance], action: read}]
groups:
  - name: access-analysts
    members: [CN=access-analyst]
    grants:
      - {resource: /process-groups/root, path: [access-finance, payments], action: read}
      - {resource: /process-groups/root, path: [access-finance, payments], action: write}
`

const payrollSpec = `
users:
  - identity: CN=admin
    grants: [&payroll {resource: /process-groups/root, path: [access-finance, payroll], action: read}]
  - {identity: CN=access-steward, grants: [*payroll]}
exclusive: [*payroll]
`

func TestAccessOnChildGroups(t *testing.T) {
	c := testcluster.LivedIn(t)
	root, finance := c.Group(t), c.Group(t, "access-finance")
	payments, payroll := c.Group(t, "access-finance", "payments"), c.Group(t, "access-finance", "payroll")
	cards := c.Group(t, "access-finance", "payments", "cards")
	users := map[string]*testcluster.Credential{testcluster.AdminIdentity: c.Admin}
	for _, name := range []string{"access-reader", "access-analyst", "access-steward", "access-nobody"} {
		users["CN="+name] = c.Issue(t, pkix.Name{CommonName: name})
	}
	reader, analyst := users["CN=access-reader"], users["CN=access-analyst"]

	_, parentBefore := c.Do(t, http.MethodGet, "/policies/write/process-groups/"+finance, "")
	reconcileOn(t, c, 0, financeSpec)
	_, parentAfter := c.Do(t, http.MethodGet, "/policies/write/process-groups/"+finance, "")
	if before, after := policyRevision(t, parentBefore), policyRevision(t, parentAfter); before != after {
		t.Errorf("the policy that the parent inherits went from %s to %s", before, after)
	}
	wantAnswer(t, c, analyst, "/process-groups/"+payments, http.StatusOK)
	wantAnswer(t, c, analyst, "/process-groups/"+finance, http.StatusForbidden)
	wantAnswer(t, c, c.Admin, "/process-groups/"+payments, http.StatusOK)
	wantAnswer(t, c, reader, "/process-groups/"+payments, http.StatusOK)

	wantAnswer(t, c, reader, "/process-groups/"+payroll, http.StatusOK)
	reconcileOn(t, c, 0, payrollSpec)
	wantAnswer(t, c, reader, "/process-groups/"+payroll, http.StatusForbidden)
	wantAnswer(t, c, users["CN=access-steward"], "/process-groups/"+payroll, http.StatusOK)
	reconcileOn(t, c, 0, financeSpec, "-check")
	reconcileOn(t, c, 0, payrollSpec, "-check")

	probes := []accessProbe{
		{nifi.ResourceFlow, nifi.Read, http.MethodGet, "/flow/status", ""},
		{nifi.ResourceController, nifi.Read, http.MethodGet, "/controller/config", ""},
		{nifi.ProcessGroup(root).Policies(), nifi.Read, http.MethodGet, "/policies/read/process-groups/" + root, ""},
		{nifi.ProcessGroup(payments).Policies(), nifi.Read, http.MethodGet, "/policies/read/process-groups/" + payments, ""},
	}
	for _, id := range []string{finance, payroll, cards} {
		probes = append(probes,
			accessProbe{nifi.ProcessGroup(id), nifi.Read, http.MethodGet, "/process-groups/" + id, ""},
			accessProbe{nifi.ProcessGroup(id), nifi.Write, http.MethodPost, "/process-groups/" + id + "/labels", `{"revision":{"version":0},"component":{}}`})
	}
	wantAuditToAgree(t, c, users, probes)
}

// policyRevision returns the id and version of a policy in NiFi's JSON.
func policyRevision(t *testing.T, body string) string {
	t.Helper()
	var policy struct {
		ID       string
		Revision struct{ Version int }
	}
	if err := json.Unmarshal([]byte(body), &policy); err != nil || policy.ID == "" {
		t.Fatalf("not a policy: %s", body)
	}
	return fmt.Sprint(policy)
}

// An accessProbe is a request that needs exactly one permission.
type accessProbe struct {
	resource           nifi.Resource
	action             nifi.Action
	method, path, body string
}

func auditedAccess(t *testing.T, got outcome) []authorizer.Access {
	t.Helper()
	var answer struct{ Access []authorizer.Access }
	if err := json.Unmarshal([]byte(got.stdout), &answer); err != nil {
		t.Fatalf("audit: %v in %+v", err, got)
	}
	return answer.Access
}

// wantAuditToAgree holds both questions of audit, on both stores, to NiFi's answers.
func wantAuditToAgree(t *testing.T, c *testcluster.Cluster, users map[string]*testcluster.Credential, probes []accessProbe) {
	t.Helper()
	abilities := map[string][]authorizer.Access{}
	for identity := range users {
		abilities[identity] = auditedAccess(t, runOn(t, c, 0, "audit", "-json", "-identity", identity))
	}
	verdicts := map[bool]int{}
	for _, probe := range probes {
		question := []string{"-json", "-resource", string(probe.resource), "-action", string(probe.action)}
		live := auditedAccess(t, runOn(t, c, 0, "audit", question...))
		files := auditedAccess(t, runExample(t, "audit", append(question, "-home", c.Nodes[0].Home)...))
		for identity, who := range users {
			status, body := c.DoAs(t, who, probe.method, probe.path, probe.body)
			allowed := status < http.StatusMultipleChoices
			if !allowed && status != http.StatusForbidden {
				t.Fatalf("%s %s: status %d: %s", probe.method, probe.path, status, body)
			}
			verdicts[allowed]++
			matches := func(a authorizer.Access) bool {
				return a.User == identity && a.Permission.Resource == probe.resource && a.Permission.Action == probe.action
			}
			for source, access := range map[string][]authorizer.Access{"who can, live": live, "who can, files": files, "what can": abilities[identity]} {
				if slices.ContainsFunc(access, matches) != allowed {
					t.Errorf("%s %s %s: NiFi answers %d, and audit (%s) disagrees", identity, probe.action, probe.resource, status, source)
				}
			}
		}
	}
	t.Logf("audit agreed on %d permissions and %d refusals", verdicts[true], verdicts[false])
}
