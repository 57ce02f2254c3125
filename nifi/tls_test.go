package nifi_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
	"software.sslmate.com/src/go-pkcs12"

	"github.com/nifikit/nifikit/nifi"
)

type keyPair struct {
	cert *x509.Certificate
	key  *ecdsa.PrivateKey
}

// selfSigned makes a certificate that is its own authority.
func selfSigned(t *testing.T, name string) keyPair {
	t.Helper()
	return issue(t, &x509.Certificate{Subject: pkix.Name{CommonName: name}, DNSNames: []string{name}, NotAfter: time.Now().Add(time.Hour)}, nil)
}

// issue makes a certificate for a new key. Without an issuer it signs itself.
func issue(t *testing.T, template *x509.Certificate, issuer *keyPair) keyPair {
	t.Helper()
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))(t)
	if issuer == nil {
		issuer = &keyPair{template, key}
	}
	der := must(x509.CreateCertificate(rand.Reader, template, issuer.cert, key.Public(), issuer.key))(t)
	return keyPair{must(x509.ParseCertificate(der))(t), key}
}

func (p keyPair) certPEM() string {
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: p.cert.Raw}))
}

func (p keyPair) keyPEM(t *testing.T) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(p.key))(t)}))
}

func (p keyPair) tls() []tls.Certificate {
	return []tls.Certificate{{Certificate: [][]byte{p.cert.Raw}, PrivateKey: p.key}}
}

// save replaces a file as a secret volume does, with a new one.
func save(t *testing.T, path, content string) string {
	t.Helper()
	wantIs(t, os.WriteFile(path+".new", []byte(content), 0o600), nil)
	wantIs(t, os.Rename(path+".new", path), nil)
	return path
}

func temp(t *testing.T, content string) string {
	return save(t, filepath.Join(t.TempDir(), "file"), content)
}

// echo reports as the current user the client's certificate, the TLS server name and the Host.
func echo(w http.ResponseWriter, r *http.Request) {
	switch {
	case strings.HasSuffix(r.URL.Path, summaryPath):
		fmt.Fprint(w, standalone)
	case r.TLS == nil:
		fmt.Fprintf(w, `{"identity":%q,"anonymous":true}`, r.Host)
	default:
		fmt.Fprintf(w, `{"identity":"%s %s %s"}`, r.TLS.PeerCertificates[0].Subject.CommonName, r.TLS.ServerName, r.Host)
	}
}

func serveTLS(t *testing.T, server keyPair) string {
	s := httptest.NewUnstartedServer(http.HandlerFunc(echo))
	s.Config.ErrorLog = log.New(io.Discard, "", 0)
	s.TLS = &tls.Config{Certificates: server.tls(), ClientAuth: tls.RequireAnyClientCert}
	s.StartTLS()
	t.Cleanup(s.Close)
	return s.URL
}

func whoAmI(t *testing.T, url string, opts ...nifi.Option) (string, error) {
	t.Helper()
	caller, err := must(nifi.NewClient([]string{url}, opts...))(t).CurrentUser(t.Context())
	return caller.Identity, err
}

