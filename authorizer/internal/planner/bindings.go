package planner

import (
	"slices"

	"github.com/nifikit/nifikit/authorizer/internal/access"
	"github.com/nifikit/nifikit/nifi"
)

// wantSources gives read on all that a context takes parameters from, without
// which NiFi refuses to show the context itself.
func (pp *policyPlanner) wantSources(context access.PolicyKey, held HeldGrant, holders []*access.Tenant) {
	sources, complete := pp.Contexts.Of(context.Resource)
	for _, source := range sources {
		if !pp.IsMissing(source) { // NiFi passes over a provider that is gone
			pp.wantedAt(access.PolicyKey{Resource: source, Action: nifi.Read}).add(holders, held.Origin)
		}
	}
	if !complete {
		pp.PlanAgain = true
		pp.markUnresolved(held.Key(), holders)
		pp.deferWork(pp.Flow.Describe(context), "the contexts that it inherits from are hidden, and its readers need them too: the caller needs read on all of them%s", access.Cite(held.Origin))
	}
}

// givesData reports whether a binding gives access to FlowFiles, which the nodes then need too.
func (g *HeldGrant) givesData() bool {
	key := g.Key()
	key.Resource = key.Resource.WithComponentID("any")
	return g.BoundTo != nil && key.IsData()
}

// findNodes works out whom a binding must give /data beside its holder. That is
// nobody if the spec declares the nodes, since their role joins every such
// policy. Otherwise it is the holders of /proxy.
func (pp *policyPlanner) findNodes() (known bool) {
	if len(pp.nodeTenants) > 0 {
		return true
	}
	if proxy := pp.planPolicy(access.WriteProxy); proxy != nil {
		holders := slices.Collect(proxy.Members.Planned)
		for _, t := range holders {
			inGroup := slices.ContainsFunc(holders, func(g *access.Tenant) bool { return g.IsGroup && g.Members.IsPlanned(t) })
			if pp.MayExist(t) && !inGroup {
				pp.proxies = append(pp.proxies, t)
			}
		}
	}
	return len(pp.proxies) > 0 || pp.RequestTopic(access.AskNodes) || pp.Standalone
}

// wantData adds the grants of bindings on /data, or blocks them if the nodes are not known.
func (pp *policyPlanner) wantData(grants []HeldGrant) {
	if len(grants) == 0 {
		return
	}
	nodesKnown := pp.findNodes()
	for _, held := range grants {
		if _, err := pp.resolveHeld(held); nodesKnown || err != nil {
			pp.wantGrant(held, pp.proxies...)
			continue
		}
		pp.markUnresolved(held.Key(), pp.holdersOf(held))
		pp.block("the binding to "+held.BoundTo.describe(), "its grants on /data need the nodes too, and nothing tells who they are: give each node the role node%s", access.Cite(held.Origin))
	}
}

func (pp *policyPlanner) isNode(t *access.Tenant) bool {
	return slices.Contains(pp.nodeTenants, t) || slices.Contains(pp.proxies, t)
}

// passDown gives a policy the members that bindings put into the one above it,
// if it follows that one. They then go on to the policies below.
func (pp *policyPlanner) passDown(p *access.Policy, w *wantedPolicy) {
	above := pp.listedAbove(p.PolicyKey)
	if above == nil || len(pp.wanted[above.PolicyKey].bound) == 0 {
		return
	}
	passed := slices.DeleteFunc(slices.Clone(pp.wanted[above.PolicyKey].bound), func(t *access.Tenant) bool { return slices.Contains(w.revoke, t) })
	granted := access.MemberList{Stored: pp.granteesOf(p.PolicyKey)}
	if w.exclusive {
		pp.warnOfRestricted(p, slices.DeleteFunc(passed, granted.IsStored), "it is exclusive", "grant it there too, if that is meant")
		return
	}
	missing := slices.DeleteFunc(slices.Clone(passed), func(t *access.Tenant) bool {
		mayHaveDirectly := above.MayHave(t) && pp.keepsThroughGroup(p, t)
		return p.Members.IsPlanned(t) || granted.IsStored(t) || mayHaveDirectly
	})
	if len(missing) > 0 && pp.isNarrower(p, nil) && pp.staysNarrower(p, above) {
		p.Restricted = true
		pp.warnOfRestricted(p, slices.DeleteFunc(missing, p.WillHold), "it is narrower than the policy above it", "grant it there too, or name the policy under remove.policies")
		return
	}
	w.passed = passed
	w.bound = append(w.bound, passed...)
	w.lacksPassed = len(missing) > 0
}

