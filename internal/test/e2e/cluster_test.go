//go:build realnifi

package e2e

import (
	"crypto/x509/pkix"
	"net/http"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/nifikit/nifikit/internal/test/testcluster"
)

// TestSharedCluster checks the witness that the other tests rely on.
func TestSharedCluster(t *testing.T) {
	c := testcluster.LivedIn(t)
	followers := c.Followers(t)
	offloaded, killed := followers[0], followers[1]

	visitor := c.Issue(t, pkix.Name{CommonName: "visitor"})
	if status, body := c.DoAs(t, visitor, http.MethodGet, "/flow/about", ""); status != http.StatusForbidden {
		t.Errorf("before the grant: %d %s, want 403", status, body)
	}
	c.Grant(t, "CN=visitor", "read", "/flow")
	if status, body := c.DoAs(t, visitor, http.MethodGet, "/flow/about", ""); status != http.StatusOK {
		t.Errorf("after the grant: %d %s, want 200", status, body)
	}

	c.QueueLoad(t, testcluster.Load{PerNode: 100, Group: c.Group(t, "Outer", "Inner")})
	want := map[string]int{"node1": 100, "node2": 100, "node3": 100}
	if diff := cmp.Diff(want, c.Queued(t)); diff != "" {
		t.Errorf("queued (-want +got):\n%s", diff)
	}
	if diff := cmp.Diff(want, c.Generated(t)); diff != "" {
		t.Errorf("generated (-want +got):\n%s", diff)
	}

	c.Generate(t)
	offloaded.SetStatus(t, "DISCONNECTING")
	if held := offloaded.Queued(t); held <= 100 {
		t.Errorf("%s holds %d FlowFiles, want more than the 100 queued", offloaded, held)
	}
	offloaded.SetStatus(t, "OFFLOADING")
	offloaded.WaitStatus(t, "OFFLOADED")
	c.VerifyNoLoss(t)

	killed.Kill()
	if killed.Running() {
		t.Errorf("%s runs after Kill", killed)
	}
	pid := offloaded.PID()
	if testcluster.LivedIn(t) != c {
		t.Fatal("the cluster was replaced, want it healed")
	}
	if offloaded.PID() != pid {
		t.Errorf("%s was restarted, want it reconnected", offloaded)
	}
	if diff := cmp.Diff(map[string]int{"node1": 0, "node2": 0, "node3": 0}, c.Queued(t)); diff != "" {
		t.Errorf("queued after healing (-want +got):\n%s", diff)
	}
}
