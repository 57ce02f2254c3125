package authorizer

import (
	"slices"

	"github.com/nifikit/nifikit/authorizer/internal/access"
	"github.com/nifikit/nifikit/authorizer/internal/startup"
)

// checkConfiguration reports what a home shows whatever its two files hold.
func (a *auditor) checkConfiguration(start *startup.Facts) {
	if start.HTTPOnly {
		a.flag(FindingNotEnforced, SeverityError, "set nifi.web.https.port, and leave nifi.web.http.port blank", "%s", access.ProblemHTTPOnly)
	}
	for _, problem := range start.Problems {
		a.flagProblem(problem)
	}
}

// checkStart reports what NiFi refuses in the content of the two files.
func (a *auditor) checkStart() {
	for _, l := range a.Start.Lookups {
		if a.FailsNow(l) {
			a.flagProblem(l.Missing())
		}
	}
	if a.Start.AwaitsStart != "" {
		a.flag(FindingIncomplete, SeverityWarning, "start NiFi once, and audit again", "the files are not filled yet, and %s", a.Start.AwaitsStart)
	}
	for _, p := range a.Stored.Policies {
		if a.Start.Known && p.Action == access.ActionDelete {
			a.flag(FindingDoesNotStart, SeverityError, "delete the policy by hand",
				"NiFi does not start: the policy on %s has the action D, which only NiFi Registry knows", p.Resource)
		}
	}
}

func (a *auditor) flagProblem(problem startup.Problem) {
	switch problem.Effect {
	case startup.StopsStart, startup.StopsUnlessFilled:
		a.flag(FindingDoesNotStart, SeverityError, problem.Fix, "NiFi does not start: %s", problem.Text)
	case startup.MayStopStart:
		a.flag(FindingDoesNotStart, SeverityWarning, problem.Fix, "NiFi may not start: %s", problem.Text)
	case startup.Ignored:
		a.flag(FindingIgnoredSetting, SeverityWarning, problem.Fix, "%s", problem.Text)
	}
}

// stopsStart reports whether checkStart blames a missing name, so that its symptoms need no finding.
func (a *auditor) stopsStart(name access.TenantName) bool {
	return slices.ContainsFunc(a.Start.Lookups, func(l startup.Lookup) bool { return access.NameOf(l) == name && a.FailsNow(l) })
}

// cannotSeed reports whether the policies are missing because NiFi stops before it writes them.
func (a *auditor) cannotSeed() bool {
	return len(a.Policies) == 0 && slices.ContainsFunc(a.Start.Lookups, a.FailsNow)
}
