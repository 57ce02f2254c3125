package authorizer

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"

	"github.com/nifikit/nifikit/authorizer/internal/home"
	"github.com/nifikit/nifikit/nifi"
)

// A Store is where tenants and policies are kept: two files, or a live
// cluster. Get one from [OpenHome], [OpenFiles] or [Live]. It caches no
// tenants or policies, and is safe for concurrent use.
type Store struct {
	files  *fileStore
	client *nifi.Client
}

// Live returns the store of a running NiFi, reached over REST. The client
// needs read on /flow, and read and write on /tenants and /policies.
func Live(client *nifi.Client) *Store { return &Store{client: client} }

// A view is one reading of a store.
type view interface {
	// state returns what has been read so far.
	state() *state
	// answer reads more.
	answer(ctx context.Context, questions map[question]bool) error
	// apply takes the steps of a plan that was made from this view. It calls
	// done with the steps that each write has finished.
	apply(ctx context.Context, m *model, steps []step, done func([]step)) (files []string, err error)
	// close ends the view and any lock that it holds.
	close()
}

type purpose bool

const (
	forReading purpose = false
	forWriting purpose = true
)

// open refuses files that cannot be parsed.
func (s *Store) open(ctx context.Context, why purpose) (view, error) {
	v, err := s.openEvenDamaged(ctx, why)
	if files, ok := v.(*fileView); ok && files.damage() != nil {
		v.close()
		return nil, files.damage()
	}
	return v, err
}

// openEvenDamaged shows a file that cannot be parsed as empty.
func (s *Store) openEvenDamaged(ctx context.Context, why purpose) (view, error) {
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case s != nil && s.client != nil:
		return newLiveView(s.client), nil
	case s != nil && s.files != nil:
		return s.files.open(ctx, why)
	}
	return nil, errNotOpen
}

var errNotOpen = errors.New("the store is not open: use OpenHome, OpenFiles, or Live with a client")

// decide repeats a decision until the view has answered all its questions.
func decide(ctx context.Context, v view, decision func(*inquiry) error) (*inquiry, error) {
	for {
		in := newInquiry(v.state())
		if err := decision(in); !in.isWaiting() {
			return in, err
		}
		if err := v.answer(ctx, in.openQuestions); err != nil {
			return nil, err
		}
	}
}

// inspect makes a decision that leads to no write.
func (s *Store) inspect(ctx context.Context, decision func(*inquiry) error) (*inquiry, error) {
	v, err := s.open(ctx, forReading)
	if err != nil {
		return nil, err
	}
	defer v.close()
	return decide(ctx, v, decision)
}

// Identity returns the name under which this NiFi knows a certificate's
// subject. Only a home shows NiFi's identity mappings, so only there are they
// applied. Where the version is unknown, the subject is spelled as from 2.1 on.
func (s *Store) Identity(ctx context.Context, cert *x509.Certificate) (string, error) {
	switch {
	case s == nil || s.client == nil && s.files == nil:
		return "", errNotOpen
	case s.client != nil:
		version, err := s.client.Version(ctx)
		if err != nil {
			return "", fmt.Errorf("name a certificate: %w", err)
		}
		return nifi.Identity(cert, version)
	case s.files.home != nil:
		return s.files.home.Identity(cert)
	}
	return nifi.Identity(cert, home.SubjectVersion())
}

// readEverything is the decision that needs all tenants and all policies.
func readEverything(in *inquiry) error {
	in.requestEverything(true)
	return in.checkStartable()
}
