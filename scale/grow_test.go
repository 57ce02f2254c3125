package scale_test

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
	"github.com/nifikit/nifikit/scale"
)

func TestGrowAdmitsAllBeforeStartingAny(t *testing.T) {
	inWorld(t, 2, func(w *world) {
		w.converge(w.scaler(scale.Options{}), instances(0, 1, 2, 3))
		expect(w, "calls", w.Calls(), "admit CN=nifi-2", "admit CN=nifi-3", "start nifi-2", "start nifi-3")
		expect(w, "events of a new node", w.phases("nifi-3"), scale.PhaseStarting, scale.PhaseJoining, scale.PhaseReady)
		expect(w, "events of an old node", w.phases("nifi-0"))
		expect(w, "writes", w.writes())
	})
}

func TestFailedAdmissionHoldsUpOnlyItsNode(t *testing.T) {
	for name, refuse := range map[string]func(context.Context) error{
		"refused": func(context.Context) error { return nifi.ErrUnavailable },
		"hangs":   func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() },
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, 2, func(w *world) {
				broken := true
				s := w.scaler(scale.Options{Admit: func(ctx context.Context, identity string) error {
					if broken && identity == "CN=nifi-2" {
						return refuse(ctx)
					}
					return w.Admit(ctx, identity)
				}})
				status := w.stepFor(3*time.Minute, s, instances(0, 2, 3))
				w.expectNode(status, "nifi-2", scale.PhaseBlocked, scale.ReasonNotAdmitted)
				expect(w, "calls", w.Calls(), "admit CN=nifi-3", "start nifi-3", "stop nifi-1 empty")
				expect(w, "events", w.phases("nifi-2"), scale.PhaseBlocked)

				broken = false
				w.converge(s, instances(0, 2, 3))
			})
		})
	}
}

func TestInstanceWithoutIdentityIsNotStarted(t *testing.T) {
	inWorld(t, 1, func(w *world) {
		wanted := instances(0, 1)
		wanted[1].Identity = ""
		status, err := w.scaler(scale.Options{}).Run(w.within(time.Hour), wanted)
		if !errors.Is(err, nifi.ErrInvalid) || errors.Is(err, context.DeadlineExceeded) {
			w.Errorf("Run() = %v, want ErrInvalid at once", err)
		}
		w.expectNode(status, "nifi-1", scale.PhaseBlocked, scale.ReasonNotAdmitted)
		expect(w, "calls", w.Calls())
	})
}

func TestFailedStartIsRetriedWithoutAdmittingAgain(t *testing.T) {
	inWorld(t, 1, func(w *world) {
		quota := errors.New("quota exceeded")
		failures := 3
		s := w.scalerOn(overridden{Provider: w.Provider, start: func(ctx context.Context, r scale.StartRequest) error {
			if failures--; failures >= 0 {
				return quota
			}
			return w.Start(ctx, r)
		}}, scale.Options{})
		status, err := s.Step(w.Context(), instances(0, 1))
		if !errors.Is(err, quota) {
			w.Errorf("Step() = %v, want the provider's error", err)
		}
		w.expectNode(status, "nifi-1", scale.PhaseBlocked, scale.ReasonRequestFailed)
		w.converge(s, instances(0, 1))
		expect(w, "calls", w.Calls(), "admit CN=nifi-1", "start nifi-1")
	})
}

func TestNodeThatDoesNotJoinIsReportedAndLeftRunning(t *testing.T) {
	inWorld(t, 2, func(w *world) {
		w.configure("nifi-2", func(c *nifitest.NodeConfig) { c.JoinDelay = 2 * time.Hour })
		s, wanted := w.scaler(scale.Options{ReconnectAfter: time.Minute}), instances(0, 1, 2)
		w.expectNode(w.stepFor(14*time.Minute, s, wanted), "nifi-2", scale.PhaseJoining, "")
		w.expectNode(w.stepFor(90*time.Minute, s, wanted), "nifi-2", scale.PhaseBlocked, scale.ReasonNotJoined)
		w.converge(s, wanted)
		expect(w, "calls", w.Calls(), "admit CN=nifi-2", "start nifi-2")
		expect(w, "events", w.phases("nifi-2"), scale.PhaseStarting, scale.PhaseJoining, scale.PhaseBlocked, scale.PhaseReady)
	})
}

