package connection

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
	"golang.org/x/sync/semaphore"

	"github.com/nifikit/nifikit/internal/keyfile"
	"github.com/nifikit/nifikit/nifi"
)

// assumedLifetime applies to a token whose provider states none.
const assumedLifetime = time.Minute

// oidcTokens gets tokens by client credentials, and keeps each for half its
// life, which leaves room for slow requests and for clocks that differ.
// oauth2's own cache would ignore each request's context.
type oidcTokens struct {
	config clientcredentials.Config
	client *http.Client

	lock    *semaphore.Weighted // held across a fetch, so that concurrent requests share one
	token   string
	renewAt time.Time
}

func (s Settings) clientCredentials(secret string) (nifi.Option, error) {
	endpoint, err := url.Parse(s[OIDCTokenURL])
	switch {
	case err != nil || endpoint.Scheme != "https" || endpoint.Host == "" || endpoint.User != nil:
		return nil, errors.New("--oidc-token-url must look like https://host/path, since the client's secret is sent there")
	case secret == "":
		return nil, fmt.Errorf("--oidc-token-url needs a secret in NIFI_OIDC_CLIENT_SECRET, NIFI_OIDC_CLIENT_SECRET_FILE or --%s", OIDCClientSecretFile)
	}
	client, err := providerClient(s[OIDCCA])
	if err != nil {
		return nil, fmt.Errorf("%s: %w", OIDCCA, err)
	}
	tokens := &oidcTokens{client: client, lock: semaphore.NewWeighted(1), config: clientcredentials.Config{
		TokenURL: s[OIDCTokenURL], ClientID: s[OIDCClientID], ClientSecret: secret, Scopes: s.List(OIDCScope),
	}}
	if s.has(OIDCAudience) {
		tokens.config.EndpointParams = url.Values{"audience": {s[OIDCAudience]}}
	}
	return nifi.WithTokenSource(tokens.get), nil
}

// providerClient follows no redirect, which could carry the secret elsewhere.
// A provider is often outside the network, so HTTPS_PROXY applies to it.
func providerClient(caFile string) (*http.Client, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if caFile != "" {
		data, err := keyfile.Read(caFile)
		if err != nil {
			return nil, err
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(keyfile.PEM(data)) {
			return nil, fmt.Errorf("%s holds no certificate in PEM", caFile)
		}
	}
	return &http.Client{
		Transport:     &http.Transport{TLSClientConfig: config, Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Timeout:       30 * time.Second,
	}, nil
}

func (o *oidcTokens) get(ctx context.Context) (string, error) {
	if err := o.lock.Acquire(ctx, 1); err != nil {
		return "", o.explain(err)
	}
	defer o.lock.Release(1)
	if now := time.Now(); !now.Round(0).Before(o.renewAt) { // by the wall clock, which runs on while a laptop sleeps
		fresh, err := o.config.Token(context.WithValue(ctx, oauth2.HTTPClient, o.client))
		if err != nil {
			return "", o.explain(err)
		}
		lifetime := assumedLifetime
		if !fresh.Expiry.IsZero() {
			lifetime = time.Until(fresh.Expiry)
		}
		o.token, o.renewAt = fresh.AccessToken, now.Add(lifetime/2)
	}
	return o.token, nil
}

// explain says whether waiting can help. It leaves out the provider's body,
// which oauth2 would quote, and which may repeat the request.
func (o *oidcTokens) explain(err error) error {
	provider := "the OIDC provider at " + o.config.TokenURL
	refusal, answered := errors.AsType[*oauth2.RetrieveError](err)
	if !answered {
		if untrusted, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
			return fmt.Errorf("%w: %s is not trusted: %s: give its authority with --oidc-ca", nifi.ErrUnauthorized, provider, untrusted.Error())
		}
		return fmt.Errorf("%w from %s: %w", nifi.ErrUnreachable, provider, err)
	}
	status := refusal.Response.StatusCode
	if status >= http.StatusInternalServerError || status == http.StatusTooManyRequests {
		return fmt.Errorf("%w from %s: status %d", nifi.ErrUnreachable, provider, status)
	}
	secret := o.config.ClientSecret
	reason := strings.NewReplacer(secret, "[secret]", url.QueryEscape(secret), "[secret]").
		Replace(strings.TrimSpace(refusal.ErrorCode + " " + refusal.ErrorDescription))
	return fmt.Errorf("%w: %s refused client %q with status %d %.200q: check the URL, the client's id and secret, and its scopes",
		nifi.ErrUnauthorized, provider, o.config.ClientID, status, reason)
}
