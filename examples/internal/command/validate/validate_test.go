package validate

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nifikit/nifikit/examples/internal/cli"
	"github.com/nifikit/nifikit/examples/internal/cli/clitest"
	"github.com/nifikit/nifikit/examples/internal/tool/tooltest"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

func inTestdata(text string) string {
	return strings.NewReplacer("mistakes/", filepath.FromSlash("testdata/mistakes/"), "mistakes", "testdata/mistakes").Replace(text)
}

func TestPage(t *testing.T) {
	t.Parallel()
	tooltest.RunPage(t, clitest.NewCluster(t, nifitest.Config{}), Command, inTestdata)
}

func TestErrorsAreFieldsInJSON(t *testing.T) {
	t.Parallel()
	got := clitest.Expect(t, Command.Run, inTestdata, "--json --spec mistakes/platform.yaml --spec mistakes/finance.yaml", cli.ExitFailed)
	var printed result
	if err := json.Unmarshal([]byte(got.Stdout), &printed); err != nil || printed.Valid || len(printed.Errors) != 3 {
		t.Fatalf("%v in %s", err, got.Stdout)
	}
	if first := printed.Errors[0]; first.File != inTestdata("mistakes/finance.yaml") || first.Line != 3 || !strings.HasPrefix(first.Message, "unknown key") {
		t.Errorf("got %+v", first)
	}
	clitest.Expect(t, Command.Run, inTestdata, "--json --spec missing", cli.ExitFailed, `"valid": false`)
	clitest.Expect(t, Command.Run, inTestdata, "--spec mistakes/platform.yaml --spec ''", cli.ExitUsage)
}
