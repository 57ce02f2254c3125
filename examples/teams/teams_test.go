//go:build unix

// Package teams_test uses this folder as its README says: in a git repository,
// through the steps of its workflow, against a simulated cluster.
package teams_test

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/nifikit/nifikit/examples/internal/cli/clitest"
	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

// A company has a cluster, and a clone of a repository that started as this folder.
type company struct {
	*testing.T
	cluster          clitest.Cluster
	scratch, clone   string
	teamsID          string
	groups, contexts map[string]nifi.Resource // by the team's name
}

func (c *company) check(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

func newCompany(t *testing.T) *company {
	t.Helper()
	for _, program := range []string{"sh", "git"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skipf("the workflow needs %s on the PATH", program)
		}
	}
	c := &company{T: t, cluster: clitest.NewCluster(t, nifitest.Config{}), scratch: t.TempDir(), groups: map[string]nifi.Resource{}, contexts: map[string]nifi.Resource{}}
	c.clone = filepath.Join(c.scratch, "clone")
	if output, err := exec.CommandContext(t.Context(), "go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", c.scratch, "../nifikit").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	var err error
	c.teamsID, err = c.cluster.AddProcessGroup(c.cluster.RootGroupID(), "Teams")
	c.check(errors.Join(err, os.CopyFS(c.clone, os.DirFS("."))))
	for _, team := range []string{"Finance", "Logistics", "Marketing"} {
		c.addCanvas(team)
	}
	c.mustRun(true, c.cluster.Expand(`nifikit context set prod $CONNECTION && nifikit context use prod`))
	c.mustRun(false, `git init -q --bare ../origin && git init -q && git remote add origin ../origin && git add -A && git commit -qm Start`)
	c.wantJob("apply", "workflow_dispatch", 0)
	return c
}

func (c *company) addCanvas(team string) {
	group, groupErr := c.cluster.AddProcessGroup(c.teamsID, team)
	context, contextErr := c.cluster.AddComponent("", "parameter-contexts", strings.ToLower(team))
	c.check(errors.Join(groupErr, contextErr))
	c.groups[team], c.contexts[team] = nifi.ProcessGroup(group), nifi.ParameterContext(context)
}

// run runs a script in the clone. Only with reachesNiFi does nifikit have a context.
func (c *company) run(reachesNiFi bool, script string) (output string, status int) {
	cmd := exec.CommandContext(c.Context(), "sh", "-ec", script)
	cmd.Dir, cmd.Env = c.clone, []string{
		"PATH=" + c.scratch + ":" + os.Getenv("PATH"), "HOME=" + c.scratch, "GITHUB_STEP_SUMMARY=/dev/stdout",
		"GIT_AUTHOR_NAME=a", "GIT_AUTHOR_EMAIL=a@example.com", "GIT_COMMITTER_NAME=a", "GIT_COMMITTER_EMAIL=a@example.com",
	}
	if reachesNiFi {
		cmd.Env = append(cmd.Env, "NIFIKIT_CONFIG="+filepath.Join(c.scratch, "runner.yaml"))
	}
	data, _ := cmd.CombinedOutput()
	return string(data), cmd.ProcessState.ExitCode()
}

func (c *company) mustRun(reachesNiFi bool, script string) {
	c.Helper()
	if output, status := c.run(reachesNiFi, script); status != 0 {
		c.Fatalf("%s exited %d:\n%s", script, status, output)
	}
}

// wantJob runs a job's steps for an event, and checks the first failure's status and the output.
func (c *company) wantJob(job, event string, wantStatus int, want ...string) {
	c.Helper()
	var workflow struct {
		Jobs map[string]struct{ Steps []struct{ If, Run string } }
	}
	data, err := os.ReadFile(".github/workflows/access.yaml")
	c.check(errors.Join(err, yaml.Unmarshal(data, &workflow)))
	log, failure := "", 0
	for _, step := range workflow.Jobs[job].Steps {
		isDue := step.If == "" || step.If == "github.event_name == '"+event+"'"
		runs := step.If == "always()" || isDue && failure == 0
		if runs && !strings.HasPrefix(step.Run, "go install ") {
			output, status := c.run(job == "apply", step.Run)
			log, failure = log+output, cmp.Or(failure, status)
		}
	}
	if failure != wantStatus {
		c.Fatalf("%s exited %d, want %d:\n%s", job, failure, wantStatus, log)
	}
	for _, text := range want {
		if !strings.Contains(log, text) {
			c.Errorf("%s: %q is missing from\n%s", job, text, log)
		}
	}
}

// propose commits the edits with their plan's digest, as an author does.
func (c *company) propose() {
	c.Helper()
	c.mustRun(false, "sh ci/plan.sh && git add -A && git commit -qm Change")
}

