package authorizer_test

import (
	"crypto/x509"
	"encoding/asn1"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/internal/test/testhome"
	"github.com/nifikit/nifikit/internal/test/testsubjects"
)

func TestAHomeOfAnOldNiFiIsNamed(t *testing.T) {
	t.Parallel()
	for version, old := range map[string]bool{"1.19.1": true, "1.28.1": false} {
		w := bareHome(t, testhome.Config{Version: version})
		warned := strings.Contains(w.apply(baseSpec).String(), "older than 1.28")
		found := slices.ContainsFunc(must(authorizer.Audit(t.Context(), w.store, authorizer.AuditOptions{}))(t),
			func(f authorizer.Finding) bool { return f.Kind == authorizer.FindingUnsupportedVersion })
		if warned != old || found != old {
			t.Errorf("%s: the plan warned: %t, and the audit: %t", version, warned, found)
		}
	}
}

func TestAnUnknownReleaseOfNiFi2IsNotTakenFor20(t *testing.T) {
	t.Parallel()
	cert := &x509.Certificate{RawSubject: must(asn1.Marshal(testsubjects.Subject{Text: "/DC=corp"}.RDNs()))(t)}
	dir := testhome.New(t, testhome.Config{Version: "2.0.0"}).Dir
	for _, want := range []string{"OID.0.9.2342.19200300.100.1.25=corp", "DC=corp"} {
		if got := must(must(authorizer.OpenHome(dir))(t).Identity(t.Context(), cert))(t); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		if err := os.RemoveAll(filepath.Join(dir, "lib")); err != nil {
			t.Fatal(err)
		}
	}
}
