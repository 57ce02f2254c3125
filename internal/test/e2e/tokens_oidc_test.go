//go:build realnifi

package e2e

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/nifikit/nifikit/internal/test/testcluster"
)

// tokenLifetime is shorter than the five seconds for which a blocked drain keeps asking.
const tokenLifetime = 3 * time.Second

// TestOIDCTokens has a cluster of its own, because with OIDC NiFi words its refusals differently.
func TestOIDCTokens(t *testing.T) {
	c := testcluster.Start(t, testcluster.Options{Nodes: 1, OIDC: true})
	provider, u := c.OIDC, newToolUser(t, buildExample(t, "nifikit"))
	u.useAdminContext(c)
	u.save("access.yaml", "{users: [{identity: "+provider.ClientID+", roles: [admin]}], groups: [{name: claimed, grants: [{resource: /flow, action: read}]}]}")
	u.run([]string{"reconcile", "--spec", "access.yaml"}, 0)
	u.save("secret", provider.ClientSecret+"\n")
	u.run([]string{
		"context", "set", "prod", "--oidc-token-url", provider.TokenURL, "--oidc-client-id", provider.ClientID,
		"--oidc-client-secret-file", "secret", "--oidc-ca", c.CAFile,
	}, 0)

	if strings.HasPrefix(c.Version(), "1.") {
		u.run([]string{"doctor"}, 1, "failed  identity", "NiFi 1 only tokens from a login")
		return
	}
	u.run([]string{"doctor"}, 0, `takes the client for "`+provider.ClientID+`"`)
	u.save("access.yaml", "users: [{identity: made-with-a-token}]")
	u.run([]string{"reconcile", "--spec", "access.yaml"}, 0, "1 addition")
	wantStatus := func(token string, want int) {
		t.Helper()
		if status, body := c.DoWithToken(t, token, http.MethodGet, "/flow/about", ""); status != want {
			t.Errorf("status %d, want %d: %s", status, want, body)
		}
	}
	wantStatus(provider.Token(t, "visitor", "claimed"), http.StatusOK)
	wantStatus(provider.Token(t, "visitor"), http.StatusForbidden)
	t.Run("teams", func(t *testing.T) { wantTeamsFromClaims(t, c) })

	// The only node cannot be drained. A refused token would end the wait with status 1.
	provider.SetLifetime(tokenLifetime)
	blockedDrain := []string{"drain", "--node", c.Nodes[0].Address}
	before := len(provider.Issued())
	u.run(blockedDrain, 3, "blocked")
	tokens := provider.Issued()[before:]
	if len(tokens) < 2 {
		t.Fatalf("the drain used %d tokens", len(tokens))
	}
	wantStatus(tokens[0], http.StatusUnauthorized)

	first := provider.Token(t, provider.ClientID)
	u.save("token", first)
	ended := make(chan outcome, 1)
	wait := startCommand(t, u.command(append(blockedDrain, "--token-file", "token")...))
	go func() { ended <- wait() }()
	for len(ended) == 0 {
		time.Sleep(tokenLifetime / 10) // as a sidecar renews it
		u.save("token", provider.Token(t, provider.ClientID))
	}
	if got := <-ended; got.status != 3 {
		t.Errorf("with a token file: %+v", got)
	}
	u.variables = []string{"NIFIKIT_TOKEN=" + first}
	u.run([]string{"doctor"}, 1, "failed  identity", "fix: get a new token")
}
