package planner

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/nifikit/nifikit/authorizer/internal/access"
)

// Options are those of the public Options that change a plan.
type Options struct {
	AllowLockOut   bool
	AllowProxyLoss []string
	Strict         bool
	MaxRemovals    int
}

// An Outcome is what a plan has to say beside its changes. Those are in the
// inquiry's model, whose Steps lists them.
type Outcome struct {
	Deferred, Blocked, Warnings []Note
	// Unnamed lists the removals that would leave only what the spec names. It
	// is nil unless a strict check was made.
	Unnamed []access.Step
	// PlanAgain is set if applying the plan may let deferred work be decided.
	PlanAgain bool
}

// A Note is a remark for people. It converts to the public Note.
type Note struct{ Subject, Reason string }

// A planner edits the model of one inquiry. Its outcome does not depend on the
// order of the spec.
type planner struct {
	*access.Inquiry
	Outcome

	// awaitsSeed is set if the policies must stay empty until NiFi has seeded them.
	awaitsSeed bool
	// mayLoseProxy is [Options.AllowProxyLoss].
	mayLoseProxy []string
	subtreeTops  map[*Subtree]foundGroup
	removals     ownedRemovals
	// awaitsRename holds the groups that their provider has yet to rename.
	awaitsRename map[*access.Tenant]bool
}

// Plan plans, in the inquiry's model, the changes that a spec asks for. It
// stops early if it has questions, and the outcome then means nothing.
func Plan(in *access.Inquiry, spec *Input, opts Options) (Outcome, error) {
	p := &planner{Inquiry: in, mayLoseProxy: opts.AllowProxyLoss, subtreeTops: map[*Subtree]foundGroup{}}
	in.WritesByDepth = spec.looksBelow()
	in.PlacesComponents = in.WritesByDepth
	err := p.planSpec(spec, opts)
	return p.Outcome, err
}

func (p *planner) planSpec(spec *Input, opts Options) error {
	p.warnOfOldNiFi()
	if p.deferUntilStarted() {
		return nil
	}
	if p.requestTenantsOf(spec, opts) {
		p.requestFlow(spec)
		return nil
	}
	for _, stage := range []func(*Input) error{p.planTenants, p.planOwnedTenants, p.planExternalRenames, p.planRemovals, p.planMembers, p.planPolicies(opts.Strict)} {
		if err := stage(spec); err != nil || p.IsWaiting() {
			return err
		}
	}
	p.warnOfNearMisses()
	p.noteUnmatchedRemovals(&spec.Remove)
	p.deferUnnamedIDs(&spec.Owns)
	p.warnOfStart()
	p.requestLabels()
	return cmp.Or(p.removals.check(opts.MaxRemovals), p.guard(opts.AllowLockOut))
}

// requestLabels asks for the names of the components whose policies change, so that the plan can show them.
func (p *planner) requestLabels() {
	if !p.IsLive() {
		return
	}
	for _, policy := range p.Policies {
		if joining, leaving := policy.Members.Changes(); policy.Created || policy.Deleted || len(joining)+len(leaving) > 0 {
			p.RequestLabel(policy.Resource)
		}
	}
}

func (p *planner) deferWork(subject, format string, args ...any) {
	p.Deferred = append(p.Deferred, Note{subject, fmt.Sprintf(format, args...)})
}

func (p *planner) block(subject, format string, args ...any) {
	p.Blocked = append(p.Blocked, Note{subject, fmt.Sprintf(format, args...)})
}

func (p *planner) warn(subject, format string, args ...any) {
	p.Warnings = append(p.Warnings, Note{subject, fmt.Sprintf(format, args...)})
}

// The refusals of a plan. Package authorizer exports and documents them.
var (
	ErrInvalidSpec     = errors.New("invalid spec")
	ErrLockOut         = errors.New("refusing a lock-out")
	ErrNotWiped        = errors.New("the store is not wiped")
	ErrTooManyRemovals = errors.New("refusing to remove so much")
)

func (p *planner) warnOfOldNiFi() {
	if err := p.CheckSupported(); err != nil {
		p.warn("version", "%v", err)
	}
}
