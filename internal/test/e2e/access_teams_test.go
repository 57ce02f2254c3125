//go:build realnifi

package e2e

import (
	"crypto/x509/pkix"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/internal/test/testcluster"
)

// twoTeamsSpec has the three jobs of the team Ours, and a developer of Theirs.
// Each WHO(name) stands for the keys that say who is in the group.
const twoTeamsSpec = `
groups:
  - {name: team-viewer, WHO(viewer) bindings: [{role: viewer, path: [Teams, Ours], parameterContexts: [team-ours]}]}
  - {name: team-operator, WHO(operator) bindings: [{role: operator, path: [Teams, Ours], parameterContexts: [team-ours]}]}
  - {name: team-developer, WHO(developer) bindings: [{role: developer, path: [Teams, Ours], parameterContexts: [team-ours]}]}
  - {name: team-neighbour, WHO(neighbour) bindings: [{role: developer, path: [Teams, Theirs], parameterContexts: [team-theirs]}]}
` + twoTeamsOwn

const twoTeamsOwn = `owns: {users: ["CN=team-*"], groups: ["team-*"], paths: [[Teams]]}`

var teamPeople = []string{"viewer", "operator", "developer", "neighbour"}

// twoTeamsWith fills in twoTeamsSpec. In who, NAME stands for the person.
func twoTeamsWith(who string) string {
	spec := twoTeamsSpec
	for _, name := range teamPeople {
		spec = strings.ReplaceAll(spec, "WHO("+name+")", strings.ReplaceAll(who, "NAME", name))
	}
	return spec
}

// twoTeams are the process groups and contexts of twoTeamsSpec, and its people by their names.
type twoTeams struct {
	*testcluster.Cluster
	t            *testing.T
	canvas       testcluster.Canvas
	ours, theirs *teamFlow
	people       map[string]teammate
}

// newTwoTeams does what an administrator would. Both contexts inherit from a third.
func newTwoTeams(t *testing.T, c *testcluster.Cluster, logIn func(name string) teammate) *twoTeams {
	t.Helper()
	teams := &twoTeams{Cluster: c, t: t, canvas: c.NewCanvas(t, "", "Teams"), people: map[string]teammate{}}
	base := postEntity(t, c, "/parameter-contexts", `{"name":"team-base"}`)
	newFlow := func(name string) *teamFlow {
		context := postEntity(t, c, "/parameter-contexts", fmt.Sprintf(`{"name":"team-%s","parameters":[{"parameter":{"name":"size","sensitive":false,"value":"1 B"}}],
			"inheritedParameterContexts":[{"id":%[2]q,"component":{"id":%[2]q}}]}`, strings.ToLower(name), base))
		return &teamFlow{group: teams.canvas.Child(name, nil).ID, context: context, witness: sendingWith(t, c, c.Admin)}
	}
	teams.ours, teams.theirs = newFlow("Ours"), newFlow("Theirs")
	for _, name := range teamPeople {
		teams.people[name] = logIn(name)
	}
	return teams
}

func sendingWith(t *testing.T, c *testcluster.Cluster, who *testcluster.Credential) teammate {
	node := c.Coordinator(t)
	if followers := c.Followers(t); len(followers) > 0 {
		node = followers[0] // which passes requests on, and so needs /data itself
	}
	return func(method, path, body string) (int, string) { return node.DoAs(t, who, method, path, body) }
}

// byCertificate logs people in as CN=team-NAME.
func byCertificate(t *testing.T, c *testcluster.Cluster) func(name string) teammate {
	return func(name string) teammate {
		return sendingWith(t, c, c.Issue(t, pkix.Name{CommonName: "team-" + name}))
	}
}

// wantJobs has each developer build a flow, and then everybody try every job in both teams.
func (teams *twoTeams) wantJobs() {
	t := teams.t
	t.Helper()
	for f, developer := range map[*teamFlow]teammate{teams.ours: teams.people["developer"], teams.theirs: teams.people["neighbour"]} {
		if err := errors.Join(f.build(developer), f.startAndStop(developer)); err != nil {
			t.Fatal(err)
		}
		// Only once the events are indexed does a search that finds none show a refusal.
		for end := time.Now().Add(jobPatience); f.searchProvenance(developer) != nil; time.Sleep(jobPause) {
			if time.Now().After(end) {
				t.Fatal(f.searchProvenance(developer))
			}
		}
	}
	for _, job := range teamJobs {
		for _, role := range teamRoles {
			job.want(t, job.isFor(role), teams.ours, teams.people[string(role)], "the "+string(role))
			job.want(t, false, teams.theirs, teams.people[string(role)], "the "+string(role)+" in the other team")
		}
		job.want(t, false, teams.ours, teams.people["neighbour"], "the other team's developer")
	}
}

