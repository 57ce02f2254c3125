package authorizer

import "slices"

// NiFi seeds each file only while it has no entries. Whoever writes the first
// entry must therefore write the seed too. The spec outranks the seed.

func (p *planner) seedTenants(spec *plannerInput) {
	if p.stored.hasTenants() || p.noUsersFile {
		return
	}
	for _, name := range p.seed.tenants {
		if p.find(name) == nil && !spec.accountsFor(name) {
			p.createTenant(name, freeID(name.name, p.idInUse))
		}
	}
}

// seedPolicies reports false if the seed names a tenant that only NiFi can
// look up. The policies must then stay empty until NiFi has seeded them.
func (p *planner) seedPolicies(spec *plannerInput) bool {
	if len(p.stored.Policies) > 0 {
		return true
	}
	for _, name := range p.seed.holders() {
		switch {
		case p.find(spec.newName(name)) != nil, spec.removes(name):
		case len(p.externalProviders) > 0 || spec.accountsFor(name):
			p.deferWork("all grants", "NiFi must first seed its policies, because files do not show the id of %s: start NiFi once, or declare it external with its id", name)
			return false
		default:
			p.createTenant(name, freeID(name.name, p.idInUse))
		}
	}
	for _, pair := range p.seed.members {
		if group, user := p.find(spec.newName(groupName(pair[0]))), p.find(spec.newName(userName(pair[1]))); group != nil && user != nil {
			group.members.add(user, markSeeded)
		}
	}
	for _, grant := range p.seed.grants {
		if holder := p.find(spec.newName(grant.to)); holder != nil {
			p.ensurePolicy(grant.policyKey, "").members.add(holder, markSeeded)
		}
	}
	return true
}

// holders returns the tenants to which the seed gives access, directly or not.
func (s *seed) holders() (names []tenantName) {
	for _, pair := range s.members {
		names = append(names, userName(pair[1]))
	}
	for _, grant := range s.grants {
		names = append(names, grant.to)
	}
	return slices.Compact(names)
}
