//go:build realnifi

package e2e

import (
	"crypto/x509/pkix"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/nifikit/nifikit/internal/test/testcluster"
)

const exportedTeams = 20

// A teamSite is twenty teams on one NiFi. It is built and read with plain
// requests, so that nothing of the planner is taken on trust.
type teamSite struct {
	*testing.T
	c *testcluster.Cluster
	// resources maps a label that is the same on every site to a component's resource.
	resources map[string]string
}

type tenantRef struct {
	ID        string `json:"id"`
	Component *struct {
		Identity string `json:"identity"`
	} `json:"component,omitempty"`
}

func (s *teamSite) call(method, path string, component map[string]any, into any) (status int) {
	s.Helper()
	var body []byte
	if component != nil {
		body, _ = json.Marshal(map[string]any{"revision": map[string]int{"version": 0}, "component": component})
	}
	status, response := s.c.Do(s.T, method, path, string(body))
	if method == http.MethodGet && status == http.StatusNotFound {
		return status
	}
	if err := json.Unmarshal([]byte(response), into); err != nil || status >= http.StatusMultipleChoices {
		s.Fatalf("%s %s: status %d: %s", method, path, status, response)
	}
	return status
}

func (s *teamSite) create(path string, component map[string]any) (created tenantRef) {
	s.Helper()
	s.call(http.MethodPost, path, component, &created)
	return tenantRef{ID: created.ID}
}

// layOutTeams gives each team a process group and a context that inherits from a shared one.
func layOutTeams(t *testing.T, c *testcluster.Cluster) *teamSite {
	t.Helper()
	s := &teamSite{T: t, c: c, resources: map[string]string{}}
	top := c.NewCanvas(t, "", "export-teams")
	shared := s.create("/parameter-contexts", map[string]any{"name": "export-shared"}).ID
	s.resources["shared context"] = "/parameter-contexts/" + shared
	s.resources["service"] = "/controller-services/" + top.Create("controller-services", testcluster.Settings{
		"name": "TLS", "type": "org.apache.nifi.ssl.StandardSSLContextService",
	})
	for i := range exportedTeams {
		team := top.Child(fmt.Sprint("Team ", i), nil)
		s.resources[fmt.Sprint("group ", i)] = "/process-groups/" + team.ID
		s.resources[fmt.Sprint("context ", i)] = "/parameter-contexts/" + s.create("/parameter-contexts", map[string]any{
			"name":                       fmt.Sprint("export-team-", i),
			"inheritedParameterContexts": []any{map[string]any{"id": shared, "component": map[string]any{"id": shared}}},
		}).ID
		if i == 0 {
			s.resources["port"] = "/input-ports/" + team.InputPort("export-from-edge", true).ID
			s.resources["processor"] = "/processors/" + team.Create("processors", testcluster.Settings{
				"name": "Payroll", "type": "org.apache.nifi.processors.standard.LogAttribute",
			})
		}
	}
	return s
}

type governingPolicy struct {
	ID        string
	Revision  json.RawMessage
	Component struct {
		Resource          string
		Users, UserGroups []tenantRef
	}
}

// governing returns the policy that NiFi says decides, which may be inherited or, if there is none, empty.
func (s *teamSite) governing(action, resource string) (policy governingPolicy) {
	s.Helper()
	s.call(http.MethodGet, "/policies/"+action+resource, nil, &policy)
	return policy
}

// share adds groups to a policy as NiFi's own pages do: a new one copies the inherited members.
func (s *teamSite) share(action, resource string, groups ...tenantRef) {
	s.Helper()
	policy := s.governing(action, resource)
	component := map[string]any{"resource": resource, "action": action, "users": policy.Component.Users, "userGroups": append(policy.Component.UserGroups, groups...)}
	if policy.Component.Resource != resource {
		s.create("/policies", component)
		return
	}
	component["id"] = policy.ID
	body, _ := json.Marshal(map[string]any{"revision": policy.Revision, "component": component})
	if status, response := s.c.Do(s.T, http.MethodPut, "/policies/"+policy.ID, string(body)); status != http.StatusOK {
		s.Fatalf("share %s %s: status %d: %s", action, resource, status, response)
	}
}

func teamMember(team int, job string) string { return fmt.Sprintf("export-team-%d-%s", team, job) }

// grantByHand gives each team its three jobs, and makes exceptions that no role explains.
func (s *teamSite) grantByHand() {
	s.Helper()
	var everyone, developers []tenantRef
	for i := range exportedTeams {
		var jobs []tenantRef
		for _, job := range []string{"viewer", "operator", "developer"} {
			user := s.create("/tenants/users", map[string]any{"identity": "CN=" + teamMember(i, job)})
			jobs = append(jobs, s.create("/tenants/user-groups", map[string]any{"identity": teamMember(i, job) + "s", "users": []tenantRef{user}}))
		}
		group, context, operator, developer := s.resources[fmt.Sprint("group ", i)], s.resources[fmt.Sprint("context ", i)], jobs[1], jobs[2]
		everyone, developers = append(everyone, jobs...), append(developers, developer)
		s.share("read", group, jobs...)
		s.share("read", context, jobs...)
		s.share("write", "/operation"+group, operator)
		for _, resource := range []string{group, context, "/data" + group} {
			s.share("write", resource, developer)
		}
		s.share("read", "/data"+group, developer)
		s.share("read", "/provenance-data"+group, developer)
	}
	s.share("read", "/flow", everyone...)
	s.share("read", s.resources["shared context"], everyone...)
	s.share("read", "/provenance", developers...)
	s.share("read", s.resources["service"], developers...)
	s.share("write", "/data-transfer"+s.resources["port"], developers[1])
	s.create("/policies", map[string]any{"resource": "/data" + s.resources["processor"], "action": "read", "userGroups": everyone[:1]})
}

