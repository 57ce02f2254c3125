package notice_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nifikit/nifikit/drain/notice"
	"github.com/nifikit/nifikit/internal/test/fakeaws"
	"github.com/nifikit/nifikit/nifi"
)

func TestLateNoticesAfterRemovalChangeNothing(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		w.start(notice.Options{})
		first := w.scaleIn("nifi-1")
		w.untilAcknowledged(15 * time.Second)
		events := len(w.eventsOf(""))
		w.cluster.Node("nifi-1").Kill()

		for _, late := range []string{
			fakeaws.StateChange("i-nifi-1", "shutting-down", time.Now()),
			fakeaws.StateChange("i-nifi-1", "terminated", time.Now()),
			fakeaws.Spot("i-nifi-1", time.Now()),
			fakeaws.Rebalance("i-nifi-1", time.Now()),
			first[0],
		} {
			w.queue.Send(late)
			w.untilAcknowledged(2 * time.Second)
		}
		w.wantDrained("nifi-1")
		w.want("writes", len(w.allWrites()), len(fullDrain()))
		w.want("further events", w.eventsOf("")[events:], []notice.Event{})
	})
}

func TestEmptyNamesMatchNothing(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		w.locate = func(context.Context, string) (notice.Machine, error) {
			return notice.Machine{Ours: true, Names: []string{"", " ", "."}}, nil
		}
		w.start(notice.Options{})
		w.scaleIn("nifi-1")
		w.untilAcknowledged(time.Minute)
		w.wantOutcomes(notice.OutcomeNotMember)
		w.want("writes", len(w.allWrites()), 0)
	})
}

func TestRepeatedPollsGiveOneDrain(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		w.sources = []notice.Source{always(notice.Notice{Kind: notice.KindTermination, Machine: "i-nifi-2", ID: "target-state"})}
		w.start(notice.Options{})
		w.pass(151 * time.Second)
		w.cluster.ClearRequests()
		w.pass(2 * time.Hour) // longer than a record is kept without a mention
		w.wantDrained("nifi-2")
		w.only(notice.EventNoticed)
		w.wantOutcomes(notice.OutcomeDrained)
		w.want("requests after the drain", len(w.cluster.Requests()), 0)
	})
}

func TestStrangerIsAcknowledgedAndLeftAlone(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		w.start(notice.Options{})
		w.scaleIn("other")
		w.untilAcknowledged(time.Second)
		w.queue.Send(fakeaws.StateChange("i-other", "terminated", time.Now()))
		w.pass(time.Minute)
		w.want("messages", w.queue.Len(), 0)
		w.want("hook calls", w.hook("other").Calls, 0)
		w.want("requests to NiFi", len(w.cluster.Requests()), 0)
		w.want("events", len(w.eventsOf("")), 1)
		w.wantOutcomes(notice.OutcomeStranger)
	})
}

func TestMachineOfUnknownOwnerIsOursIfItHasANode(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		w.locate = func(_ context.Context, machine string) (notice.Machine, error) {
			return notice.Machine{Names: []string{"10.0.0.9", strings.ToUpper(machine[2:]) + "."}}, nil
		}
		w.start(notice.Options{})
		w.scaleIn("nifi-1", "web-1")
		w.untilAcknowledged(15 * time.Second)
		w.wantDrained("nifi-1")
		w.wantOutcomes(notice.OutcomeStranger, notice.OutcomeDrained)
		w.want("calls of the stranger's hook", w.hook("web-1").Calls, 0)
	})
}

func TestBadMessagesDoNotStopAGoodOne(t *testing.T) {
	bad := []string{"\x00garbage", `{"source":"aws.s3","detail-type":"Object Created"}`, fakeaws.Spot("", time.Now()), strings.Repeat("x", 2<<20)}
	for name, leave := range map[string]bool{"acknowledged": false, "left for a dead-letter queue": true} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, 3, func(w *world) {
				w.start(notice.Options{LeaveUnreadable: leave})
				w.queue.Send(fakeaws.TestMessage)
				w.queue.Send(bad...)
				w.pass(5 * time.Minute)
				w.want("requests to NiFi", len(w.cluster.Requests()), 0)
				w.scaleIn("nifi-1")
				w.pass(time.Minute)
				w.wantDrained("nifi-1")
				w.want("reports", len(w.eventsOf(notice.EventUnreadable)), len(bad))
				if left := w.queue.Receives(); leave != (len(left) == len(bad)) || leave != (len(left) > 0) || slices.Contains(left, 1) {
					w.Errorf("receives of the messages that are left = %v", left)
				}
			})
		})
	}
}

