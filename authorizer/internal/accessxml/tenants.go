package accessxml

import (
	"bytes"
	"slices"
)

// The slots of <tenants> and of <policy>.
const (
	slotGroups = iota
	slotUsers
)

// User is a user in users.xml.
type User struct{ ID, Identity string }

// Group is a group in users.xml. Users holds the ids of its members.
type Group struct {
	ID, Name string
	Users    []string
}

// Tenants is a users.xml. Its fields hold the file as it was read, in order.
// Edits do not change them, and callers must not.
type Tenants struct {
	document
	Users  []User
	Groups []Group
}

// NewTenants returns a file without entries, as NiFi writes it.
func NewTenants() *Tenants {
	t, _ := ParseTenants("", []byte(declaration+"<tenants>\n    <groups/>\n    <users/>\n</tenants>\n"))
	return t
}

// ParseTenants reads a users.xml, which errors call path. The result refers to
// data, which must not be modified afterwards.
func ParseTenants(path string, data []byte) (*Tenants, error) {
	root := rootShape("tenants",
		listShape("groups", "group", []string{"name"}, "user"),
		listShape("users", "user", []string{"identity"}))
	// The count is only a guess, which saves a long list from being copied as it grows.
	t := &Tenants{Users: slices.Grow([]User(nil), bytes.Count(data, []byte("identity=")))}
	err := t.parse(path, data, root, func(slot int, v values, m members) {
		if slot == slotGroups {
			t.Groups = append(t.Groups, Group{v[0], v[1], m[0]})
		} else {
			t.Users = append(t.Users, User{v[0], v[1]})
		}
	})
	if err != nil {
		return nil, err
	}
	t.lists[slotGroups].idAt = func(i int) string { return t.Groups[i].ID }
	t.lists[slotUsers].idAt = func(i int) string { return t.Users[i].ID }
	return t, nil
}

// AddUser adds a user, whose id must be new.
func (t *Tenants) AddUser(u User) { t.lists[slotUsers].add(values{u.ID, u.Identity}, members{}) }

// AddGroup adds a group, whose id must be new.
func (t *Tenants) AddGroup(g Group) { t.lists[slotGroups].add(values{g.ID, g.Name}, members{g.Users}) }

// RenameUser changes the identity of a user, which must exist.
func (t *Tenants) RenameUser(id, identity string) { t.lists[slotUsers].rename(id, identity) }

// RenameGroup changes the name of a group, which must exist.
func (t *Tenants) RenameGroup(id, name string) { t.lists[slotGroups].rename(id, name) }

// RemoveUser removes every user with the id, if there is any.
func (t *Tenants) RemoveUser(id string) { t.lists[slotUsers].remove(id) }

// RemoveGroup removes every group with the id, if there is any.
func (t *Tenants) RemoveGroup(id string) { t.lists[slotGroups].remove(id) }

// AddMember lists a user in a group, unless it is listed. The group must exist.
func (t *Tenants) AddMember(groupID, userID string) {
	t.lists[slotGroups].addMember(groupID, 0, userID)
}

// RemoveMember takes a user out of a group, if it is listed.
func (t *Tenants) RemoveMember(groupID, userID string) {
	t.lists[slotGroups].removeMember(groupID, 0, userID)
}
