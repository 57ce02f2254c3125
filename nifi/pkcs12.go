package nifi

import (
	"bytes"
	"crypto"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"slices"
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
		key, first, others, err := pkcs12.DecodeChain(data, password)
		if err != nil {
			return tls.Certificate{}, fmt.Errorf("keystore %s: %w", file, explainPKCS12(data, err))
		}
		cert, ok := pairKey(key, slices.Insert(others, 0, first))
		if !ok {
			return tls.Certificate{}, fmt.Errorf("keystore %s holds no certificate for its key: import that under the key's alias", file)
		}
		return cert, nil
	}}
}

// pairKey returns key with its own certificate, followed by those that issued
// it. A keystore holds them in any order, and may hold others too.
func pairKey(key crypto.PrivateKey, certs []*x509.Certificate) (tls.Certificate, bool) {
	signer, ok := key.(crypto.Signer)
	if !ok {
		return tls.Certificate{}, false
	}
	pair := tls.Certificate{PrivateKey: key}
	for _, cert := range certs {
		public, ok := cert.PublicKey.(interface{ Equal(crypto.PublicKey) bool })
		fitsKey := ok && public.Equal(signer.Public())
		// A renewal may have left the key's earlier certificate behind.
		newest := pair.Leaf == nil || cert.NotAfter.After(pair.Leaf.NotAfter)
		if fitsKey && newest {
			pair.Leaf = cert
		}
	}
	for last := pair.Leaf; last != nil; {
		pair.Certificate = append(pair.Certificate, last.Raw)
		certs = slices.DeleteFunc(certs, last.Equal)
		last = issuerOf(last, certs)
	}
	return pair, pair.Leaf != nil
}

// issuerOf goes by names and key ids, and leaves it to the server to verify.
func issuerOf(cert *x509.Certificate, candidates []*x509.Certificate) *x509.Certificate {
	for _, candidate := range candidates {
		idsKnown := len(cert.AuthorityKeyId) > 0 && len(candidate.SubjectKeyId) > 0
		otherKey := idsKnown && !bytes.Equal(cert.AuthorityKeyId, candidate.SubjectKeyId)
		if candidate.Subject.String() == cert.Issuer.String() && !otherKey {
			return candidate
		}
	}
	return nil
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
