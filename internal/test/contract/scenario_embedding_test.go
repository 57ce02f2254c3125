package contract

import (
	"fmt"
	"strings"

	"github.com/nifikit/nifikit/nifi"
)

// embedding covers what an operator needs beside the typed calls.
func embedding(s *session) {
	user, err := s.admin().CreateUser(s.ctx, "by-id")
	s.ok(err)
	group, err := s.admin().CreateGroup(s.ctx, "by-id-team", user)
	s.ok(err)
	user, err = s.client(s.first, admin).UserByID(s.ctx, user.ID)
	s.ok(err)
	group, err = s.client(s.first, admin).GroupByID(s.ctx, group.ID)
	s.ok(err)
	s.equal([][]string{names(user.Groups), names(group.Members)}, [][]string{{"by-id-team"}, {"by-id"}})
	s.fails(nifi.ErrNotFound, errOf(s.admin().UserByID(s.ctx, group.ID)))
	s.fails(nifi.ErrNotFound, errOf(s.admin().GroupByID(s.ctx, user.ID)))

	// NiFi stores, and deletes, a policy that it never checks.
	lenient := nifi.WithUncheckedActions(func(nifi.Resource, nifi.Action) {})
	policy, err := s.client(s.leader, admin, lenient).CreatePolicy(s.ctx, nifi.ResourceFlow, nifi.Write, user)
	s.ok(err)
	s.ok(s.admin().DeletePolicy(s.ctx, policy.ID))

	var made, read struct {
		ID        string
		Revision  struct{ Version int }
		Component struct{ Name string }
	}
	const entity = `{"revision":{"version":0},"component":{"name":"made by Do"}}`
	s.ok(s.client(s.first, admin).Do(s.ctx, "POST", "/process-groups/root/process-groups", entity, &made))
	path := "/process-groups/" + made.ID
	s.ok(s.admin().DoOnNode(s.ctx, s.second.node(), "GET", path, nil, &read))
	s.equal([]any{read, read.Component.Name}, []any{made, "made by Do"})
	var download strings.Builder
	s.ok(s.admin().Do(s.ctx, "GET", path, nil, &download))
	s.equal(strings.Contains(download.String(), `"made by Do"`), true)

	s.fails(nifi.ErrInvalid, s.admin().Do(s.ctx, "POST", path+"/process-groups", `{"revision":{"version":0},"component":{}}`, nil))
	s.fails(nifi.ErrConflict, s.admin().Do(s.ctx, "DELETE", path+"?version=7", nil, nil))
	s.ok(s.admin().Do(s.ctx, "DELETE", fmt.Sprintf("%s?version=%d", path, read.Revision.Version), nil, nil))
	s.fails(nifi.ErrNotFound, s.admin().Do(s.ctx, "GET", path, nil, &read))
	s.fails(nifi.ErrNotFound, s.admin().Do(s.ctx, "DELETE", path+"?version=1", nil, nil))
	s.fails(nifi.ErrInvalid, s.admin().Do(s.ctx, "GET", "/no-such-endpoint", nil, &read))
}
