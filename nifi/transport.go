package nifi

import (
	"net"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/go-resty/resty/v2"
)

// A transport hands out HTTP clients, one for each server name, and replaces
// them when a certificate file changes.
type transport struct {
	config config
	// template is cloned for each client. It is nil when the caller's own
	// transport is used as it is.
	template *http.Transport

	mu      sync.Mutex
	tls     loadedTLS
	clients map[string]*resty.Client
}

func newTransport(cfg config) (*transport, error) {
	template, err := templateFor(cfg)
	if err != nil {
		return nil, err
	}
	if cfg.tls.base == nil && template != nil {
		cfg.tls.base = template.TLSClientConfig
	}
	loaded, err := cfg.tls.load()
	if err != nil {
		return nil, err
	}
	return &transport{config: cfg, template: template, tls: loaded, clients: map[string]*resty.Client{}}, nil
}

func templateFor(cfg config) (*http.Transport, error) {
	template := defaultTransport()
	if cfg.httpClient != nil && cfg.httpClient.Transport != nil {
		if cfg.tls.isZero() && cfg.serverName == "" && cfg.httpProxy == "" {
			return nil, nil
		}
		lent, ok := cfg.httpClient.Transport.(*http.Transport)
		if !ok {
			return nil, invalidf("TLS and proxy options cannot be applied to a transport of type %T", cfg.httpClient.Transport)
		}
		template = lent.Clone()
	}
	if cfg.httpProxy != "" {
		proxy, err := url.Parse(cfg.httpProxy)
		if err != nil || proxy.Host == "" { // not quoted, as it may hold a password
			return nil, invalidf("the proxy's URL must look like http://host:3128")
		}
		template.Proxy = http.ProxyURL(proxy)
	}
	return template, nil
}

// defaultTransport stays on HTTP/1.1, where a time-out also ends the
// connection to a node that has vanished.
func defaultTransport() *http.Transport {
	return &http.Transport{
		DialContext:         (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
		MaxIdleConnsPerHost: 32,
		IdleConnTimeout:     25 * time.Second, // below Jetty's, so a write rarely meets a closed connection
	}
}

func (t *transport) client(serverName string) *resty.Client {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.config.tls.changedSince(t.tls) {
		// A failure is a rotation in progress: keep what works, and look again next time.
		if loaded, err := t.config.tls.load(); err == nil {
			t.closeIdleLocked()
			t.tls = loaded
			clear(t.clients)
		}
	}
	if t.clients[serverName] == nil {
		t.clients[serverName] = t.newClient(serverName)
	}
	return t.clients[serverName]
}

func (t *transport) newClient(serverName string) *resty.Client {
	// No cookie jar, or NiFi would demand a CSRF token. No redirects, which turn
	// a PUT into a GET and can carry credentials elsewhere.
	client := &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	if lent := t.config.httpClient; lent != nil {
		client.Transport, client.Timeout = lent.Transport, lent.Timeout
	}
	if t.template != nil {
		own := t.template.Clone()
		own.TLSClientConfig = t.tls.config.Clone()
		if serverName != "" {
			own.TLSClientConfig.ServerName = serverName
		}
		client.Transport = own
	}
	return resty.NewWithClient(client).SetLogger(silentLogger{}).SetResponseBodyLimit(t.config.responseLimit).SetPreRequestHook(attachUpload)
}

func (t *transport) closeIdle() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.closeIdleLocked()
}

func (t *transport) closeIdleLocked() {
	for _, client := range t.clients {
		client.GetClient().CloseIdleConnections()
	}
}

// silentLogger keeps resty from writing to standard error.
type silentLogger struct{}

func (silentLogger) Errorf(string, ...any) {}
func (silentLogger) Warnf(string, ...any)  {}
func (silentLogger) Debugf(string, ...any) {}
