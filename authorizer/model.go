package authorizer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
)

// A model is a state with its references followed. It holds both what is
// stored and what is planned, and serves one decision only.
type model struct {
	users, groups tenantSet
	policies      []*policy
	byKey         map[policyKey]*policy
	policyIDs     map[string]bool

	// NiFi ignores an entry whose id an earlier entry has. Such entries are
	// kept apart, by name, with that id.
	ignoredTenants  map[tenantName]string
	ignoredPolicies map[policyKey]string
	// duplicateNames are names stored under two ids, with which NiFi does not start.
	duplicateNames []string
	// localDuplicates are the clashes that a spec can mend, by removing the local tenant.
	localDuplicates []localDuplicate
	// showsExternal is set if the store shows a tenant of another provider.
	showsExternal bool

	byFoldedName map[string][]*tenant // built on first use; see resembling
}

// A localDuplicate is a local tenant whose name another provider has too.
type localDuplicate struct{ local, external *tenant }

const reasonLocalDuplicate = "it exists both locally and in another provider, such as LDAP, and NiFi does not start with both: " +
	`list it under remove once, which deletes the local one, and then declare it with "external: true"`

// tenantSet holds either all users or all groups.
type tenantSet struct {
	isGroup bool
	all     []*tenant
	byID    map[string]*tenant
	byName  map[string]*tenant
}

// A tenant is a user or a group. A dangling one is an id that something
// refers to and nothing defines; it has no name.
type tenant struct {
	tenantName             // as planned
	id         string      // empty until a live cluster has chosen it
	storedName string      // empty if it is new or dangling
	members    *memberList // of a group

	external    bool // it lives in another provider
	sharesID    bool // a shadowed entry has the same id
	created     bool
	written     bool // its creation has been applied
	deleted     bool
	inSpec      bool // the spec mentions it
	exactGrants bool // the spec names all its direct grants

	storedRights, plannedRights rights // filled in by the lock-out guard
}

type policy struct {
	policyKey
	id      string // empty until a live cluster has chosen it
	members memberList
	created bool
	// exclusive is set for a new policy that copies no inherited members.
	exclusive       bool
	unread          bool       // see policyRecord
	possibleMembers memberList // see policyRecord
}

func newModel(s *state) *model {
	m := &model{
		groups:          tenantSet{isGroup: true},
		byKey:           make(map[policyKey]*policy, len(s.stored.Policies)),
		policyIDs:       make(map[string]bool, len(s.stored.Policies)),
		ignoredTenants:  map[tenantName]string{},
		ignoredPolicies: map[policyKey]string{},
	}
	m.loadTenants(&m.users, s.stored.Users)
	m.loadTenants(&m.groups, s.stored.Groups)
	for i := range s.stored.Policies {
		m.loadPolicy(&s.stored.Policies[i])
	}
	for id, name := range s.memberNames {
		if t := m.ofKind(id.isGroup).byID[id.id]; t != nil && t.isDangling() {
			t.name, t.storedName = name, name
		}
	}
	return m
}

func (m *model) loadTenants(into *tenantSet, records []tenantRecord) {
	// The spare room saves a large store from growing for a few new tenants.
	room := len(records) + len(records)/64
	into.all = make([]*tenant, 0, room)
	into.byID = make(map[string]*tenant, room)
	into.byName = make(map[string]*tenant, room)
	block := make([]tenant, len(records))
	for i := range records {
		r, t := &records[i], &block[i]
		*t = tenant{tenantName: tenantName{r.Name, into.isGroup}, id: r.ID, storedName: r.Name, external: r.External}
		if first := into.byID[r.ID]; first != nil {
			m.noteDuplicateID(first, t.tenantName)
			continue
		}
		if into.isGroup {
			t.members = &memberList{stored: m.users.appendByID(nil, r.Members)}
		}
		m.showsExternal = m.showsExternal || r.External
		into.all = append(into.all, t)
		if first := into.byName[r.Name]; first != nil {
			into.byID[r.ID], into.byName[r.Name] = t, m.noteDuplicateName(first, t)
		} else {
			into.byID[r.ID], into.byName[r.Name] = t, t
		}
	}
}

// noteDuplicateName records two tenants of one name, and returns the one that the name means.
func (m *model) noteDuplicateName(first, second *tenant) *tenant {
	if first.external == second.external {
		m.duplicateNames = append(m.duplicateNames, fmt.Sprintf("%s has two ids, %q and %q", second, first.id, second.id))
		return second
	}
	if first.external {
		first, second = second, first
	}
	m.localDuplicates = append(m.localDuplicates, localDuplicate{local: first, external: second})
	return first
}