func TestNodeThatKeepsExitingIsStartedRarely(t *testing.T) {
	inWorld(t, 1, func(w *world) {
		starts := 0
		s := w.scalerOn(overridden{Provider: w.Provider, start: func(ctx context.Context, r scale.StartRequest) error {
			starts++
			defer w.kill(r.Name, scale.Failed)
			return w.Start(ctx, r)
		}}, scale.Options{})
		w.expectNode(w.stepFor(10*time.Minute, s, instances(0, 1)), "nifi-1", scale.PhaseBlocked, scale.ReasonNotJoined)
		if starts != 3 {
			w.Errorf("%d starts in ten minutes, want 3", starts)
		}
		if w.stepFor(time.Hour, s, instances(0, 1)); starts != 5 {
			w.Errorf("%d starts an hour later, want 5", starts)
		}
	})
}

func TestFlappingWhileANodeNeedsTenMinutesToJoin(t *testing.T) {
	inWorld(t, 2, func(w *world) {
		w.configure("nifi-2", func(c *nifitest.NodeConfig) { c.JoinDelay = 10 * time.Minute })
		s := w.scaler(scale.Options{})
		for range 4 {
			w.stepFor(time.Minute, s, instances(0, 1, 2))
			w.stepFor(time.Minute, s, instances(0, 1))
		}
		w.converge(s, instances(0, 1))
		expect(w, "calls", w.Calls(), "admit CN=nifi-2", "start nifi-2", "stop nifi-2 empty")
		expect(w, "events", w.phases("nifi-2"),
			scale.PhaseStarting, scale.PhaseJoining, scale.PhaseDraining, scale.PhaseStopping, scale.PhaseRemoved)
	})
}

func TestLaggingListCausesNoSecondOrder(t *testing.T) {
	inWorld(t, 2, func(w *world) {
		var cached []scale.Instance
		var read time.Time
		orders := 0
		s := w.scalerOn(overridden{
			list: func(ctx context.Context) (_ []scale.Instance, err error) {
				if time.Since(read) > 8*time.Second {
					cached, err = w.List(ctx)
					read = time.Now()
				}
				return cached, err
			},
			start: func(ctx context.Context, r scale.StartRequest) error { orders++; return w.Start(ctx, r) },
			stop:  func(ctx context.Context, r scale.StopRequest) error { orders++; return w.Stop(ctx, r) },
		}, scale.Options{})
		if w.converge(s, instances(0, 2)); orders != 2 {
			w.Errorf("%d orders, want one start and one stop", orders)
		}
	})
}

func TestNodeWithoutFlowWaitsForOneThatHasIt(t *testing.T) {
	inWorld(t, 2, func(w *world) {
		w.kill("nifi-0", scale.Stopped)
		w.kill("nifi-1", scale.Stopped)
		w.Edit("nifi-0", func(i *scale.Instance) { i.HasFlow = false })
		w.configure("nifi-1", func(c *nifitest.NodeConfig) { c.JoinDelay = 3 * time.Minute })
		s, wanted := w.scaler(scale.Options{Bootstrap: true}), instances(0, 1, 2)

		status := w.stepFor(2*time.Minute, s, wanted)
		w.expectNode(status, "nifi-0", scale.PhaseBlocked, scale.ReasonNoFlow)
		w.expectNode(status, "nifi-2", scale.PhaseBlocked, scale.ReasonNoFlow)
		expect(w, "calls", w.Calls(), "start nifi-1")
		w.converge(s, wanted)
	})
}

