package nifi_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/cookiejar"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jarcoal/httpmock"

	"github.com/nifikit/nifikit/nifi"
)

// only answers with body if the request has this token and no cookie, and else with 401.
func only(token, body string) httpmock.Responder {
	return func(r *http.Request) (*http.Response, error) {
		if strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ") != token || r.Header.Get("Cookie") != "" {
			return fail(401, "Unauthorized")(r)
		}
		resp, err := ok(body)(r)
		resp.Header.Set("Set-Cookie", "__Secure-Authorization-Bearer=x; Path=/")
		return resp, err
	}
}

func TestAnExpiredTokenIsRenewedOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newScript(t, "a")
		s.on("a POST /access/token", only("", "first"), only("", "second").Delay(time.Second))
		s.on("a GET /tenants/users", only("first", noUsers), only("second", noUsers))
		c := s.client(nifi.WithLogin("alice", "p&ss w=rd"))
		must(c.Users(t.Context()))(t)
		concurrently(t, 20, func(int) error { return errOf(c.Users(t.Context())) })
		s.wantCount("/access/token password=p%26ss+w%3Drd&username=alice", 2)
	})
}

func TestEachNodeHasItsOwnTokenUntilClose(t *testing.T) {
	s := newScript(t, "a", "b")
	for _, host := range []string{"a", "b"} {
		s.on(host+" POST /access/token", fail(201, "token-"+host))
		s.on(host+" DELETE /access/logout", only("token-"+host, ""))
	}
	s.on("a GET "+summaryPath, only("token-a", detached))
	s.on("b GET /tenants/users", only("token-b", noUsers))
	var statuses []int
	c := s.client(nifi.WithLogin("alice", "secret"), nifi.WithObserver(func(x nifi.Exchange) {
		if x.Route == "/access/logout" && x.Node == "a:8443" {
			statuses = append(statuses, x.StatusCode)
		}
	}))
	must(c.Users(t.Context()))(t)
	wantIs(t, errors.Join(c.Close(t.Context()), c.Close(t.Context())), nil)
	s.wantCount("logout", 2)
	wantEqual(t, statuses, []int{200})
}

func TestLoginFailures(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newScript(t, "a", "b")
		s.on("a POST /access/token", fail(400, "The supplied username and password are not valid."))
		wantIs(t, errOf(s.client(nifi.WithLogin("alice", "wrong")).Users(t.Context())), nifi.ErrUnauthorized)
		s.wantCount("/access/token", 1) // more could lock the account

		s = newScript(t, "a")
		s.on("a POST /access/token", fail(409, "JSON Web Signature Signer not configured"), drop, fail(201, "token"))
		s.on("a POST /tenants/users", only("token", user("u")))
		must(s.client(nifi.WithLogin("alice", "right")).CreateUser(t.Context(), "bob"))(t)
	})
}

func TestTokenSource(t *testing.T) {
	s := newScript(t, "a")
	s.on("a GET /tenants/users", only("oidc", noUsers))
	from := func(token string, err error) error {
		source := func(context.Context) (string, error) { return token, err }
		return errOf(s.client(nifi.WithTokenSource(source)).Users(t.Context()))
	}
	down := errors.New("provider down")
	wantIs(t, from("oidc\n", nil), nil)
	wantIs(t, from("expired", nil), nifi.ErrUnauthorized)
	wantIs(t, from("a\r\nX: y", nil), nifi.ErrUnauthorized, "malformed")
	wantIs(t, from("", down), down)
}

func TestProxiedUser(t *testing.T) {
	for identity, want := range map[string]string{
		"CN=admin, OU=NIFI": "<CN=admin, OU=NIFI>",
		"a><CN=admin":       `<a\>\<CN=admin>`,
		"Zoë":               "<<Wm/Dqw==>>",
	} {
		s := newScript(t, "a")
		s.on("a GET "+summaryPath, func(r *http.Request) (*http.Response, error) {
			wantEqual(t, r.Header.Get("X-ProxiedEntitiesChain"), want)
			return ok(connected)(r)
		})
		must(s.client(nifi.WithProxiedUser(identity)).Summary(t.Context()))(t)
	}
}

func TestALentClientsCookiesAndRedirectsAreNotUsed(t *testing.T) {
	s := newScript(t, "a")
	s.on("a POST /access/token", only("", "token"))
	s.on("a GET /tenants/users", only("token", noUsers), fail(302, "").HeaderSet(http.Header{"Location": {"https://b:8443/"}}))
	lent := &http.Client{Transport: s, Jar: must(cookiejar.New(nil))(t)}
	c := must(nifi.NewClient([]string{"https://a:8443"}, nifi.WithHTTPClient(lent), nifi.WithLogin("alice", "secret")))(t)
	must(c.Users(t.Context()))(t)
	wantIs(t, errOf(c.Users(t.Context())), nifi.ErrMisdirected)
	if lent.CheckRedirect != nil || lent.Jar == nil {
		t.Error("the lent client was modified")
	}
}

func TestSecretsReachNoLogObserverOrError(t *testing.T) {
	s := newScript(t, "a")
	s.on("a POST /access/token", fail(400, "bad form password=hunter+2 or hunter 2"), fail(201, "t0ken"))
	s.on("a GET /policies/p", fail(400, "bad header Bearer t0ken"))
	var seen strings.Builder
	c := s.client(nifi.WithLogin("alice", "hunter 2"),
		nifi.WithLogger(slog.New(slog.NewTextHandler(&seen, &slog.HandlerOptions{Level: slog.LevelDebug}))),
		nifi.WithObserver(func(x nifi.Exchange) { fmt.Fprintf(&seen, "observed %+v\n", x) }))
	for range 2 {
		fmt.Fprintln(&seen, errOf(c.PolicyByID(t.Context(), "p")))
	}
	for text, want := range map[string]bool{
		"hunter": false, "t0ken": false, "route=/policies/{id}": true, "observed {Method:GET Route:/policies/{id} Node:a:8443 StatusCode:400": true,
	} {
		if strings.Contains(seen.String(), text) != want {
			t.Errorf("holds %q: %t, in\n%s", text, !want, &seen)
		}
	}
}
