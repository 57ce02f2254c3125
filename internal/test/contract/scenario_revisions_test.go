package contract

import "fmt"

// revisions covers NiFi's optimistic locking, and the client id that defeats it.
func revisions(s *session) {
	user, err := s.admin().CreateUser(s.ctx, "editor")
	s.ok(err)
	group, err := s.admin().CreateGroup(s.ctx, "editors", user)
	s.ok(err)
	path := " /tenants/user-groups/" + group.ID
	put := func(revision string) raw {
		return raw{line: "PUT" + path, body: fmt.Sprintf(`{"revision":{%s},"component":{"id":%q,"identity":"editors"}}`, revision, group.ID)}
	}
	const stale = "is not the most up-to-date revision"

	s.send(put(`"version":0`), 200, `"users":[]`) // An omitted list empties the group.
	s.send(put(`"version":0`), 409, stale)
	s.send(put(`"version":1,"clientId":"same"`), 200, `"version":2`)
	s.send(raw{line: "GET" + path}, 200, `"clientId":"same"`)
	s.send(put(`"version":1,"clientId":"same"`), 200, `"version":3`)
	s.send(put(`"version":1,"clientId":"other"`), 409, stale)

	s.send(raw{line: "DELETE" + path}, 409, "The revision must be specified")
	s.send(raw{line: "DELETE" + path + "?version=2"}, 409, stale)
	s.send(raw{line: "DELETE" + path + "?version=3"}, 200, group.ID)
	s.send(raw{line: "DELETE" + path + "?version=3"}, 409, stale)
	s.send(raw{line: "DELETE" + path + "?version=0"}, 404, "Unable to find user group")
}
