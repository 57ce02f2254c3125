package nifi

import (
	"errors"
	"fmt"
)

// Errors about the caller or the set-up. [IsPermanent] reports them.
var (
	// ErrInvalid means that an argument was refused, by this package or by NiFi.
	ErrInvalid = errors.New("invalid argument")
	// ErrUnauthorized means that NiFi did not accept the credentials.
	ErrUnauthorized = errors.New("not authenticated")
	// ErrForbidden means that the caller, or a node forwarding for it, lacks a policy.
	ErrForbidden = errors.New("forbidden")
	// ErrHidden means that something exists but the caller may not read it.
	// It also matches ErrForbidden.
	ErrHidden = fmt.Errorf("%w: it exists but is hidden from the caller", ErrForbidden)
	// ErrMisdirected means that a URL does not lead to NiFi's API under a name
	// that both sides accept, or that the server's certificate was refused.
	ErrMisdirected = errors.New("not NiFi's API at this address")
	// ErrNotClustered means that a call about nodes went to a standalone NiFi.
	ErrNotClustered = errors.New("NiFi is standalone, not a cluster")
	// ErrTooLarge means that a response passed the limit of [WithResponseLimit],
	// or that a spec or a file passed the limit of whatever reads it.
	ErrTooLarge = errors.New("too large")
)

// IsPermanent reports whether err holds a failure of the caller or the set-up,
// which waiting cannot fix: [ErrInvalid], [ErrUnauthorized], [ErrForbidden],
// [ErrMisdirected], [ErrNotClustered] or [ErrTooLarge]. A loop that waits on a
// cluster should report such an error to a person, and stop or slow down.
func IsPermanent(err error) bool {
	return isAny(err, ErrInvalid, ErrUnauthorized, ErrForbidden, ErrMisdirected, ErrNotClustered, ErrTooLarge)
}

// Errors about the state of what a call names.
var (
	// ErrNotFound means that a node, tenant, policy or component does not exist.
	ErrNotFound = errors.New("not found")
	// ErrNoPolicy means that a resource exists but has no such policy.
	// It also matches ErrNotFound.
	ErrNoPolicy = fmt.Errorf("policy %w", ErrNotFound)
	// ErrAmbiguous means that a name fits several nodes, or several tenants.
	ErrAmbiguous = errors.New("ambiguous name")
	// ErrExists means that the name, or the resource and action, is taken.
	ErrExists = errors.New("already exists")
	// ErrReadOnly means that a tenant or policy lives in a provider, such as
	// LDAP, that NiFi cannot edit.
	ErrReadOnly = errors.New("read-only in NiFi")
	// ErrDanglingMember means that a group lists a user who no longer exists,
	// and that NiFi accepts a change only if it drops that member.
	ErrDanglingMember = errors.New("group has a dangling member")
	// ErrInherited means that a right comes from an ancestor's policy, and
	// cannot be revoked on the resource named.
	ErrInherited = errors.New("the right is inherited")
	// ErrNodeState means that a node's state does not allow the request.
	ErrNodeState = errors.New("not allowed in the node's state")
	// ErrLastNode means that NiFi refused to disconnect its only connected node.
	ErrLastNode = errors.New("it is the only connected node")
)

// Errors that pass. The client has already retried; the call may be repeated later.
var (
	// ErrUnreachable means that a node gave no answer.
	ErrUnreachable = errors.New("no answer")
	// ErrNotConnected means that the answering node is not connected to its cluster.
	ErrNotConnected = errors.New("the node is not connected to its cluster")
	// ErrUnavailable means that the cluster is starting, electing a coordinator,
	// admitting a node or waiting for a dead one.
	ErrUnavailable = errors.New("NiFi is unavailable for now")
	// ErrConflict means that others kept changing the same tenant or policy.
	ErrConflict = errors.New("changed by someone else")
	// ErrOutcomeUnknown means that a write may or may not have been applied,
	// and that reading again did not settle it.
	ErrOutcomeUnknown = errors.New("the write may have been applied")
)

var (
	errUnknownRoute = errors.New("this NiFi has no such endpoint")
	errMalformed    = errors.New("the response is not what NiFi's API sends")
)

// A misdirection matches ErrMisdirected, but has words of its own: the server
// may well be NiFi.
type misdirection string

const (
	errCertificate misdirection = "the server's certificate is not accepted"
	errScheme      misdirection = "the URL has the wrong scheme"
)

func (m misdirection) Error() string { return string(m) }

func (misdirection) Unwrap() error { return ErrMisdirected }

// APIError is a response that refused or failed a request. Use [errors.Is]
// with this package's sentinel errors to learn what it means.
type APIError struct {
	// Method is the HTTP method.
	Method string
	// Node is the host and port that answered.
	Node string
	// Path is the path below /nifi-api, without the query.
	Path string
	// StatusCode is the HTTP status. NiFi reports some failures with 200.
	StatusCode int
	// Message is the start of the server's text, on one line and safe to print.
	Message string
	// Hint says how to fix the cause, where that is known.
	Hint string

	kind error
}

// Error describes the exchange, followed by the hint.
func (e *APIError) Error() string {
	s := fmt.Sprintf("%s %s on %s: %d", e.Method, e.Path, e.Node, e.StatusCode)
	if e.Message != "" {
		s += " " + e.Message
	}
	if e.Hint != "" {
		s += " (" + e.Hint + ")"
	}
	return s
}

// Unwrap returns the sentinel error that classifies e, or nil if none does.
func (e *APIError) Unwrap() error { return e.kind }

func invalidf(format string, args ...any) error {
	return fmt.Errorf("%w: %w", ErrInvalid, fmt.Errorf(format, args...))
}

func isAny(err error, targets ...error) bool {
	for _, target := range targets {
		if errors.Is(err, target) {
			return true
		}
	}
	return false
}
