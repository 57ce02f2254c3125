//go:build realnifi

package e2e

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/nifikit/nifikit/internal/test/testcluster"
	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/scale/rebalance"
)

const backlogSize = 3000

// A lopsidedFlow has a source on the primary node alone, and a consumer that runs
// but takes nothing.
type lopsidedFlow struct {
	*testing.T
	testcluster.Canvas
	cluster    *testcluster.Cluster
	source     testcluster.Component
	connection string
}

func newLopsidedFlow(t *testing.T, c *testcluster.Cluster) lopsidedFlow {
	f := lopsidedFlow{T: t, cluster: c, Canvas: c.NewCanvas(t, c.Group(t, "Finance"), "Backlog")}
	f.source = f.Processor(testcluster.Processor{Type: "GenerateFlowFile", Period: "1 hour", Properties: map[string]string{"Batch Size": "3000", "File Size": "16 B"}})
	f.Update("/processors/"+f.source.ID, testcluster.Settings{"config": testcluster.Settings{"executionNode": "PRIMARY"}})
	consumer := f.Processor(testcluster.Processor{Type: "RouteOnAttribute", Idle: true, Terminate: []string{"unmatched"}})
	f.connection = f.Connect(f.source, consumer, "success")
	f.Start()
	f.awaitBacklog()
	return f
}

// refill puts the whole backlog on the primary node again.
func (f lopsidedFlow) refill() {
	f.SetRunStatus(f.source, "STOPPED")
	f.Empty()
	f.SetRunStatus(f.source, "RUNNING")
	f.awaitBacklog()
}

func (f lopsidedFlow) awaitBacklog() {
	waitUntil(f.T, "the backlog", func() bool { return queuedInAll(f.Canvas) == backlogSize })
}

// settings returns all that NiFi stores about the connection.
func (f lopsidedFlow) settings() map[string]any {
	var entity struct{ Component map[string]any }
	if _, body := f.cluster.Do(f.T, http.MethodGet, "/connections/"+f.connection, ""); json.Unmarshal([]byte(body), &entity) != nil || entity.Component == nil {
		f.Fatalf("the connection: %s", body)
	}
	delete(entity.Component, "loadBalanceStatus")
	return entity.Component
}

func (f lopsidedFlow) wantSettings(want map[string]any, when string) {
	f.Helper()
	if diff := cmp.Diff(want, f.settings()); diff != "" {
		f.Errorf("the connection %s (-before +after):\n%s", when, diff)
	}
}

func (f lopsidedFlow) wantEven() {
	f.Helper()
	f.awaitBacklog()
	queued := slices.Sorted(maps.Values(f.Queued()))
	f.Logf("queued: %v", queued)
	if share := backlogSize / len(queued); queued[0] < share*8/10 || queued[len(queued)-1] > share*12/10 {
		f.Errorf("the nodes hold %v, want each within 20%% of %d", queued, share)
	}
}

func (f lopsidedFlow) rebalancer(options ...nifi.Option) *rebalance.Rebalancer {
	client, err := nifi.NewClient(f.cluster.URLs(), append(options, nifi.WithHTTPClient(f.cluster.HTTPClient(f.cluster.Admin)))...)
	if err != nil {
		f.Fatal(err)
	}
	r, err := rebalance.New(client, rebalance.Selection{Paths: [][]string{{"Finance", "Backlog"}}}, rebalance.Options{
		Timeout: time.Minute, OnEvent: func(c rebalance.ConnectionStatus) { f.Log(time.Now().Format("04:05.0"), c) },
	})
	if err != nil {
		f.Fatal(err)
	}
	return r
}

func (f lopsidedFlow) run() rebalance.Status {
	f.Helper()
	status, err := f.rebalancer().Run(f.Context())
	if err != nil {
		f.Fatal(err)
	}
	return status
}

// runUntilKilled takes steps, and dies when it has had that many answers since the switch.
func (f lopsidedFlow) runUntilKilled(answers int) {
	life, kill := context.WithCancel(f.Context())
	defer kill()
	sinceSwitch := -1
	r := f.rebalancer(nifi.WithObserver(func(e nifi.Exchange) {
		if sinceSwitch >= 0 || e.Method == http.MethodPut {
			sinceSwitch++
		}
		if sinceSwitch == answers {
			kill()
		}
	}))
	for life.Err() == nil {
		if status, err := r.Step(life); status.Done() || err != nil && life.Err() == nil {
			f.Fatalf("the pass ended before it was killed: %v, %v", status, err)
		}
	}
}

func TestRebalance(t *testing.T) {
	c := testcluster.LivedIn(t)
	f := newLopsidedFlow(t, c)
	original := f.settings()
	if plan, err := f.rebalancer().Plan(t.Context()); err != nil || plan.String() != "1 pending" || plan.Connections[0].Transfer.FlowFiles != 2000 {
		t.Errorf("Plan() = %+v, %v; want 2000 FlowFiles to move", plan, err)
	}
	if status := f.run(); status.String() != "1 balanced" {
		t.Errorf("Run() = %+v, want the connection balanced", status)
	}
	f.wantEven()
	f.wantSettings(original, "after a run")

	// Before the switch nothing is written, and the write that restores is the last.
	// Between them the caller dies after the switch, and after each read of a poll.
	for answers, attribute := range []string{"", "tenant: ü", "x"} {
		f.Update("/connections/"+f.connection, testcluster.Settings{"loadBalanceStrategy": "DO_NOT_LOAD_BALANCE", "loadBalancePartitionAttribute": attribute})
		f.refill()
		original = f.settings()
		f.runUntilKilled(answers)
		if left := f.settings()["loadBalanceStrategy"]; left != "ROUND_ROBIN" {
			t.Errorf("the killed caller left the strategy %v, so the test shows nothing", left)
		}
		if status := f.run(); !status.Connections[0].Leftover {
			t.Errorf("the next run found no leftover: %+v", status)
		}
		f.wantSettings(original, "after a killed caller and the next run")
		f.wantEven()
	}
}

// TestRebalanceRoundRobin shows that a node that joins gets none of the backlog even
// under round robin, until the queue is dealt again.
func TestRebalanceRoundRobin(t *testing.T) {
	c := testcluster.LivedIn(t)
	f := newLopsidedFlow(t, c)
	late := slices.MinFunc(c.Followers(t), func(a, b *testcluster.Node) int { return f.Queued()[a.Name] - f.Queued()[b.Name] })
	late.SetStatus(t, "DISCONNECTING")
	f.Update("/connections/"+f.connection, testcluster.Settings{"loadBalanceStrategy": "ROUND_ROBIN"})
	waitUntil(t, "two nodes to share the backlog", func() bool {
		connection, err := clientAs(t, c, c.Admin, c.URLs()).Connection(t.Context(), f.connection)
		return err == nil && !connection.Moving
	})
	late.SetStatus(t, "CONNECTING")
	c.WaitConnected(t)
	original := f.settings()
	if held := f.Queued()[late.Name]; held != 0 {
		t.Fatalf("%s holds %d FlowFiles on joining, so the test shows nothing", late, held)
	}
	f.run()
	f.wantEven()
	f.wantSettings(original, "after a run")
}
