//go:build realnifi

package e2e

import (
	"flag"
	"strings"
	"testing"
	"time"

	"github.com/nifikit/nifikit/internal/test/testcluster"
)

var freshCoordinator = flag.Bool("fresh-coordinator", false, "run TestDrainCoordinator on a cluster of its own")

// runDrain runs drain or shrink, and checks its exit status and result.
func runDrain(t *testing.T, c *testcluster.Cluster, status int, result, program string, args ...string) outcome {
	t.Helper()
	start := time.Now()
	got := runExample(t, program, append(c.Flags(), append(args, "-timeout", "3m")...)...)
	t.Logf("%s %s took %s:\n%s%s", program, strings.Join(args, " "), time.Since(start).Round(100*time.Millisecond), got.stderr, got.stdout)
	if got.status != status || !strings.Contains(got.stdout, result) {
		t.Fatalf("exit status %d, want %d and %q", got.status, status, result)
	}
	return got
}

func wantListedAs(t *testing.T, node *testcluster.Node, want string) {
	t.Helper()
	if got := node.Status(t); got != want {
		t.Fatalf("%s is listed as %q, want %q", node, got, want)
	}
}

// drainBusyNode drains a node of a cluster that holds data and keeps making more.
func drainBusyNode(t *testing.T, c *testcluster.Cluster, node *testcluster.Node) outcome {
	t.Helper()
	c.Queue(t, 1000)
	c.Generate(t)
	got := runDrain(t, c, 0, node.Address+": drained", "drain", "-node", node.Address)
	wantListedAs(t, node, "")
	c.VerifyNoLoss(t)
	runDrain(t, c, 0, node.Address+": drained", "drain", "-node", node.Address)
	return got
}

// TestDrainCoordinator covers the former coordinator that fails to report the
// end of its offload, as it often does. Repeat it with -count.
func TestDrainCoordinator(t *testing.T) {
	var c *testcluster.Cluster
	if *freshCoordinator {
		c = testcluster.Start(t, testcluster.Options{})
	} else {
		c = testcluster.LivedIn(t)
	}
	got := drainBusyNode(t, c, c.Coordinator(t))
	t.Logf("offload reports lost: %d", strings.Count(got.stderr, "lost its report"))
}

func TestDrainFollower(t *testing.T) {
	c := testcluster.LivedIn(t)
	node := c.Followers(t)[0]

	runDrain(t, c, 0, "would be drained", "drain", "-node", node.Address, "-dry-run")
	runDrain(t, c, 3, "notMember", "drain", "-node", "mistyped")
	wantListedAs(t, node, "CONNECTED")

	node.SetStatus(t, "DISCONNECTING")
	node.SetStatus(t, "OFFLOADING")
	runDrain(t, c, 0, "canceled", "drain", "-node", node.Address, "-cancel")
	c.WaitConnected(t)

	drainBusyNode(t, c, node)
	runDrain(t, c, 1, "restartNeeded", "drain", "-node", node.Address, "-cancel")
}

func TestShrinkPastADeadMemberThenAbandonIt(t *testing.T) {
	c := testcluster.LivedIn(t)
	kept, followers := c.Coordinator(t), c.Followers(t)
	live, dead := followers[0], followers[1]
	c.Queue(t, 1000)
	dead.Kill()
	dead.WaitStatus(t, "DISCONNECTED")

	runDrain(t, c, 3, dead.Address+": blocked", "shrink", "-keep", kept.Address)
	wantListedAs(t, live, "")
	wantListedAs(t, dead, "DISCONNECTED")
	if held, left := kept.Queued(t), live.Queued(t); held != 2000 || left != 0 {
		t.Errorf("the kept node holds %d FlowFiles and the drained one %d, want 2000 and 0", held, left)
	}

	// NiFi gives this order up after 50 to 57 s, and then lists the node again.
	dead.SetStatus(t, "OFFLOADING")
	orderFailed := time.Now().Add(62 * time.Second)
	runDrain(t, c, 3, dead.Address+": abandoned", "drain", "-node", dead.Address, "-abandon")
	for wantListedAs(t, dead, ""); time.Now().Before(orderFailed); wantListedAs(t, dead, "") {
		time.Sleep(time.Second)
	}
}
