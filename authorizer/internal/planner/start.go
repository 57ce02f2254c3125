package planner

import (
	"slices"

	"github.com/nifikit/nifikit/authorizer/internal/access"
	"github.com/nifikit/nifikit/authorizer/internal/startup"
)

// failsAfterPlan is FailsNow for the files as planned. A name that leaves the
// users file is not in a directory too, or NiFi could not have started before.
func (p *planner) failsAfterPlan(l startup.Lookup) bool {
	stays := func(t *access.Tenant) bool { return t.IsLocal() && !t.Deleted }
	hasEntries := slices.ContainsFunc(p.Users.All, stays) || slices.ContainsFunc(p.Groups.All, stays)
	found := slices.ContainsFunc(p.OfKind(l.Group).All, func(t *access.Tenant) bool { return t.Name == l.Name && !t.Deleted })
	switch {
	case found, l.ToSeed && len(p.Policies) > 0, l.Seeded && !hasEntries:
		return false
	case l.InDoubt:
		return p.IsStored(access.NameOf(l))
	}
	return true
}

// startBroken is the guard's check that a plan leaves NiFi able to start.
func (p *planner) startBroken() string {
	for _, l := range p.Start.Lookups {
		if p.failsAfterPlan(l) && !p.FailsNow(l) {
			return "NiFi would not start without " + access.NameOf(l).String() + ", its " + l.Property + ": change that first, at " + l.Place
		}
	}
	return ""
}

// deferUntilStarted reports whether NiFi must fill a file before anyone else does.
func (p *planner) deferUntilStarted() bool {
	if p.Start.AwaitsStart != "" {
		p.deferWork("all work", "%s: start NiFi once, and then run this again", p.Start.AwaitsStart)
		p.warnOfStart()
	}
	return p.Start.AwaitsStart != ""
}

// warnOfStart names what will keep NiFi from using the files as planned. The
// plan goes ahead, since the configuration may yet be completed before the start.
func (p *planner) warnOfStart() {
	if p.Start.HTTPOnly {
		p.warn("access control", "%s", access.ProblemHTTPOnly)
	}
	problems := slices.Clone(p.Start.Problems)
	if len(p.Start.IfCreated) > 0 && len(p.Steps()) > 0 {
		problems = append(problems, p.Start.IfCreated...)
	}
	for _, l := range p.Start.Lookups {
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

// keepSeededLookups creates the names that NiFi would have seeded and needs to
// start, when a restore takes the place of that seeding.
func (p *planner) keepSeededLookups() {
	for _, l := range p.Start.Lookups {
		if l.Seeded && p.failsAfterPlan(l) && p.Find(access.NameOf(l)) == nil {
			p.createTenant(access.NameOf(l), freeID(l.Name, p.IDInUse))
		}
	}
}
