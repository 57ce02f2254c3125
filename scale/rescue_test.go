package scale_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
	"github.com/nifikit/nifikit/scale"
)

var rescuing = scale.Options{Rescue: true}

// strand kills nodes that hold 900 FlowFiles each, and lists them as stopped.
func (w *world) strand(names ...string) {
	for _, name := range names {
		w.cluster.Node(name).Enqueue(900)
		w.kill(name, scale.Stopped)
	}
}

// expectStranded checks the stranded nodes, each as its name, phase and reason.
func (w *world) expectStranded(status scale.Status, want ...string) {
	w.Helper()
	var got []string
	for _, node := range status.Stranded {
		got = append(got, strings.TrimSpace(node.Name+" "+string(node.Phase)+" "+string(node.Reason)))
	}
	expect(w, "stranded", got, want...)
}

func (w *world) run(s *scale.Scaler, wanted []scale.Instance) scale.Status {
	w.Helper()
	status, err := s.Run(w.within(time.Hour), wanted)
	w.must(err)
	return status
}

func (w *world) expectRescued(total int64) {
	w.Helper()
	if ledger := w.cluster.Ledger(); ledger.Lost > 0 || ledger.Held["nifi-0"]+ledger.Held["nifi-1"] != total {
		w.Errorf("ledger = %+v, want %d FlowFiles on the wanted nodes", ledger, total)
	}
}

func TestStrandedDataIsReported(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		w.strand("nifi-2")
		s := w.scaler(scale.Options{})
		w.expectStranded(w.stepFor(time.Minute, s, instances(0, 1)), "nifi-2 stranded")
		status := w.run(s, instances(0, 1))
		w.expectStranded(status, "nifi-2 stranded")
		if !strings.Contains(status.String(), "nifi-2: stranded") {
			t.Errorf("String() = %q, want it to name the stranded node", status)
		}
		w.stepFor(time.Hour, s, instances(0, 1))
		expect(w, "events", w.phases("nifi-2"), scale.PhaseReaped, scale.PhaseStranded)
		expect(w, "calls", w.Calls())
		w.expectStranded(w.run(s, instances(0, 1, 2)))
	})
}

func TestRescue(t *testing.T) {
	for _, reapedFirst := range []bool{false, true} {
		inWorld(t, 3, func(w *world) {
			w.strand("nifi-2")
			w.configure("nifi-2", func(c *nifitest.NodeConfig) { c.JoinDelay = 3 * time.Minute })
			if reapedFirst {
				w.run(w.scaler(scale.Options{}), instances(0, 1))
			}
			w.events = nil
			w.expectStranded(w.run(w.scaler(scale.Options{Rescue: true, AbandonAfter: time.Second}), instances(0, 1)))
			w.expectRescued(900)
			expect(w, "calls", slices.DeleteFunc(w.Calls(), func(call string) bool { return call == "admit CN=nifi-2" }), "start nifi-2", "stop nifi-2 empty")
			expect(w, "events", w.phases("nifi-2"), scale.PhaseStarting, scale.PhaseJoining, scale.PhaseDraining, scale.PhaseStopping, scale.PhaseRemoved)
		})
	}
}

func TestRescuesTakeTurnsAcrossCrashes(t *testing.T) {
	inWorld(t, 5, func(w *world) {
		w.strand("nifi-2", "nifi-3", "nifi-4")
		for status, end := (scale.Status{}), time.Now().Add(10*time.Minute); !status.Done(); time.Sleep(time.Second) {
			if status, _ = w.scaler(rescuing).Step(w.Context(), instances(0, 1)); time.Now().After(end) {
				t.Fatalf("still %v", status)
			}
		}
		w.expectRescued(2700)
		expect(w, "calls", w.Calls(), "start nifi-2", "stop nifi-2 empty", "start nifi-3", "stop nifi-3 empty", "start nifi-4", "stop nifi-4 empty")
	})
}

func TestRescueOfADeletedConnectionIsBlocked(t *testing.T) {
	inWorld(t, 4, func(w *world) {
		queue, err := w.cluster.AddQueue("orders", nifitest.QueueConfig{})
		w.must(err)
		queue.Enqueue(w.cluster.Node("nifi-2"), 900)
		w.kill("nifi-2", scale.Stopped)
		w.strand("nifi-3")
		w.run(w.scaler(scale.Options{}), instances(0, 1))
		w.must(queue.Delete())

		s := w.scaler(rescuing)
		status := w.run(s, instances(0, 1))
		if w.expectStranded(status, "nifi-2 blocked flowRefused"); !strings.Contains(status.String(), queue.ID()) {
			t.Errorf("status = %s, want it to name connection %s", status, queue.ID())
		}
		w.expectStranded(w.stepFor(24*time.Hour, s, instances(0, 1)), "nifi-2 blocked flowRefused")
		expect(w, "calls", slices.DeleteFunc(w.Calls(), func(call string) bool { return strings.HasPrefix(call, "admit") }),
			"start nifi-2", "stop nifi-2", "start nifi-3", "stop nifi-3 empty")
		if w.expectRescued(900); w.cluster.Ledger().Held["nifi-2"] != 900 {
			t.Errorf("ledger = %+v, want the volume kept", w.cluster.Ledger())
		}
	})
}

func TestNiFi1RescuesOnlyMembersAndKeepsTheirVolumes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, nifitest.Config{Version: "1.28.1", Nodes: nifitest.Names(4)})
		w.strand("nifi-2")
		w.run(w.scaler(scale.Options{}), instances(0, 1, 3))
		w.strand("nifi-3")
		w.expectStranded(w.run(w.scaler(rescuing), instances(0, 1)), "nifi-2 blocked mayOrphan", "nifi-3 blocked mayOrphan")
		if w.expectRescued(900); slices.Contains(w.Calls(), "start nifi-2") {
			t.Errorf("calls = %q, want nifi-2 left alone", w.Calls())
		}
	})
}

