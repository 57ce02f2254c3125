package authorizer

import (
	"iter"
	"slices"

	"github.com/nifikit/nifikit/nifi"
)

// warnOfBlanks points out lists that a template may have left empty, where the
// empty list means more than a filled one. A list that is left out is nil.
func (pp *policyPlanner) warnOfBlanks(spec *plannerInput) {
	checkPath := func(g grantRef) {
		if isBlank(g.Path) && onProcessGroup(g.Resource) {
			g.Action = normalizeAction(g.Action)
			pp.warn(g.describe(), "its path is blank, so it means this process group itself and all that inherits from it: fill in the path, or leave it out")
		}
	}
	for _, held := range spec.grants {
		checkPath(held.grant)
	}
	for d := range spec.declarations {
		if t := pp.find(d.tenantName); d.exactGrants && d.hasBlankGrants && pp.losesGrants(t) {
			pp.warn(t.String(), "it loses grants, because it says exactGrants and its grants or roles are blank: fill them in, or leave them out")
		}
	}
	for _, grant := range spec.exclusive {
		checkPath(grant)
	}
	for _, revocation := range spec.remove.grants {
		checkPath(revocation.grant)
	}
}

// isBlank reports whether a list was given, but empty.
func isBlank[T any](list []T) bool { return list != nil && len(list) == 0 }

func (pp *policyPlanner) losesGrants(t *tenant) bool {
	return t != nil && slices.ContainsFunc(pp.policies, func(p *policy) bool { return p.members.marks[t] == markRemoved })
}

// warnOfRemainingCopies names the policies below a revoked one that still hold the tenant.
func (pp *policyPlanner) warnOfRemainingCopies() {
	revoked := map[*tenant]map[policyKey]bool{}
	for _, p := range pp.policies {
		for t, m := range p.members.marks {
			if m == markRemoved && p.members.isStored(t) {
				if revoked[t] == nil {
					revoked[t] = map[policyKey]bool{}
				}
				revoked[t][p.policyKey] = true
			}
		}
	}
	if len(revoked) == 0 {
		return
	}
	for _, p := range pp.policies {
		for _, t := range slices.Concat(p.members.stored, p.possibleMembers.stored) {
			if revoked[t] != nil && !p.members.isInSpec(t) {
				pp.warnIfCopy(p, t, revoked[t])
			}
		}
	}
}

func (pp *policyPlanner) warnIfCopy(p *policy, t *tenant, revoked map[policyKey]bool) {
	for key := range pp.overridden(p.policyKey) {
		if revoked[key] && !pp.requestPolicy(p.policyKey) && p.members.isPlanned(t) {
			pp.warn(t.String(), "it loses %s, but keeps its own place in %s", pp.flow.describe(key), pp.flow.describe(p.policyKey))
		}
	}
}

// overridden yields the keys that a policy is known to replace, nearest first.
func (pp *policyPlanner) overridden(own policyKey) iter.Seq[policyKey] {
	return func(yield func(policyKey) bool) {
		if own.resource.Additive() {
			return
		}
		for key := range selfAndAncestors(own, pp.parentOrRoot) {
			if key != own && !yield(key) {
				return
			}
		}
	}
}

// parentOrRoot places a component whose group cannot be seen below the root, where it is at least.
func (pp *policyPlanner) parentOrRoot(key policyKey) (policyKey, parentStatus) {
	parent, found := pp.parent(key)
	if found == parentUnknown && !onProcessGroup(key.resource) && !pp.requestTopic(askRoot) && pp.flow != nil {
		return key.onGroup(pp.flow.rootID()), hasParent
	}
	return parent, found
}

