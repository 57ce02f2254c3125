package rebalance

import (
	"net/http"
	"testing"

	"github.com/nifikit/nifikit/examples/internal/cli"
	"github.com/nifikit/nifikit/examples/internal/cli/clitest"
	"github.com/nifikit/nifikit/examples/internal/tool/tooltest"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

// newCluster has a queue in the group Finance, with 3,000 FlowFiles on one node.
func newCluster(t *testing.T) (clitest.Cluster, *nifitest.Queue) {
	t.Helper()
	c := clitest.NewCluster(t, nifitest.Config{})
	finance, err := c.AddProcessGroup(c.RootGroupID(), "Finance")
	if err != nil {
		t.Fatal(err)
	}
	queue, err := c.AddQueueIn(finance, "orders", nifitest.QueueConfig{})
	if err != nil {
		t.Fatal(err)
	}
	queue.Enqueue(c.Node("nifi-0"), 3000)
	return c, queue
}

func TestPage(t *testing.T) {
	t.Parallel()
	c, queue := newCluster(t)
	tooltest.RunPage(t, c, Command, c.Expand)
	if held := queue.Status().Held["nifi-2"]; held != 1000 {
		t.Errorf("nifi-2 holds %d FlowFiles, want 1000", held)
	}
}

func TestRefusalsChangeNothing(t *testing.T) {
	t.Parallel()
	c, _ := newCluster(t)
	for args, want := range map[string]string{
		"":                            "--group is required",
		"--restore --group root":      "neither a selection",
		"--group root --timeout 0":    "must be positive",
		"--group root --tolerance 20": "between 0 and 1",
	} {
		clitest.Expect(t, Command.Run, c.Expand, "$CONNECTION "+args, cli.ExitUsage, want)
	}
	clitest.Expect(t, Command.Run, c.Expand, "$CONNECTION --path Finanse", cli.ExitFailed, `no group is named "Finanse"`)
	clitest.Expect(t, Command.Run, c.Expand, "$CONNECTION --group root --dry-run --json", cli.ExitDone, `"dryRun": true`, `"flowFiles": 2000`)
	for _, request := range c.Requests() {
		if request.Method != http.MethodGet {
			t.Errorf("sent %+v", request)
		}
	}
}

func TestOnlyAFailureToRestoreIsUnsafe(t *testing.T) {
	t.Parallel()
	c, queue := newCluster(t)
	c.Node("nifi-0").Configure(func(config *nifitest.NodeConfig) { config.OffloadBlocked = true })
	stalling := "$CONNECTION --stall-timeout 1ms --connection " + queue.ID()
	clitest.Expect(t, Command.Run, c.Expand, stalling, cli.ExitFailed, "incomplete: no more even than")

	writes := 0
	remove := c.Intercept(func(r nifitest.Request) nifitest.Fault {
		if r.Method == http.MethodPut {
			if writes++; writes > 1 {
				return nifitest.Fault{Status: http.StatusForbidden}
			}
		}
		return nifitest.Fault{}
	})
	clitest.Expect(t, Command.Run, c.Expand, stalling, cli.ExitUnsafe, "run nifikit rebalance --restore")
	remove()
	clitest.Expect(t, Command.Run, c.Expand, "$CONNECTION --restore", cli.ExitDone, "it is DO_NOT_LOAD_BALANCE again", "1 restored")
}
