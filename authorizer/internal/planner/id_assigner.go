package planner

import (
	"slices"
	"strconv"

	"github.com/nifikit/nifikit/authorizer/internal/access"
)

// An idAssigner chooses the ids of new tenants in files. The id derived from a
// name may be dangling, and the tenant would then get whatever lists that id.
// That repairs a lost users file, but could also revive access that nobody asks
// for.
type idAssigner struct {
	*planner
	spec *Input

	// These are built on first use, since dangling ids are rare.
	refs            map[*access.Tenant]*access.DanglingRefs
	specMemberships map[[2]string]bool // group, identity
	specGrants      map[access.TenantName][]HeldGrant
}

func (a *idAssigner) idFor(d *Declaration) string {
	kind, derived := a.OfKind(d.IsGroup), access.DerivedID(d.Name)
	if a.Users.ByID[derived] == nil && a.Groups.ByID[derived] == nil {
		return derived
	}
	id := freeID(d.Name, func(id string) bool {
		if a.IDInUse(id) {
			return true
		}
		dangling := kind.ByID[id]
		return dangling != nil && !a.mayReuseID(d, dangling)
	})
	if t := kind.ByID[derived]; t != nil && t.IsDangling() && t.ID != id {
		a.warn(d.String(), `created with a new id. Its likely old id %[1]q still has access that the spec does not grant. To get that back, set "id: %[1]s"`, t.ID)
	}
	return id
}

// mayReuseID reports whether d may take a dangling id. It may if the spec asks
// for all that the id holds, or if NiFi's own seeding would give it the id.
func (a *idAssigner) mayReuseID(d *Declaration, dangling *access.Tenant) bool {
	if !a.Stored.HasTenants() && slices.Contains(a.Seed.Tenants, d.TenantName) {
		return true
	}
	a.buildIndexes()
	wanted := map[access.PolicyKey]bool{}
	for _, held := range a.specGrants[d.TenantName] {
		if key, err := a.resolveHeld(held); err == nil {
			wanted[key] = true
		}
	}
	unwantedPolicy := func(key access.PolicyKey) bool {
		neededAsNode := d.IsNode && access.NodeNeeds(key, a.Version)
		return !wanted[key] && !neededAsNode
	}
	unwantedGroup := func(group *access.Tenant) bool { return !a.specMemberships[[2]string{group.Name, d.Name}] }
	refs := a.refs[dangling]
	return !slices.ContainsFunc(refs.Policies, unwantedPolicy) && !slices.ContainsFunc(refs.Groups, unwantedGroup)
}

func (a *idAssigner) buildIndexes() {
	if a.refs != nil {
		return
	}
	a.refs, a.specMemberships = a.FindDanglingRefs(), map[[2]string]bool{}
	a.specGrants = map[access.TenantName][]HeldGrant{}
	for _, held := range a.spec.Grants {
		for _, name := range held.Holders {
			a.specGrants[name] = append(a.specGrants[name], held)
		}
	}
	for _, group := range a.spec.Groups {
		for _, identity := range group.Members {
			a.specMemberships[[2]string{group.Name, identity}] = true
		}
	}
}

// freeID returns the id that NiFi would derive for a name. If that is taken,
// as by a renamed user, it returns the first free one of a fixed series.
func freeID(name string, taken func(id string) bool) string {
	id := access.DerivedID(name)
	for n := 2; taken(id); n++ {
		id = access.DerivedID(name + "\n" + strconv.Itoa(n))
	}
	return id
}
