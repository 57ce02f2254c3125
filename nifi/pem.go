package nifi

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"fmt"

	"github.com/nifikit/nifikit/internal/keyfile"
)

func pemIdentity(certFile, keyFile string) fileSource[tls.Certificate] {
	return fileSource[tls.Certificate]{files: []string{certFile, keyFile}, read: func() (tls.Certificate, error) {
		certPEM, err := readPEM(certFile)
		if err != nil {
			return tls.Certificate{}, fmt.Errorf("client certificate: %w", err)
		}
		keyPEM, err := readPEM(keyFile)
		if err != nil {
			return tls.Certificate{}, fmt.Errorf("client key: %w", err)
		}
		if bytes.Contains(keyPEM, []byte("ENCRYPTED PRIVATE KEY")) || bytes.Contains(keyPEM, []byte(",ENCRYPTED")) {
			return tls.Certificate{}, fmt.Errorf("client key %s is encrypted: decrypt it with openssl pkey, or use a PKCS12 keystore", keyFile)
		}
		cert, err := tls.X509KeyPair(certPEM, keyPEM)
		if err != nil {
			return tls.Certificate{}, fmt.Errorf("client certificate %s with key %s: %w", certFile, keyFile, err)
		}
		return cert, nil
	}}
}

func pemTrust(file string) fileSource[*x509.CertPool] {
	return fileSource[*x509.CertPool]{files: []string{file}, read: func() (*x509.CertPool, error) {
		data, err := readPEM(file)
		if err != nil {
			return nil, fmt.Errorf("CA file: %w", err)
		}
		pool := x509.NewCertPool()
		if !pool.AppendCertsFromPEM(data) {
			return nil, fmt.Errorf("CA file %s holds no certificate in PEM", file)
		}
		return pool, nil
	}}
}

func readPEM(file string) ([]byte, error) {
	data, err := keyfile.Read(file)
	return keyfile.PEM(data), err
}
