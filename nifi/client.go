package nifi

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/nifikit/nifikit/internal/text"
)

const apiPath = "/nifi-api"

// Client talks to one NiFi cluster, or to a standalone NiFi. It is safe for
// concurrent use, and meant to live as long as the program.
type Client struct {
	config    config
	endpoints *endpointPool
	transport *transport
}

// NewClient returns a client for the NiFi at urls: several nodes of one
// cluster, or one load balancer. A URL may hold a context path, and may end in
// /nifi-api. NewClient reads the files that opts name, but sends nothing.
func NewClient(urls []string, opts ...Option) (*Client, error) {
	cfg := config{
		requestTimeout: defaultRequestTimeout,
		retryTimeout:   defaultRetryTimeout,
		responseLimit:  defaultResponseLimit,
	}
	for _, opt := range opts {
		opt(&cfg)
	}
	if err := cfg.validate(); err != nil {
		return nil, err
	}
	endpoints, err := newEndpointPool(urls, cfg)
	if err != nil {
		return nil, err
	}
	transport, err := newTransport(cfg)
	if err != nil {
		return nil, err
	}
	return &Client{config: cfg, endpoints: endpoints, transport: transport}, nil
}

// Close revokes the tokens of [WithLogin] and closes idle connections. A node
// that does not answer keeps its token until it expires, and is named in the
// error. A later call on the client logs in again.
func (c *Client) Close(ctx context.Context) error {
	defer c.transport.closeIdle()
	return c.logOut(ctx)
}

func (c config) validate() error {
	switch {
	case c.requestTimeout <= 0:
		return invalidf("the request timeout must be positive")
	case c.retryTimeout < 0:
		return invalidf("the retry timeout must not be negative")
	case c.responseLimit <= 0:
		return invalidf("the response limit must be positive")
	case c.login != nil && c.tokenSource != nil:
		return invalidf("use a login or a token source, not both")
	case c.login != nil && c.login.incomplete():
		return invalidf("a login needs a user name and a password")
	case c.proxiedUser != nil && c.sendsTokens():
		return invalidf("a proxied user needs a client certificate, which a token would override")
	case strings.ContainsAny(c.serverName, ":/ ") || text.Printable(c.serverName) != c.serverName:
		return invalidf("server name %q must be a host name, without scheme or port", c.serverName)
	case c.proxiedUser != nil:
		return checkName("proxied user", *c.proxiedUser)
	}
	return nil
}

func (c config) sendsTokens() bool { return c.login != nil || c.tokenSource != nil }

// apiURL turns a URL as people write it into the base of the API. Its errors
// never quote raw, which could hold a password.
func (c config) apiURL(raw string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimSpace(raw))
	switch {
	case err != nil || !slices.Contains([]string{"https", "http"}, u.Scheme) || u.Hostname() == "":
		return nil, errors.New("it must look like https://host:8443")
	case u.User != nil:
		return nil, errors.New("it must not hold a user or password; use WithLogin")
	case u.RawQuery != "":
		return nil, errors.New("it must not hold a query")
	case u.Scheme == "http" && c.sendsTokens():
		return nil, errors.New("it must use https, since the client sends a password or token")
	}
	path := strings.TrimRight(u.Path, "/")
	if path == "/nifi" { // the user interface, as copied from a browser
		path = ""
	}
	return &url.URL{Scheme: u.Scheme, Host: strings.ToLower(u.Host), Path: strings.TrimSuffix(path, apiPath) + apiPath}, nil
}

func checkName(what, name string) error {
	if err := text.CheckName(name); err != nil {
		return invalidf("%s: %w", what, err)
	}
	return nil
}
