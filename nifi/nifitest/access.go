package nifitest

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/nifikit/nifikit/nifi"
)

// Access is a cluster's users, groups and policies. Members are ids, and an id
// that belongs to nobody is a dangling member.
type Access struct {
	Users    []User   `json:"users"`
	Groups   []Group  `json:"groups"`
	Policies []Policy `json:"policies"`
}

// A User is someone whom policies can name.
type User struct {
	ID       string `json:"id"`
	Identity string `json:"identity"`
	ReadOnly bool   `json:"readOnly,omitempty"` // comes from LDAP or the like
}

// A Group is a set of users.
type Group struct {
	ID       string   `json:"id"`
	Name     string   `json:"name"`
	ReadOnly bool     `json:"readOnly,omitempty"` // comes from LDAP or the like
	Members  []string `json:"members,omitempty"`
}

// A Policy allows its users and groups one action on one resource.
type Policy struct {
	ID       string        `json:"id"`
	Resource nifi.Resource `json:"resource"`
	Action   nifi.Action   `json:"action"`
	Users    []string      `json:"users,omitempty"`
	Groups   []string      `json:"groups,omitempty"`
}

// Access returns a copy of the users, groups and policies that the connected
// nodes hold.
func (c *Cluster) Access() Access {
	defer c.lock()()
	return c.tenants.clone()
}

// EditAccess changes users, groups and policies without a request, on every
// node that is up to date. Revisions stay as they are, and empty ids are filled
// in. If the result has duplicates, which would stop NiFi from starting,
// nothing changes; only a read-only tenant may have a local one's name, as when
// a directory gets that name later. Requests wait meanwhile, so the function
// must not send any, nor call EditAccess or Grant.
func (c *Cluster) EditAccess(edit func(*Access)) error {
	c.editing.Lock()
	defer c.editing.Unlock()
	access := c.Access()
	edit(&access)
	access = access.clone()
	defer c.lock()()
	if err := c.complete(access); err != nil {
		return fmt.Errorf("nifitest: edit access: %w", err)
	}
	c.editEverywhere(func(t *tenancy) { t.Access, t.torn = access, false })
	return nil
}

// Grant is a shortcut for EditAccess that adds a user to a policy, creating
// either if need be. A new policy copies nothing from the one that it replaces.
func (c *Cluster) Grant(identity string, resource nifi.Resource, action nifi.Action) {
	c.editing.Lock()
	defer c.editing.Unlock()
	defer c.lock()()
	c.editEverywhere(func(t *tenancy) { c.grant(t, identity, c.resolveRoot(string(resource)), string(action)) })
}

// Allowed reports whether NiFi would allow the action, considering groups and
// inheritance.
func (c *Cluster) Allowed(identity string, resource nifi.Resource, action nifi.Action) bool {
	defer c.lock()()
	return c.decide(c.tenants, identity, c.resolveRoot(string(resource)), string(action)) == approved
}

func (c *Cluster) editEverywhere(edit func(*tenancy)) {
	var current []*machine
	for _, m := range c.machines {
		if m.ownTenants != nil && m.ownTenants.sameFiles(c.tenants) {
			current = append(current, m)
		}
	}
	edit(c.editTenants())
	for _, m := range current {
		m.ownTenants = c.tenants.share()
	}
}

// complete fills in missing ids, and refuses duplicates.
func (c *Cluster) complete(access Access) error {
	var err error
	seen := map[string]bool{}
	admit := func(id *string, what string) {
		if *id == "" {
			*id = c.newID()
		}
		for _, key := range []string{what, fmt.Sprintf("id %q", *id)} {
			if seen[key] {
				err = cmp.Or(err, fmt.Errorf("%s occurs twice", key))
			}
			seen[key] = true
		}
	}
	for i, user := range access.Users {
		admit(&access.Users[i].ID, describeTenant("user", user.Identity, user.ReadOnly))
	}
	for i, group := range access.Groups {
		admit(&access.Groups[i].ID, describeTenant("group", group.Name, group.ReadOnly))
	}
	for i, policy := range access.Policies {
		if policy.Action != read && policy.Action != write {
			return fmt.Errorf("the action %q on %q is neither read nor write", policy.Action, policy.Resource)
		}
		admit(&access.Policies[i].ID, fmt.Sprintf("the policy for %s on %q", policy.Action, policy.Resource))
	}
	return err
}

// describeTenant keeps a directory's names apart from local ones: a running NiFi takes both.
func describeTenant(kind, name string, readOnly bool) string {
	if readOnly {
		kind = "read-only " + kind
	}
	return fmt.Sprintf("%s %q", kind, name)
}

func (c *Cluster) grant(t *tenancy, identity, resource, action string) {
	u := slices.IndexFunc(t.Users, func(user User) bool { return user.Identity == identity })
	if u < 0 {
		u, t.Users = len(t.Users), append(t.Users, User{ID: c.newID(), Identity: identity})
	}
	p := slices.IndexFunc(t.Policies, func(policy Policy) bool { return policy.key() == policyKey{resource, action} })
	if p < 0 {
		p, t.Policies = len(t.Policies), append(t.Policies, Policy{ID: c.newID(), Resource: nifi.Resource(resource), Action: nifi.Action(action)})
	}
	if policy := &t.Policies[p]; !slices.Contains(policy.Users, t.Users[u].ID) {
		policy.Users = append(policy.Users, t.Users[u].ID)
	}
}

// seed makes an empty flow, and the tenants with which NiFi begins.
func (c *Cluster) seed(nodes []*machine) {
	c.components, c.connectors = map[string]*component{}, nil
	for _, q := range c.queues {
		q.config = QueueConfig{} // its processors went with the old flow
	}
	c.rootID = c.addComponent(nil, "process-groups", "NiFi Flow").id
	c.tenants = &tenancy{revisions: map[string]revision{}}
	root := "/process-groups/" + c.rootID
	for _, resource := range []string{"/flow", "/system", "/resources"} {
		c.grant(c.tenants, Admin, resource, read)
	}
	c.grant(c.tenants, Admin, "/restricted-components", write)
	for _, resource := range []string{"/tenants", "/policies", "/controller", root, "/data" + root} {
		c.grant(c.tenants, Admin, resource, read)
		c.grant(c.tenants, Admin, resource, write)
	}
	for _, m := range nodes {
		if c.config.Standalone {
			break
		}
		c.grant(c.tenants, m.config.Identity, "/proxy", write)
		c.grant(c.tenants, m.config.Identity, "/data"+root, read)
		c.grant(c.tenants, m.config.Identity, "/data"+root, write)
		if !c.version.isOne() {
			c.grant(c.tenants, m.config.Identity, "/controller", read)
		}
	}
}

func (a Access) clone() Access {
	a = Access{slices.Clone(a.Users), slices.Clone(a.Groups), slices.Clone(a.Policies)}
	for i := range a.Groups {
		a.Groups[i].Members = slices.Clone(a.Groups[i].Members)
	}
	for i := range a.Policies {
		a.Policies[i].Users = slices.Clone(a.Policies[i].Users)
		a.Policies[i].Groups = slices.Clone(a.Policies[i].Groups)
	}
	return a
}
