package drain

import (
	"errors"
	"net/http"
	"testing"
	"time"

	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

func TestAbandonedNodeStaysGone(t *testing.T) {
	orderOffload := func(w *world) {
		w.Node("nifi-2").Kill()
		w.stepUntil("nifi-2", nifi.Offloading)
	}
	for name, tt := range map[string]struct {
		prepare func(w *world)
		limit   time.Duration
		want    string
	}{
		"vanished":      {func(w *world) { w.Node("nifi-2").Kill() }, 10 * time.Second, "abandoned unreachable delete"},
		"order pending": {orderOffload, time.Minute, "abandoned unreachable delete"},
		"order overwritten": {func(w *world) {
			orderOffload(w)
			_, err := w.client.DisconnectNode(w.Context(), w.target("nifi-2").ID)
			w.must(err)
		}, time.Minute, "abandoned unreachable delete"},
		"order of an earlier coordinator": {func(w *world) {
			orderOffload(w)
			w.must(w.Node("nifi-1").Elect())
		}, 2 * time.Minute, "abandoned unreachable delete"},
		"killed mid-offload": {func(w *world) {
			w.Node("nifi-2").Configure(offloadRate(1))
			w.stepUntil("nifi-2", nifi.Offloading)
			time.Sleep(5 * time.Second)
			w.Node("nifi-2").Kill()
		}, 10 * time.Second, "abandoned unreachable delete"},
		"stalled": {func(w *world) { w.Node("nifi-2").Configure(offloadBlocked(true)) }, time.Minute, "abandoned stalled delete"},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, nifitest.Config{}, func(w *world) {
				tt.prepare(w)
				w.restartCaller(Options{})
				w.run(Request{Target: w.target("nifi-2"), Abandon: true}, tt.limit, tt.want)
				time.Sleep(5 * time.Minute)
				w.wantState("nifi-2", "")
			})
		})
	}
}

func TestAbandonDrainsAHealthyNode(t *testing.T) {
	simulate(t, nifitest.Config{}, func(w *world) {
		w.run(Request{Target: w.target("nifi-2"), Abandon: true}, time.Minute, "drained delete")
		w.wantGone("nifi-2")
	})
}

func TestRefusedWritesAreNoErrors(t *testing.T) {
	simulate(t, nifitest.Config{}, func(w *world) {
		remove := w.answer(http.StatusConflict, "Cannot disconnect node because it is the only node currently connected", isWrite)
		if status, err := w.Step(w.Context(), w.target("nifi-2")); err != nil || status.summary() != "blocked noSurvivor" {
			t.Errorf("Step() = %v, %v", status, err)
		}
		remove()

		w.stepUntil("nifi-2", nifi.Offloaded)
		remove = w.answer(http.StatusConflict, "Cannot remove Node because it is not disconnected or offloaded", isWrite)
		if err := w.Forget(w.Context(), w.target("nifi-2")); !errors.Is(err, ErrNotDrained) {
			t.Errorf("Forget() = %v", err)
		}
		remove()

		w.answer(http.StatusNotFound, "Cannot remove Node because it is not part of the cluster", isWrite)
		w.run(Request{Target: w.target("nifi-2")}, time.Second, "drained delete")
	})
}
