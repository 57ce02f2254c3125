//go:build realnifi

package e2e

import (
	"slices"
	"testing"
	"time"

	"github.com/nifikit/nifikit/internal/test/testcluster"
	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/scale"
	"github.com/nifikit/nifikit/scale/advisor"
	"github.com/nifikit/nifikit/scale/rebalance"
)

const (
	// backlogPerNode is the back-pressure limit, which gives each run the same backlog.
	backlogPerNode = 250
	// clearedBelow allows for the FlowFiles that are always passing.
	clearedBelow = 5
)

// TestAutoscaleLoop lets the advice take a cluster from two nodes to three and back,
// first with a rebalance after the growth and then without.
func TestAutoscaleLoop(t *testing.T) {
	needAutoscaleFlag(t)
	c := testcluster.Start(t, testcluster.Options{Nodes: 2, Spares: 2})
	c.Grant(t, testcluster.AdminIdentity, "read", "/system")
	p := newProcesses(slices.Concat(c.Nodes, c.Spares))

	with := newAutoscaledFlow(t, c, p, c.Spares[0]).growAndShrink(true)
	without := newAutoscaledFlow(t, c, p, c.Spares[1]).growAndShrink(false)
	t.Logf("the backlog was cleared in %s with a rebalance and in %s without: %.2f", with, without, with.Seconds()/without.Seconds())
}

// An autoscaledFlow is this flow, with an advisor that drives a scaler:
//
//	base, peak ─(round robin)→ route ─(backlog)→ slow consumer → funnel
//
// The sources run on the primary node, so the load does not depend on the number of nodes.
type autoscaledFlow struct {
	*testing.T
	canvas  testcluster.Canvas
	peak    testcluster.Component
	backlog string // the connection's id

	cluster   *testcluster.Cluster
	processes *processes
	third     *testcluster.Node
	client    *nifi.Client
	advisor   *advisor.Advisor
	scaler    *scale.Scaler

	advice    advisor.Advice
	advisedAt time.Time
	counts    []int // each piece of advice
	scaled    bool
}

func newAutoscaledFlow(t *testing.T, c *testcluster.Cluster, p *processes, third *testcluster.Node) *autoscaledFlow {
	f := &autoscaledFlow{
		T: t, canvas: c.NewCanvas(t, "", "Orders"), cluster: c, processes: p, third: third,
		client: clientAs(t, c, c.Admin, c.URLs()), scaler: p.scaler(t, c, func() {}),
	}
	var err error
	f.advisor, err = advisor.New(f.client, advisor.Options{Min: 2, Max: 3, Window: 8 * time.Second, Settle: time.Second, ShrinkAfter: 10 * time.Second})
	if err != nil {
		t.Fatal(err)
	}

	running := f.canvas.Child("Running", nil)
	base := running.Processor(testcluster.Processor{Type: "GenerateFlowFile", Name: "base", Period: "500 millis"})
	f.peak = f.canvas.Processor(testcluster.Processor{Type: "GenerateFlowFile", Name: "peak", Period: "200 millis", Properties: map[string]string{"Batch Size": "8"}})
	for _, source := range []testcluster.Component{base, f.peak} {
		runOnPrimaryOnly(f.canvas, source)
		f.canvas.Count(source)
	}
	in := running.InputPort("peak", false)
	route := running.Processor(testcluster.Processor{Type: "RouteOnAttribute"})
	work := running.Processor(slowProcessor())
	for _, connection := range []string{running.Connect(base, route, "success"), f.canvas.Connect(f.peak, in, "success")} {
		f.canvas.Update("/connections/"+connection, testcluster.Settings{"loadBalanceStrategy": "ROUND_ROBIN", "backPressureObjectThreshold": 16})
	}
	f.canvas.Update("/connections/"+running.Connect(in, route), testcluster.Settings{"backPressureObjectThreshold": 8})
	f.backlog = running.Connect(route, work, "unmatched")
	f.canvas.Update("/connections/"+f.backlog, testcluster.Settings{"backPressureObjectThreshold": backlogPerNode})
	running.Connect(work, running.Funnel(), "success")
	running.Start()
	return f
}