func (m *model) noteDuplicateID(first *tenant, name tenantName) {
	if first.tenantName != name {
		first.sharesID = true
		m.ignoredTenants[name] = first.id
	}
}

func (m *model) loadPolicy(r *policyRecord) {
	if m.policyIDs[r.ID] {
		m.ignoredPolicies[r.key()] = r.ID
		return
	}
	if first := m.byKey[r.key()]; first != nil {
		m.duplicateNames = append(m.duplicateNames, fmt.Sprintf("the policy to %s %s has two ids, %q and %q", r.Action, r.Resource, first.id, r.ID))
	}
	p := &policy{policyKey: r.key(), id: r.ID, unread: r.unread}
	p.members.stored = make([]*tenant, 0, len(r.Users)+len(r.Groups))
	p.members.stored = m.users.appendByID(m.groups.appendByID(p.members.stored, r.Groups), r.Users)
	p.possibleMembers.stored = m.users.appendByID(nil, r.possibleMembers)
	m.addPolicy(p)
}

func (m *model) addPolicy(p *policy) {
	m.policies = append(m.policies, p)
	m.byKey[p.policyKey] = p
	m.policyIDs[p.id] = true
}

func (m *model) ofKind(group bool) *tenantSet {
	if group {
		return &m.groups
	}
	return &m.users
}

// find returns the tenant that has this name as planned so far, or nil.
func (m *model) find(name tenantName) *tenant { return m.ofKind(name.isGroup).byName[name.name] }

// tenants yields every user and then every group, dangling ones included.
func (m *model) tenants(yield func(*tenant) bool) {
	for _, list := range [][]*tenant{m.users.all, m.groups.all} {
		for _, t := range list {
			if !yield(t) {
				return
			}
		}
	}
}

// reserve makes room for this many tenants at once, if most of them are new.
func (ts *tenantSet) reserve(count int) {
	if count <= 2*len(ts.all) {
		return
	}
	byID, byName := make(map[string]*tenant, count), make(map[string]*tenant, count)
	maps.Copy(byID, ts.byID)
	maps.Copy(byName, ts.byName)
	ts.all, ts.byID, ts.byName = slices.Grow(ts.all, count), byID, byName
}

// appendByID appends the tenants with these ids to list.
func (ts *tenantSet) appendByID(list []*tenant, ids []string) []*tenant {
	for _, id := range ids {
		list = append(list, ts.withID(id))
	}
	return list
}

// withID returns the tenant with this id, which is a dangling one if nothing
// defines it. The empty id gives a fresh tenant each time.
func (ts *tenantSet) withID(id string) *tenant {
	if t := ts.byID[id]; t != nil {
		return t
	}
	t := &tenant{tenantName: tenantName{isGroup: ts.isGroup}, id: id}
	if ts.isGroup {
		t.members = &memberList{}
	}
	ts.all = append(ts.all, t)
	if id != "" {
		ts.byID[id] = t
	}
	return t
}

func (ts *tenantSet) setName(t *tenant, name string) {
	delete(ts.byName, t.name)
	t.name = name
	ts.byName[name] = t
}

func (t *tenant) isDangling() bool { return t.name == "" }

func (t *tenant) isRenamed() bool { return t.storedName != "" && t.storedName != t.name }

func (t *tenant) String() string {
	if t.isDangling() {
		return "unknown " + t.kind() + " id " + strconv.Quote(t.id)
	}
	return t.tenantName.String()
}

func (t *tenant) compare(other *tenant) int {
	if order := t.tenantName.compare(other.tenantName); order != 0 {
		return order
	}
	return cmp.Compare(t.id, other.id)
}

// mayHave reports whether t is or may be a stored member.
func (p *policy) mayHave(t *tenant) bool {
	return p.members.isStored(t) || p.possibleMembers.isStored(t)
}

// holds reports whether a user is a stored member, directly or through a group.
func (p *policy) holds(user *tenant) bool {
	return slices.ContainsFunc(p.members.stored, func(t *tenant) bool { return t == user || t.isGroup && t.members.isStored(user) })
}

// willHold reports whether a tenant is a member once the plan is applied, directly or through a group.
func (p *policy) willHold(t *tenant) bool {
	if p.members.isPlanned(t) {
		return true
	}
	for member := range p.members.planned {
		if member.isGroup && member.members.isPlanned(t) {
			return true
		}
	}
	return false
}

// model returns the model of a record alone.
func (r record) model() *model { return newModel(&state{stored: r}) }
