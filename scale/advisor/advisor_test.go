package advisor_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
	"github.com/nifikit/nifikit/scale"
	"github.com/nifikit/nifikit/scale/advisor"
	"github.com/nifikit/nifikit/scale/scaletest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// twoNodes returns a cluster that has run for long enough to have settled.
func twoNodes(t *testing.T, version string) *nifitest.Cluster {
	t.Helper()
	cluster := nifitest.NewForTest(t, nifitest.Config{Version: version, Nodes: nifitest.Names(2)})
	time.Sleep(2 * advisor.DefaultSettle)
	return cluster
}

func twoToSix() advisor.Options { return advisor.Options{Min: 2, Max: 6} }

func TestGrowsOnceTheSourceIsBalanced(t *testing.T) {
	for _, version := range []string{"1.28.1", "2.6.0"} {
		synctest.Test(t, func(t *testing.T) {
			cluster := twoNodes(t, version)
			// This caller sees no names.
			cluster.Grant("CN=advisor", nifi.ResourceFlow, nifi.Read)
			cluster.Grant("CN=advisor", nifi.ResourceController, nifi.Read)
			expect := func(nodes int, reason advisor.Reason) *advisor.Bottleneck {
				t.Helper()
				time.Sleep(10 * time.Second)
				advice, err := must(advisor.New(must(cluster.ClientAs("CN=advisor")), twoToSix())).Measure(t.Context())
				if err != nil || advice.Nodes != nodes || advice.Reason != reason {
					t.Fatalf("%s: %v (%v), want %d nodes and %s", version, advice, err, nodes, reason)
				}
				return advice.Bottleneck
			}

			cluster.Node("nifi-0").Enqueue(1e6)
			expect(2, advisor.ReasonParked)

			busy := must(cluster.AddQueue("busy", nifitest.QueueConfig{Inflow: 100, ConsumerRate: 10}))
			stopped := must(busy.Then("stopped", nifitest.QueueConfig{BackPressure: 50}))
			if found := expect(2, advisor.ReasonStopped); found.Connection.ID != stopped.ID() {
				t.Errorf("the bottleneck is %+v, want the stopped consumer", found)
			}

			listing := must(cluster.AddQueue("listing", nifitest.QueueConfig{Inflow: 30, ConsumerRate: 10, PrimaryOnly: true}))
			if found := expect(2, advisor.ReasonPrimaryOnly); found.Balance.ID != listing.ID() {
				t.Errorf("the connection to balance is %v, want %s", found.Balance, listing.ID())
			}
			listing.Configure(func(c *nifitest.QueueConfig) { c.Balanced = true })
			expect(4, advisor.ReasonSaturated)
		})
	}
}

func TestDrivesAScalerUpAndDownWithoutFlapping(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cluster := twoNodes(t, "")
		client, provider := must(cluster.Client()), scaletest.NewProvider(cluster)
		candidates := provider.Wanted(nifitest.Names(6)...)
		for _, instance := range candidates {
			cluster.Node(instance.Name).Configure(func(c *nifitest.NodeConfig) { c.JoinDelay = 3 * time.Minute })
		}
		scaler, a := scale.New(client, provider, scale.Options{Admit: provider.Admit}), must(advisor.New(client, twoToSix()))
		queue := must(cluster.AddQueue("work", nifitest.QueueConfig{ConsumerRate: 10}))

		var counts []int
		for _, inflow := range []float64{10, 26, 10} {
			queue.Configure(func(c *nifitest.QueueConfig) { c.Inflow = inflow })
			ctx, cancel := context.WithTimeout(t.Context(), 80*time.Minute)
			err := a.Run(ctx, func(advice advisor.Advice, err error) {
				counts = append(counts, must(advice, err).Nodes)
				must(scaler.Step(t.Context(), candidates[:advice.Nodes]))
			})
			if cancel(); !errors.Is(err, context.DeadlineExceeded) {
				t.Fatal(err)
			}
		}
		if diff := cmp.Diff([]int{2, 4, 3, 2}, slices.Compact(counts)); diff != "" {
			t.Errorf("advice (-want +got):\n%s", diff)
		}
		if lost, refused := cluster.Ledger().Lost, queue.Status().Refused; lost+refused > 0 {
			t.Errorf("%d FlowFiles were lost, and %d refused", lost, refused)
		}
	})
}

