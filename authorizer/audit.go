package authorizer

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/nifikit/nifikit/authorizer/internal/access"
	"github.com/nifikit/nifikit/authorizer/internal/filestore"
	"github.com/nifikit/nifikit/internal/text"
)

// FindingKind classifies a [Finding]. Later releases may add kinds.
type FindingKind string

const (
	// FindingDamaged is a file with which NiFi does not start.
	FindingDamaged FindingKind = "damaged"
	// FindingDoesNotStart is any other cause, in a home, of NiFi's refusing to
	// start. As a warning, it depends on something that the home does not show.
	FindingDoesNotStart FindingKind = "doesNotStart"
	// FindingNotEnforced is a home without HTTPS, whose NiFi lets everyone do everything.
	FindingNotEnforced FindingKind = "notEnforced"
	// FindingIgnoredSetting is a setting in a home that has no effect.
	FindingIgnoredSetting FindingKind = "ignoredSetting"
	// FindingWiped is a file that is missing, empty or only NiFi's seed.
	FindingWiped FindingKind = "wiped"
	// FindingNoAdministrator means that nobody can repair access over REST.
	FindingNoAdministrator FindingKind = "noAdministrator"
	// FindingDanglingMember is an id in a group or policy that nothing defines.
	FindingDanglingMember FindingKind = "danglingMember"
	// FindingDuplicateID is an entry that NiFi ignores, because an earlier one has its id.
	FindingDuplicateID FindingKind = "duplicateId"
	// FindingLiteralRoot is a policy on the word "root", which grants nothing.
	FindingLiteralRoot FindingKind = "literalRoot"
	// FindingUnusedPolicy is a policy on something unknown to NiFi or absent from the flow.
	FindingUnusedPolicy FindingKind = "unusedPolicy"
	// FindingEmptyPolicy is a policy that shuts everyone out of what they would inherit.
	FindingEmptyPolicy FindingKind = "emptyPolicy"
	// FindingNearMiss is a name that is almost another, or that identity mapping would change.
	FindingNearMiss FindingKind = "nearMiss"
	// FindingUnknownIdentity is an expected caller that is not a user.
	FindingUnknownIdentity FindingKind = "unknownIdentity"
	// FindingNodeWithoutProxy is a node that cannot forward requests.
	FindingNodeWithoutProxy FindingKind = "nodeWithoutProxy"
	// FindingNodeWithoutData is a /data policy that leaves out a node.
	FindingNodeWithoutData FindingKind = "nodeWithoutData"
	// FindingUnsupportedVersion is a NiFi that is older than this package supports.
	FindingUnsupportedVersion FindingKind = "unsupportedVersion"
	// FindingIncomplete means that the audit could not see everything.
	FindingIncomplete FindingKind = "incomplete"
)

// Severity ranks a [Finding]. Later releases may add severities.
type Severity string

const (
	// SeverityError is something that is wrong.
	SeverityError Severity = "error"
	// SeverityWarning is something that is risky, but may be meant.
	SeverityWarning Severity = "warning"
)

// A Finding is something wrong or risky. Its wording is for people, and may change.
type Finding struct {
	// Kind is what programs can branch on.
	Kind FindingKind `json:"kind"`
	// Severity says how sure it is that this is wrong.
	Severity Severity `json:"severity"`
	// Problem says what was found, and where.
	Problem string `json:"problem"`
	// Fix says what to do.
	Fix string `json:"fix"`
}

// String returns two lines that are safe to print on a terminal.
func (f Finding) String() string {
	return fmt.Sprintf("%s: %s\n  fix: %s", f.Severity, text.Printable(f.Problem), text.Printable(f.Fix))
}

// AuditOptions adjust [Audit].
type AuditOptions struct {
	// Callers are identities that should be users, as they arrive before
	// identity mapping: a certificate's subject, or a login name. A home's
	// initial administrator and nodes are always checked.
	Callers []string
}

// Audit returns what is wrong or risky in a store, errors first. It writes
// nothing, and may read files while NiFi runs. A users or authorizations file
// that cannot be parsed is a finding, not an error.
//
// Of a home it also reports what would stop NiFi's start, in nifi.properties,
// authorizers.xml or the providers' files. It opens no key store and asks no
// directory.
func Audit(ctx context.Context, store *Store, opts AuditOptions) ([]Finding, error) {
	v, err := store.openEvenDamaged(ctx, access.ForReading)
	if err != nil {
		return nil, fmt.Errorf("audit: %w", err)
	}
	defer v.Close()
	var a auditor
	files, _ := v.(*filestore.View)
	a.checkConfiguration(&v.State().Start)
	if files != nil && a.checkFiles(files) {
		return a.sorted(), nil
	}
	a.Inquiry, err = decide(ctx, v, func(in *access.Inquiry) error {
		in.RequestTopic(access.AskNodes)
		in.RequestTopic(access.AskVersion)
		if !in.RequestEverything(false) {
			in.RequestLabels()
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("audit: %w", err)
	}
	a.checkAll(opts)
	return a.sorted(), nil
}

func (a *auditor) sorted() []Finding {
	slices.SortFunc(a.findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.Severity, b.Severity), cmp.Compare(a.Kind.rank(), b.Kind.rank()), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Problem, b.Problem))
	})
	return slices.Compact(a.findings)
}

// rank lists a cause, such as a wipe, before its symptoms. Fixing those one by one would be wrong.
func (k FindingKind) rank() int {
	if slices.Contains([]FindingKind{FindingDamaged, FindingDoesNotStart, FindingNotEnforced, FindingWiped}, k) {
		return 0
	}
	return 1
}

type auditor struct {
	*access.Inquiry
	findings   []Finding
	proxyUsers []*access.Tenant // see proxies
}

func (a *auditor) flag(kind FindingKind, severity Severity, fix, format string, args ...any) {
	a.findings = append(a.findings, Finding{kind, severity, fmt.Sprintf(format, args...), fix})
}

// checkFiles reports whether a file is so damaged that nothing else can be judged.
func (a *auditor) checkFiles(v *filestore.View) bool {
	for _, err := range v.Damages() {
		a.flag(FindingDamaged, SeverityError, "stop NiFi, and repair the file or restore a snapshot or backup over it", "%v", err)
	}
	for path, copyPath := range v.DifferingCopies() {
		a.flag(FindingDamaged, SeverityError, "see which of the two is right, and copy it over the other",
			"%s differs from its copy %s, so NiFi does not start", path, copyPath)
	}
	return v.Damage() != nil
}