func TestInvalidNoticesAreReportedOnce(t *testing.T) {
	for want, n := range map[string]notice.Notice{
		"no usable machine": {Kind: notice.KindTermination, ID: "x"},
		"has no id":         {Kind: notice.KindTermination, Machine: "i-nifi-1"},
		"unknown kind":      {Kind: "explosion", Machine: "i-nifi-1", ID: "x"},
		"more than 1024":    {Kind: notice.KindTermination, Machine: "i-nifi-1", ID: strings.Repeat("x", 1025)},
	} {
		t.Run(want, func(t *testing.T) {
			inWorld(t, 2, func(w *world) {
				w.sources = []notice.Source{always(n)}
				w.start(notice.Options{})
				w.pass(time.Minute)
				if err := w.only(notice.EventUnreadable).Err; !strings.Contains(err.Error(), want) {
					w.Errorf("error = %v", err)
				}
				w.want("requests to NiFi", len(w.cluster.Requests()), 0)
			})
		})
	}
}

func TestSourcesAreIndependent(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		var polls atomic.Int64
		w.sources = append(w.sources,
			script{"hanging", func(ctx context.Context) ([]notice.Message, error) { <-ctx.Done(); return nil, ctx.Err() }},
			script{"failing", func(context.Context) ([]notice.Message, error) {
				if polls.Add(1) <= 100 {
					return nil, errors.New("down")
				}
				return nil, nil
			}})
		w.start(notice.Options{})
		w.scaleIn("nifi-1")
		w.untilAcknowledged(15 * time.Second)
		w.pass(2 * time.Minute)
		w.want("failed source", w.only(notice.EventFailed).Source, "failing")
		w.want("recovered source", w.only(notice.EventRecovered).Source, "failing")
	})
}

func TestOneMessageWaitsForAllItsMachines(t *testing.T) {
	inWorld(t, 4, func(w *world) {
		var approvals atomic.Int64
		polled := false
		w.sources = []notice.Source{script{"events", func(context.Context) ([]notice.Message, error) {
			if polled {
				return nil, nil
			}
			polled = true
			return []notice.Message{{
				ID: "event",
				Notices: []notice.Notice{
					{Kind: notice.KindTermination, Machine: "i-nifi-1", ID: "event"},
					{Kind: notice.KindTermination, Machine: "i-nifi-2", ID: "event"},
				},
				Receipt: &notice.Receipt{Acknowledge: func(context.Context) error {
					w.wantDrained("nifi-1", "nifi-2")
					approvals.Add(1)
					return nil
				}},
			}}, nil
		}}}
		w.start(notice.Options{})
		w.pass(time.Minute)
		w.want("approvals", approvals.Load(), int64(1))
	})
}

func TestSourceThatRepeatsALeasedMessageIsPaced(t *testing.T) {
	for id, reports := range map[string]int{"event": 0, "": 1} {
		t.Run("id="+id, func(t *testing.T) {
			inWorld(t, 2, func(w *world) {
				var polls atomic.Int64
				w.blockOffload("nifi-1", true)
				w.sources = []notice.Source{script{"events", func(context.Context) ([]notice.Message, error) {
					if polls.Add(1) > 1000 {
						return nil, nil
					}
					return []notice.Message{{
						ID: id, Receipt: new(notice.Receipt),
						Notices: []notice.Notice{{Kind: notice.KindTermination, Machine: "i-nifi-1", ID: "event"}},
					}}, nil
				}}}
				w.start(notice.Options{})
				w.untilState(10*time.Second, "nifi-1", nifi.Offloading)
				w.pass(time.Minute)
				if n := polls.Load(); n > 75 {
					w.Errorf("%d polls in about a minute", n)
				}
				w.want("reports", len(w.eventsOf(notice.EventUnreadable)), reports)
			})
		})
	}
}
