package storecli

import (
	"context"
	"crypto/x509"
	"encoding/pem"
	"fmt"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/internal/keyfile"
)

// IdentityOf returns the name under which a store's NiFi knows the first
// certificate in a PEM or DER file.
func IdentityOf(ctx context.Context, store *authorizer.Store, path string) (string, error) {
	data, err := keyfile.Read(path)
	if err != nil {
		return "", err
	}
	cert, err := x509.ParseCertificate(firstCertificate(data))
	if err != nil {
		return "", fmt.Errorf("%s holds no certificate in PEM or DER: %w", path, err)
	}
	return store.Identity(ctx, cert)
}

// firstCertificate returns data itself if it is not PEM.
func firstCertificate(data []byte) []byte {
	for block, rest := pem.Decode(keyfile.PEM(data)); block != nil; block, rest = pem.Decode(rest) {
		if block.Type == "CERTIFICATE" {
			return block.Bytes
		}
	}
	return data
}
