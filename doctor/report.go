package doctor

import (
	"slices"

	"github.com/nifikit/nifikit/internal/text"
)

// A Kind says what was checked. Later releases may add kinds.
type Kind string

// The kinds of check. The subject of the first four is a URL's host and port.
const (
	KindName        Kind = "name"
	KindPort        Kind = "port"
	KindTLS         Kind = "tls"
	KindAPI         Kind = "api"
	KindIdentity    Kind = "identity"
	KindVersion     Kind = "version"
	KindPermissions Kind = "permissions" // of a [Job]
	KindRoute       Kind = "route"       // to a node
)

// An Outcome says how a check ended.
type Outcome string

// The outcomes.
const (
	OK Outcome = "ok"
	// Warning means that the work can be done, but less well or not for long.
	Warning Outcome = "warning"
	Failed  Outcome = "failed"
	// Skipped means that the check does not apply, or needs something that failed.
	Skipped Outcome = "skipped"
)

// A Check is one finding. The wording of Detail and Fix may change.
type Check struct {
	Kind    Kind    `json:"kind"`
	Subject string  `json:"subject,omitempty"`
	Outcome Outcome `json:"outcome"`
	// Detail says what was seen.
	Detail string `json:"detail"`
	// Fix says what to do about a failure or a warning.
	Fix string `json:"fix,omitempty"`
}

// String returns the check without its outcome and fix, safe for a terminal.
func (c Check) String() string {
	what := string(c.Kind)
	if c.Subject != "" {
		what += " " + c.Subject
	}
	return text.Printable(what + ": " + c.Detail)
}

// A Report holds the checks in the order in which they were made.
type Report struct {
	Checks []Check `json:"checks"`
}

// Healthy reports whether no check failed.
func (r Report) Healthy() bool {
	return !slices.ContainsFunc(r.Checks, func(c Check) bool { return c.Outcome == Failed })
}

// A topic is a check that has no outcome yet.
type topic struct {
	kind    Kind
	subject string
}

func (t topic) ok(detail string) Check        { return Check{t.kind, t.subject, OK, detail, ""} }
func (t topic) skip(detail string) Check      { return Check{t.kind, t.subject, Skipped, detail, ""} }
func (t topic) warn(detail, fix string) Check { return Check{t.kind, t.subject, Warning, detail, fix} }
func (t topic) fail(detail, fix string) Check { return Check{t.kind, t.subject, Failed, detail, fix} }
