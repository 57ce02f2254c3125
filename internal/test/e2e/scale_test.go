//go:build realnifi

package e2e

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/internal/test/testcluster"
	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/scale"
)

// TestScale goes from two nodes to four and to the two new ones, with data
// queued throughout and a caller that dies after each of its writes. Then it
// restarts what is left.
func TestScale(t *testing.T) {
	c := testcluster.Start(t, testcluster.Options{Nodes: 2, Spares: 2})
	old, added := c.Nodes, c.Spares
	p := newProcesses(slices.Concat(old, added))
	c.Queue(t, 500)

	p.scaleTo(t, c, slices.Concat(old, added))
	c.WaitConnected(t, added...)
	c.Queue(t, 500)
	c.Generate(t)

	// The old nodes leave, so that a new one must become the coordinator.
	p.scaleTo(t, c, added)
	if coordinator := c.Coordinator(t); !slices.Contains(added, coordinator) {
		t.Errorf("the coordinator is %s, want a new node", coordinator)
	}
	for _, node := range added { // one forwards to the other, which replicates: both act as proxies
		if status, body := node.Do(t, http.MethodGet, "/flow/status", ""); status != http.StatusOK {
			t.Errorf("%s answers %d %s, want it to serve the cluster", node, status, body)
		}
	}
	c.VerifyNoLoss(t)
	want := map[string]bool{old[0].Name: true, old[1].Name: true}
	if diff := cmp.Diff(want, p.stoppedEmpty); diff != "" {
		t.Errorf("stopped as empty (-want +got):\n%s", diff)
	}
	t.Logf("the caller died %d times; queued: %v", p.deaths, c.Queued(t))

	if !strings.HasPrefix(c.Version(), "1.") { // whose starts take twice as long
		p.restart(t, c, added)
		c.VerifyNoLoss(t)
	}
}

// processes is a scale.Provider over real nodes. It outlives its callers, as a
// platform does.
type processes struct {
	nodes        []*testcluster.Node
	since        map[string]time.Time
	stopping     map[string]bool
	stoppedEmpty map[string]bool
	stops        []string
	deaths       int
}

func newProcesses(nodes []*testcluster.Node) *processes {
	p := &processes{nodes: nodes, since: map[string]time.Time{}, stopping: map[string]bool{}, stoppedEmpty: map[string]bool{}}
	for _, node := range nodes {
		if node.Running() {
			p.since[node.Name] = time.Now()
		}
	}
	return p
}

func (p *processes) node(name string) *testcluster.Node {
	return p.nodes[slices.IndexFunc(p.nodes, func(n *testcluster.Node) bool { return n.Name == name })]
}

func (p *processes) List(ctx context.Context) ([]scale.Instance, error) {
	var listed []scale.Instance
	for _, node := range p.nodes {
		instance := scale.Instance{Name: node.Name, Address: node.Address, Since: p.since[node.Name], State: scale.Running}
		if !node.Running() {
			instance.State = scale.Stopped
		} else if p.stopping[node.Name] {
			instance.State = scale.Stopping
		}
		listed = append(listed, instance)
	}
	return listed, ctx.Err()
}

func (p *processes) Start(ctx context.Context, r scale.StartRequest) error {
	if ctx.Err() != nil || p.node(r.Name).Running() {
		return ctx.Err()
	}
	p.since[r.Name], p.stopping[r.Name] = time.Now(), false
	return p.node(r.Name).Launch()
}

func (p *processes) Stop(ctx context.Context, r scale.StopRequest) error {
	if ctx.Err() != nil || p.since[r.Name].After(r.Since) {
		return ctx.Err()
	}
	p.stops, p.stopping[r.Name] = append(p.stops, r.Name), true
	if r.Empty {
		p.stoppedEmpty[r.Name] = true
		p.node(r.Name).Kill() // whatever it still held would be lost
	} else {
		p.node(r.Name).Terminate()
	}
	return nil
}

// scaler returns a new Scaler with a client of its own, which calls wrote after
// each write that NiFi has applied.
func (p *processes) scaler(t *testing.T, c *testcluster.Cluster, wrote func()) *scale.Scaler {
	t.Helper()
	var urls []string
	for _, node := range p.nodes {
		urls = append(urls, node.URL)
	}
	client, err := nifi.NewClient(urls, nifi.WithHTTPClient(c.HTTPClient(c.Admin)), nifi.WithObserver(func(e nifi.Exchange) {
		if e.Method != http.MethodGet && e.Err == nil {
			wrote()
		}
	}))
	if err != nil {
		t.Fatal(err)
	}
	return scale.New(client, p, scale.Options{Admit: authorizer.Admit(client), OnEvent: func(e scale.Event) {
		t.Log(e.Time.Format("04:05.0"), e.Node)
	}})
}

// scaleTo runs one caller after another, each until its first write.
func (p *processes) scaleTo(t *testing.T, c *testcluster.Cluster, nodes []*testcluster.Node) {
	t.Helper()
	deadline, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	for {
		var died atomic.Bool
		life, kill := context.WithCancel(deadline)
		_, err := p.scaler(t, c, func() { died.Store(true); kill() }).Run(life, asWanted(nodes))
		kill()
		if err == nil {
			expectOnlyMembers(t, c, nodes)
			return
		}
		if !died.Load() {
			t.Fatal(err)
		}
		p.deaths++
	}
}

// restart rolls over two nodes, which must move no data and take no write.
func (p *processes) restart(t *testing.T, c *testcluster.Cluster, nodes []*testcluster.Node) {
	t.Helper()
	coordinator, queued := c.Coordinator(t), c.Queued(t)
	p.stops = nil
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	s := p.scaler(t, c, func() { t.Error("the restart wrote to NiFi") })
	if _, err := s.Restart(ctx, asWanted(nodes), time.Now()); err != nil {
		t.Fatal(err)
	}
	if len(p.stops) != len(nodes) || p.stops[len(nodes)-1] != coordinator.Name {
		t.Errorf("stopped %v, want each once and %s last", p.stops, coordinator)
	}
	c.WaitConnected(t, nodes...)
	if diff := cmp.Diff(queued, c.Queued(t)); diff != "" {
		t.Errorf("queued (-before +after):\n%s", diff)
	}
}

func asWanted(nodes []*testcluster.Node) []scale.Instance {
	var wanted []scale.Instance
	for _, node := range nodes {
		wanted = append(wanted, scale.Instance{Name: node.Name, Address: node.Address, Identity: node.Identity})
	}
	return wanted
}

// expectOnlyMembers asks NiFi directly whether these nodes, and no others, are members.
func expectOnlyMembers(t *testing.T, c *testcluster.Cluster, nodes []*testcluster.Node) {
	t.Helper()
	for _, node := range nodes {
		if status := node.Status(t); status != "CONNECTED" {
			t.Errorf("%s is %q, want CONNECTED", node, status)
		}
	}
	var reply struct {
		Cluster struct{ Nodes []json.RawMessage }
	}
	_, body := c.Do(t, http.MethodGet, "/controller/cluster", "")
	if err := json.Unmarshal([]byte(body), &reply); err != nil || len(reply.Cluster.Nodes) != len(nodes) {
		t.Errorf("members: %s (%v), want only %v", body, err, nodes)
	}
}
