package nifi_test

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jarcoal/httpmock"

	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

const joining = "Cluster is unable to service request to change flow: Node c:8443 is currently connecting"

func typed(contentType, body string) httpmock.Responder {
	return ok(body).HeaderSet(http.Header{"Content-Type": {contentType}})
}

func TestDoRefusesMistakesBeforeItSendsAnything(t *testing.T) {
	s := newScript(t, "a")
	c, node := s.client(), nifi.Node{Address: "a:8443"}
	refused := func(method, path string, body, result any) {
		t.Helper()
		for _, err := range []error{c.Do(t.Context(), method, path, body, result), c.DoOnNode(t.Context(), node, method, path, body, result)} {
			if !nifi.IsPermanent(err) || strings.Contains(err.Error(), "secret") {
				t.Fatalf("%s %q = %v", method, path, err)
			}
			wantIs(t, err, nifi.ErrInvalid)
		}
	}
	for _, path := range []string{
		"", "flow/about", "https://me:secret@b:8443/nifi-api/flow/about", "//b:8443/flow", "b:8443/flow", "@b/flow",
		"/..", "/../nifi", "/flow/../../nifi?token=secret", "/%2e%2E/nifi", "/flow%2f..%2f..", "/..;x/nifi", `/flow\..\..`, "/%252e%252e/nifi", "/./flow",
		"/flow#part", "/flow\n", "/100%", "/flow?a=secret;b", "/flow?a=%",
	} {
		refused("GET", path, nil, nil)
	}
	refused("get", "/flow", nil, nil)
	refused("CONNECT", "/flow", nil, nil)
	refused("GET", "/flow", "{}", nil)
	refused("POST", "/flow", func() {}, nil)
	refused("POST", "/flow", (*nifi.Upload)(nil), nil)
	refused("POST", "/flow", nifi.Upload{}, nil)
	refused("POST", "/flow", nifi.Upload{Body: strings.NewReader("x"), Filename: "a\r\nHost: b"}, nil)
	refused("POST", "/flow", nil, struct{}{})
	refused("POST", "/flow", nil, (*bytes.Buffer)(nil))
	s.wantCount("", 0)
}

func TestDoSendsWhatItIsGiven(t *testing.T) {
	cluster := nifitest.NewForTest(t, nifitest.Config{})
	wantIs(t, cluster.Handle("PUT /labels/", func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, r.URL.RequestURI()+" "+r.Header.Get("Content-Type")+" "+nifitest.Received(r).Body)
	}), nil)
	var route string
	c := must(cluster.Client(nifi.WithObserver(func(x nifi.Exchange) { route = x.Route })))(t)
	for _, tt := range []struct {
		path string
		body any
		want string
	}{
		{"/labels/a?q=x%2By&q=z", map[string]int{"n": 1}, `/labels/a?q=x%2By&q=z application/json {"n":1}`},
		{"/nifi-api/labels/a..b", `{"n":1}`, `/labels/a..b application/json {"n":1}`},
		{"/labels/a%2Fb c/ü", []byte(`{"n":1}`), `/labels/a%2Fb%20c/%C3%BC application/json {"n":1}`},
		{"/labels/a", strings.NewReader("raw"), `/labels/a application/octet-stream raw`},
	} {
		var echo strings.Builder
		wantIs(t, c.Do(t.Context(), "PUT", tt.path, tt.body, &echo), nil)
		wantEqual(t, []string{echo.String(), route}, []string{tt.want, "/labels/*"})
	}
}

