//go:build realnifi

package e2e

import (
	"crypto/x509/pkix"
	"fmt"
	"net/http"
	"testing"

	"github.com/nifikit/nifikit/internal/test/testcluster"
)

// TestReconcileThenDrainUnderTraffic is a day's work on a cluster in use.
func TestReconcileThenDrainUnderTraffic(t *testing.T) {
	c := testcluster.LivedIn(t)
	traffic := c.StartTraffic(t)
	controller, flow := c.Issue(t, pkix.Name{CommonName: "controller"}), "/process-groups/"+traffic.Canvas.ID
	wantAnswer(t, c, controller, flow, http.StatusForbidden)

	spec := fmt.Sprintf(`
users: [{identity: CN=controller}, {identity: new+hire@example.com}]
groups:
  - name: %q
    members: [CN=controller, new+hire@example.com]
    grants: [{resource: /process-groups/root, path: [Finance], action: read}]
`, testcluster.TeamGroup)
	reconcileOn(t, c, 0, spec)
	reconcileOn(t, c, 0, spec, "-check")

	node := c.Followers(t)[0]
	runDrain(t, c, 0, node.Address+": drained", "drain", "-node", node.Address)
	node.Kill()
	traffic.Verify(t)
	wantAnswer(t, c, controller, flow, http.StatusOK)
}
