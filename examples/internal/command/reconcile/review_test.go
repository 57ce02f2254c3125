package reconcile

import (
	"encoding/json"
	"testing"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/examples/internal/cli"
	"github.com/nifikit/nifikit/examples/internal/storecli/storetest"
)

func TestPlanFromASnapshotAndApplyWhatWasApproved(t *testing.T) {
	t.Parallel()
	const offline = "-spec access.yaml -from-snapshot /backup/live.json"
	site := storetest.New(t, Command.Run)
	site.SaveLiveSnapshot()
	var plan authorizer.Plan
	site.Check(json.Unmarshal([]byte(site.Run(offline+" -dry-run -json", cli.ExitDone, `"effects": [`).Stdout), &plan))
	site.Run(offline+" -dry-run -format markdown", cli.ExitDone, `| gain | group "analysts", with "alice" |`, plan.Digest)
	site.Run(offline+" -check", cli.ExitDrift, "gain: read /flow", "digest: "+plan.Digest)

	site.Run(offline, cli.ExitUsage, "needs --dry-run or --check")
	site.Run(offline+" -dry-run $CONNECTION", cli.ExitUsage, "takes the place of a NiFi")
	site.Run(offline+" -dry-run -format html", cli.ExitUsage, "text, json, markdown")
	site.Run(offline+" -dry-run -format markdown -json", cli.ExitUsage, "does not go with")
	site.Run("$CONNECTION -spec access.yaml -approved=", cli.ExitUsage, "--approved")
	site.Run("-home /opt/nifi -spec access.yaml -snapshot /backup/live.json -approved "+plan.Digest, cli.ExitUsage, "--snapshot")
	site.Run("$CONNECTION"+specFlag(site, storetest.Analysts)+" -approved "+plan.Digest, cli.ExitUnsafe, "not the approved one")
	site.Run("$CONNECTION -spec access.yaml -approved "+plan.Digest, cli.ExitDone, `+ user "alice"`)
}

func TestExpectationsAndCompleteness(t *testing.T) {
	t.Parallel()
	site := storetest.New(t, Command.Run)
	unmet := "$CONNECTION" + specFlag(site, "users: [{identity: eve, roles: [reader]}]\nexpect:\n- {resource: /flow, action: read, cannot: {users: [eve]}}")
	for _, mode := range []string{"", " -dry-run", " -check"} {
		site.Run(unmet+mode, cli.ExitUnsafe, `unmet: expect read /flow: user "eve" may read /flow`, "spec.yaml:3)")
	}

	renamed := "$CONNECTION" + specFlag(site, "users: [{identity: eve, grants: [{resource: /process-groups/root, path: [Sales], action: read}]}]")
	site.Run(renamed+" -complete", cli.ExitUnsafe, "deferred: ")
	site.Run(renamed, cli.ExitDone, `+ user "eve"`)
	site.Run(renamed+" -check", cli.ExitDone)
	site.Run(renamed+" -check -complete", cli.ExitDrift, "deferred: ")
	site.Run(renamed+" -dry-run -complete", cli.ExitUnsafe, "deferred: ")
}
