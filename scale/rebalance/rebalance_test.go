package rebalance_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
	"github.com/nifikit/nifikit/scale/rebalance"
)

// A world is three simulated nodes on virtual time. The group Finance has a queue
// with 3,000 FlowFiles on the first node, which sends 200 a second.
type world struct {
	*testing.T
	*nifitest.Cluster
	client  *nifi.Client
	finance string
	queue   *nifitest.Queue
}

func simulate(t *testing.T, test func(w *world)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		w := &world{T: t, Cluster: nifitest.NewForTest(t, nifitest.Config{})}
		w.client = must(w.Client())(w)
		w.finance = must(w.AddProcessGroup(w.RootGroupID(), "Finance"))(w)
		w.queue = w.addBacklog(w.finance, "orders")
		w.Node("nifi-0").Configure(func(c *nifitest.NodeConfig) { c.OffloadRate = 200 })
		test(w)
		if ledger := w.Ledger(); ledger.Generated != ledger.Consumed+ledger.Held["nifi-0"]+ledger.Held["nifi-1"]+ledger.Held["nifi-2"] {
			t.Errorf("the ledger does not add up: %+v", ledger)
		}
	})
}

func must[T any](value T, err error) func(*world) T {
	return func(w *world) T {
		w.Helper()
		if err != nil {
			w.Fatal(err)
		}
		return value
	}
}

func (w *world) addBacklog(groupID, name string) *nifitest.Queue {
	queue := must(w.AddQueueIn(groupID, name, nifitest.QueueConfig{}))(w)
	queue.Enqueue(w.Node("nifi-0"), 3000)
	return queue
}

func (w *world) rebalancer(opts rebalance.Options) *rebalance.Rebalancer {
	return must(rebalance.New(w.client, rebalance.Selection{Connections: []string{w.queue.ID()}}, opts))(w)
}

func (w *world) set(balancing nifi.LoadBalancing) {
	must(w.client.ChangeLoadBalancing(w.Context(), w.queue.ID(), func(nifi.LoadBalancing) nifi.LoadBalancing { return balancing }))(w)
}

func (w *world) wantBalancing(want nifi.LoadBalancing) {
	w.Helper()
	if got := must(w.client.Connection(w.Context(), w.queue.ID()))(w).LoadBalancing; !got.Equal(want) {
		w.Errorf("load balancing (-want +got):\n%s", cmp.Diff(want, got))
	}
}

func (w *world) wantHeld(queue *nifitest.Queue, want ...int64) {
	w.Helper()
	held := queue.Status().Held
	if got := []int64{held["nifi-0"], held["nifi-1"], held["nifi-2"]}; !slices.Equal(got, want) {
		w.Errorf("the nodes hold %v, want %v", got, want)
	}
}

// wantOutcome checks the only connection, as in "incomplete stalled", and the error.
func (w *world) wantOutcome(want string, wantErr error) func(rebalance.Status, error) {
	return func(status rebalance.Status, err error) {
		w.Helper()
		if len(status.Connections) != 1 || !errors.Is(err, wantErr) {
			w.Fatalf("got %+v, %v; want one connection and the error %v", status, err, wantErr)
		}
		if c := status.Connections[0]; strings.TrimSpace(fmt.Sprint(c.Phase, " ", c.Reason)) != want {
			w.Errorf("got %s (%s), want %q", c, c.Reason, want)
		}
	}
}

func (w *world) writes() (count int) {
	for _, request := range w.Requests() {
		if request.Method != http.MethodGet {
			count++
		}
	}
	return count
}

func (w *world) blockSending() {
	w.Node("nifi-0").Configure(func(c *nifitest.NodeConfig) { c.OffloadBlocked = true })
}

var plain = nifi.LoadBalancing{Strategy: nifi.DoNotLoadBalance}

func TestRunRestoresTheExactOriginal(t *testing.T) {
	for _, original := range []nifi.LoadBalancing{
		plain,
		{Strategy: nifi.DoNotLoadBalance, Attribute: new("")},
		{Strategy: nifi.DoNotLoadBalance, Attribute: new(" a:b \"ü\" ")},
		{Strategy: nifi.DoNotLoadBalance, Attribute: new("nifikit.rebalance:not ours")},
	} {
		simulate(t, func(w *world) {
			w.set(original)
			w.ClearRequests()
			var phases []rebalance.Phase
			w.wantOutcome("balanced", nil)(w.rebalancer(rebalance.Options{OnEvent: func(c rebalance.ConnectionStatus) { phases = append(phases, c.Phase) }}).Run(w.Context()))
			if want := []rebalance.Phase{rebalance.PhaseMoving, rebalance.PhaseBalanced}; !slices.Equal(phases, want) || w.writes() != 2 {
				t.Errorf("events %v and %d writes, want %v and 2", phases, w.writes(), want)
			}
			w.wantHeld(w.queue, 1000, 1000, 1000)
			w.wantBalancing(original)

			w.ClearRequests()
			w.wantOutcome("skipped even", nil)(w.rebalancer(rebalance.Options{}).Run(w.Context()))
			if w.writes() != 0 {
				t.Error("an even queue was switched")
			}
		})
	}
}

