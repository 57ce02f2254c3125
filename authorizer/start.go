package authorizer

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/nifikit/nifikit/authorizer/internal/startup"
)

func nameOf(l startup.Lookup) tenantName { return tenantName{l.Name, l.Group} }

func (m *model) isStored(name tenantName) bool {
	return slices.ContainsFunc(m.ofKind(name.isGroup).all, func(t *tenant) bool { return t.storedName == name.name })
}

// failsNow reports whether NiFi would look for a name in the stored files, and not find it.
func (in *inquiry) failsNow(l startup.Lookup) bool {
	willBeSeeded := l.Seeded && !in.stored.hasTenants()
	return !l.InDoubt && !willBeSeeded && !in.isStored(nameOf(l))
}

// failsAfterPlan is failsNow for the files as planned. A name that leaves the
// users file is not in a directory too, or NiFi could not have started before.
func (p *planner) failsAfterPlan(l startup.Lookup) bool {
	stays := func(t *tenant) bool { return t.isLocal() && !t.deleted }
	hasEntries := slices.ContainsFunc(p.users.all, stays) || slices.ContainsFunc(p.groups.all, stays)
	found := slices.ContainsFunc(p.ofKind(l.Group).all, func(t *tenant) bool { return t.name == l.Name && !t.deleted })
	switch {
	case found, l.ToSeed && len(p.policies) > 0, l.Seeded && !hasEntries:
		return false
	case l.InDoubt:
		return p.isStored(nameOf(l))
	}
	return true
}

// startBroken is the guard's check that a plan leaves NiFi able to start.
func (p *planner) startBroken() string {
	for _, l := range p.start.Lookups {
		if p.failsAfterPlan(l) && !p.failsNow(l) {
			return "NiFi would not start without " + nameOf(l).String() + ", its " + l.Property + ": change that first, at " + l.Place
		}
	}
	return ""
}

// deferUntilStarted reports whether NiFi must fill a file before anyone else does.
func (p *planner) deferUntilStarted() bool {
	if p.start.AwaitsStart != "" {
		p.deferWork("all work", "%s: start NiFi once, and then run this again", p.start.AwaitsStart)
		p.warnOfStart()
	}
	return p.start.AwaitsStart != ""
}

// warnOfStart names what will keep NiFi from using the files as planned. The
// plan goes ahead, since the configuration may yet be completed before the start.
func (p *planner) warnOfStart() {
	if p.start.HTTPOnly {
		p.warn("access control", "%s", problemHTTPOnly)
	}
	problems := slices.Clone(p.start.Problems)
	if len(p.start.IfCreated) > 0 && len(p.steps()) > 0 {
		problems = append(problems, p.start.IfCreated...)
	}
	for _, l := range p.start.Lookups {
		if p.failsAfterPlan(l) {
			problems = append(problems, l.Missing())
		}
	}
	for _, problem := range problems {
		if subject := subjectOf(problem.Effect); subject != "" {
			p.warn(subject, "%s: %s", problem.Text, problem.Fix)
		}
	}
}

// subjectOf is empty for what only an audit reports, since it would mostly be a false alarm before a start.
func subjectOf(effect startup.Effect) string {
	switch effect {
	case startup.StopsStart:
		return "NiFi does not start"
	case startup.MayStopStart:
		return "NiFi may not start"
	case startup.Ignored:
		return "a setting has no effect"
	default:
		return ""
	}
}

const problemHTTPOnly = "nifi.properties has an HTTP port and no HTTPS port, so NiFi ignores these files and lets everyone do everything"

// keepSeededLookups creates the names that NiFi would have seeded and needs to
// start, when a restore takes the place of that seeding.
func (p *planner) keepSeededLookups() {
	for _, l := range p.start.Lookups {
		if l.Seeded && p.failsAfterPlan(l) && p.find(nameOf(l)) == nil {
			p.createTenant(nameOf(l), freeID(l.Name, p.idInUse))
		}
	}
}

// errDamaged marks a store that cannot be parsed, or with which NiFi would not start.
var errDamaged = errors.New("damaged file")

// checkStartable refuses a store that has one name twice, with which NiFi would not start.
func (m *model) checkStartable() error {
	if len(m.duplicateNames) == 0 && len(m.localDuplicates) > 0 {
		return fmt.Errorf("%w: %s: %s", errDamaged, m.localDuplicates[0].local, reasonLocalDuplicate)
	}
	return m.checkDuplicateNames()
}

// checkDuplicateNames refuses only the duplicates that no spec can repair.
func (m *model) checkDuplicateNames() error {
	if len(m.duplicateNames) == 0 {
		return nil
	}
	return fmt.Errorf("%w: %s, so NiFi would not start: merge the two entries by hand", errDamaged, strings.Join(m.duplicateNames, "; "))
}
