// Package tooltest runs commands as parts of nifikit, with a simulated cluster
// as the current context.
package tooltest

import (
	"context"
	"path/filepath"
	"slices"
	"testing"

	"github.com/nifikit/nifikit/examples/internal/cli"
	"github.com/nifikit/nifikit/examples/internal/cli/clitest"
	"github.com/nifikit/nifikit/examples/internal/command/contexts"
	"github.com/nifikit/nifikit/examples/internal/tool"
)

// New returns nifikit with these commands and a config file of its own, whose
// current context is the cluster, under the name prod.
func New(tb testing.TB, cluster clitest.Cluster, commands ...cli.Command) cli.Program {
	tb.Helper()
	configDir, nifikit := tb.TempDir(), tool.New(append(slices.Clone(commands), contexts.Command)...)
	program := func(ctx context.Context, env cli.Env) error {
		env.ConfigDir = configDir
		return nifikit(ctx, env)
	}
	clitest.Expect(tb, program, cluster.Expand, "context set prod $CONNECTION", cli.ExitDone)
	clitest.Expect(tb, program, cluster.Expand, "context use prod", cli.ExitDone)
	return program
}

// Page returns the path of a command's page in the manual, from the command's folder.
func Page(command cli.Command) string {
	return filepath.Join("..", "..", "..", "nifikit", "docs", command.Name+".md")
}

// RunPage runs the command lines on a command's page, as [clitest.RunREADME] does.
func RunPage(tb testing.TB, cluster clitest.Cluster, command cli.Command, expand func(string) string) {
	tb.Helper()
	clitest.RunREADME(tb, Page(command), map[string]cli.Program{"nifikit": New(tb, cluster, command)}, expand)
}