func TestRoundRobinIsDealtAgainOnce(t *testing.T) {
	simulate(t, func(w *world) {
		w.queue.Configure(func(c *nifitest.QueueConfig) { c.Balanced = true })
		r := w.rebalancer(rebalance.Options{})
		w.wantOutcome("moving", nil)(r.Step(w.Context()))
		w.wantBalancing(nifi.LoadBalancing{Strategy: nifi.RoundRobin})
		w.ClearRequests()
		w.wantOutcome("balanced", nil)(r.Run(w.Context()))
		w.wantHeld(w.queue, 1000, 1000, 1000)
		if w.writes() != 0 {
			t.Error("the queue was dealt once more at the end")
		}
	})
}

// On a real NiFi, a batch of the killed pass can arrive after the next pass has dealt.
func TestALeftoverThatEndsUnevenIsDealtOnceMore(t *testing.T) {
	simulate(t, func(w *world) {
		w.wantOutcome("moving", nil)(w.rebalancer(rebalance.Options{}).Step(w.Context()))
		next := w.rebalancer(rebalance.Options{})
		w.wantOutcome("moving", nil)(next.Step(w.Context()))
		w.queue.Enqueue(w.Node("nifi-1"), 900)
		w.wantOutcome("balanced", nil)(next.Run(w.Context()))
		if held := w.queue.Status().Held; held["nifi-1"] > 1310 {
			t.Errorf("the nodes hold %v, want about 1300 each", held)
		}
		w.wantBalancing(plain)
	})
}

// TestKilledAtEachRequest kills the caller before and after each request of a pass.
func TestKilledAtEachRequest(t *testing.T) {
	original := nifi.LoadBalancing{Strategy: nifi.DoNotLoadBalance, Attribute: new("tenant")}
	leftovers := 0
	for point, killed := 0, true; killed; point++ {
		simulate(t, func(w *world) {
			w.set(original)
			life, kill := context.WithCancel(w.Context())
			defer kill()
			seen := 0
			remove := w.Intercept(func(nifitest.Request) nifitest.Fault {
				if seen++; seen <= point/2 {
					return nifitest.Fault{}
				}
				return nifitest.Fault{After: point%2 == 1, Do: kill, Drop: true}
			})
			r := w.rebalancer(rebalance.Options{})
			for status := (rebalance.Status{}); life.Err() == nil && !status.Done(); time.Sleep(status.RetryAfter) {
				status, _ = r.Step(life)
			}
			killed = life.Err() != nil
			remove()

			if point%4 < 2 {
				leftovers += len(must(rebalance.Restore(w.Context(), w.client))(w).Connections)
				w.wantBalancing(original)
			}
			must(w.rebalancer(rebalance.Options{}).Run(w.Context()))(w)
			w.wantBalancing(original)
			if held := w.queue.Status().Held["nifi-0"]; held > 1100 {
				t.Errorf("killed at %d: the first node still holds %d", point, held)
			}
		})
	}
	if leftovers < 10 {
		t.Errorf("only %d kills left a switch behind", leftovers)
	}
}

func TestEveryEndRestores(t *testing.T) {
	for name, tt := range map[string]struct {
		arrange func(w *world)
		opts    rebalance.Options
		want    string
	}{
		"blocked port": {(*world).blockSending, rebalance.Options{}, "incomplete stalled"},
		"back pressure": {
			func(w *world) { w.queue.Configure(func(c *nifitest.QueueConfig) { c.BackPressure = 500 }) }, rebalance.Options{}, "incomplete stalled",
		},
		"timeout": {func(*world) {}, rebalance.Options{Timeout: 3 * time.Second}, "incomplete timeout"},
		"reads fail for good": {func(w *world) {
			w.Intercept(func(r nifitest.Request) nifitest.Fault {
				if strings.HasSuffix(r.Path, "/status") && w.writes() > 0 {
					return nifitest.Fault{Status: http.StatusInternalServerError}
				}
				return nifitest.Fault{}
			})
		}, rebalance.Options{}, "incomplete timeout"},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(w *world) {
				tt.arrange(w)
				w.wantOutcome(tt.want, rebalance.ErrIncomplete)(w.rebalancer(tt.opts).Run(w.Context()))
				w.wantBalancing(plain)
			})
		})
	}
}

