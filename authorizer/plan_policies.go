package authorizer

import "slices"

// planEachPolicy turns every wish into planned members. Components come last,
// because on a live cluster they must know which groups get a policy.
func (pp *policyPlanner) planEachPolicy() {
	for key := range pp.wanted {
		if !key.resource.InGroup() || onProcessGroup(key.resource) {
			pp.planPolicy(key)
		}
	}
	for key := range pp.wanted {
		pp.planPolicy(key)
	}
}

// planPolicy plans one policy, once, and returns it if it will exist. A policy
// that depends on its parent settles the parent first.
func (pp *policyPlanner) planPolicy(key policyKey) *policy {
	w := pp.wanted[key]
	if w == nil || w.planned {
		return pp.byKey[key]
	}
	w.planned = true
	p := pp.byKey[key]
	if p == nil {
		p = pp.createPolicy(key, w)
	}
	if p == nil || p.unread && (pp.needsNoChange(p, w) || pp.requestPolicy(key)) {
		return p
	}
	for _, t := range pp.granteesOf(key) {
		// Nodes join any stored /data policy, so that their role is never left incomplete.
		if slices.Contains(pp.nodeTenants, t) || !pp.defersGrant(p, t) {
			p.members.add(t, markInSpec)
		}
	}
	for _, t := range w.revoke {
		p.members.remove(t)
	}
	if w.exclusive || pp.anyExact {
		pp.prune(p, w.exclusive)
	}
	if w.exclusive && key.resource.Additive() {
		pp.warn(pp.flow.describe(key), "it is exclusive, but NiFi adds the members of the policies above it")
	}
	return p
}

// needsNoChange reports whether the lists of tenants show that an unread policy needs no change.
func (pp *policyPlanner) needsNoChange(p *policy, w *wantedPolicy) bool {
	wanted := memberList{stored: pp.granteesOf(p.policyKey)}
	absent := func(t *tenant) bool { return !p.members.isStored(t) }
	mayBeRevoked := func(t *tenant) bool { return t.exactGrants && !wanted.isStored(t) }
	return !w.exclusive && !slices.ContainsFunc(wanted.stored, absent) && !slices.ContainsFunc(w.revoke, p.mayHave) &&
		!slices.ContainsFunc(p.members.stored, mayBeRevoked) && !slices.ContainsFunc(p.possibleMembers.stored, mayBeRevoked)
}

// createPolicy returns a new policy with its inherited members, or nil if none
// is needed or can be made yet.
func (pp *policyPlanner) createPolicy(key policyKey, w *wantedPolicy) *policy {
	if !w.needsPolicy() {
		if pp.hasHiddenPolicies {
			pp.requestPolicy(key)
		}
		return nil
	}
	if id, ignored := pp.ignoredPolicies[key]; ignored {
		pp.block(pp.flow.describe(key), "NiFi ignores this policy, because an earlier one has its id %q: give it an id of its own in the authorizations file", id)
		return nil
	}
	if pp.skipsCreation(key) || pp.requestPolicy(key) || pp.requestComponent(key) {
		return nil
	}
	source, whyNot := pp.sourceOfCopies(key, w)
	if whyNot != "" {
		pp.deferWork(pp.flow.describe(key), "%s", whyNot)
		return nil
	}
	p := pp.ensurePolicy(key, "")
	p.exclusive = w.exclusive
	if onProcessGroup(key.resource) {
		pp.chainsWithNewPolicy[key.inheritanceChain()] = true
	}
	if source != nil {
		for t := range source.members.planned {
			p.members.add(t, markInherited)
		}
	}
	return p
}

// ensurePolicy returns the policy with this key. If it must be created, it
// gets the preferred id where that is possible.
func (p *planner) ensurePolicy(key policyKey, preferredID string) *policy {
	if existing := p.byKey[key]; existing != nil {
		return existing
	}
	created := &policy{policyKey: key, created: true}
	if !p.isLive() {
		if preferredID == "" && p.derivePolicyID != nil {
			preferredID = p.derivePolicyID(key.resource, key.action)
		} else if preferredID == "" {
			preferredID = derivedPolicyID(key.resource, key.action)
		}
		if created.id = preferredID; p.policyIDs[preferredID] {
			created.id = freeID(key.String(), func(id string) bool { return p.policyIDs[id] })
		}
	}
	p.addPolicy(created)
	return created
}

const (
	reasonNotInFlow        = "its component is not in the flow"
	reasonAncestorsUnknown = "the groups above it are not known, and a policy of its own would shut out those who inherit: it needs a NiFi home that has started once, or a live cluster"
	reasonUnresolvedGrant  = "a deferred grant may mean this policy, which would shut its holder out until then"
	reasonParentIsNew      = "what it may inherit from is getting a policy first"
)

