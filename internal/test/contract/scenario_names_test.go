package contract

import (
	"encoding/json"
	"fmt"
	"net/url"
	"strings"

	"github.com/nifikit/nifikit/nifi"
)

// oddNames shows that a NiFi 2 cluster garbles some names in a search, and that
// the client finds and deletes their tenants all the same.
func oddNames(s *session) {
	// The client would refuse a tab.
	create := func(kind, name string) string {
		var made struct{ ID string }
		body := fmt.Sprintf(`{"revision":{"version":0},"component":{"identity":%q}}`, name)
		s.ok(json.Unmarshal([]byte(s.send(raw{line: "POST /tenants/" + kind, body: body}, 201, "")), &made))
		return made.ID
	}
	// These are what garbling makes of two of the names below.
	lookAlikes := []string{"carol ops@example.com", "Zo\u00eb Odd"}
	for _, name := range lookAlikes {
		create("users", name)
	}

	for _, tt := range []struct {
		name    string
		garbled bool
	}{
		{"carol+ops@example.com", true},
		{"Zoe\u0308 Odd", true},
		{"\u0418\u0306+\u0418\u0306", true}, // no part of it survives
		{"tab\tname", false},
		{"Research&Design", false},
	} {
		userID, groupID := create("users", tt.name), create("user-groups", tt.name)
		found := s.send(raw{line: "GET /tenants/search-results?q=" + url.QueryEscape(tt.name)}, 200, "")
		s.equal([]any{tt.name, strings.Contains(found, userID)}, []any{tt.name, s.isOne() || !tt.garbled})

		user, err := s.client(s.first, admin).FindUser(s.ctx, tt.name)
		s.ok(err)
		group, err := s.admin().FindGroup(s.ctx, tt.name)
		s.ok(err)
		s.equal([]string{user.ID, user.Identity, group.ID, group.Name}, []string{userID, tt.name, groupID, tt.name})

		s.ok(s.admin().DeleteUser(s.ctx, user))
		s.ok(s.admin().DeleteGroup(s.ctx, group))
		s.send(raw{line: "GET /tenants/users/" + userID}, 404, "Unable to find user")
		s.send(raw{line: "GET /tenants/user-groups/" + groupID}, 404, "Unable to find user group")
		s.fails(nifi.ErrNotFound, errOf(s.admin().FindUser(s.ctx, tt.name)))
	}
	for _, name := range lookAlikes {
		s.ok(errOf(s.admin().FindUser(s.ctx, name)))
	}
}
