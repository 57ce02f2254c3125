package notice_test

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nifikit/nifikit/drain/notice"
	"github.com/nifikit/nifikit/internal/test/fakeaws"
	"github.com/nifikit/nifikit/nifi"
)

// wantAllLeft checks that an event names nifi-1, with all its data still on it.
func (w *world) wantAllLeft(e notice.Event) {
	w.Helper()
	const node = "nifi-1"
	if len(e.Nodes) != 1 || e.Nodes[0].Progress.Left == nil {
		w.Fatalf("the event does not say what is left on one node: %+v", e)
	}
	w.want("machine", e.Machine, "i-"+node)
	w.want("node", e.Nodes[0].Target.ID, w.cluster.Node(node).Status().ID)
	w.want("FlowFiles left", e.Nodes[0].Progress.Left.FlowFiles, int64(perNode))
}

func TestSpotDeadlineBeatsALongerHook(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		w.blockOffload("nifi-1", true)
		w.start(notice.Options{})
		arrival := time.Now()
		w.scaleIn("nifi-1")
		w.queue.Send(fakeaws.Spot("i-nifi-1", arrival.Add(-80*time.Second)), fakeaws.Spot("i-nifi-1", arrival))
		w.pass(time.Minute)
		overdue := w.only(notice.EventOverdue)
		w.want("budget", overdue.Time.Sub(arrival), 40*time.Second)
		w.wantAllLeft(overdue)
		w.want("hook result while the machine lives", w.hook("nifi-1").Result, "")

		w.cluster.Node("nifi-1").Kill()
		w.untilAcknowledged(time.Minute)
		w.queue.Send(fakeaws.StateChange("i-nifi-1", "shutting-down", time.Now()), fakeaws.StateChange("i-nifi-1", "terminated", time.Now()))
		w.untilAcknowledged(10 * time.Second)
		w.wantOutcomes(notice.OutcomeUndrained)
		w.wantAllLeft(w.only(notice.EventFinished))
		w.wantWrites("nifi-1", "DISCONNECTING", "OFFLOADING")
		w.want("hook result", w.hook("nifi-1").Result, "ABANDON")
	})
}

func TestOverdueDrainGoesOnByDefault(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		w.slow("nifi-1", 5*time.Minute)
		w.start(notice.Options{Timeout: time.Minute})
		w.scaleIn("nifi-1")
		w.untilAcknowledged(6 * time.Minute)
		w.only(notice.EventOverdue)
		w.wantDrained("nifi-1")
		w.want("hook result", w.hook("nifi-1").Result, "CONTINUE")
	})
}

func TestReleaseOverdueKeepsTheMembership(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		w.blockOffload("nifi-1", true)
		w.start(notice.Options{Timeout: 2 * time.Minute, ReleaseOverdue: true})
		w.scaleIn("nifi-1")
		w.pass(119 * time.Second)
		w.want("hook result before the timeout", w.hook("nifi-1").Result, "")
		w.untilAcknowledged(3 * time.Second)
		w.queue.Send(fakeaws.StateChange("i-nifi-1", "shutting-down", time.Now()))
		w.untilAcknowledged(3 * time.Second)
		w.wantOutcomes(notice.OutcomeUndrained)
		w.wantAllLeft(w.only(notice.EventFinished))
		w.wantWrites("nifi-1", "DISCONNECTING", "OFFLOADING")
		w.want("hook result", w.hook("nifi-1").Result, "ABANDON")
	})
}

func TestDeadlineIsReportedWhileNiFiIsDown(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		w.outage()
		w.start(notice.Options{})
		w.queue.Send(fakeaws.Spot("i-nifi-1", time.Now()))
		w.pass(121 * time.Second)
		w.only(notice.EventNoticed)
		w.want("machine", w.only(notice.EventOverdue).Machine, "i-nifi-1")
	})
}

func TestVanishedMachineSkipsTheOffload(t *testing.T) {
	for name, vanish := range map[string]func(*world){
		"by notice": func(w *world) {
			w.start(notice.Options{})
			w.queue.Send(fakeaws.StateChange("i-nifi-1", "terminated", time.Now()))
		},
		"by the locator": func(w *world) {
			w.locate = func(context.Context, string) (notice.Machine, error) {
				return notice.Machine{Names: []string{"nifi-1"}, Gone: true}, nil
			}
			w.start(notice.Options{})
			w.scaleIn("nifi-1")
		},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, 3, func(w *world) {
				w.cluster.Node("nifi-1").Kill()
				vanish(w)
				w.untilAcknowledged(10 * time.Second)
				w.pass(time.Minute)
				w.scaleIn("nifi-1") // a group notices a dead instance late
				w.untilAcknowledged(10 * time.Second)
				w.wantOutcomes(notice.OutcomeUndrained)
				w.wantAllLeft(w.only(notice.EventFinished))
				w.wantWrites("nifi-1")
				w.want("hook result", w.hook("nifi-1").Result, "ABANDON")
			})
		})
	}
}

