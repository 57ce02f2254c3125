package nifi

import (
	"context"
	"crypto/tls"
	"log/slog"
	"net/http"
	"time"
)

const (
	defaultRequestTimeout = time.Minute
	// defaultRetryTimeout outlasts the 50 s that a cluster with default settings
	// needs to replace a dead coordinator and drop it.
	defaultRetryTimeout  = time.Minute
	defaultResponseLimit = 256 << 20
)

// An Option configures a [Client].
type Option func(*config)

type config struct {
	tls            tlsSources
	login          *credentials
	tokenSource    func(context.Context) (string, error)
	proxiedUser    *string
	serverName     string
	nodeURL        func(address string) string
	httpProxy      string
	httpClient     *http.Client
	logger         *slog.Logger
	observer       func(Exchange)
	warnUnchecked  func(Resource, Action)
	requestTimeout time.Duration
	retryTimeout   time.Duration
	responseLimit  int
}

// WithCertificateFiles authenticates with a client certificate and its key,
// both in PEM. The files are read again when they change; while they do not
// match each other, the last good pair stays in use.
func WithCertificateFiles(certFile, keyFile string) Option {
	return func(c *config) { c.tls.identity = pemIdentity(certFile, keyFile) }
}

// WithKeyStore authenticates with the one certificate and key in a PKCS12
// file, which is read again when it changes.
func WithKeyStore(file, password string) Option {
	return func(c *config) { c.tls.identity = keyStoreIdentity(file, password) }
}

// WithCAFile trusts the authorities in a PEM file instead of the system's.
// The file is read again when it changes.
func WithCAFile(file string) Option {
	return func(c *config) { c.tls.trust = pemTrust(file) }
}

// WithTrustStore trusts the authorities in a PKCS12 file instead of the
// system's. The file is read again when it changes.
func WithTrustStore(file, password string) Option {
	return func(c *config) { c.tls.trust = trustStoreTrust(file, password) }
}

// WithTLSConfig starts from a copy of base. The other TLS options replace
// its certificate, its authorities or its server name.
func WithTLSConfig(base *tls.Config) Option {
	return func(c *config) { c.tls.base = base.Clone() }
}

// WithLogin authenticates with a user name and password. A token works only on
// the node that issued it, so the client logs in at each node that it uses,
// and again when a token expires. [Client.Close] revokes the tokens.
func WithLogin(user, password string) Option {
	return func(c *config) { c.login = &credentials{user: user, password: password} }
}

// WithTokenSource authenticates with bearer tokens from elsewhere, such as an
// OIDC provider. source is called for every request, possibly concurrently,
// so it should cache.
func WithTokenSource(source func(ctx context.Context) (string, error)) Option {
	return func(c *config) { c.tokenSource = source }
}

// WithProxiedUser acts as another user. The client's certificate needs write
// on /proxy.
func WithProxiedUser(identity string) Option {
	return func(c *config) { c.proxiedUser = &identity }
}

// WithServerName sets the host name to verify in the server's certificate and
// to send in the Host header, for URLs that hold an IP address or a forwarded
// port. It applies to the URLs given to [NewClient] and by [WithNodeURL].
func WithServerName(host string) Option {
	return func(c *config) { c.serverName = host }
}

// WithNodeURL maps the host:port that a node advertises to a URL that reaches
// that very node. It must never lead to a load balancer, or [Client.Backlog]
// would report another node's queues. By default the address is used as it is.
func WithNodeURL(urlFor func(address string) string) Option {
	return func(c *config) { c.nodeURL = urlFor }
}

// WithHTTPProxy sends requests through the proxy at a URL. By default none is
// used, whatever the environment says.
func WithHTTPProxy(proxyURL string) Option {
	return func(c *config) { c.httpProxy = proxyURL }
}

// WithHTTPClient sends requests through client's transport, and never modifies
// client. Its cookie jar and redirect policy are not used. TLS and proxy
// options can be added only if the transport is an [*http.Transport].
func WithHTTPClient(client *http.Client) Option {
	return func(c *config) { c.httpClient = client }
}

// WithLogger logs every request at debug level. By default nothing is logged.
func WithLogger(logger *slog.Logger) Option {
	return func(c *config) { c.logger = logger }
}

// WithObserver calls observe after every request, retries and logins included.
// It may be called concurrently, and must not block.
func WithObserver(observe func(Exchange)) Option {
	return func(c *config) { c.observer = observe }
}

// WithUncheckedActions accepts policies that NiFi stores but never checks, such
// as write on /flow or read on /proxy, which some operators grant. By default they
// are [ErrInvalid], since they give no access: see [Resource.Actions]. Each call
// about one first calls warn, possibly concurrently. A nil warn accepts none.
func WithUncheckedActions(warn func(Resource, Action)) Option {
	return func(c *config) { c.warnUnchecked = warn }
}

// WithRequestTimeout limits the wait for one response, and for each part of an
// upload or a download. The default is a minute.
func WithRequestTimeout(d time.Duration) Option {
	return func(c *config) { c.requestTimeout = d }
}

// WithRetryTimeout limits how long a request is retried while the cluster is
// unavailable. The default is a minute. With zero, each URL is tried once.
func WithRetryTimeout(d time.Duration) Option {
	return func(c *config) { c.retryTimeout = d }
}

// WithResponseLimit sets the largest response body, in bytes after
// decompression. The default is 256 MiB. It does not limit a download to an
// [io.Writer], which is not held in memory.
func WithResponseLimit(bytes int) Option {
	return func(c *config) { c.responseLimit = bytes }
}
