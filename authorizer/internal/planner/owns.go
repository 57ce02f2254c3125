package planner

import (
	"slices"
	"strings"

	"github.com/nifikit/nifikit/authorizer/internal/access"
	"github.com/nifikit/nifikit/nifi"
)

// planOwnedTenants deletes the owned tenants that the spec does not declare, and
// makes the grants of the others exact.
func (p *planner) planOwnedTenants(spec *Input) error {
	if !spec.Owns.hasTenants() {
		return nil
	}
	// What is left under such a name is for the rename or the removal to report.
	accountedFor := map[access.TenantName]bool{}
	for d := range spec.declarations {
		if d.RenamedFrom != "" {
			accountedFor[d.WithName(d.RenamedFrom)] = true
		}
	}
	for _, name := range spec.Remove.Tenants {
		accountedFor[name] = true
	}
	for t := range p.Tenants {
		if t.IsDangling() || accountedFor[t.TenantName] || !spec.Owns.matches(t.TenantName) {
			continue
		}
		t.Owned = true
		if t.InSpec || t.External {
			t.ExactGrants = true
		} else {
			p.deleteTenant(t)
		}
	}
	return nil
}

// deferUnnamedIDs points out the ids that files cannot match against owns.
func (p *planner) deferUnnamedIDs(owns *Ownership) {
	if len(p.ExternalProviders) == 0 || !owns.hasTenants() {
		return
	}
	for kind, ids := range p.danglingWithAccess() {
		if !owns.patternsFor(kind == "group").IsEmpty() {
			p.deferWork("owns", "%s may be owned, and keeps its access: files do not show the names in %s. Reconcile the live cluster",
				access.Abridge(ids), strings.Join(p.ExternalProviders, " or "))
		}
	}
}

// findOwnedGroups returns the process groups in and below the owned paths, and asks for their policies.
func (pp *policyPlanner) findOwnedGroups(paths []Subtree) map[*access.ProcessGroup]bool {
	owned := map[*access.ProcessGroup]bool{}
	for i := range paths {
		top, err := pp.findSubtree(&paths[i])
		if err != nil {
			pp.noteNotFound("the owned path "+paths[i].describe(), paths[i].Origin, err)
			continue
		}
		if owned[top] {
			continue
		}
		for group := range top.Subtree {
			owned[group] = true
		}
		// An empty policy on /policies denies nothing, so it need not be found.
		r := nifi.ProcessGroup(nifi.RootGroup)
		for _, grant := range access.EveryAction(r, r.Data(), r.ProvenanceData(), r.Operation()) {
			pp.requestPoliciesIn(top, grant.Key())
		}
	}
	return owned
}

// planOwned gives a policy under an owned path all whom it would inherit. It
// reports false, and changes nothing, if that would open a restricted policy.
func (pp *policyPlanner) planOwned(p *access.Policy, w *wantedPolicy) bool {
	above := pp.ownedAbove(p)
	if above == nil {
		return true
	}
	var shutOut []string
	for t := range above.Members.Planned {
		if !p.Created && pp.leavesOut(p, t) && !slices.Contains(w.revoke, t) {
			shutOut = append(shutOut, t.String())
		}
	}
	if len(shutOut) > 0 && pp.isNarrower(p, w.revoke) && pp.staysNarrower(p, above) {
		subject, parent := pp.DescribeRestricted(p.PolicyKey), pp.Flow.Describe(above.PolicyKey)
		if pp.unresolvedExclusive[kindOfPolicy(p.PolicyKey)] {
			p.Restricted = true
			pp.block(subject, "it is narrower than %s, and is not opened while an entry under exclusive, which may mean it, leads to no single policy: mend that entry", parent)
			return false
		}
		if len(w.grant) == 0 {
			p.Restricted = true
			pp.block(subject, "it is narrower than %s, and opening it would let in %s: list it under exclusive with its grants, or under remove.policies", parent, access.Abridge(shutOut))
			return false
		}
		pp.warn(subject, "it was narrower than %s, and now lets in %s: to keep them out, list it under exclusive%s", parent, access.Abridge(shutOut), access.Cite(w.grantOrigin))
	}
	for t := range above.Members.Planned {
		p.Members.Add(t, access.MarkInherited)
	}
	w.bound = append(w.bound, pp.wanted[above.PolicyKey].bound...)
	return true
}

// ownedAbove returns the policy whose members an owned one must repeat, or nil.
func (pp *policyPlanner) ownedAbove(p *access.Policy) *access.Policy {
	if p.Resource.Additive() {
		return nil
	}
	return pp.inherited(p.PolicyKey)
}

// addsNothing reports whether an owned policy, as planned, gives what would apply without it.
func (pp *policyPlanner) addsNothing(p *access.Policy, w *wantedPolicy) bool {
	// Without its policy, a live cluster would not show that a funnel or a label is owned.
	placedByPolicy := pp.IsLive() && !access.OnProcessGroup(p.Resource) && !access.CanBeNamed(p.Resource)
	if placedByPolicy && w.needsPolicy() {
		return false
	}
	inherited := &access.MemberList{}
	if above := pp.ownedAbove(p); above != nil {
		inherited = &above.Members
	}
	return containsAll(inherited, &p.Members) && containsAll(&p.Members, inherited)
}

func containsAll(list, others *access.MemberList) bool {
	for t := range others.Planned {
		if !list.IsPlanned(t) {
			return false
		}
	}
	return true
}
