//go:build realnifi

package e2e

import (
	"crypto/x509/pkix"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/internal/test/testcluster"
)

const foundingSpec = `
users:
  - {identity: CN=founder, roles: [admin]}
  - {identity: CN=admin, roles: [admin]}
  - {identity: CN=node1, roles: [node]}
  - {identity: CN=node2, roles: [node]}
  - identity: 'CN="Zoë <&> 東京", OU=R''D'
groups:
  - {name: R&D, members: [CN=founder], grants: [{resource: /counters, action: read}]}
`

// A recovery is the life of one cluster: each stage leaves it running for the next.
type recovery struct {
	*testcluster.Cluster
	dir, snapshot string
	payments      string // the id of a process group
	saved         map[string]string
}

func TestRecovery(t *testing.T) {
	r := &recovery{dir: t.TempDir()}
	r.snapshot = filepath.Join(r.dir, "snapshot.json")
	r.Cluster = testcluster.Start(t, testcluster.Options{Nodes: 2, LayoutOnly: true})
	for _, stage := range []struct {
		name string
		run  func(*testing.T)
	}{
		{"NiFi boots from files written into an empty folder", r.bootFromNewFiles},
		{"a home is not written while NiFi runs", r.refuseWhileRunning},
		{"a snapshot holds what was made over REST", r.saveSnapshot},
		{"a wiped state does not replace the snapshot", r.refuseWipedSnapshot},
		{"the snapshot brings everything back", r.restoreSnapshot},
		{"a certificate brings back an administrator", r.restoreAdministrator},
	} {
		if !t.Run(stage.name, stage.run) {
			return
		}
	}
}

func (r *recovery) bootFromNewFiles(t *testing.T) {
	spec, empty := filepath.Join(r.dir, "spec.yaml"), t.TempDir()
	if err := os.WriteFile(spec, []byte(foundingSpec), 0o600); err != nil {
		t.Fatal(err)
	}
	r.program(t, 0, "reconcile", "-spec", spec, "-users", filepath.Join(empty, "users.xml"), "-authorizations", filepath.Join(empty, "authorizations.xml"))
	for _, node := range r.Nodes {
		if err := os.CopyFS(filepath.Join(node.Home, "conf"), os.DirFS(empty)); err != nil {
			t.Fatal(err)
		}
	}
	r.StartAll(t)

	founder := r.Issue(t, pkix.Name{CommonName: "founder"})
	r.administers(t, founder)
	r.call(t, founder, http.MethodGet, "/counters", "", http.StatusOK)
	if access := r.access(t); access[`users CN="Zoë <&> 東京", OU=R'D`] == "" {
		t.Errorf("NiFi did not read the name as it was written: %v", access)
	}
	// The grants on the root group had to wait for a flow.
	r.program(t, 0, "reconcile", append(r.FlagsAs(founder), "-spec", spec)...)
	r.call(t, founder, http.MethodGet, "/process-groups/root", "", http.StatusOK)
}

func (r *recovery) refuseWhileRunning(t *testing.T) {
	node := r.Nodes[0]
	before := r.files(t, node)
	store, err := authorizer.OpenHome(node.Home)
	if err == nil {
		_, err = authorizer.Reconcile(t.Context(), store, authorizer.Spec{Users: []authorizer.User{{Identity: "late"}}}, authorizer.Options{})
	}
	if !errors.Is(err, authorizer.ErrRunning) || !strings.Contains(err.Error(), "xd.lck") {
		t.Errorf("error = %v, want ErrRunning because of NiFi's lock", err)
	}
	r.program(t, 3, "recover", "-home", node.Home, "-admin-cert", r.Issue(t, pkix.Name{CommonName: "late"}).CertFile)
	if r.files(t, node) != before {
		t.Error("the files were changed")
	}
}

func (r *recovery) saveSnapshot(t *testing.T) {
	r.payments = r.Group(t, "Payments")
	create := func(path, component string) string {
		var created struct{ ID string }
		r.decode(t, r.call(t, r.Admin, http.MethodPost, path, `{"revision":{"version":0},"component":{`+component+`}}`, http.StatusCreated), &created)
		return created.ID
	}
	user := create("/tenants/users", `"identity":"CN=analyst"`)
	group := create("/tenants/user-groups", fmt.Sprintf(`"identity":"analysts","users":[{"id":%q}]`, user))
	create("/policies", fmt.Sprintf(`"resource":"/process-groups/%s","action":"read","userGroups":[{"id":%q}]`, r.payments, group))
	// No tenant leads to this policy, and yet it denies.
	create("/policies", fmt.Sprintf(`"resource":"/process-groups/%s","action":"write"`, r.payments))

	r.saved = r.access(t)
	r.program(t, 0, "export", append(r.Flags(), "-snapshot", r.snapshot)...)
}