func TestRunRestoresAfterItsContextEnds(t *testing.T) {
	simulate(t, func(w *world) {
		ctx, cancel := context.WithTimeout(w.Context(), 2*time.Second)
		defer cancel()
		w.wantOutcome("incomplete timeout", context.DeadlineExceeded)(w.rebalancer(rebalance.Options{}).Run(ctx))
		w.wantBalancing(plain)
	})
}

func TestRunSaysWhenItCouldNotRestore(t *testing.T) {
	simulate(t, func(w *world) {
		r := w.rebalancer(rebalance.Options{})
		must(r.Step(w.Context()))(w)
		remove := w.Intercept(func(nifitest.Request) nifitest.Fault { return nifitest.Fault{Status: http.StatusForbidden} })
		w.wantOutcome("moving", rebalance.ErrNotRestored)(r.Run(w.Context()))
		remove()
		w.wantOutcome("restored", nil)(rebalance.Restore(w.Context(), w.client))
		w.wantBalancing(plain)
	})
}

func TestLostAnswersAndDeadNodes(t *testing.T) {
	simulate(t, func(w *world) {
		w.Intercept(func(r nifitest.Request) nifitest.Fault {
			return nifitest.Fault{After: true, Drop: r.Method == http.MethodPut}
		})
		r := w.rebalancer(rebalance.Options{})
		w.wantOutcome("moving", nil)(r.Step(w.Context()))
		w.Node("nifi-2").Kill()
		if status, err := r.Run(w.Context()); !status.Done() || errors.Is(err, rebalance.ErrNotRestored) {
			t.Errorf("Run() = %+v, %v", status, err)
		}
		w.wantBalancing(plain)
	})
}

func TestSomeoneElsesChangeStands(t *testing.T) {
	for name, tt := range map[string]struct {
		change func(stored nifi.LoadBalancing) nifi.LoadBalancing
		want   nifi.LoadBalancing
	}{
		"keeping the marker": {
			func(b nifi.LoadBalancing) nifi.LoadBalancing { b.Strategy = nifi.SingleNode; return b },
			nifi.LoadBalancing{Strategy: nifi.SingleNode},
		},
		"dropping the marker": {
			func(b nifi.LoadBalancing) nifi.LoadBalancing { b.Attribute = new(""); return b },
			nifi.LoadBalancing{Strategy: nifi.RoundRobin, Attribute: new("")},
		},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(w *world) {
				r := w.rebalancer(rebalance.Options{})
				must(r.Step(w.Context()))(w)
				must(w.client.ChangeLoadBalancing(w.Context(), w.queue.ID(), tt.change))(w)
				status, err := r.Run(w.Context())
				w.wantOutcome("incomplete changed", rebalance.ErrIncomplete)(status, err)
				if !strings.Contains(err.Error(), "it was DO_NOT_LOAD_BALANCE") {
					t.Errorf("the error does not name the original: %v", err)
				}
				w.wantBalancing(tt.want)
			})
		})
	}
}

func TestPurposefulStrategiesAreNeverSwitched(t *testing.T) {
	for _, chosen := range []nifi.LoadBalancing{{Strategy: nifi.SingleNode}, {Strategy: nifi.PartitionByAttribute, Attribute: new("tenant")}} {
		for _, afterSurvey := range []bool{false, true} {
			simulate(t, func(w *world) {
				var remove func()
				remove = w.Intercept(func(r nifitest.Request) nifitest.Fault {
					if afterSurvey && !strings.HasPrefix(r.Path, "/connections/") {
						return nifitest.Fault{}
					}
					remove()
					other := must(w.Client())(w)
					return nifitest.Fault{Do: func() {
						must(other.ChangeLoadBalancing(w.Context(), w.queue.ID(), func(nifi.LoadBalancing) nifi.LoadBalancing { return chosen }))(w)
					}}
				})
				w.wantOutcome("skipped strategy", nil)(w.rebalancer(rebalance.Options{}).Run(w.Context()))
				w.wantBalancing(chosen)
				w.wantHeld(w.queue, 3000, 0, 0)
			})
		}
	}
}

