package scale_test

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/nifikit/nifikit/drain"
	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
	"github.com/nifikit/nifikit/scale"
)

func TestShrinkFromFourToTwo(t *testing.T) {
	for _, version := range []string{"1.28.1", "2.6.0", "2.11.0"} {
		synctest.Test(t, func(t *testing.T) {
			w := newWorld(t, nifitest.Config{Version: version, Nodes: nifitest.Names(4)})
			for _, name := range nifitest.Names(4) {
				w.cluster.Node(name).Enqueue(1000)
			}
			w.cluster.Intercept(func(nifitest.Request) nifitest.Fault {
				if held := w.cluster.Ledger().Held; held["nifi-0"] > 1000 || held["nifi-1"] > 1000 {
					t.Errorf("%s: a leaving node inherited data: %v", version, held)
				}
				return nifitest.Fault{}
			})
			w.converge(w.scaler(scale.Options{}), instances(2, 3)) // the coordinator leaves too

			if held := w.cluster.Ledger().Held; held["nifi-2"]+held["nifi-3"] != 4000 {
				t.Errorf("%s: held = %v, want 4000 on the survivors", version, held)
			}
			expect(w, "calls", slices.Sorted(slices.Values(w.Calls())), "stop nifi-0 empty", "stop nifi-1 empty")
			expect(w, "events", w.phases("nifi-1"), scale.PhaseDraining, scale.PhaseStopping, scale.PhaseRemoved)
		})
	}
}

func TestCallerDiesAfterEachRequestInTurn(t *testing.T) {
	for nth, died := 1, true; died; nth++ {
		inWorld(t, 3, func(w *world) {
			w.cluster.Node("nifi-2").Enqueue(500)
			ctx, die := context.WithCancel(w.Context())
			defer die()
			seen := 0
			remove := w.cluster.Intercept(func(nifitest.Request) nifitest.Fault {
				if seen++; seen == nth {
					return nifitest.Fault{After: true, Do: die}
				}
				return nifitest.Fault{}
			})
			_, err := w.scaler(scale.Options{}).Run(ctx, instances(0, 1, 3))
			died = err != nil
			remove()

			w.converge(w.scaler(scale.Options{}), instances(0, 1, 3))
			if !slices.Contains(w.Calls(), "stop nifi-2 empty") {
				w.Errorf("after request %d: calls = %v, want nifi-2 stopped as empty", nth, w.Calls())
			}
		})
	}
}

func TestNodeIsRemovedWhileConnecting(t *testing.T) {
	inWorld(t, 2, func(w *world) {
		s := w.scaler(scale.Options{})
		w.stepUntil(s, instances(0, 1, 2), nifi.Connecting)
		w.converge(s, instances(0, 1))
		for _, request := range w.cluster.Requests() {
			for _, other := range nifitest.Names(2) {
				if request.Path == "/controller/cluster/nodes/"+w.id(other) {
					w.Errorf("%s was touched: %+v", other, request)
				}
			}
		}
	})
}

func TestUnlistedNodeIsFinalAtOnce(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		w.cluster.Node("nifi-2").Enqueue(70)
		w.disconnect("nifi-2")
		w.must(w.client.DeleteNode(w.Context(), w.id("nifi-2")))
		w.cluster.ClearRequests()

		s := w.scaler(scale.Options{})
		_, err := s.Step(w.Context(), instances(0))
		w.must(err)
		expect(w, "calls after one step", w.Calls(), "stop nifi-2")
		w.converge(s, instances(0))
		expect(w, "writes, all for nifi-1", w.writes(), "DISCONNECTING", "OFFLOADING", "DELETE")
	})
}

