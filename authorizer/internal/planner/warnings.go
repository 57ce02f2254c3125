package planner

import (
	"iter"
	"slices"

	"github.com/nifikit/nifikit/authorizer/internal/access"
	"github.com/nifikit/nifikit/nifi"
)

// warnOfBlanks points out lists that a template may have left empty, where the
// empty list means more than a filled one. A list that is left out is nil.
func (pp *policyPlanner) warnOfBlanks(spec *Input) {
	checkPath := func(g access.Grant) {
		if IsBlank(g.Path) && access.OnProcessGroup(g.Resource) {
			g.Action = access.NormalizeAction(g.Action)
			pp.warn(g.Describe(), "its path is blank, so it means this process group itself and all that inherits from it: fill in the path, or leave it out")
		}
	}
	for _, held := range spec.Grants {
		checkPath(held.Grant)
	}
	for d := range spec.declarations {
		if t := pp.Find(d.TenantName); d.ExactGrants && d.HasBlankGrants && pp.losesGrants(t) {
			pp.warn(t.String(), "it loses grants, because it says exactGrants and its grants or roles are blank: fill them in, or leave them out")
		}
	}
	for _, target := range slices.Concat(spec.Exclusive, spec.Remove.Policies) {
		checkPath(target.Grant)
	}
	for _, revocation := range spec.Remove.Grants {
		checkPath(revocation.Grant)
	}
}

// IsBlank reports whether a list was given, but empty.
func IsBlank[T any](list []T) bool { return list != nil && len(list) == 0 }

func (pp *policyPlanner) losesGrants(t *access.Tenant) bool {
	return t != nil && slices.ContainsFunc(pp.Policies, func(p *access.Policy) bool { return p.Members.Marks[t] == access.MarkRemoved })
}

// warnOfRemainingCopies names the policies below a revoked one that still hold the tenant.
func (pp *policyPlanner) warnOfRemainingCopies() {
	revoked := map[*access.Tenant]map[access.PolicyKey]bool{}
	for _, p := range pp.Policies {
		for t, m := range p.Members.Marks {
			if m == access.MarkRemoved && p.Members.IsStored(t) {
				if revoked[t] == nil {
					revoked[t] = map[access.PolicyKey]bool{}
				}
				revoked[t][p.PolicyKey] = true
			}
		}
	}
	if len(revoked) == 0 {
		return
	}
	for _, p := range pp.Policies {
		for _, t := range slices.Concat(p.Members.Stored, p.PossibleMembers.Stored) {
			isMeant := p.Members.IsInSpec(t) || p.Members.Marks[t] == access.MarkInherited
			if revoked[t] != nil && !isMeant && !p.Deleted {
				pp.warnIfCopy(p, t, revoked[t])
			}
		}
	}
}

func (pp *policyPlanner) warnIfCopy(p *access.Policy, t *access.Tenant, revoked map[access.PolicyKey]bool) {
	for key := range pp.overridden(p.PolicyKey) {
		if revoked[key] && !pp.RequestPolicy(p.PolicyKey) && p.Members.IsPlanned(t) {
			pp.warn(t.String(), "%s is revoked, but the overriding policy to %s still grants access: revoke that too", pp.Flow.Describe(key), pp.Flow.Describe(p.PolicyKey))
		}
	}
}

// overridden yields the keys that a policy is known to replace, nearest first.
func (pp *policyPlanner) overridden(own access.PolicyKey) iter.Seq[access.PolicyKey] {
	return func(yield func(access.PolicyKey) bool) {
		if own.Resource.Additive() {
			return
		}
		for key := range access.SelfAndAncestors(own, pp.parentOrRoot) {
			if key != own && !yield(key) {
				return
			}
		}
	}
}

// parentOrRoot is Parent, but goes straight to the root from a component whose group cannot be seen.
func (pp *policyPlanner) parentOrRoot(key access.PolicyKey) (access.PolicyKey, access.ParentStatus) {
	parent, found := pp.Parent(key)
	if found == access.ParentUnknown && !access.OnProcessGroup(key.Resource) && !pp.RequestTopic(access.AskRoot) && pp.Flow != nil {
		return key.OnGroup(pp.Flow.RootID()), access.HasParent
	}
	return parent, found
}

