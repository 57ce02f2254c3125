package planner

import (
	"slices"

	"github.com/nifikit/nifikit/authorizer/internal/access"
	"github.com/nifikit/nifikit/nifi"
)

// planEachPolicy plans the members of every wanted policy. Components come last,
// because on a live cluster they must know which groups get a policy.
func (pp *policyPlanner) planEachPolicy() {
	for key := range pp.wanted {
		if !key.Resource.InGroup() || access.OnProcessGroup(key.Resource) {
			pp.planPolicy(key)
		}
	}
	for key := range pp.wanted {
		pp.planPolicy(key)
	}
	pp.Policies = slices.DeleteFunc(pp.Policies, func(p *access.Policy) bool {
		neverExists := p.Created && p.Deleted
		if neverExists {
			delete(pp.ByKey, p.PolicyKey)
		}
		return neverExists
	})
}

// planPolicy plans one policy, once, and returns it if it will exist. A policy
// that depends on its parent plans the parent first.
func (pp *policyPlanner) planPolicy(key access.PolicyKey) *access.Policy {
	if w := pp.wanted[key]; w != nil && !w.planned {
		w.planned = true
		pp.planWanted(key, w)
	}
	if p := pp.ByKey[key]; p != nil && !p.Deleted {
		return p
	}
	return nil
}

func (pp *policyPlanner) planWanted(key access.PolicyKey, w *wantedPolicy) {
	if w.remove {
		pp.removePolicy(key)
		return
	}
	p := pp.ByKey[key]
	if p == nil {
		if p = pp.createPolicy(key, w); p == nil {
			return
		}
	}
	// An exact policy holds only those whom this plan gives a reason.
	exact := w.exclusive
	switch {
	case w.owned && !w.exclusive:
		if p.Unread && pp.RequestPolicy(key) {
			return
		}
		exact = pp.planOwned(p, w)
	case pp.hasBindings:
		pp.passDown(p, w)
	}
	if p.Unread && (pp.needsNoChange(p, w) || pp.RequestPolicy(key)) {
		return
	}
	pp.planMembersOf(p, w, exact)
	p.Deleted = exact && !w.exclusive && pp.addsNothing(p, w)
	if p.Created && !p.Deleted && access.OnProcessGroup(key.Resource) {
		pp.chainsWithNewPolicy[key.InheritanceChain()] = true
	}
}

// planMembersOf needs a policy whose members are all known.
func (pp *policyPlanner) planMembersOf(p *access.Policy, w *wantedPolicy, exact bool) {
	for _, t := range pp.granteesOf(p.PolicyKey) {
		// Nodes join any stored /data policy, so that their role is never left incomplete.
		if slices.Contains(pp.nodeTenants, t) || !pp.defersGrant(p, t) {
			p.Members.Add(t, access.MarkInSpec)
		}
	}
	for _, t := range w.passed {
		p.Members.Add(t, access.MarkInherited)
	}
	for _, t := range w.revoke {
		p.Members.Remove(t)
	}
	if exact || pp.anyExact {
		pp.prune(p, exact)
	}
	if w.exclusive && p.Resource.Additive() {
		pp.warn(pp.Flow.Describe(p.PolicyKey), "it is exclusive, but NiFi adds the members of the policies above it")
	}
}

// needsNoChange reports whether the lists of tenants show that an unread policy needs no change.
func (pp *policyPlanner) needsNoChange(p *access.Policy, w *wantedPolicy) bool {
	wanted := access.MemberList{Stored: pp.granteesOf(p.PolicyKey)}
	absent := func(t *access.Tenant) bool {
		joinsAsNode := pp.WritesByDepth && pp.keepsThroughGroup(p, t) && !slices.Contains(w.grant, t)
		return !p.Members.IsStored(t) && !joinsAsNode
	}
	mayBeRevoked := func(t *access.Tenant) bool {
		if !t.ExactGrants || wanted.IsStored(t) {
			return false
		}
		if !t.Owned {
			return true
		}
		if pp.keepsThroughGroup(p, t) {
			return false
		}
		above := pp.listedAbove(p.PolicyKey)
		return above == nil || !above.Members.IsPlanned(t)
	}
	return !w.exclusive && !w.lacksPassed && !slices.ContainsFunc(wanted.Stored, absent) && !slices.ContainsFunc(w.revoke, p.MayHave) &&
		!slices.ContainsFunc(p.Members.Stored, mayBeRevoked) && !slices.ContainsFunc(p.PossibleMembers.Stored, mayBeRevoked)
}

// createPolicy returns a new policy, or nil if none is needed or can be made
// yet. It starts with the members that it would have inherited: see policyToCopyFrom.
func (pp *policyPlanner) createPolicy(key access.PolicyKey, w *wantedPolicy) *access.Policy {
	if !w.needsPolicy() {
		if pp.HasHiddenPolicies {
			pp.RequestPolicy(key)
		}
		return nil
	}
	if id, ignored := pp.IgnoredPolicies[key]; ignored {
		pp.block(pp.Flow.Describe(key), "NiFi ignores this policy, because an earlier one has its id %q: give it an id of its own in the authorizations file", id)
		return nil
	}
	if pp.skipsCreation(key) || pp.RequestPolicy(key) || pp.RequestComponent(key) {
		return nil
	}
	source, deferReason := pp.policyToCopyFrom(key, w)
	if deferReason != "" {
		pp.deferWork(pp.Flow.Describe(key), "%s", deferReason)
		return nil
	}
	p := pp.ensurePolicy(key, "")
	p.Exclusive = w.exclusive
	if source != nil {
		for t := range source.Members.Planned {
			p.Members.Add(t, access.MarkInherited)
		}
	}
	return p
}

// ensurePolicy returns the policy with this key. If it must be created, it
// gets the preferred id where that is possible.
func (p *planner) ensurePolicy(key access.PolicyKey, preferredID string) *access.Policy {
	if existing := p.ByKey[key]; existing != nil {
		return existing
	}
	created := &access.Policy{PolicyKey: key, Created: true}
	if !p.IsLive() {
		if preferredID == "" && p.DerivePolicyID != nil {
			preferredID = p.DerivePolicyID(key.Resource, key.Action)
		} else if preferredID == "" {
			preferredID = access.DerivedPolicyID(key.Resource, key.Action)
		}
		if created.ID = preferredID; p.PolicyIDs[preferredID] {
			created.ID = freeID(key.String(), func(id string) bool { return p.PolicyIDs[id] })
		}
	}
	p.AddPolicy(created)
	return created
}

// skipsCreation reports whether a policy is not to be created because NiFi
// would ignore it, or because that is still to be found out.
func (p *planner) skipsCreation(key access.PolicyKey) bool {
	switch {
	case p.RequestVersion(key.Resource):
	case !p.IsIgnored(key.Resource):
		return false
	case key.Resource.ComponentID() != "" && key.Resource.Enforced(nifi.Version{}):
		// This release has no components of that kind.
		p.deferWork(p.Flow.Describe(key), "%s", access.ReasonNotInFlow)
	default:
		p.warn(p.Flow.Describe(key), "not created, since it would have no effect in this NiFi: take it out of the spec")
	}
	return true
}

// defersGrant reports whether t must wait for its place in a stored policy,
// because the policy's component does not exist.
func (p *planner) defersGrant(stored *access.Policy, t *access.Tenant) bool {
	if stored.Members.IsStored(t) || !p.IsMissing(stored.Resource) {
		return false
	}
	p.deferWork(p.Flow.Describe(stored.PolicyKey), "%s", access.ReasonNotInFlow)
	return true
}
