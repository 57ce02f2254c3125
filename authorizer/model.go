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
	users, groups tenants
	policies      []*policy
	byKey         map[policyKey]*policy
	policyIDs     map[string]bool

	// NiFi ignores an entry whose id an earlier entry has. Such entries are
	// kept apart, by name, with that id.
	shadowedTenants  map[tenantName]string
	shadowedPolicies map[policyKey]string
	// clashes are names stored under two ids, with which NiFi does not start.
	clashes []string
	// duplicates are the clashes that a spec can mend, by removing the local tenant.
	duplicates []duplicate
	// hasExternal is set if the store shows a tenant of another provider.
	hasExternal bool

	byFoldedName map[string][]*tenant // built on first use; see resembling
}

// A duplicate is a local tenant whose name another provider has too.
type duplicate struct{ local, external *tenant }

const reasonDuplicate = "it exists both locally and in another provider, such as LDAP, and NiFi does not start with both: " +
	`list it under remove once, which deletes the local one, and then declare it with "external: true"`

// tenants holds either all users or all groups.
type tenants struct {
	group  bool
	all    []*tenant
	byID   map[string]*tenant
	byName map[string]*tenant
}

// A tenant is a user or a group. A dangling one is an id that something
// refers to and nothing defines; it has no name.
type tenant struct {
	tenantName         // as planned
	id         string  // empty until a live cluster has chosen it
	storedName string  // empty if it is new or dangling
	members    *roster // of a group

	external bool // it lives in another provider
	sharesID bool // a shadowed entry has the same id
	created  bool
	written  bool // its creation has been applied
	deleted  bool
	named    bool // the spec mentions it
	exact    bool // the spec names all its direct grants

	before, after rights // filled in by the lock-out guard
}

type policy struct {
	policyKey
	id      string // empty until a live cluster has chosen it
	members roster
	created bool
	// exclusive is set for a new policy that copies no inherited members.
	exclusive bool
	unread    bool   // see policyRecord
	perhaps   roster // see policyRecord
}

func newModel(s *state) *model {
	m := &model{
		groups:           tenants{group: true},
		byKey:            make(map[policyKey]*policy, len(s.Policies)),
		policyIDs:        make(map[string]bool, len(s.Policies)),
		shadowedTenants:  map[tenantName]string{},
		shadowedPolicies: map[policyKey]string{},
	}
	m.loadTenants(&m.users, s.Users)
	m.loadTenants(&m.groups, s.Groups)
	for i := range s.Policies {
		m.loadPolicy(&s.Policies[i])
	}
	for id, name := range s.bystander {
		if t := m.kind(id.group).byID[id.id]; t != nil && t.dangling() {
			t.name, t.storedName = name, name
		}
	}
	return m
}

func (m *model) loadTenants(into *tenants, records []tenantRecord) {
	// The spare room saves a large store from growing for a few new tenants.
	room := len(records) + len(records)/64
	into.all = make([]*tenant, 0, room)
	into.byID = make(map[string]*tenant, room)
	into.byName = make(map[string]*tenant, room)
	block := make([]tenant, len(records))
	for i := range records {
		r, t := &records[i], &block[i]
		*t = tenant{tenantName: tenantName{r.Name, into.group}, id: r.ID, storedName: r.Name, external: r.External}
		if first := into.byID[r.ID]; first != nil {
			m.shadow(first, t.tenantName)
			continue
		}
		if into.group {
			t.members = &roster{stored: m.users.referTo(nil, r.Members)}
		}
		m.hasExternal = m.hasExternal || r.External
		into.all = append(into.all, t)
		if first := into.byName[r.Name]; first != nil {
			into.byID[r.ID], into.byName[r.Name] = t, m.noteClash(first, t)
		} else {
			into.byID[r.ID], into.byName[r.Name] = t, t
		}
	}
}

