package authorizer

import (
	"github.com/nifikit/nifikit/authorizer/internal/access"
	"github.com/nifikit/nifikit/authorizer/internal/planner"
)

// exportLimits are what an export must do without, so that it changes nothing
// on its own source. They come from trial plans, which leaves the rules of
// bindings and ownership in the planner alone. Limits only grow, so the trials end.
type exportLimits struct {
	// pinned policies are listed as exclusive, or ownership would delete them.
	pinned map[access.PolicyKey]bool
	// unbound policies are not explained by a role, which would add someone else, such as the nodes.
	unbound map[access.PolicyKey]bool
	// noDataRoles is set if the planner cannot tell who the nodes are, and noRoles as a last resort.
	noDataRoles, noRoles bool
	// These are not owned. Each maps to what ownership would change.
	disownedPlaces  map[string]string // by the process group's id
	disownedTenants map[access.TenantName]string
}

func newExportLimits() *exportLimits {
	return &exportLimits{
		pinned: map[access.PolicyKey]bool{}, unbound: map[access.PolicyKey]bool{},
		disownedPlaces: map[string]string{}, disownedTenants: map[access.TenantName]string{},
	}
}

func (l *exportLimits) count() int {
	return len(l.pinned) + len(l.unbound) + len(l.disownedPlaces) + len(l.disownedTenants)
}

// disownPlace keeps a group, which may be nil, out of every owned path.
func (l *exportLimits) disownPlace(group *access.ProcessGroup, cause string) {
	if group != nil && l.disownedPlaces[group.Resource().ComponentID()] == "" {
		l.disownedPlaces[group.Resource().ComponentID()] = cause
	}
}

// tightenLimits rules out what a trial plan would change, and reports whether to try again.
func (e *exporter) tightenLimits(steps []access.Step, blocked []planner.Note) (again bool) {
	before := e.limits.count()
	// The mildest remedy goes first, since it may make the others needless.
	for _, remedy := range []func(access.Step){e.keepPolicy, e.keepPlace, e.keepTenants} {
		for _, step := range steps {
			remedy(step)
		}
		if e.limits.count() > before {
			return true
		}
	}
	switch isClean := len(steps)+len(blocked) == 0; {
	case isClean, !e.opts.Compact, e.limits.noRoles:
		return false
	case e.limits.noDataRoles:
		e.limits.noRoles = true
	default:
		e.limits.noDataRoles = true
	}
	return true
}

func (e *exporter) keepPolicy(step access.Step) {
	switch step.Kind {
	case access.CreatePolicy, access.AddGrant:
		e.limits.unbound[step.Policy.PolicyKey] = true
	case access.DeletePolicy:
		e.limits.pinned[step.Policy.PolicyKey] = true
	default:
	}
}

func (e *exporter) keepPlace(step access.Step) {
	if step.Policy != nil && e.opts.Owns {
		e.limits.disownPlace(e.GroupOf(step.Policy.Resource), e.Flow.Describe(step.Policy.PolicyKey))
	}
}

func (e *exporter) keepTenants(step access.Step) {
	switch step.Kind {
	case access.RemoveGrant, access.DeletePolicy:
		members := step.Members
		if step.Kind == access.DeletePolicy {
			members = step.Policy.Members.Stored
		}
		for _, t := range members {
			e.limits.disownedTenants[t.TenantName] = e.Flow.Describe(step.Policy.PolicyKey)
		}
	case access.RemoveMember:
		e.limits.disownedTenants[step.Tenant.TenantName] = "its members"
	case access.DeleteUser, access.DeleteGroup:
		e.limits.disownedTenants[step.Tenant.TenantName] = "it"
	default:
	}
}

// warnOfRemainingChanges tells of what no limit could prevent, such as NiFi's seed in a file without entries.
func (e *exporter) warnOfRemainingChanges(plan Plan) {
	const subject = "the export differs from its source"
	for _, change := range plan.Changes {
		e.warn(subject, "applying it would do: %s", change)
	}
	for _, note := range plan.Blocked {
		e.warn(subject, "blocked: %s", note)
	}
}