func (teams *twoTeams) reconcileWith(text string, opts authorizer.Options) (authorizer.Result, error) {
	teams.t.Helper()
	spec, err := authorizer.ParseSpec([]byte(text))
	if err != nil {
		teams.t.Fatal(err)
	}
	store := authorizer.Live(clientOver(teams.t, teams.Cluster, teams.HTTPClient(teams.Admin)))
	return authorizer.Reconcile(teams.t.Context(), store, spec, opts)
}

func (teams *twoTeams) reconcile(text string) authorizer.Result {
	teams.t.Helper()
	result, err := teams.reconcileWith(text, authorizer.Options{})
	if err != nil || !result.Complete() {
		teams.t.Fatalf("%v\n%s", err, result)
	}
	return result
}

// wantEveryGrantNeeded takes each grant that a role's group was given away in turn.
func (teams *twoTeams) wantEveryGrantNeeded(given []authorizer.Change) {
	t, tried := teams.t, map[authorizer.Role]int{}
	for _, change := range given {
		role := authorizer.Role(strings.TrimPrefix(change.Group, "team-"))
		if change.Kind != authorizer.ChangeAddGrant || !slices.Contains(teamRoles, role) {
			continue
		}
		tried[role]++
		grant := fmt.Sprintf("resource: %s, action: %s", change.Resource, change.Action)
		teams.reconcile(fmt.Sprintf("remove: {grants: [{group: %s, %s}]}", change.Group, grant))
		var err error
		failed := slices.IndexFunc(teamJobs, func(job teamJob) bool {
			if job.isFor(role) {
				err = job.do(teams.ours, teams.people[string(role)])
			}
			return err != nil
		})
		if !errors.Is(err, errRefused) {
			t.Fatalf("without its grant (%s), no job of the %s is refused: %v", change, role, err)
		}
		t.Logf("without %s: cannot %s", change, teamJobs[failed].name)
		teams.reconcile(fmt.Sprintf("groups: [{name: %s, grants: [{%s}]}]", change.Group, grant))
		teamJobs[failed].want(t, true, teams.ours, teams.people[string(role)], "with the grant back")
	}
	if got := fmt.Sprint(tried); got != "map[developer:10 operator:5 viewer:4]" {
		t.Errorf("tried %s", got)
	}
}

const teamUsers = `
users:
  - {identity: CN=team-viewer}
  - {identity: CN=team-operator}
  - {identity: CN=team-developer}
  - {identity: CN=team-neighbour}
`

const teamNewcomers = `
  - {identity: CN=team-late-admin, bindings: [{role: admin, path: []}]}
  - identity: CN=team-guest
    grants:
      - {resource: /processors, path: [Teams, Ours, Pipeline], name: Source, action: read}
      - {resource: /data-transfer/input-ports, path: [Teams], name: from-edge, action: write}
`

