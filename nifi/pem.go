package nifi

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"os"
	"regexp"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxKeyFileBytes is far above the largest public bundle of authorities.
const maxKeyFileBytes = 16 << 20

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

var (
	lineBreak  = regexp.MustCompile(`[ \t]*[\r\n]\s*`)
	gluedBlock = regexp.MustCompile(`-----\x{FEFF}?-----BEGIN|\x{FEFF}-----BEGIN`)
)

// readPEM undoes what editors and shells do to PEM: a byte order mark, UTF-16,
// indentation, and files joined without a final newline.
func readPEM(file string) ([]byte, error) {
	data, err := readKeyFile(file)
	if err != nil {
		return nil, err
	}
	if data, _, err = transform.Bytes(unicode.BOMOverride(encoding.Nop.NewDecoder()), data); err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	data = gluedBlock.ReplaceAllFunc(data, func(joint []byte) []byte {
		if bytes.HasPrefix(joint, []byte("-----")) {
			return []byte("-----\n-----BEGIN")
		}
		return []byte("-----BEGIN")
	})
	return lineBreak.ReplaceAll(bytes.TrimSpace(data), []byte("\n")), nil
}

func readKeyFile(file string) ([]byte, error) {
	f, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, maxKeyFileBytes+1))
	if len(data) > maxKeyFileBytes {
		return nil, fmt.Errorf("%s is larger than %d MiB", file, maxKeyFileBytes>>20)
	}
	return data, err
}
