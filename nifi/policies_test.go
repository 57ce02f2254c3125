package nifi_test

import (
	"errors"
	"fmt"
	"testing"
	"testing/synctest"

	"github.com/jarcoal/httpmock"

	"github.com/nifikit/nifikit/nifi"
)

const noPolicy = "Unable to find access policy for read on /process-groups/r"

func TestGrant(t *testing.T) {
	child, parent := nifi.ProcessGroup("c"), nifi.ProcessGroup("r")
	post := func(r nifi.Resource, users string) []string {
		return []string{fmt.Sprintf(`a POST /policies {"revision":{"version":0},"component":{"resource":%q,"action":"read","users":[%s]}}`, r, users)}
	}
	for name, tt := range map[string]struct {
		resource nifi.Resource
		nearest  httpmock.Responder
		writes   []string
		want     error
	}{
		"no policy": {child, fail(404, noPolicy), post(child, `{"id":"u"}`), nil},
		"replacing one keeps its members": {
			child, ok(policy("p", parent, 4, user("admin"))), post(child, `{"id":"admin"},{"id":"u"}`), nil,
		},
		"so do parameter contexts": {
			nifi.ResourceParameterContexts, ok(policy("p", nifi.ResourceController, 4, user("admin"))),
			post(nifi.ResourceParameterContexts, `{"id":"admin"},{"id":"u"}`), nil,
		},
		"adding to one copies nothing": {
			child.Policies(), ok(policy("p", nifi.ResourcePolicies, 4, user("admin"))), post(child.Policies(), `{"id":"u"}`), nil,
		},
		"dangling and hidden members stay": {
			child, ok(policy("p", child, 4, dangling("gone"), `{"id":"hidden"}`)),
			[]string{`a PUT /policies/p {"revision":{"version":4},"component":{"id":"p","users":[{"id":"gone"},{"id":"hidden"},{"id":"u"}]}}`}, nil,
		},
		"already granted":     {child, ok(policy("p", child, 4, user("u"))), nil, nil},
		"a hidden ancestor":   {child, ok(`{"id":"p"}`), nil, nifi.ErrHidden},
		"a mistyped group id": {child, fail(404, "Unable to locate group with id 'c'."), nil, nifi.ErrNotFound},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScript(t, "a")
			s.on("a GET /policies/read"+string(tt.resource), tt.nearest)
			s.on("a POST /policies", fail(201, policy("new", tt.resource, 0)))
			s.on("a PUT /policies/p", ok(policy("p", tt.resource, 5)))
			wantIs(t, s.client().Grant(t.Context(), tt.resource, nifi.Read, nifi.User{ID: "u"}), tt.want)
			wantEqual(t, s.matching("a P"), tt.writes)
		})
	}
}

func TestGrantReadsAgainAfterAnUnclearPost(t *testing.T) {
	for name, tt := range map[string]struct {
		post  httpmock.Responder
		users string
		puts  int
	}{
		"someone else was faster": {fail(409, "Found multiple policies for '/flow' with 'read'."), user("other"), 1},
		"404, but saved":          {fail(404, noSuchUser), user("u"), 0},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := newScript(t, "a")
				s.on("a GET /policies/read/flow", fail(404, noPolicy), ok(policy("p", "/flow", 0, tt.users)))
				s.on("a POST /policies", tt.post)
				s.on("a PUT /policies/p", ok(policy("p", "/flow", 1)))
				wantIs(t, s.client().Grant(t.Context(), nifi.ResourceFlow, nifi.Read, nifi.User{ID: "u"}), nil)
				s.wantCount("POST", 1)
				s.wantCount(`[{"id":"other"},{"id":"u"}]`, tt.puts)
			})
		})
	}
}

