package connection

import (
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/nifikit/nifikit/nifi"
)

type inMemory http.HandlerFunc

func (handler inMemory) RoundTrip(r *http.Request) (*http.Response, error) {
	response := httptest.NewRecorder()
	response.Header().Set("Content-Type", "application/json")
	handler(response, r)
	return response.Result(), nil
}

func TestATokenIsKeptForHalfItsLife(t *testing.T) {
	for expiry, kept := range map[string]time.Duration{`, "expires_in": 600`: 5 * time.Minute, "": assumedLifetime / 2} {
		synctest.Test(t, func(t *testing.T) {
			issued := 0
			tokens := &oidcTokens{lock: semaphore.NewWeighted(1), client: &http.Client{Transport: inMemory(func(w http.ResponseWriter, _ *http.Request) {
				issued++
				fmt.Fprintf(w, `{"access_token": "%d"%s}`, issued, expiry)
			})}}
			var got []string
			for _, pause := range []time.Duration{0, kept - time.Second, time.Second} {
				time.Sleep(pause)
				token, err := tokens.get(t.Context())
				check(t, err)
				got = append(got, token)
			}
			if fmt.Sprint(got) != "[1 1 2]" {
				t.Errorf("with %q: tokens %v", expiry, got)
			}
		})
	}
}

func TestClientCredentials(t *testing.T) {
	const secret = "hunter 2&"
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch r.URL.Path {
		case "/good":
			fmt.Fprintf(w, `{"access_token": %q}`, strings.ReplaceAll(r.FormValue("scope"), " ", "+")+"@"+r.FormValue("audience"))
		case "/echo":
			w.WriteHeader(http.StatusBadRequest)
			fmt.Fprintf(w, `{"error": "invalid_client", "error_description": "not %s"}`, secret)
		case "/moved":
			http.Redirect(w, r, "/good", http.StatusTemporaryRedirect)
		case "/down":
			http.Error(w, secret, http.StatusBadGateway)
		default:
			fmt.Fprintf(w, `{"identity": %q, "clusterSummary": {"clustered": false}}`, r.Header.Get("Authorization"))
		}
	}))
	defer server.Close()
	ca := save(t, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	for _, tt := range []struct {
		endpoint, ca, says string
		kind               error
	}{
		{server.URL + "/good", ca, "Bearer a+b@nifi", nil},
		{server.URL + "/good", "", "--oidc-ca", nifi.ErrUnauthorized},
		{server.URL + "/echo", ca, "invalid_client", nifi.ErrUnauthorized},
		{server.URL + "/moved", ca, "307", nifi.ErrUnauthorized},
		{server.URL + "/down", ca, "502", nifi.ErrUnreachable},
	} {
		settings := Settings{URL: server.URL, CA: ca, OIDCTokenURL: tt.endpoint, OIDCClientID: "me", OIDCCA: tt.ca, OIDCScope: "a,b", OIDCAudience: "nifi"}
		opts, err := settings.Options(func(name string) string { return map[string]string{"NIFI_OIDC_CLIENT_SECRET": secret}[name] })
		check(t, err)
		client, err := nifi.NewClient(settings.List(URL), append(opts, nifi.WithRetryTimeout(0))...)
		check(t, err)
		caller, err := client.CurrentUser(t.Context())
		if said := fmt.Sprint(caller.Identity, err); !errors.Is(err, tt.kind) || !strings.Contains(said, tt.says) || strings.Contains(said, "hunter") {
			t.Errorf("%s: %s", tt.endpoint, said)
		}
	}
	plain := Settings{URL: server.URL, OIDCTokenURL: "http://127.0.0.1/token", OIDCClientID: "me", OIDCClientSecretFile: save(t, secret)}
	if _, err := plain.Options(func(string) string { return "" }); err == nil || !strings.Contains(err.Error(), "https") {
		t.Errorf("a provider without TLS: %v", err)
	}
}