// sourceOfCopies returns the policy whose members a new one would cut off, or
// else what stands in the way of knowing that.
func (pp *policyPlanner) sourceOfCopies(key policyKey, w *wantedPolicy) (source *policy, whyNot string) {
	switch _, found := pp.parent(key); {
	case found == notInFlow:
		return nil, reasonNotInFlow
	case w.exclusive && pp.flow == nil && pp.hasUnresolvedGrantOn(key.inheritanceChain()):
		return nil, reasonUnresolvedGrant
	case w.exclusive || key.resource.Additive():
		return nil, ""
	case found != parentUnknown:
		return pp.inherited(key), ""
	case pp.isLive():
		return pp.sourceForComponent(key)
	case pp.isAloneOnChain(key):
		return nil, ""
	}
	return nil, reasonAncestorsUnknown
}

// sourceForComponent relies on NiFi to name the nearest stored policy, since
// a live cluster does not show which group holds a component.
func (pp *policyPlanner) sourceForComponent(key policyKey) (source *policy, whyNot string) {
	nearest, inherits := pp.inheritsFrom[key]
	outside, _ := key.resource.Parent("") // for a service that is in no group
	onController := pp.byKey[policyKey{outside, key.action}]
	switch {
	case pp.chainsWithNewPolicy[key.inheritanceChain()], onController != nil && onController.created:
		pp.planAgain = true
		return nil, reasonParentIsNew
	case inherits:
		return pp.planPolicy(nearest), ""
	}
	return nil, ""
}

// isAloneOnChain reports whether no other process group has or will have a
// policy of this kind, so that key has nothing to inherit wherever it lies.
func (pp *policyPlanner) isAloneOnChain(key policyKey) bool {
	chain := key.inheritanceChain()
	related := func(other policyKey) bool {
		return other != key && onProcessGroup(other.resource) && other.inheritanceChain() == chain
	}
	if !onProcessGroup(key.resource) || slices.ContainsFunc(pp.policies, func(p *policy) bool { return related(p.policyKey) }) {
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
func (pp *policyPlanner) hasUnresolvedGrantOn(chain policyKey) bool {
	for r := range pp.unresolvedChains {
		if r.chain == chain {
			return true
		}
	}
	return false
}

// inherited returns the planned policy that key would fall back to, with all its members known.
func (pp *policyPlanner) inherited(key policyKey) *policy {
	parent, found := pp.parent(key)
	if found != hasParent {
		return nil
	}
	// Asking for a missing policy also tells which one it inherits. Asking for a stored one does not.
	if own := pp.byKey[key]; own != nil && !own.created && pp.requestPolicy(parent) {
		return nil
	}
	above := pp.atOrAbove(parent)
	if above != nil && above.unread && pp.requestPolicy(above.policyKey) {
		return nil
	}
	return above
}

// atOrAbove returns the nearest planned policy from start upwards, or nil. It
// remembers the answer for each key on the way, which keeps deep flows linear.
func (pp *policyPlanner) atOrAbove(start policyKey) (nearest *policy) {
	var passed []policyKey
	for key := range selfAndAncestors(start, pp.parent) {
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

// prune removes the members that an exclusive policy or exactGrants rules out.
func (pp *policyPlanner) prune(p *policy, exclusive bool) {
	for _, t := range slices.Collect(p.members.planned) {
		switch {
		case p.members.isInSpec(t), !exclusive && !t.exactGrants:
		case !exclusive && pp.repeatsInherited(p, t):
		case pp.unresolvedChains[tenantChain{t, p.inheritanceChain()}]:
			pp.deferWork(pp.flow.describe(p.policyKey), "%s stays, since one of its deferred grants may mean this policy", t)
		case t.isDangling() && pp.hasUnavailableGrantees && !pp.isLive():
			pp.deferWork(pp.flow.describe(p.policyKey), "%s stays, since it may be a tenant whose id is not known", t)
		case !exclusive && pp.mayRepeatInherited(p, t):
			pp.deferWork(pp.flow.describe(p.policyKey), "%s stays, since the groups above are not known and this may be an inherited copy", t)
		default:
			p.members.remove(t)
		}
	}
}

// repeatsInherited reports whether t would have the permission anyway, were it not for p.
func (pp *policyPlanner) repeatsInherited(p *policy, t *tenant) bool {
	if p.resource.Additive() {
		return false
	}
	if p.members.marks[t] == markInherited {
		return true
	}
	above := pp.inherited(p.policyKey)
	return above != nil && above.members.isPlanned(t)
}

func (pp *policyPlanner) mayRepeatInherited(p *policy, t *tenant) bool {
	_, found := pp.parent(p.policyKey)
	return found == parentUnknown && !p.resource.Additive() && p.isMeaningful() && pp.exactGrantChains[tenantChain{t, p.inheritanceChain()}]
}
