package nifi_test

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/jarcoal/httpmock"

	"github.com/nifikit/nifikit/nifi"
)

const (
	summaryPath = "/flow/cluster/summary"
	clusterPath = "/controller/cluster"
	connected   = `{"clusterSummary":{"clustered":true,"connectedToCluster":true,"connectedNodeCount":2,"totalNodeCount":3}}`
	detached    = `{"clusterSummary":{"clustered":true,"connectedToCluster":false}}`
	standalone  = `{"clusterSummary":{"clustered":false,"connectedToCluster":false}}`
	noUsers     = `{"users":[],"userGroups":[]}`
	denied      = "Unable to view the user interface. Contact the system administrator."
	noSuchRoute = "The specified resource could not be found."
)

// A script holds scripted nodes, named a, b and so on, and what they were sent.
type script struct {
	*httpmock.MockTransport
	t     *testing.T
	hosts []string

	mu   sync.Mutex
	sent []string
}

// newScript makes nodes that say they are connected. Any other request that
// is not scripted fails the test.
func newScript(t *testing.T, hosts ...string) *script {
	s := &script{MockTransport: httpmock.NewMockTransport(), t: t, hosts: hosts}
	s.RegisterNoResponder(func(r *http.Request) (*http.Response, error) {
		t.Errorf("unexpected request %s %s", r.Method, r.URL)
		return httpmock.NewStringResponse(http.StatusTeapot, ""), nil
	})
	for _, host := range hosts {
		s.on(host+" GET "+summaryPath, ok(connected))
	}
	return s
}

func (s *script) client(opts ...nifi.Option) *nifi.Client {
	s.t.Helper()
	var urls []string
	for _, host := range s.hosts {
		urls = append(urls, "https://"+host+":8443")
	}
	return must(nifi.NewClient(urls, append(opts, nifi.WithHTTPClient(&http.Client{Transport: s}))...))(s.t)
}

// on answers "host METHOD /path" with each responder in turn, and then keeps to the last.
func (s *script) on(request string, responders ...httpmock.Responder) {
	parts := strings.SplitN(request, " ", 3)
	s.RegisterResponder(parts[1], "https://"+parts[0]+":8443/nifi-api"+parts[2], func(r *http.Request) (*http.Response, error) {
		entry := request
		if r.Body != nil {
			body, _ := io.ReadAll(r.Body)
			entry = strings.TrimSpace(entry + " " + string(body))
		}
		s.mu.Lock()
		s.sent = append(s.sent, entry)
		respond := responders[0]
		if len(responders) > 1 {
			responders = responders[1:]
		}
		s.mu.Unlock()
		return respond(r)
	})
}

func (s *script) matching(part string) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	var found []string
	for _, entry := range s.sent {
		if strings.Contains(entry, part) {
			found = append(found, entry)
		}
	}
	return found
}

func (s *script) wantCount(part string, want int) {
	s.t.Helper()
	if got := s.matching(part); len(got) != want {
		s.t.Errorf("%d requests with %q, want %d: %q", len(got), part, want, got)
	}
}

func ok(body string) httpmock.Responder { return fail(http.StatusOK, body) }

func fail(status int, body string) httpmock.Responder {
	return httpmock.NewStringResponder(status, body)
}

func refuse(*http.Request) (*http.Response, error) {
	return nil, &net.OpError{Op: "dial", Err: errors.New("connection refused")}
}

func drop(*http.Request) (*http.Response, error) { return nil, io.ErrUnexpectedEOF }

func hang(r *http.Request) (*http.Response, error) {
	<-r.Context().Done()
	return nil, r.Context().Err()
}

func tenant(id, name string, version int, members ...string) string {
	return fmt.Sprintf(`{"id":%q,"revision":{"version":%d,"clientId":"theirs"},"component":{"identity":%q,"configurable":true,"users":[%s]}}`,
		id, version, name, strings.Join(members, ","))
}

func user(id string) string { return tenant(id, "name of "+id, 0) }

func dangling(id string) string { return tenant(id, "User ID - "+id+" (removed externally)", 0) }

func policy(id string, resource nifi.Resource, version int, users ...string) string {
	return fmt.Sprintf(`{"id":%q,"revision":{"version":%d,"clientId":"theirs"},"component":{"resource":%q,"action":"read","users":[%s]}}`,
		id, version, resource, strings.Join(users, ","))
}

// cluster lists nodes given as "host STATE", whose ids are "id-" and the host.
func cluster(nodes ...string) string {
	for i, n := range nodes {
		nodes[i] = member(n)
	}
	return `{"cluster":{"nodes":[` + strings.Join(nodes, ",") + `]}}`
}

func member(hostAndState string) string {
	host, state, _ := strings.Cut(hostAndState, " ")
	return fmt.Sprintf(`{"nodeId":"id-%s","address":%[1]q,"apiPort":8443,"status":%q}`, host, state)
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(tb testing.TB) T {
		tb.Helper()
		wantIs(tb, err, nil)
		return value
	}
}

func errOf[T any](_ T, err error) error { return err }

func wantIs(tb testing.TB, err, want error, texts ...string) {
	tb.Helper()
	if !errors.Is(err, want) {
		tb.Fatalf("error = %v, want %v", err, want)
	}
	for _, text := range texts {
		if !strings.Contains(err.Error(), text) {
			tb.Errorf("error %q does not say %q", err, text)
		}
	}
}

func wantEqual(tb testing.TB, got, want any) {
	tb.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		tb.Errorf("(-want +got):\n%s", diff)
	}
}
