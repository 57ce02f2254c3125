//go:build realnifi

package e2e

import (
	"crypto/x509/pkix"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/nifikit/nifikit/internal/test/testcluster"
	"github.com/nifikit/nifikit/nifi"
)

// postEntity posts a component, a user or a policy, and returns its id.
func postEntity(t *testing.T, c *testcluster.Cluster, path, component string) string {
	t.Helper()
	status, body := c.Do(t, http.MethodPost, path, `{"revision":{"version":0},"component":`+component+`}`)
	var made struct{ ID string }
	if err := json.Unmarshal([]byte(body), &made); err != nil {
		t.Fatalf("POST %s = %d %s", path, status, body)
	}
	return made.ID
}

func wantMentions(t *testing.T, output string, count int, part string) {
	t.Helper()
	if got := strings.Count(output, part); got != count {
		t.Errorf("%q occurs %d times, want %d:\n%s", part, got, count, output)
	}
}

func TestAccessOfOddNamesIsRemoved(t *testing.T) {
	c := testcluster.LivedIn(t)
	for _, name := range []string{"bob+ops@example.com", "Zoe\u0308 Odd", "tab\tname"} {
		id := postEntity(t, c, "/tenants/users", fmt.Sprintf(`{"identity":%q}`, name))
		wantMentions(t, storedAccess(t, c.Nodes[0]), 1, id)
		reconcileOn(t, c, 0, fmt.Sprintf("remove: {users: [%q]}", name))
		wantMentions(t, storedAccess(t, c.Nodes[0]), 0, id)
	}
}

func TestAccessBelowOperationControllerKeepsItsMembers(t *testing.T) {
	c := testcluster.LivedIn(t)
	components := map[string]string{
		"/reporting-tasks/":     postEntity(t, c, "/controller/reporting-tasks", `{"type":"org.apache.nifi.controller.MonitorMemory"}`),
		"/controller-services/": postEntity(t, c, "/controller/controller-services", `{"type":"org.apache.nifi.ssl.StandardSSLContextService"}`),
	}
	reconcileOn(t, c, 0, `users: [{identity: CN=oncall, grants: [{resource: /operation/controller, action: write}]}]`)
	for kind, id := range components {
		reconcileOn(t, c, 0, `users: [{identity: CN=deputy, grants: [{resource: /operation`+kind+id+`, action: write}]}]`)
		state := map[string]string{"/reporting-tasks/": "STOPPED", "/controller-services/": "DISABLED"}[kind]
		for name, allowed := range map[string]bool{"oncall": true, "deputy": true, "stranger": false} {
			who := c.Issue(t, pkix.Name{CommonName: name})
			// NiFi checks the permission before the revision, which is wrong on purpose.
			status, body := c.DoAs(t, who, http.MethodPut, kind+id+"/run-status", `{"revision":{"version":99},"state":"`+state+`"}`)
			if mayOperate := strings.Contains(body, "most up-to-date revision"); mayOperate != allowed {
				t.Errorf("%s operates %s%s: %d %s", name, kind, id, status, body)
			}
		}
	}
}

func TestAccessToMissingComponentsIsDeferredAndAudited(t *testing.T) {
	c := testcluster.LivedIn(t)
	const missing = "11111111-2222-3333-4444-555555555555"
	canvas := c.NewCanvas(t, c.Group(t, "Finance"), "Deferred")
	port := nifi.InputPort(canvas.InputPort("deferred-in", true).ID).DataTransfer()
	present := []nifi.Resource{port, nifi.Funnel(canvas.Funnel().ID).Operation(), nifi.ParameterContext(postEntity(t, c, "/parameter-contexts", `{"name":"deferred"}`))}
	absent := []nifi.Resource{
		nifi.ParameterContext(missing), nifi.InputPort(missing).DataTransfer(), nifi.ControllerService(missing), nifi.Processor(missing).Policies(),
		nifi.ReportingTask(missing).Operation(), nifi.RegistryClient(missing), nifi.Template(missing), nifi.ConnectorResource(missing),
	}
	var grants []string
	for _, resource := range slices.Concat(present, absent) {
		grants = append(grants, fmt.Sprintf("{resource: %s, action: write}", resource))
	}
	got := reconcileOn(t, c, 0, fmt.Sprintf("users: [{identity: latecomer, grants: [%[1]s]}]\nexclusive: [%[1]s]", strings.Join(grants, ", ")))
	wantMentions(t, got.stdout+got.stderr, len(absent), "its component is not in the flow")
	stored := storedAccess(t, c.Nodes[0])
	wantMentions(t, stored, 0, missing)
	for _, resource := range present {
		wantMentions(t, stored, 1, `"`+string(resource)+`"`)
	}

	user := postEntity(t, c, "/tenants/users", `{"identity":"dead-policy-holder"}`)
	// NiFi 1 cannot delete these policies. Without a member they no longer show in later tests.
	defer c.Do(t, http.MethodDelete, "/tenants/users/"+user+"?version=0", "")
	for _, resource := range absent[:5] {
		id := postEntity(t, c, "/policies", fmt.Sprintf(`{"resource":%q,"action":"write","users":[{"id":%q}]}`, resource, user))
		defer c.Do(t, http.MethodDelete, "/policies/"+id+"?version=0", "")
	}
	for _, audit := range []outcome{runOn(t, c, 0, "audit"), runExample(t, "audit", "-home", c.Nodes[0].Home)} {
		wantMentions(t, audit.stdout, 5, missing+" is unused")
	}
}

func TestAccessAnswersFollowOverridesAndInheritedContexts(t *testing.T) {
	c := testcluster.LivedIn(t)
	canvas := c.NewCanvas(t, c.Group(t, "Finance", "Reports"), "Overridden")
	processor := canvas.Processor(testcluster.Processor{Type: "LogAttribute"}).ID
	provider := postEntity(t, c, "/controller/parameter-providers", `{"type":"org.apache.nifi.parameter.EnvironmentVariableParameterProvider"}`)
	base := postEntity(t, c, "/parameter-contexts", fmt.Sprintf(
		`{"name":"answers-base","parameterProviderConfiguration":{"id":%[1]q,"component":{"parameterProviderId":%[1]q,"parameterGroupName":"env"}}}`, provider))
	own := postEntity(t, c, "/parameter-contexts", fmt.Sprintf(`{"name":"answers-own","inheritedParameterContexts":[{"id":%[1]q,"component":{"id":%[1]q}}]}`, base))

	reader := c.Issue(t, pkix.Name{CommonName: "reader"})
	for i, resource := range []nifi.Resource{nifi.Processor(processor).Data(), nifi.ParameterContext(own), nifi.ParameterContext(base), nifi.ParameterProvider(provider)} {
		reconcileOn(t, c, 0, fmt.Sprintf("users: [{identity: CN=reader, grants: [{resource: %s, action: read}]}]", resource))
		status, lines := http.StatusForbidden, 0
		if i == 3 {
			status, lines = http.StatusOK, 1
		}
		wantAnswer(t, c, reader, "/parameter-contexts/"+own, status)
		wantMentions(t, runOn(t, c, 0, "audit", "-resource", "/parameter-contexts/"+own, "-action", "read").stdout, lines, "CN=reader")
	}
	finance := runOn(t, c, 0, "audit", "-resource", "/data/process-groups/root", "-path", "Finance", "-action", "read")
	wantMentions(t, finance.stdout, 1, `user "CN=reader" may read /data/processors/`+processor)
}