func TestNodeWithoutFlowIsStoppedWhenLeftAlone(t *testing.T) {
	for name, tt := range map[string]struct{ callerCrashes, peerHasLeft bool }{
		"by the scaler that started it": {},
		"by a new scaler":               {callerCrashes: true},
		"beside a node that has left":   {callerCrashes: true, peerHasLeft: true},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, 2, func(w *world) {
				flow := w.cluster.RootGroupID()
				w.configure("nifi-2", func(c *nifitest.NodeConfig) { c.JoinDelay = time.Minute })
				s := w.scaler(scale.Options{})
				w.stepFor(5*time.Second, s, instances(0, 1, 2))
				if tt.peerHasLeft {
					w.disconnect("nifi-1")
				} else {
					w.kill("nifi-1", scale.Stopped)
				}
				w.kill("nifi-0", scale.Stopped)
				if tt.callerCrashes {
					s = w.scaler(scale.Options{})
				}
				w.expectNode(w.stepFor(5*time.Minute, s, instances(2)), "nifi-2", scale.PhaseBlocked, scale.ReasonNoFlow)
				expect(w, "calls", w.Calls(), "admit CN=nifi-2", "start nifi-2", "stop nifi-2")

				w.converge(s, instances(0, 2))
				if w.cluster.RootGroupID() != flow {
					w.Error("the flow was erased")
				}
			})
		})
	}
}

func TestNewClusterNeedsBootstrap(t *testing.T) {
	inWorld(t, 0, func(w *world) {
		wanted := instances(0, 1)
		for _, instance := range wanted {
			w.cluster.Grant(instance.Identity, nifi.ResourceProxy, nifi.Write) // as their files would
		}
		w.expectNode(w.stepFor(time.Minute, w.scaler(scale.Options{}), wanted), "nifi-0", scale.PhaseBlocked, scale.ReasonNoFlow)
		expect(w, "calls", w.Calls())

		s := w.scaler(scale.Options{Bootstrap: true})
		w.converge(s, wanted)
		expect(w, "calls", w.Calls(), "start nifi-0", "start nifi-1")

		// Once there was a cluster, an empty list is more likely wrong than right.
		w.vanish("nifi-0")
		w.vanish("nifi-1")
		w.expectNode(w.stepFor(time.Minute, s, wanted), "nifi-0", scale.PhaseBlocked, scale.ReasonNoFlow)
	})
}

func TestBootstrapStartsNothingBesideAClusterThatTurnsUsAway(t *testing.T) {
	inWorld(t, 1, func(w *world) {
		stranger, err := w.cluster.ClientAs("CN=stranger")
		w.must(err)
		w.Forget("nifi-0")
		_, err = scale.New(stranger, w.Provider, scale.Options{Bootstrap: true}).Run(w.within(time.Hour), instances(1))
		if !errors.Is(err, nifi.ErrForbidden) || errors.Is(err, context.DeadlineExceeded) || w.cluster.Node("nifi-1").Status().Running {
			w.Errorf("Run() = %v, want ErrForbidden at once, and no start", err)
		}
	})
}

func TestKilledNodeIsNotReadyOnItsOldEntry(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		s, wanted := w.scaler(scale.Options{}), instances(0, 1, 2)
		w.converge(s, wanted)
		w.configure("nifi-2", func(c *nifitest.NodeConfig) { c.JoinDelay = 25 * time.Second })
		w.kill("nifi-2", scale.Failed)
		killed := time.Now()
		w.converge(s, wanted)
		if took := time.Since(killed); took < 25*time.Second {
			w.Errorf("done after %s, when NiFi still listed the dead process as connected", took)
		}
		expect(w, "calls", w.Calls(), "stop nifi-2", "start nifi-2")
	})
}

func TestAddressThatIsKnownOnlyOnceRunning(t *testing.T) {
	inWorld(t, 1, func(w *world) {
		s := w.scalerOn(overridden{Provider: w.Provider, start: func(ctx context.Context, r scale.StartRequest) error {
			r.Address = "NIFI-1:8443"
			return w.Start(ctx, r)
		}}, scale.Options{})
		wanted := slices.Clone(instances(0, 1))
		wanted[0].Address, wanted[1].Address = "", ""
		w.converge(s, wanted)
	})
}
