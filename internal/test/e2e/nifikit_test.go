//go:build realnifi

package e2e

import (
	"crypto/x509/pkix"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/nifikit/nifikit/internal/test/testcluster"
)

// A toolUser runs nifikit in a home folder of their own, outside the checkout.
type toolUser struct {
	t             *testing.T
	program, home string
	variables     []string
}

func newToolUser(t *testing.T, program string) *toolUser {
	return &toolUser{t: t, program: program, home: t.TempDir()}
}

func (u *toolUser) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(u.t.Context(), u.program, args...)
	cmd.Dir, cmd.Env = u.home, append([]string{"HOME=" + u.home}, u.variables...)
	return cmd
}

// run logs what the tool says, and checks its exit status and that it says each of want.
func (u *toolUser) run(args []string, status int, want ...string) outcome {
	u.t.Helper()
	got := startCommand(u.t, u.command(args...))()
	u.t.Logf("nifikit %s\n%s%s", strings.Join(args, " "), got.stderr, got.stdout)
	if got.status != status {
		u.t.Errorf("exit status %d, want %d", got.status, status)
	}
	wantOutput(u.t, got, want...)
	return got
}

// save replaces a file in the home folder at one stroke.
func (u *toolUser) save(name, content string) {
	u.t.Helper()
	path := filepath.Join(u.home, name)
	if err := os.WriteFile(path+".new", []byte(content), 0o600); err != nil {
		u.t.Fatal(err)
	}
	if err := os.Rename(path+".new", path); err != nil {
		u.t.Fatal(err)
	}
}

// useAdminContext makes the cluster the current context.
func (u *toolUser) useAdminContext(c *testcluster.Cluster) {
	u.t.Helper()
	u.run([]string{"context", "set", "prod", "--url", strings.Join(c.URLs(), ","), "--ca", c.CAFile, "--cert", c.Admin.CertFile, "--key", c.Admin.KeyFile}, 0)
	u.run([]string{"context", "use", "prod"}, 0)
}

func TestDoctor(t *testing.T) {
	c := testcluster.LivedIn(t)
	u := newToolUser(t, buildExample(t, "nifikit"))
	u.useAdminContext(c)
	doctor := func(args ...string) []string { return append([]string{"doctor", "--context", "prod"}, args...) }
	as := func(who *testcluster.Credential, args ...string) []string {
		return doctor(append(args, "--cert", who.CertFile, "--key", who.KeyFile)...)
	}
	follower := c.Followers(t)[0]

	healthy := u.run([]string{"doctor"}, 0, `takes the client for "CN=admin"`, "NiFi "+c.Version(), "ok      permissions drain")
	wantMentions(t, healthy.stdout, len(c.Nodes), "ok      route ")
	wantMentions(t, healthy.stdout, len(c.Nodes), "ok      tls ")

	u.run(doctor("--url", "https://"+follower.Host+":1,"+follower.URL), 1, "failed  port", "fix: start NiFi", "ok      identity")
	u.run(doctor("--url", "http://"+follower.Address), 1, "start the URL with https://")
	u.run(doctor("--url", follower.URL+"/elsewhere"), 1, "failed  api", "not NiFi's API")
	u.run(doctor("--server-name", "other"), 1, "failed  tls", "set one with --server-name")
	u.run([]string{"doctor", "--url", follower.URL + "/", "--ca", c.Admin.CertFile}, 1, "failed  tls", "authority with --ca")
	stranger := u.run(as(c.Issue(t, pkix.Name{CommonName: "stranger"})), 1, "read on /flow")
	if strings.HasPrefix(c.Version(), "1.") {
		wantOutput(t, stranger, `takes the client for "CN=stranger"`)
	}
	analyst := c.Issue(t, pkix.Name{CommonName: "Prüfung Zürich", OrganizationalUnit: []string{"Finance"}, Organization: []string{"Example"}})
	u.run(as(analyst, "--job", "drain"), 1, strconv.Quote(testcluster.AnalystByCertificate), "fix: grant read on /controller, write on /controller")
	u.variables = []string{"NIFI_PASSWORD=wrong"}
	wantMentions(t, u.run(doctor("--user", testcluster.LoginUser), 1, "password").stdout, 1, "failed  identity")

	follower.SetStatus(t, "DISCONNECTING")
	follower.WaitStatus(t, "DISCONNECTED")
	for status := http.StatusOK; status == http.StatusOK && t.Context().Err() == nil; { // the node learns it a moment later
		status, _ = follower.Do(t, http.MethodGet, "/controller/cluster", "")
	}
	u.run(doctor(), 1, "failed  api "+follower.Address, "reconnect or restart this node", "warning route "+follower.Address)
}

// TestInstalledTool uses the last commit, not the working tree.
func TestInstalledTool(t *testing.T) {
	c := testcluster.LivedIn(t)
	bin := t.TempDir()
	install := exec.CommandContext(t.Context(), filepath.Join("..", "..", "..", ".ci", "consumer"), bin)
	install.Env = append(os.Environ(), "GOPROXY=off")
	if got := startCommand(t, install)(); got.status != 0 {
		t.Fatalf("install (if a module is missing, run go mod download):\n%s%s", got.stdout, got.stderr)
	}
	c.Queue(t, 500)
	followers := c.Followers(t)
	for i, source := range []string{"git", "zip"} {
		u, node := newToolUser(t, filepath.Join(bin, "nifikit-"+source)), followers[i]
		u.run([]string{"version"}, 0, "nifikit v1.0.0")
		u.useAdminContext(c)
		announcement := "changing the cluster at " + strings.Join(c.URLs(), ", ") + ` (from context "prod")`

		newcomer := c.Issue(t, pkix.Name{CommonName: "installed-from-" + source})
		u.save("access.yaml", fmt.Sprintf("users: [{identity: %q, grants: [{resource: /flow, action: read}]}]", newcomer.Certificate.Leaf.Subject))
		wantAnswer(t, c, newcomer, "/flow/about", http.StatusForbidden)
		u.run([]string{"reconcile", "--spec", "access.yaml"}, 0, announcement, "2 additions, 0 removals")
		wantAnswer(t, c, newcomer, "/flow/about", http.StatusOK)

		held := node.Queued(t)
		got := u.run([]string{"drain", "--node", node.Address, "--timeout", "3m"}, 0, announcement, node.Address+": drained")
		wantListedAs(t, node, "")
		var receivers []string
		for _, other := range c.Nodes {
			if !slices.Contains(followers[:i+1], other) {
				receivers = append(receivers, regexp.QuoteMeta(other.Address))
			}
		}
		if moved := fmt.Sprintf(`moved about %d FlowFiles \(.*\) to %s\n`, held, strings.Join(receivers, ", ")); !regexp.MustCompile(moved).MatchString(got.stdout) {
			t.Errorf("the result does not match %q", moved)
		}
	}
	c.VerifyNoLoss(t)
}
