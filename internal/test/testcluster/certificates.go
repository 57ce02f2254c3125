package testcluster

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"encoding/pem"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"software.sslmate.com/src/go-pkcs12"
)

// Credential is a certificate that the cluster trusts, with its key.
type Credential struct {
	// CertFile and KeyFile are in PEM.
	CertFile, KeyFile string
	// KeyStoreFile holds both in PKCS #12, under [Cluster.StorePassword].
	KeyStoreFile string
	// Certificate is the same, ready for a [tls.Config].
	Certificate tls.Certificate

	client *http.Client
}

// Issue returns a client certificate. With only a CommonName of "alice", NiFi
// sees "CN=alice". NiFi is told nothing: see [Cluster.Grant].
func (c *Cluster) Issue(tb testing.TB, subject pkix.Name) *Credential {
	tb.Helper()
	return c.IssueRDNs(tb, subject.ToRDNSequence())
}

// IssueRDNs is Issue for a subject whose order or attributes a [pkix.Name]
// cannot express. NiFi prints the sequence backwards.
func (c *Cluster) IssueRDNs(tb testing.TB, subject pkix.RDNSequence) *Credential {
	tb.Helper()
	credential, err := c.ca.issue(subject, "")
	check(tb, err)
	return credential
}

func commonName(name string) pkix.RDNSequence { return pkix.Name{CommonName: name}.ToRDNSequence() }

// authority signs the certificates of one cluster.
type authority struct {
	dir, password            string
	certFile, trustStoreFile string
	cert                     *x509.Certificate
	key                      *ecdsa.PrivateKey
	anonymous                *http.Client
}

func newAuthority(dir, password string) (*authority, error) {
	a := &authority{
		dir: dir, password: password,
		certFile: filepath.Join(dir, "ca.crt"), trustStoreFile: filepath.Join(dir, "truststore.p12"),
	}
	var err error
	a.cert, a.key, err = a.sign(&x509.Certificate{
		Subject: pkix.Name{CommonName: "nifikit test authority"},
		IsCA:    true, KeyUsage: x509.KeyUsageCertSign,
	})
	if err != nil {
		return nil, err
	}
	trustStore, err := pkcs12.Modern2023.EncodeTrustStore([]*x509.Certificate{a.cert}, password)
	if err != nil {
		return nil, err
	}
	a.anonymous = a.newClient()
	return a, writeFiles(dir, map[string][]byte{"ca.crt": encodePEM("CERTIFICATE", a.cert.Raw), "truststore.p12": trustStore})
}

// sign makes a key and its certificate. The first one signs itself.
func (a *authority) sign(template *x509.Certificate) (*x509.Certificate, *ecdsa.PrivateKey, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, nil, err
	}
	template.NotBefore, template.NotAfter = time.Now().Add(-time.Hour), time.Now().AddDate(0, 0, 30)
	template.BasicConstraintsValid = true
	parent, signer := a.cert, a.key
	if parent == nil {
		parent, signer = template, key
	}
	der, err := x509.CreateCertificate(rand.Reader, template, parent, &key.PublicKey, signer)
	if err != nil {
		return nil, nil, err
	}
	cert, err := x509.ParseCertificate(der)
	return cert, key, err
}

// issue makes a client certificate, which also serves host unless that is empty.
func (a *authority) issue(subject pkix.RDNSequence, host string) (*Credential, error) {
	rawSubject, err := asn1.Marshal(subject)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{
		RawSubject: rawSubject, KeyUsage: x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
	}
	if host != "" {
		template.ExtKeyUsage = append(template.ExtKeyUsage, x509.ExtKeyUsageServerAuth)
		template.IPAddresses = []net.IP{net.ParseIP(host)}
		// An offload needs this too: its receiver looks for the sender's address among the DNS names.
		template.DNSNames = []string{host}
	}
	cert, key, err := a.sign(template)
	if err != nil {
		return nil, err
	}
	return a.save(cert, key)
}

func (a *authority) save(cert *x509.Certificate, key *ecdsa.PrivateKey) (*Credential, error) {
	keyDER, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return nil, err
	}
	keyStore, err := pkcs12.Modern2023.Encode(key, cert, []*x509.Certificate{a.cert}, a.password)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(a.dir, "")
	if err != nil {
		return nil, err
	}
	pair := tls.Certificate{Certificate: [][]byte{cert.Raw}, PrivateKey: key, Leaf: cert}
	credential := &Credential{
		CertFile: filepath.Join(dir, "tls.crt"), KeyFile: filepath.Join(dir, "tls.key"),
		KeyStoreFile: filepath.Join(dir, "keystore.p12"), Certificate: pair, client: a.newClient(pair),
	}
	return credential, writeFiles(dir, map[string][]byte{
		"tls.crt": encodePEM("CERTIFICATE", cert.Raw), "tls.key": encodePEM("PRIVATE KEY", keyDER), "keystore.p12": keyStore,
	})
}

func (a *authority) newClient(certificates ...tls.Certificate) *http.Client {
	roots := x509.NewCertPool()
	roots.AddCert(a.cert)
	return &http.Client{
		Timeout: 2 * time.Minute,
		Transport: &http.Transport{
			TLSClientConfig: &tls.Config{RootCAs: roots, Certificates: certificates, MinVersion: tls.VersionTLS12},
			IdleConnTimeout: 10 * time.Second, // before NiFi closes it under a request
		},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

func encodePEM(kind string, der []byte) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})
}
