package testcluster

import (
	"net/http"
	"slices"
	"testing"
)

// The tenants of a [LivedIn] cluster, beside the admin and the nodes.
const (
	// AdminGroup holds the admin and SecondAdmin, and all that they may do.
	AdminGroup = "NiFi Administrators"
	// NodeGroup holds the original nodes, and all that they may do.
	NodeGroup = "NiFi Nodes"
	// TeamGroup holds the two analysts, and may read /flow.
	TeamGroup = "Finance & Reporting"

	// SecondAdmin is a name with a comma, as NiFi prints it from a certificate.
	SecondAdmin = `CN="Operations, Night Shift", OU=IT, O=Example`
	// AnalystByMail is a name as a single sign-on gives it.
	AnalystByMail = "analyst+finance@example.com"
	// AnalystByCertificate is a name with letters beyond ASCII.
	AnalystByCertificate = "CN=Prüfung Zürich, OU=Finance, O=Example"
)

// LivedIn returns the [Shared] cluster, set up as people do: the admin and the
// nodes hold their rights only through groups, names are e-mail addresses and
// distinguished names, and there are the process groups Finance and
// Finance/Reports. That lasts for all later tests of the binary.
// [Cluster.StartTraffic] adds a running flow.
func LivedIn(tb testing.TB) *Cluster {
	tb.Helper()
	c := Shared(tb)
	c.MoveIn(tb)
	return c
}

// MoveIn does to any running cluster what [LivedIn] does to the shared one.
func (c *Cluster) MoveIn(tb testing.TB) {
	tb.Helper()
	if c.livedIn {
		return
	}
	c.Group(tb, "Finance", "Reports")
	n, err := c.connectedNode()
	check(tb, err)
	check(tb, n.moveIntoGroup(AdminGroup, AdminIdentity, SecondAdmin))
	check(tb, n.moveIntoGroup(NodeGroup, c.seed().Nodes...))
	check(tb, c.grant("read", "/flow", AnalystByMail))
	check(tb, n.moveIntoGroup(TeamGroup, AnalystByMail, AnalystByCertificate))
	c.livedIn = true
}

// moveIntoGroup makes a group of users, which takes the first one's place in every
// policy. The others lose their own places there too.
func (n *Node) moveIntoGroup(name string, identities ...string) error {
	users, err := n.ensureUsers(identities)
	if err != nil {
		return err
	}
	var first struct {
		Component struct {
			Policies []ref `json:"accessPolicies"`
		} `json:"component"`
	}
	if err := n.call(http.MethodGet, "/tenants/users/"+users[0].ID, nil, &first); err != nil {
		return err
	}
	var group ref
	if err := n.call(http.MethodPost, "/tenants/user-groups", creation(object{"identity": name, "users": users}), &group); err != nil {
		return err
	}
	for _, held := range first.Component.Policies {
		var policy entity
		if err := n.call(http.MethodGet, "/policies/"+held.ID, nil, &policy); err != nil {
			return err
		}
		others := slices.DeleteFunc(policy.Component.Users, func(user ref) bool { return slices.Contains(users, user) })
		if err := n.setMembers(policy, others, append(policy.Component.UserGroups, group)); err != nil {
			return err
		}
	}
	return nil
}
