//go:build realnifi

package e2e

import (
	"sync/atomic"
	"testing"
	"time"

	"github.com/nifikit/nifikit/internal/test/testcluster"
	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/scale/advisor"
)

// taskTime is how long a slow processor takes for a FlowFile. It waits, so that its
// capacity does not depend on the machine.
const taskTime = 200 * time.Millisecond

func slowProcessor(terminate ...string) testcluster.Processor {
	return testcluster.Processor{Type: "DebugFlow", Terminate: append(terminate, "failure"), Properties: map[string]string{
		"OnTrigger Pause Time": "200 millis",
	}}
}

// generator makes 15 FlowFiles a second, which is what three slow processors can take.
func generator() testcluster.Processor {
	return testcluster.Processor{Type: "GenerateFlowFile", Period: "200 millis", Properties: map[string]string{"Batch Size": "3"}}
}

func runOnPrimaryOnly(canvas testcluster.Canvas, source testcluster.Component) {
	canvas.Update("/processors/"+source.ID, testcluster.Settings{"config": testcluster.Settings{"executionNode": "PRIMARY"}})
}

// TestAdvisorSampleReadsARunningFlow checks the figures that only a running flow has.
func TestAdvisorSampleReadsARunningFlow(t *testing.T) {
	c := testcluster.LivedIn(t)
	canvas := c.NewCanvas(t, c.Group(t, "Finance"), "Sampled")
	source, work := canvas.Processor(generator()), canvas.Processor(slowProcessor("success"))
	connection := canvas.Connect(source, work, "success")
	runOnPrimaryOnly(canvas, source)
	canvas.Start()

	var requests atomic.Int32
	sampler := advisor.NewSampler(clientAs(t, c, c.Admin, c.URLs(), nifi.WithObserver(func(nifi.Exchange) { requests.Add(1) })))
	var sample advisor.Sample
	finished := func() (total int64) {
		for _, node := range sample.Activity {
			total += node.Connections[connection].Out
		}
		return total
	}
	for taken, deadline := 0, time.Now().Add(time.Minute); taken < 3 || finished() < 10; taken++ {
		time.Sleep(time.Second)
		requests.Store(0)
		var err error
		if sample, err = sampler.Sample(t.Context()); err != nil || time.Now().After(deadline) {
			t.Fatalf("sample %d: %v, with %d FlowFiles finished", taken, err, finished())
		}
		if requests.Load() > 4 {
			t.Errorf("sample %d took %d requests, want at most 4", taken, requests.Load())
		}
	}

	if got, want := sample.Wiring[connection], (nifi.ConnectionEnds{Source: source.ID, Destination: work.ID}); got != want {
		t.Errorf("the connection's ends are %+v, want %+v", got, want)
	}
	if sample.ThreadPool != 10 || len(sample.Disks) != len(c.Nodes) || len(sample.Activity) != len(c.Nodes) {
		t.Errorf("got a pool of %d, %d disks and %d nodes, want 10 and all nodes", sample.ThreadPool, len(sample.Disks), len(sample.Activity))
	}
	for _, node := range sample.Activity {
		member, err := sample.Members.Find(node.NodeID)
		if err != nil {
			t.Fatal(err)
		}
		queue, worker := node.Connections[connection], node.Components[work.ID]
		if !worker.Running || !node.Components[source.ID].PrimaryOnly || len(queue.Path) != 2 || queue.Path[1] != "Sampled" {
			t.Errorf("%s: %+v behind %+v, want it running in Finance/Sampled behind a primary-only source", node.Address, worker, queue)
		}
		works := queue.Available && queue.In > queue.Out && worker.Busy >= time.Duration(queue.Out-1)*taskTime
		idles := !queue.Available && queue.In == 0 && worker.Busy == 0
		if works != member.Primary || idles == member.Primary {
			t.Errorf("%s (primary: %t): %+v behind %+v, want only the primary node busy", node.Address, member.Primary, worker, queue)
		}
	}
}