func TestAccessOfTeams(t *testing.T) {
	c := testcluster.LivedIn(t)
	logIn := byCertificate(t, c)
	teams := newTwoTeams(t, c, logIn)
	groups := twoTeamsWith("members: [CN=team-NAME],")
	given := teams.reconcile(teamUsers + groups).Changes
	teams.wantJobs()
	teams.wantEveryGrantNeeded(given)

	t.Log("an administrator who comes later reaches every team, and a guest one component by its name")
	teams.canvas.InputPort("from-edge", true)
	all := teamUsers + teamNewcomers + groups
	wantOutput(t, reconcileOn(t, c, 0, all), "(Teams > Ours > Pipeline > Source)", "(Teams > from-edge)")
	lateAdmin, guest := logIn("late-admin"), logIn("guest")
	for _, f := range []*teamFlow{teams.ours, teams.theirs} {
		if err := errors.Join(f.readSettings(lateAdmin), f.startAndStop(lateAdmin), f.downloadContent(lateAdmin)); err != nil {
			t.Errorf("the late administrator: %v", err)
		}
	}
	if named, other := teams.ours.readSettings(guest), teams.theirs.readSettings(guest); named != nil || !errors.Is(other, errRefused) {
		t.Errorf("the guest got %v and %v", named, other)
	}
	wantOutput(t, reconcileOn(t, c, 0, all, "-check"), "no changes")
	if onFiles := runExample(t, "reconcile", "-home", c.Nodes[0].Home, "-check", "-spec", specFile(t, all)); !strings.HasPrefix(onFiles.stdout, "no changes\n") {
		t.Errorf("the files plan otherwise: %+v", onFiles)
	}

	t.Log("a policy that was narrowed by hand is not opened, and deleted lines revoke")
	c.Grant(t, testcluster.AdminIdentity, "read", "/processors/"+teams.theirs.processor)
	wantOutput(t, reconcileOn(t, c, 3, all), "it is narrower than")
	reconcileOn(t, c, 0, "remove: {policies: [{resource: /processors, path: [Teams, Theirs, Pipeline], name: Source, action: read}]}")
	if _, err := teams.reconcileWith(twoTeamsOwn, authorizer.Options{}); !errors.Is(err, authorizer.ErrTooManyRemovals) {
		t.Errorf("a spec without its teams: %v", err)
	}
	if err := teams.theirs.readSettings(teams.people["neighbour"]); err != nil {
		t.Error(err)
	}
	if _, err := teams.reconcileWith(twoTeamsOwn, authorizer.Options{MaxRemovals: 100}); err != nil {
		t.Fatal(err)
	}
	if err := teams.theirs.readSettings(teams.people["neighbour"]); !errors.Is(err, errRefused) {
		t.Errorf("the deleted developer got %v", err)
	}
	if stored := storedAccess(t, c.Nodes[0]); strings.Contains(stored, teams.ours.group) || strings.Contains(stored, "team-") {
		t.Errorf("something of the teams is left:\n%s", stored)
	}
	teams.canvas.Delete()
}

// addTeamsTo must come before NiFi's start, which saves the wait for a sync.
func addTeamsTo(t *testing.T, ldap *testcluster.Directory) {
	t.Helper()
	for _, name := range teamPeople {
		ldap.AddUser(t, "CN=team-"+name)
		ldap.AddGroup(t, "team-"+name, "CN=team-"+name)
	}
}

func wantTeamsFromLDAP(t *testing.T, c *testcluster.Cluster, ldap *testcluster.Directory) {
	teams, spec := newTwoTeams(t, c, byCertificate(t, c)), twoTeamsWith("external: true,")
	teams.reconcile(spec)
	teams.wantJobs()

	t.Log("a renamed group takes over even the grants that the spec does not name")
	teams.reconcile("groups: [{name: team-viewer, external: true, grants: [{resource: /counters, action: read}]}]")
	ldap.AddGroup(t, "watchers", "CN=team-viewer")
	ldap.DeleteGroup(t, "team-viewer")
	c.WaitTenant(t, "team-viewer", false)
	viewer := teams.people["viewer"]
	if err := teams.ours.readSettings(viewer); !errors.Is(err, errRefused) {
		t.Errorf("after the rename in LDAP: %v", err)
	}
	spec = strings.Replace(spec, "name: team-viewer,", "name: watchers, renamedFrom: team-viewer,", 1)
	teams.reconcile(spec)
	if err := errors.Join(teams.ours.readSettings(viewer), viewer.call(http.MethodGet, "/counters", "", nil)); err != nil {
		t.Error(err)
	}
	if again := teams.reconcile(spec); len(again.Changes) > 0 {
		t.Errorf("a second run did:\n%s", again)
	}
}

// wantTeamsFromClaims has people whom NiFi does not know, in groups without members.
func wantTeamsFromClaims(t *testing.T, c *testcluster.Cluster) {
	teams := newTwoTeams(t, c, func(name string) teammate {
		token := c.OIDC.Token(t, name+"@example.com", "team-"+name)
		return func(method, path, body string) (int, string) { return c.DoWithToken(t, token, method, path, body) }
	})
	teams.reconcile(twoTeamsWith(""))
	teams.wantJobs()
}
