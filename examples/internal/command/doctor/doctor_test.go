package doctor

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/nifikit/nifikit/doctor"
	"github.com/nifikit/nifikit/examples/internal/cli"
	"github.com/nifikit/nifikit/examples/internal/cli/clitest"
	"github.com/nifikit/nifikit/examples/internal/tool/tooltest"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

func TestPage(t *testing.T) {
	t.Parallel()
	c := clitest.NewCluster(t, nifitest.Config{})
	c.Node("nifi-2").Configure(func(n *nifitest.NodeConfig) { n.APIBlocked = true })
	tooltest.RunPage(t, c, Command, c.Expand)
}

func TestFixesNameFlags(t *testing.T) {
	t.Parallel()
	c := clitest.NewCluster(t, nifitest.Config{})
	nifikit := tooltest.New(t, c, Command)
	clitest.Expect(t, nifikit, c.Expand, "doctor", cli.ExitDone, `"CN=admin"`)
	clitest.Expect(t, nifikit, c.Expand, "doctor --server-name other", cli.ExitFailed, "set one with --server-name", "3 checks failed")
	clitest.Expect(t, nifikit, c.Expand, "doctor --job drian", cli.ExitUsage, "unknown job")
	if got := clitest.Expect(t, nifikit, c.Expand, "doctor --url https://alice:secret@nifi-0", cli.ExitUsage); strings.Contains(got.Stderr, "secret") {
		t.Errorf("the password is shown: %s", got.Stderr)
	}

	var report doctor.Report
	got := clitest.Expect(t, nifikit, c.Expand, "doctor --server-name other --json", cli.ExitFailed, "--server-name")
	if err := json.Unmarshal([]byte(got.Stdout), &report); err != nil || report.Healthy() {
		t.Errorf("%s: %v", got.Stdout, err)
	}
}
