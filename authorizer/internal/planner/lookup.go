package planner

import "github.com/nifikit/nifikit/authorizer/internal/access"

// fewNames is the most tenants that are looked up one by one, at two small
// requests each. More are read from the two lists.
const fewNames = 4

// requestTenantsOf asks for the tenants that the spec mentions: by search if
// they are few, and otherwise as the two lists. If a search finds nothing it
// asks for the lists too, since only they show similar names and whether there
// is another provider.
func (p *planner) requestTenantsOf(spec *Input, opts Options) (pending bool) {
	if !p.IsLive() || p.Answered[access.Question{Topic: access.AskAllTenants}] {
		return false
	}
	names := map[access.TenantName]bool{}
	spec.mentions(func(name access.TenantName) { names[name] = true })
	deletes := len(spec.Remove.Tenants) > 0
	if len(names) > fewNames || deletes || spec.hasNodes() || opts.Strict || p.WritesByDepth {
		return p.RequestTopic(access.AskAllTenants)
	}
	for name := range names {
		p.Request(access.Question{Topic: access.AskTenant, Tenant: name})
	}
	if p.IsWaiting() {
		return true
	}
	return !p.searchSuffices(spec, names) && p.RequestTopic(access.AskAllTenants)
}

// searchSuffices reports whether each name was found where the spec expects it.
func (p *planner) searchSuffices(spec *Input, names map[access.TenantName]bool) bool {
	for name := range names {
		if p.Find(spec.newName(name)) == nil {
			return false
		}
	}
	for d := range spec.declarations {
		if d.isExternal() && !p.Find(d.TenantName).External {
			return false
		}
	}
	return true
}

// requestFlow asks early what later stages will, so that the store can read
// it while it waits for the tenants.
func (p *planner) requestFlow(spec *Input) {
	for _, held := range spec.Grants {
		_, _ = p.resolveHeld(held)
	}
}
