package access

import (
	"slices"

	"github.com/nifikit/nifikit/nifi"
)

// Effects returns the [Difference] that the plan makes, and what that may miss
// or overstate. Of a live cluster it asks for what lies around the changes, and
// the result does not depend on how much more has been read.
func (in *Inquiry) Effects() (effects []Effect, gaps []string) {
	if in.IsLive() && in.requestAroundChanges() {
		return nil, nil
	}
	before, after := in.storedRecord(), in.plannedRecord()
	if in.IsLive() {
		overlooked := func(p PolicyRecord) bool { return in.mayOverlook(in.ByKey[p.Key()]) }
		before.Policies, after.Policies = slices.DeleteFunc(before.Policies, overlooked), slices.DeleteFunc(after.Policies, overlooked)
	}
	effects = Difference(in.about(before), in.about(after))
	gaps = in.AccessGaps()
	if in.IsLive() && slices.ContainsFunc(effects, func(e Effect) bool { return OnProcessGroup(e.Key.Resource) && !e.Key.Resource.Additive() }) {
		gaps = append(gaps, "an effect on a process group does not reach a component in it whose own policy has no members, and such policies were not looked for")
	}
	return effects, gaps
}

// AccessGaps says, for people, why effective access may not be as the policies that were read suggest.
func (in *Inquiry) AccessGaps() (gaps []string) {
	gaps = append(gaps, in.LeftOut...)
	if in.Start.HTTPOnly {
		gaps = append(gaps, ProblemHTTPOnly)
	}
	if in.HasHiddenPolicies {
		gaps = append(gaps, GapHiddenPolicies)
	}
	if len(in.ExternalProviders) > 0 {
		gaps = append(gaps, "files do not show the users and groups of another provider, such as LDAP, nor who is in those groups: ask the live cluster")
	}
	unplaced := func(p *Policy) bool {
		_, found := in.storedParent(p.PolicyKey)
		return found == ParentUnknown
	}
	if slices.ContainsFunc(in.Policies, unplaced) {
		gaps = append(gaps, "inheritance is not followed where the flow is not known: use a NiFi home that has started once, the live cluster or a new snapshot of either")
	}
	hasUnseenSources := func(p *Policy) bool {
		_, seen := in.Contexts[p.Resource]
		return !seen && in.Contexts != nil && p.Action == nifi.Read && isContext(p.Resource) && !in.IsMissing(p.Resource)
	}
	if slices.ContainsFunc(in.Policies, hasUnseenSources) {
		gaps = append(gaps, "read on a parameter context counts "+conditionSources)
	}
	return gaps
}

// mayOverlook reports whether p stays without members, and is not one that requestAroundChanges probes for.
func (in *Inquiry) mayOverlook(p *Policy) bool {
	isEmpty := !slices.ContainsFunc(p.Members.Stored, in.MayExist)
	return isEmpty && !p.changes() && !OnProcessGroup(p.Resource) && !bearsOnContexts(p.Resource)
}

func bearsOnContexts(r nifi.Resource) bool {
	return r == nifi.ResourceController || r == nifi.ResourceParameterContexts || isContext(r) || r == nifi.ParameterProvider(r.ComponentID())
}

func (p *Policy) changes() bool { return p.Created || p.Deleted || p.Members.changes() }

func (l *MemberList) changes() bool {
	joining, leaving := l.Changes()
	return len(joining)+len(leaving) > 0
}

// requestAroundChanges asks for each policy whose holders the plan may change.
// The lists of tenants show all other policies but those without members, so it
// probes for these on the process groups above and below.
func (in *Inquiry) requestAroundChanges() (pending bool) {
	in.RequestTopic(AskAllTenants)
	if in.RequestNames(); in.IsWaiting() {
		return true
	}
	changed, probed := in.changedTenants(), map[PolicyKey]bool{}
	for _, p := range in.Policies {
		_, found := in.storedParent(p.PolicyKey)
		concerned := p.changes() || slices.ContainsFunc(p.Members.Stored, func(t *Tenant) bool { return changed[t] })
		if p.Unread && (concerned || found == ParentUnknown) { // reading it tells its component's group
			in.RequestPolicy(p.PolicyKey)
		}
		if !concerned || !p.IsMeaningful() {
			continue
		}
		in.RequestVersion(p.Resource)
		in.probeAround(p.PolicyKey, probed)
		if other, ok := operationOf(p.PolicyKey); ok {
			in.probeAround(other, probed)
		} else if other, ok := writeThatOperates(p.PolicyKey); ok {
			in.probeAround(other, probed)
		}
	}
	return in.IsWaiting()
}

// changedTenants returns the tenants that let in other people after the plan than before.
func (in *Inquiry) changedTenants() map[*Tenant]bool {
	changed := map[*Tenant]bool{}
	for t := range in.Tenants { // users come first
		changed[t] = t.Deleted || t.IsRenamed()
		if t.IsGroup && !changed[t] {
			changed[t] = t.Members.changes() || slices.ContainsFunc(t.Members.Stored, func(member *Tenant) bool { return changed[member] })
		}
	}
	return changed
}

// probeAround notes in probed the keys below which it has been.
func (in *Inquiry) probeAround(key PolicyKey, probed map[PolicyKey]bool) {
	if key.Resource.Additive() { // without members, such a policy changes nothing
		return
	}
	probe := func(key PolicyKey) {
		if in.ByKey[key] == nil && (OnProcessGroup(key.Resource) || bearsOnContexts(key.Resource)) {
			in.RequestProbe(key)
		}
	}
	covered := false
	for above := range SelfAndAncestors(key, in.storedParent) {
		covered = covered || probed[above]
		probe(above)
	}
	if covered {
		return
	}
	probed[key] = true
	if OnProcessGroup(key.Resource) {
		for _, below := range in.inheritingKeys(key) {
			probe(below)
		}
	}
	if all := (PolicyKey{nifi.ResourceParameterContexts, key.Action}); bearsOnContexts(key.Resource) {
		probe(all)
		for resource := range in.Flow.Components {
			if bearsOnContexts(resource) {
				probe(PolicyKey{resource, key.Action})
			}
		}
	}
}
