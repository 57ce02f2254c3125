package planner

import (
	"github.com/nifikit/nifikit/authorizer/internal/access"
	"github.com/nifikit/nifikit/internal/text"
)

// merge adds the tenants, the policies or both of another state, whose root group had the id oldRoot.
func (p *planner) merge(source *access.Model, parts access.FileSet, oldRoot string) {
	counterparts := map[*access.Tenant]*access.Tenant{}
	// Named tenants go first, since one of them may bring a dangling id back.
	for _, dangling := range []bool{false, true} {
		for t := range source.Tenants {
			if t.IsDangling() == dangling {
				counterparts[t] = p.counterpart(t, parts.Tenants)
			}
		}
	}
	copyMembers := func(from, to *access.MemberList) {
		for _, t := range from.Stored {
			if counterpart := counterparts[t]; counterpart != nil {
				to.Add(counterpart, access.MarkRestored)
			}
		}
	}
	for _, group := range source.Groups.All {
		if own := counterparts[group]; parts.Tenants && own != nil && own.IsLocal() {
			copyMembers(group.Members, own.Members)
			p.blockUnwritable(own)
		}
	}
	if !parts.Policies {
		return
	}
	for _, from := range source.Policies {
		for _, to := range p.restoreTargets(from, oldRoot) {
			copyMembers(&from.Members, &to.Members)
		}
	}
}

// counterpart returns the tenant of this store that stands for t of the other
// state. It creates one if that is allowed, and otherwise returns nil.
func (p *planner) counterpart(t *access.Tenant, create bool) *access.Tenant {
	kind := p.OfKind(t.IsGroup)
	sameName, holder := p.Find(t.TenantName), kind.ByID[t.ID]
	taken := holder != nil && !holder.IsDangling()
	cannotCreate := !t.IsLocal() || p.NoUsersFile
	switch {
	// The same id means the same tenant, renamed since. But an id that was derived
	// from its holder's name may have been given out again.
	case taken && !holder.Created && !holder.HasDerivedID():
		return holder
	case sameName != nil:
		return sameName
	case taken && holder.Created, taken && cannotCreate:
		return holder
	case t.IsDangling() && p.IsLive():
		return nil
	case t.IsDangling():
		return kind.WithID(t.ID)
	case t.External || p.NoUsersFile:
		return p.adoptExternal(&Declaration{TenantName: t.TenantName, ID: t.ID})
	case !create || p.blockIfDuplicateID(t.TenantName):
		return nil
	case p.IsLive() && text.CheckName(t.Name) != nil:
		p.warn(t.String(), "it is not restored, because a running NiFi would not store this name as it is")
		return nil
	case p.IsLive():
		return p.createTenant(t.TenantName, "")
	case taken:
		return p.createTenant(t.TenantName, freeID(t.Name, func(id string) bool { return p.IDInUse(id) || kind.ByID[id] != nil }))
	}
	return p.createTenant(t.TenantName, t.ID)
}

// restoreTargets returns the policies that take from's members. Files keep a
// policy on an old root as well, since the node may yet get the old flow from
// its cluster.
func (p *planner) restoreTargets(from *access.Policy, oldRoot string) (targets []*access.Policy) {
	add := func(key access.PolicyKey, id string) {
		if target := p.restoreTarget(key, id); target != nil {
			targets = append(targets, target)
		}
	}
	moved := p.Flow != nil && access.OnProcessGroup(from.Resource) && from.Resource.ComponentID() == oldRoot && p.Flow.Groups[oldRoot] == nil
	if moved {
		add(access.PolicyKey{Resource: from.Resource.WithComponentID(p.Flow.RootID()), Action: from.Action}, "")
	}
	if !moved || !p.IsLive() {
		add(from.PolicyKey, from.ID)
	}
	return targets
}

func (p *planner) restoreTarget(key access.PolicyKey, id string) *access.Policy {
	if p.IsLive() {
		if !key.IsMeaningful() {
			p.warn(key.String(), "it is not restored, because it means nothing to NiFi")
			return nil
		}
		if _, found := p.Parent(key); found == access.NotInFlow && p.ByKey[key] == nil {
			p.deferWork(key.String(), access.ReasonNotInFlow)
			return nil
		}
		if p.RequestPolicy(key) {
			return nil
		}
	}
	target := p.ensurePolicy(key, id)
	target.Exclusive = true
	return target
}
