package nifitest_test

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/nifikit/nifikit/drain"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

func (r *rig) addQueue(name string, config nifitest.QueueConfig) *nifitest.Queue {
	r.t.Helper()
	q, err := r.AddQueue(name, config)
	must(r.t, err)
	return q
}

func wantQueue(t *testing.T, q *nifitest.Queue, in, out, refused int64, held ...int64) {
	t.Helper()
	want := nifitest.QueueStatus{In: in, Out: out, Refused: refused, Held: map[string]int64{}}
	for i, name := range nifitest.Names(len(held)) {
		want.Held[name] = held[i]
	}
	if diff := cmp.Diff(want, q.Status()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func (r *rig) wantBalancedLedger() {
	r.t.Helper()
	ledger := r.Ledger()
	total := ledger.Consumed + ledger.Lost
	for _, held := range ledger.Held {
		total += held
	}
	if total != ledger.Generated {
		r.t.Errorf("the ledger accounts for %d FlowFiles: %+v", total, ledger)
	}
}

// In the first second nothing is there to consume, so 100 s have 99 of work.
func TestQueueAfter100Seconds(t *testing.T) {
	type config = nifitest.QueueConfig
	for name, tt := range map[string]struct {
		config           config
		in, out, refused int64
		held             []int64
	}{
		"keeps up":           {config{Inflow: 30, ConsumerRate: 20}, 3000, 2970, 0, []int64{10, 10, 10}},
		"falls behind":       {config{Inflow: 90, ConsumerRate: 20}, 9000, 5940, 0, []int64{1020, 1020, 1020}},
		"stopped and full":   {config{Inflow: 30, BackPressure: 100}, 300, 0, 2700, []int64{100, 100, 100}},
		"primary only":       {config{Inflow: 30, ConsumerRate: 20, PrimaryOnly: true}, 3000, 1980, 0, []int64{1020, 0, 0}},
		"primary, balanced":  {config{Inflow: 30, ConsumerRate: 20, PrimaryOnly: true, Balanced: true}, 3000, 2970, 0, []int64{10, 10, 10}},
		"slower than a tick": {config{Inflow: 0.3}, 30, 0, 0, []int64{10, 10, 10}},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, nifitest.Config{}, func(t *testing.T, r *rig) {
				q := r.addQueue("work", tt.config)
				time.Sleep(100 * time.Second)
				wantQueue(t, q, tt.in, tt.out, tt.refused, tt.held...)
				r.wantBalancedLedger()
			})
		})
	}
}

func TestBackPressureTravelsUpstream(t *testing.T) {
	simulate(t, nifitest.Config{Nodes: nifitest.Names(1)}, func(t *testing.T, r *rig) {
		first := r.addQueue("parse", nifitest.QueueConfig{Inflow: 50, ConsumerRate: 100, BackPressure: 200})
		last, err := first.Then("store", nifitest.QueueConfig{BackPressure: 100})
		must(t, err)
		time.Sleep(10 * time.Second)
		wantQueue(t, first, 300, 100, 200, 200)
		wantQueue(t, last, 100, 0, 0, 100)

		first.Configure(func(c *nifitest.QueueConfig) { c.Inflow = 0 })
		last.Configure(func(c *nifitest.QueueConfig) { c.ConsumerRate = 100 })
		time.Sleep(10 * time.Second)
		wantQueue(t, last, 300, 300, 0, 0)
		r.wantBalancedLedger()

		_, branchErr := first.Then("other", nifitest.QueueConfig{})
		if _, twinErr := r.AddQueue("store", nifitest.QueueConfig{}); branchErr == nil || twinErr == nil {
			t.Errorf("a second queue behind one consumer: %v; a second of one name: %v", branchErr, twinErr)
		}
	})
}

func TestNewNodeSharesInflowButGetsNoBacklog(t *testing.T) {
	simulate(t, nifitest.Config{Nodes: nifitest.Names(1)}, func(t *testing.T, r *rig) {
		q := r.addQueue("work", nifitest.QueueConfig{})
		q.Enqueue(r.Node("nifi-0"), 1800)
		must(t, r.AddNode("nifi-1").Start())
		time.Sleep(10 * time.Second)
		q.Configure(func(c *nifitest.QueueConfig) { c.Inflow = 10 })
		time.Sleep(10 * time.Second)
		wantQueue(t, q, 1900, 0, 0, 1850, 50)
		r.Node("nifi-1").Wipe()
		wantQueue(t, q, 1900, 0, 0, 1850, 0)
		r.wantBalancedLedger()
	})
}

func TestDrainUnderInflowKeepsEachQueueApart(t *testing.T) {
	simulate(t, nifitest.Config{}, func(t *testing.T, r *rig) {
		r.addQueue("busy", nifitest.QueueConfig{Inflow: 300, ConsumerRate: 50})
		parked := r.addQueue("parked", nifitest.QueueConfig{})
		parked.Enqueue(r.Node("nifi-2"), 300)
		r.Node("nifi-2").Enqueue(30)
		time.Sleep(time.Minute)

		client, err := r.Client()
		must(t, err)
		drainer := drain.New(client, drain.Options{})
		target, err := drainer.Resolve(t.Context(), "nifi-2")
		must(t, err)
		_, err = drainer.Run(t.Context(), target)
		must(t, err)
		time.Sleep(time.Minute)
		wantQueue(t, parked, 300, 0, 0, 200, 100, 0)
		if held := r.Ledger().Held["nifi-2"]; held != 0 {
			t.Errorf("the drained node holds %d FlowFiles", held)
		}
		r.wantBalancedLedger()
	})
}

func TestStatusShowsTheLastFiveMinutesOfAQueue(t *testing.T) {
	type figures struct {
		Name, SourceName, DestinationName, RunStatus string
		FlowFilesIn, FlowFilesOut, FlowFilesQueued   int64
		PercentUseCount, TasksDurationNanos          int64
	}
	var answer struct {
		ProcessGroupStatus struct {
			AggregateSnapshot struct {
				ActiveThreadCount         int
				ConnectionStatusSnapshots []struct{ ConnectionStatusSnapshot figures }
				ProcessorStatusSnapshots  []struct{ ProcessorStatusSnapshot figures }
			}
		}
	}
	simulate(t, nifitest.Config{}, func(t *testing.T, r *rig) {
		r.addQueue("work", nifitest.QueueConfig{Inflow: 30, ConsumerRate: 20, BackPressure: 100})
		time.Sleep(time.Hour)
		client, err := r.Client()
		must(t, err)
		must(t, client.Do(t.Context(), "GET", "/flow/process-groups/root/status", nil, &answer))
	})
	root := answer.ProcessGroupStatus.AggregateSnapshot
	got := []any{
		root.ActiveThreadCount, root.ConnectionStatusSnapshots[0].ConnectionStatusSnapshot, root.ConnectionStatusSnapshots[1].ConnectionStatusSnapshot,
		root.ProcessorStatusSnapshots[0].ProcessorStatusSnapshot, root.ProcessorStatusSnapshots[1].ProcessorStatusSnapshot,
	}
	want := []any{
		3, figures{DestinationName: "Funnel"},
		figures{Name: "work", SourceName: "work source", DestinationName: "work consumer", FlowFilesIn: 9000, FlowFilesOut: 9000, FlowFilesQueued: 30, PercentUseCount: 10},
		figures{Name: "work source", RunStatus: "Running", FlowFilesOut: 9000},
		// Three nodes were each busy for half of the time.
		figures{Name: "work consumer", RunStatus: "Running", FlowFilesIn: 9000, TasksDurationNanos: int64(450 * time.Second)},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
