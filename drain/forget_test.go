package drain

import (
	"errors"
	"testing"
	"time"

	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

func TestObjectionToForgetting(t *testing.T) {
	for name, tt := range map[string]struct {
		situation situation
		objects   bool
	}{
		"offloaded":             {given(nifi.Offloaded, holds(0)), false},
		"killed":                {given(nifi.Offloaded, isSilent), false},
		"stopped":               {given(nifi.Disconnected, isSilent, died), false},
		"disconnected and idle": {given(nifi.Disconnected, holds(0)), false},
		"still ingesting":       {given(nifi.Disconnected, holds(0), runs), true},
		"holds data":            {given(nifi.Offloaded, holds(1)), true},
		"starting":              {given(nifi.Disconnected, notTold), true},
		"order pending":         {given(nifi.Disconnected, isSilent, orderSent), true},
		"offloading":            {given(nifi.Offloading, holds(0)), true},
		"connected":             {given(nifi.Connected), true},
	} {
		if got := tt.situation.objectionToForgetting(); (got != "") != tt.objects {
			t.Errorf("%s: objection = %q", name, got)
		}
	}
}

func TestKeepMembershipUntilForget(t *testing.T) {
	for name, stop := range map[string]func(*nifitest.Node){
		"running": func(*nifitest.Node) {},
		"stopped": (*nifitest.Node).Stop,
		"killed":  (*nifitest.Node).Kill,
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, nifitest.Config{}, func(w *world) {
				target := w.target("nifi-2")
				if status := w.run(Request{Target: target, KeepMembership: true}, time.Minute, "drained"); status.Member != nifi.Offloaded {
					t.Errorf("member = %q", status.Member)
				}
				w.wantState("nifi-2", nifi.Offloaded)
				stop(w.Node("nifi-2"))
				w.restartCaller(Options{})
				w.must(w.Forget(w.Context(), target))
				w.must(w.Forget(w.Context(), target))
				w.wantWrites("nifi-2 DISCONNECTING", "nifi-2 OFFLOADING", "nifi-2 DELETE")
			})
		})
	}
}

func TestForgetRefusesANodeThatRestarted(t *testing.T) {
	simulate(t, nifitest.Config{}, func(w *world) {
		w.stepUntil("nifi-2", nifi.Offloaded)
		w.Node("nifi-2").Stop()
		w.must(w.Node("nifi-2").Start())
		for range 20 { // while it starts, joins and is connected
			if err := w.Forget(w.Context(), w.target("nifi-2")); !errors.Is(err, ErrNotDrained) {
				t.Fatalf("Forget() = %v", err)
			}
			time.Sleep(500 * time.Millisecond)
		}
		w.wantState("nifi-2", nifi.Connected)
	})
}
