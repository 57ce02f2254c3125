//go:build realnifi

package contract

import (
	"context"
	"crypto/x509/pkix"
	"flag"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nifikit/nifikit/internal/test/testcluster"
	"github.com/nifikit/nifikit/nifi"
)

var record = flag.Bool("record", false, "write the scenarios that pass on a real NiFi to testdata")

func TestMain(m *testing.M) { os.Exit(testcluster.Main(m)) }

func TestRealNiFi(t *testing.T) {
	testcluster.Shared(t) // so that no scenario's time includes the start
	for _, sc := range scenarios {
		t.Run(sc.name, func(t *testing.T) {
			on := newRealStage(t)
			if !*record {
				play(t, sc, on, nil)
				return
			}
			recorder := new(tape)
			play(t, sc, on, recorder)
			if !t.Failed() {
				save(t, recording{label{sc.name, fingerprint(source(t, sc.name)), on.found}, recorder.steps})
			}
		})
	}
}

func save(t *testing.T, r recording) {
	t.Helper()
	file, err := r.encode(testcluster.LoginPassword)
	if err != nil || private.Match(file) {
		t.Fatalf("not recorded: it holds %q (%v)", private.Find(file), err)
	}
	name := recordingFile(r.Version, r.Scenario)
	if err := os.MkdirAll(filepath.Dir(name), 0o750); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, file, 0o600); err != nil {
		t.Fatal(err)
	}
}

type realStage struct {
	t       *testing.T
	cluster *testcluster.Cluster
	found   setting
	clients map[string]*http.Client
	canvas  testcluster.Canvas
	source  string // of the last connection

	takesLogins map[member]bool
}

func newRealStage(t *testing.T) *realStage {
	t.Helper()
	c := testcluster.Shared(t)
	r := &realStage{t, c, setting{Version: c.Version(), RootID: c.Group(t)}, map[string]*http.Client{
		"": c.HTTPClient(nil), admin: c.HTTPClient(c.Admin),
	}, testcluster.Canvas{}, "", map[member]bool{}}
	for _, node := range append([]*testcluster.Node{c.Coordinator(t)}, c.Followers(t)...) {
		r.found.Members = append(r.found.Members, member{node.ID(t), node.Address, node.Identity})
	}
	return r
}

func (r *realStage) setting() setting { return r.found }

// password first waits until every node takes it. NiFi 1 makes its signing key
// in the background, and refuses logins until then.
func (r *realStage) password() string {
	form := url.Values{"username": {loginUser}, "password": {testcluster.LoginPassword}}.Encode()
	header := map[string]string{"Content-Type": "application/x-www-form-urlencoded"}
	deadline := time.Now().Add(patience)
	for _, m := range r.found.Members {
		for !r.takesLogins[m] {
			x, err := capture(r.connect(""), newRequest(r.t, m.Address, http.MethodPost, "/nifi-api/access/token", form, header))
			switch {
			case err == nil && x.Status == http.StatusCreated:
				r.takesLogins[m] = true
			case time.Now().After(deadline):
				r.t.Fatalf("%s takes no login: %d %s (%v)", m.Address, x.Status, x.Text, err)
			default:
				time.Sleep(time.Second)
			}
		}
	}
	return testcluster.LoginPassword
}

func (r *realStage) connect(identity string) http.RoundTripper {
	if r.clients[identity] == nil {
		r.clients[identity] = r.cluster.HTTPClient(r.cluster.Issue(r.t, pkix.Name{CommonName: strings.TrimPrefix(identity, "CN=")}))
	}
	return r.clients[identity].Transport
}

func (r *realStage) perform(a action) string {
	switch a[0] {
	case "queue":
		r.cluster.QueueLoad(r.t, testcluster.Load{PerNode: queued, Size: flowFileSize, BackPressure: 10_000})
	case "group":
		return r.cluster.Group(r.t, a[1:]...)
	case "grant":
		r.cluster.Grant(r.t, a[1], a[2], a[3])
	case "distrust":
		r.changeTrust(a[1], (*nifi.Client).Revoke)
	case "trust":
		r.changeTrust(a[1], (*nifi.Client).Grant)
	case "kill":
		for _, node := range r.cluster.Nodes {
			if node.Address == a[1] {
				node.Kill()
			}
		}
	default:
		return r.buildFlow(a)
	}
	return ""
}

// changeTrust goes to the coordinator, since a node without /proxy forwards nothing.
func (r *realStage) changeTrust(identity string, change func(*nifi.Client, context.Context, nifi.Resource, nifi.Action, ...nifi.Tenant) error) {
	client, err := nifi.NewClient([]string{"https://" + r.found.Members[0].Address}, nifi.WithHTTPClient(r.clients[admin]))
	if err != nil {
		r.t.Fatal(err)
	}
	user, err := client.FindUser(r.t.Context(), identity)
	if err == nil {
		err = change(client, r.t.Context(), nifi.ResourceProxy, nifi.Write, user)
	}
	if err != nil {
		r.t.Fatal(err)
	}
}
