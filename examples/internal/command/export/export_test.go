package export

import (
	"strings"
	"testing"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/examples/internal/cli"
	"github.com/nifikit/nifikit/examples/internal/storecli/storetest"
)

func TestPage(t *testing.T) {
	t.Parallel()
	site := storetest.New(t, Command.Run)
	site.RunPage(Command)
	site.Apply(site.Live, storetest.Analysts)
	for _, args := range []string{"$CONNECTION", "$CONNECTION -json"} {
		spec, err := authorizer.ParseSpec([]byte(site.Run(args, cli.ExitDone, "analysts").Stdout))
		site.Check(err)
		plan, err := authorizer.NewPlan(t.Context(), site.Live, spec, authorizer.Options{Strict: true})
		if site.Check(err); !plan.InSync() {
			t.Errorf("%s: the export differs from its source:\n%s", args, plan)
		}
	}
}

func TestAWipeDoesNotReplaceTheSnapshot(t *testing.T) {
	t.Parallel()
	const save = "-home /opt/nifi -snapshot /opt/nifi/conf/access.json"
	site := storetest.New(t, Command.Run)
	site.Apply(site.Files, storetest.Analysts)
	site.Run(save+" -json", cli.ExitDone, `"complete": true`)
	good := site.Home.Read("access.json")

	site.Home.Remove("users.xml", "authorizations.xml")
	site.Run(save, cli.ExitUnsafe, "looks wiped")
	site.Home.Write("users.xml", "")
	site.Run(save, cli.ExitFailed, "users.xml")
	if site.Home.Read("access.json") != good {
		t.Error("the snapshot was replaced")
	}
}

func TestAMistypedPathIsNotAnEmptyStore(t *testing.T) {
	t.Parallel()
	site := storetest.New(t, Command.Run)
	site.Apply(site.Files, storetest.Analysts)
	const users = "-users /opt/nifi/conf/users.xml"
	site.Run(users+" -authorizations /opt/nifi/conf/authorizations.xml", cli.ExitDone, "analysts")
	site.Run(users+" -authorizations /opt/nifi/conf/authorisations.xml -snapshot /backup/access.json", cli.ExitFailed, "authorisations.xml")
}

func TestASnapshotWithoutTheFlowIsSmallerAndRestores(t *testing.T) {
	t.Parallel()
	site := storetest.New(t, Command.Run)
	site.Apply(site.Live, storetest.Analysts)
	site.Run("$CONNECTION -without-flow", cli.ExitUsage, "--snapshot")
	site.Run("$CONNECTION -snapshot /opt/nifi/conf/whole.json", cli.ExitDone)
	site.Run("$CONNECTION -snapshot /opt/nifi/conf/small.json -without-flow", cli.ExitDone)
	small := site.Home.Read("small.json")
	if whole := site.Home.Read("whole.json"); !strings.Contains(whole, `"flow"`) || strings.Contains(small, `"flow"`) {
		t.Fatalf("only the first should hold the flow:\n%s\n%s", whole, small)
	}

	snapshot, err := authorizer.ParseSnapshot([]byte(small))
	site.Check(err)
	_, err = authorizer.Restore(t.Context(), site.Files, snapshot, authorizer.RestoreOptions{})
	site.Check(err)
	site.Run("-home /opt/nifi", cli.ExitDone, "analysts")
}
