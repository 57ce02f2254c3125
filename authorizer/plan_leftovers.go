package authorizer

import (
	"slices"
	"strings"
)

// noteIdleRemovals points out removals that find nobody of their name, where
// that may leave in place the access that they were meant to end.
func (p *planner) noteIdleRemovals(removals *Removals) {
	absent := map[string][]tenantName{}
	removals.mentions(func(name tenantName) {
		if p.find(name) == nil {
			folded := string(appendFolded(nil, name))
			absent[folded] = append(absent[folded], name)
		}
	})
	if len(absent) == 0 {
		return
	}
	unseen := map[string]bool{} // the kinds of tenant of which a directory may have one with access
	for t := range p.tenants {
		if t.dangling() {
			unseen[t.kind()] = len(p.directories) > 0
		} else if !t.named && !t.deleted {
			for _, name := range absent[string(appendFolded(nil, t.tenantName))] {
				p.warn(name.String(), "it does not exist, so nothing is taken from it, but there is %s", t)
			}
		}
	}
	removals.mentions(func(name tenantName) {
		if unseen[name.kind()] && p.find(name) == nil {
			p.postpone(name.String(), "nothing is taken from it, but it may be in %s, whose names files do not show: declare it external with its id, or reconcile the live cluster",
				strings.Join(p.directories, " or "))
		}
	})
}

// warnOfRemainingCopies names the policies below a revoked one that still hold the tenant.
func (pp *policyPlanner) warnOfRemainingCopies() {
	revoked := map[*tenant]map[policyKey]bool{}
	for _, p := range pp.policies {
		for t, m := range p.members.marks {
			if m == markRemoved && p.members.had(t) {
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
		for _, t := range slices.Concat(p.members.stored, p.perhaps.stored) {
			if revoked[t] != nil && !p.members.names(t) {
				pp.warnIfCopy(p, t, revoked[t])
			}
		}
	}
}

func (pp *policyPlanner) warnIfCopy(p *policy, t *tenant, revoked map[policyKey]bool) {
	for key := p.policyKey; !p.resource.Additive(); {
		parent, found := pp.parent(key)
		if found == lineageUnknown && !onProcessGroup(key.resource) && !pp.lacksTopic(askRoot) && pp.flow != nil {
			parent, found = key.on(pp.flow.rootID()), hasParent
		}
		if found != hasParent {
			return
		}
		if key = parent; revoked[key] && !pp.lacksPolicy(p.policyKey) && p.members.has(t) {
			pp.warn(t.String(), "it loses %s, but keeps its own place in %s", pp.flow.describe(key), pp.flow.describe(p.policyKey))
		}
	}
}

// warnOfInheritedGrants points out revocations that find no policy to take
// effect in, while the tenant inherits the permission.
func (pp *policyPlanner) warnOfInheritedGrants() {
	for key, w := range pp.wishes {
		if len(w.revoke) == 0 || pp.byKey[key] != nil {
			continue
		}
		above := pp.inherited(key)
		for _, t := range w.revoke {
			if above != nil && above.members.has(t) && !pp.lacksPolicy(key) {
				pp.warn(t.String(), "it still inherits %s from %s: revoke that, or make the first exclusive", pp.flow.describe(key), pp.flow.describe(above.policyKey))
			}
		}
	}
}

// warnOfExcludedNodes points out data policies that copy nobody and leave out
// a node. Every node must be in one, or nobody can list the queues under it.
func (pp *policyPlanner) warnOfExcludedNodes() {
	for key, w := range pp.wishes {
		p := pp.byKey[key]
		if p == nil || !w.exclusive && (p.created || len(p.members.stored) > 0) || !key.isData() {
			continue
		}
		if joining, leaving := p.members.changes(); len(joining)+len(leaving) == 0 || pp.lacksPolicy(writeProxy) || pp.byKey[writeProxy] == nil {
			continue
		}
		for t := range pp.byKey[writeProxy].members.planned {
			if !t.dangling() && !p.members.has(t) {
				pp.warn(pp.flow.describe(key), "it leaves out %s, which has /proxy: if that is a node, give it the role node, or NiFi refuses to show this data to anyone", t)
			}
		}
	}
}

// listUnnamed lists the removals that would leave only what the spec names.
func (pp *policyPlanner) listUnnamed() {
	var steps []step
	for _, group := range pp.groups.all {
		if !group.external && !group.deleted {
			steps = appendStep(steps, step{kind: ChangeRemoveMember, tenant: group, members: unnamedIn(group.members, nil)})
		}
	}
	for _, p := range pp.policies {
		copied := func(t *tenant) bool { return pp.repeatsInherited(p, t) }
		steps = appendStep(steps, step{kind: ChangeRemoveGrant, policy: p, members: unnamedIn(&p.members, copied)})
	}
	for t := range pp.tenants {
		if !t.named && !t.external && !t.deleted && !t.created && !t.dangling() {
			steps = append(steps, step{kind: t.pick(ChangeDeleteUser, ChangeDeleteGroup), tenant: t})
		}
	}
	slices.SortFunc(steps, compareSteps)
	pp.unnamed = pp.changes(steps)
}

func unnamedIn(r *roster, excused func(*tenant) bool) []*tenant {
	var unnamed []*tenant
	for _, t := range r.stored {
		if r.has(t) && !r.names(t) && (excused == nil || !excused(t)) {
			unnamed = append(unnamed, t)
		}
	}
	slices.SortFunc(unnamed, (*tenant).compare)
	return slices.Compact(unnamed)
}
