package drain

import (
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nifikit/nifikit/internal/probe"
	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

func (w *world) requests(names ...string) []Request {
	var requests []Request
	for _, name := range names {
		requests = append(requests, Request{Target: w.target(name)})
	}
	return requests
}

func TestStepNeverWaits(t *testing.T) {
	simulate(t, nifitest.Config{}, func(w *world) {
		for status := (Status{}); !status.Done(); time.Sleep(status.RetryAfter) {
			start := time.Now()
			var err error
			status, err = w.Step(w.Context(), w.target("nifi-2"))
			w.must(err)
			if time.Since(start) != 0 || status.Done() != (status.RetryAfter == 0) || status.Member != w.Node("nifi-2").Status().State {
				t.Fatalf("Step() = %+v after %s", status, time.Since(start))
			}
		}
	})
}

// NiFi fails every read that it must sum up, and the client would retry for a minute.
func TestStepIsBoundedBesideADeadPeer(t *testing.T) {
	for _, state := range []nifi.NodeState{nifi.Disconnected, nifi.Offloaded} {
		simulate(t, nifitest.Config{Version: "2.11.0"}, func(w *world) {
			w.stepUntil("nifi-2", state)
			time.Sleep(3 * time.Second)
			w.Node("nifi-2").Configure(apiBlocked)
			w.Node("nifi-1").Kill()
			start := time.Now()
			status, _ := w.Step(w.Context(), w.target("nifi-2"))
			if took := time.Since(start); took > probe.Timeout || status.Done() {
				t.Errorf("%s: Step() = %q after %s", state, status, took)
			}
		})
	}
}

func TestStepAllOfNothingSendsNothing(t *testing.T) {
	simulate(t, nifitest.Config{}, func(w *world) {
		if statuses, err := w.StepAll(w.Context()); len(statuses) != 0 || err != nil || len(w.Requests()) != 0 {
			t.Errorf("StepAll() = %v, %v with requests %v", statuses, err, w.Requests())
		}
	})
}

func TestSeveralLeaveWithTheCoordinatorLast(t *testing.T) {
	simulate(t, nifitest.Config{Nodes: nifitest.Names(4)}, func(w *world) {
		_, err := w.RunAll(w.within(time.Minute), w.requests("nifi-0", "nifi-3")...)
		w.must(err)
		if writes := w.writes(); !slices.Equal(writes[:2], []string{"nifi-3 DISCONNECTING", "nifi-0 DISCONNECTING"}) {
			t.Errorf("writes = %q, want both disconnected first and the coordinator last", writes)
		}
		if held := w.Ledger().Held; held["nifi-1"]+held["nifi-2"] != 4000 {
			t.Errorf("held = %v, want everything on the survivors", held)
		}
	})
}

func TestHeldNodeInheritsNothing(t *testing.T) {
	simulate(t, nifitest.Config{}, func(w *world) {
		statuses, err := w.RunAll(w.within(time.Minute), Request{Target: w.target("nifi-1")}, Request{Target: w.target("nifi-2"), Hold: true})
		w.must(err)
		w.wantGone("nifi-1")
		w.wantState("nifi-2", nifi.Disconnected)
		if statuses[1].Phase != PhaseHeld || statuses[1].Progress.Left.FlowFiles != 1000 || w.Ledger().Held["nifi-0"] != 2000 {
			t.Errorf("statuses = %v, held = %v", statuses, w.Ledger().Held)
		}
	})
}

func TestSurvivorsAreRequired(t *testing.T) {
	for name, tt := range map[string]struct {
		minimum int
		leaving []string
		dead    []string
	}{
		"everyone leaves":       {0, []string{"nifi-0", "nifi-1", "nifi-2"}, nil},
		"below the minimum":     {2, []string{"nifi-1", "nifi-2"}, nil},
		"the survivor has died": {0, []string{"nifi-0", "nifi-1"}, []string{"nifi-2"}},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, nifitest.Config{}, func(w *world) {
				for _, name := range tt.dead {
					w.Node(name).Kill()
				}
				time.Sleep(25 * time.Second) // NiFi still calls the dead connected
				w.restartCaller(Options{MinSurvivors: tt.minimum})
				statuses, _ := w.RunAll(w.within(time.Minute), w.requests(tt.leaving...)...)
				for _, status := range statuses {
					if status.summary() != "blocked noSurvivor" {
						t.Errorf("status = %v", status)
					}
				}
				w.wantWrites()
			})
		})
	}
}

func TestConcurrentStepsKeepTheSurvivors(t *testing.T) {
	simulate(t, nifitest.Config{Nodes: nifitest.Names(5)}, func(w *world) {
		w.Intercept(func(r nifitest.Request) nifitest.Fault {
			if r.Method == http.MethodPut {
				return nifitest.Fault{Delay: time.Second}
			}
			return nifitest.Fault{}
		})
		w.restartCaller(Options{MinSurvivors: 3})
		ctx := w.within(time.Minute)
		var running sync.WaitGroup
		for _, name := range nifitest.Names(5) {
			running.Go(func() { _, _ = w.Drainer.Run(ctx, w.target(name)) })
		}
		running.Wait()
		nodes, err := w.client.Nodes(w.Context())
		w.must(err)
		if len(nodes) != 3 || slices.ContainsFunc(nodes, func(n nifi.Node) bool { return n.State != nifi.Connected }) {
			t.Errorf("members = %+v, want three, all connected", nodes)
		}
	})
}

