package drain

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/nifikit/nifikit/drain"
	"github.com/nifikit/nifikit/examples/internal/cli"
	"github.com/nifikit/nifikit/examples/internal/cli/clitest"
	"github.com/nifikit/nifikit/examples/internal/draincli"
	"github.com/nifikit/nifikit/examples/internal/draincli/draintest"
	"github.com/nifikit/nifikit/examples/internal/tool/tooltest"
	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

const connected = nifi.Connected

func TestPageAndItsRepeat(t *testing.T) {
	t.Parallel()
	c := draintest.New(t, Command.Run)
	tooltest.RunPage(t, c.Cluster, Command, c.Expand)
	c.WantStates(connected, connected, "", "")
	if held := c.Ledger().Held; held["nifi-0"]+held["nifi-1"] != 400 {
		t.Errorf("held = %v, want all 400 FlowFiles on the nodes that stay", held)
	}

	var result draincli.Result
	got := c.Run("-node nifi-2,nifi-2 -json", cli.ExitDone)
	if err := json.Unmarshal([]byte(got.Stdout), &result); err != nil || len(result.Nodes) != 1 || result.Nodes[0].Phase != drain.PhaseDrained {
		t.Errorf("result = %s, %v", got.Stdout, err)
	}
	c.Run("-node nifi-2 -cancel", cli.ExitFailed, "nifi-2: restartNeeded")

	// A preStop hook may reach only its own node.
	own := c.Node("nifi-2").Status()
	args := append(slices.Clone(c.Flags), "-node", own.Address)
	args[slices.Index(args, "--url")+1] = own.URL
	if got := clitest.Run(t, Command.Run, args...); got.Status != cli.ExitDone || !strings.Contains(got.Stdout, "out of the cluster, and empty") {
		t.Errorf("through the node's own URL: %+v", got)
	}
}

func TestSaysHowMuchMovedAndWhereTo(t *testing.T) {
	t.Parallel()
	c := draintest.New(t, Command.Run)
	c.Node("nifi-3").Stop()
	var result draincli.Result
	got := c.Run("-node nifi-2 -json", cli.ExitDone)
	if err := json.Unmarshal([]byte(got.Stdout), &result); err != nil || len(result.Moved) != 1 || result.Moved[0].FlowFiles != 100 {
		t.Fatalf("result = %s, %v", got.Stdout, err)
	}
	if want := slices.Sorted(slices.Values(strings.Fields(c.Expand("nifi-0 nifi-1")))); !slices.Equal(slices.Sorted(slices.Values(result.Receivers)), want) {
		t.Errorf("receivers = %q, want %q", result.Receivers, want)
	}
	if again := c.Run("-node nifi-2", cli.ExitDone); strings.Contains(again.Stdout, ": moved") {
		t.Errorf("a repeat claims to have moved something: %s", again.Stdout)
	}
}

func TestRefusalsChangeNothing(t *testing.T) {
	t.Parallel()
	c := draintest.New(t, Command.Run)
	c.Run("", cli.ExitUsage, "-node is required")
	c.Run("-node nifi-2,", cli.ExitUsage, "empty")
	c.Run("-node 127.0.0.1", cli.ExitUsage, "give host:port")
	c.Run("-node nifi-2 -timeout -1s", cli.ExitUsage, "negative")
	c.Run("-node nifi-2 -work-off -1s", cli.ExitUsage, "negative")
	c.Run("-node nifi-2 -site-to-site-timeout 0", cli.ExitUsage, "not positive")
	c.Run("-node nifi-2 -cancel -abandon", cli.ExitUsage, "-cancel")
	c.Run("-node nifi-2 -cancel -dry-run", cli.ExitUsage, "-cancel")
	c.Run("-node mistyped", cli.ExitUnsafe, "mistyped: notMember")
	c.Run("-node mistyped -abandon -dry-run", cli.ExitUnsafe, "mistyped: notMember")
	c.Run("-node nifi-2 -min-survivors 4 -dry-run", cli.ExitUnsafe, "nifi-2: blocked")
	c.Intercept(func(r nifitest.Request) nifitest.Fault {
		if r.Method == http.MethodPut {
			return nifitest.Fault{Status: http.StatusForbidden}
		}
		return nifitest.Fault{}
	})
	c.Run("-node nifi-2", cli.ExitFailed, "write on /controller")
	c.WantStates(connected, connected, connected, connected)
}

func TestTimeoutThenCancel(t *testing.T) {
	t.Parallel()
	c := draintest.New(t, Command.Run)
	c.Node("nifi-2").Configure(func(n *nifitest.NodeConfig) { n.OffloadBlocked = true })
	c.Run("-node nifi-2 -timeout 3s", cli.ExitUnsafe, "the timeout has passed", "nifi-2 is not known to be empty")
	c.Node("nifi-2").Configure(func(n *nifitest.NodeConfig) { n.OffloadBlocked = false })
	var failed atomic.Bool
	c.Intercept(func(r nifitest.Request) nifitest.Fault {
		if r.Method == http.MethodPut && !failed.Swap(true) {
			return nifitest.Fault{Status: http.StatusConflict, Body: "not now"}
		}
		return nifitest.Fault{}
	})
	c.Run("-node nifi-2,nifi-3 -cancel", cli.ExitDone, "nifi-2: canceled", "nifi-3: canceled")
	c.WantStates(connected, connected, connected, connected)
}

func TestWarnsOfFragmentsOnce(t *testing.T) {
	t.Parallel()
	c := draintest.New(t, Command.Run)
	c.SetConsumer("MergeContent")
	for _, args := range []string{"-node nifi-2 -dry-run", "-node nifi-2"} {
		if got := c.Run(args, cli.ExitDone); strings.Count(got.Stderr, "warning: 100 FlowFiles wait for MergeContent") != 1 {
			t.Errorf("%s: %+v", args, got)
		}
	}
}

func TestWorkOffKeepsTheDataOnItsNode(t *testing.T) {
	t.Parallel()
	c := draintest.New(t, Command.Run)
	queue, err := c.AddQueue("work", nifitest.QueueConfig{ConsumerRate: 100})
	if err != nil {
		t.Fatal(err)
	}
	c.Node("nifi-2").Enqueue(-100)
	queue.Enqueue(c.Node("nifi-2"), 300)
	if got := c.Run("-node nifi-2 -work-off 1m", cli.ExitDone, "nifi-2: workingOff", "safe to stop"); strings.Contains(got.Stdout, ": moved") {
		t.Errorf("something was left to offload: %s", got.Stdout)
	}
}

func TestAbandon(t *testing.T) {
	t.Parallel()
	c := draintest.New(t, Command.Run)
	c.Node("nifi-2").Stop()
	c.Run("-node nifi-2 -abandon -dry-run", cli.ExitUnsafe, "would be abandoned")
	c.WantStates(connected, connected, nifi.Disconnected, connected)
	c.Run("-node nifi-2 -abandon", cli.ExitUnsafe, "nifi-2: abandoned", "keep its disks")
	c.WantStates(connected, connected, "", connected)
}