// warnOfUnreachedOverrides points out new grants that stop at a stored policy
// below. Had the grant come first, that policy would have copied it, so two
// specs give different access in different orders.
func (pp *policyPlanner) warnOfUnreachedOverrides() {
	granted := pp.newInheritableGrants()
	if len(granted) == 0 || pp.requestTopic(askAllTenants) {
		return
	}
	type grant struct {
		key policyKey
		to  *tenant
	}
	stoppedAt := map[grant][]string{}
	for _, p := range pp.policies {
		if w := pp.wanted[p.policyKey]; p.created || w != nil && w.exclusive || !p.isMeaningful() {
			continue
		}
		for key := range pp.overridden(p.policyKey) {
			unreached := func(t *tenant) bool { return p.members.marks[t] == unmarked && !p.mayHave(t) && !p.willHold(t) }
			if i := slices.IndexFunc(granted[key], unreached); i >= 0 {
				first := grant{key, granted[key][i]}
				stoppedAt[first] = append(stoppedAt[first], pp.flow.describe(p.policyKey))
			}
			if above := pp.byKey[key]; above != nil && !above.created {
				break
			}
		}
	}
	for g, overrides := range stoppedAt {
		pp.warn(g.to.String(), "it gets %s, but not %s: a policy that overrides copies its members only when it is created, so grant it there too, or list it under exclusive",
			pp.flow.describe(g.key), abridge(overrides))
	}
}

// newInheritableGrants returns whom the spec adds to policies that others may override.
func (pp *policyPlanner) newInheritableGrants() map[policyKey][]*tenant {
	granted := map[policyKey][]*tenant{}
	for _, p := range pp.policies {
		hasChildren := onProcessGroup(p.resource) || p.resource == nifi.ResourceController || p.resource == nifi.ResourceParameterContexts
		if !hasChildren || p.resource.Additive() {
			continue
		}
		joining, _ := p.members.changes()
		for _, t := range joining {
			// The role node joins the /data policies below by itself, and needs nothing below /controller.
			if p.members.isInSpec(t) && !slices.Contains(pp.nodeTenants, t) {
				granted[p.policyKey] = append(granted[p.policyKey], t)
			}
		}
	}
	return granted
}

// warnOfInheritedGrants points out revocations that find no policy to take
// effect in, while the tenant inherits the permission.
func (pp *policyPlanner) warnOfInheritedGrants() {
	for key, w := range pp.wanted {
		if len(w.revoke) == 0 || pp.byKey[key] != nil {
			continue
		}
		above := pp.inherited(key)
		for _, t := range w.revoke {
			if above != nil && above.members.isPlanned(t) && !pp.requestPolicy(key) {
				pp.warn(t.String(), "it still inherits %s from %s: revoke that, or make the first exclusive", pp.flow.describe(key), pp.flow.describe(above.policyKey))
			}
		}
	}
}

// warnOfExcludedNodes points out the data policies that change and leave out a
// node. NiFi checks every node that passes a request on, so they grant nothing.
func (pp *policyPlanner) warnOfExcludedNodes() {
	changed := slices.DeleteFunc(slices.Clone(pp.policies), func(p *policy) bool {
		if len(p.members.marks) == 0 || !p.isData() {
			return true
		}
		joining, leaving := p.members.changes()
		return len(joining)+len(leaving) == 0
	})
	if len(changed) == 0 || pp.requestProbe(writeProxy) || pp.byKey[writeProxy] == nil {
		return
	}
	for _, p := range changed {
		if missing := pp.proxiesOutside(p); len(missing) > 0 && !pp.requestTopic(askAllTenants) {
			pp.warn(pp.flow.describe(p.policyKey), "it leaves out %s, with /proxy: give each node the role node, or NiFi refuses to show this data to anyone", abridge(missing))
		}
	}
}

// proxiesOutside describes the holders of /proxy that p will not hold. A group
// stands for its members where they are known.
func (pp *policyPlanner) proxiesOutside(p *policy) (missing []string) {
	for holder := range pp.byKey[writeProxy].members.planned {
		candidates := []*tenant{holder}
		if holder.isGroup && !p.members.isPlanned(holder) {
			if members := slices.Collect(holder.members.planned); len(members) > 0 {
				candidates = members
			}
		}
		for _, t := range candidates {
			if pp.mayExist(t) && !p.willHold(t) {
				missing = append(missing, t.String())
			}
		}
	}
	slices.Sort(missing)
	return slices.Compact(missing)
}