// growAndShrink returns the time from the third node's joining until the backlog is gone.
func (f *autoscaledFlow) growAndShrink(rebalances bool) time.Duration {
	f.runUntil("advice for the base load", func() bool { return f.advice.Reason == advisor.ReasonSteady || f.advice.Bottleneck != nil })

	f.canvas.SetRunStatus(f.peak, "RUNNING")
	rose := time.Now()
	f.runUntil("a third node", func() bool { return f.advice.Nodes == 3 && f.scaled })
	joined := time.Now()
	f.canvas.SetRunStatus(f.peak, "STOPPED")
	f.Logf("%s joined %s after the load rose, with a backlog of %v", f.third, joined.Sub(rose).Round(time.Second), f.queued())
	if rebalances {
		f.rebalance()
	}
	f.runUntil("the backlog to go", func() bool { return slices.Max(f.queued()) < clearedBelow })
	cleared := time.Since(joined).Round(100 * time.Millisecond)
	f.Logf("the backlog went in %s; the nodes have finished %v", cleared, f.canvas.Queued())

	f.runUntil("two nodes again", func() bool { return f.advice.Nodes == 2 && f.scaled })
	if counts := slices.Compact(f.counts); !slices.Equal(counts, []int{2, 3, 2}) || !f.processes.stoppedEmpty[f.third.Name] {
		f.Errorf("the advice was %v, and %v were stopped as empty; want 2, 3, 2 and %s", counts, f.processes.stoppedEmpty, f.third)
	}
	expectOnlyMembers(f.T, f.cluster, f.cluster.Nodes)
	f.cluster.StopGenerators(f.T)
	waitUntil(f.T, "load balancing to end", func() bool {
		connections, err := f.client.Connections(f.Context(), f.canvas.ID)
		return err == nil && !slices.ContainsFunc(connections, func(c nifi.Connection) bool { return c.Moving })
	})
	f.cluster.VerifyNoLoss(f.T)
	return cleared
}

// runUntil is the loop that an operator would run.
func (f *autoscaledFlow) runUntil(what string, reached func() bool) {
	f.Helper()
	candidates := asWanted(append(slices.Clone(f.cluster.Nodes), f.third))
	for deadline := time.Now().Add(4 * time.Minute); !reached(); time.Sleep(250 * time.Millisecond) {
		if time.Now().After(deadline) {
			f.Fatalf("still waiting for %s: %v", what, f.advice)
		}
		if time.Since(f.advisedAt) >= f.advisor.Interval() {
			f.takeAdvice()
		}
		status, err := f.scaler.Step(f.Context(), candidates[:max(f.advice.Nodes, 2)])
		if f.scaled = status.Done(); err != nil {
			f.Log(err)
		}
	}
}

func (f *autoscaledFlow) takeAdvice() {
	advice, _ := f.advisor.Step(f.Context()) // a failure is in the advice too
	if advice.Nodes != f.advice.Nodes || advice.Reason != f.advice.Reason {
		f.Log(time.Now().Format("04:05.0"), advice)
	}
	f.advice, f.advisedAt, f.counts = advice, time.Now(), append(f.counts, advice.Nodes)
}

func (f *autoscaledFlow) rebalance() {
	r, err := rebalance.New(f.client, rebalance.Selection{Connections: []string{f.backlog}}, rebalance.Options{
		OnEvent: func(c rebalance.ConnectionStatus) { f.Log(time.Now().Format("04:05.0"), c) },
	})
	if err == nil {
		_, err = r.Run(f.Context())
	}
	queued := f.queued()
	if f.Logf("after the rebalance: %v", queued); err != nil || slices.Min(queued) < slices.Max(queued)/2 {
		f.Errorf("the rebalance left %v (%v), want a share on each node", queued, err)
	}
}

// queued returns each node's part of the backlog.
func (f *autoscaledFlow) queued() (parts []int64) {
	queues, err := f.client.ConnectionQueues(f.Context())
	if err != nil {
		f.Fatal(err)
	}
	for _, node := range queues[slices.IndexFunc(queues, func(q nifi.ConnectionQueue) bool { return q.ID == f.backlog })].Nodes {
		parts = append(parts, node.FlowFiles)
	}
	return parts
}