func TestEveryWayToGiveCertificates(t *testing.T) {
	server, alice, other := selfSigned(t, "node"), selfSigned(t, "alice"), selfSigned(t, "other")
	url := serveTLS(t, server)
	pool := x509.NewCertPool()
	pool.AddCert(server.cert)
	config := &tls.Config{RootCAs: pool, Certificates: alice.tls()}
	saved := func(as func(string) string) []nifi.Option {
		return []nifi.Option{
			nifi.WithCAFile(temp(t, as(other.certPEM()+server.certPEM()))),
			nifi.WithCertificateFiles(temp(t, as(alice.certPEM())), temp(t, as(alice.keyPEM(t)))),
		}
	}
	for name, opts := range map[string][]nifi.Option{
		"PEM":              saved(func(s string) string { return s }),
		"BOM and CRLF":     saved(func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "\n", "\r\n") }),
		"indented":         saved(func(s string) string { return "  " + strings.ReplaceAll(s, "\n", " \n  ") }),
		"joined":           saved(func(s string) string { return strings.ReplaceAll(s, "-\n-", "--") }),
		"joined, with BOM": saved(func(s string) string { return strings.ReplaceAll(s, "-----BEGIN", "\ufeff-----BEGIN") }),
		"UTF-16": saved(func(s string) string {
			return must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s))(t)
		}),
		"tls.Config":  {nifi.WithTLSConfig(config)},
		"http.Client": {nifi.WithHTTPClient(&http.Client{Transport: &http.Transport{TLSClientConfig: config.Clone()}})},
		"PKCS12": {
			nifi.WithKeyStore(temp(t, string(must(pkcs12.Modern.Encode(alice.key, alice.cert, []*x509.Certificate{other.cert}, "pw"))(t))), "pw"),
			nifi.WithTrustStore(temp(t, string(must(pkcs12.Modern.EncodeTrustStore([]*x509.Certificate{server.cert}, "pw"))(t))), "pw"),
		},
	} {
		if got, err := whoAmI(t, url, append(opts, nifi.WithServerName("node"))...); got != "alice node node" {
			t.Errorf("%s: the server saw %q, %v", name, got, err)
		}
	}
	wantEqual(t, config.ServerName, "")
}

func TestTLSMistakesNameTheFixAndAreNotRetried(t *testing.T) {
	server := selfSigned(t, "node")
	url, trust, named := serveTLS(t, server), nifi.WithCAFile(temp(t, server.certPEM())), nifi.WithServerName("node")
	plain := httptest.NewServer(http.HandlerFunc(echo))
	defer plain.Close()
	nameless := issue(t, &x509.Certificate{Subject: pkix.Name{CommonName: "node"}, NotAfter: time.Now().Add(time.Hour)}, nil)
	expired := issue(t, &x509.Certificate{DNSNames: []string{"node"}, NotAfter: time.Now().Add(-time.Hour)}, nil)
	alerts := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
			fmt.Fprint(conn, "\x15\x03\x03\x00\x02\x02P")
			conn.Close()
		}
	}))
	defer alerts.Close()
	for says, tt := range map[string]struct {
		url  string
		opts []nifi.Option
		want error
	}{
		"WithServerName":               {url, []nifi.Option{trust}, nifi.ErrMisdirected},
		"WithCAFile":                   {url, []nifi.Option{named}, nifi.ErrMisdirected},
		"no subject alternative names": {serveTLS(t, nameless), []nifi.Option{named, nifi.WithCAFile(temp(t, nameless.certPEM()))}, nifi.ErrMisdirected},
		"renew the certificate":        {serveTLS(t, expired), []nifi.Option{named, nifi.WithCAFile(temp(t, expired.certPEM()))}, nifi.ErrMisdirected},
		"start the URL with https://":  {alerts.URL, nil, nifi.ErrMisdirected},
		"this port speaks TLS":         {strings.Replace(url, "https", "http", 1), nil, nifi.ErrMisdirected},
		"does not speak TLS":           {strings.Replace(plain.URL, "http", "https", 1), nil, nifi.ErrMisdirected},
	} {
		requests := 0
		_, err := whoAmI(t, tt.url, append(tt.opts, nifi.WithObserver(func(nifi.Exchange) { requests++ }))...)
		wantIs(t, err, tt.want, says)
		wantEqual(t, requests, 1)
		wantEqual(t, strings.Contains(err.Error(), "not NiFi's API"), false)
	}
	wantIs(t, errOf(whoAmI(t, url, trust, named)), nifi.ErrUnauthorized, "wants a client certificate")
}

