package nodes

import (
	"encoding/json"
	"testing"

	"github.com/nifikit/nifikit/examples/internal/cli"
	"github.com/nifikit/nifikit/examples/internal/cli/clitest"
	"github.com/nifikit/nifikit/examples/internal/tool/tooltest"
	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

func TestPage(t *testing.T) {
	c := clitest.NewCluster(t, nifitest.Config{})
	c.Node("nifi-0").Enqueue(120)
	c.Node("nifi-2").Enqueue(7)
	c.Node("nifi-2").Stop()
	tooltest.RunPage(t, c, Command, c.Expand)
}

func TestJSON(t *testing.T) {
	c := clitest.NewCluster(t, nifitest.Config{Version: "1.28.1", Nodes: nifitest.Names(1)})
	c.Node("nifi-0").Enqueue(1234)
	got := clitest.Run(t, Command.Run, append(c.Flags, "-json")...)
	var nodes nifi.Nodes
	if err := json.Unmarshal([]byte(got.Stdout), &nodes); err != nil || len(nodes) != 1 {
		t.Fatalf("%+v: %v", got, err)
	}
	if want := (nifi.Queue{FlowFiles: 1234, Bytes: 1234 << 10}); *nodes[0].Queued != want {
		t.Errorf("queued = %+v, want %+v", nodes[0].Queued, want)
	}
}

func TestProbingNoMemberFails(t *testing.T) {
	c := clitest.NewCluster(t, nifitest.Config{})
	for _, name := range []string{"mistyped", ""} {
		if got := clitest.Run(t, Command.Run, append(c.Flags, "-ready", name)...); got.Status != cli.ExitFailed {
			t.Errorf("-ready %q: %+v", name, got)
		}
	}
}

func TestStaleEntryDoesNotFailTheProbe(t *testing.T) {
	c := clitest.NewCluster(t, nifitest.Config{})
	stale := c.Node("nifi-1").AddStaleEntry()
	for name, want := range map[string]int{c.Node("nifi-1").Status().Address: cli.ExitDone, stale: cli.ExitFailed} {
		if got := clitest.Run(t, Command.Run, append(c.Flags, "-ready", name)...); got.Status != want {
			t.Errorf("-ready %q: %+v", name, got)
		}
	}
}

func TestNotice(t *testing.T) {
	c := clitest.NewCluster(t, nifitest.Config{})
	c.Node("nifi-1").Enqueue(50_000)
	for _, tt := range []struct {
		args   string
		status int
		want   string
	}{
		{"--notice 2m --flowfiles-per-second 1000", cli.ExitDone, "out in about 1m0s"},
		{"--notice 2m --mb-per-second 0.1 --json", cli.ExitUnsafe, `"verdict": "tooSlow"`},
		{"--notice 2m", cli.ExitUnsafe, "455/s, 0.5 MB/s"},
		{"--notice 0", cli.ExitUsage, "must be positive"},
		{"--notice 2m --mb-per-second NaN", cli.ExitUsage, "positive number"},
		{"--mb-per-second 5", cli.ExitUsage, "needs --notice"},
		{"--notice 2m --ready nifi-0", cli.ExitUsage, "does not go with"},
	} {
		clitest.Expect(t, Command.Run, c.Expand, "$CONNECTION "+tt.args, tt.status, tt.want)
	}
}