// noteClash records two tenants of one name, and returns the one that the name means.
func (m *model) noteClash(first, second *tenant) *tenant {
	if first.external == second.external {
		m.clashes = append(m.clashes, fmt.Sprintf("%s has two ids, %q and %q", second, first.id, second.id))
		return second
	}
	if first.external {
		first, second = second, first
	}
	m.duplicates = append(m.duplicates, duplicate{local: first, external: second})
	return first
}

func (m *model) shadow(first *tenant, name tenantName) {
	if first.tenantName != name {
		first.sharesID = true
		m.shadowedTenants[name] = first.id
	}
}

func (m *model) loadPolicy(r *policyRecord) {
	if m.policyIDs[r.ID] {
		m.shadowedPolicies[r.key()] = r.ID
		return
	}
	if twin := m.byKey[r.key()]; twin != nil {
		m.clashes = append(m.clashes, fmt.Sprintf("the policy to %s %s has two ids, %q and %q", r.Action, r.Resource, twin.id, r.ID))
	}
	p := &policy{policyKey: r.key(), id: r.ID, unread: r.unread}
	p.members.stored = make([]*tenant, 0, len(r.Users)+len(r.Groups))
	p.members.stored = m.users.referTo(m.groups.referTo(p.members.stored, r.Groups), r.Users)
	p.perhaps.stored = m.users.referTo(nil, r.perhaps)
	m.addPolicy(p)
}

func (m *model) addPolicy(p *policy) {
	m.policies = append(m.policies, p)
	m.byKey[p.policyKey] = p
	m.policyIDs[p.id] = true
}

func (m *model) kind(group bool) *tenants {
	if group {
		return &m.groups
	}
	return &m.users
}

// find returns the tenant that has this name as planned so far, or nil.
func (m *model) find(name tenantName) *tenant { return m.kind(name.group).byName[name.name] }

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

// expect makes room for this many tenants at once, if most of them are new.
func (ts *tenants) expect(count int) {
	if count <= 2*len(ts.all) {
		return
	}
	byID, byName := make(map[string]*tenant, count), make(map[string]*tenant, count)
	maps.Copy(byID, ts.byID)
	maps.Copy(byName, ts.byName)
	ts.all, ts.byID, ts.byName = slices.Grow(ts.all, count), byID, byName
}

// referTo appends the tenants with these ids to list.
func (ts *tenants) referTo(list []*tenant, ids []string) []*tenant {
	for _, id := range ids {
		list = append(list, ts.withID(id))
	}
	return list
}

// withID returns the tenant with this id, which is a dangling one if nothing
// defines it. The empty id gives a fresh tenant each time.
func (ts *tenants) withID(id string) *tenant {
	if t := ts.byID[id]; t != nil {
		return t
	}
	t := &tenant{tenantName: tenantName{group: ts.group}, id: id}
	if ts.group {
		t.members = &roster{}
	}
	ts.all = append(ts.all, t)
	if id != "" {
		ts.byID[id] = t
	}
	return t
}

func (ts *tenants) setName(t *tenant, name string) {
	delete(ts.byName, t.name)
	t.name = name
	ts.byName[name] = t
}

func (t *tenant) dangling() bool { return t.name == "" }

func (t *tenant) renamed() bool { return t.storedName != "" && t.storedName != t.name }

func (t *tenant) String() string {
	if t.dangling() {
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
func (p *policy) mayHave(t *tenant) bool { return p.members.had(t) || p.perhaps.had(t) }

// holds reports whether a user is a stored member, directly or through a group.
func (p *policy) holds(user *tenant) bool {
	return slices.ContainsFunc(p.members.stored, func(t *tenant) bool { return t == user || t.group && t.members.had(user) })
}

// willHold reports whether a tenant is a member once the plan is applied, directly or through a group.
func (p *policy) willHold(t *tenant) bool {
	if p.members.has(t) {
		return true
	}
	for member := range p.members.planned {
		if member.group && member.members.has(t) {
			return true
		}
	}
	return false
}
