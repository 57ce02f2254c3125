package testcluster

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/tls"
	"encoding/base64"
	"encoding/json"
	"math/big"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"
)

// clockSkew is how long after a token's stated end NiFi still accepts it.
const clockSkew = time.Minute

// OIDCProvider stands in for an OpenID Connect provider, on loopback and with a
// certificate from [Cluster.CAFile]. It serves discovery, its key, and tokens
// for client credentials. It has no login page.
//
// NiFi 2 accepts its tokens. NiFi 1 accepts only tokens that it has signed itself.
type OIDCProvider struct {
	// TokenURL gives tokens for ClientID and ClientSecret. NiFi takes their holder for ClientID.
	TokenURL, ClientID, ClientSecret string

	server *httptest.Server
	key    *rsa.PrivateKey

	mu       sync.Mutex
	lifetime time.Duration
	issued   []string
}

func startOIDCProvider(ca *authority) (*OIDCProvider, error) {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		return nil, err
	}
	credential, err := ca.issue(commonName("provider"), "127.0.0.1")
	if err != nil {
		return nil, err
	}
	p := &OIDCProvider{ClientID: "automation", ClientSecret: rand.Text(), key: key, lifetime: time.Hour}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /.well-known/openid-configuration", p.serveDiscovery)
	mux.HandleFunc("GET /keys", p.serveKeys)
	mux.HandleFunc("POST /token", p.serveToken)
	p.server = httptest.NewUnstartedServer(mux)
	p.server.TLS = &tls.Config{Certificates: []tls.Certificate{credential.Certificate}, MinVersion: tls.VersionTLS12}
	p.server.StartTLS()
	p.TokenURL = p.server.URL + "/token"
	return p, nil
}

// properties point NiFi to the provider.
func (p *OIDCProvider) properties() map[string]string {
	return map[string]string{
		"nifi.security.user.oidc.discovery.url":       p.server.URL + "/.well-known/openid-configuration",
		"nifi.security.user.oidc.client.id":           "nifi",
		"nifi.security.user.oidc.client.secret":       rand.Text(),
		"nifi.security.user.oidc.truststore.strategy": "NIFI",
	}
}

// SetLifetime sets how long NiFi accepts later tokens. The default is an hour.
func (p *OIDCProvider) SetLifetime(lifetime time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.lifetime = lifetime
}

// Issued returns the tokens that TokenURL has given out, in order.
func (p *OIDCProvider) Issued() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.issued)
}

// Token returns a token for any subject, with these names in its groups claim.
func (p *OIDCProvider) Token(tb testing.TB, subject string, groups ...string) string {
	tb.Helper()
	p.mu.Lock()
	defer p.mu.Unlock()
	token, err := p.sign(subject, groups)
	check(tb, err)
	return token
}

// sign dates a token back, so that no test has to wait out clockSkew. It needs the lock.
func (p *OIDCProvider) sign(subject string, groups []string) (string, error) {
	now := time.Now().Add(-clockSkew)
	claims := object{"iss": p.server.URL, "aud": "nifi", "sub": subject, "jti": rand.Text(), "iat": now.Unix(), "exp": now.Add(p.lifetime).Unix() + 1}
	if len(groups) > 0 {
		claims["groups"] = groups
	}
	payload, err := json.Marshal(claims)
	if err != nil {
		return "", err
	}
	signed := base64URL([]byte(`{"alg":"RS256","typ":"JWT","kid":"only"}`)) + "." + base64URL(payload)
	digest := sha256.Sum256([]byte(signed))
	signature, err := rsa.SignPKCS1v15(nil, p.key, crypto.SHA256, digest[:])
	return signed + "." + base64URL(signature), err
}

func (p *OIDCProvider) serveDiscovery(w http.ResponseWriter, _ *http.Request) {
	issuer := p.server.URL
	writeJSON(w, http.StatusOK, object{
		"issuer": issuer, "token_endpoint": p.TokenURL, "jwks_uri": issuer + "/keys",
		"authorization_endpoint": issuer + "/authorize", "userinfo_endpoint": issuer + "/userinfo",
		"response_types_supported": []string{"code"}, "subject_types_supported": []string{"public"},
		"id_token_signing_alg_values_supported": []string{"RS256"},
	})
}

func (p *OIDCProvider) serveKeys(w http.ResponseWriter, _ *http.Request) {
	writeJSON(w, http.StatusOK, object{"keys": []object{{
		"kty": "RSA", "use": "sig", "alg": "RS256", "kid": "only",
		"n": base64URL(p.key.N.Bytes()), "e": base64URL(big.NewInt(int64(p.key.E)).Bytes()),
	}}})
}

func (p *OIDCProvider) serveToken(w http.ResponseWriter, r *http.Request) {
	if id, secret, _ := r.BasicAuth(); id != p.ClientID || secret != p.ClientSecret || r.PostFormValue("grant_type") != "client_credentials" {
		writeJSON(w, http.StatusUnauthorized, object{"error": "invalid_client"})
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	token, err := p.sign(p.ClientID, nil)
	if err != nil {
		writeJSON(w, http.StatusInternalServerError, object{"error": err.Error()})
		return
	}
	p.issued = append(p.issued, token)
	writeJSON(w, http.StatusOK, object{"access_token": token, "token_type": "Bearer", "expires_in": int(p.lifetime.Seconds())})
}

func writeJSON(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the caller reports a broken answer
}

func base64URL(data []byte) string { return base64.RawURLEncoding.EncodeToString(data) }

// DoWithToken is [Cluster.Do] with a bearer token instead of a certificate.
func (c *Cluster) DoWithToken(tb testing.TB, token, method, path, body string) (status int, response string) {
	tb.Helper()
	client := *c.ca.anonymous
	client.Transport = bearer{token: token, next: client.Transport}
	return c.DoAs(tb, &Credential{client: &client}, method, path, body)
}

type bearer struct {
	token string
	next  http.RoundTripper
}

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+b.token)
	return b.next.RoundTrip(r)
}