func TestRootIsNeverStored(t *testing.T) {
	s := newScript(t, "a")
	s.on("a GET /flow/process-groups/root", ok(`{"processGroupFlow":{"id":"r"}}`))
	s.on("a POST /policies", fail(201, policy("p", "/data/process-groups/r", 0)))
	must(s.client().CreatePolicy(t.Context(), nifi.ProcessGroup(nifi.RootGroup).Data(), nifi.Read, nifi.Group{ID: "g"}))(t)
	s.wantCount(`"resource":"/data/process-groups/r","action":"read","userGroups":[{"id":"g"}]`, 1)
}

func TestCreatePolicyDoesNotClaimAnothersPolicy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newScript(t, "a")
		s.on("a POST /policies", drop)
		s.on("a GET /policies/read/flow", ok(policy("p", "/flow", 0, user("u"), user("other"))))
		wantIs(t, errOf(s.client().CreatePolicy(t.Context(), nifi.ResourceFlow, nifi.Read, nifi.User{ID: "u"})), nifi.ErrExists)
	})
}

func TestAnInheritedPolicyIsNeitherOwnNorEdited(t *testing.T) {
	s := newScript(t, "a")
	child := nifi.ProcessGroup("c")
	s.on("a GET /policies/read"+string(child), ok(policy("p", nifi.ProcessGroup("r"), 0, user("u"))))
	c, ctx := s.client(), t.Context()
	wantIs(t, errOf(c.Policy(ctx, child, nifi.Read)), nifi.ErrNoPolicy)
	wantEqual(t, must(c.EffectivePolicy(ctx, child, nifi.Read))(t).Resource, nifi.ProcessGroup("r"))
	wantIs(t, c.Revoke(ctx, child, nifi.Read, nifi.User{ID: "u"}), nifi.ErrInherited)
	wantIs(t, c.Revoke(ctx, child, nifi.Read, nifi.User{ID: "other"}), nil)
}

func TestAHiddenPolicyIsNotAbsent(t *testing.T) {
	s := newScript(t, "a")
	s.on("a GET /policies/read/flow", ok(`{"id":"p"}`))
	_, err := s.client().Policy(t.Context(), nifi.ResourceFlow, nifi.Read)
	wantIs(t, err, nifi.ErrHidden)
	wantEqual(t, errors.Is(err, nifi.ErrNotFound), false)
}

func TestRevokingTheLastMemberKeepsThePolicy(t *testing.T) {
	s := newScript(t, "a")
	s.on("a GET /policies/read/flow", ok(policy("p", "/flow", 2, user("u"))))
	s.on("a PUT /policies/p", ok(policy("p", "/flow", 3)))
	wantIs(t, s.client().Revoke(t.Context(), nifi.ResourceFlow, nifi.Read, nifi.User{ID: "u"}), nil)
	s.wantCount(`{"revision":{"version":2},"component":{"id":"p"}}`, 1)
}

func TestChangePolicyIsADeltaOnWhatNiFiHolds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newScript(t, "a")
		s.on("a GET /policies/p", ok(policy("p", "/flow", 1, user("a"), user("x"))), ok(policy("p", "/flow", 2, user("a"), user("x"), user("c"))))
		s.on("a PUT /policies/p", fail(409, stale), ok(policy("p", "/flow", 3)))
		c := s.client()
		read := must(c.PolicyByID(t.Context(), "p"))(t)
		read.Users = nil // must not empty the policy
		must(c.ChangePolicy(t.Context(), read, nifi.PolicyChange{Grant: []nifi.Tenant{nifi.User{ID: "b"}}, Revoke: []nifi.Tenant{nifi.User{ID: "x"}}}))(t)
		wantEqual(t, s.matching("PUT"), []string{
			`a PUT /policies/p {"revision":{"version":1},"component":{"id":"p","users":[{"id":"a"},{"id":"b"}]}}`,
			`a PUT /policies/p {"revision":{"version":2},"component":{"id":"p","users":[{"id":"a"},{"id":"c"},{"id":"b"}]}}`,
		})
	})
}
