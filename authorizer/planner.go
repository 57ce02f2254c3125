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
	// again is set if applying the plan may let deferred work be decided.
	again bool
	// awaitsSeed is set if the policies must stay empty until NiFi has seeded them.
	awaitsSeed bool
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
	if err := p.checkStartable(); err != nil {
		return err
	}
	if p.lacksTenantsOf(spec, opts) {
		p.askAboutFlow(spec)
		return nil
	}
	for _, stage := range []func(*Spec) error{p.planTenants, p.planMembers, p.planPolicies(opts.Strict)} {
		if err := stage(spec); err != nil || p.waiting() {
			return err
		}
	}
	p.noteIdleRemovals(&spec.Remove)
	return p.guard(opts.AllowLockOut)
}

func (p *planner) checkStartable() error {
	if len(p.clashes) == 0 {
		return nil
	}
	return fmt.Errorf("%w: %s, so NiFi would not start: merge the two entries by hand", ErrDamaged, strings.Join(p.clashes, "; "))
}

// lacksTenantsOf asks for the tenants that the spec mentions.
func (p *planner) lacksTenantsOf(spec *Spec, opts Options) bool {
	if !p.isLive() || p.answered[question{topic: askAllTenants}] {
		return false
	}
	names := map[tenantName]bool{}
	spec.mentions(func(name tenantName) { names[name] = true })
	if len(names) > fewNames || spec.hasNodes() || opts.Strict {
		return p.lacksTopic(askAllTenants)
	}
	for name := range names {
		p.lacks(question{topic: askTenant, tenant: name})
	}
	return p.waiting()
}

// askAboutFlow asks early what later stages will, so that the store can read
// it while it waits for the tenants.
func (p *planner) askAboutFlow(spec *Spec) {
	for d := range spec.declarations {
		if len(d.roles) > 0 {
			p.lacksTopic(askRoot)
		}
		for _, grant := range d.grants {
			_, _ = p.resolve(grant)
		}
	}
}

func (p *planner) postpone(subject, format string, args ...any) {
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
