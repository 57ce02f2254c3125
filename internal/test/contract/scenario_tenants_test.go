package contract

import (
	"fmt"
	"slices"

	"github.com/nifikit/nifikit/nifi"
)

// tenants follows users and a group from creation to deletion.
func tenants(s *session) {
	bob, err := s.admin().CreateUser(s.ctx, "bob")
	s.ok(err)
	zoe, err := s.client(s.first, admin).CreateUser(s.ctx, "Zoë <Bob> & co")
	s.ok(err)
	team, err := s.admin().CreateGroup(s.ctx, "team", bob)
	s.ok(err)
	s.fails(nifi.ErrExists, errOf(s.admin().CreateUser(s.ctx, "bob")))
	s.fails(nifi.ErrExists, errOf(s.admin().CreateGroup(s.ctx, "team")))
	s.fails(nifi.ErrNotFound, errOf(s.admin().CreateGroup(s.ctx, "ghosts", nifi.User{ID: unknownID})))

	// A search ignores case and matches parts, and the client does not.
	found, err := s.admin().FindUser(s.ctx, "bob")
	s.ok(err)
	s.equal([]any{found.ID, names(found.Groups)}, []any{bob.ID, []string{"team"}})
	s.fails(nifi.ErrNotFound, errOf(s.admin().FindUser(s.ctx, "BOB")))

	s.ok(s.admin().AddMembers(s.ctx, team, zoe))
	s.fails(nifi.ErrNotFound, s.admin().AddMembers(s.ctx, team, nifi.User{ID: unknownID}))
	s.fails(nifi.ErrExists, errOf(s.admin().RenameUser(s.ctx, bob, zoe.Identity)))
	s.ok(errOf(s.admin().CreateGroup(s.ctx, "bob"))) // A user and a group may share a name.
	s.fails(nifi.ErrExists, errOf(s.admin().RenameGroup(s.ctx, team, "bob")))
	s.ok(errOf(s.admin().RenameGroup(s.ctx, team, zoe.Identity)))
	s.ok(errOf(s.admin().RenameUser(s.ctx, bob, "robert")))
	crew, err := s.admin().RenameGroup(s.ctx, team, "crew")
	s.ok(err)
	s.equal([]any{crew.ID, names(crew.Members)}, []any{team.ID, []string{zoe.Identity, "robert"}})

	users, err := s.admin().Users(s.ctx)
	s.ok(err)
	s.equal(slices.ContainsFunc(users, func(u nifi.User) bool { return u.ID == bob.ID && u.Identity == "robert" }), true)

	s.ok(s.admin().DeleteUser(s.ctx, zoe))
	s.ok(s.admin().DeleteUser(s.ctx, zoe))
	crew, err = s.admin().FindGroup(s.ctx, "crew")
	s.ok(err)
	s.equal(names(crew.Members), []string{"robert"})
	s.ok(s.admin().RemoveMembers(s.ctx, crew, bob))
	s.ok(s.admin().DeleteGroup(s.ctx, crew))
	s.ok(s.admin().DeleteGroup(s.ctx, crew))

	const post, entity = "POST /tenants/users", `{"revision":{"version":%d},"component":{"id":%s,"identity":%q}}`
	s.send(raw{line: post, body: fmt.Sprintf(entity, 0, "null", " ")}, 400, "identity must be specified")
	s.send(raw{line: post, body: fmt.Sprintf(entity, 1, "null", "x")}, 400, "A revision of 0 must be specified")
	s.send(raw{line: post, body: fmt.Sprintf(entity, 0, `"mine"`, "x")}, 400, "ID cannot be specified")
}
