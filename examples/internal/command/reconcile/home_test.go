package reconcile

import (
	"path/filepath"
	"testing"

	"github.com/nifikit/nifikit/examples/internal/cli"
	"github.com/nifikit/nifikit/examples/internal/storecli/storetest"
)

func TestAFileThatWasCutOffIsHealedOnRequest(t *testing.T) {
	t.Parallel()
	const start = "-home /opt/nifi -spec access.yaml -snapshot /backup/access.json"
	for file, length := range map[string]int{"users.xml": 150, "authorizations.xml": 0} {
		site := storetest.New(t, Command.Run)
		site.Apply(site.Files, "groups: [{name: made-by-hand, grants: [{resource: /counters, action: read}]}]")
		site.Run(start, cli.ExitDone)
		whole := site.Home.Read(file)
		site.Home.Write(file, whole[:length])
		site.Run(start+" -replace-damaged", cli.ExitFailed, "no snapshot", file+":")

		site.Home.Write(file, whole)
		site.SaveSnapshot()
		site.Home.Write(file, whole[:length])
		site.Run(start, cli.ExitFailed, file+":", "-replace-damaged")
		site.Run(start+" -replace-damaged -check", cli.ExitDrift, "made-by-hand")
		site.Run(start+" -replace-damaged", cli.ExitDone, "made-by-hand", ".damaged")
		site.Run(start, cli.ExitDone, "no changes")

		kept, err := filepath.Glob(site.Home.Path(file + ".*.damaged"))
		if site.Check(err); len(kept) != 1 || site.Home.Read(filepath.Base(kept[0])) != whole[:length] {
			t.Errorf("the damaged %s is not kept: %q", file, kept)
		}
	}
	storetest.New(t, Command.Run).Run("-home /opt/nifi -spec access.yaml -replace-damaged", cli.ExitUsage, "needs --snapshot")
}

func TestTheNodeGroupKeepsItsName(t *testing.T) {
	t.Parallel()
	site := storetest.New(t, Command.Run)
	site.Apply(site.Files, "groups: [{name: nodes, members: [CN=nifi-0], roles: [node]}]")
	site.Home.Edit("authorizers.xml", "</accessPolicyProvider>", `<property name="Node Group">nodes</property></accessPolicyProvider>`)
	site.Run("-home /opt/nifi"+specFlag(site, "groups: [{name: cluster, renamedFrom: nodes}]"), cli.ExitUnsafe, "Node Group", "authorizers.xml:3")
}
