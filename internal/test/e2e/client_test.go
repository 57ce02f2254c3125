//go:build realnifi

package e2e

import (
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/nifikit/nifikit/internal/test/testcluster"
	"github.com/nifikit/nifikit/internal/test/testsubjects"
	"github.com/nifikit/nifikit/nifi"
)

// clientAs returns a client that presents who's certificate, if who is not nil.
func clientAs(t *testing.T, c *testcluster.Cluster, who *testcluster.Credential, urls []string, opts ...nifi.Option) *nifi.Client {
	t.Helper()
	opts = append(opts, nifi.WithTrustStore(c.TrustStoreFile, c.StorePassword))
	if who != nil {
		opts = append(opts, nifi.WithKeyStore(who.KeyStoreFile, c.StorePassword))
	}
	client, err := nifi.NewClient(urls, opts...)
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func TestClientIdentityIsWhatNiFiReports(t *testing.T) {
	c := testcluster.LivedIn(t)
	admin := clientAs(t, c, c.Admin, c.URLs())
	version, err := admin.Version(t.Context())
	if err != nil || version.String() != c.Version() {
		t.Fatalf("Version() = %v, %v", version, err)
	}
	holders := map[string]*testcluster.Credential{}
	var users []nifi.Tenant
	for _, subject := range testsubjects.All() {
		holder := c.IssueRDNs(t, subject.RDNs())
		cert, parseErr := x509.ParseCertificate(holder.Certificate.Certificate[0])
		identity, identityErr := nifi.Identity(cert, version)
		user, createErr := admin.CreateUser(t.Context(), identity)
		if err := errors.Join(parseErr, identityErr, createErr); err != nil {
			t.Fatalf("%s: %v", subject.Text, err)
		}
		holders[identity], users = holder, append(users, user)
	}
	if err := admin.Grant(t.Context(), nifi.ResourceFlow, nifi.Read, users...); err != nil {
		t.Fatal(err)
	}
	for identity, holder := range holders {
		direct := clientAs(t, c, holder, c.URLs())
		proxied := clientAs(t, c, c.Nodes[0].Credential, c.URLs(), nifi.WithProxiedUser(identity))
		for _, client := range []*nifi.Client{direct, proxied} {
			if caller, err := client.CurrentUser(t.Context()); caller.Identity != identity {
				t.Errorf("NiFi reports %q for %q, proxied: %t: %v", caller.Identity, identity, client == proxied, err)
			}
		}
	}
}

func TestClientConcurrentCallersLoseNoMember(t *testing.T) {
	const callers, each = 8, 10
	c := testcluster.LivedIn(t)
	admin := clientAs(t, c, c.Admin, c.URLs())
	crowd, err := admin.CreateGroup(t.Context(), "crowd")
	if err != nil {
		t.Fatal(err)
	}
	users := make([]nifi.User, callers*each)
	for i := range users {
		if users[i], err = admin.CreateUser(t.Context(), fmt.Sprint("crowd-", i)); err != nil {
			t.Fatal(err)
		}
	}

	var conflicts atomic.Int64
	count := nifi.WithObserver(func(x nifi.Exchange) {
		if errors.Is(x.Err, nifi.ErrConflict) {
			conflicts.Add(1)
		}
	})
	var racing errgroup.Group
	for i := range callers {
		client := clientAs(t, c, c.Admin, []string{c.Nodes[i%len(c.Nodes)].URL}, count)
		racing.Go(func() (err error) {
			for _, user := range users[i*each : (i+1)*each] {
				err = errors.Join(err, client.AddMembers(t.Context(), crowd, user))
			}
			return err
		})
	}
	if err := racing.Wait(); err != nil {
		t.Fatal(err)
	}
	_, body := c.Do(t, http.MethodGet, "/tenants/user-groups/"+crowd.ID, "")
	if got := strings.Count(body, `"identity":"crowd-`); got != len(users) {
		t.Errorf("the group has %d members, want %d", got, len(users))
	}
	t.Logf("%d additions met %d conflicts", len(users), conflicts.Load())
}

// forward relays a port of 127.0.0.1 to address, as kubectl port-forward does.
func forward(t *testing.T, address string) (url string) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	relay := func(to, from net.Conn) {
		_, _ = io.Copy(to, from)
		to.Close()
	}
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			if far, err := net.Dial("tcp", address); err == nil {
				go relay(near, far)
				go relay(far, near)
			}
		}
	}()
	return "https://" + listener.Addr().String()
}

func TestClientErrorsNameTheFix(t *testing.T) {
	c := testcluster.LivedIn(t)
	node := c.Nodes[0]
	forwarded := []string{forward(t, node.Address)}
	if _, err := clientAs(t, c, c.Admin, forwarded, nifi.WithServerName(node.Host)).Nodes(t.Context()); err != nil {
		t.Errorf("through a forwarded port: %v", err)
	}
	stranger := c.Issue(t, pkix.Name{CommonName: "stranger"})
	for says, tt := range map[string]struct {
		client *nifi.Client
		want   error
	}{
		"WithServerName":            {clientAs(t, c, c.Admin, forwarded), nifi.ErrMisdirected},
		"needs read on /controller": {clientAs(t, c, stranger, c.URLs()), nifi.ErrForbidden},
		"needs write on /proxy":     {clientAs(t, c, stranger, c.URLs(), nifi.WithProxiedUser(testcluster.AdminIdentity)), nifi.ErrForbidden},
		"are not valid":             {clientAs(t, c, nil, c.URLs(), nifi.WithLogin(testcluster.LoginUser, "wrong")), nifi.ErrUnauthorized},
		"check the client cert":     {clientAs(t, c, nil, c.URLs()), nifi.ErrUnauthorized},
	} {
		if _, err := tt.client.Nodes(t.Context()); !errors.Is(err, tt.want) || !strings.Contains(err.Error(), says) {
			t.Errorf("error = %v, want %q that says %q", err, tt.want, says)
		}
	}
}

