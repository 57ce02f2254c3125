package testcluster

import (
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"encoding/xml"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"software.sslmate.com/src/go-pkcs12"
)

func laidOut(t *testing.T, opts Options) *Cluster {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("a node's folder holds a symbolic link")
	}
	d, err := openDistribution(fakeRelease(t, t.TempDir(), "2.6.0"))
	check(t, err)
	c, err := layOut(&bench{dist: d, dir: t.TempDir()}, opts)
	check(t, err)
	return c
}

func read(t *testing.T, path ...string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	check(t, err)
	return content
}

func TestLayoutLayersProperties(t *testing.T) {
	c := laidOut(t, Options{Standalone: true, Properties: map[string]string{
		"nifi.zookeeper.session.timeout": "3 secs", "pattern": `^CN=(\w+)${x}$`,
	}})
	lines := strings.Split(string(read(t, c.Nodes[0].Home, "conf", "nifi.properties")), "\n")
	for _, want := range []string{
		"nifi.queue.swap.threshold=20000", "nifi.web.https.port=18401", "nifi.cluster.is.node=false",
		"nifi.zookeeper.session.timeout=3 secs", `pattern=^CN=(\\w+)${x}$`,
	} {
		if !slices.Contains(lines, want) {
			t.Errorf("nifi.properties lacks %s", want)
		}
	}
}

func TestLayoutSeedsOnlyOriginalNodes(t *testing.T) {
	seeded, unseeded := laidOut(t, Options{Nodes: 2, Spares: 1}), laidOut(t, Options{NoSeed: true})
	for name, tt := range map[string]struct {
		node *Node
		want []string
	}{
		"original": {seeded.Nodes[1], []string{"CN=admin", "CN=node1", "CN=node2", LoginUser, "CN=admin", "CN=node1", "CN=node2"}},
		"spare":    {seeded.Spares[0], nil},
		"added":    {seeded.AddNode(t), nil},
		"NoSeed":   {unseeded.Nodes[0], nil},
	} {
		var authorizers struct {
			Providers []struct {
				Properties []struct {
					Name  string `xml:"name,attr"`
					Value string `xml:",chardata"`
				} `xml:"property"`
			} `xml:",any"`
		}
		check(t, xml.Unmarshal(read(t, tt.node.Home, "conf", "authorizers.xml"), &authorizers))
		var got []string
		for _, provider := range authorizers.Providers {
			for _, p := range provider.Properties {
				if strings.Contains(p.Name, "Identity") && p.Value != "" {
					got = append(got, p.Value)
				}
			}
		}
		if !slices.Equal(got, tt.want) {
			t.Errorf("%s: identities = %q, want %q", name, got, tt.want)
		}
	}
}

func TestIssuedCertificatesPassMutualTLS(t *testing.T) {
	c := laidOut(t, Options{Nodes: 1})
	serving, err := c.ca.issue(commonName("server"), "127.0.0.1")
	check(t, err)
	trusted, err := pkcs12.DecodeTrustStore(read(t, c.TrustStoreFile), c.StorePassword)
	check(t, err)
	pool := x509.NewCertPool()
	pool.AddCert(trusted[0])
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var subject pkix.RDNSequence
		_, _ = asn1.Unmarshal(r.TLS.PeerCertificates[0].RawSubject, &subject) // a failure shows in the answer
		w.WriteHeader(http.StatusTeapot)
		_, _ = io.WriteString(w, r.URL.Path+" "+subject.String())
	}))
	server.TLS = &tls.Config{Certificates: []tls.Certificate{serving.Certificate}, ClientCAs: pool, ClientAuth: tls.RequireAndVerifyClientCert}
	server.StartTLS()
	defer server.Close()
	n := &Node{cluster: c, URL: server.URL}

	who := c.IssueRDNs(t, pkix.RDNSequence{
		{{Type: asn1.ObjectIdentifier{2, 5, 4, 3}, Value: "Doe, Jane"}},
		{{Type: asn1.ObjectIdentifier{2, 5, 4, 11}, Value: "NIFI"}},
	})
	status, body := n.DoAs(t, who, http.MethodGet, "/flow/about", "")
	if want := `/nifi-api/flow/about OU=NIFI,CN=Doe\, Jane`; status != http.StatusTeapot || body != want {
		t.Errorf("got %d %q, want 418 %q", status, body, want)
	}
	if _, err := tls.LoadX509KeyPair(who.CertFile, who.KeyFile); err != nil {
		t.Errorf("PEM files: %v", err)
	}
	if _, cert, _, err := pkcs12.DecodeChain(read(t, who.KeyStoreFile), c.StorePassword); err != nil || !cert.Equal(who.Certificate.Leaf) {
		t.Errorf("the key store does not hold the certificate: %v", err)
	}
}

func TestEndedClusterLaunchesNothing(t *testing.T) {
	c := laidOut(t, Options{Standalone: true})
	c.close()
	if err := c.Nodes[0].Launch(); err == nil || !strings.Contains(err.Error(), "has ended") {
		t.Errorf("Launch() = %v, want a refusal", err)
	}
}
