package testcluster

import (
	"net/http"
	"slices"
	"strings"
	"testing"
)

// Grant lets identity "read" or "write" resource, and first makes it a user if it
// is none. A resource that ends in /process-groups/root means the root group.
// A policy that Grant creates holds identity alone, whatever was inherited.
func (c *Cluster) Grant(tb testing.TB, identity, action, resource string) {
	tb.Helper()
	if prefix, ok := strings.CutSuffix(resource, "/process-groups/root"); ok {
		root, err := c.rootID()
		check(tb, err)
		resource = prefix + "/process-groups/" + root
	}
	check(tb, c.grant(action, resource, identity))
}

func (c *Cluster) grant(action, resource string, identities ...string) error {
	return c.await("a grant on "+resource, nil, func() error {
		n, err := c.connectedNode()
		if err != nil {
			return err
		}
		users, err := n.ensureUsers(identities)
		if err != nil {
			return err
		}
		return n.addToPolicy(action, resource, users)
	})
}

func (n *Node) ensureUsers(identities []string) ([]ref, error) {
	var known struct {
		Users []entity `json:"users"`
	}
	if err := n.call(http.MethodGet, "/tenants/users", nil, &known); err != nil {
		return nil, err
	}
	users := make([]ref, len(identities))
	for i, identity := range identities {
		if at := slices.IndexFunc(known.Users, func(u entity) bool { return u.Component.Identity == identity }); at >= 0 {
			users[i].ID = known.Users[at].ID
		} else if err := n.call(http.MethodPost, "/tenants/users", creation(object{"identity": identity}), &users[i]); err != nil {
			return nil, err
		}
	}
	return users, nil
}

func (n *Node) addToPolicy(action, resource string, users []ref) error {
	var policy entity
	err := n.call(http.MethodGet, "/policies/"+action+resource, nil, &policy)
	if err != nil && statusOf(err) != http.StatusNotFound {
		return err
	}
	if policy.Component.Resource != resource { // there is none, or only an ancestor's
		return n.call(http.MethodPost, "/policies", creation(object{"resource": resource, "action": action, "users": users}), nil)
	}
	all := policy.Component.Users
	for _, user := range users {
		if !slices.Contains(all, user) {
			all = append(all, user)
		}
	}
	if len(all) == len(policy.Component.Users) {
		return nil
	}
	return n.setMembers(policy, all, policy.Component.UserGroups)
}

func (n *Node) setMembers(policy entity, users, groups []ref) error {
	return n.call(http.MethodPut, "/policies/"+policy.ID, object{
		"revision":  policy.Revision,
		"component": object{"id": policy.ID, "users": users, "userGroups": groups},
	}, nil)
}

// openCanvas lets the admin build a flow, which NiFi's seed does not on a first
// start. Access to data is checked for the nodes that pass a request on, too.
func (c *Cluster) openCanvas() error {
	if c.root != "" {
		return nil
	}
	root, err := c.rootID()
	if err != nil {
		return err
	}
	withNodes := []string{AdminIdentity}
	for _, n := range c.Nodes {
		withNodes = append(withNodes, n.Identity)
	}
	for _, action := range []string{"read", "write"} {
		if err := c.grant(action, "/process-groups/"+root, AdminIdentity); err != nil {
			return err
		}
		if err := c.grant(action, "/data/process-groups/"+root, withNodes...); err != nil {
			return err
		}
	}
	c.root = root
	return nil
}
