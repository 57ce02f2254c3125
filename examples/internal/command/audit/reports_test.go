package audit

import (
	"testing"

	"github.com/nifikit/nifikit/examples/internal/cli"
	"github.com/nifikit/nifikit/examples/internal/storecli/storetest"
)

func TestMatrixAndGroups(t *testing.T) {
	t.Parallel()
	site := storetest.New(t, Command.Run)
	site.Apply(site.Live, storetest.Analysts)
	site.SaveLiveSnapshot()
	for _, store := range []string{"$CONNECTION", "-from-snapshot /backup/live.json"} {
		for format, want := range map[string]string{"text": `user "alice", through group "analysts"`, "csv": "alice,analysts,open the canvas,", "markdown": "<br>alice | analysts |", "json": `"user": "alice"`, "html": "<html"} {
			site.Run(store+" -matrix -format "+format, cli.ExitDone, want)
		}
		site.Run(store+" -group analysts", cli.ExitDone, `members of group "analysts"`, "(Finance)")
		site.Run(store+" -group analysts -resource /flow -action read", cli.ExitDone, `user "alice" may read /flow`)
		site.Run(store+" -group analysts -resource /tenants -action read", cli.ExitDone, "denied")
		site.Run(store+" -group Analysts", cli.ExitFailed, "not found")
		site.Run(store+" -path Sales", cli.ExitFailed, "not found")
	}
	site.Run("$CONNECTION -format csv", cli.ExitUsage, "does not fit here")
	site.Run("$CONNECTION -matrix -resource /flow -action read", cli.ExitUsage, "covers every resource")
	site.Run("-users /backup/none.xml -authorizations /backup/neither.xml -matrix", cli.ExitFailed, "none.xml")
}

func TestSince(t *testing.T) {
	t.Parallel()
	const since = "$CONNECTION -since /backup/live.json"
	site := storetest.New(t, Command.Run)
	site.Run(since, cli.ExitFailed, "live.json")
	site.SaveLiveSnapshot()
	site.Run(since+" -check", cli.ExitDone, "no change in access since")
	site.Apply(site.Live, storetest.Analysts)
	site.Run(since, cli.ExitDone, `gain: read /flow: group "analysts", with "alice"`)
	site.Run(since+" -format markdown", cli.ExitDone, "| gain |")
	site.Run(since+" -check -json", cli.ExitDrift, `"wholeGroup": true`)
	site.Run(since+" -identity alice", cli.ExitUsage, "no other question")
}