func (c *company) edit(file, old, replacement string) {
	c.Helper()
	path := filepath.Join(c.clone, "access", "teams", file)
	data, err := os.ReadFile(path)
	c.check(errors.Join(err, os.WriteFile(path, []byte(strings.Replace(string(data), old, replacement, 1)), 0o600)))
}

func (c *company) wantAccess(want bool, user string, action nifi.Action, resource nifi.Resource) {
	c.Helper()
	if got := c.cluster.Allowed(user+"@example.com", resource, action); got != want {
		c.Errorf("may %s %s %s: got %t", user, action, resource, got)
	}
}

func TestFromPullRequestToCluster(t *testing.T) {
	t.Parallel()
	c := newCompany(t)
	finance, marketing := c.groups["Finance"], c.groups["Marketing"]

	c.wantJob("plan", "pull_request", 1, "plan.digest")
	c.propose()
	c.wantJob("plan", "pull_request", 0, "finance-developers")
	c.wantAccess(false, "carol", nifi.Read, finance)
	c.wantJob("apply", "push", 0)
	c.wantAccess(true, "carol", nifi.Read, finance.Data())
	c.wantAccess(true, "alice", nifi.Read, c.groups["Logistics"])

	t.Log("a mistake, and a grant on another team's data, fail the pull request")
	c.edit("marketing.yaml", "role: viewer", "role: veiwer")
	c.wantJob("plan", "pull_request", 1, "access/teams/marketing.yaml:3: ")
	c.edit("marketing.yaml", "role: veiwer, path: [Teams, Marketing]", "role: developer, path: [Teams, Finance]")
	c.wantJob("plan", "pull_request", 3, "frank@example.com", "access/teams/finance.yaml:7")
	c.mustRun(false, "git checkout -q access")

	t.Log("what was not approved is not applied")
	c.edit("finance.yaml", "members: [carol@example.com]", "members: [bob@example.com]")
	c.propose()
	c.cluster.Grant("ivan@example.com", finance, nifi.Read)
	c.wantJob("apply", "push", 3, "not the approved one")
	c.wantAccess(true, "carol", nifi.Write, finance)
	c.propose()
	c.wantJob("plan", "pull_request", 0, "ivan@example.com")
	c.wantJob("apply", "push", 0)
	c.wantAccess(false, "carol", nifi.Write, finance)
	c.wantAccess(false, "ivan", nifi.Read, finance)
	c.wantAccess(true, "bob", nifi.Write, finance)

	t.Log("deleting a team's file revokes its access, once that many removals are allowed")
	c.mustRun(false, "git rm -q access/teams/marketing.yaml")
	c.wantJob("plan", "pull_request", 3, "--max-removals")
	c.mustRun(false, "echo 100 >plan.max-removals")
	c.propose()
	c.wantJob("apply", "push", 0)
	c.wantAccess(false, "heidi", nifi.Read, marketing)
	c.wantAccess(true, "bob", nifi.Write, finance)
}

func TestTwentyTeamsTakeAtMostEightLinesEach(t *testing.T) {
	t.Parallel()
	c := newCompany(t)
	model, err := os.ReadFile("access/teams/finance.yaml")
	c.check(err)
	var teams []string
	c.mustRun(false, "rm access/teams/*")
	for i := range 20 {
		team := fmt.Sprint("Team", i)
		teams = append(teams, team)
		c.addCanvas(team)
		spec := strings.NewReplacer("Finance", team, "finance", strings.ToLower(team), "@", team+"@").Replace(string(model))
		if lines := strings.Count(spec, "\n"); lines > 8 {
			t.Fatalf("a team takes %d lines", lines)
		}
		c.check(os.WriteFile(filepath.Join(c.clone, "access", "teams", team+".yaml"), []byte(spec), 0o600))
	}
	c.wantJob("apply", "schedule", 0)
	c.propose()
	c.wantJob("apply", "push", 0)

	for _, own := range teams {
		for _, team := range teams {
			for _, user := range []string{"alice", "bob", "carol"} {
				views := team == own
				operates, develops := views && user == "bob", views && user == "carol"
				c.wantAccess(views, user+own, nifi.Read, c.groups[team])
				c.wantAccess(views, user+own, nifi.Read, c.contexts[team])
				c.wantAccess(develops, user+own, nifi.Write, c.groups[team])
				c.wantAccess(develops, user+own, nifi.Write, c.contexts[team])
				c.wantAccess(develops, user+own, nifi.Read, c.groups[team].Data())
				if !develops { // who may edit may operate, without this policy
					c.wantAccess(operates, user+own, nifi.Write, c.groups[team].Operation())
				}
			}
		}
	}
}
