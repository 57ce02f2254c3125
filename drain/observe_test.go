package drain

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

func TestFalseZeroIsNoEvidence(t *testing.T) {
	simulate(t, nifitest.Config{Nodes: nifitest.Names(2)}, func(w *world) {
		w.Node("nifi-0").Enqueue(-1000) // so that the others' total is zero
		w.Node("nifi-1").Configure(protocolBlocked(true))
		w.run(Request{Target: w.target("nifi-1")}, time.Minute, "blocked stalled")
		w.wantWrites("nifi-1 DISCONNECTING")

		w.must(w.client.DeleteNode(w.Context(), w.target("nifi-1").ID))
		w.run(Request{Target: w.target("nifi-1")}, time.Minute, "notMember")
	})
}

// A node that is listed as disconnected, and still or again takes part in the
// cluster, gives a true count of its own that proves nothing.
func TestOnlyADetachedNodeIsCounted(t *testing.T) {
	for backlog, want := range map[nifi.Backlog]reply{
		{Known: true, Detached: true}: counted,
		{Known: true}:                 notReady,
		{}:                            notReady,
	} {
		if got := classify(backlog, nil); got != want {
			t.Errorf("classify(%+v) = %d, want %d", backlog, got, want)
		}
	}
}

// The node rejoins after the list was read, and then answers as a member.
func TestNodeThatRejoinsUnseenIsNotCalledEmpty(t *testing.T) {
	simulate(t, nifitest.Config{}, func(w *world) {
		w.stepUntil("nifi-2", nifi.Offloaded)
		var rejoined bool
		w.Intercept(func(r nifitest.Request) nifitest.Fault {
			if r.Node != "nifi-2" || rejoined {
				return nifitest.Fault{}
			}
			rejoined = true
			return nifitest.Fault{Do: func() {
				_, err := w.client.ConnectNode(w.Context(), w.target("nifi-2").ID)
				w.must(err)
				time.Sleep(3 * time.Second)
			}}
		})
		statuses, err := w.StepAll(w.Context(), Request{Target: w.target("nifi-2"), KeepMembership: true})
		w.wantState("nifi-2", nifi.Connected)
		if err != nil || !strings.Contains(statuses[0].Message, "gives no count of its own") {
			t.Errorf("StepAll() = %v, %v", statuses, err)
		}
	})
}

func TestEndlessOffloadIsBlockedAndResumes(t *testing.T) {
	simulate(t, nifitest.Config{}, func(w *world) {
		w.Node("nifi-2").Configure(offloadBlocked(true))
		w.run(Request{Target: w.target("nifi-2")}, 10*time.Minute, "blocked stalled")
		w.wantWrites("nifi-2 DISCONNECTING", "nifi-2 OFFLOADING")
		w.wantEvents("disconnecting disconnect", "offloading offload", "blocked stalled")

		w.Node("nifi-2").Configure(offloadBlocked(false))
		w.restartCaller(Options{})
		w.drain("nifi-2")
	})
}

func TestFailingOffloadsAreBounded(t *testing.T) {
	simulate(t, nifitest.Config{}, func(w *world) {
		w.run(Request{Target: w.target("nifi-2"), Hold: true}, time.Minute, "held")
		w.Node("nifi-2").Configure(protocolBlocked(true))
		w.run(Request{Target: w.target("nifi-2")}, 10*time.Minute, "blocked offloadFailed")
		if writes := w.writes(); len(writes) != 1+5 { // three at once, then after one and two minutes
			t.Errorf("writes = %q", writes)
		}
		w.Node("nifi-2").Configure(protocolBlocked(false))
		w.drain("nifi-2")
	})
}