func TestClientLoadAndNodesShowLiveQueues(t *testing.T) {
	c := testcluster.LivedIn(t)
	c.QueueLoad(t, testcluster.Load{PerNode: 30, Group: c.Group(t, "pressure"), BackPressure: 100})
	load, err := clientAs(t, c, c.Admin, c.URLs()).Load(t.Context())
	if err != nil || !load.Complete || len(load.Nodes) != len(c.Nodes) {
		t.Fatalf("Load() = %+v, %v", load, err)
	}
	for _, node := range load.Nodes {
		if node.FlowFiles != 30 || node.BackPressure != 30 || node.Disk == nil || node.Disk.FreeBytes == 0 {
			t.Errorf("load = %+v", node)
		}
	}

	listed := runExample(t, "nodes", append(c.Flags(), "-json")...)
	var nodes nifi.Nodes
	if err := json.Unmarshal([]byte(listed.stdout), &nodes); err != nil || len(nodes) != len(c.Nodes) {
		t.Fatalf("nodes: %+v, %v", listed, err)
	}
	for _, node := range nodes {
		if node.Queued == nil || node.Queued.FlowFiles != 30 || time.Since(node.Heartbeat).Abs() > time.Minute {
			t.Errorf("nodes lists %+v", node)
		}
	}
	if probe := runExample(t, "nodes", append(c.Flags(), "-ready", c.Nodes[0].Host)...); probe.status != 0 {
		t.Errorf("nodes -ready: %+v", probe)
	}
}

func TestClientDoPastADeadFirstURL(t *testing.T) {
	c := testcluster.LivedIn(t)
	// A new client each time, so that every call meets the dead URL.
	do := func(method, path string, body, result any) error {
		return clientAs(t, c, c.Admin, append([]string{"https://127.0.0.1:1"}, c.URLs()...)).Do(t.Context(), method, path, body, result)
	}
	var made, read struct {
		ID        string
		Revision  struct{ Version int }
		Component struct{ Name string }
	}
	if err := do(http.MethodPost, "/process-groups/root/process-groups", `{"revision":{"version":0},"component":{"name":"made by Do"}}`, &made); err != nil {
		t.Fatal(err)
	}
	path := "/process-groups/" + made.ID
	if err := do(http.MethodGet, path, nil, &read); err != nil || read.Component.Name != "made by Do" {
		t.Fatalf("read %+v, %v", read, err)
	}
	if err := do(http.MethodDelete, fmt.Sprintf("%s?version=%d", path, read.Revision.Version), nil, nil); err != nil {
		t.Fatal(err)
	}
	if status, body := c.Do(t, http.MethodGet, path, ""); status != http.StatusNotFound {
		t.Errorf("after the deletion: %d %s", status, body)
	}
}

func TestClientSurvivesDeadAndDisconnectedNodes(t *testing.T) {
	c := testcluster.LivedIn(t)
	for _, right := range [][2]string{{"read", "/flow"}, {"read", "/controller"}, {"write", "/controller"}, {"read", "/tenants"}, {"write", "/tenants"}} {
		c.Grant(t, testcluster.LoginUser, right[0], right[1])
	}
	coordinator, followers := c.Coordinator(t), c.Followers(t)
	detached := followers[0]
	client := clientAs(t, c, nil, []string{"https://127.0.0.1:1", detached.URL, coordinator.URL, followers[1].URL},
		nifi.WithLogin(testcluster.LoginUser, testcluster.LoginPassword))
	wantListed := func(node *testcluster.Node, want nifi.NodeState) {
		t.Helper()
		nodes, listErr := client.Nodes(t.Context())
		listed, findErr := nodes.Find(node.Address)
		_, usersErr := client.Users(t.Context())
		if err := errors.Join(listErr, findErr, usersErr); err != nil || listed.State != want {
			t.Fatalf("%s is %q, want %s: %v", node, listed.State, want, err)
		}
	}

	detached.SetStatus(t, "DISCONNECTING")
	detached.WaitStatus(t, "DISCONNECTED")
	detached.Queued(t) // returns once the node answers for itself alone
	wantListed(detached, nifi.Disconnected)
	if _, err := client.ConnectNode(t.Context(), detached.ID(t)); err != nil {
		t.Fatal(err)
	}
	c.WaitConnected(t)

	coordinator.Kill()
	began := time.Now()
	if _, err := client.CreateUser(t.Context(), "after-the-kill"); err != nil {
		t.Fatal(err)
	}
	t.Logf("a write went through %.1f s after the coordinator was killed", time.Since(began).Seconds())
	wantListed(coordinator, nifi.Disconnected)
	if err := client.Close(t.Context()); err != nil && !errors.Is(err, nifi.ErrUnreachable) {
		t.Errorf("Close() = %v", err)
	}
}