// staysNarrower reports whether p will still shut out someone in the policy above.
// If not, it is a follower to the next run, and so to this one.
func (pp *policyPlanner) staysNarrower(p, above *access.Policy) bool {
	granted, revoked := access.MemberList{Stored: pp.granteesOf(p.PolicyKey)}, pp.wanted[p.PolicyKey].revoke
	groupsThatStay := slices.DeleteFunc(slices.Concat(p.Members.Stored, granted.Stored), func(g *access.Tenant) bool {
		isPruned := g.ExactGrants && !granted.IsStored(g) && !above.Members.IsPlanned(g)
		return !g.IsGroup || g.Deleted || isPruned || slices.Contains(revoked, g)
	})
	for t := range above.Members.Planned {
		joinsGroup := slices.ContainsFunc(groupsThatStay, func(g *access.Tenant) bool { return g.Members.IsPlanned(t) })
		if pp.leavesOut(p, t) && !granted.IsStored(t) && !joinsGroup {
			return true
		}
	}
	return false
}

func (pp *policyPlanner) warnOfRestricted(p *access.Policy, missing []*access.Tenant, why, fix string) {
	var names []string
	for _, t := range missing {
		if !pp.isNode(t) {
			names = append(names, t.String())
		}
	}
	if slices.Sort(names); len(names) > 0 {
		pp.warn(pp.DescribeRestricted(p.PolicyKey), "left alone, since %s. Bindings above do not reach it for %s: %s", why, access.Abridge(slices.Compact(names)), fix)
	}
}

// warnOfOperatorsInRestricted points out that restricting who may change a process
// group does not restrict who may start and stop it. /operation is inherited apart.
func (pp *policyPlanner) warnOfOperatorsInRestricted() {
	for _, p := range pp.Policies {
		w, operation := pp.wanted[p.PolicyKey], access.PolicyKey{Resource: p.Resource.Operation(), Action: nifi.Write}
		isWriteOnGroup := p.Action == nifi.Write && p.Resource == nifi.ProcessGroup(p.Resource.ComponentID())
		if !pp.hasBindings || !isWriteOnGroup || w == nil || p.Deleted || pp.ByKey[operation] != nil {
			continue
		}
		inherited, parent := pp.listedAbove(operation), pp.storedAbove(p.PolicyKey)
		shutOut := func(t *access.Tenant) bool { return pp.leavesOut(p, t) && !p.WillHold(t) }
		isRestricted := w.exclusive || (parent != nil && !p.Created && isSeenToLeaveOut(p, parent, shutOut))
		if inherited == nil || !isRestricted {
			continue
		}
		var names []string
		for _, t := range pp.wanted[inherited.PolicyKey].bound {
			if !p.WillHold(t) {
				names = append(names, t.String())
			}
		}
		if slices.Sort(names); len(names) > 0 {
			pp.warn(pp.DescribeRestricted(p.PolicyKey), "it is restricted, but a binding above still lets %s start and stop what is in it: to end that, list its /operation under exclusive",
				access.Abridge(slices.Compact(names)))
		}
	}
}

// requestUnreached asks for the policies that a binding's new members may have
// to join. A live cluster lists none that has no members.
func (pp *policyPlanner) requestUnreached(key access.PolicyKey, w *wantedPolicy) {
	stored := pp.ByKey[key]
	isNew := func(t *access.Tenant) bool { return stored == nil || !stored.MayHave(t) }
	if top := pp.Flow.Group(key.Resource); top != nil && !key.Resource.Additive() && slices.ContainsFunc(w.bound, isNew) {
		pp.requestPoliciesIn(top, key)
	}
}
