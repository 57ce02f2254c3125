package nifitest

import (
	"maps"
	"slices"
)

const (
	read  = "read"
	write = "write"
)

// A tenancy is one version of the authorizer's state. Nodes that are out of the
// cluster share the version that they last saw, so it is copied on write.
type tenancy struct {
	Access
	revisions map[string]revision
	torn      bool // a line feed has cut off users.xml
	shared    bool
	cached    *index
}

type revision struct {
	ClientID     string `json:"clientId,omitempty"`
	Version      int64  `json:"version"`
	LastModifier string `json:"lastModifier,omitempty"`
}

type policyKey struct{ resource, action string }

func (p *Policy) key() policyKey { return policyKey{string(p.Resource), string(p.Action)} }

// An index points into a tenancy, and lasts until the next edit.
type index struct {
	users, usersByIdentity map[string]*User
	groups                 map[string]*Group
	policies               map[string]*Policy
	policiesByKey          map[policyKey]*Policy
	groupsOf               map[string][]*Group  // by user id
	policiesOf             map[string][]*Policy // by user or group id
}

func (t *tenancy) share() *tenancy {
	t.shared = true
	return t
}

// editTenants returns the cluster's tenancy for writing. Pointers from its
// earlier index must not be written through.
func (c *Cluster) editTenants() *tenancy {
	if t := c.tenants; t.shared {
		c.tenants = &tenancy{Access: t.clone(), revisions: maps.Clone(t.revisions), torn: t.torn}
	}
	c.tenants.cached = nil
	return c.tenants
}

func (t *tenancy) index() *index {
	if t.cached != nil {
		return t.cached
	}
	x := &index{
		users: make(map[string]*User, len(t.Users)), usersByIdentity: make(map[string]*User, len(t.Users)),
		groups: map[string]*Group{}, groupsOf: map[string][]*Group{},
		policies: map[string]*Policy{}, policiesByKey: map[policyKey]*Policy{}, policiesOf: map[string][]*Policy{},
	}
	for i := range t.Users {
		user := &t.Users[i]
		x.users[user.ID], x.usersByIdentity[user.Identity] = user, user
	}
	for i := range t.Groups {
		group := &t.Groups[i]
		x.groups[group.ID] = group
		for _, id := range group.Members {
			x.groupsOf[id] = append(x.groupsOf[id], group)
		}
	}
	for i := range t.Policies {
		policy := &t.Policies[i]
		x.policies[policy.ID], x.policiesByKey[policy.key()] = policy, policy
		for _, id := range slices.Concat(policy.Users, policy.Groups) {
			x.policiesOf[id] = append(x.policiesOf[id], policy)
		}
	}
	t.cached = x
	return x
}

// sameFiles reports whether two nodes would agree on their users.xml and
// authorizations.xml. Order does not count, and ids do.
func (t *tenancy) sameFiles(other *tenancy) bool {
	if t == other {
		return true
	}
	a, b := t.index(), other.index()
	return maps.EqualFunc(a.users, b.users, func(x, y *User) bool { return *x == *y }) &&
		maps.EqualFunc(a.groups, b.groups, func(x, y *Group) bool { return x.Name == y.Name && sameSet(x.Members, y.Members) }) &&
		maps.EqualFunc(a.policies, b.policies, func(x, y *Policy) bool {
			return x.key() == y.key() && sameSet(x.Users, y.Users) && sameSet(x.Groups, y.Groups)
		})
}

func sameSet(a, b []string) bool {
	return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}

// remove deletes a user, group or policy, and every mention of it. The
// revisions of whatever mentioned it stay as they are.
func (t *tenancy) remove(id string) {
	matches := func(member string) bool { return member == id }
	t.Users = slices.DeleteFunc(t.Users, func(user User) bool { return user.ID == id })
	t.Groups = slices.DeleteFunc(t.Groups, func(group Group) bool { return group.ID == id })
	t.Policies = slices.DeleteFunc(t.Policies, func(policy Policy) bool { return policy.ID == id })
	for i := range t.Groups {
		t.Groups[i].Members = slices.DeleteFunc(t.Groups[i].Members, matches)
	}
	for i := range t.Policies {
		t.Policies[i].Users = slices.DeleteFunc(t.Policies[i].Users, matches)
		t.Policies[i].Groups = slices.DeleteFunc(t.Policies[i].Groups, matches)
	}
	delete(t.revisions, id)
}

// holdsGroupNamed reports whether a policy has a group with one of these names.
func (x *index) holdsGroupNamed(policy *Policy, names []string) bool {
	return len(names) > 0 && slices.ContainsFunc(policy.Groups, func(id string) bool {
		return x.groups[id] != nil && slices.Contains(names, x.groups[id].Name)
	})
}
