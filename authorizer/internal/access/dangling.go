package access

// DanglingRefs are the groups and policies that list one dangling id.
type DanglingRefs struct {
	Groups   []*Tenant
	Policies []PolicyKey
}

// FindDanglingRefs finds what refers to each dangling id.
func (m *Model) FindDanglingRefs() map[*Tenant]*DanglingRefs {
	byTenant := map[*Tenant]*DanglingRefs{}
	for t := range m.Tenants {
		if t.IsDangling() {
			byTenant[t] = &DanglingRefs{}
		}
	}
	for _, group := range m.Groups.All {
		for _, member := range group.Members.Stored {
			if member.IsDangling() {
				byTenant[member].Groups = append(byTenant[member].Groups, group)
			}
		}
	}
	for _, policy := range m.Policies {
		for _, member := range policy.Members.Stored {
			if member.IsDangling() {
				byTenant[member].Policies = append(byTenant[member].Policies, policy.PolicyKey)
			}
		}
	}
	return byTenant
}

// DanglingFor returns the dangling id that NiFi derives from a name, as it does
// for a tenant in LDAP, or nil if nothing refers to it.
func (m *Model) DanglingFor(name TenantName) *Tenant {
	if t := m.OfKind(name.IsGroup).ByID[DerivedID(name.Name)]; t != nil && t.IsDangling() {
		return t
	}
	return nil
}