func TestNiFi1KeepsTheVolumeOfARescueThatNobodyRemembers(t *testing.T) {
	for name, scalers := range map[string]func(w *world) (next func() *scale.Scaler){
		"a new scaler for each step": func(w *world) func() *scale.Scaler {
			return func() *scale.Scaler { return w.scaler(rescuing) }
		},
		"a start that only seemed to fail": func(w *world) func() *scale.Scaler {
			s := w.scalerOn(overridden{Provider: w.Provider, start: func(ctx context.Context, r scale.StartRequest) error {
				return errors.Join(w.Start(ctx, r), errors.New("timed out"))
			}}, rescuing)
			_, _ = s.Step(w.Context(), instances(0, 1, 2))
			return func() *scale.Scaler { return s }
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				w := newWorld(t, nifitest.Config{Version: "1.28.1", Nodes: nifitest.Names(3)})
				next := scalers(w)
				w.strand("nifi-2")
				var status scale.Status
				for end := time.Now().Add(10 * time.Minute); !status.Done() && time.Now().Before(end); time.Sleep(time.Second) {
					status, _ = next().Step(w.Context(), instances(0, 1))
				}
				w.expectRescued(900)
				w.expectStranded(status, "nifi-2 blocked mayOrphan")
				expect(w, "calls", w.Calls(), "start nifi-2", "stop nifi-2")
			})
		})
	}
}

func TestNiFi1ReleasesTheVolumeOfANodeThatWasWanted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, nifitest.Config{Version: "1.28.1", Nodes: nifitest.Names(3)})
		s := w.scaler(rescuing)
		w.run(s, instances(0, 1, 2))
		w.expectStranded(w.run(s, instances(0, 1)))
		expect(w, "calls", w.Calls(), "stop nifi-2 empty")
	})
}

func TestRescueRefuses(t *testing.T) {
	for name, tt := range map[string]struct {
		change func(*scale.Instance)
		want   string
	}{
		"without the flow":    {func(i *scale.Instance) { i.HasFlow = false }, "nifi-2 blocked noFlow"},
		"beside its copy":     {func(i *scale.Instance) { i.Volume = "shared" }, "nifi-2 blocked volumeInUse"},
		"at another's socket": {func(i *scale.Instance) { i.Address = "NIFI-1:8443" }, "nifi-2 blocked volumeInUse"},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, 3, func(w *world) {
				w.strand("nifi-2")
				w.Edit("nifi-1", func(i *scale.Instance) { i.Volume = "shared" })
				w.Edit("nifi-2", tt.change)
				w.expectStranded(w.run(w.scaler(rescuing), instances(0, 1)), tt.want)
				expect(w, "calls", w.Calls())
			})
		})
	}
}

func TestRescueWaitsForACluster(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		w.strand("nifi-2")
		for _, name := range []string{"nifi-0", "nifi-1"} {
			w.configure(name, func(c *nifitest.NodeConfig) { c.JoinDelay = 10 * time.Minute })
			w.kill(name, scale.Stopped)
		}
		s := w.scaler(rescuing)
		w.expectStranded(w.stepFor(9*time.Minute, s, instances(0, 1)), "nifi-2 stranded")
		expect(w, "calls", w.Calls(), "start nifi-0", "start nifi-1")
		w.run(s, instances(0, 1))
		w.expectRescued(900)
	})
}

func TestRescueIsCalledOffWhenTheClusterDies(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		w.strand("nifi-2")
		w.configure("nifi-2", func(c *nifitest.NodeConfig) { c.JoinDelay = 3 * time.Minute })
		s := w.scaler(rescuing)
		w.expectNode(w.stepFor(time.Minute, s, instances(0, 1)), "nifi-2", scale.PhaseJoining, "")
		for _, name := range []string{"nifi-0", "nifi-1"} {
			w.configure(name, func(c *nifitest.NodeConfig) { c.JoinDelay = 10 * time.Minute })
			w.kill(name, scale.Stopped)
		}
		if w.stepFor(5*time.Minute, s, instances(0, 1)); w.cluster.Node("nifi-2").Status().Running {
			t.Error("the stranded node runs, and elects its old flow")
		}
		w.run(s, instances(0, 1))
		w.expectRescued(900)
	})
}

func TestRescueKeepsTheMembershipWhileItWaits(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		w.strand("nifi-2")
		refusing := overridden{Provider: w.Provider, start: func(context.Context, scale.StartRequest) error { return errors.New("no machine") }}
		w.expectStranded(w.stepFor(time.Hour, w.scalerOn(refusing, rescuing), instances(0, 1)), "nifi-2 blocked requestFailed")
		if w.state("nifi-2") != nifi.Disconnected {
			t.Errorf("nifi-2 is listed as %q, want it kept, which protects its connections", w.state("nifi-2"))
		}
	})
}

func TestARescueThatNeverJoinsIsTriedRarely(t *testing.T) {
	inWorld(t, 4, func(w *world) {
		w.strand("nifi-2", "nifi-3")
		w.configure("nifi-2", func(c *nifitest.NodeConfig) { c.JoinDelay = 1000 * time.Hour })
		w.stepFor(6*time.Hour, w.scaler(rescuing), instances(0, 1))
		w.expectRescued(900)
		starts := len(slices.DeleteFunc(w.Calls(), func(call string) bool { return call != "start nifi-2" }))
		if starts < 3 || starts > 12 || slices.Contains(w.Calls(), "stop nifi-2 empty") {
			t.Errorf("calls = %v, want nifi-2 started a few times, and its volume kept", w.Calls())
		}
	})
}
