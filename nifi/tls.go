package nifi

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io/fs"
	"os"
	"slices"
)

// tlsSources says where TLS settings come from.
type tlsSources struct {
	base     *tls.Config
	identity fileSource[tls.Certificate]
	trust    fileSource[*x509.CertPool]
}

// A fileSource reads one setting from files. Its zero value reads nothing.
type fileSource[T any] struct {
	files []string
	read  func() (T, error)
}

// loadedTLS is a configuration, with the state of the files that it came from.
type loadedTLS struct {
	config *tls.Config
	stamps []fs.FileInfo
}

func (s tlsSources) isZero() bool {
	return s.base == nil && s.identity.read == nil && s.trust.read == nil
}

func (s tlsSources) load() (loadedTLS, error) {
	// Stamps come first, so that a change while reading is noticed next time.
	loaded := loadedTLS{config: &tls.Config{MinVersion: tls.VersionTLS12}, stamps: s.stamps()}
	if s.base != nil {
		loaded.config = s.base.Clone()
	}
	if s.identity.read != nil {
		cert, err := s.identity.read()
		if err != nil {
			return loadedTLS{}, fmt.Errorf("%w: %w", ErrInvalid, err)
		}
		// Always present it. Go would otherwise go anonymous when the node does not
		// list its authority, and hide the cause.
		loaded.config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &cert, nil }
	}
	if s.trust.read != nil {
		pool, err := s.trust.read()
		if err != nil {
			return loadedTLS{}, fmt.Errorf("%w: %w", ErrInvalid, err)
		}
		loaded.config.RootCAs = pool
	}
	return loaded, nil
}

func (s tlsSources) stamps() []fs.FileInfo {
	var stamps []fs.FileInfo
	for _, file := range slices.Concat(s.identity.files, s.trust.files) {
		if info, err := os.Stat(file); err == nil {
			stamps = append(stamps, info)
		}
	}
	return stamps
}

func (s tlsSources) changedSince(loaded loadedTLS) bool {
	return !slices.EqualFunc(s.stamps(), loaded.stamps, func(a, b fs.FileInfo) bool {
		return os.SameFile(a, b) && a.ModTime().Equal(b.ModTime()) && a.Size() == b.Size()
	})
}
