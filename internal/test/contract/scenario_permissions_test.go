package contract

import (
	"slices"

	"github.com/nifikit/nifikit/nifi"
)

// permissions covers what is denied to, or hidden from, someone with few rights.
func permissions(s *session) {
	const identity = "CN=reader"
	reader := func() *nifi.Client { return s.client(s.first, identity) }
	outerID, innerID := s.do("group", "Sales"), s.do("group", "Sales", "Leads")
	outer, inner := nifi.ProcessGroup(outerID), nifi.ProcessGroup(innerID)

	s.fails(nifi.ErrForbidden, errOf(reader().Version(s.ctx)))
	user, err := s.admin().CreateUser(s.ctx, identity)
	s.ok(err)
	s.do("grant", identity, "read", "/flow")
	s.fails(nifi.ErrForbidden, errOf(reader().Nodes(s.ctx)))
	s.fails(nifi.ErrForbidden, errOf(reader().DisconnectNode(s.ctx, s.second.ID)))
	s.fails(nifi.ErrForbidden, errOf(reader().Users(s.ctx)))
	s.fails(nifi.ErrForbidden, errOf(reader().CreateUser(s.ctx, "intruder")))
	s.fails(nifi.ErrForbidden, errOf(reader().Policy(s.ctx, nifi.ResourceFlow, nifi.Read)))
	s.fails(nifi.ErrForbidden, errOf(reader().CreatePolicy(s.ctx, inner, nifi.Write, user)))
	s.send(raw{as: identity, line: "GET /system-diagnostics"}, 403, "Unable to view system diagnostics")

	// Rights over policies add up, and show neither members nor what is inherited.
	s.ok(errOf(s.admin().CreatePolicy(s.ctx, inner, nifi.Read, user)))
	s.ok(errOf(s.admin().CreatePolicy(s.ctx, inner.Policies(), nifi.Read, user)))
	s.ok(errOf(s.admin().Policy(s.ctx, inner, nifi.Read)))
	policy, err := reader().Policy(s.ctx, inner, nifi.Read)
	s.ok(err)
	s.equal(policy.Users, []nifi.Member{{ID: user.ID, Hidden: true}})
	s.fails(nifi.ErrHidden, errOf(reader().EffectivePolicy(s.ctx, inner, nifi.Write)))
	s.fails(nifi.ErrForbidden, errOf(reader().Policy(s.ctx, outer, nifi.Read)))

	// A group's name needs read on it, which its own policy took from the administrator.
	for who, want := range []nifi.ProcessGroupTree{
		{ID: outerID, Name: "Sales", Children: []nifi.ProcessGroupTree{{ID: innerID, Hidden: true}}},
		{ID: outerID, Hidden: true, Children: []nifi.ProcessGroupTree{{ID: innerID, Name: "Leads"}}},
	} {
		root, err := s.client(s.first, []string{admin, identity}[who]).ProcessGroups(s.ctx)
		s.ok(err)
		s.equal(slices.DeleteFunc(root.Children, func(g nifi.ProcessGroupTree) bool { return g.ID != outerID }), []nifi.ProcessGroupTree{want})
	}
	s.send(raw{as: identity, line: "GET /flow/process-groups/" + innerID}, 200, "parentBreadcrumb")

	s.do("grant", identity, "read", "/resources")
	resources, err := reader().Resources(s.ctx)
	s.ok(err)
	s.equal(slices.Contains(resources, nifi.NamedResource{Resource: outer, Name: "Sales"}), true)

	s.do("grant", identity, "read", "/tenants")
	user, err = reader().FindUser(s.ctx, identity)
	s.ok(err)
	s.equal(slices.ContainsFunc(user.Policies, func(p nifi.PolicyRef) bool { return p.Hidden }), true)

	// The queues need no permission on any component, and the disks are left out.
	load, err := reader().Load(s.ctx)
	s.ok(err)
	s.equal([]any{len(load.Nodes), load.Nodes[0].Disk == nil}, []any{3, true})
}