func (r *recovery) refuseWipedSnapshot(t *testing.T) {
	good := r.read(t, r.snapshot)
	r.wipe(t)
	r.program(t, 3, "export", "-home", r.Nodes[0].Home, "-snapshot", r.snapshot)
	predicted := r.predictSeed(t)

	r.StartAll(t)
	if diff := cmp.Diff(predicted, r.exportHome(t)); diff != "" {
		t.Errorf("the seed (-nifikit's +NiFi's):\n%s", diff)
	}
	r.program(t, 3, "export", append(r.Flags(), "-snapshot", r.snapshot)...)
	if r.read(t, r.snapshot) != good {
		t.Error("the snapshot was replaced")
	}
}

// predictSeed returns the seed that an empty spec writes, and wipes it again.
func (r *recovery) predictSeed(t *testing.T) string {
	store, err := authorizer.OpenHome(r.Nodes[0].Home)
	if err == nil {
		_, err = authorizer.Reconcile(t.Context(), store, authorizer.Spec{}, authorizer.Options{})
	}
	if err != nil {
		t.Fatal(err)
	}
	defer r.wipe(t)
	return r.exportHome(t)
}

func (r *recovery) exportHome(t *testing.T) string {
	return r.program(t, 0, "export", "-home", r.Nodes[0].Home)
}

func (r *recovery) restoreSnapshot(t *testing.T) {
	r.wipe(t)
	for _, node := range r.Nodes {
		r.program(t, 0, "recover", "-home", node.Home, "-snapshot", r.snapshot)
	}
	r.StartAll(t)
	if diff := cmp.Diff(r.saved, r.access(t)); diff != "" {
		t.Errorf("ids, members and grants (-before +after):\n%s", diff)
	}
	analyst := r.Issue(t, pkix.Name{CommonName: "analyst"})
	r.call(t, analyst, http.MethodGet, "/process-groups/"+r.payments, "", http.StatusOK)
	r.call(t, analyst, http.MethodGet, "/process-groups/root", "", http.StatusForbidden)
}

func (r *recovery) restoreAdministrator(t *testing.T) {
	r.wipe(t)
	rescuer := r.Issue(t, pkix.Name{CommonName: "Doe, Jane", OrganizationalUnit: []string{"On Call"}})
	for _, node := range r.Nodes {
		r.program(t, 0, "recover", "-home", node.Home, "-admin-cert", rescuer.CertFile)
	}
	r.StartAll(t)
	r.administers(t, rescuer)
	r.call(t, rescuer, http.MethodGet, "/process-groups/"+r.payments, "", http.StatusOK)
}

// administers makes a user through each node, which needs the nodes' own rights too.
func (r *recovery) administers(t *testing.T, who *testcluster.Credential) {
	t.Helper()
	for _, node := range r.Nodes {
		body := fmt.Sprintf(`{"revision":{"version":0},"component":{"identity":"made on %s"}}`, node)
		if status, response := node.DoAs(t, who, http.MethodPost, "/tenants/users", body); status != http.StatusCreated {
			t.Errorf("create a user on %s: %d %s", node, status, response)
		}
	}
}

// wipe stops every node, and deletes both its files.
func (r *recovery) wipe(t *testing.T) {
	t.Helper()
	for _, node := range r.Nodes {
		node.Terminate()
	}
	for _, node := range r.Nodes {
		node.Stop(t)
		conf := filepath.Join(node.Home, "conf")
		if err := errors.Join(os.RemoveAll(filepath.Join(conf, "users.xml")), os.RemoveAll(filepath.Join(conf, "authorizations.xml"))); err != nil {
			t.Fatal(err)
		}
	}
}

func (r *recovery) files(t *testing.T, node *testcluster.Node) string {
	return r.read(t, node.Home, "conf", "users.xml") + r.read(t, node.Home, "conf", "authorizations.xml")
}

func (*recovery) read(t *testing.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func (*recovery) program(t *testing.T, status int, name string, args ...string) (stdout string) {
	t.Helper()
	got := runExample(t, name, args...)
	if got.status != status {
		t.Fatalf("%s exited %d, want %d:\n%s%s", name, got.status, status, got.stdout, got.stderr)
	}
	return got.stdout
}

func (r *recovery) call(t *testing.T, who *testcluster.Credential, method, path, body string, want int) string {
	t.Helper()
	status, response := r.DoAs(t, who, method, path, body)
	if status != want {
		t.Fatalf("%s %s: %d %s, want %d", method, path, status, response, want)
	}
	return response
}

func (*recovery) decode(t *testing.T, response string, into any) {
	t.Helper()
	if err := json.Unmarshal([]byte(response), into); err != nil {
		t.Fatal(err)
	}
}