func TestDeadNodeKeepsTheCount(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cluster := twoNodes(t, "")
		must(cluster.AddQueue("work", nifitest.QueueConfig{Inflow: 15, ConsumerRate: 10}))
		a := must(advisor.New(must(cluster.Client(nifi.WithRetryTimeout(0))), advisor.Options{Min: 1, Max: 6}))
		must(a.Measure(t.Context()))
		cluster.Node("nifi-1").Kill()
		var seen []string
		for range 100 {
			advice, err := a.Step(t.Context())
			seen = append(seen, fmt.Sprint(advice.Nodes, " ", advice.Reason, " ", err != nil))
			time.Sleep(a.Interval())
		}
		if diff := cmp.Diff([]string{"2 unknown true", "2 changing false"}, slices.Compact(seen)); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	})
}

// A platform such as an Auto Scaling group replaces a dead node under a new name.
func TestReplacingADeadNodeIsNoGrowth(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cluster := twoNodes(t, "")
		a := must(advisor.New(must(cluster.Client()), twoToSix()))
		must(a.Measure(t.Context()))
		cluster.Node("nifi-1").Stop()
		for _, step := range []struct {
			added string
			want  int
		}{{"replacement", 2}, {"extra", 3}} {
			if err := cluster.AddNode(step.added).Start(); err != nil {
				t.Fatal(err)
			}
			time.Sleep(time.Minute)
			if advice := must(a.Step(t.Context())); advice.Nodes != step.want {
				t.Errorf("with the %s node: %v, want %d nodes", step.added, advice, step.want)
			}
		}
	})
}

func TestSampleCostsAtMostFourRequests(t *testing.T) {
	for _, size := range []int{1, 200} {
		synctest.Test(t, func(t *testing.T) {
			cluster := twoNodes(t, "")
			for i := range size {
				must(cluster.AddProcessGroup(cluster.RootGroupID(), fmt.Sprint("group ", i)))
				must(cluster.AddQueue(fmt.Sprint("queue ", i), nifitest.QueueConfig{}))
			}
			sampler := advisor.NewSampler(must(cluster.Client()))
			for i := range 4 {
				cluster.ClearRequests()
				sample := must(sampler.Sample(t.Context()))
				if sent := cluster.Requests(); len(sent) > 4 {
					t.Errorf("sample %d sent %+v", i, sent)
				}
				if whole := len(sample.Wiring) == size && sample.ThreadPool == 10 && len(sample.Disks) == 2; whole != (i >= 2) {
					t.Errorf("sample %d has everything: %t", i, whole)
				}
				time.Sleep(15 * time.Second)
			}
		})
	}
}

func TestMissingPermissionIsNamed(t *testing.T) {
	all := []nifi.Resource{nifi.ResourceFlow, nifi.ResourceController, nifi.ResourceSystem}
	for _, missing := range all {
		synctest.Test(t, func(t *testing.T) {
			cluster := twoNodes(t, "")
			cluster.Node("nifi-0").Enqueue(10)
			for _, resource := range all {
				if resource != missing {
					cluster.Grant("CN=advisor", resource, nifi.Read)
				}
			}
			a := must(advisor.New(must(cluster.ClientAs("CN=advisor")), advisor.Options{Min: 1, Max: 2, ShrinkAfter: 1}))
			advice, err := a.Measure(t.Context())
			named := strings.Contains(advice.Message, "read on "+string(missing))
			if required := missing != nifi.ResourceSystem; !named || errors.Is(err, nifi.ErrForbidden) != required || advice.Nodes == 1 {
				t.Errorf("without %s: %v (%v)", missing, advice, err)
			}
		})
	}
}

func TestStandaloneNiFiIsRefused(t *testing.T) {
	cluster := nifitest.NewForTest(t, nifitest.Config{Standalone: true})
	if _, err := must(advisor.New(must(cluster.Client()), twoToSix())).Measure(t.Context()); !errors.Is(err, nifi.ErrNotClustered) {
		t.Errorf("got %v, want ErrNotClustered", err)
	}
}
