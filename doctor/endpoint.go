package doctor

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http/httptrace"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nifikit/nifikit/nifi"
)

// expiryWarning is how long before its end a node's certificate gets a warning.
const expiryWarning = 14 * 24 * time.Hour

// An endpoint is one URL with a client of its own, so that no other stands in for it.
type endpoint struct {
	host, address string
	client        *nifi.Client
	// sent is false until a request leaves, which a token source can prevent.
	sent, loginRefused atomic.Bool

	summary    nifi.Summary
	summaryErr error
	rootGroup  string
}

func newEndpoints(urls []string, opts []nifi.Option) ([]*endpoint, error) {
	if _, err := nifi.NewClient(urls, opts...); err != nil {
		return nil, err
	}
	var endpoints []*endpoint
	for _, raw := range urls {
		parsed, _ := url.Parse(strings.TrimSpace(raw)) // NewClient has accepted it
		e := &endpoint{host: parsed.Hostname(), address: parsed.Host}
		own := []nifi.Option{nifi.WithRetryTimeout(0), nifi.WithRequestTimeout(requestTimeout), nifi.WithObserver(e.observe)}
		var err error
		if e.client, err = nifi.NewClient([]string{raw}, slices.Concat(opts, own)...); err != nil {
			return nil, err
		}
		endpoints = append(endpoints, e)
	}
	return endpoints, nil
}

func (e *endpoint) observe(x nifi.Exchange) {
	e.sent.Store(true)
	if x.Route == "/access/token" && x.StatusCode > 0 && errors.Is(x.Err, nifi.ErrUnauthorized) {
		e.loginRefused.Store(true)
	}
}

// hasNoCredentials reports that no other URL is worth trying. A wrong password
// that is tried at each could lock the account.
func (e *endpoint) hasNoCredentials() bool { return !e.sent.Load() || e.loginRefused.Load() }

func (e *endpoint) isUsable() bool {
	return e.summaryErr == nil || errors.Is(e.summaryErr, nifi.ErrForbidden)
}

// visit sends a real request and watches it, so the findings hold for the
// client's own proxy, server name and authorities.
func (e *endpoint) visit(ctx context.Context) []Check {
	var trace connectionTrace
	e.summary, e.summaryErr = e.client.Summary(trace.attach(ctx))
	if !e.sent.Load() {
		return []Check{topic{kind: KindIdentity}.fail(cause(e.summaryErr), "mend the source of the token")}
	}
	checks, connected := e.checkConnection(trace.result(), time.Now())
	if connected {
		checks = append(checks, e.checkAPI(ctx))
	}
	return checks
}

func (e *endpoint) checkConnection(seen connection, now time.Time) (checks []Check, connected bool) {
	name, port, secure := topic{KindName, e.address}, topic{KindPort, e.address}, topic{KindTLS, e.address}
	err := e.summaryErr
	switch {
	case seen.resolving:
		return []Check{name.fail(cause(err), fixName)}, false
	case len(seen.addresses) > 0:
		checks = append(checks, name.ok(e.host+" is "+strings.Join(seen.addresses, ", ")))
	}
	switch {
	case seen.ready && seen.tls == nil && err == nil:
		return append(checks, secure.warn("the connection is not encrypted", "give NiFi a certificate and an HTTPS port")), true
	case seen.ready && seen.tls == nil:
		return checks, true
	case seen.ready:
		return append(checks, checkCertificate(secure, seen.tls, now)), true
	case seen.shakingHands:
		return append(checks, secure.fail(cause(err), fixFor(err))), false
	case err != nil && seen.began:
		return append(checks, port.fail(cause(err), fixPort)), false
	}
	return checks, true // the caller's own transport shows nothing
}

func checkCertificate(secure topic, state *tls.ConnectionState, now time.Time) Check {
	if len(state.PeerCertificates) == 0 {
		return secure.ok(tls.VersionName(state.Version))
	}
	cert := state.PeerCertificates[0]
	detail := fmt.Sprintf("%s, with a certificate for %q until %s", tls.VersionName(state.Version), cert.Subject, cert.NotAfter.Format(time.DateOnly))
	if cert.NotAfter.Sub(now) < expiryWarning {
		return secure.warn(detail, "renew the node's certificate before then")
	}
	return secure.ok(detail)
}

func (e *endpoint) checkAPI(ctx context.Context) Check {
	api := topic{KindAPI, e.address}
	switch err := e.summaryErr; {
	case errors.Is(err, nifi.ErrForbidden):
		return api.ok("NiFi answers")
	case errors.Is(err, nifi.ErrUnauthorized):
		return topic{KindIdentity, e.address}.fail(cause(err), fixFor(err))
	case err != nil:
		return api.fail(cause(err), fixFor(err))
	}
	// Unlike the summary, this goes through the other nodes, which must trust this one.
	var err error
	if e.rootGroup, err = e.client.RootGroupID(ctx); err != nil {
		return api.fail(cause(err), fixFor(err))
	}
	if !e.summary.Clustered {
		return api.ok("a standalone NiFi answers")
	}
	return api.ok(fmt.Sprintf("a connected node answers, and sees %d of %d nodes connected", e.summary.ConnectedNodes, e.summary.TotalNodes))
}

// A connection is how far the last attempt to connect came.
type connection struct {
	began, resolving, shakingHands, ready bool
	addresses                             []string
	tls                                   *tls.ConnectionState
}

// A connectionTrace watches net/http, which calls it from other goroutines.
type connectionTrace struct {
	mu   sync.Mutex
	last connection
	host string
}

func (t *connectionTrace) attach(ctx context.Context) context.Context {
	update := func(change func(*connection)) {
		t.mu.Lock()
		defer t.mu.Unlock()
		change(&t.last)
	}
	return httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GetConn: func(host string) {
			update(func(c *connection) {
				if host != t.host { // a token's provider may have come first
					c.addresses = nil
				}
				t.host, *c = host, connection{began: true, addresses: c.addresses}
			})
		},
		DNSStart: func(httptrace.DNSStartInfo) { update(func(c *connection) { c.resolving = true }) },
		DNSDone: func(info httptrace.DNSDoneInfo) {
			update(func(c *connection) { c.resolving, c.addresses = info.Err != nil, addressTexts(info.Addrs) })
		},
		TLSHandshakeStart: func() { update(func(c *connection) { c.shakingHands = true }) },
		GotConn: func(info httptrace.GotConnInfo) {
			update(func(c *connection) {
				c.ready = true
				if secured, ok := info.Conn.(*tls.Conn); ok {
					c.tls = new(secured.ConnectionState())
				}
			})
		},
	})
}

func (t *connectionTrace) result() connection {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.last
}

func addressTexts(addresses []net.IPAddr) (texts []string) {
	for _, address := range addresses {
		texts = append(texts, address.String())
	}
	return texts
}