func TestDeadNodeIsBlockedUntilItReturns(t *testing.T) {
	for name, tt := range map[string]struct {
		die    func(w *world)
		writes []string
	}{
		"just killed":        {func(w *world) { w.Node("nifi-2").Kill() }, []string{"nifi-2 DISCONNECTING", "nifi-2 OFFLOADING"}},
		"killed long ago":    {func(w *world) { w.Node("nifi-2").Kill(); time.Sleep(time.Minute) }, nil},
		"shut down":          {func(w *world) { w.Node("nifi-2").Stop(); time.Sleep(time.Second) }, nil},
		"killed mid-offload": {func(w *world) { w.stepUntil("nifi-2", nifi.Offloading); w.Node("nifi-2").Kill() }, nil},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, nifitest.Config{}, func(w *world) {
				tt.die(w)
				w.ClearRequests()
				w.run(Request{Target: w.target("nifi-2")}, 5*time.Minute, "blocked unreachable")
				w.wantWrites(tt.writes...)

				w.must(w.Node("nifi-2").Start())
				w.drain("nifi-2")
			})
		})
	}
}

func TestNodeThatWeCannotReachIsDrainedOnNiFisWord(t *testing.T) {
	simulate(t, nifitest.Config{}, func(w *world) {
		w.Node("nifi-2").Configure(apiBlocked)
		w.drain("nifi-2")
	})
}

func TestConnectorDataBlocks(t *testing.T) {
	simulate(t, nifitest.Config{Version: "2.9.0"}, func(w *world) {
		w.Node("nifi-2").Enqueue(-1000) // the offload then ends at once
		w.must(w.Node("nifi-2").EnqueueConnector("orders", 1_000_000))
		w.run(Request{Target: w.target("nifi-2")}, time.Minute, "blocked dataRemains")
		w.Node("nifi-2").Kill()
		w.run(Request{Target: w.target("nifi-2")}, time.Minute, "blocked unreachable")
		w.wantState("nifi-2", nifi.Offloaded)
	})
}

func TestUnlistedNodeThatIsNotEmptyIsNoSuccess(t *testing.T) {
	simulate(t, nifitest.Config{}, func(w *world) {
		target := w.target("nifi-2")
		w.run(Request{Target: target, Hold: true}, time.Minute, "held")
		w.must(w.client.DeleteNode(w.Context(), target.ID))
		if status := w.run(Request{Target: target}, time.Second, "notMember"); status.Progress.Left.FlowFiles != 1000 {
			t.Errorf("left = %+v", status.Progress.Left)
		}
	})
}

func TestOurOwnTimeoutIsNotSilence(t *testing.T) {
	simulate(t, nifitest.Config{}, func(w *world) {
		w.stepUntil("nifi-1", nifi.Offloaded)
		w.must(w.client.DeleteNode(w.Context(), w.target("nifi-1").ID))
		w.Intercept(func(r nifitest.Request) nifitest.Fault {
			if r.Node == "nifi-1" {
				return nifitest.Fault{Delay: 2 * time.Second}
			}
			return nifitest.Fault{}
		})
		if status, err := w.Step(w.within(time.Second), w.target("nifi-1")); !errors.Is(err, context.DeadlineExceeded) || status.Done() {
			t.Errorf("Step() = %v, %v", status, err)
		}
	})
}

func TestNodeThatRefusesUsIsStillOffloaded(t *testing.T) {
	simulate(t, nifitest.Config{}, func(w *world) {
		w.answer(http.StatusForbidden, "", func(r nifitest.Request) bool { return r.Node == "nifi-2" })
		w.run(Request{Target: w.target("nifi-2"), Abandon: true}, time.Minute, "drained delete")
		w.wantGone("nifi-2")
	})
}

func TestUnreadableConnectorsAreNotNone(t *testing.T) {
	simulate(t, nifitest.Config{Version: "2.11.0"}, func(w *world) {
		w.Node("nifi-2").Configure(apiBlocked)
		w.answer(http.StatusInternalServerError, "", func(r nifitest.Request) bool { return r.Path == "/flow/connectors" })
		w.stepUntil("nifi-2", nifi.Offloading)
		time.Sleep(time.Minute)
		w.run(Request{Target: w.target("nifi-2")}, 5*time.Minute, "blocked requestFailed")
		w.wantState("nifi-2", nifi.Offloaded)
		if status, err := w.Cancel(w.Context(), w.target("nifi-2")); err != nil || status.Action != ActionConnect {
			t.Errorf("Cancel() = %v, %v, though it needs no connectors", status, err)
		}
	})
}
