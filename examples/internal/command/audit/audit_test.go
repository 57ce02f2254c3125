package audit

import (
	"testing"

	"github.com/nifikit/nifikit/examples/internal/cli"
	"github.com/nifikit/nifikit/examples/internal/storecli/storetest"
)

func TestPage(t *testing.T) {
	t.Parallel()
	site := storetest.New(t, Command.Run, "nifi.security.identity.mapping.pattern.dn=CN=(.*)", "nifi.security.identity.mapping.value.dn=$1")
	site.Apply(site.Live, storetest.Analysts)
	site.Run("$CONNECTION", cli.ExitDone, "no findings")
	site.Run("$CONNECTION -json", cli.ExitDone, `"findings": []`)
	site.Apply(site.Live, "users: [{identity: Alice}]")
	site.Apply(site.Files, "users: [{identity: n1}]")
	site.RunPage(Command)

	site.Run("-home /opt/nifi -resource /flow -action read -identity CN=admin", cli.ExitDone, `user "admin" may read /flow`)
	site.Run("$CONNECTION -resource /flow -action read -identity alcie", cli.ExitFailed, "not found")
	site.Run("$CONNECTION -resource /flow -action read -identity Alice", cli.ExitDone, "denied")
	site.Run("$CONNECTION -check", cli.ExitDone, "warning")
	site.Run("$CONNECTION -identity Alice", cli.ExitDone, "nothing")
	site.Run("$CONNECTION -resource /counters -action write", cli.ExitDone, "nobody")
	site.Run("$CONNECTION -resource /flow -action R -identity alice -json", cli.ExitDone, `"group": "analysts"`)
}

func TestOverridesAreShown(t *testing.T) {
	t.Parallel()
	site := storetest.New(t, Command.Run)
	site.Apply(site.Live, "users: [{identity: bob, grants: [{resource: /data/process-groups/root, path: [Finance], action: read}]}]")
	const question = "$CONNECTION -resource /data/process-groups/root -action read"
	site.Run(question, cli.ExitDone, "inside it", `user "bob" may read /data/process-groups/`)
	site.Run(question+" -identity bob", cli.ExitDone, "denied\ninside it", "(Finance)")
	site.Run(question+" -identity bob -json", cli.ExitDone, `"access": []`, `"overrides": [`)
}

func TestBadQuestions(t *testing.T) {
	t.Parallel()
	site := storetest.New(t, Command.Run)
	site.Run("$CONNECTION -resource /flow", cli.ExitUsage, "go together")
	site.Run("$CONNECTION -identity alice -check", cli.ExitUsage, "for findings")
	site.Run("$CONNECTION -resource /flwo -action read", cli.ExitUsage, "unknown resource")
	site.Run("$CONNECTION -identity cn=Admin", cli.ExitFailed, `similar to user "CN=admin"`)
	site.Run("-home /opt/nifi -resource /process-groups/root -action read", cli.ExitFailed, "the flow is not known")

	site.Home.Write("users.xml", "<tenants>")
	site.Run("-home /opt/nifi", cli.ExitDone, "error: damaged file", "users.xml:1")
	site.Run("-home /opt/nifi -resource /flow -action read", cli.ExitFailed, "users.xml:1")
}
