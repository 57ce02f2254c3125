package authorizer

import (
	"errors"
	"fmt"
)

// plannerOptions are those of the public Options that change a plan.
type plannerOptions struct {
	allowLockOut   bool
	allowProxyLoss []string
	strict         bool
}

// An outcome is what a plan has to say beside its changes. Those are in the
// inquiry's model, whose Steps lists them.
type outcome struct {
	deferred, blocked, warnings []plannerNote
	// unnamed lists the removals that would leave only what the spec names. It
	// is nil unless a strict check was made.
	unnamed []step
	// planAgain is set if applying the plan may let deferred work be decided.
	planAgain bool
}

// A plannerNote is a remark for people. It converts to the public Note.
type plannerNote struct{ Subject, Reason string }

// A planner edits the model of one inquiry. Its outcome does not depend on the
// order of the spec.
type planner struct {
	*inquiry
	outcome

	// awaitsSeed is set if the policies must stay empty until NiFi has seeded them.
	awaitsSeed bool
	// mayLoseProxy is [Options.AllowProxyLoss].
	mayLoseProxy []string
}

// planInput plans, in the inquiry's model, the changes that a spec asks for. It
// stops early if it has questions, and the outcome then means nothing.
func planInput(in *inquiry, spec *plannerInput, opts plannerOptions) (outcome, error) {
	p := &planner{inquiry: in, mayLoseProxy: opts.allowProxyLoss}
	err := p.planSpec(spec, opts)
	return p.outcome, err
}

// fewNames is the most tenants that are looked up one by one, at two small
// requests each. More are read from the two lists.
const fewNames = 4

func (p *planner) planSpec(spec *plannerInput, opts plannerOptions) error {
	p.warnOfOldNiFi()
	if p.deferUntilStarted() {
		return nil
	}
	if p.requestTenantsOf(spec, opts) {
		p.requestFlow(spec)
		return nil
	}
	for _, stage := range []func(*plannerInput) error{p.planTenants, p.planRemovals, p.planMembers, p.planPolicies(opts.strict)} {
		if err := stage(spec); err != nil || p.isWaiting() {
			return err
		}
	}
	p.warnOfNearMisses()
	p.noteUnmatchedRemovals(&spec.remove)
	p.warnOfStart()
	return p.guard(opts.allowLockOut)
}

// requestTenantsOf asks for the tenants that the spec mentions. Searching saves
// reads only for a few names that all exist: whether a missing name is a near
// miss, is gone from a directory or may come from one shows only in the lists.
func (p *planner) requestTenantsOf(spec *plannerInput, opts plannerOptions) (pending bool) {
	if !p.isLive() || p.answered[question{topic: askAllTenants}] {
		return false
	}
	names := map[tenantName]bool{}
	spec.mentions(func(name tenantName) { names[name] = true })
	deletes := len(spec.remove.tenants) > 0
	if len(names) > fewNames || deletes || spec.hasNodes() || opts.strict {
		return p.requestTopic(askAllTenants)
	}
	for name := range names {
		p.request(question{topic: askTenant, tenant: name})
	}
	return p.isWaiting() || !p.searchSuffices(spec, names) && p.requestTopic(askAllTenants)
}

// searchSuffices reports whether each name was found where the spec expects it.
func (p *planner) searchSuffices(spec *plannerInput, names map[tenantName]bool) bool {
	for name := range names {
		if p.find(spec.newName(name)) == nil {
			return false
		}
	}
	for d := range spec.declarations {
		if d.isExternal() && !p.find(d.tenantName).external {
			return false
		}
	}
	return true
}

// requestFlow asks early what later stages will, so that the store can read
// it while it waits for the tenants.
func (p *planner) requestFlow(spec *plannerInput) {
	for _, held := range spec.grants {
		_, _ = p.resolve(held.grant)
	}
}

func (p *planner) deferWork(subject, format string, args ...any) {
	p.deferred = append(p.deferred, plannerNote{subject, fmt.Sprintf(format, args...)})
}

func (p *planner) block(subject, format string, args ...any) {
	p.blocked = append(p.blocked, plannerNote{subject, fmt.Sprintf(format, args...)})
}

func (p *planner) warn(subject, format string, args ...any) {
	p.warnings = append(p.warnings, plannerNote{subject, fmt.Sprintf(format, args...)})
}

// The refusals of a plan. Package authorizer exports and documents them.
var (
	errInvalidSpec = errors.New("invalid spec")
	errLockOut     = errors.New("refusing a lock-out")
	errNotWiped    = errors.New("the store is not wiped")
)
