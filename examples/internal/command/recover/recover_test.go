package recover

import (
	"encoding/pem"
	"os"
	"strings"
	"testing"

	"github.com/nifikit/nifikit/examples/internal/cli"
	"github.com/nifikit/nifikit/examples/internal/storecli/storetest"
)

// wipedSite has a snapshot, NiFi's backups and certificates, and a users.xml with only the seed.
func wipedSite(t *testing.T) *storetest.Site {
	t.Helper()
	site := storetest.New(t, Command.Run)
	site.Apply(site.Files, storetest.Analysts)
	site.Apply(site.Files, "users: [{identity: bob}]")
	site.SaveSnapshot()
	backUp := func(name string) {
		for _, file := range []string{"users.xml", "authorizations.xml"} {
			site.Home.Write(file+"."+name, site.Home.Read(file))
		}
	}
	backUp("2026-03-01-02-41-07")
	site.Home.Remove("users.xml")
	site.Apply(site.Files, "version: 1")
	backUp("2026-03-02-03-10-00")

	for _, name := range []string{"admin", "rescuer", "nifi-0", "nifi-1"} {
		credentials, err := site.Cluster.Credentials("CN=" + name)
		site.Check(err)
		cert, err := os.ReadFile(credentials.CertFile)
		site.Check(err)
		site.Check(os.WriteFile(site.Expand("/tls/"+name+".crt"), cert, 0o600))
	}
	return site
}

func TestPage(t *testing.T) {
	t.Parallel()
	site := wipedSite(t)
	site.RunPage(Command)
	if !strings.Contains(site.Home.Access(), "CN=nifi-1") {
		t.Errorf("the node is missing from\n%s", site.Home.Access())
	}
	site.Run("-home /opt/nifi -from-backup users.xml.2026-03-01-02-41-07", cli.ExitDone, "no changes")
}

func TestCertificatesAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	site := wipedSite(t)
	file := site.Expand("/tls/rescuer.crt")
	clean, err := os.ReadFile(file)
	site.Check(err)
	block, _ := pem.Decode(clean)
	site.Run("-home /opt/nifi -admin-cert /tls/rescuer.crt", cli.ExitDone, "CN=rescuer")
	for _, saved := range []string{
		string(block.Bytes),
		"\ufeff" + strings.ReplaceAll(string(clean), "\n", "\r\n"),
		"  " + strings.ReplaceAll(string(clean), "\n", "\n  "),
		"\xff\xfe" + strings.Join(strings.Split(string(clean), ""), "\x00") + "\x00",
	} {
		site.Check(os.WriteFile(file, []byte(saved), 0o600))
		site.Run("-home /opt/nifi -admin-cert /tls/rescuer.crt", cli.ExitDone, "no changes")
	}
}

func TestMistakesWriteNothing(t *testing.T) {
	t.Parallel()
	site := wipedSite(t)
	before := site.Home.Access()
	site.Run("", cli.ExitUsage, "-home is required")
	site.Run("-home /opt/nifi -snapshot a -from-backup b", cli.ExitUsage, "either")
	site.Run("-home /opt/nifi -from-backup yesterday", cli.ExitFailed, "no backup named")
	site.Run("-home /opt/nifi -snapshot /backup/missing.json", cli.ExitFailed, "missing.json")
	site.Run("-home /opt/nifi -snapshot /backup/access.json -admin-cert recover.go", cli.ExitFailed, "holds no certificate")
	site.Run("-home /opt/nifi -json", cli.ExitDone, `"name": "2026-03-01-02-41-07"`, `"user": "alice"`)
	if site.Home.Access() != before {
		t.Error("the files changed")
	}
}

func TestFilesThatAreNotWipedNeedForce(t *testing.T) {
	t.Parallel()
	site := wipedSite(t)
	site.Apply(site.Files, "users: [{identity: carol, id: made-over-rest}]")
	site.Run("-home /opt/nifi -snapshot /backup/access.json", cli.ExitUnsafe, "the store is not wiped", "-force")
	site.Run("-home /opt/nifi -snapshot /backup/access.json -force", cli.ExitDone, `+ user "alice"`)
}

func TestATornFileNeedsASource(t *testing.T) {
	t.Parallel()
	site := wipedSite(t)
	site.Home.Write("users.xml", "<tenants><users><user")
	site.Run("-home /opt/nifi", cli.ExitDone, "restores users: 4")
	site.Run("-home /opt/nifi -admin-cert /tls/rescuer.crt", cli.ExitFailed, "damaged file")
	site.Run("-home /opt/nifi -snapshot /backup/access.json -admin-cert /tls/rescuer.crt", cli.ExitDone,
		`+ user "alice"`, `+ user "CN=rescuer" may write /policies`, "deferred")
}

func TestWithoutBackups(t *testing.T) {
	t.Parallel()
	storetest.New(t, Command.Run).Run("-home /opt/nifi", cli.ExitDone, "no backups")
}
