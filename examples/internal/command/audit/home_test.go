package audit

import (
	"testing"

	"github.com/nifikit/nifikit/examples/internal/cli"
	"github.com/nifikit/nifikit/examples/internal/storecli/storetest"
)

func TestAHomeThatDoesNotStartFailsTheCheck(t *testing.T) {
	t.Parallel()
	site := storetest.New(t, Command.Run)
	site.Run("-home /opt/nifi -check", cli.ExitDone)
	site.Home.Edit("authorizers.xml", "<authorizers>", "{{ leftover }}\n<authorizers>")
	site.Run("-home /opt/nifi -check", cli.ExitDrift, "error: NiFi does not start: /opt/nifi/conf/authorizers.xml:1")
	site.Home.Edit("authorizers.xml", "./conf/users.xml", "./absent/users.xml")
	site.Run("-home /opt/nifi -check", cli.ExitFailed, "absent is missing")
}

func TestNobodyIsDeniedWithoutHTTPS(t *testing.T) {
	t.Parallel()
	site := storetest.New(t, Command.Run, "nifi.web.https.port=", "nifi.web.http.port=8080")
	site.Apply(site.Files, "users: [{identity: bob}]")
	site.Run("-home /opt/nifi -check", cli.ExitDrift, "lets everyone do everything")
	for _, question := range []string{"-resource /controller -action write -identity bob", "-resource /counters -action write", "-identity stranger"} {
		site.Run("-home /opt/nifi "+question, cli.ExitDone, "everyone may", "no HTTPS port")
	}
}

func TestALookAheadWithholdsOnlyTheAnswersThatNeedIt(t *testing.T) {
	t.Parallel()
	site := storetest.New(t, Command.Run, "nifi.security.identity.mapping.pattern.mail=^(?!svc-)(.*)@example$", "nifi.security.identity.mapping.value.mail=$1")
	site.Apply(site.Files, "users: [{identity: bob, roles: [reader]}]")
	site.Run("-home /opt/nifi -identity bob", cli.ExitDone, "may read /flow")
	site.Run("-home /opt/nifi -check -caller bob@example", cli.ExitDone, "cannot be checked")
	site.Run("-home /opt/nifi -identity bob@example", cli.ExitFailed, `identity mapping "mail"`)
}
