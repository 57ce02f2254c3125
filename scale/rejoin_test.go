package scale_test

import (
	"testing"
	"time"

	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
	"github.com/nifikit/nifikit/scale"
)

func TestNodeWantedAgainMidDrainComesBack(t *testing.T) {
	restart := []string{"stop nifi-2", "admit CN=nifi-2", "start nifi-2"}
	for state, calls := range map[nifi.NodeState][]string{nifi.Disconnected: nil, nifi.Offloading: nil, nifi.Offloaded: nil, "": restart} {
		for name, crashed := range map[string]bool{"same scaler": false, "new scaler": true} {
			t.Run(string(state)+" "+name, func(t *testing.T) {
				inWorld(t, 3, func(w *world) {
					w.cluster.Node("nifi-2").Enqueue(10_000)
					s := w.scaler(scale.Options{})
					w.stepUntil(s, instances(0, 1), state)
					if crashed {
						s = w.scaler(scale.Options{ReconnectAfter: time.Minute})
					}
					began := time.Now()
					w.converge(s, instances(0, 1, 2))
					if took := time.Since(began); !crashed && took > time.Minute {
						w.Errorf("it took %s, want no pause", took)
					}
					expect(w, "calls", w.Calls(), calls...)
				})
			})
		}
	}
}

func TestDisconnectedNodeIsReportedAndReconnectedOnRequest(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		w.Edit("nifi-1", func(i *scale.Instance) { i.Since = time.Now() }) // young, but not starting
		w.disconnect("nifi-1")
		s, wanted := w.scaler(scale.Options{}), instances(0, 1, 2)
		w.expectNode(w.stepFor(time.Hour, s, wanted), "nifi-1", scale.PhaseBlocked, scale.ReasonDisconnected)
		expect(w, "events", w.phases("nifi-1"), scale.PhaseBlocked)

		s = w.scaler(scale.Options{ReconnectAfter: time.Minute})
		w.stepFor(55*time.Second, s, wanted)
		expect(w, "writes", w.writes())
		w.converge(s, wanted)
		expect(w, "writes", w.writes(), "CONNECTING")
	})
}

func TestReconnectingSkipsNodesThatAreBeingDrained(t *testing.T) {
	inWorld(t, 4, func(w *world) {
		w.cluster.Node("nifi-1").Enqueue(100)
		w.configure("nifi-1", func(c *nifitest.NodeConfig) { c.OffloadBlocked = true })
		w.Edit("nifi-3", func(i *scale.Instance) { i.State = scale.Stopping })
		for _, name := range []string{"nifi-1", "nifi-2", "nifi-3"} {
			w.disconnect(name)
		}
		for _, name := range []string{"nifi-1", "nifi-2"} {
			_, err := w.client.OffloadNode(w.Context(), w.id(name))
			w.must(err)
		}
		w.cluster.ClearRequests()

		s, wanted := w.scaler(scale.Options{ReconnectAfter: time.Second}), instances(0, 1, 2, 3)
		w.stepFor(14*time.Minute, s, wanted)
		expect(w, "writes", w.writes())

		// Only the drain that has ended and was never finished counts as given up.
		w.stepFor(time.Hour, s, wanted)
		expect(w, "states", []nifi.NodeState{w.state("nifi-1"), w.state("nifi-2"), w.state("nifi-3")},
			nifi.Offloading, nifi.Connected, nifi.Disconnected)
	})
}

func TestNodeThatMissedAWriteIsRestarted(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		s := w.scaler(scale.Options{})
		w.stepUntil(s, instances(0, 1), nifi.Disconnected)
		time.Sleep(3 * time.Second)
		_, err := w.client.CreateUser(w.Context(), "alice") // a drain does not hold this up
		w.must(err)
		w.converge(s, instances(0, 1, 2))
		expect(w, "calls", w.Calls(), "stop nifi-2", "start nifi-2")
	})
}

func TestSilentWantedNodeIsLeftToItsPlatform(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		w.kill("nifi-2", scale.Running)
		status := w.stepFor(time.Hour, w.scaler(scale.Options{ReconnectAfter: time.Minute}), instances(0, 1, 2))
		w.expectNode(status, "nifi-2", scale.PhaseBlocked, scale.ReasonDisconnected)
		expect(w, "calls", w.Calls())
		expect(w, "events", w.phases("nifi-2"), scale.PhaseBlocked)
	})
}

func TestNodeThatOutlivesItsClusterFormsANewOne(t *testing.T) {
	inWorld(t, 2, func(w *world) {
		w.disconnect("nifi-1")
		w.kill("nifi-0", scale.Stopped)
		s := w.scaler(scale.Options{ReconnectAfter: time.Minute})
		w.expectNode(w.stepFor(14*time.Minute, s, instances(1)), "nifi-1", scale.PhaseUnknown, "")
		expect(w, "calls while a drain may be under way", w.Calls())
		w.converge(s, instances(1))
		expect(w, "calls", w.Calls(), "stop nifi-1", "start nifi-1")
	})
}