func TestAKeystoreMayHoldItsCertificatesInAnyOrder(t *testing.T) {
	template := func(name string, authority bool) *x509.Certificate {
		return &x509.Certificate{Subject: pkix.Name{CommonName: name}, NotAfter: time.Now().Add(time.Hour), IsCA: authority, BasicConstraintsValid: true}
	}
	root := issue(t, template("root", true), nil)
	middle, retired := issue(t, template("middle", true), &root), issue(t, template("middle", true), &root)
	alice, server := issue(t, template("alice", false), &middle), selfSigned(t, "node")
	s := httptest.NewUnstartedServer(http.HandlerFunc(echo))
	s.TLS = &tls.Config{Certificates: server.tls(), ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: x509.NewCertPool()}
	s.TLS.ClientCAs.AddCert(root.cert)
	s.StartTLS()
	defer s.Close()

	certs := []*x509.Certificate{root.cert, retired.cert, middle.cert, alice.cert}
	for range certs {
		keystore := temp(t, string(must(pkcs12.Modern.Encode(alice.key, certs[0], certs[1:], "pw"))(t)))
		got := must(whoAmI(t, s.URL, nifi.WithKeyStore(keystore, "pw"), nifi.WithServerName("node"), nifi.WithCAFile(temp(t, server.certPEM()))))(t)
		wantEqual(t, got, "alice node node")
		certs = append(certs[1:], certs[0])
	}
	keystore := temp(t, string(must(pkcs12.Modern.Encode(alice.key, root.cert, nil, "pw"))(t)))
	wantIs(t, errOf(nifi.NewClient([]string{s.URL}, nifi.WithKeyStore(keystore, "pw"))), nifi.ErrInvalid, "no certificate for its key")
}

func TestCertificatesRotate(t *testing.T) {
	server, alice, bob := selfSigned(t, "node"), selfSigned(t, "alice"), selfSigned(t, "bob")
	ca, cert, key := temp(t, bob.certPEM()), temp(t, alice.certPEM()), temp(t, alice.keyPEM(t))
	c := must(nifi.NewClient([]string{serveTLS(t, server)}, nifi.WithServerName("node"), nifi.WithCAFile(ca), nifi.WithCertificateFiles(cert, key)))(t)
	wantIs(t, errOf(c.CurrentUser(t.Context())), nifi.ErrMisdirected)
	for _, step := range []struct{ file, content, want string }{
		{ca, server.certPEM(), "alice"},
		{cert, bob.certPEM(), "alice"}, // the key does not match yet
		{key, bob.keyPEM(t), "bob"},
	} {
		save(t, step.file, step.content)
		wantEqual(t, must(c.CurrentUser(t.Context()))(t).Identity, step.want+" node node")
	}
}

func TestUnusableKeyFilesAreExplained(t *testing.T) {
	alice := selfSigned(t, "alice")
	keystore := temp(t, string(must(pkcs12.Modern.Encode(alice.key, alice.cert, nil, "hunter2"))(t)))
	truststore := temp(t, string(must(pkcs12.Modern.EncodeTrustStore([]*x509.Certificate{alice.cert}, "hunter2"))(t)))
	cert := temp(t, alice.certPEM())
	for says, opt := range map[string]nifi.Option{
		"password is wrong":     nifi.WithKeyStore(keystore, "hunter3"),
		"so it is a keystore":   nifi.WithTrustStore(keystore, "hunter2"),
		"so it is a truststore": nifi.WithKeyStore(truststore, "hunter2"),
		"JKS":                   nifi.WithKeyStore(temp(t, "\xfe\xed\xfe\xed\x00"), "hunter2"),
		"is a PEM file":         nifi.WithTrustStore(cert, "hunter2"),
		"not a PKCS12 file":     nifi.WithKeyStore(temp(t, ""), "hunter2"),
		"holds no certificate":  nifi.WithCAFile(keystore),
		"larger than":           nifi.WithCAFile(temp(t, strings.Repeat("x", 16<<20+1))),
		"does not match":        nifi.WithCertificateFiles(cert, temp(t, selfSigned(t, "bob").keyPEM(t))),
		"is encrypted":          nifi.WithCertificateFiles(cert, temp(t, strings.ReplaceAll(alice.keyPEM(t), "PRIVATE", "ENCRYPTED PRIVATE"))),
	} {
		_, err := nifi.NewClient([]string{"https://a"}, opt)
		wantIs(t, err, nifi.ErrInvalid, says)
		wantEqual(t, strings.Contains(err.Error(), "hunter"), false)
	}
}

func TestPlainHTTPThroughAProxy(t *testing.T) {
	proxy := httptest.NewServer(http.HandlerFunc(echo))
	defer proxy.Close()
	wantEqual(t, must(whoAmI(t, "http://localhost:1", nifi.WithHTTPProxy(proxy.URL)))(t), "localhost:1")
}
