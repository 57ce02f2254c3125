package planner

import "github.com/nifikit/nifikit/authorizer/internal/access"

// NiFi seeds each file only while it has no entries. Whoever writes the first
// entry must therefore write the seed too. Where the spec renames or removes a
// seeded name, the spec wins.

func (p *planner) seedTenants(spec *Input) {
	if p.Stored.HasTenants() || p.NoUsersFile {
		return
	}
	for _, name := range p.Seed.Tenants {
		if p.Find(name) == nil && !spec.accountsFor(name) {
			p.createTenant(name, freeID(name.Name, p.IDInUse))
		}
	}
}

// seedPolicies reports false if the seed names a tenant that only NiFi can
// look up. The policies must then stay empty until NiFi has seeded them.
func (p *planner) seedPolicies(spec *Input) bool {
	if len(p.Stored.Policies) > 0 {
		return true
	}
	for _, name := range p.Seed.Holders() {
		switch {
		case p.Find(spec.newName(name)) != nil, spec.removes(name):
		case len(p.ExternalProviders) > 0 || spec.accountsFor(name):
			p.deferWork("all grants", "NiFi must first seed its policies, because files do not show the id of %s: start NiFi once, or declare it external with its id", name)
			return false
		default:
			p.createTenant(name, freeID(name.Name, p.IDInUse))
		}
	}
	for _, pair := range p.Seed.Members {
		if group, user := p.Find(spec.newName(access.GroupName(pair[0]))), p.Find(spec.newName(access.UserName(pair[1]))); group != nil && user != nil {
			group.Members.Add(user, access.MarkSeeded)
		}
	}
	for _, grant := range p.Seed.Grants {
		if holder := p.Find(spec.newName(grant.To)); holder != nil {
			p.ensurePolicy(grant.PolicyKey, "").Members.Add(holder, access.MarkSeeded)
		}
	}
	return true
}
