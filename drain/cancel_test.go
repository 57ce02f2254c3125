package drain

import (
	"testing"
	"time"

	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

func TestNextStepBack(t *testing.T) {
	asked := func(s *situation) { s.reconnects = true }
	joined := func(s *situation) { s.history.joined = true }
	decisionTable{
		"connected":          {given(nifi.Connected), "canceled"},
		"connecting":         {given(nifi.Connecting, asked), "reconnecting"},
		"not told":           {given(nifi.Disconnected, notTold), "reconnecting"},
		"disconnected":       {given(nifi.Disconnected, holds(9)), "reconnecting connect"},
		"out of our reach":   {given(nifi.Disconnected, isSilent), "reconnecting connect"},
		"dead":               {given(nifi.Disconnected, isSilent, died), "restartNeeded"},
		"refused":            {given(nifi.Disconnected, holds(9), asked), "restartNeeded"},
		"left again since":   {given(nifi.Disconnected, holds(9), asked, joined), "reconnecting connect"},
		"order pending":      {given(nifi.Disconnected, holds(9), orderSent), "reconnecting"},
		"offloading":         {given(nifi.Offloading, holds(9)), "reconnecting"},
		"offload stuck":      {given(nifi.Offloading, holds(9), orderArrived, quietFor(time.Minute)), "blocked stalled"},
		"order lost":         {given(nifi.Offloading, holds(9), quietFor(time.Minute)), "reconnecting connect"},
		"killed mid-offload": {given(nifi.Offloading, isSilent, orderArrived, quietFor(time.Minute)), "restartNeeded"},
		"report lost":        {given(nifi.Offloading, holds(0), quietFor(5*time.Second)), "reconnecting connect"},
		"report on its way":  {given(nifi.Offloading, holds(0)), "reconnecting"},
		"report came late":   {given(nifi.Offloaded, holds(0), asked), "reconnecting connect"},
		"offloaded":          {given(nifi.Offloaded, holds(0)), "reconnecting connect"},
		"deleted":            {given(""), "restartNeeded"},
		"replaced":           {given("", replaced), "replaced"},
	}.check(t, nextStepBack)
}

func (w *world) cancel(name string, want Phase) {
	w.Helper()
	ctx := w.within(5 * time.Minute)
	for {
		status, err := w.Cancel(ctx, w.target(name))
		w.must(err)
		if status.Done() {
			if status.Phase != want || status.SafeToStop() {
				w.Errorf("Cancel() = %v, want %s", status, want)
			}
			return
		}
		time.Sleep(status.RetryAfter)
	}
}

func TestCancelFromEveryState(t *testing.T) {
	for _, state := range []nifi.NodeState{nifi.Connected, nifi.Disconnected, nifi.Offloading, nifi.Offloaded} {
		t.Run(string(state), func(t *testing.T) {
			simulate(t, nifitest.Config{}, func(w *world) {
				w.stepUntil("nifi-2", state)
				w.cancel("nifi-2", PhaseCanceled)
				time.Sleep(2 * time.Minute)
				w.wantState("nifi-2", nifi.Connected)
				w.drain("nifi-2")
			})
		})
	}
}

func TestCancelSaysWhenOnlyARestartHelps(t *testing.T) {
	for name, prepare := range map[string]func(w *world){
		"deleted": func(w *world) { w.drain("nifi-2") },
		"dead": func(w *world) {
			w.stepUntil("nifi-2", nifi.Offloaded)
			w.Node("nifi-2").Kill()
		},
		"missed a new user": func(w *world) {
			w.stepUntil("nifi-2", nifi.Offloaded)
			_, err := w.client.CreateUser(w.Context(), "alice")
			w.must(err)
		},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, nifitest.Config{}, func(w *world) {
				prepare(w)
				w.cancel("nifi-2", PhaseRestartNeeded)
				w.ClearRequests()
				w.cancel("nifi-2", PhaseRestartNeeded)
				w.wantWrites()
			})
		})
	}
}
