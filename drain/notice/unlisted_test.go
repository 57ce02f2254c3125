package notice_test

import (
	"context"
	"testing"
	"time"

	"github.com/nifikit/nifikit/drain/notice"
	"github.com/nifikit/nifikit/nifi"
)

// deleteWithData ends a node's membership as a person would in NiFi's UI.
func (w *world) deleteWithData(node string) {
	id := w.cluster.Node(node).Status().ID
	_, err := w.client.DisconnectNode(w.Context(), id)
	w.must(err)
	w.pass(5 * time.Second)
	w.must(w.client.DeleteNode(w.Context(), id))
}

func TestDeletedNodeWithDataIsNotCalledSafe(t *testing.T) {
	for name, names := range map[string][]string{"alone": {"nifi-2"}, "beside a member": {"nifi-1", "nifi-2"}} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, 3, func(w *world) {
				w.deleteWithData("nifi-2")
				w.locate = func(context.Context, string) (notice.Machine, error) {
					return notice.Machine{Ours: true, Names: names}, nil
				}
				w.start(notice.Options{})
				w.scaleIn("nifi-2")
				w.untilAcknowledged(time.Minute)
				w.wantOutcomes(notice.OutcomeUndrained)
				w.want("hook result", w.hook("nifi-2").Result, "ABANDON")
				nodes := w.only(notice.EventFinished).Nodes
				w.want("nodes in the event", len(nodes), len(names))
				w.want("FlowFiles left", nodes[len(nodes)-1].Progress.Left.FlowFiles, int64(perNode))
			})
		})
	}
}

func TestDeletedNodeThatRejoinsIsDrainedWhileItsNoticeIsShown(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		w.deleteWithData("nifi-2")
		w.sources = []notice.Source{always(notice.Notice{Kind: notice.KindTermination, Machine: "i-nifi-2", ID: "target-state"})}
		w.start(notice.Options{})
		w.pass(3 * time.Minute)
		w.cluster.Node("nifi-2").Stop()
		w.must(w.cluster.Node("nifi-2").Start())
		w.pass(time.Minute)
		w.wantOutcomes(notice.OutcomeUndrained, notice.OutcomeDrained)
	})
}

func TestNodeDrainedByAnEarlierHandlerIsSafe(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		w.start(notice.Options{})
		w.retire("nifi-2", time.Hour)
		w.untilState(time.Minute, "nifi-2", nifi.NodeState(""))
		w.start(notice.Options{})
		w.scaleIn("nifi-2")
		w.untilAcknowledged(2 * time.Minute)
		w.want("hook result", w.hook("nifi-2").Result, "CONTINUE")
	})
}

func TestOtherNamesDoNotHoldUpADrainedMachine(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		w.locate = func(context.Context, string) (notice.Machine, error) {
			return notice.Machine{Names: []string{"nifi-2", "10.0.0.9", "alias", ""}}, nil
		}
		w.start(notice.Options{})
		w.scaleIn("nifi-2")
		w.untilAcknowledged(15 * time.Second)
		w.wantOutcomes(notice.OutcomeDrained)
	})
}
