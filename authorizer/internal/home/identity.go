package home

import (
	"crypto/x509"

	"github.com/nifikit/nifikit/nifi"
)

// SubjectVersion is the release by which a subject is spelled where the real
// one is unknown: the first of NiFi 2 to spell it as all later ones do.
func SubjectVersion() nifi.Version { return nifi.Version{Major: 2, Minor: 1} }

// Identity returns the name under which this NiFi knows a certificate's subject.
func (h *Home) Identity(cert *x509.Certificate) (string, error) {
	version := h.Version
	if !h.exactVersion && version.Major != 1 {
		version = SubjectVersion()
	}
	return nifi.Identity(cert, version, h.IdentityMappings...)
}
