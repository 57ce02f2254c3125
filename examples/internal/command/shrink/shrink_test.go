package shrink

import (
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
