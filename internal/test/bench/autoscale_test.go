package bench

import (
	"context"
	"flag"
	"fmt"
	"math"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
	"github.com/nifikit/nifikit/scale"
	"github.com/nifikit/nifikit/scale/advisor"
	"github.com/nifikit/nifikit/scale/scaletest"
)

var autoscale = flag.Bool("autoscale", false, "compare ways to autoscale, on simulated days")

const (
	nodeRate           = 100 // FlowFiles a second
	minNodes, maxNodes = 2, 12
	startTime          = 3 * time.Minute
	decideEvery        = 15 * time.Second
	// flapTime is how soon after shrinking a growth counts as a flap.
	flapTime = 30 * time.Minute
)

// A workload is the FlowFiles offered each second, and when the consumer is stopped.
type workload struct {
	name               string
	length             time.Duration
	inflow             func(at time.Duration) float64
	stuckFrom, stuckTo time.Duration
}

func workloads() []workload {
	raised := func(to float64, from, until time.Duration) func(time.Duration) float64 {
		return func(at time.Duration) float64 {
			if at >= from && at < until {
				return to
			}
			return 150
		}
	}
	return []workload{
		{name: "step", length: 6 * time.Hour, inflow: raised(550, time.Hour, 6*time.Hour)},
		{name: "wave", length: 24 * time.Hour, inflow: func(at time.Duration) float64 { return 500 - 400*math.Cos(2*math.Pi*at.Hours()/24) }},
		{name: "burst", length: 6 * time.Hour, inflow: raised(900, time.Hour, 70*time.Minute)},
		{name: "stuck", length: 6 * time.Hour, inflow: raised(150, 0, 0), stuckFrom: time.Hour, stuckTo: 2 * time.Hour},
	}
}

// foresight returns the node-hours of a cluster that always has just the nodes that
// the inflow needs, and the most that it has.
func (w workload) foresight() (nodeHours float64, peak int) {
	for at := time.Duration(0); at < w.length; at += decideEvery {
		nodes := max(minNodes, int(math.Ceil(w.inflow(at)/nodeRate)))
		nodeHours, peak = nodeHours+float64(nodes)*decideEvery.Hours(), max(peak, nodes)
	}
	return nodeHours, peak
}

// A policy is asked for the number of nodes, and told its last answer.
type policy func(ctx context.Context, wanted int) (int, error)

func followAdvice(t *testing.T, client *nifi.Client) policy {
	a, err := advisor.New(client, advisor.Options{Min: minNodes, Max: maxNodes})
	if err != nil {
		t.Fatal(err)
	}
	return func(ctx context.Context, _ int) (int, error) {
		advice, err := a.Step(ctx)
		return advice.Nodes, err
	}
}

// followDepth adds a node above 10,000 FlowFiles for each, and removes one below
// 1,000, at most once in five minutes.
func followDepth(_ *testing.T, client *nifi.Client) policy {
	var changed time.Time
	return func(ctx context.Context, wanted int) (int, error) {
		if time.Since(changed) < 5*time.Minute {
			return wanted, nil
		}
		load, err := client.Load(ctx)
		var queued int
		for _, node := range load.Nodes {
			queued += int(node.FlowFiles)
		}
		next := wanted
		if queued > 10_000*wanted {
			next = min(wanted+1, maxNodes)
		} else if queued < 1_000*wanted {
			next = max(wanted-1, minNodes)
		}
		if next != wanted {
			changed = time.Now()
		}
		return next, err
	}
}

func stayFixed(*testing.T, *nifi.Client) policy {
	return func(_ context.Context, wanted int) (int, error) { return wanted, nil }
}

type score struct {
	nodeHours      float64
	worstDelay     time.Duration
	changes, flaps int
	shrankAt       time.Time
}

func (s *score) noteChange(from, to int) {
	s.changes++
	if to < from {
		s.shrankAt = time.Now()
	} else if time.Since(s.shrankAt) < flapTime {
		s.flaps++
	}
}

// TestAutoscaling is a benchmark on virtual time, which only a test can have.
func TestAutoscaling(t *testing.T) {
	if !*autoscale {
		t.Skip("a benchmark: pass -autoscale")
	}
	for _, w := range workloads() {
		ideal, peak := w.foresight()
		for _, p := range []struct {
			name  string
			nodes int
			make  func(*testing.T, *nifi.Client) policy
		}{{"advisor", minNodes, followAdvice}, {"depth", minNodes, followDepth}, {"fixed", peak, stayFixed}} {
			t.Run(w.name+"/"+p.name, func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					s := simulate(t, w, p.nodes, p.make)
					fmt.Printf("%-14s %6.1f node-hours (%.2f of foresight's %.1f), worst delay %v, %d changes, %d flaps\n",
						w.name+"/"+p.name, s.nodeHours, s.nodeHours/ideal, ideal, s.worstDelay, s.changes, s.flaps)
				})
			})
		}
	}
}

// simulate runs a workload on a cluster that a Scaler keeps at the policy's size.
func simulate(t *testing.T, w workload, wanted int, makePolicy func(*testing.T, *nifi.Client) policy) (s score) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	cluster := nifitest.NewForTest(t, nifitest.Config{Nodes: nifitest.Names(wanted)})
	provider := scaletest.NewProvider(cluster)
	candidates := provider.Wanted(nifitest.Names(maxNodes)...)
	for _, instance := range candidates {
		cluster.Node(instance.Name).Configure(func(c *nifitest.NodeConfig) { c.JoinDelay = startTime })
	}
	queue, err := cluster.AddQueue("work", nifitest.QueueConfig{BackPressure: 1e9})
	must(err)
	client, err := cluster.Client()
	must(err)
	scaler, decide := scale.New(client, provider, scale.Options{Admit: provider.Admit}), makePolicy(t, client)

	for began := time.Now(); time.Since(began) < w.length; {
		at := time.Since(began)
		stuck := at >= w.stuckFrom && at < w.stuckTo
		queue.Configure(func(c *nifitest.QueueConfig) {
			if c.Inflow, c.ConsumerRate = w.inflow(at), nodeRate; stuck {
				c.ConsumerRate = 0
			}
		})
		next, err := decide(t.Context(), wanted)
		must(err)
		if next != wanted {
			s.noteChange(wanted, next)
		}
		wanted = next
		_, err = scaler.Step(t.Context(), candidates[:wanted])
		must(err)
		time.Sleep(decideEvery)

		running := slices.DeleteFunc(cluster.Nodes(), func(n nifitest.NodeStatus) bool { return !n.Running })
		s.nodeHours += float64(len(running)) * (time.Since(began) - at).Hours()
		for _, held := range queue.Status().Held {
			delay := time.Duration(held/nodeRate) * time.Second
			if stuck {
				delay += w.stuckTo - time.Since(began)
			}
			s.worstDelay = max(s.worstDelay, delay)
		}
		cluster.ClearRequests()
	}
	if lost, refused := cluster.Ledger().Lost, queue.Status().Refused; lost+refused > 0 {
		t.Errorf("%d FlowFiles were lost, and %d refused", lost, refused)
	}
	return s
}
