package authorizer

import "slices"

// listUnnamed lists the removals that would leave only what the spec names.
func (pp *policyPlanner) listUnnamed() {
	for _, gap := range pp.gaps() {
		pp.warn("the strict check is incomplete", "%s", gap)
	}
	steps := []step{}
	for _, group := range pp.groups.all {
		if !group.external && !group.deleted {
			steps = appendStep(steps, step{kind: stepRemoveMember, tenant: group, members: unnamedIn(group.members, nil)})
		}
	}
	for _, p := range pp.policies {
		copied := func(t *tenant) bool { return pp.repeatsInherited(p, t) }
		steps = appendStep(steps, step{kind: stepRemoveGrant, policy: p, members: unnamedIn(&p.members, copied)})
		if pp.checkOverride(p) {
			steps = append(steps, step{kind: stepDeletePolicy, policy: p})
		}
	}
	for t := range pp.tenants {
		if !t.inSpec && !t.external && !t.deleted && !t.created && !t.isDangling() {
			steps = append(steps, step{kind: t.stepForKind(stepDeleteUser, stepDeleteGroup), tenant: t})
		}
	}
	slices.SortFunc(steps, compareSteps)
	pp.unnamed = steps
}

func unnamedIn(r *memberList, excused func(*tenant) bool) []*tenant {
	var unnamed []*tenant
	for _, t := range r.stored {
		if r.isPlanned(t) && !r.isInSpec(t) && (excused == nil || !excused(t)) {
			unnamed = append(unnamed, t)
		}
	}
	slices.SortFunc(unnamed, (*tenant).compare)
	return slices.Compact(unnamed)
}

// checkOverride warns if a stored policy shuts out someone who would inherit
// and whom the spec does not shut out. It reports whether the policy should not
// exist at all, because the spec does not ask for it.
func (pp *policyPlanner) checkOverride(p *policy) (unnamed bool) {
	w := pp.wanted[p.policyKey]
	if w == nil {
		w = &wantedPolicy{}
	}
	if p.created || w.exclusive || p.resource.Additive() || !p.isMeaningful() {
		return false
	}
	if _, found := pp.parent(p.policyKey); found == parentUnknown {
		// Whom it shuts out cannot be told. If it has members, they are listed as unnamed.
		return len(p.members.stored) == 0 && !w.needsPolicy() && len(w.revoke) == 0
	}
	above := pp.inherited(p.policyKey)
	if above == nil {
		return false
	}
	var shutOut []string
	for t := range above.members.planned {
		if !t.isDangling() && !p.willHold(t) && !slices.Contains(w.revoke, t) {
			shutOut = append(shutOut, t.String())
		}
	}
	if len(shutOut) == 0 {
		return false
	}
	pp.warn(pp.flow.describe(p.policyKey), "it overrides %s and shuts out %s: grant it to them, or list it under exclusive",
		pp.flow.describe(above.policyKey), abridge(shutOut))
	return !w.needsPolicy()
}
