package reconcile

import (
	"testing"

	"github.com/nifikit/nifikit/examples/internal/cli"
	"github.com/nifikit/nifikit/examples/internal/storecli/storetest"
)

func TestASpecInALegacyEncoding(t *testing.T) {
	t.Parallel()
	site := storetest.New(t, Command.Run)
	args := "$CONNECTION" + specFlag(site, "users: [{identity: \xa3ukasz}]")
	site.Run(args, cli.ExitFailed, "with --spec-encoding")
	site.Run(args+" -spec-encoding windows-1250", cli.ExitDone, `+ user "Łukasz"`)
}
