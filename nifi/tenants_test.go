package nifi_test

import (
	"strings"
	"testing"
	"testing/synctest"

	"github.com/jarcoal/httpmock"

	"github.com/nifikit/nifikit/nifi"
)

const (
	groupPath  = "/tenants/user-groups/g"
	searchPath = "/tenants/search-results"
	stale      = "Node a:8443 is unable to fulfill this request due to: [1, null, g] is not the most up-to-date revision."
	noSuchUser = "Unable to find user with id 'gone'."
	taken      = "User/user group already exists with the identity 'bob'."
)

func found(users ...string) httpmock.Responder {
	return ok(`{"userGroups":[],"users":[` + strings.Join(users, ",") + `]}`)
}

func TestUsersKeepWhatIsHidden(t *testing.T) {
	s := newScript(t, "a")
	s.on("a GET /tenants/users", ok(`{"users":[{"id":"u","component":{"identity":"bob","configurable":false,
		"userGroups":[`+tenant("g", "team", 0)+`],"accessPolicies":[`+policy("p", "/flow", 0)+`,{"id":"q"}]}}]}`))
	wantEqual(t, must(s.client().Users(t.Context()))(t), []nifi.User{{
		ID: "u", Identity: "bob", ReadOnly: true, Groups: []nifi.Member{{ID: "g", Name: "team"}},
		Policies: []nifi.PolicyRef{{ID: "q", Hidden: true}, {ID: "p", Resource: nifi.ResourceFlow, Action: nifi.Read}},
	}})
}

func TestFindIsExact(t *testing.T) {
	s := newScript(t, "a")
	s.on("a GET "+searchPath, found(tenant("1", "Bob", 0), tenant("2", "bob ", 0), tenant("3", "bob", 0)))
	s.on("a GET /tenants/users/3", ok(tenant("3", "bob", 0)))
	c := s.client()
	wantEqual(t, must(c.FindUser(t.Context(), "bob"))(t).ID, "3")
	wantIs(t, errOf(c.FindUser(t.Context(), "bo")), nifi.ErrNotFound)
	wantIs(t, errOf(c.FindGroup(t.Context(), "bob")), nifi.ErrNotFound)
}

func TestACreateInDoubtLooksBeforeItRepeats(t *testing.T) {
	bob := tenant("u", "bob", 0)
	type replies = []httpmock.Responder
	for name, tt := range map[string]struct {
		posts, searches replies
		wantPosts       int
		want            error
	}{
		"applied":         {replies{drop}, replies{found(bob)}, 1, nil},
		"timed out":       {replies{hang}, replies{found(bob)}, 1, nil},
		"not applied":     {replies{fail(500, ""), ok(bob)}, replies{found()}, 2, nil},
		"applied late":    {replies{drop, fail(409, taken)}, replies{found(), found(bob)}, 2, nil},
		"never sent":      {replies{refuse, ok(bob)}, nil, 2, nil},
		"taken before":    {replies{fail(409, taken)}, nil, 1, nifi.ErrExists},
		"cannot be read":  {replies{drop}, replies{fail(403, denied)}, 1, nifi.ErrOutcomeUnknown},
		"fails each time": {replies{fail(500, "Unable to save Authorizations")}, replies{found()}, 4, nifi.ErrOutcomeUnknown},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := newScript(t, "a")
				s.on("a POST /tenants/users", tt.posts...)
				s.on("a GET "+searchPath, tt.searches...)
				s.on("a GET /tenants/users/u", ok(bob))
				got, err := s.client().CreateUser(t.Context(), "bob")
				wantIs(t, err, tt.want)
				wantEqual(t, got.ID == "u", tt.want == nil)
				s.wantCount(`POST /tenants/users {"revision":{"version":0},"component":{"identity":"bob"}}`, tt.wantPosts)
			})
		})
	}
}

func TestAConcurrentAdditionSurvives(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newScript(t, "a")
		s.on("a GET "+groupPath, ok(tenant("g", "team", 1, user("a"))), ok(tenant("g", "team", 2, user("a"), user("c"))))
		s.on("a PUT "+groupPath, fail(409, stale), ok(tenant("g", "team", 3)))
		wantIs(t, s.client().AddMembers(t.Context(), nifi.Group{ID: "g"}, nifi.User{ID: "b"}), nil)
		wantEqual(t, s.matching("PUT")[1],
			`a PUT /tenants/user-groups/g {"revision":{"version":2},"component":{"id":"g","identity":"team","users":[{"id":"a"},{"id":"c"},{"id":"b"}]}}`)
	})
}

