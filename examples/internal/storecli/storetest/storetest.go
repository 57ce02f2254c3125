// Package storetest runs the programs for access control against a simulated
// cluster and the home of a stopped node.
package storetest

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/examples/internal/cli"
	"github.com/nifikit/nifikit/examples/internal/cli/clitest"
	"github.com/nifikit/nifikit/examples/internal/tool/tooltest"
	"github.com/nifikit/nifikit/internal/test/testhome"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

// Analysts is a spec with one user in one group.
const Analysts = `{users: [{identity: alice}], groups: [{name: analysts, members: [alice], roles: [reader]}]}`

// ExampleSpec is the path of the manual's spec, from a command's folder.
const ExampleSpec = "../../../nifikit/docs/access.yaml"

// A Site is a cluster with the process group Finance, a home, and a program to
// run. In arguments, /opt/nifi stands for the home, /backup and /tls for a
// scratch folder, and access.yaml for [ExampleSpec].
type Site struct {
	Cluster     clitest.Cluster
	Home        testhome.Home
	Live, Files *authorizer.Store

	t       *testing.T
	program cli.Program
	paths   *strings.Replacer
}

// New returns a site that ends with the test. Its home seeds CN=admin and
// CN=nifi-0, and has never started.
func New(t *testing.T, program cli.Program, properties ...string) *Site {
	t.Helper()
	s := &Site{t: t, program: program, Cluster: clitest.NewCluster(t, nifitest.Config{})}
	s.Home = testhome.New(t, testhome.Config{Admin: nifitest.Admin, Nodes: []string{"CN=nifi-0"}, Properties: properties})
	scratch := t.TempDir() + string(filepath.Separator)
	s.paths = strings.NewReplacer("/opt/nifi/conf/", s.Home.Path("")+string(filepath.Separator), "/opt/nifi", s.Home.Dir, "/backup/", scratch, "/tls/", scratch,
		" access.yaml", " "+ExampleSpec)

	_, err := s.Cluster.AddProcessGroup(s.Cluster.RootGroupID(), "Finance")
	s.Check(err)
	client, err := s.Cluster.Client()
	s.Check(err)
	s.Live = authorizer.Live(client)
	s.Files, err = authorizer.OpenHome(s.Home.Dir)
	s.Check(err)
	return s
}

// Check ends the test on an error.
func (s *Site) Check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// Expand fits text from a manual to the site.
func (s *Site) Expand(text string) string {
	return strings.ReplaceAll(s.paths.Replace(text), "$CONNECTION", s.Cluster.Expand("$CONNECTION"))
}

// Apply merges a spec into a store.
func (s *Site) Apply(store *authorizer.Store, text string) {
	s.t.Helper()
	spec, err := authorizer.ParseSpec([]byte(text))
	s.Check(err)
	_, err = authorizer.Reconcile(s.t.Context(), store, spec, authorizer.Options{})
	s.Check(err)
}

// SaveSnapshot saves the home's files as /backup/access.json.
func (s *Site) SaveSnapshot() { s.saveSnapshot(s.Files, "/backup/access.json") }

// SaveLiveSnapshot saves the cluster's access as /backup/live.json.
func (s *Site) SaveLiveSnapshot() { s.saveSnapshot(s.Live, "/backup/live.json") }

func (s *Site) saveSnapshot(store *authorizer.Store, path string) {
	s.t.Helper()
	snapshot, err := authorizer.TakeSnapshot(s.t.Context(), store)
	s.Check(err)
	s.Check(snapshot.Save(s.t.Context(), s.Expand(path)))
}

// Run runs the program, and checks its exit status and that its output holds each of want.
func (s *Site) Run(args string, status int, want ...string) clitest.Result {
	s.t.Helper()
	return clitest.Expect(s.t, s.program, s.Expand, args, status, want...)
}

// CheckSpecShown fails unless a page shows a spec's file as it is, comments aside.
func CheckSpecShown(t *testing.T, page, specFile string) {
	t.Helper()
	readme, readmeErr := os.ReadFile(page)
	spec, specErr := os.ReadFile(specFile)
	if err := errors.Join(readmeErr, specErr); err != nil {
		t.Fatal(err)
	}
	if _, body, found := bytes.Cut(spec, []byte("version:")); !found || !bytes.Contains(readme, append(body, "```"...)) {
		t.Errorf("the spec in %s differs from %s", page, specFile)
	}
}

// RunPage runs the command lines on a command's page of the manual.
func (s *Site) RunPage(command cli.Command) {
	s.t.Helper()
	tooltest.RunPage(s.t, s.Cluster, command, s.Expand)
}