func TestStuckOffloadIsBlockedAndHoldsUpNobody(t *testing.T) {
	inWorld(t, 4, func(w *world) {
		w.cluster.Node("nifi-3").Enqueue(300)
		w.configure("nifi-3", func(c *nifitest.NodeConfig) { c.OffloadBlocked = true })
		wanted := instances(0, 1, 4)
		status, err := w.scaler(scale.Options{}).Run(w.within(2*time.Minute), wanted)
		if !errors.Is(err, scale.ErrUnfinished) || !errors.Is(err, context.DeadlineExceeded) {
			w.Errorf("Run() = %v, want ErrUnfinished and the deadline", err)
		}
		w.expectNode(status, "nifi-3", scale.PhaseBlocked, drain.ReasonStalled)
		w.expectNode(status, "nifi-4", scale.PhaseReady, "")
		expect(w, "calls", w.Calls(), "admit CN=nifi-4", "start nifi-4", "stop nifi-2 empty")
		expect(w, "events", w.phases("nifi-3"), scale.PhaseDraining, scale.PhaseBlocked)
		if w.state("nifi-3") != nifi.Offloading {
			w.Errorf("nifi-3 is %q, want it still OFFLOADING", w.state("nifi-3"))
		}

		w.configure("nifi-3", func(c *nifitest.NodeConfig) { c.OffloadBlocked = false })
		w.converge(w.scaler(scale.Options{}), wanted)
	})
}

func TestOffloadThatFallsBackIsNeverCalledEmpty(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		w.cluster.Node("nifi-2").Enqueue(300)
		w.configure("nifi-2", func(c *nifitest.NodeConfig) { c.ProtocolBlocked = true })
		status := w.stepFor(20*time.Minute, w.scaler(scale.Options{}), instances(0, 1))
		if status.Done() || len(w.writes()) > 10 || slices.Contains(w.writes(), http.MethodDelete) {
			w.Errorf("status %q after the writes %v, want few writes and no end", status, w.writes())
		}
		expect(w, "calls", w.Calls())
	})
}

func TestRunReturnsOnTimeWithWhatIsLeft(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		w.cluster.Node("nifi-2").Enqueue(9000)
		w.configure("nifi-2", func(c *nifitest.NodeConfig) { c.OffloadRate = 100 })
		began := time.Now()
		status, err := w.scaler(scale.Options{}).Run(w.within(30*time.Second), instances(0, 1))
		if took := time.Since(began); took != 30*time.Second || !errors.Is(err, context.DeadlineExceeded) {
			w.Errorf("Run() = %v after %s, want the deadline after 30s", err, took)
		}
		node := status.Nodes[2]
		if left := node.Progress.Left; node.Phase != scale.PhaseDraining || node.Member != nifi.Offloading || left == nil || left.FlowFiles < 5000 {
			w.Errorf("status = %+v, want it offloading with about 6,000 left", node)
		}
	})
}

func TestReplacingEveryNodeWaitsForSurvivors(t *testing.T) {
	inWorld(t, 2, func(w *world) {
		w.cluster.Node("nifi-0").Enqueue(100)
		w.configure("nifi-3", func(c *nifitest.NodeConfig) { c.JoinDelay = 5 * time.Minute })
		s := w.scaler(scale.Options{Drain: drain.Options{MinSurvivors: 2}})
		w.expectNode(w.stepFor(4*time.Minute, s, instances(2, 3)), "nifi-0", scale.PhaseBlocked, drain.ReasonNoSurvivor)
		expect(w, "writes", w.writes())
		w.converge(s, instances(2, 3))
	})
}

func TestDeadMemberIsNoSurvivor(t *testing.T) {
	inWorld(t, 2, func(w *world) {
		w.kill("nifi-1", scale.Stopped)
		w.configure("nifi-2", func(c *nifitest.NodeConfig) { c.JoinDelay = 5 * time.Minute })
		w.stepFor(time.Minute, w.scaler(scale.Options{}), instances(2))
		expect(w, "writes", w.writes())
	})
}

func TestSilentNodeIsKeptUnlessAbandoned(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		w.cluster.Node("nifi-2").Enqueue(40)
		w.kill("nifi-2", scale.Running)
		time.Sleep(time.Minute)
		status := w.stepFor(time.Hour, w.scaler(scale.Options{}), instances(0, 1))
		w.expectNode(status, "nifi-2", scale.PhaseBlocked, drain.ReasonUnreachable)

		s := w.scaler(scale.Options{AbandonAfter: 10 * time.Minute})
		w.stepFor(9*time.Minute, s, instances(0, 1))
		expect(w, "calls", w.Calls())
		w.converge(s, instances(0, 1))
		expect(w, "calls", w.Calls(), "stop nifi-2")
		expect(w, "writes", w.writes(), "DELETE")
	})
}

