package nifi

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"strings"

	"software.sslmate.com/src/go-pkcs12"

	"github.com/nifikit/nifikit/internal/keyfile"
)

func keyStoreIdentity(file, password string) fileSource[tls.Certificate] {
	return fileSource[tls.Certificate]{files: []string{file}, read: func() (tls.Certificate, error) {
		data, err := keyfile.Read(file)
		if err != nil {
			return tls.Certificate{}, fmt.Errorf("keystore: %w", err)
		}
		key, leaf, chain, err := pkcs12.DecodeChain(data, password)
		if err != nil {
			return tls.Certificate{}, fmt.Errorf("keystore %s: %w", file, explainPKCS12(data, err))
		}
		cert := tls.Certificate{PrivateKey: key, Leaf: leaf, Certificate: [][]byte{leaf.Raw}}
		for _, authority := range chain {
			cert.Certificate = append(cert.Certificate, authority.Raw)
		}
		return cert, nil
	}}
}

func trustStoreTrust(file, password string) fileSource[*x509.CertPool] {
	return fileSource[*x509.CertPool]{files: []string{file}, read: func() (*x509.CertPool, error) {
		data, err := keyfile.Read(file)
		if err != nil {
			return nil, fmt.Errorf("truststore: %w", err)
		}
		certs, err := pkcs12.DecodeTrustStore(data, password)
		if err != nil {
			return nil, fmt.Errorf("truststore %s: %w", file, explainTrustStore(data, password, err))
		}
		if len(certs) == 0 {
			return nil, fmt.Errorf("truststore %s holds no certificate", file)
		}
		pool := x509.NewCertPool()
		for _, cert := range certs {
			pool.AddCert(cert)
		}
		return pool, nil
	}}
}

func explainTrustStore(data []byte, password string, err error) error {
	if _, _, _, keyErr := pkcs12.DecodeChain(data, password); keyErr == nil {
		return errors.New("it holds a private key, so it is a keystore: give the truststore, or the authority as a PEM file")
	}
	if strings.Contains(err.Error(), "not marked as trusted") {
		return errors.New("its certificates lack Java's trust attribute: make it with keytool -importcert, or give the authority as a PEM file")
	}
	return explainPKCS12(data, err)
}

func explainPKCS12(data []byte, err error) error {
	switch {
	case bytes.HasPrefix(data, []byte("\xfe\xed\xfe\xed")), bytes.HasPrefix(data, []byte("\xce\xce\xce\xce")):
		return errors.New("it is in Java's JKS format: convert it with keytool -importkeystore -deststoretype PKCS12")
	case bytes.Contains(data, []byte("-----BEGIN")):
		return errors.New("it is a PEM file, not PKCS12: use the PEM options")
	case errors.Is(err, pkcs12.ErrIncorrectPassword):
		return errors.New("the password is wrong")
	case strings.Contains(err.Error(), "exactly one key"):
		return errors.New("it holds several keys: export the one to use with keytool -importkeystore -srcalias")
	case strings.Contains(err.Error(), "private key missing"):
		return errors.New("it holds no private key, so it is a truststore: give the keystore")
	}
	return fmt.Errorf("it is not a PKCS12 file that can be read: %w", err)
}
