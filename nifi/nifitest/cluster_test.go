package nifitest_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

// A rig talks to a cluster with net/http alone, so that these tests do not
// depend on what the client makes of an answer.
type rig struct {
	*nifitest.Cluster
	t        *testing.T
	identity string
	header   http.Header
}

func newRig(t *testing.T, config nifitest.Config) *rig {
	t.Helper()
	cluster, err := nifitest.New(config)
	must(t, err)
	t.Cleanup(func() { must(t, cluster.Close()) })
	return &rig{Cluster: cluster, t: t, identity: nifitest.Admin}
}

// simulate runs a test in virtual time.
func simulate(t *testing.T, config nifitest.Config, test func(*testing.T, *rig)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) { test(t, newRig(t, config)) })
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (r rig) as(identity string, header ...string) *rig {
	r.identity, r.header = identity, http.Header{}
	for i := 0; i < len(header); i += 2 {
		r.header.Set(header[i], header[i+1])
	}
	return &r
}

// send makes a request such as "GET /flow/about" to a node.
func (r *rig) send(node, line, body string) (status int, answer string, err error) {
	r.t.Helper()
	method, path, _ := strings.Cut(line, " ")
	client, err := r.HTTPClient(r.identity)
	must(r.t, err)
	defer client.CloseIdleConnections()
	request, err := http.NewRequestWithContext(r.t.Context(), method, r.Node(node).Status().URL+"/nifi-api"+path, strings.NewReader(body))
	must(r.t, err)
	request.Header.Set("Content-Type", "application/json")
	for name := range r.header {
		request.Header.Set(name, r.header.Get(name))
	}
	request.Host = r.header.Get("Host")
	response, err := client.Do(request)
	if err != nil {
		return 0, "", err
	}
	data, err := io.ReadAll(response.Body)
	must(r.t, response.Body.Close())
	return response.StatusCode, string(data), err
}

// expect checks an answer's status, and that it contains each text.
func (r *rig) expect(node, line, body string, status int, texts ...string) string {
	r.t.Helper()
	got, answer, err := r.send(node, line, body)
	must(r.t, err)
	if got != status {
		r.t.Fatalf("%s to %s = %d %s, want %d", line, node, got, answer, status)
	}
	for _, text := range texts {
		if !strings.Contains(answer, text) {
			r.t.Fatalf("%s to %s = %s, want it to contain %q", line, node, answer, text)
		}
	}
	return answer
}

// put asks one node to change the state of another.
func (r *rig) put(via, node, state string, status int, texts ...string) {
	r.t.Helper()
	id := r.Node(node).Status().ID
	r.expect(via, "PUT /controller/cluster/nodes/"+id, fmt.Sprintf(`{"node":{"nodeId":%q,"status":%q}}`, id, state), status, texts...)
}

func (r *rig) remove(via, node string, status int, texts ...string) {
	r.t.Helper()
	r.expect(via, "DELETE /controller/cluster/nodes/"+r.Node(node).Status().ID, "", status, texts...)
}

// createBob posts a user, and returns its id.
func (r *rig) createBob() string {
	r.t.Helper()
	var created struct{ ID string }
	must(r.t, json.Unmarshal([]byte(r.expect("nifi-0", "POST /tenants/users", creation(`{"identity":"bob"}`), 201)), &created))
	return created.ID
}

func creation(component string) string {
	return `{"revision":{"version":0},"component":` + component + `}`
}

func (r *rig) is(node string, state nifi.NodeState, flowFiles int64) {
	r.t.Helper()
	if got := r.Node(node).Status(); got.State != state || got.FlowFiles != flowFiles {
		r.t.Fatalf("%s is %q with %d FlowFiles, want %q with %d", node, got.State, got.FlowFiles, state, flowFiles)
	}
}

