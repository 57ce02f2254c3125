package nifi_test

import (
	"context"
	"net/http"
	"strings"
	"testing"

	"github.com/jarcoal/httpmock"

	"github.com/nifikit/nifikit/nifi"
)

func TestURLsAsPeopleWriteThem(t *testing.T) {
	for given, want := range map[string]string{
		"https://a:8443":                 "https://a:8443/nifi-api",
		"\thttps://A:8443/\n":            "https://a:8443/nifi-api",
		"https://a:8443/nifi-api/":       "https://a:8443/nifi-api",
		"https://a:8443/nifi/#/login":    "https://a:8443/nifi-api",
		"https://proxy/team%20x":         "https://proxy/team%20x/nifi-api",
		"https://proxy/team-x/nifi-api":  "https://proxy/team-x/nifi-api",
		"http://[::1]:8080":              "http://[::1]:8080/nifi-api",
		"https://proxy/nifi/nifi-api///": "https://proxy/nifi/nifi-api",
	} {
		mock := httpmock.NewMockTransport()
		mock.RegisterResponder(http.MethodGet, want+summaryPath, ok(standalone))
		client := must(nifi.NewClient([]string{given}, nifi.WithHTTPClient(&http.Client{Transport: mock}), nifi.WithRetryTimeout(0)))(t)
		if _, err := client.Summary(t.Context()); err != nil {
			t.Errorf("%q does not lead to %s: %v", given, want, err)
		}
	}
}

func TestNewClientRefusesBadSettings(t *testing.T) {
	good := []string{"https://a"}
	login := nifi.WithLogin("alice", "hunter2")
	tokens := nifi.WithTokenSource(func(context.Context) (string, error) { return "", nil })
	mocked := nifi.WithHTTPClient(&http.Client{Transport: httpmock.NewMockTransport()})
	for want, tt := range map[string]struct {
		urls []string
		opts []nifi.Option
	}{
		"no URL":                {nil, nil},
		"URL 2 of 2":            {[]string{"https://a", "b:8443"}, nil},
		"look like https":       {[]string{"https://u:hunter2@a:port"}, nil},
		"user or password":      {[]string{"https://u:hunter2@a"}, nil},
		"query":                 {[]string{"https://a?token=hunter2"}, nil},
		"must use https":        {[]string{"http://a"}, []nifi.Option{login}},
		"not both":              {good, []nifi.Option{login, tokens}},
		"a login needs":         {good, []nifi.Option{nifi.WithLogin("alice", "")}},
		"would override":        {good, []nifi.Option{login, nifi.WithProxiedUser("bob")}},
		"control character":     {good, []nifi.Option{nifi.WithProxiedUser("bob\r\nX: y")}},
		"blank":                 {good, []nifi.Option{nifi.WithProxiedUser("")}},
		"without scheme":        {good, []nifi.Option{nifi.WithServerName("a:8443")}},
		"proxy's URL":           {good, []nifi.Option{nifi.WithHTTPProxy("u:hunter2@proxy")}},
		"request timeout":       {good, []nifi.Option{nifi.WithRequestTimeout(0)}},
		"retry timeout":         {good, []nifi.Option{nifi.WithRetryTimeout(-1)}},
		"response limit":        {good, []nifi.Option{nifi.WithResponseLimit(0)}},
		"cannot be applied":     {good, []nifi.Option{mocked, nifi.WithServerName("a")}},
		"no-such-authority.pem": {good, []nifi.Option{nifi.WithCAFile("no-such-authority.pem")}},
	} {
		t.Run(want, func(t *testing.T) {
			_, err := nifi.NewClient(tt.urls, tt.opts...)
			wantIs(t, err, nifi.ErrInvalid, want)
			if strings.Contains(err.Error(), "hunter2") {
				t.Errorf("the error holds a secret: %v", err)
			}
		})
	}
}

func TestBadArgumentsAreNeverSent(t *testing.T) {
	s := newScript(t, "a")
	c, ctx := s.client(), t.Context()
	bob, team := nifi.User{ID: "u"}, nifi.Group{ID: "g"}
	for name, err := range map[string]error{
		"line feed in an identity": errOf(c.CreateUser(ctx, "bob\n")),
		"tab in a group":           errOf(c.CreateGroup(ctx, "a\tb")),
		"U+0001 in a new name":     errOf(c.RenameUser(ctx, bob, "a\x01")),
		"blank new name":           errOf(c.RenameGroup(ctx, team, " ")),
		"empty search":             errOf(c.FindUser(ctx, "")),
		"member without id":        c.AddMembers(ctx, team, nifi.User{Identity: "bob"}),
		"founder without id":       errOf(c.CreateGroup(ctx, "team", nifi.User{})),
		"group without id":         c.DeleteGroup(ctx, nifi.Group{Name: "team"}),
		"dots for a node":          c.DeleteNode(ctx, ".."),
		"no node":                  errOf(c.DisconnectNode(ctx, "")),
		"unknown resource":         c.Grant(ctx, "/nonsense", nifi.Read, bob),
		"meaningless action":       c.Grant(ctx, nifi.ResourceProxy, nifi.Read, bob),
		"line feed in a resource":  c.Grant(ctx, nifi.ProcessGroup("a\n"), nifi.Read, bob),
		"path in a component id":   c.Revoke(ctx, nifi.Processor("../../flow"), nifi.Read, bob),
		"line feed in a tenant id": c.Grant(ctx, nifi.ResourceFlow, nifi.Read, nifi.User{ID: "u\n"}),
		"nil tenant":               errOf(c.CreatePolicy(ctx, nifi.ResourceFlow, nifi.Read, nil)),
		"URL for an address":       errOf(c.Backlog(ctx, nifi.Node{Address: "elsewhere/x?y:1"})),
	} {
		t.Run(name, func(t *testing.T) { wantIs(t, err, nifi.ErrInvalid) })
	}
	s.wantCount("", 0)
}

func TestUsersTextStaysTextInURLs(t *testing.T) {
	s := newScript(t, "a")
	var uris []string
	s.RegisterNoResponder(func(r *http.Request) (*http.Response, error) {
		uris = append(uris, r.URL.RequestURI())
		return ok(noUsers)(r)
	})
	c := s.client()
	_, _ = c.FindUser(t.Context(), "a&b=c #+{id}")
	_, _ = c.PolicyByID(t.Context(), "../x?y#{z}")
	wantEqual(t, uris, []string{
		"/nifi-api/tenants/search-results?q=b%3Dc",
		"/nifi-api/policies/..%2Fx%3Fy%23%7Bz%7D",
	})
}
