package access

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
)

// A Tenant is a user or a group. A dangling one is an id that something
// refers to and nothing defines; it has no name.
type Tenant struct {
	TenantName             // as planned
	ID         string      // empty until a live cluster has chosen it
	StoredName string      // empty if it is new or dangling
	Members    *MemberList // of a group

	External    bool // it lives in another provider
	SharesID    bool // a later entry, which NiFi ignores, has the same id
	Created     bool // the plan creates it
	Written     bool // its creation has been applied
	Deleted     bool // the plan deletes it
	InSpec      bool // the spec mentions it
	ExactGrants bool // the spec names all its direct grants
	Owned       bool // it matches a pattern under owns

	StoredRights, PlannedRights Rights // filled in by ComputeRights
}

// IsDangling reports whether t is only an id that a group or policy lists.
func (t *Tenant) IsDangling() bool { return t.Name == "" }

// IsRenamed reports whether the plan gives a stored tenant another name.
func (t *Tenant) IsRenamed() bool { return t.StoredName != "" && t.StoredName != t.Name }

// IsLocal reports whether t lives in the users file, and so can be edited.
func (t *Tenant) IsLocal() bool { return !t.IsDangling() && !t.External }

// HasDerivedID reports whether t has the id that NiFi derives from its name.
func (t *Tenant) HasDerivedID() bool { return t.ID == DerivedID(t.Name) }

// String names the tenant for people, by its id if it is dangling.
func (t *Tenant) String() string {
	if t.IsDangling() {
		return "unknown " + t.Kind() + " id " + strconv.Quote(t.ID)
	}
	return t.TenantName.String()
}

// Compare orders tenants by kind, name and id. Dangling ones come first in their kind.
func (t *Tenant) Compare(other *Tenant) int {
	if order := t.TenantName.Compare(other.TenantName); order != 0 {
		return order
	}
	return cmp.Compare(t.ID, other.ID)
}

// TenantSet holds either all users or all groups.
type TenantSet struct {
	isGroup bool
	All     []*Tenant
	ByID    map[string]*Tenant
	ByName  map[string]*Tenant
}

// Reserve makes room for this many tenants at once, if most of them are new.
func (ts *TenantSet) Reserve(count int) {
	if count <= 2*len(ts.All) {
		return
	}
	byID, byName := make(map[string]*Tenant, count), make(map[string]*Tenant, count)
	maps.Copy(byID, ts.ByID)
	maps.Copy(byName, ts.ByName)
	ts.All, ts.ByID, ts.ByName = slices.Grow(ts.All, count), byID, byName
}

// appendByID appends the tenants with these ids to list.
func (ts *TenantSet) appendByID(list []*Tenant, ids []string) []*Tenant {
	for _, id := range ids {
		list = append(list, ts.WithID(id))
	}
	return list
}

// WithID returns the tenant with this id, which is a dangling one if nothing
// defines it. The empty id gives a fresh tenant each time.
func (ts *TenantSet) WithID(id string) *Tenant {
	if t := ts.ByID[id]; t != nil {
		return t
	}
	t := &Tenant{TenantName: TenantName{IsGroup: ts.isGroup}, ID: id}
	if ts.isGroup {
		t.Members = &MemberList{}
	}
	ts.All = append(ts.All, t)
	if id != "" {
		ts.ByID[id] = t
	}
	return t
}

// SetName names or renames a tenant, and updates ByName.
func (ts *TenantSet) SetName(t *Tenant, name string) {
	delete(ts.ByName, t.Name)
	t.Name = name
	ts.ByName[name] = t
}

// SplitIDs returns the ids of the groups and of the users among members.
func SplitIDs(members []*Tenant) (groups, users []string) {
	for _, member := range members {
		if member.IsGroup {
			groups = append(groups, member.ID)
		} else {
			users = append(users, member.ID)
		}
	}
	return groups, users
}
