//go:build realnifi

package e2e

import (
	"crypto/x509/pkix"
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/internal/test/testcluster"
	"github.com/nifikit/nifikit/nifi"
)

const reviewBefore = `
users:
  - {identity: CN=review-joiner}
  - {identity: CN=review-leaver}
groups:
  - name: review-team
    members: [CN=review-leaver]
  - name: ` + testcluster.AdminGroup + `
    grants: [&secret {resource: /process-groups/root, path: [review, secret], action: read}]
exclusive: [*secret]
`

const reviewSpec = `
users:
  - identity: CN=review-leaver
    exactGrants: true
groups:
  - name: review-team
    members: [CN=review-joiner]
    exactMembers: true
    grants:
      - {resource: /process-groups/root, path: [review], action: read}
      - {resource: /process-groups/root, path: [review, open], action: write}
expect:
  - {resource: /process-groups/root, path: [review, open], action: read, can: {users: [CN=review-joiner]}}
  - {resource: /process-groups/root, path: [review, secret], action: read, only: {groups: [` + testcluster.AdminGroup + `]}}
`

const reviewCleanUp = `
remove:
  users: [CN=review-joiner, CN=review-leaver, CN=review-late]
  groups: [review-team]
  policies:
    - {resource: /process-groups/root, path: [review], action: read}
    - {resource: /process-groups/root, path: [review, secret], action: read}
    - {resource: /process-groups/root, path: [review, open], action: write}
`

func TestAccessIsReviewedFromASnapshot(t *testing.T) {
	c := testcluster.LivedIn(t)
	top, open, secret := c.Group(t, "review"), c.Group(t, "review", "open"), c.Group(t, "review", "secret")
	people := map[string]*testcluster.Credential{}
	for _, name := range []string{"review-joiner", "review-leaver"} {
		people["CN="+name] = c.Issue(t, pkix.Name{CommonName: name})
	}
	reconcileOn(t, c, 0, reviewBefore)
	reconcileOn(t, c, 0, `groups: [{name: review-team, grants: [{resource: /process-groups/root, path: [review], action: read}]}]`)
	// Policies that stayed would make later tests' exports and audits differ.
	defer reconcileOn(t, c, 0, reviewCleanUp)

	snapshot, specFile := filepath.Join(t.TempDir(), "snapshot.json"), filepath.Join(t.TempDir(), "spec.yaml")
	if err := os.WriteFile(specFile, []byte(reviewSpec), 0o600); err != nil {
		t.Fatal(err)
	}
	planOffline := func() (plan authorizer.Plan) {
		runOn(t, c, 0, "export", "-snapshot", snapshot)
		got := runExample(t, "reconcile", "-from-snapshot", snapshot, "-spec", specFile, "-dry-run", "-complete", "-json")
		if err := json.Unmarshal([]byte(got.stdout), &plan); err != nil || got.status != 0 {
			t.Fatalf("planning exited %d (%v):\n%s%s", got.status, err, got.stdout, got.stderr)
		}
		return plan
	}
	stale := planOffline()
	reconcileOn(t, c, 0, `{users: [{identity: CN=review-late}], groups: [{name: review-team, members: [CN=review-late]}]}`)
	plan, files := planOffline(), storedAccess(t, c.Nodes[0])
	reconcileOn(t, c, 3, reviewSpec, "-approved", stale.Digest)
	unmet := reconcileOn(t, c, 3, reviewSpec+"  - {resource: /process-groups/root, action: write, cannot: {users: [CN=review-joiner]}}\n")
	if want := `user "CN=review-joiner" may write /process-groups/` + open + ` (review > open), through group "review-team"`; !strings.Contains(unmet.stderr, want) {
		t.Errorf("want %s, got:\n%s", want, unmet.stderr)
	}
	if storedAccess(t, c.Nodes[0]) != files {
		t.Error("a stale digest or an unmet expectation wrote something")
	}

	// Each group is listed with those above it, up to the one that the spec grants on.
	chains := [][]string{{top}, {open, top}, {secret, top}}
	answers := func() (canRead []bool) {
		for _, identity := range []string{"CN=review-joiner", "CN=review-leaver"} {
			for _, chain := range chains {
				status, _ := c.DoAs(t, people[identity], http.MethodGet, "/process-groups/"+chain[0], "")
				canRead = append(canRead, status == http.StatusOK)
			}
		}
		return canRead
	}
	want := answers()
	for i, identity := range []string{"CN=review-joiner", "CN=review-leaver"} {
		for j, chain := range chains {
			if kind := effectOnReading(plan.Effects, identity, chain); kind != "" {
				want[i*len(chains)+j] = kind == authorizer.EffectGain
			}
		}
	}
	reconcileOn(t, c, 0, reviewSpec, "-approved", plan.Digest, "-complete")
	if got := answers(); !slices.Equal(got, want) || !slices.Equal(got, []bool{true, true, false, false, false, false}) {
		t.Errorf("NiFi answers %v, and by the effects it should answer %v:\n%s", got, want, plan)
	}

	var since authorizer.Difference
	if err := json.Unmarshal([]byte(runOn(t, c, 4, "audit", "-since", snapshot, "-check", "-json").stdout), &since); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(plan.Effects, since.Effects); diff != "" {
		t.Errorf("-since differs from the plan:\n%s", diff)
	}
	t.Logf("the plan:\n%s\nthe matrix:\n%s", plan, runOn(t, c, 0, "audit", "-path", "review", "-group", "review-team").stdout)
}

func effectOnReading(effects []authorizer.Effect, identity string, groupAndAbove []string) authorizer.EffectKind {
	onChain := func(g authorizer.Grant) bool {
		return g.Action == nifi.Read && g.Resource == g.Resource.Component() && slices.Contains(groupAndAbove, g.Resource.ComponentID())
	}
	for _, e := range effects {
		if slices.Contains(e.Users, identity) && onChain(e.Permission) && !slices.ContainsFunc(e.Except, onChain) {
			return e.Kind
		}
	}
	return ""
}