func TestNewRefusesBadConfig(t *testing.T) {
	for want, config := range map[string]nifitest.Config{
		`version "3.0.0"`:        {Version: "3.0.0"},
		`version "2.6"`:          {Version: "2.6"},
		"named twice":            {Nodes: []string{"a", "A"}},
		`"" is not a host name`:  {Nodes: []string{""}},
		`"a:1" is not a host`:    {Nodes: []string{"a:1"}},
		"has one node, not 2":    {Standalone: true, Nodes: nifitest.Names(2)},
		"lifetime -1ns is negat": {TokenLifetime: -1},
	} {
		if _, err := nifitest.New(config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("New(%+v) = %v, want an error with %q", config, err, want)
		}
	}
}

func TestStandalone(t *testing.T) {
	r := newRig(t, nifitest.Config{Standalone: true})
	r.Node("nifi-0").Enqueue(7)
	r.expect("nifi-0", "GET /flow/cluster/summary", "", 200, `"connectedToCluster":false,"clustered":false`)
	r.expect("nifi-0", "GET /controller/cluster", "", 404, "Only a node connected to a cluster")
	if answer := r.expect("nifi-0", "GET "+rootStatus, "", 200, `"flowFilesQueued":7`); strings.Contains(answer, "nodeSnapshots") {
		t.Errorf("a standalone status is merged: %s", answer)
	}
	id := r.createBob()
	if answer := r.expect("nifi-0", "DELETE /tenants/users/"+id+"?version=3", "", 400, "most up-to-date"); strings.HasPrefix(answer, "Node") {
		t.Errorf("a standalone error is wrapped: %s", answer)
	}
	if err := r.Node("other").Start(); err == nil {
		t.Error("a second node started")
	}
}

func TestClientReachesNodesOnBothTransports(t *testing.T) {
	for _, dir := range []string{"", t.TempDir()} {
		r := newRig(t, nifitest.Config{Nodes: []string{"a.example", "B.example"}, TLSDir: dir, Passwords: map[string]string{"ann": "pw"}})
		r.Grant("ann", nifi.ResourceFlow, nifi.Read)
		r.Node("B.example").Enqueue(3)
		client, err := r.ClientAs("", nifi.WithLogin("ann", "pw"))
		must(t, err)
		node := r.Node("B.example").Status()
		backlog, err := client.Backlog(t.Context(), nifi.Node{ID: node.ID, Address: node.Address})
		if err != nil || backlog.FlowFiles != 3 {
			t.Errorf("TLSDir %q: Backlog() = %+v, %v, want 3 FlowFiles", dir, backlog, err)
		}
		must(t, client.Close(t.Context()))
	}
}

func TestStandaloneRestartsWithoutAnElection(t *testing.T) {
	simulate(t, nifitest.Config{Standalone: true}, func(t *testing.T, r *rig) {
		r.Node("nifi-0").Kill()
		must(t, r.Node("nifi-0").Start())
		r.expect("nifi-0", "GET /tenants/users", "", 409, "initializing")
		time.Sleep(2 * time.Second)
		r.expect("nifi-0", "GET /tenants/users", "", 200)
	})
}

func TestRoutesThatAreNotSimulatedFail(t *testing.T) {
	r := newRig(t, nifitest.Config{})
	r.expect("nifi-0", "GET /processors/1", "", 501, "nifitest does not simulate GET /processors/1")
	r.expect("nifi-0", "PUT /flow/process-groups/root", "{}", 501)
	r.expect("nifi-0", "GET /tenants/robots/1", "", 404, "could not be found")
	r.expect("nifi-0", "GET /policies", "", 405)
}

func TestWrongHost(t *testing.T) {
	for _, tt := range []struct {
		version, host string
		status        int
		text          string
	}{
		{"1.28.1", "wrong:8443", 200, "invalid host header"},
		{"1.28.1", "nifi-0:9999", 200, "invalid host header"},
		{"2.6.0", "wrong:8443", 400, "Invalid SNI"},
		{"2.6.0", "nifi-0:9999", 421, "Invalid Port Requested"},
		{"2.6.0", "nifi-0", 200, `"version":"2.6.0"`},
	} {
		newRig(t, nifitest.Config{Version: tt.version}).as(nifitest.Admin, "Host", tt.host).expect("nifi-0", "GET /flow/about", "", tt.status, tt.text)
	}
}