func TestDoRepeatsAWriteOnlyIfItWasRefused(t *testing.T) {
	for name, tt := range map[string]struct {
		first httpmock.Responder
		want  error // nil if the second node gets the write
	}{
		"connection refused":     {refuse, nil},
		"a node is joining":      {fail(409, joining), nil},
		"the node is out":        {fail(400, "This node is disconnected from its configured cluster."), nil},
		"connection dropped":     {drop, nifi.ErrOutcomeUnknown},
		"no answer":              {hang, nifi.ErrOutcomeUnknown},
		"a server error":         {fail(500, "An unexpected error has occurred."), nifi.ErrOutcomeUnknown},
		"a gateway's timeout":    {fail(504, "<html>timeout</html>"), nifi.ErrOutcomeUnknown},
		"a redirect":             {fail(303, ""), nifi.ErrOutcomeUnknown},
		"XML for JSON":           {typed("application/xml", "<templateEntity/>"), nifi.ErrOutcomeUnknown},
		"JSON of another shape":  {ok(`{"id":7}`), nifi.ErrOutcomeUnknown},
		"too large":              {ok(strings.Repeat(" ", 300)), nifi.ErrTooLarge},
		"an outdated revision":   {fail(400, "[1, null, p] is not the most up-to-date revision."), nifi.ErrConflict},
		"no permission":          {fail(403, "Unable to modify Processor."), nifi.ErrForbidden},
		"a 404 in unknown words": {fail(404, "The FlowFile is no longer in the active queue."), nifi.ErrNotFound},
		"no such endpoint":       {fail(404, noSuchRoute), nifi.ErrInvalid},
		"no such method":         {fail(405, "HTTP 405 Method Not Allowed"), nifi.ErrInvalid},
		"another media type":     {fail(415, "HTTP 415 Unsupported Media Type"), nifi.ErrInvalid},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := newScript(t, "a", "b")
				s.on("a POST /things", tt.first)
				s.on("b POST /things", ok(`{"id":"new"}`))
				var made struct{ ID string }
				wantIs(t, s.client(nifi.WithResponseLimit(200)).Do(t.Context(), "POST", "/things", "{}", &made), tt.want)
				s.wantCount("a POST", 1)
				if tt.want == nil {
					wantEqual(t, made.ID, "new")
				} else {
					s.wantCount("b POST", 0)
				}
			})
		})
	}
}

func TestDoReadsOnlyFromAConnectedNode(t *testing.T) {
	s := newScript(t, "a", "b", "c")
	s.on("a GET "+summaryPath, ok(detached))
	s.on("b GET /things", drop)
	s.on("c GET /things", ok(`{"id":"fresh"}`), ok(""))
	var thing struct{ ID string }
	c := s.client()
	for range 2 { // an empty response leaves the result alone
		wantIs(t, c.Do(t.Context(), "GET", "/things", nil, &thing), nil)
		wantEqual(t, thing.ID, "fresh")
	}
}

func TestDoOnNodeAsksThatNodeOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newScript(t, "a")
		s.on("b PUT /things", ok("{}"), fail(409, joining), hang)
		c, node := s.client(), nifi.Node{ID: "id-b", Address: "b:8443"}
		wantIs(t, c.DoOnNode(t.Context(), node, "PUT", "/things", nil, nil), nil)
		wantIs(t, c.DoOnNode(t.Context(), node, "PUT", "/things", nil, nil), nifi.ErrUnavailable)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		err := c.DoOnNode(ctx, node, "PUT", "/things", nil, nil)
		wantIs(t, err, context.DeadlineExceeded)
		wantIs(t, err, nifi.ErrOutcomeUnknown)

		s.on("a GET "+clusterPath, ok(cluster("a CONNECTED", "b DISCONNECTED")))
		must(c.Nodes(t.Context()))(t)
		wantIs(t, c.DoOnNode(t.Context(), nifi.Node{ID: "stale", Address: "b:8443"}, "PUT", "/things", nil, nil), nifi.ErrAmbiguous)
		s.wantCount("PUT", 3)
	})
}

func TestUncheckedActionsAreAcceptedOnlyOnRequest(t *testing.T) {
	cluster := nifitest.NewForTest(t, nifitest.Config{})
	var warned []string
	strict := must(cluster.Client())(t)
	lenient := must(cluster.Client(nifi.WithUncheckedActions(func(r nifi.Resource, a nifi.Action) { warned = append(warned, string(a)+" "+string(r)) })))(t)
	user := must(strict.CreateUser(t.Context(), "controller"))(t)

	wantIs(t, strict.Grant(t.Context(), nifi.ResourceFlow, nifi.Write, user), nifi.ErrInvalid, "WithUncheckedActions")
	wantIs(t, lenient.Grant(t.Context(), nifi.ResourceFlow, "delete", user), nifi.ErrInvalid)
	wantIs(t, lenient.Grant(t.Context(), "/flwo", nifi.Write, user), nifi.ErrInvalid)
	wantIs(t, lenient.Grant(t.Context(), nifi.ResourceFlow, nifi.Read, user), nil)
	wantIs(t, lenient.Grant(t.Context(), nifi.ResourceFlow, nifi.Write, user), nil)
	wantEqual(t, warned, []string{"write /flow"})
	wantEqual(t, len(must(strict.UserByID(t.Context(), user.ID))(t).Policies), 2)
}
