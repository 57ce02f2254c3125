package scale_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
	"github.com/nifikit/nifikit/scale"
)

func outdate(i *scale.Instance) { i.Outdated = true }

// restartForgetfully has a new scaler take each step, so that nothing rests on memory.
func (w *world) restartForgetfully(provider scale.Provider) {
	began := time.Now()
	for err := context.Canceled; err != nil && time.Since(began) < time.Hour; time.Sleep(time.Second) {
		ctx, die := context.WithCancel(w.Context())
		_, err = w.scalerOn(provider, scale.Options{OnProgress: func(scale.Status) { die() }}).Restart(ctx, instances(0, 1, 2), began)
		die()
	}
}

// A killed node stays CONNECTED in the list while it starts.
func TestRollingRestart(t *testing.T) {
	for name, killed := range map[string]bool{"stopped": false, "killed": true} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, 3, func(w *world) {
				for _, name := range nifitest.Names(3) {
					w.cluster.Node(name).Enqueue(100)
					w.configure(name, func(c *nifitest.NodeConfig) { c.JoinDelay = 20 * time.Second })
				}
				var lastStart time.Time
				provider := overridden{
					Provider: w.Provider,
					start: func(ctx context.Context, r scale.StartRequest) error {
						lastStart = time.Now()
						return w.Start(ctx, r)
					},
					stop: func(ctx context.Context, r scale.StopRequest) error {
						if problem := unsettled(w.cluster, instances(0, 1, 2)); problem != "" || time.Since(lastStart) < 20*time.Second || !r.Restart {
							w.Errorf("%+v came %s after the last start: %s", r, time.Since(lastStart), problem)
						}
						if killed {
							w.cluster.Node(r.Name).Kill()
						}
						return w.Stop(ctx, r)
					},
				}
				w.restartForgetfully(provider)
				expect(w, "calls", w.Calls(), "stop nifi-1", "start nifi-1", "stop nifi-2", "start nifi-2", "stop nifi-0", "start nifi-0")
				expect(w, "writes", w.writes())
				if held := w.cluster.Ledger().Held; held["nifi-0"] != 100 || held["nifi-1"] != 100 || held["nifi-2"] != 100 {
					w.Errorf("held = %v, want no data moved", held)
				}
			})
		})
	}
}

func TestStepRestartsOutdatedInstances(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		w.Edit("nifi-0", outdate)
		w.Edit("nifi-2", outdate)
		w.converge(w.scaler(scale.Options{}), instances(0, 1, 2))
		expect(w, "calls", w.Calls(), "stop nifi-2", "start nifi-2", "stop nifi-0", "start nifi-0")
		expect(w, "events", w.phases("nifi-0"),
			scale.PhaseOutdated, scale.PhaseRestarting, scale.PhaseStarting, scale.PhaseJoining, scale.PhaseReady)
	})
}

func TestRestartWaitsWhileANodeIsConnecting(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		w.disconnect("nifi-1")
		_, err := w.client.ConnectNode(w.Context(), w.id("nifi-1"))
		w.must(err)
		w.Edit("nifi-2", outdate)
		status, err := w.scaler(scale.Options{}).Step(w.Context(), instances(0, 1, 2))
		w.must(err)
		if status.Nodes[1].Member != nifi.Connecting {
			w.Fatalf("status = %+v, want nifi-1 CONNECTING", status.Nodes)
		}
		w.expectNode(status, "nifi-2", scale.PhaseOutdated, "")
		expect(w, "calls", w.Calls())
	})
}

func TestRestartStopsAtANodeThatDoesNotComeBack(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		w.configure("nifi-1", func(c *nifitest.NodeConfig) { c.JoinDelay = 24 * time.Hour })
		s := w.scaler(scale.Options{})
		status, err := s.Restart(w.within(30*time.Minute), instances(0, 1, 2), time.Now())
		if !errors.Is(err, scale.ErrUnfinished) {
			w.Errorf("Restart() = %v, want ErrUnfinished", err)
		}
		w.expectNode(status, "nifi-1", scale.PhaseBlocked, scale.ReasonNotJoined)
		expect(w, "calls", w.Calls(), "stop nifi-1", "start nifi-1")

		// The mended configuration reaches the stuck node, although it is not connected.
		w.configure("nifi-1", func(c *nifitest.NodeConfig) { c.JoinDelay = time.Second })
		_, err = s.Restart(w.within(30*time.Minute), instances(0, 1, 2), time.Now())
		w.must(err)
		expect(w, "calls", w.Calls()[2:], "stop nifi-1", "start nifi-1", "stop nifi-2", "start nifi-2", "stop nifi-0", "start nifi-0")
	})
}

func TestRestartWaitsForADrain(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		w.cluster.Node("nifi-2").Enqueue(50_000)
		w.Edit("nifi-1", outdate)
		s := w.scaler(scale.Options{})
		w.stepUntil(s, instances(0, 1), nifi.Offloaded)
		expect(w, "calls", w.Calls())
		w.converge(s, instances(0, 1))
	})
}

func TestOnlyNodeIsRestartedIfItKeepsItsFlow(t *testing.T) {
	inWorld(t, 1, func(w *world) {
		w.Edit("nifi-0", outdate)
		forgetful := overridden{Provider: w.Provider, list: func(ctx context.Context) ([]scale.Instance, error) {
			listed, err := w.List(ctx)
			listed[0].HasFlow = false
			return listed, err
		}}
		w.expectNode(w.stepFor(time.Minute, w.scalerOn(forgetful, scale.Options{}), instances(0)), "nifi-0", scale.PhaseBlocked, scale.ReasonNoFlow)
		expect(w, "calls while its flow might not survive a stop", w.Calls())
		w.converge(w.scaler(scale.Options{}), instances(0))
		expect(w, "calls", w.Calls(), "stop nifi-0", "start nifi-0")
	})
}

func TestRestartThatCouldNeverEndIsRefused(t *testing.T) {
	inWorld(t, 2, func(w *world) {
		refused := func(what string, before time.Time) {
			if _, err := w.scaler(scale.Options{}).Restart(w.within(time.Hour), instances(0, 1), before); !errors.Is(err, nifi.ErrInvalid) {
				w.Errorf("%s: Restart() = %v, want ErrInvalid", what, err)
			}
		}
		refused("no time", time.Time{})
		refused("the future", time.Now().Add(time.Minute))
		w.Edit("nifi-1", func(i *scale.Instance) { i.Since = time.Time{} })
		refused("no start time", time.Now())
		expect(w, "calls", w.Calls())
	})
}
