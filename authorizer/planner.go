package authorizer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A planner makes one decision about one state. It does no I/O, and its
// outcome does not depend on the order of the spec.
type planner struct {
	inquiry
	*model

	deferred, blocked, warnings []Note
	unnamed                     []Change
	// planAgain is set if applying the plan may let deferred work be decided.
	planAgain bool
	// awaitsSeed is set if the policies must stay empty until NiFi has seeded them.
	awaitsSeed bool
	// mayLoseProxy is [Options.AllowProxyLoss].
	mayLoseProxy []string
}

func newPlanner(s *state) *planner {
	return &planner{inquiry: inquiry{state: s}, model: newModel(s)}
}

// fewNames is the most tenants that are looked up one by one, at two small
// requests each. More are read from the two lists.
const fewNames = 4

// planSpec plans the changes that a valid spec asks for. It stops early when
// it has questions.
func (p *planner) planSpec(spec *Spec, opts Options) error {
	if err := damagedBy(p.duplicateNames); err != nil {
		return err
	}
	if err := p.checkProduct(spec); err != nil {
		return err
	}
	p.warnOfOldNiFi()
	if p.deferUntilStarted() {
		return nil
	}
	if p.requestTenantsOf(spec, opts) {
		p.requestFlow(spec)
		return nil
	}
	for _, stage := range []func(*Spec) error{p.planTenants, p.planRemovals, p.planMembers, p.planPolicies(opts.Strict)} {
		if err := stage(spec); err != nil || p.isWaiting() {
			return err
		}
	}
	p.warnOfNearMisses()
	p.noteUnmatchedRemovals(&spec.Remove)
	p.warnOfStart()
	p.mayLoseProxy = opts.AllowProxyLoss
	return p.guard(opts.AllowLockOut)
}

// checkStartable refuses a store with which NiFi would not start.
func (p *planner) checkStartable() error {
	if len(p.duplicateNames) == 0 && len(p.localDuplicates) > 0 {
		return fmt.Errorf("%w: %s: %s", ErrDamaged, p.localDuplicates[0].local, reasonLocalDuplicate)
	}
	return damagedBy(p.duplicateNames)
}

func damagedBy(clashes []string) error {
	if len(clashes) == 0 {
		return nil
	}
	return fmt.Errorf("%w: %s, so NiFi would not start: merge the two entries by hand", ErrDamaged, strings.Join(clashes, "; "))
}

// requestTenantsOf asks for the tenants that the spec mentions. Searching saves
// reads only for a few names that all exist: whether a missing name is a near
// miss, is gone from a directory or may come from one shows only in the lists.
func (p *planner) requestTenantsOf(spec *Spec, opts Options) (pending bool) {
	if !p.isLive() || p.answered[question{topic: askAllTenants}] {
		return false
	}
	names := map[tenantName]bool{}
	spec.mentions(func(name tenantName) { names[name] = true })
	deletes := len(spec.Remove.Users)+len(spec.Remove.Groups) > 0
	if len(names) > fewNames || deletes || spec.hasNodes() || opts.Strict {
		return p.requestTopic(askAllTenants)
	}
	for name := range names {
		p.request(question{topic: askTenant, tenant: name})
	}
	return p.isWaiting() || !p.searchSuffices(spec, names) && p.requestTopic(askAllTenants)
}

// searchSuffices reports whether each name was found where the spec expects it.
func (p *planner) searchSuffices(spec *Spec, names map[tenantName]bool) bool {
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
func (p *planner) requestFlow(spec *Spec) {
	for d := range spec.declarations {
		if len(d.roles) > 0 {
			p.requestTopic(askRoot)
		}
		for _, grant := range d.grants {
			_, _ = p.resolve(grant)
		}
	}
}

func (p *planner) deferWork(subject, format string, args ...any) {
	p.deferred = append(p.deferred, Note{subject, fmt.Sprintf(format, args...)})
}

func (p *planner) block(subject, format string, args ...any) {
	p.blocked = append(p.blocked, Note{subject, fmt.Sprintf(format, args...)})
}

func (p *planner) warn(subject, format string, args ...any) {
	p.warnings = append(p.warnings, Note{subject, fmt.Sprintf(format, args...)})
}

func sortedNotes(notes []Note) []Note {
	slices.SortFunc(notes, func(a, b Note) int {
		return cmp.Or(cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.Reason, b.Reason))
	})
	return slices.Compact(notes)
}

// report returns the plan that consists of these steps.
func (p *planner) report(steps []step) Plan {
	return Plan{
		Changes:  p.changes(steps),
		Deferred: sortedNotes(p.deferred),
		Blocked:  sortedNotes(p.blocked),
		Warnings: sortedNotes(p.warnings),
		Unnamed:  p.unnamed,
	}
}