func TestFailedInstanceIsClearedAwayWithItsData(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		w.cluster.Node("nifi-2").Enqueue(40)
		w.kill("nifi-2", scale.Failed)
		w.converge(w.scaler(scale.Options{}), instances(0, 1))
		expect(w, "calls", w.Calls(), "stop nifi-2")
		expect(w, "events", w.phases("nifi-2"), scale.PhaseStopping, scale.PhaseReaped)
	})
}

// Between NiFi's word and the stop, the node is reconnected and takes data in.
func TestStaleVerdictReleasesNoVolume(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		id := w.id("nifi-2")
		var remove func()
		remove = w.cluster.Intercept(func(r nifitest.Request) nifitest.Fault {
			if r.Method != http.MethodDelete {
				return nifitest.Fault{}
			}
			remove()
			return nifitest.Fault{Do: func() {
				_, err := w.client.ConnectNode(w.Context(), id)
				time.Sleep(5 * time.Second)
				w.cluster.Node("nifi-2").Enqueue(25)
				if _, again := w.client.DisconnectNode(w.Context(), id); err != nil || again != nil {
					w.Error(err, again)
				}
			}}
		})
		w.converge(w.scaler(scale.Options{}), instances(0, 1))
		expect(w, "calls", w.Calls(), "stop nifi-2")
	})
}

func TestVerdictDoesNotAgeWhileAnotherNodeIsAsked(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		var began time.Time
		s := w.scalerOn(overridden{Provider: w.Provider, stop: func(ctx context.Context, r scale.StopRequest) error {
			if waited := time.Since(began); !r.Empty || waited > 0 {
				w.Errorf("Stop(%+v) came %s after the verdict", r, waited)
			}
			return w.Stop(ctx, r)
		}}, scale.Options{})
		w.stepUntil(s, instances(0, 1), "")
		w.Edit("nifi-1", func(i *scale.Instance) { i.Since = time.Now() }) // a new process, which is asked
		w.cluster.Intercept(func(r nifitest.Request) nifitest.Fault {
			if r.Node == "nifi-1" {
				return nifitest.Fault{Delay: time.Hour}
			}
			return nifitest.Fault{}
		})
		began = time.Now()
		w.stepFor(time.Second, s, instances(0, 1))
		expect(w, "calls", w.Calls(), "stop nifi-2 empty")
	})
}

func TestFailedStopIsRetriedAsEmpty(t *testing.T) {
	inWorld(t, 2, func(w *world) {
		failures := 10
		s := w.scalerOn(overridden{Provider: w.Provider, stop: func(ctx context.Context, r scale.StopRequest) error {
			if failures--; failures >= 0 {
				return errors.New("try later")
			}
			return w.Stop(ctx, r)
		}}, scale.Options{})
		w.converge(s, instances(0))
		expect(w, "calls", w.Calls(), "stop nifi-1 empty")
	})
}

func TestStoppingNodeInheritsNothing(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		w.cluster.Node("nifi-1").Enqueue(1000)
		w.Edit("nifi-2", func(i *scale.Instance) { i.State = scale.Stopping })
		w.expectNode(w.stepFor(time.Minute, w.scaler(scale.Options{}), instances(0)), "nifi-2", scale.PhaseStopping, "")
		if held := w.cluster.Ledger().Held; held["nifi-0"] != 1000 {
			w.Errorf("held = %v, want all on nifi-0", held)
		}
		expect(w, "calls", w.Calls(), "stop nifi-1 empty")
	})
}

func TestNodeTooLargeToMoveHoldsUpNoOther(t *testing.T) {
	inWorld(t, 4, func(w *world) {
		w.configure("nifi-0", func(c *nifitest.NodeConfig) { c.FreeDisk = 10_000 * 1024 })
		w.cluster.Node("nifi-1").Enqueue(100_000)
		w.cluster.Node("nifi-2").Enqueue(50_000)
		w.cluster.Node("nifi-3").Enqueue(1000)
		s := w.scaler(scale.Options{})
		status := w.stepFor(5*time.Minute, s, instances(0))
		expect(w, "calls", w.Calls(), "stop nifi-3 empty")
		w.expectNode(status, "nifi-1", scale.PhaseBlocked, drain.ReasonNoSpace)
		expect(w, "events", w.phases("nifi-1"), scale.PhaseDraining, scale.PhaseBlocked)

		w.configure("nifi-0", func(c *nifitest.NodeConfig) { c.FreeDisk = 1_000_000 * 1024 })
		w.converge(s, instances(0))
	})
}
