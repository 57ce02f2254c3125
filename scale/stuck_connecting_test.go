package scale_test

import (
	"context"
	"net/http"
	"testing"
	"time"

	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
	"github.com/nifikit/nifikit/scale"
)

func TestNodeThatDiedWhileConnectingStopsBlockingTenantWrites(t *testing.T) {
	for name, tt := range map[string]struct {
		state    scale.State
		wanted   []scale.Instance
		patience time.Duration
	}{
		"a ghost":             {scale.Stopped, instances(0, 1), time.Minute},
		"wanted, and crashed": {scale.Running, instances(0, 1, 2), 15 * time.Minute},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, 2, func(w *world) {
				s := w.scaler(scale.Options{GhostGrace: time.Hour})
				w.stepUntil(s, instances(0, 1, 2), nifi.Connecting)
				w.kill("nifi-2", tt.state)

				w.stepFor(tt.patience-5*time.Second, s, tt.wanted)
				expect(w, "writes", w.writes())
				w.stepFor(20*time.Second, s, tt.wanted)
				expect(w, "writes", w.writes(), "DISCONNECTING")
				ctx, cancel := context.WithTimeout(w.Context(), time.Second)
				defer cancel()
				_, err := w.client.CreateUser(ctx, "alice")
				w.must(err)
			})
		})
	}
}

func TestLostOrderToReconnectIsMended(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		s := w.scaler(scale.Options{})
		w.stepUntil(s, instances(0, 1), nifi.Disconnected)
		time.Sleep(3 * time.Second)
		w.cluster.Intercept(func(r nifitest.Request) nifitest.Fault {
			if r.Method != http.MethodPut || len(w.Calls()) > 0 {
				return nifitest.Fault{}
			}
			return nifitest.Fault{After: true, Do: func() { w.kill("nifi-0", scale.Failed) }} // the coordinator
		})
		w.converge(s, instances(0, 1, 2))
		expect(w, "writes", w.writes()[:3], "DISCONNECTING", "CONNECTING", "DISCONNECTING")
	})
}
