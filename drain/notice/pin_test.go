package notice_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nifikit/nifikit/drain/notice"
	"github.com/nifikit/nifikit/internal/test/fakeaws"
	"github.com/nifikit/nifikit/nifi"
)

// replace gives a node's name to a new machine, with a new node id.
func (w *world) replace(node string) {
	w.cluster.Node(node).Wipe()
	w.pass(3 * time.Minute)
	w.must(w.cluster.Node(node).Start())
	w.untilState(10*time.Second, node, nifi.Connected)
	w.pass(10 * time.Second) // for a heartbeat
}

func TestEveryNodeOfAMachineFinishesBeforeItsHook(t *testing.T) {
	inWorld(t, 4, func(w *world) {
		w.locate = func(context.Context, string) (notice.Machine, error) {
			return notice.Machine{Names: []string{"nifi-1:8443", "nifi-2", "nifi-2:8443"}}, nil
		}
		w.hooks.OnComplete = func(string) { w.wantDrained("nifi-1", "nifi-2") }
		w.start(notice.Options{})
		w.scaleIn("big")
		w.untilAcknowledged(30 * time.Second)
		w.want("nodes in the final event", len(w.only(notice.EventFinished).Nodes), 2)
		w.want("hook result", w.hook("big").Result, "CONTINUE")
	})
}

func TestTwoMachinesThatClaimOneNode(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		w.locate = func(context.Context, string) (notice.Machine, error) {
			return notice.Machine{Names: []string{"nifi-1"}}, nil
		}
		w.start(notice.Options{})
		w.scaleIn("a", "b")
		w.untilAcknowledged(15 * time.Second)
		w.wantDrained("nifi-1")
		w.wantOutcomes(notice.OutcomeDrained, notice.OutcomeDrained)
	})
}

func TestLateNoticesSpareASuccessorOfTheSameName(t *testing.T) {
	for name, restart := range map[string]bool{"with the record": false, "after a restart": true} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, 3, func(w *world) {
				w.start(notice.Options{})
				then := time.Now()
				late := append(w.scaleIn("nifi-1"),
					fakeaws.Spot("i-nifi-1", then),
					fakeaws.StateChange("i-nifi-1", "shutting-down", then.Add(time.Minute)),
					fakeaws.StateChange("i-nifi-1", "terminated", then.Add(time.Minute)))
				w.untilAcknowledged(15 * time.Second)
				w.replace("nifi-1")
				for _, message := range late {
					if restart {
						w.start(notice.Options{})
					}
					w.queue.Send(message)
					w.untilAcknowledged(5 * time.Second)
				}
				w.wantWrites("nifi-1", fullDrain()...)
				w.want("state of the successor", w.cluster.Node("nifi-1").Status().State, nifi.Connected)
				w.want("machines reported undrained or overdue", w.handler.Stats().Outcomes[notice.OutcomeUndrained]+int64(len(w.eventsOf(notice.EventOverdue))), int64(0))
			})
		})
	}
}

func TestLocatorTellsAVanishedMachineFromItsSuccessor(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		w.locate = func(context.Context, string) (notice.Machine, error) {
			return notice.Machine{Ours: true, Names: []string{"nifi-1"}, Gone: true}, nil
		}
		w.start(notice.Options{})
		w.scaleIn("old")
		w.untilAcknowledged(5 * time.Second)
		w.wantWrites("nifi-1")
		w.wantOutcomes(notice.OutcomeNotMember)
	})
}

func TestMachineThatComesBackIsDrainedAgain(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		w.start(notice.Options{})
		w.queue.Send(fakeaws.Spot("i-nifi-1", time.Now()))
		w.untilAcknowledged(15 * time.Second)
		stopped := fakeaws.StateChange("i-nifi-1", "stopped", time.Now())
		w.replace("nifi-1")
		w.cluster.Node("nifi-1").Enqueue(perNode)

		w.queue.Send(stopped, fakeaws.Spot("i-nifi-1", time.Now())) // a late notice must not mask the new one
		w.untilAcknowledged(15 * time.Second)
		w.wantWrites("nifi-1", append(fullDrain(), fullDrain()...)...)
		w.wantOutcomes(notice.OutcomeDrained, notice.OutcomeDrained)
		w.want("FlowFiles on the node", w.cluster.Node("nifi-1").Status().FlowFiles, int64(0))
	})
}

func TestMappingOutlivesTheLocator(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		var calls atomic.Int64
		w.locate = func(ctx context.Context, machine string) (notice.Machine, error) {
			if calls.Add(1) > 1 {
				return notice.Machine{}, errors.New("InvalidInstanceID.NotFound")
			}
			return locateByName(ctx, machine)
		}
		w.start(notice.Options{})
		w.queue.Send(fakeaws.Rebalance("i-nifi-1", time.Now()))
		w.untilAcknowledged(time.Second)
		w.scaleIn("nifi-1")
		w.untilAcknowledged(15 * time.Second)
		w.wantDrained("nifi-1")
	})
}

// The metadata goes on showing an event after it has happened, and a handler on
// the machine is back before NiFi is.
func TestLingeringNoticeSparesANodeOnItsWayBack(t *testing.T) {
	for name, tt := range map[string]struct {
		kind  notice.Kind
		state nifi.NodeState
	}{
		"reboot, still starting": {notice.KindReboot, nifi.Disconnected},
		"reboot, joining":        {notice.KindReboot, nifi.Connecting},
		"stop, joining":          {notice.KindTermination, nifi.Connecting},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, 3, func(w *world) {
				w.sources = []notice.Source{always(notice.Notice{Kind: tt.kind, Machine: "i-nifi-1", ID: "event", Deadline: time.Now()})}
				w.cluster.Node("nifi-1").Stop()
				w.pass(time.Minute)
				w.must(w.cluster.Node("nifi-1").Start())
				w.untilState(5*time.Second, "nifi-1", tt.state)
				w.start(notice.Options{Reboots: notice.Offload})
				w.pass(time.Minute)
				w.wantWrites("nifi-1")
				w.wantOutcomes(notice.OutcomeNotMember)
			})
		})
	}
}

func TestOldEntryAtItsAddressDoesNotHideANode(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		live := w.cluster.Node("nifi-1").Status().ID
		old := w.cluster.Node("nifi-1").AddStaleEntry()
		w.start(notice.Options{})
		w.scaleIn("nifi-1")
		w.pass(time.Minute)
		w.want("node", w.only(notice.EventNoticed).Nodes[0].Target.ID, live)
		w.want("hook result while the address is shared", w.hook("nifi-1").Result, "")

		w.must(w.client.DeleteNode(w.Context(), old))
		w.untilAcknowledged(time.Minute)
		w.wantDrained("nifi-1")
	})
}
