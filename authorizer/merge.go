package authorizer

import "github.com/nifikit/nifikit/internal/text"

// merge adds the chosen halves of another state, whose root group had the id oldRoot.
func (p *planner) merge(source *model, parts fileSet, oldRoot string) {
	counterparts := map[*tenant]*tenant{}
	// Names go first: a dangling id is left alone only if no tenant brings it back.
	for _, dangling := range []bool{false, true} {
		for t := range source.tenants {
			if t.isDangling() == dangling {
				counterparts[t] = p.counterpart(t, parts.tenants)
			}
		}
	}
	copyMembers := func(from, to *memberList) {
		for _, t := range from.stored {
			if counterpart := counterparts[t]; counterpart != nil {
				to.add(counterpart, markRestored)
			}
		}
	}
	for _, group := range source.groups.all {
		if own := counterparts[group]; parts.tenants && own != nil && own.isLocal() {
			copyMembers(group.members, own.members)
			p.blockUnwritable(own)
		}
	}
	if !parts.policies {
		return
	}
	for _, from := range source.policies {
		for _, to := range p.restoreTargets(from, oldRoot) {
			copyMembers(&from.members, &to.members)
		}
	}
}

// counterpart returns the tenant that t is here, creating it if allowed, or nil.
func (p *planner) counterpart(t *tenant, create bool) *tenant {
	kind := p.ofKind(t.isGroup)
	namesake, holder := p.find(t.tenantName), kind.byID[t.id]
	taken := holder != nil && !holder.isDangling()
	switch {
	// An id outlives a rename, unless it was derived anew from its holder's name.
	case taken && !holder.created && !holder.hasDerivedID():
		return holder
	case namesake != nil:
		return namesake
	case taken && (holder.created || !t.isLocal() || p.noUsersFile):
		return holder
	case t.isDangling() && p.isLive():
		return nil
	case t.isDangling():
		return kind.withID(t.id)
	case t.external || p.noUsersFile:
		return p.adoptExternal(&declaration{tenantName: t.tenantName, id: t.id})
	case !create || p.blockIfDuplicateID(t.tenantName):
		return nil
	case p.isLive() && text.CheckName(t.name) != nil:
		p.warn(t.String(), "it is not restored, because a running NiFi would not store this name as it is")
		return nil
	case p.isLive():
		return p.createTenant(t.tenantName, "")
	case taken:
		return p.createTenant(t.tenantName, freeID(t.name, func(id string) bool { return p.idInUse(id) || kind.byID[id] != nil }))
	}
	return p.createTenant(t.tenantName, t.id)
}

// restoreTargets returns the policies that take from's members. Files keep a
// policy on an old root as well, since the node may yet get the old flow from
// its cluster.
func (p *planner) restoreTargets(from *policy, oldRoot string) (targets []*policy) {
	add := func(key policyKey, id string) {
		if target := p.restoreTarget(key, id); target != nil {
			targets = append(targets, target)
		}
	}
	moved := p.flow != nil && onProcessGroup(from.resource) && from.resource.ComponentID() == oldRoot && p.flow.groups[oldRoot] == nil
	if moved {
		add(policyKey{from.resource.WithComponentID(p.flow.rootID()), from.action}, "")
	}
	if !moved || !p.isLive() {
		add(from.policyKey, from.id)
	}
	return targets
}

func (p *planner) restoreTarget(key policyKey, id string) *policy {
	if p.isLive() {
		if !key.isMeaningful() {
			p.warn(key.String(), "it is not restored, because it means nothing to NiFi")
			return nil
		}
		if _, found := p.parent(key); found == notInFlow && p.byKey[key] == nil {
			p.deferWork(key.String(), reasonNotInFlow)
			return nil
		}
		if p.requestPolicy(key) {
			return nil
		}
	}
	target := p.ensurePolicy(key, id)
	target.exclusive = true
	return target
}
