package contract

import (
	"slices"

	"github.com/nifikit/nifikit/nifi"
)

// memberships shows what the lock-out guard relies on: where a right that comes
// through a group is seen, and that the groups of a login count by name.
func memberships(s *session) {
	const member, gateway = "CN=group-member", "CN=group-gateway"
	resource := nifi.ProcessGroup(s.do("group", "Archive")).Policies()
	user, err := s.admin().CreateUser(s.ctx, member)
	s.ok(err)
	proxy, err := s.admin().CreateUser(s.ctx, gateway)
	s.ok(err)
	group, err := s.admin().CreateGroup(s.ctx, "archivists", user)
	s.ok(err)
	policy, err := s.admin().CreatePolicy(s.ctx, resource, nifi.Read, group, proxy)
	s.ok(err)

	// The user's list has the group's policy, and the policy does not have the user.
	user, err = s.admin().FindUser(s.ctx, member)
	s.ok(err)
	s.equal(slices.ContainsFunc(user.Policies, func(p nifi.PolicyRef) bool { return p.ID == policy.ID }), true)
	policy, err = s.admin().PolicyByID(s.ctx, policy.ID)
	s.ok(err)
	s.equal([][]string{names(policy.Users), names(policy.Groups)}, [][]string{{gateway}, {"archivists"}})
	request := "GET /policies/" + policy.ID
	s.send(raw{as: member, line: request}, 200, policy.ID)

	// A login may name groups, as a proxy does here. Its user need not exist.
	s.do("grant", gateway, "write", "/proxy")
	claiming := func(groups string) raw {
		return raw{as: gateway, line: request, header: map[string]string{
			"X-ProxiedEntitiesChain": "<visitor@example.com>", "X-ProxiedEntityGroups": groups,
		}}
	}
	s.send(claiming("<others><archivists>"), 200, policy.ID)
	s.send(claiming("<Archivists>"), 403, "Unable to view")
	s.ok(errOf(s.admin().RenameGroup(s.ctx, group, "curators")))
	s.send(claiming("<archivists>"), 403, "Unable to view")
	s.send(raw{as: member, line: request}, 200, policy.ID)
	s.do("distrust", gateway)
}
