package nifitest

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"syscall"

	"github.com/nifikit/nifikit/nifi"
)

// maxBody bounds a request's body; the rest is ignored.
const maxBody = 64 << 20

// Client returns a client that acts as [Admin]. It is given the URLs of all
// machines that exist now. The options are applied last.
func (c *Cluster) Client(options ...nifi.Option) (*nifi.Client, error) {
	return c.ClientAs(Admin, options...)
}

// ClientAs is like Client, with a certificate for any identity. An empty
// identity presents none, as is usual with [nifi.WithLogin].
func (c *Cluster) ClientAs(identity string, options ...nifi.Option) (*nifi.Client, error) {
	client, err := c.HTTPClient(identity)
	if err != nil {
		return nil, err
	}
	return nifi.NewClient(c.URLs(), append([]nifi.Option{nifi.WithHTTPClient(client)}, options...)...)
}

// HTTPClient returns a client that reaches every node, present and future,
// with a certificate for the identity, or none if that is empty. Use it for raw
// requests, or with [nifi.WithHTTPClient] and URLs of your choice.
func (c *Cluster) HTTPClient(identity string) (*http.Client, error) {
	client := &http.Client{
		Transport:     memoryTransport{c, identity},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	if c.loopback != nil {
		transport, err := c.loopback.transport(identity)
		if err != nil {
			return nil, fmt.Errorf("nifitest: %w", err)
		}
		client.Transport = transport
	}
	return client, nil
}

// memoryTransport answers on the caller's goroutine, and fails with the errors
// that a network would.
type memoryTransport struct {
	cluster  *Cluster
	identity string
}

func (t memoryTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	var body []byte
	if request.Body != nil {
		var err error
		body, err = io.ReadAll(io.LimitReader(request.Body, maxBody))
		if err = errors.Join(err, request.Body.Close()); err != nil {
			return nil, err
		}
	}
	if err := request.Context().Err(); err != nil {
		return nil, err
	}
	node, err := t.dial(request)
	if err != nil {
		return nil, &net.OpError{Op: "dial", Net: "tcp", Err: err}
	}
	answer, err := t.cluster.exchange(&call{Cluster: t.cluster, node: node, request: request, body: body, certificate: t.identity})
	if errors.Is(err, errRefused) {
		return nil, &net.OpError{Op: "dial", Net: "tcp", Err: syscall.ECONNREFUSED}
	}
	if errors.Is(err, errDropped) {
		return nil, &net.OpError{Op: "read", Net: "tcp", Err: syscall.ECONNRESET}
	}
	if err != nil {
		return nil, err
	}
	return &http.Response{
		Status: fmt.Sprint(answer.status, " ", http.StatusText(answer.status)), StatusCode: answer.status,
		Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1, Header: answer.headers(), Request: request,
		Body: io.NopCloser(strings.NewReader(answer.body)), ContentLength: int64(len(answer.body)),
	}, nil
}

func (t memoryTransport) dial(request *http.Request) (*machine, error) {
	t.cluster.mu.Lock()
	defer t.cluster.mu.Unlock()
	host := strings.ToLower(request.URL.Hostname())
	if node := t.cluster.byAddress[net.JoinHostPort(host, cmp.Or(request.URL.Port(), "443"))]; node != nil {
		return node, nil
	}
	if t.cluster.byName[host] != nil {
		return nil, syscall.ECONNREFUSED
	}
	return nil, &net.DNSError{Err: "no such host", Name: host, IsNotFound: true}
}
