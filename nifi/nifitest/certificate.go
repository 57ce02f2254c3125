package nifitest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

// Credentials are the PEM files with which a program reaches the cluster.
type Credentials struct {
	CAFile   string `json:"caFile"`
	CertFile string `json:"certFile"`
	KeyFile  string `json:"keyFile"`
}

// Credentials writes a certificate and key for any identity to
// [Config.TLSDir]. Asking again returns the same files.
func (c *Cluster) Credentials(identity string) (Credentials, error) {
	if c.loopback == nil {
		return Credentials{}, errors.New("nifitest: the cluster is in memory: set Config.TLSDir to get PEM files")
	}
	if identity == "" {
		return Credentials{}, errors.New("nifitest: a certificate needs an identity")
	}
	files, err := c.loopback.credentials(identity)
	if err != nil {
		return Credentials{}, fmt.Errorf("nifitest: credentials for %q: %w", identity, err)
	}
	return files, nil
}

// An authority signs one cluster's certificates.
type authority struct {
	dir         string
	certificate *x509.Certificate
	key         *ecdsa.PrivateKey
	pool        *x509.CertPool

	writing sync.Mutex
	written map[string]Credentials
}

func newAuthority(dir string) (*authority, error) {
	a := &authority{dir: dir, pool: x509.NewCertPool(), written: map[string]Credentials{}}
	root, key, err := a.sign(&x509.Certificate{
		Subject: pkix.Name{CommonName: "nifitest"}, IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	})
	if err != nil {
		return nil, err
	}
	a.certificate, a.key = root, key
	a.pool.AddCert(root)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	return a, writePEM(a.caFile(), "CERTIFICATE", root.Raw)
}

func (a *authority) caFile() string { return filepath.Join(a.dir, "ca.crt") }

// sign makes a key and a certificate. The authority's own signs itself.
func (a *authority) sign(template *x509.Certificate) (*x509.Certificate, *ecdsa.PrivateKey, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, nil, err
	}
	template.NotBefore, template.NotAfter = time.Now().Add(-time.Hour), time.Now().AddDate(1, 0, 0)
	parent, signer := a.certificate, a.key
	if parent == nil {
		parent, signer = template, key
	}
	der, err := x509.CreateCertificate(rand.Reader, template, parent, key.Public(), signer)
	if err != nil {
		return nil, nil, err
	}
	certificate, err := x509.ParseCertificate(der)
	return certificate, key, err
}

// issue makes a client's certificate, or a node's if it has a host name. The
// identity travels in a URI as well, since not every identity is a subject.
func (a *authority) issue(identity, host string) (tls.Certificate, error) {
	template := &x509.Certificate{
		Subject:     subject(identity),
		URIs:        []*url.URL{{Scheme: "nifitest", Opaque: url.QueryEscape(identity)}},
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth, x509.ExtKeyUsageServerAuth},
	}
	if host != "" {
		template.DNSNames, template.IPAddresses = []string{host, "localhost"}, []net.IP{net.ParseIP(loopbackHost)}
	}
	certificate, key, err := a.sign(template)
	if err != nil {
		return tls.Certificate{}, err
	}
	return tls.Certificate{Certificate: [][]byte{certificate.Raw}, PrivateKey: key, Leaf: certificate}, nil
}

// identity returns whom a certificate from this authority names.
func (*authority) identity(certificate *x509.Certificate) string {
	for _, uri := range certificate.URIs {
		if identity, err := url.QueryUnescape(uri.Opaque); err == nil {
			return identity
		}
	}
	return ""
}

// subject spells an identity such as "CN=a, OU=b" as a certificate does, in
// reverse. Anything else becomes the common name.
func subject(identity string) pkix.Name {
	arcs := map[string]int{"CN": 3, "C": 6, "L": 7, "ST": 8, "O": 10, "OU": 11}
	var name pkix.Name
	for _, part := range slices.Backward(strings.Split(identity, ", ")) {
		key, value, _ := strings.Cut(part, "=")
		if arcs[key] == 0 {
			return pkix.Name{CommonName: identity}
		}
		name.ExtraNames = append(name.ExtraNames, pkix.AttributeTypeAndValue{Type: asn1.ObjectIdentifier{2, 5, 4, arcs[key]}, Value: value})
	}
	return name
}

func (a *authority) credentials(identity string) (Credentials, error) {
	a.writing.Lock()
	defer a.writing.Unlock()
	if files, ok := a.written[identity]; ok {
		return files, nil
	}
	certificate, err := a.issue(identity, "")
	if err != nil {
		return Credentials{}, err
	}
	key, err := x509.MarshalPKCS8PrivateKey(certificate.PrivateKey)
	if err != nil {
		return Credentials{}, err
	}
	digest := sha256.Sum256([]byte(identity))
	stem := filepath.Join(a.dir, fmt.Sprintf("client-%x", digest[:8]))
	files := Credentials{CAFile: a.caFile(), CertFile: stem + ".crt", KeyFile: stem + ".key"}
	if err := errors.Join(writePEM(files.CertFile, "CERTIFICATE", certificate.Leaf.Raw), writePEM(files.KeyFile, "PRIVATE KEY", key)); err != nil {
		return Credentials{}, err
	}
	a.written[identity] = files
	return files, nil
}

func writePEM(file, kind string, der []byte) error {
	return os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600)
}
