package drain

import (
	"errors"
	"testing"
	"time"

	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

// A hook on the node knows only the node's own URL.
func TestNodeThatIsOutAnswersForItself(t *testing.T) {
	for name, tt := range map[string]struct {
		leave func(w *world)
		want  string
	}{
		"drained":      {func(w *world) { w.drain("nifi-2") }, "drained"},
		"offloaded":    {func(w *world) { w.stepUntil("nifi-2", nifi.Offloaded) }, "drained"},
		"disconnected": {func(w *world) { w.run(Request{Target: w.target("nifi-2"), Hold: true}, time.Minute, "held") }, "notMember"},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, nifitest.Config{}, func(w *world) {
				tt.leave(w)
				transport, err := w.HTTPClient(nifitest.Admin)
				w.must(err)
				w.client, err = nifi.NewClient([]string{w.Node("nifi-2").Status().URL}, nifi.WithHTTPClient(transport))
				w.must(err)
				w.restartCaller(Options{})
				target, err := w.Resolve(w.Context(), "nifi-2")
				w.must(err)
				w.run(Request{Target: target}, time.Minute, tt.want)

				if _, err := w.Resolve(w.Context(), "nifi-1"); !errors.Is(err, nifi.ErrNotConnected) {
					t.Errorf("Resolve() of another node = %v", err)
				}
				w.run(Request{Target: w.target("nifi-1")}, time.Minute, "blocked requestFailed")
			})
		})
	}
}
