package shrink

import (
	"strings"
	"testing"

	"github.com/nifikit/nifikit/examples/internal/cli"
	"github.com/nifikit/nifikit/examples/internal/draincli/draintest"
	"github.com/nifikit/nifikit/examples/internal/tool/tooltest"
	"github.com/nifikit/nifikit/nifi"
)

const connected = nifi.Connected

func TestPage(t *testing.T) {
	t.Parallel()
	c := draintest.New(t, Command.Run)
	tooltest.RunPage(t, c.Cluster, Command, c.Expand)
	c.WantStates(connected, connected, "", "")
	c.Run("-keep nifi-0,nifi-1 -json", cli.ExitDone, `"nodes": []`)
}

func TestRefusalsChangeNothing(t *testing.T) {
	t.Parallel()
	c := draintest.New(t, Command.Run)
	c.Run("", cli.ExitUsage, "-keep is required")
	c.Run("-keep nifi-0,mistyped", cli.ExitUnsafe, `"mistyped"`, "nothing was changed")
	c.Run("-keep 127.0.0.1", cli.ExitUnsafe, "give host:port")
	c.WantStates(connected, connected, connected, connected)
}

func TestDeadMemberStaysListed(t *testing.T) {
	t.Parallel()
	c := draintest.New(t, Command.Run)
	c.Node("nifi-3").Stop()
	c.Run("-keep nifi-0,nifi-1", cli.ExitUnsafe, "nifi-2: drained", "nifi-3: blocked", "drain --abandon")
	c.WantStates(connected, connected, "", nifi.Disconnected)
}

func TestReplicasKeepsTheLowestOrdinals(t *testing.T) {
	t.Parallel()
	for hosts, want := range map[string]string{
		"nifi-10.nifi.svc nifi-2.nifi.svc nifi-1.nifi.svc nifi-0": "nifi-1.nifi.svc nifi-0",
		"a-1-0.set-7":     "a-1-0.set-7",
		"nifi-0 other-5":  "refused",
		"nifi-0 10.0.0.5": "refused",
		"ip-10-0-0-5.ec2.internal ip-10-0-1-6.ec2.internal": "refused",
	} {
		var nodes nifi.Nodes
		for _, host := range strings.Fields(hosts) {
			nodes = append(nodes, nifi.Node{ID: host, Address: host + ":8443"})
		}
		kept, err := lowestOrdinals(nodes, 2)
		if err != nil {
			kept = []string{"refused"}
		}
		if got := strings.Join(kept, " "); got != want {
			t.Errorf("%s: kept %q, want %q", hosts, got, want)
		}
	}
}
