package reconcile

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nifikit/nifikit/examples/internal/cli"
	"github.com/nifikit/nifikit/examples/internal/cli/clitest"
)

func TestAnExpectationKeepsNoNodeFromStarting(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	spec := "users: [{identity: admin, roles: [admin]}]\nexpect: [{resource: /flow, action: read, cannot: {users: [admin]}}]\n"
	if err := os.WriteFile(filepath.Join(dir, "spec.yaml"), []byte(spec), 0o600); err != nil {
		t.Fatal(err)
	}
	const line = `--users "DIR/users.xml" --authorizations "DIR/authorizations.xml" --spec "DIR/spec.yaml"`
	expand := func(text string) string { return strings.ReplaceAll(text, "DIR", dir) }
	clitest.Expect(t, Command.Run, expand, line, cli.ExitUnsafe)
	clitest.Expect(t, Command.Run, expand, line+" --before-start", cli.ExitDone, `+ user "admin"`)
}
