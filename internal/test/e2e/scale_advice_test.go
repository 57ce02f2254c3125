//go:build realnifi

package e2e

import (
	"flag"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/nifikit/nifikit/internal/test/testcluster"
	"github.com/nifikit/nifikit/scale/advisor"
)

var autoscale = flag.Bool("autoscale", false, "run the tests of autoscaling, which take minutes")

func needAutoscaleFlag(t *testing.T) {
	t.Helper()
	if !*autoscale {
		t.Skip("takes minutes: pass -autoscale")
	}
}

// TestAutoscaleAdvice adds one backlog after another that no node could help with,
// and then balances the last. All flows are far younger than NiFi's five minutes.
func TestAutoscaleAdvice(t *testing.T) {
	needAutoscaleFlag(t)
	c := testcluster.Start(t, testcluster.Options{Nodes: 2})
	c.MoveIn(t)
	client := clientAs(t, c, c.Admin, c.URLs())
	// Each call is a new advisor, as each run of the command is.
	expect := func(nodes int, reason advisor.Reason, at testcluster.Component) (found advisor.Bottleneck, others []advisor.Bottleneck) {
		t.Helper()
		time.Sleep(4 * time.Second) // for a backlog to build up
		a, err := advisor.New(client, advisor.Options{Min: 2, Max: 6, Window: 12 * time.Second, Settle: time.Second})
		if err != nil {
			t.Fatal(err)
		}
		advice, err := a.Measure(t.Context())
		if advice.Bottleneck != nil {
			found = *advice.Bottleneck
		}
		t.Logf("%v\n%+v\nothers: %+v", advice, found, advice.Others)
		if err != nil || advice.Nodes != nodes || advice.Reason != reason || found.ID != at.ID {
			t.Errorf("got the advice above (%v), want %d nodes and %s at %s", err, nodes, reason, at.ID)
		}
		return found, advice.Others
	}

	parking := c.NewCanvas(t, "", "Parked")
	funnel := parking.Funnel()
	parking.Connect(parking.Processor(generator()), funnel, "success")
	parking.Start()
	expect(2, advisor.ReasonParked, funnel)

	// The busy processor has the stopped one's name, and is held back by it through a port.
	outer := c.NewCanvas(t, "", "Stopped")
	inner := outer.Child("Inner", nil)
	held, port, stopped := inner.Processor(slowProcessor()), inner.OutputPort("out", false), outer.Processor(slowProcessor("success"))
	inner.Connect(inner.Processor(generator()), held, "success")
	outer.Update("/connections/"+inner.Connect(held, port, "success"), testcluster.Settings{"backPressureObjectThreshold": 3})
	outer.Update("/connections/"+outer.Connect(port, stopped), testcluster.Settings{"backPressureObjectThreshold": 3})
	inner.Start()
	if _, others := expect(2, advisor.ReasonStopped, stopped); len(others) != 1 {
		t.Errorf("the other bottlenecks are %+v, want only the funnel", others)
	}

	failing := c.NewCanvas(t, "", "Yielding")
	yields := failing.Processor(testcluster.Processor{Type: "DebugFlow", Terminate: []string{"success", "failure"}, Properties: map[string]string{
		"FlowFile Success Iterations": "0", "FlowFile Rollback Yield Iterations": "1",
	}})
	scheduled := failing.Processor(testcluster.Processor{Type: "DebugFlow", Period: "1 sec", Terminate: []string{"success", "failure"}})
	source := failing.Processor(generator())
	failing.Connect(source, yields, "success")
	failing.Connect(source, scheduled, "success")
	failing.Start()
	if _, others := expect(2, advisor.ReasonStalled, yields); !slices.ContainsFunc(others, func(b advisor.Bottleneck) bool {
		return b.ID == scheduled.ID && b.Reason == advisor.ReasonThrottled
	}) {
		t.Errorf("the other bottlenecks are %+v, want the scheduled processor throttled", others)
	}

	listing := c.NewCanvas(t, "", "Primary only")
	list, work := listing.Processor(generator()), listing.Processor(slowProcessor("success"))
	connection := listing.Connect(list, work, "success")
	runOnPrimaryOnly(listing, list)
	listing.Start()
	if found, _ := expect(2, advisor.ReasonPrimaryOnly, work); found.Balance == nil || found.Balance.ID != connection {
		t.Errorf("the connection to balance is %v, want %s", found.Balance, connection)
	}

	listing.Update("/connections/"+connection, testcluster.Settings{"loadBalanceStrategy": "ROUND_ROBIN"})
	found, _ := expect(4, advisor.ReasonSaturated, work)
	if math.Abs(found.Inflow/15-1) > 0.2 || math.Abs(found.NodeCapacity/5-1) > 0.2 {
		t.Errorf("measured an inflow of %.1f and a capacity of %.1f, want about 15 and 5", found.Inflow, found.NodeCapacity)
	}
}
