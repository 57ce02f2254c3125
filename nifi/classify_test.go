package nifi_test

import (
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/nifikit/nifikit/nifi"
)

func TestErrorsSayWhatHappened(t *testing.T) {
	const relayed = "Node b:8443 is unable to fulfill this request due to: "
	sentinels := []error{
		nifi.ErrInvalid, nifi.ErrUnauthorized, nifi.ErrForbidden, nifi.ErrMisdirected, nifi.ErrNotFound, nifi.ErrExists,
		nifi.ErrReadOnly, nifi.ErrNodeState, nifi.ErrLastNode, nifi.ErrNotConnected, nifi.ErrUnavailable, nifi.ErrConflict,
	}
	for _, tt := range []struct {
		status int
		body   string
		want   error
		says   string
	}{
		{404, "Only a node connected to a cluster can process the request.", nifi.ErrNotConnected, ""},
		{400, "This node is disconnected from its configured cluster.", nifi.ErrNotConnected, ""},
		{404, "No node exists with ID x", nifi.ErrNotFound, ""},
		{409, relayed + "Unable to find access policy with id 'p'.", nifi.ErrNotFound, ""},
		{409, "Cannot update group 'is currently connecting' to add users that don't exist.", nifi.ErrNotFound, ""},
		{404, noSuchRoute, nil, ""},
		{404, "default backend", nifi.ErrMisdirected, "check the URL"},
		{409, "The Flow Controller is initializing the Data Flow.", nifi.ErrUnavailable, ""},
		{409, "Cluster is unable to service request to change flow: Node c:8443 is currently connecting", nifi.ErrUnavailable, ""},
		{409, "Cluster is unable to service request to change flow: 2 Nodes are currently connecting", nifi.ErrUnavailable, ""},
		{409, "Received a mutable request [POST /nifi-api/policies] while a node is trying to connect to the cluster", nifi.ErrUnavailable, ""},
		{409, "Node c:8443 is unable to fulfill this request due to: Unexpected Response Code 500", nifi.ErrUnavailable, ""},
		{500, "An unexpected error has occurred.", nifi.ErrUnavailable, ""},
		{409, relayed + "An unexpected error has occurred.", nil, ""},
		{429, "", nifi.ErrUnavailable, ""},
		{409, relayed + "[1, null, g] is not the most up-to-date revision.", nifi.ErrConflict, ""},
		{400, "[1, null, g] is not the most up-to-date revision.", nifi.ErrConflict, ""},
		{409, "User/user group already exists with the identity 'initializing the Data Flow'.", nifi.ErrExists, ""},
		{400, "The user does not support modification.", nifi.ErrReadOnly, "LDAP"},
		{400, "User identity must be specified.", nifi.ErrInvalid, ""},
		{409, "Cannot offload node b because it is not currently disconnected", nifi.ErrNodeState, ""},
		{409, "Cannot disconnect node b because it is the only node currently connected", nifi.ErrLastNode, ""},
		{401, "Unauthorized", nifi.ErrUnauthorized, "check the client certificate"},
		{403, "Unable to view users/user groups.", nifi.ErrForbidden, "needs read on /tenants"},
		{403, "No applicable policies could be found.", nifi.ErrForbidden, "no such policy exists"},
		{403, relayed + "Authentication Proxy Server not trusted\n", nifi.ErrForbidden, "write on /proxy"},
		{200, "<h1>System Error</h1>\n<h2>The request contained an invalid host header [<code>x</code>]", nifi.ErrMisdirected, "nifi.web.proxy.host"},
		{400, "<html><head><title>x</title></head><h2>HTTP ERROR 400 Invalid SNI</h2>", nifi.ErrMisdirected, "400 HTTP ERROR 400 Invalid SNI ("},
		{421, "", nifi.ErrMisdirected, "nifi.web.proxy.host"},
		{500, "<html>Request Header Context Path not allowed", nifi.ErrMisdirected, "nifi.web.proxy.context.path"},
		{200, "\n<!DOCTYPE html><title>NiFi</title>", nifi.ErrMisdirected, "not NiFi's API"},
		{302, "", nifi.ErrMisdirected, "not NiFi's API"},
		{200, "{}", nil, "not what NiFi's API sends"},
		{200, `{"users":[{"id"`, nil, "not what NiFi's API sends"},
		{200, `{"users":[{"id":"u"}]}`, nifi.ErrForbidden, "hidden"},
	} {
		s := newScript(t, "a")
		s.on("a GET /tenants/users", fail(tt.status, tt.body))
		_, err := s.client(nifi.WithRetryTimeout(0)).Users(t.Context())

		api, isAPI := errors.AsType[*nifi.APIError](err)
		if !isAPI || api.StatusCode != tt.status || api.Method != http.MethodGet || api.Path != "/tenants/users" || api.Node != "a:8443" {
			t.Fatalf("%d %q: error %#v lacks the evidence", tt.status, tt.body, api)
		}
		for _, sentinel := range sentinels {
			if got := errors.Is(err, sentinel); got != errors.Is(tt.want, sentinel) {
				t.Errorf("%d %q: errors.Is(%q) = %t", tt.status, tt.body, sentinel, got)
			}
		}
		if !strings.Contains(err.Error(), tt.says) {
			t.Errorf("error %q does not say %q", err, tt.says)
		}
	}
}

func TestServerTextIsShortAndHarmless(t *testing.T) {
	s := newScript(t, "a")
	s.on("a GET /tenants/users", fail(400, "\x1b[2Jone\r\ntwo "+strings.Repeat("é", 100_000)))
	api, _ := errors.AsType[*nifi.APIError](errOf(s.client().Users(t.Context())))
	if !strings.HasPrefix(api.Message, `\x1b[2Jone two é`) || !strings.HasSuffix(api.Message, "é…") || len(api.Message) > 600 {
		t.Errorf("message = %q", api.Message)
	}
}

func TestResponseSizeIsLimited(t *testing.T) {
	s := newScript(t, "a")
	s.on("a GET /tenants/users", ok(noUsers+strings.Repeat(" ", 2000)))
	wantIs(t, errOf(s.client(nifi.WithResponseLimit(1000)).Users(t.Context())), nifi.ErrTooLarge, "WithResponseLimit")
	s.wantCount("/tenants/users", 1)
}
