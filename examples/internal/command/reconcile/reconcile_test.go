package reconcile

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/examples/internal/cli"
	"github.com/nifikit/nifikit/examples/internal/storecli/storetest"
	"github.com/nifikit/nifikit/examples/internal/tool/tooltest"
)

// specFlag stores a spec, and returns the flag that names it.
func specFlag(site *storetest.Site, spec string) string {
	site.Home.Write("spec.yaml", spec)
	return " -spec /opt/nifi/conf/spec.yaml"
}

func TestPage(t *testing.T) {
	t.Parallel()
	site := storetest.New(t, Command.Run)
	site.RunPage(Command)
	storetest.CheckSpecShown(t, tooltest.Page(Command), storetest.ExampleSpec)
	site.Run("$CONNECTION -spec access.yaml -check -strict", cli.ExitDrift, `not in the spec: user "CN=nifi-1"`)

	var result authorizer.Result
	site.Check(json.Unmarshal([]byte(site.Run("$CONNECTION -spec access.yaml -json", cli.ExitDone).Stdout), &result))
	if result.Changes == nil || len(result.Changes) > 0 || result.UserIDs["alice"] == "" {
		t.Errorf("got %+v", result)
	}
}

func TestBadInputAndDryRunsWriteNothing(t *testing.T) {
	t.Parallel()
	site := storetest.New(t, Command.Run)
	site.Run("-home /opt/nifi", cli.ExitUsage, "-spec is required")
	site.Run("-spec access.yaml", cli.ExitUsage, "exactly one store")
	site.Run("-spec access.yaml -home /opt/nifi $CONNECTION", cli.ExitUsage, "exactly one store")
	site.Run("-spec access.yaml -users /opt/nifi/conf/users.xml", cli.ExitUsage, "-authorizations")
	site.Run("-spec access.yaml -home /opt/nifi -strict", cli.ExitUsage, "needs --check")
	site.Run("-spec missing.yaml -home /opt/nifi", cli.ExitFailed, "missing.yaml")
	site.Run("-spec access.yaml -home /backup/", cli.ExitFailed, "nifi.properties")
	site.Run("-spec access.yaml -home /opt/nifi -snapshot access.yaml", cli.ExitFailed, "not a usable snapshot")
	site.Run("-home /opt/nifi"+specFlag(site, "version: 1\nuser: []"), cli.ExitFailed, `spec.yaml:2: unknown key "user"`)
	site.Run("-users /opt/nifi/conf/users.xml -authorizations /opt/nifi/conf/authorizations.xml"+specFlag(site, storetest.Analysts), cli.ExitUnsafe, "no administrator")
	site.Run("-spec access.yaml -home /opt/nifi -dry-run", cli.ExitDone, `+ user "alice"`)
	if files := site.Home.Access(); files != "" {
		t.Errorf("wrote\n%s", files)
	}
}

func TestSafetyChecks(t *testing.T) {
	t.Parallel()
	site := storetest.New(t, Command.Run)
	lockOut := "$CONNECTION" + specFlag(site, "remove: {users: [CN=nifi-2]}")
	site.Run(lockOut, cli.ExitUnsafe, "/proxy", "-allow-lock-out")
	site.Run(lockOut+" -dry-run", cli.ExitUnsafe, `- user "CN=nifi-2"`)
	site.Run(lockOut+" -check", cli.ExitDrift)
	site.Run(lockOut+" -allow-lock-out", cli.ExitDone, `- user "CN=nifi-2"`)

	site.Run("$CONNECTION"+specFlag(site, `users: [{identity: "CN=old,OU=a", roles: [node]}, {identity: CN=older, roles: [node]}]`), cli.ExitDone)
	retire := "$CONNECTION" + specFlag(site, `remove: {users: ["CN=old,OU=a", CN=older]}`) + " -allow-proxy-loss CN=old,OU=a"
	site.Run(retire, cli.ExitUnsafe, `"CN=older"`, "-allow-proxy-loss")
	site.Run(retire+" -allow-proxy-loss CN=older", cli.ExitDone, `- user "CN=old,OU=a"`, `- user "CN=older"`)

	blocked := "$CONNECTION" + specFlag(site, "users: [{identity: bob}, {identity: CN=nifi-1, renamedFrom: CN=nifi-0}]")
	site.Run(blocked, cli.ExitUnsafe, `+ user "bob"`, "blocked")
	site.Run(blocked+" -check", cli.ExitDrift, "no changes")
}

func TestSnapshotIsRestoredOnlyAfterAWipe(t *testing.T) {
	t.Parallel()
	const start = "-home /opt/nifi -spec access.yaml -snapshot /backup/access.json"
	site := storetest.New(t, Command.Run)
	site.Apply(site.Files, "groups: [{name: made-by-hand}, {name: revoked}]")
	site.Run(start, cli.ExitDone)
	site.SaveSnapshot()
	site.Apply(site.Files, "remove: {groups: [revoked]}")
	site.Run(start, cli.ExitDone, "not wiped", "no changes")

	site.Home.Remove("users.xml", "authorizations.xml")
	site.Run(start+" -check", cli.ExitDrift, `+ group "made-by-hand"`)
	site.Run(start, cli.ExitDone, `+ group "made-by-hand"`)
	if !strings.Contains(site.Home.Access(), "made-by-hand") {
		t.Errorf("not restored:\n%s", site.Home.Access())
	}
}
