package access

import "fmt"

// A Model is a state with its references followed. It holds both what is
// stored and what is planned, and serves one decision only.
type Model struct {
	Users, Groups TenantSet
	Policies      []*Policy
	ByKey         map[PolicyKey]*Policy
	PolicyIDs     map[string]bool

	// NiFi ignores an entry whose id an earlier entry has. Such entries are
	// kept apart, by name, with that id.
	IgnoredTenants  map[TenantName]string
	IgnoredPolicies map[PolicyKey]string
	// DuplicateNames are names stored under two ids, with which NiFi does not start.
	DuplicateNames []string
	// LocalDuplicates are the duplicate names that a spec can repair, by removing the local tenant.
	LocalDuplicates []LocalDuplicate
	// WritesByDepth is set for a plan that tells followers from restricted
	// policies. Its steps keep them apart after every write; see [Step.rank].
	WritesByDepth bool
	// showsExternal is set if the store shows a tenant of another provider.
	showsExternal bool

	byFoldedName map[string][]*Tenant // built on first use; see Resembling
}

// A LocalDuplicate is a local tenant whose name another provider has too.
type LocalDuplicate struct{ Local, External *Tenant }

// NewModel returns the model of a state, with nothing planned.
func NewModel(s *State) *Model {
	m := &Model{
		Groups:          TenantSet{isGroup: true},
		ByKey:           make(map[PolicyKey]*Policy, len(s.Stored.Policies)),
		PolicyIDs:       make(map[string]bool, len(s.Stored.Policies)),
		IgnoredTenants:  map[TenantName]string{},
		IgnoredPolicies: map[PolicyKey]string{},
	}
	m.loadTenants(&m.Users, s.Stored.Users)
	m.loadTenants(&m.Groups, s.Stored.Groups)
	for i := range s.Stored.Policies {
		m.loadPolicy(&s.Stored.Policies[i])
	}
	for id, name := range s.MemberNames {
		if t := m.OfKind(id.IsGroup).ByID[id.ID]; t != nil && t.IsDangling() {
			t.Name, t.StoredName = name, name
		}
	}
	return m
}

func (m *Model) loadTenants(into *TenantSet, records []TenantRecord) {
	// The spare room saves a large store from growing for a few new tenants.
	room := len(records) + len(records)/64
	into.All = make([]*Tenant, 0, room)
	into.ByID = make(map[string]*Tenant, room)
	into.ByName = make(map[string]*Tenant, room)
	block := make([]Tenant, len(records))
	for i := range records {
		r, t := &records[i], &block[i]
		*t = Tenant{TenantName: TenantName{r.Name, into.isGroup}, ID: r.ID, StoredName: r.Name, External: r.External}
		if first := into.ByID[r.ID]; first != nil {
			m.noteDuplicateID(first, t.TenantName)
			continue
		}
		if into.isGroup {
			t.Members = &MemberList{Stored: m.Users.appendByID(nil, r.Members)}
		}
		m.showsExternal = m.showsExternal || r.External
		into.All = append(into.All, t)
		if first := into.ByName[r.Name]; first != nil {
			into.ByID[r.ID], into.ByName[r.Name] = t, m.noteDuplicateName(first, t)
		} else {
			into.ByID[r.ID], into.ByName[r.Name] = t, t
		}
	}
}

// noteDuplicateName records two tenants of one name, and returns the one that the name means.
func (m *Model) noteDuplicateName(first, second *Tenant) *Tenant {
	if first.External == second.External {
		m.DuplicateNames = append(m.DuplicateNames, fmt.Sprintf("%s has two ids, %q and %q", second, first.ID, second.ID))
		return second
	}
	if first.External {
		first, second = second, first
	}
	m.LocalDuplicates = append(m.LocalDuplicates, LocalDuplicate{Local: first, External: second})
	return first
}

func (m *Model) noteDuplicateID(first *Tenant, name TenantName) {
	if first.TenantName != name {
		first.SharesID = true
		m.IgnoredTenants[name] = first.ID
	}
}

func (m *Model) loadPolicy(r *PolicyRecord) {
	if m.PolicyIDs[r.ID] {
		m.IgnoredPolicies[r.Key()] = r.ID
		return
	}
	if first := m.ByKey[r.Key()]; first != nil {
		m.DuplicateNames = append(m.DuplicateNames, fmt.Sprintf("the policy to %s %s has two ids, %q and %q", r.Action, r.Resource, first.ID, r.ID))
	}
	p := &Policy{PolicyKey: r.Key(), ID: r.ID, Unread: r.Unread}
	p.Members.Stored = make([]*Tenant, 0, len(r.Users)+len(r.Groups))
	p.Members.Stored = m.Users.appendByID(m.Groups.appendByID(p.Members.Stored, r.Groups), r.Users)
	p.PossibleMembers.Stored = m.Users.appendByID(nil, r.PossibleMembers)
	m.AddPolicy(p)
}

// AddPolicy adds a policy to the list and its indexes.
func (m *Model) AddPolicy(p *Policy) {
	m.Policies = append(m.Policies, p)
	m.ByKey[p.PolicyKey] = p
	m.PolicyIDs[p.ID] = true
}

// OfKind returns the groups or the users.
func (m *Model) OfKind(group bool) *TenantSet {
	if group {
		return &m.Groups
	}
	return &m.Users
}

// Find returns the tenant that has this name as planned so far, or nil.
func (m *Model) Find(name TenantName) *Tenant { return m.OfKind(name.IsGroup).ByName[name.Name] }

// Tenants yields every user and then every group, dangling ones included.
func (m *Model) Tenants(yield func(*Tenant) bool) {
	for _, list := range [][]*Tenant{m.Users.All, m.Groups.All} {
		for _, t := range list {
			if !yield(t) {
				return
			}
		}
	}
}
