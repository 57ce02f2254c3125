package planner

import (
	"slices"

	"github.com/nifikit/nifikit/authorizer/internal/access"
)

// prune removes the members that exactGrants or an exact policy rules out. A
// policy is exact if it is exclusive, or lies under an owned path.
func (pp *policyPlanner) prune(p *access.Policy, exact bool) {
	for _, t := range p.Members.NotInSpec() {
		switch {
		case p.Members.Marks[t] == access.MarkInherited, !exact && !t.ExactGrants:
		case !exact && pp.repeatsInherited(p, t):
		case pp.awaitsRename[t]:
			pp.deferWork(pp.Flow.Describe(p.PolicyKey), "%s stays for now: the group that is renamed from it cannot take over yet", t)
		case pp.unresolvedChains[tenantChain{t, kindOfPolicy(p.PolicyKey)}]:
			pp.deferWork(pp.Flow.Describe(p.PolicyKey), "%s stays for now: its grant on root or a path is deferred, and may be for this policy", t)
		case t.IsDangling() && pp.hasUnavailableGrantees && !pp.IsLive():
			pp.deferWork(pp.Flow.Describe(p.PolicyKey), "%s stays for now: it may belong to a declared user or group whose id is not known. Give that id in the spec, or run again on the live cluster", t)
		case !exact && pp.mayRepeatInherited(p, t):
			pp.deferWork(pp.Flow.Describe(p.PolicyKey), "%s stays for now: it may inherit this permission anyway, but the process groups above are not known. Run again on a NiFi home that has started once", t)
		default:
			p.Members.Remove(t)
		}
	}
}

// repeatsInherited reports whether t would have the permission anyway, were it not for p.
func (pp *policyPlanner) repeatsInherited(p *access.Policy, t *access.Tenant) bool {
	if p.Resource.Additive() {
		return false
	}
	if p.Members.Marks[t] == access.MarkInherited {
		return true
	}
	above := pp.inherited(p.PolicyKey)
	return above != nil && above.Members.IsPlanned(t)
}

func (pp *policyPlanner) mayRepeatInherited(p *access.Policy, t *access.Tenant) bool {
	_, found := pp.Parent(p.PolicyKey)
	return found == access.ParentUnknown && !p.Resource.Additive() && p.IsMeaningful() && pp.exactGrantChains[tenantChain{t, p.InheritanceChain()}]
}

// listUnnamed lists the removals that would leave only what the spec names.
func (pp *policyPlanner) listUnnamed() {
	for _, gap := range pp.Gaps() {
		pp.warn("the strict check is incomplete", "%s", gap)
	}
	steps := []access.Step{}
	for _, group := range pp.Groups.All {
		if !group.External && !group.Deleted {
			steps = access.AppendStep(steps, access.Step{Kind: access.RemoveMember, Tenant: group, Members: unnamedIn(group.Members, nobody)})
		}
	}
	for _, p := range pp.Policies {
		if p.Deleted {
			continue
		}
		copied := func(t *access.Tenant) bool { return pp.repeatsInherited(p, t) }
		steps = access.AppendStep(steps, access.Step{Kind: access.RemoveGrant, Policy: p, Members: unnamedIn(&p.Members, copied)})
		if pp.checkOverride(p) {
			steps = append(steps, access.Step{Kind: access.DeletePolicy, Policy: p})
		}
	}
	for t := range pp.Tenants {
		if !t.InSpec && !t.External && !t.Deleted && !t.Created && !t.IsDangling() {
			steps = append(steps, access.Step{Kind: t.StepForKind(access.DeleteUser, access.DeleteGroup), Tenant: t})
		}
	}
	slices.SortFunc(steps, access.CompareSteps)
	pp.Unnamed = steps
}

func nobody(*access.Tenant) bool { return false }

// unnamedIn returns the stored members that stay although the spec does not ask for them.
func unnamedIn(r *access.MemberList, excused func(*access.Tenant) bool) []*access.Tenant {
	var unnamed []*access.Tenant
	for _, t := range r.Stored {
		if r.IsPlanned(t) && !r.IsInSpec(t) && !excused(t) {
			unnamed = append(unnamed, t)
		}
	}
	slices.SortFunc(unnamed, (*access.Tenant).Compare)
	return slices.Compact(unnamed)
}

// checkOverride warns if a stored policy shuts out someone who would inherit
// and whom the spec does not shut out. It reports whether the policy should not
// exist at all, because the spec does not ask for it.
func (pp *policyPlanner) checkOverride(p *access.Policy) (unnamed bool) {
	w := pp.wanted[p.PolicyKey]
	if w == nil {
		w = &wantedPolicy{}
	}
	if p.Created || w.exclusive || p.Resource.Additive() || !p.IsMeaningful() {
		return false
	}
	if _, found := pp.Parent(p.PolicyKey); found == access.ParentUnknown {
		// Whom it shuts out cannot be told. If it has members, they are listed as unnamed.
		return len(p.Members.Stored) == 0 && !w.needsPolicy() && len(w.revoke) == 0
	}
	above := pp.inherited(p.PolicyKey)
	if above == nil {
		return false
	}
	var shutOut []string
	for t := range above.Members.Planned {
		if !t.IsDangling() && !p.WillHold(t) && !slices.Contains(w.revoke, t) {
			shutOut = append(shutOut, t.String())
		}
	}
	if len(shutOut) == 0 {
		return false
	}
	pp.warn(pp.Flow.Describe(p.PolicyKey), "it overrides %s and shuts out %s: grant it to them, or list it under exclusive",
		pp.Flow.Describe(above.PolicyKey), access.Abridge(shutOut))
	return !w.needsPolicy()
}
