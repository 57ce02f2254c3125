// Package metadata is what the clouds' metadata services have in common: plain
// HTTP to an address that only the machine itself can reach.
package metadata

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const (
	maxReplyBytes = 64 << 10
	// idleConnections is one for each path that a cloud has us watch.
	idleConnections = 4
)

// A Service is one machine's metadata service. It is safe for concurrent use.
type Service struct {
	base string
	http *http.Client
}

// New touches no network. People paste the URL with or without the path at which
// the cloud's documents begin, so each of paths is cut off the end, in turn.
func New(endpoint string, paths ...string) (*Service, error) {
	u, err := url.Parse(strings.TrimSpace(endpoint))
	isHTTP := err == nil && (u.Scheme == "http" || u.Scheme == "https")
	if !isHTTP || u.Host == "" || u.User != nil || u.RawQuery != "" || u.Fragment != "" {
		return nil, errors.New("the metadata endpoint must be a URL of the form http://HOST[:PORT]")
	}
	base := strings.TrimRight(u.String(), "/")
	for _, path := range paths {
		base = strings.TrimSuffix(base, path)
	}
	return &Service{base: base, http: &http.Client{
		// A bare transport takes no proxy from the environment. Through one,
		// the answers would describe the proxy's machine.
		Transport:     &http.Transport{MaxIdleConnsPerHost: idleConnections, IdleConnTimeout: time.Minute},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, nil
}

// A Request is sent once.
type Request struct {
	// Method is GET if it is empty.
	Method string
	// Path starts with a slash, and may have a query.
	Path string
	// Header is sent with Value, unless that is empty.
	Header, Value string
	// JSON is the body, if there is one.
	JSON    string
	Timeout time.Duration
}

// A Reply may have any status.
type Reply struct {
	Status int
	ETag   string
	// Body has no space around it.
	Body string
}

// Send refuses a reply of more than 64 KiB.
func (s *Service) Send(ctx context.Context, r Request) (Reply, error) {
	request, err := http.NewRequestWithContext(ctx, r.Method, s.base+r.Path, strings.NewReader(r.JSON))
	if err != nil {
		return Reply{}, err
	}
	if r.Value != "" {
		request.Header.Set(r.Header, r.Value)
	}
	if r.JSON != "" {
		request.Header.Set("Content-Type", "application/json")
	}
	client := *s.http
	client.Timeout = r.Timeout
	response, err := client.Do(request)
	if err != nil {
		return Reply{}, err
	}
	defer func() { _ = response.Body.Close() }()
	data, err := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes+1))
	if err == nil && len(data) > maxReplyBytes {
		err = fmt.Errorf("the answer has more than %d bytes", maxReplyBytes)
	}
	if err != nil {
		return Reply{}, fmt.Errorf("read %s: %w", request.URL.Path, err)
	}
	return Reply{Status: response.StatusCode, ETag: response.Header.Get("ETag"), Body: strings.TrimSpace(string(data))}, nil
}