func TestSelection(t *testing.T) {
	simulate(t, func(w *world) {
		nested := w.addBacklog(must(w.AddProcessGroup(w.finance, "Reports"))(w), "reports")
		outside := w.addBacklog(w.RootGroupID(), "outside")
		for range 2 {
			must(w.AddProcessGroup(w.RootGroupID(), "Twin"))(w)
		}
		for _, tt := range []struct {
			selection rebalance.Selection
			want      error
		}{
			{rebalance.Selection{Connections: []string{w.queue.ID(), "typo"}}, nifi.ErrNotFound},
			{rebalance.Selection{Groups: []string{w.finance, "typo"}}, nifi.ErrNotFound},
			{rebalance.Selection{Paths: [][]string{{"Finance"}, {"finance"}}}, nifi.ErrNotFound},
			{rebalance.Selection{Paths: [][]string{{"Twin"}}}, nifi.ErrAmbiguous},
		} {
			r := must(rebalance.New(w.client, tt.selection, rebalance.Options{}))(w)
			_, planErr := r.Plan(w.Context())
			if _, err := r.Run(w.Context()); !errors.Is(err, tt.want) || !errors.Is(planErr, tt.want) || w.writes() > 0 {
				t.Errorf("%+v: errors %v and %v after %d writes, want %v and none", tt.selection, planErr, err, w.writes(), tt.want)
			}
		}

		r := must(rebalance.New(w.client, rebalance.Selection{Paths: [][]string{{"Finance"}}}, rebalance.Options{}))(w)
		plan := must(r.Plan(w.Context()))(w)
		if want := (nifi.Queue{FlowFiles: 2000, Bytes: 2000 << 10}); plan.String() != "2 pending" || plan.Connections[0].Transfer != want || w.writes() > 0 {
			t.Errorf("Plan() = %+v after %d writes, want two transfers of %v and none", plan, w.writes(), want)
		}
		must(r.Run(w.Context()))(w)
		w.wantHeld(w.queue, 1000, 1000, 1000)
		w.wantHeld(nested, 1000, 1000, 1000)
		w.wantHeld(outside, 3000, 0, 0)
	})
}

func TestPermissions(t *testing.T) {
	simulate(t, func(w *world) {
		const caller = "CN=caller"
		w.Grant(caller, nifi.ResourceFlow, nifi.Read)
		client := must(w.ClientAs(caller))(w)
		run := func(selection rebalance.Selection) (rebalance.Status, error) {
			return must(rebalance.New(client, selection, rebalance.Options{}))(w).Run(w.Context())
		}
		w.wantOutcome("skipped forbidden", nil)(run(rebalance.Selection{Groups: []string{w.finance}}))
		if status, err := run(rebalance.Selection{Connections: []string{w.queue.ID()}}); !errors.Is(err, nifi.ErrForbidden) || status.Hidden != 1 {
			t.Errorf("Run() = %+v, %v; want one hidden connection, and ErrForbidden", status, err)
		}

		must(w.rebalancer(rebalance.Options{}).Step(w.Context()))(w)
		w.Grant(caller, nifi.Resource("/process-groups/"+w.RootGroupID()), nifi.Read)
		w.wantOutcome("incomplete forbidden", rebalance.ErrNotRestored)(rebalance.Restore(w.Context(), client))
		w.Grant(caller, nifi.Resource("/process-groups/"+w.RootGroupID()), nifi.Write)
		w.wantOutcome("balanced", nil)(run(rebalance.Selection{Groups: []string{w.finance}}))
		w.wantBalancing(plain)
	})
}

func TestAWrongSelectionStillRestores(t *testing.T) {
	simulate(t, func(w *world) {
		must(w.rebalancer(rebalance.Options{}).Step(w.Context()))(w)
		r := must(rebalance.New(w.client, rebalance.Selection{Connections: []string{"typo"}}, rebalance.Options{}))(w)
		w.wantOutcome("restored", nifi.ErrNotFound)(r.Run(w.Context()))
		w.wantBalancing(plain)
	})
}

func TestNewRefusesNonsense(t *testing.T) {
	some := rebalance.Selection{Connections: []string{"id"}}
	for _, tt := range []struct {
		selection rebalance.Selection
		opts      rebalance.Options
	}{
		{rebalance.Selection{}, rebalance.Options{}},
		{rebalance.Selection{Groups: []string{""}}, rebalance.Options{}},
		{some, rebalance.Options{Tolerance: 20}},
		{some, rebalance.Options{Tolerance: math.NaN()}},
		{some, rebalance.Options{Timeout: -1}},
	} {
		if _, err := rebalance.New(nil, tt.selection, tt.opts); !errors.Is(err, nifi.ErrInvalid) {
			t.Errorf("New(%+v, %+v) = %v, want ErrInvalid", tt.selection, tt.opts, err)
		}
	}
}
