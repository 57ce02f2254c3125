package planner

import (
	"slices"

	"github.com/nifikit/nifikit/authorizer/internal/access"
)

// This file has what bindings and owned paths share. A stored policy follows its
// parent if it holds everyone in it. One that is narrower was restricted on purpose.

// collectSubtrees adds the stored policies that bindings and owned paths may
// reach, and asks where those on components lie.
func (pp *policyPlanner) collectSubtrees(spec *Input) {
	boundChains := map[access.PolicyKey]bool{}
	for key, w := range pp.wanted {
		if len(w.bound) > 0 {
			boundChains[key.InheritanceChain()] = true
			pp.requestUnreached(key, w)
		}
	}
	pp.hasBindings = len(boundChains) > 0
	owned := pp.findOwnedGroups(spec.Owns.Paths)
	if len(boundChains)+len(owned) == 0 {
		return
	}
	if pp.HasHiddenPolicies {
		pp.block("bindings and owns", "some policies are hidden, and were left as they are: the caller needs read on /policies")
	}
	for _, p := range pp.Policies {
		pp.wantedAt(p.PolicyKey)
	}
	for key, w := range pp.wanted {
		if len(owned) == 0 && !pp.IsLive() {
			break
		}
		mayBeReached := len(owned) > 0 || boundChains[key.InheritanceChain()]
		if mayBeReached && key.IsMeaningful() && !pp.RequestGroupOf(key) {
			w.owned = owned[pp.GroupOf(key.Resource)]
		}
	}
}

// requestPoliciesIn asks for the policies like this one on all process groups of
// a subtree. NiFi answers for a group with the nearest policy at or above it, so
// only leaves are asked, and then the parents of the groups that have one.
func (pp *policyPlanner) requestPoliciesIn(top *access.ProcessGroup, like access.PolicyKey) {
	if !pp.IsLive() {
		return
	}
	unseen := map[*access.ProcessGroup]bool{}
	for group := range top.Subtree {
		unseen[group] = true
	}
	for group := range top.Subtree {
		if !group.IsLeaf() {
			continue
		}
		for unseen[group] {
			delete(unseen, group)
			key := access.PolicyKey{Resource: like.Resource.WithComponentID(group.Resource().ComponentID()), Action: like.Action}
			if pp.RequestProbe(key) {
				break
			}
			if nearest, inherits := pp.InheritsFrom[key]; inherits {
				group = pp.Flow.Group(nearest.Resource)
			} else if pp.ByKey[key] != nil {
				group = group.Parent
			}
		}
	}
}

// listedAbove returns the planned policy that key overrides, or nil. Unlike
// inherited it reads nothing, so the policy may be known only from the tenants' lists.
func (pp *policyPlanner) listedAbove(key access.PolicyKey) *access.Policy {
	if parent, found := pp.Parent(key); found == access.HasParent && !key.Resource.Additive() {
		return pp.atOrAbove(parent)
	}
	return nil
}

// storedAbove returns the stored policy that key overrides, or nil. It passes
// over those under remove.policies, so that opening one opens nothing below it.
func (pp *policyPlanner) storedAbove(key access.PolicyKey) *access.Policy {
	for above := range access.SelfAndAncestors(key, pp.Parent) {
		p, w := pp.ByKey[above], pp.wanted[above]
		isRemoved := w != nil && w.remove
		if above != key && p != nil && !p.Created && !isRemoved {
			return p
		}
	}
	return nil
}

// isNarrower reports whether a stored policy leaves out a stored member of its
// parent, other than the excused ones. The nodes do not count on /data, where
// only a mistake leaves them out.
func (pp *policyPlanner) isNarrower(p *access.Policy, excused []*access.Tenant) bool {
	parent := pp.storedAbove(p.PolicyKey)
	if parent == nil || p.Created {
		return false
	}
	leftOut := func(t *access.Tenant) bool { return pp.leavesOut(p, t) && !slices.Contains(excused, t) }
	if isSeenToLeaveOut(p, parent, leftOut) {
		return true
	}
	// The tenants' lists prove no more than that.
	pp.RequestPolicy(p.PolicyKey)
	pp.RequestPolicy(parent.PolicyKey)
	return slices.ContainsFunc(parent.Members.Stored, leftOut)
}

// isSeenToLeaveOut needs no request: it holds even if p is known only from the tenants' lists.
func isSeenToLeaveOut(p, parent *access.Policy, leftOut func(*access.Tenant) bool) bool {
	return slices.ContainsFunc(parent.Members.Stored, func(t *access.Tenant) bool { return !p.MayHave(t) && leftOut(t) })
}

// leavesOut reports whether t is neither in a stored policy, nor for good in one of its groups.
func (pp *policyPlanner) leavesOut(p *access.Policy, t *access.Tenant) bool {
	if p.Members.IsStored(t) || pp.isNode(t) && p.IsData() {
		return false
	}
	return t.IsGroup || !slices.ContainsFunc(p.Members.Stored, func(g *access.Tenant) bool {
		return g.IsGroup && !g.Deleted && g.Members.IsStored(t) && g.Members.IsPlanned(t)
	})
}

// keepsThroughGroup reports whether an unread policy reaches a user through a
// group, as it will after the plan. Whether it also lists the user then changes
// nobody's access, and is not worth a request.
func (pp *policyPlanner) keepsThroughGroup(p *access.Policy, user *access.Tenant) bool {
	if !p.PossibleMembers.IsStored(user) {
		return false
	}
	if pp.leavers == nil {
		pp.leavers = map[*access.Tenant]bool{}
		for _, group := range pp.Groups.All {
			for _, member := range group.Members.Stored {
				if group.Deleted || !group.Members.IsPlanned(member) {
					pp.leavers[member] = true
				}
			}
		}
	}
	return !pp.leavers[user]
}
