package authorizer

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/nifikit/nifikit/authorizer/internal/access"
	"github.com/nifikit/nifikit/authorizer/internal/filestore"
	"github.com/nifikit/nifikit/authorizer/internal/home"
	"github.com/nifikit/nifikit/authorizer/internal/livestore"
	"github.com/nifikit/nifikit/nifi"
)

// A Store is where tenants and policies are kept: two files, a live cluster or
// a snapshot. Get one from [OpenHome], [OpenFiles], [Live] or [OpenSnapshot]. It
// caches nothing of files or a cluster, and is safe for concurrent use.
type Store struct {
	files    *filestore.Store
	client   *nifi.Client
	snapshot *Snapshot
}

// Live returns the store of a running NiFi, reached over REST. The client
// needs read on /flow, and read and write on /tenants and /policies.
func Live(client *nifi.Client) *Store { return &Store{client: client} }

// open refuses files that cannot be parsed.
func (s *Store) open(ctx context.Context, why access.Purpose) (access.View, error) {
	v, err := s.openEvenDamaged(ctx, why)
	if files, ok := v.(*filestore.View); ok && files.Damage() != nil {
		v.Close()
		return nil, files.Damage()
	}
	return v, err
}

// openEvenDamaged shows a file that cannot be parsed as empty.
func (s *Store) openEvenDamaged(ctx context.Context, why access.Purpose) (access.View, error) {
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case s != nil && s.client != nil:
		return livestore.Open(s.client), nil
	case s != nil && s.files != nil:
		return s.files.Open(ctx, why)
	case s != nil && s.snapshot != nil:
		return s.snapshot.open(why)
	}
	return nil, errNotOpen
}

// describe says, for people, what the store is.
func (s *Store) describe() string {
	switch {
	case s.files != nil:
		return filepath.Dir(s.files.PoliciesPath)
	case s.snapshot != nil:
		return fmt.Sprintf("a snapshot of %s at %s", s.snapshot.stored.Source, s.snapshot.stored.Taken.Format(time.RFC3339))
	}
	return "a live cluster"
}

var errNotOpen = errors.New("the store is not open: use OpenHome, OpenFiles, or Live with a client")

// decide repeats a decision until the view has answered all its questions.
func decide(ctx context.Context, v access.View, decision func(*access.Inquiry) error) (*access.Inquiry, error) {
	for {
		in := access.NewInquiry(v.State())
		if err := decision(in); !in.IsWaiting() {
			return in, err
		}
		if err := v.Answer(ctx, in.OpenQuestions); err != nil {
			return nil, err
		}
	}
}

// inspect makes a decision that leads to no write.
func (s *Store) inspect(ctx context.Context, decision func(*access.Inquiry) error) (*access.Inquiry, error) {
	v, err := s.open(ctx, access.ForReading)
	if err != nil {
		return nil, err
	}
	defer v.Close()
	return decide(ctx, v, decision)
}

// Identity returns the name under which this NiFi knows a certificate's
// subject. Only a home shows NiFi's identity mappings, so only there are they
// applied. Where the version is unknown, the subject is spelled as from 2.1 on.
func (s *Store) Identity(ctx context.Context, cert *x509.Certificate) (string, error) {
	switch {
	case s == nil || *s == Store{}:
		return "", errNotOpen
	case s.client != nil:
		version, err := s.client.Version(ctx)
		if err != nil {
			return "", fmt.Errorf("name a certificate: %w", err)
		}
		return nifi.Identity(cert, version)
	case s.files != nil && s.files.Home != nil:
		return s.files.Home.Identity(cert)
	}
	return nifi.Identity(cert, home.SubjectVersion())
}

// readEverything is the decision that needs all tenants, all policies and what they refer to.
func readEverything(in *access.Inquiry) error {
	in.RequestEverything(true)
	in.RequestNames()
	in.RequestTopic(access.AskVersion)
	return in.CheckStartable()
}

// OpenHome returns the store of the NiFi that is installed in dir. It follows
// nifi.properties and authorizers.xml to the two files, which need not exist.
//
// Unlike [OpenFiles], it resolves "root" and paths from the flow file, writes
// NiFi's own seed into a file that has no entries, keeps the copies in a
// restore directory equal, and refuses to write while NiFi runs there. A copy
// stands in for a file without entries; any other that differs is replaced,
// and kept as a backup.
//
// A home means what its release of NiFi, told by the archives in lib, takes it
// to mean. If the two files cannot be told from the configuration, or the flow is
// damaged, the error wraps [nifi.ErrInvalid]; a missing folder is an error too.
// Whatever else would stop NiFi's start is a warning in a [Plan] and an error
// among the findings of [Audit]. The configuration is read once, and the rest
// at each call.
func OpenHome(dir string) (*Store, error) {
	h, err := home.Open(dir)
	if err != nil {
		return nil, err
	}
	return &Store{files: &filestore.Store{UsersPath: h.UsersFile, PoliciesPath: h.AuthorizationsFile, Home: h}}, nil
}

// OpenFiles returns the store that consists of a users.xml and an
// authorizations.xml, of NiFi or NiFi Registry. They need not exist.
//
// It knows nothing else: grants on "root" are deferred, and it cannot tell
// whether NiFi is running. Prefer [OpenHome].
func OpenFiles(users, authorizations string) (*Store, error) {
	switch {
	case users == "" || authorizations == "":
		return nil, fmt.Errorf("%w: both the users file and the authorizations file need a path", nifi.ErrInvalid)
	case filepath.Clean(users) == filepath.Clean(authorizations):
		return nil, fmt.Errorf("%w: %s cannot be both the users file and the authorizations file", nifi.ErrInvalid, users)
	}
	return &Store{files: &filestore.Store{UsersPath: users, PoliciesPath: authorizations}}, nil
}