func TestMemberChangesThatEndEarly(t *testing.T) {
	for name, tt := range map[string]struct {
		add  string
		put  httpmock.Responder
		puts int
		want error
	}{
		"already a member":  {"a", nil, 0, nil},
		"another 409":       {"b", fail(409, "Cannot update group 'team' to add users that don't exist."), 1, nifi.ErrNotFound},
		"another 400":       {"b", fail(400, "Name can not be null or empty"), 1, nifi.ErrInvalid},
		"endless conflicts": {"b", fail(409, stale), 50, nifi.ErrConflict},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := newScript(t, "a")
				s.on("a GET "+groupPath, ok(tenant("g", "team", 1, user("a"))))
				s.on("a PUT "+groupPath, tt.put)
				wantIs(t, s.client().AddMembers(t.Context(), nifi.Group{ID: "g"}, nifi.User{ID: tt.add}), tt.want)
				s.wantCount("PUT", tt.puts)
			})
		})
	}
}

func TestADanglingMemberIsDroppedOnlyByName(t *testing.T) {
	s := newScript(t, "a")
	s.on("a GET "+groupPath, fail(404, noSuchUser))
	s.on("a GET /tenants/user-groups", ok(`{"userGroups":[`+tenant("g", "team", 1, user("a"), dangling("gone"))+`]}`))
	s.on("a PUT "+groupPath, ok(tenant("g", "team", 2)))
	c, team := s.client(), nifi.Group{ID: "g"}

	wantEqual(t, must(c.Groups(t.Context()))(t)[0].Members, []nifi.Member{{ID: "gone", Dangling: true}, {ID: "a", Name: "name of a"}})
	wantIs(t, c.AddMembers(t.Context(), team, nifi.User{ID: "b"}), nifi.ErrDanglingMember, `"gone"`)
	wantIs(t, errOf(c.RenameGroup(t.Context(), team, "crew")), nifi.ErrDanglingMember)
	wantIs(t, c.RemoveMembers(t.Context(), team, nifi.User{ID: "gone"}), nil)
	s.wantCount("PUT", 1)
	s.wantCount(`"users":[{"id":"a"}]`, 1)
}

func TestRenamingAGroupKeepsItsMembers(t *testing.T) {
	s := newScript(t, "a")
	s.on("a GET "+groupPath, ok(tenant("g", "team", 1, user("a"))))
	s.on("a PUT "+groupPath, ok(tenant("g", "crew", 2, user("a"))))
	wantEqual(t, must(s.client().RenameGroup(t.Context(), nifi.Group{ID: "g"}, "crew"))(t).Name, "crew")
	s.wantCount(`"identity":"crew","users":[{"id":"a"}]`, 1)
}

func TestDeleteUsesTheCurrentVersionAndIsRepeatable(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newScript(t, "a")
		s.on("a GET /tenants/users/u", ok(tenant("u", "bob", 1)), ok(tenant("u", "bob", 2)), fail(404, noSuchUser))
		s.on("a DELETE /tenants/users/u?version=1", fail(409, stale))
		s.on("a DELETE /tenants/users/u?version=2", drop)
		for range 2 {
			wantIs(t, s.client().DeleteUser(t.Context(), nifi.User{ID: "u"}), nil)
		}
		s.wantCount("DELETE", 2)
	})
}

func TestADirectorysTenantIsNotWritten(t *testing.T) {
	s := newScript(t, "a")
	s.on("a GET "+groupPath, ok(`{"id":"g","component":{"identity":"ldap","configurable":false}}`))
	c, group := s.client(), nifi.Group{ID: "g"}
	wantIs(t, c.AddMembers(t.Context(), group, nifi.User{ID: "u"}), nifi.ErrReadOnly)
	wantIs(t, c.DeleteGroup(t.Context(), group), nifi.ErrReadOnly)
}

func TestNothingIsCreatedWhereAllTenantsComeFromADirectory(t *testing.T) {
	s := newScript(t, "a")
	s.on("a POST /tenants/users", fail(409, "This NiFi is not configured to allow configurable users and groups."))
	wantIs(t, errOf(s.client().CreateUser(t.Context(), "bob")), nifi.ErrReadOnly)
}