func TestTwoCallersDrainOneNode(t *testing.T) {
	simulate(t, nifitest.Config{}, func(w *world) {
		ctx := w.within(time.Minute)
		var running sync.WaitGroup
		for range 2 {
			running.Go(func() {
				if _, err := New(w.client, Options{}).Run(ctx, w.target("nifi-2")); err != nil {
					t.Error(err)
				}
			})
		}
		running.Wait()
		w.wantGone("nifi-2")
	})
}

func TestTroubledNodesHoldUpNoOther(t *testing.T) {
	simulate(t, nifitest.Config{Nodes: nifitest.Names(5)}, func(w *world) {
		w.Node("nifi-1").Kill()
		w.Node("nifi-2").Configure(offloadBlocked(true))
		w.Intercept(func(r nifitest.Request) nifitest.Fault {
			if r.Node == "nifi-3" { // like a machine that drops packets
				return nifitest.Fault{Delay: time.Hour}
			}
			return nifitest.Fault{}
		})
		requests := append(w.requests("nifi-1", "nifi-2", "nifi-3", "nifi-4"), Request{Target: Target{Address: "nifi-9:8443"}})
		statuses, _ := w.RunAll(w.within(3*time.Minute), requests...)
		for i, want := range []string{"blocked unreachable", "blocked stalled", "drained delete", "drained delete", "notMember"} {
			if statuses[i].summary() != want {
				t.Errorf("status = %v, want %s", statuses[i], want)
			}
		}
		w.wantState("nifi-1", nifi.Disconnected)
	})
}

func TestNodeThatCannotBeDisconnectedIsPassedOver(t *testing.T) {
	simulate(t, nifitest.Config{Nodes: nifitest.Names(4)}, func(w *world) {
		remove := w.answer(http.StatusConflict, "", func(r nifitest.Request) bool { return strings.HasSuffix(r.Path, w.target("nifi-1").ID) })
		statuses, _ := w.RunAll(w.within(time.Minute), w.requests("nifi-0", "nifi-1", "nifi-2")...)
		if statuses[1].summary() != "blocked requestFailed" {
			t.Errorf("statuses = %v", statuses)
		}
		w.wantGone("nifi-0")
		w.wantGone("nifi-2")
		remove()
		w.drain("nifi-1")
	})
}

func TestConnectingNodeIsRemoved(t *testing.T) {
	simulate(t, nifitest.Config{}, func(w *world) {
		w.Grant("CN=nifi-3", nifi.ResourceProxy, nifi.Write)
		w.must(w.AddNode("nifi-3").Start())
		for w.Node("nifi-3").Status().State != nifi.Connecting {
			time.Sleep(100 * time.Millisecond)
		}
		w.drain("nifi-3")
		w.wantWrites("nifi-3 DISCONNECTING", "nifi-3 OFFLOADING", "nifi-3 DELETE")
	})
}

func TestReplacedNodeIsLeftAlone(t *testing.T) {
	simulate(t, nifitest.Config{}, func(w *world) {
		old := w.target("nifi-2")
		w.Node("nifi-2").Wipe()
		w.must(w.Node("nifi-2").Start())
		time.Sleep(time.Minute)
		w.run(Request{Target: old, Abandon: true}, time.Second, "replaced")
		w.wantWrites()
	})
}

func TestStepRereadsWhenTheNodeChangesUnderIt(t *testing.T) {
	simulate(t, nifitest.Config{}, func(w *world) {
		w.stepUntil("nifi-2", nifi.Offloaded)
		remove := w.Intercept(func(r nifitest.Request) nifitest.Fault {
			if r.Method != http.MethodDelete {
				return nifitest.Fault{}
			}
			return nifitest.Fault{Do: func() {
				if _, err := w.client.ConnectNode(w.Context(), w.target("nifi-2").ID); err != nil {
					t.Error(err)
				}
			}}
		})
		if status, err := w.Step(w.Context(), w.target("nifi-2")); err != nil || status.Done() || status.Action != "" {
			t.Errorf("Step() = %v, %v; want no verdict on a node that rejoined", status, err)
		}
		remove()
		w.drain("nifi-2")
	})
}

func TestPlanWritesNothing(t *testing.T) {
	simulate(t, nifitest.Config{}, func(w *world) {
		statuses, err := w.Plan(w.Context(), w.requests("nifi-0", "nifi-2")...)
		w.must(err)
		if statuses[0].summary() != "disconnecting" || statuses[1].summary() != "disconnecting disconnect" || statuses[1].Member != nifi.Connected {
			t.Errorf("Plan() = %+v", statuses)
		}
		w.wantWrites()
		w.wantEvents()
	})
}

func TestMessagesAreSafeForTerminals(t *testing.T) {
	status := Status{Target: Target{Address: "a\x1b[2J:1"}, Phase: PhaseBlocked, Message: "one\ntwo"}
	if got := status.String(); strings.ContainsAny(got, "\x1b\n") || !strings.Contains(got, "two") {
		t.Errorf("String() = %q", got)
	}
}

func TestBlockedByNode(t *testing.T) {
	for reason, want := range map[Reason]bool{
		ReasonUnreachable: true, ReasonStalled: true, ReasonOffloadFailed: true, ReasonDataRemains: true,
		ReasonNoSurvivor: false, ReasonNoSpace: false, ReasonSharedAddress: false, ReasonRequestFailed: false,
	} {
		if got := (Status{Phase: PhaseBlocked, Reason: reason}).BlockedByNode(); got != want {
			t.Errorf("blocked as %s: BlockedByNode() = %t, want %t", reason, got, want)
		}
		if (Status{Phase: PhaseAbandoned, Reason: reason}).BlockedByNode() {
			t.Errorf("abandoned as %s: BlockedByNode() = true", reason)
		}
	}
}