func TestMachineThatDiesUndrainedTwiceIsReportedTwice(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		w.start(notice.Options{})
		for range 2 {
			w.cluster.Node("nifi-1").Kill()
			w.queue.Send(fakeaws.StateChange("i-nifi-1", "stopped", time.Now()))
			w.pass(time.Minute)
			w.must(w.cluster.Node("nifi-1").Start())
			w.pass(time.Minute)
		}
		w.wantOutcomes(notice.OutcomeUndrained, notice.OutcomeUndrained)
	})
}

func TestVanishedMachineWhoseNodeWasOffloadedIsDrained(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		w.start(notice.Options{})
		w.queue.Send(fakeaws.Spot("i-nifi-1", time.Now()))
		w.untilState(10*time.Second, "nifi-1", nifi.Offloading)
		w.stop()
		w.untilState(10*time.Second, "nifi-1", nifi.Offloaded)
		w.cluster.Node("nifi-1").Kill()
		w.queue.Send(fakeaws.StateChange("i-nifi-1", "terminated", time.Now()))
		w.start(notice.Options{})
		w.untilAcknowledged(time.Minute)
		w.wantOutcomes(notice.OutcomeDrained)
		w.wantDrained("nifi-1")
	})
}

func TestDeadNodeOnALivingMachineKeepsItsHook(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		var gone atomic.Bool
		w.locate = func(context.Context, string) (notice.Machine, error) {
			return notice.Machine{Names: []string{"nifi-1"}, Gone: gone.Load()}, nil
		}
		w.cluster.Node("nifi-1").Kill()
		w.pass(time.Minute)
		w.start(notice.Options{})
		w.scaleIn("nifi-1")
		w.pass(30 * time.Minute)
		w.want("hook result", w.hook("nifi-1").Result, "")
		gone.Store(true)
		w.untilAcknowledged(time.Minute)
		w.wantOutcomes(notice.OutcomeUndrained)
	})
}

func TestNodeThatSomeoneElseDeletedIsNotDrained(t *testing.T) {
	inWorld(t, 4, func(w *world) {
		w.slow("nifi-1", time.Minute)
		w.start(notice.Options{})
		w.scaleIn("nifi-1", "nifi-2")
		w.untilState(10*time.Second, "nifi-1", nifi.Offloading)
		w.must(w.client.DeleteNode(w.Context(), w.cluster.Node("nifi-2").Status().ID))
		w.untilAcknowledged(2 * time.Minute)
		w.wantOutcomes(notice.OutcomeUndrained, notice.OutcomeDrained)
		w.want("hook result", w.hook("nifi-2").Result, "ABANDON")
	})
}

func TestMachineThatNeverJoined(t *testing.T) {
	inWorld(t, 2, func(w *world) {
		w.start(notice.Options{})
		w.scaleIn("nifi-7", "nifi-8")
		w.pass(20 * time.Second)
		w.startNew("nifi-8")
		w.pass(9 * time.Second)
		w.want("hook result within the grace", w.hook("nifi-7").Result, "")
		w.untilAcknowledged(10 * time.Second)
		w.want("hook result", w.hook("nifi-7").Result, "CONTINUE")
		w.want("outcomes", w.handler.Stats().Outcomes, map[notice.Outcome]int64{notice.OutcomeNotMember: 1, notice.OutcomeDrained: 1})
		w.wantDrained("nifi-8")
	})
}

func TestNodeThatJoinsAfterTheGraceIsDrainedWhileItsNoticeIsShown(t *testing.T) {
	inWorld(t, 2, func(w *world) {
		w.sources = []notice.Source{always(notice.Notice{Kind: notice.KindTermination, Machine: "i-nifi-2", ID: "target-state"})}
		w.start(notice.Options{})
		w.pass(3 * time.Minute)
		w.want("events while there is no node", len(w.eventsOf("")), 2)
		w.startNew("nifi-2")
		w.pass(20 * time.Second)
		w.wantDrained("nifi-2")
		w.wantOutcomes(notice.OutcomeNotMember, notice.OutcomeDrained)
	})
}