// warnOfUnreachedOverrides points out new grants that stop at a stored policy
// below. Had the grant come first, that policy would have copied it, so two
// specs give different access in different orders.
func (pp *policyPlanner) warnOfUnreachedOverrides() {
	granted := pp.newInheritableGrants()
	if len(granted) == 0 || pp.RequestTopic(access.AskAllTenants) {
		return
	}
	type grant struct {
		key access.PolicyKey
		to  *access.Tenant
	}
	stoppedAt := map[grant][]string{}
	for _, p := range pp.Policies {
		w := pp.wanted[p.PolicyKey]
		exclusive := w != nil && w.exclusive
		if p.Created || p.Deleted || p.Restricted || exclusive || !p.IsMeaningful() {
			continue
		}
		for key := range pp.overridden(p.PolicyKey) {
			unreached := func(t *access.Tenant) bool {
				return p.Members.Marks[t] == access.Unmarked && !p.MayHave(t) && !p.WillHold(t)
			}
			if i := slices.IndexFunc(granted[key], unreached); i >= 0 {
				first := grant{key, granted[key][i]}
				stoppedAt[first] = append(stoppedAt[first], pp.Flow.Describe(p.PolicyKey))
			}
			if above := pp.ByKey[key]; above != nil && !above.Created {
				break
			}
		}
	}
	for g, overrides := range stoppedAt {
		pp.warn(g.to.String(), "it gets %s, but not %s: an overriding policy does not inherit new grants. Grant it there too, or list that policy under exclusive",
			pp.Flow.Describe(g.key), access.Abridge(overrides))
	}
}

// newInheritableGrants returns whom the spec adds to policies that others may override.
func (pp *policyPlanner) newInheritableGrants() map[access.PolicyKey][]*access.Tenant {
	granted := map[access.PolicyKey][]*access.Tenant{}
	for _, p := range pp.Policies {
		hasChildren := access.OnProcessGroup(p.Resource) || p.Resource == nifi.ResourceController || p.Resource == nifi.ResourceParameterContexts
		if !hasChildren || p.Resource.Additive() {
			continue
		}
		joining, _ := p.Members.Changes()
		for _, t := range joining {
			// The role node joins the /data policies below by itself, and needs nothing below /controller.
			if p.Members.IsInSpec(t) && !slices.Contains(pp.nodeTenants, t) {
				granted[p.PolicyKey] = append(granted[p.PolicyKey], t)
			}
		}
	}
	return granted
}

// warnOfInheritedGrants points out revocations that find no policy to take
// effect in, while the tenant inherits the permission.
func (pp *policyPlanner) warnOfInheritedGrants() {
	for key, w := range pp.wanted {
		if len(w.revoke) == 0 || pp.ByKey[key] != nil {
			continue
		}
		above := pp.inherited(key)
		for _, t := range w.revoke {
			if above != nil && above.Members.IsPlanned(t) && !pp.RequestPolicy(key) {
				pp.warn(t.String(), "nothing was revoked: %[1]s is inherited from %[2]s. Revoke %[2]s, or list %[1]s under exclusive", pp.Flow.Describe(key), pp.Flow.Describe(above.PolicyKey))
			}
		}
	}
}

// warnOfExcludedNodes points out the data policies that change and leave out a
// node. NiFi checks every node that passes a request on, so they grant nothing.
func (pp *policyPlanner) warnOfExcludedNodes() {
	changed := slices.DeleteFunc(slices.Clone(pp.Policies), func(p *access.Policy) bool {
		if len(p.Members.Marks) == 0 || p.Deleted || !p.IsData() {
			return true
		}
		joining, leaving := p.Members.Changes()
		return len(joining)+len(leaving) == 0
	})
	if len(changed) == 0 || pp.RequestProbe(access.WriteProxy) || pp.ByKey[access.WriteProxy] == nil {
		return
	}
	for _, p := range changed {
		if missing := pp.proxiesOutside(p); len(missing) > 0 && !pp.RequestTopic(access.AskAllTenants) {
			pp.warn(pp.Flow.Describe(p.PolicyKey), "it leaves out %s, with /proxy: give each node the role node, or NiFi refuses to show this data to anyone", access.Abridge(missing))
		}
	}
}

// proxiesOutside describes the holders of /proxy that p will not hold. A group
// stands for its members where they are known.
func (pp *policyPlanner) proxiesOutside(p *access.Policy) (missing []string) {
	for holder := range pp.ByKey[access.WriteProxy].Members.Planned {
		candidates := []*access.Tenant{holder}
		if holder.IsGroup && !p.Members.IsPlanned(holder) {
			if members := slices.Collect(holder.Members.Planned); len(members) > 0 {
				candidates = members
			}
		}
		for _, t := range candidates {
			if pp.MayExist(t) && !p.WillHold(t) {
				missing = append(missing, t.String())
			}
		}
	}
	slices.Sort(missing)
	return slices.Compact(missing)
}
