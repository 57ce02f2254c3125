//go:build realnifi

package e2e

import (
	"crypto/x509/pkix"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/internal/test/testcluster"
)

// sourceSpec makes a vault that even the admin may not open, so that its name
// is hidden, and a policy without members, which no list of tenants shows.
const sourceSpec = `
users:
  - {identity: CN=export-reader, roles: [reader]}
  - {identity: CN=export-keeper}
groups:
  - {name: ` + testcluster.AdminGroup + `, roles: [admin]}
  - name: export-keepers
    members: [CN=export-keeper]
    grants: [&vault {resource: /process-groups/root, path: [export-bank, vault], action: read}]
exclusive:
  - *vault
  - {resource: /process-groups/root, path: [export-bank, sealed], action: read}
`

// This file sorts before those that use the shared cluster, so the standalone
// NiFi comes and goes before that starts.
func TestAccessExportedFromOneNiFiFitsAnother(t *testing.T) {
	layOut := func(c *testcluster.Cluster) (bank, vault, sealed string) {
		return c.Group(t, "export-bank"), c.Group(t, "export-bank", "vault"), c.Group(t, "export-bank", "sealed")
	}
	wantAccess := func(c *testcluster.Cluster, bank, vault, sealed string) {
		reader, keeper := c.Issue(t, pkix.Name{CommonName: "export-reader"}), c.Issue(t, pkix.Name{CommonName: "export-keeper"})
		wantAnswer(t, c, reader, "/process-groups/"+bank, http.StatusOK)
		wantAnswer(t, c, reader, "/process-groups/"+vault, http.StatusForbidden)
		wantAnswer(t, c, reader, "/process-groups/"+sealed, http.StatusForbidden)
		wantAnswer(t, c, keeper, "/process-groups/"+bank, http.StatusForbidden)
		wantAnswer(t, c, keeper, "/process-groups/"+vault, http.StatusOK)
	}

	source := testcluster.Start(t, testcluster.Options{Standalone: true})
	source.MoveIn(t)
	bank, vault, sealed := layOut(source)
	reconcileOn(t, source, 0, sourceSpec)
	wantAccess(source, bank, vault, sealed)
	exported := runOn(t, source, 0, "export")
	if exported.stderr != "" || strings.Contains(exported.stdout, vault) {
		t.Errorf("the export is not portable:\n%s%s", exported.stdout, exported.stderr)
	}
	reconcileOn(t, source, 0, exported.stdout, "-check", "-strict")
	wantSnapshotToMatchFiles(t, source)
	teams, teamAccess := exportTeams(t, source)

	target := testcluster.LivedIn(t)
	bank, vault, sealed = layOut(target)
	reconcileOn(t, target, 4, exported.stdout, "-check")
	reconcileOn(t, target, 0, exported.stdout)
	if checked := reconcileOn(t, target, 0, exported.stdout, "-check"); checked.stdout != "no changes\n" {
		t.Errorf("something is left over:\n%s", checked.stdout)
	}
	wantAccess(target, bank, vault, sealed)
	wantTeamsToFit(t, target, teams, teamAccess)
	// Later tests expect an admin that can open every group.
	reconcileOn(t, target, 0, `groups: [{name: `+testcluster.AdminGroup+`, grants: [
  {resource: /process-groups/root, path: [export-bank, vault], action: read},
  {resource: /process-groups/root, path: [export-bank, sealed], action: read}]}]`)
}

// wantSnapshotToMatchFiles holds a snapshot over REST to the files, which alone are complete.
func wantSnapshotToMatchFiles(t *testing.T, c *testcluster.Cluster) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "snapshot.json")
	runOn(t, c, 0, "export", "-snapshot", file)
	snapshot, err := authorizer.LoadSnapshot(file)
	if err != nil {
		t.Fatal(err)
	}
	info, stored := snapshot.Info(), storedAccess(t, c.Nodes[0])
	if !info.Complete || info.Policies != strings.Count(stored, "<policy ") || info.Users != strings.Count(stored, " identity=") {
		t.Errorf("the snapshot has %s, and the files are\n%s", info, stored)
	}
}
