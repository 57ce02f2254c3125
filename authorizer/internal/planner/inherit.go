package planner

import (
	"slices"

	"github.com/nifikit/nifikit/authorizer/internal/access"
)

const (
	reasonAncestorsUnknown = "the groups above it are not known, so a new policy could not copy the members that it inherits. Run again on a NiFi home that has started once, or on the live cluster"
	reasonUnresolvedGrant  = "not created yet: a grant on root or a path may belong in this exclusive policy. Run again on the live cluster"
	reasonParentIsNew      = "not created yet: a process group that it may inherit from gets its own policy first. Run again"
)

// policyToCopyFrom returns the policy whose members a new one must start with. In
// NiFi a new policy replaces the one that was inherited, so without those copies a
// grant to one user would revoke everyone else's.
//
// It returns nil if nothing is inherited, if the spec wants the policy exclusive, or
// if it is additive, the kind to which NiFi itself adds the members above. Where the
// answer cannot be known yet, it gives the reason to defer the policy.
func (pp *policyPlanner) policyToCopyFrom(key access.PolicyKey, w *wantedPolicy) (source *access.Policy, deferReason string) {
	switch _, parentStatus := pp.Parent(key); {
	case parentStatus == access.NotInFlow:
		return nil, access.ReasonNotInFlow
	case w.exclusive && pp.Flow == nil && pp.hasUnresolvedGrantOn(kindOfPolicy(key)):
		return nil, reasonUnresolvedGrant
	case w.exclusive || key.Resource.Additive():
		return nil, ""
	case parentStatus != access.ParentUnknown:
		return pp.inherited(key), ""
	case pp.IsLive():
		return pp.policyToCopyForComponent(key)
	case pp.isAloneOnChain(key):
		return nil, ""
	}
	return nil, reasonAncestorsUnknown
}

// policyToCopyForComponent relies on NiFi to name the nearest stored policy, since
// a live cluster does not show which group holds a component.
func (pp *policyPlanner) policyToCopyForComponent(key access.PolicyKey) (source *access.Policy, deferReason string) {
	nearest, inherits := pp.InheritsFrom[key]
	controllerResource, _ := key.Resource.Parent("") // for a service that is in no group
	onController := pp.ByKey[access.PolicyKey{Resource: controllerResource, Action: key.Action}]
	switch {
	case pp.chainsWithNewPolicy[key.InheritanceChain()], onController != nil && onController.Created:
		pp.PlanAgain = true
		return nil, reasonParentIsNew
	case inherits:
		return pp.atOrAbove(nearest), ""
	}
	return nil, ""
}

// A chain is all policies that could inherit from each other, such as those to
// read /data. isAloneOnChain reports whether no other process group has or will
// have one on key's chain, so that key has nothing to inherit wherever it lies.
func (pp *policyPlanner) isAloneOnChain(key access.PolicyKey) bool {
	chain := key.InheritanceChain()
	related := func(other access.PolicyKey) bool {
		return other != key && access.OnProcessGroup(other.Resource) && other.InheritanceChain() == chain
	}
	if !access.OnProcessGroup(key.Resource) || slices.ContainsFunc(pp.Policies, func(p *access.Policy) bool { return related(p.PolicyKey) }) {
		return false
	}
	for other, w := range pp.wanted {
		if w.needsPolicy() && related(other) {
			return false
		}
	}
	return !pp.hasUnresolvedGrantOn(chain)
}

// hasUnresolvedGrantOn reports whether a grant on this chain of process groups did not resolve.
func (pp *policyPlanner) hasUnresolvedGrantOn(chain access.PolicyKey) bool {
	for r := range pp.unresolvedChains {
		if r.chain == chain {
			return true
		}
	}
	return false
}

// inherited returns the planned policy that key would fall back to, with all its members known.
func (pp *policyPlanner) inherited(key access.PolicyKey) *access.Policy {
	parent, parentStatus := pp.Parent(key)
	if parentStatus != access.HasParent {
		return nil
	}
	// Asking for a missing policy also tells which one it inherits. Asking for a stored one does not.
	if own := pp.ByKey[key]; own != nil && !own.Created && pp.RequestPolicy(parent) {
		return nil
	}
	above := pp.atOrAbove(parent)
	if above != nil && above.Unread && pp.RequestPolicy(above.PolicyKey) {
		return nil
	}
	return above
}

// atOrAbove returns the nearest planned policy from start upwards, or nil. It
// remembers the answer for each key on the way, which keeps deep flows linear.
func (pp *policyPlanner) atOrAbove(start access.PolicyKey) (nearest *access.Policy) {
	var passed []access.PolicyKey
	for key := range access.SelfAndAncestors(start, pp.Parent) {
		if nearest = pp.planPolicy(key); nearest != nil {
			break
		}
		var known bool
		if nearest, known = pp.nearest[key]; known {
			break
		}
		passed = append(passed, key)
	}
	for _, key := range passed {
		pp.nearest[key] = nearest
	}
	return nearest
}