// effectiveAccess returns, by label, whom NiFi names for each permission, and
// what the people of two teams are told that they may do.
func (s *teamSite) effectiveAccess() map[string][]string {
	s.Helper()
	access := map[string][]string{}
	ask := func(label, action, aspect, resource string) {
		policy, names := s.governing(action, aspect+resource).Component, []string{}
		for _, member := range append(policy.Users, policy.UserGroups...) {
			names = append(names, member.Component.Identity)
		}
		slices.Sort(names)
		access[action+" "+aspect+" "+label] = names
	}
	ask("", "read", "/provenance", "")
	ask("port", "write", "/data-transfer", s.resources["port"])
	for label, resource := range s.resources {
		ask(label, "read", "", resource)
		ask(label, "write", "", resource)
		if !strings.Contains(label, "context") && label != "service" {
			ask(label, "read", "/data", resource)
			ask(label, "write", "/data", resource)
			ask(label, "read", "/provenance-data", resource)
			ask(label, "write", "/operation", resource)
		}
	}
	for _, name := range []string{teamMember(0, "viewer"), teamMember(0, "operator"), teamMember(0, "developer"), teamMember(19, "developer")} {
		who := s.c.Issue(s.T, pkix.Name{CommonName: name})
		for _, label := range []string{"group 0", "group 19", "context 0", "context 19", "service", "processor"} {
			var seen struct {
				Permissions, OperatePermissions struct{ CanRead, CanWrite bool }
			}
			status, body := s.c.DoAs(s.T, who, http.MethodGet, s.resources[label], "")
			_ = json.Unmarshal([]byte(body), &seen) // a refusal is not JSON
			access[name+" opens "+label] = []string{fmt.Sprint(status, seen)}
		}
	}
	return access
}

// exportTeams makes the teams on the source, and returns their compact export and their access.
func exportTeams(t *testing.T, source *testcluster.Cluster) (spec string, access map[string][]string) {
	t.Helper()
	site := layOutTeams(t, source)
	site.grantByHand()
	exported := runOn(t, source, 0, "export", "-compact")
	if id := regexp.MustCompile(`[0-9a-f]{8}-[0-9a-f]{4}-`).FindString(exported.stdout); id != "" || exported.stderr != "" {
		t.Errorf("the export is not portable:\n%s%s", exported.stdout, exported.stderr)
	}
	for _, role := range []string{"viewer", "operator", "developer"} {
		wantMentions(t, exported.stdout, exportedTeams, "{role: "+role+", path: [export-teams, ")
	}
	t.Logf("the compact export has %d lines", strings.Count(exported.stdout, "\n"))

	frozen := runOn(t, source, 0, "export", "-compact", "-owns")
	if !strings.Contains(frozen.stdout, "paths: [[]]") || frozen.stderr != "" {
		t.Errorf("the export does not own everything:\n%s%s", frozen.stdout, frozen.stderr)
	}
	reconcileOn(t, source, 0, frozen.stdout, "-check", "-complete")
	return exported.stdout, site.effectiveAccess()
}

// wantTeamsToFit applies the export to the shared cluster, and then takes the teams out again.
func wantTeamsToFit(t *testing.T, target *testcluster.Cluster, spec string, want map[string][]string) {
	t.Helper()
	site := layOutTeams(t, target)
	defer site.remove()
	reconcileOn(t, target, 0, spec, "-complete")
	got := site.effectiveAccess()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("access differs (-source +target):\n%s", diff)
	}
	own, other := got[teamMember(19, "developer")+" opens group 19"], got[teamMember(19, "developer")+" opens group 0"]
	if !strings.HasPrefix(own[0], "200 {{true true}") || !strings.HasPrefix(other[0], "403") {
		t.Errorf("a developer got %s for her own group, and %s for another", own, other)
	}
	t.Logf("compared %d answers", len(got))
}

// remove leaves only the canvas, which the next test's call of Shared deletes with its policies.
func (s *teamSite) remove() {
	s.Helper()
	for i := range exportedTeams + 1 {
		context, found := s.resources[fmt.Sprint("context ", i)]
		if !found { // it goes last, since the others inherit from it
			context = s.resources["shared context"]
		}
		var current struct{ Revision struct{ Version int } }
		s.call(http.MethodGet, context, nil, &current)
		s.call(http.MethodDelete, fmt.Sprintf("%s?version=%d", context, current.Revision.Version), nil, new(any))
	}
	reconcileOn(s.T, s.c, 0, `
owns: {users: ["CN=export-team-*"], groups: ["export-team-*"]}
remove: {policies: [{resource: /provenance, action: read}]}`, "-max-removals", "10000")
}
