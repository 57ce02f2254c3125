package drain

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

func TestSharedAddressIsRefusedBeforeTheDisconnect(t *testing.T) {
	simulate(t, nifitest.Config{Nodes: nifitest.Names(4)}, func(w *world) {
		live := w.target("nifi-1")
		stale := Target{ID: w.Node("nifi-1").AddStaleEntry(), Address: live.Address}
		if _, err := w.Resolve(w.Context(), "nifi-1"); !errors.Is(err, nifi.ErrAmbiguous) || !strings.Contains(err.Error(), stale.ID) {
			t.Errorf("Resolve() = %v, want both ids", err)
		}
		if status := w.run(Request{Target: live, Abandon: true}, time.Minute, "blocked sharedAddress"); !strings.Contains(status.Message, stale.ID) {
			t.Errorf("status = %v, want it to name the other member", status)
		}
		w.run(Request{Target: stale}, time.Minute, "blocked sharedAddress")
		w.wantWrites()

		_, _ = w.RunAll(w.within(time.Minute), w.requests("nifi-1", "nifi-2")...) // the first stays blocked
		w.wantGone("nifi-2")

		w.run(Request{Target: stale, Abandon: true}, time.Minute, "abandoned sharedAddress delete")
		w.drain("nifi-1")
	})
}

// Every node's URL leads to one that is out and empty, as a forwarded port may.
func TestOneNodesZeroIsNotAnothers(t *testing.T) {
	simulate(t, nifitest.Config{}, func(w *world) {
		w.stepUntil("nifi-2", nifi.Offloaded)
		w.run(Request{Target: w.target("nifi-1"), Hold: true}, time.Minute, "held")
		w.must(w.client.DeleteNode(w.Context(), w.target("nifi-1").ID))
		var err error
		w.client, err = w.Client(nifi.WithNodeURL(func(string) string { return w.Node("nifi-2").Status().URL }))
		w.must(err)
		w.restartCaller(Options{})
		target := w.target("nifi-1")
		w.run(Request{Target: target}, time.Minute, "notMember")
		if backlog, err := w.client.Backlog(w.Context(), nifi.Node{ID: target.ID, Address: target.Address}); !errors.Is(err, nifi.ErrAmbiguous) {
			t.Errorf("Backlog() = %+v, %v", backlog, err)
		}
	})
}
