package scale_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/scale"
)

func TestOnlyTheUnwantedGhostIsReapedAfterTheGrace(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		w.disconnect("nifi-1")
		w.disconnect("nifi-2")
		w.vanish("nifi-2")
		s := w.scaler(scale.Options{})

		w.expectNode(w.stepFor(5*time.Minute-time.Second, s, instances(0, 1)), "nifi-2:8443", scale.PhaseMissing, "")
		expect(w, "writes within the grace", w.writes())
		status := w.stepFor(time.Minute, s, instances(0, 1))
		expect(w, "writes", w.writes(), "DELETE")
		if len(status.Nodes) != 2 || w.state("nifi-1") != nifi.Disconnected || w.state("nifi-2") != "" {
			w.Errorf("status %q, nodes %+v, want only nifi-2 gone", status, w.cluster.Nodes())
		}
	})
}

func TestThousandSweepsOverAVanishedNodeGiveOneEvent(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		w.vanish("nifi-2")
		s := w.scaler(scale.Options{})
		for range 1000 {
			_, err := s.Step(w.Context(), instances(0, 1))
			w.must(err)
			time.Sleep(time.Second)
		}
		if len(w.events) != 1 || w.events[0].Phase != scale.PhaseReaped || !strings.Contains(w.events[0].Message, "data may remain") {
			w.Errorf("events = %v, want one that says that data may remain", w.events)
		}
		expect(w, "writes", w.writes(), "DELETE")
	})
}

func TestStepReapsAtMostThreeGhosts(t *testing.T) {
	inWorld(t, 6, func(w *world) {
		for _, name := range names(instances(1, 2, 3, 4, 5)) {
			w.vanish(name)
		}
		time.Sleep(time.Minute)
		s := w.scaler(scale.Options{})
		for i, want := range []int{0, 3, 5} {
			_, err := s.Step(w.Context(), instances(0))
			if got := len(w.writes()); err != nil || got != want {
				w.Errorf("after step %d: %d deletions and %v, want %d", i, got, err, want)
			}
			time.Sleep(5 * time.Minute)
		}
	})
}

func TestDoubtfulListRemovesNothing(t *testing.T) {
	foreign := scale.Instance{Name: "other-0", Address: "other-0:8443"}
	for name, tt := range map[string]struct {
		listed []scale.Instance
		err    error
	}{
		"empty":           {},
		"failed":          {instances(0), errors.New("no answer")},
		"another cluster": {listed: []scale.Instance{foreign}},
		"wrong ports":     {listed: []scale.Instance{{Name: "nifi-0", Address: "nifi-0:80"}, {Name: "nifi-1", Address: "nifi-1:80"}}},
		"malformed":       {listed: []scale.Instance{instance(0), {Name: "nifi-1", Address: "nifi-1"}}},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, 3, func(w *world) {
				w.vanish("nifi-2")
				s := w.scalerOn(overridden{
					Provider: w.Provider,
					list:     func(context.Context) ([]scale.Instance, error) { return tt.listed, tt.err },
					stop: func(_ context.Context, r scale.StopRequest) error {
						w.Errorf("%s was stopped", r.Name)
						return nil
					},
				}, scale.Options{})
				if status := w.stepFor(20*time.Minute, s, instances(0)); status.Done() {
					w.Errorf("status %q is done", status)
				}
				expect(w, "writes", w.writes())
			})
		})
	}
}

func TestMembersOutsideTheScopeAreIgnored(t *testing.T) {
	inWorld(t, 4, func(w *world) {
		w.vanish("nifi-2")
		w.vanish("nifi-3")
		s := w.scaler(scale.Options{Scope: func(address string) bool { return address != "nifi-3:8443" }})
		status, err := s.Run(w.within(time.Hour), instances(0, 1))
		w.must(err)
		if len(status.Nodes) != 2 || w.state("nifi-2") != "" || w.state("nifi-3") != nifi.Disconnected {
			w.Errorf("status %q, nodes %+v, want only nifi-2 reaped", status, w.cluster.Nodes())
		}
	})
}

func TestUnmanagedMemberIsReportedAndGetsItsOwnGrace(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		w.Forget("nifi-2")
		s := w.scaler(scale.Options{})
		w.expectNode(w.stepFor(time.Hour, s, instances(0, 1)), "nifi-2:8443", scale.PhaseBlocked, scale.ReasonUnmanaged)
		w.cluster.Node("nifi-2").Stop()
		w.stepFor(4*time.Minute, s, instances(0, 1))
		expect(w, "writes", w.writes())
	})
}

func TestGhostThatAnswersIsDrainedFirst(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		w.cluster.Node("nifi-2").Enqueue(60)
		w.disconnect("nifi-2")
		w.Forget("nifi-2")
		_, err := w.scaler(scale.Options{GhostGrace: time.Second}).Run(w.within(time.Hour), instances(0, 1))
		w.must(err)
		expect(w, "writes", w.writes(), "OFFLOADING", "DELETE")
		expect(w, "events", w.phases("nifi-2:8443"), scale.PhaseReaped)
	})
}

func TestGhostKilledWhileOffloadingStaysGone(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		w.cluster.Node("nifi-2").Enqueue(100_000)
		s := w.scaler(scale.Options{GhostGrace: time.Second})
		w.stepUntil(s, instances(0, 1), nifi.Offloading)
		w.vanish("nifi-2")
		w.converge(s, instances(0, 1))
		time.Sleep(5 * time.Minute)
		if state := w.state("nifi-2"); state != "" {
			w.Errorf("nifi-2 is listed again, as %s", state)
		}
	})
}
