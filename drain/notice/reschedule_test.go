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

// polledEvent shows one event on nifi-2's machine, at whatever time deadline gives.
func polledEvent(kind notice.Kind, deadline func() time.Time) notice.Source {
	return script{"maintenance", func(context.Context) ([]notice.Message, error) {
		return []notice.Message{{Notices: []notice.Notice{{Kind: kind, Machine: "i-nifi-2", ID: "event", Deadline: deadline()}}}}, nil
	}}
}

// showEvent adds such a source, and returns the function that moves the event.
func (w *world) showEvent(kind notice.Kind, at time.Time) (move func(time.Time)) {
	var deadline atomic.Pointer[time.Time]
	deadline.Store(&at)
	w.sources = append(w.sources, polledEvent(kind, func() time.Time { return *deadline.Load() }))
	return func(to time.Time) { deadline.Store(&to) }
}

// putBack restarts a node that was removed, and gives it new data.
func (w *world) putBack(node string) {
	w.cluster.Node(node).Stop()
	w.must(w.cluster.Node(node).Start())
	w.untilState(5*time.Minute, node, nifi.Connected)
	w.cluster.Node(node).Enqueue(perNode)
}

func (w *world) wantEmptiedOnlyAt(start time.Time) {
	w.Helper()
	w.pass(time.Until(start) - time.Second)
	w.want("state just before its time", w.cluster.Node("nifi-2").Status().State, nifi.Connected)
	w.pass(2 * time.Minute)
	w.want("FlowFiles left", w.cluster.Node("nifi-2").Status().FlowFiles, int64(0))
}

func withLead() notice.Options {
	return notice.Options{Lead: 30 * time.Minute, PollInterval: 10 * time.Second, Reboots: notice.Offload}
}

func TestRescheduledMessageIsDrainedOnceAtItsNewTime(t *testing.T) {
	for name, tt := range map[string]struct {
		first, second time.Duration
		reordered     bool
	}{
		"postponed":                  {time.Hour, 3 * time.Hour, false},
		"postponed, reordered":       {time.Hour, 3 * time.Hour, true},
		"brought forward":            {4 * time.Hour, 3 * time.Hour, false},
		"brought forward, reordered": {4 * time.Hour, 3 * time.Hour, true},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, 3, func(w *world) {
				now := time.Now()
				first := fakeaws.Health("i-nifi-2", fakeaws.Retirement, "upcoming", now.Add(-time.Minute), now.Add(tt.first))
				second := fakeaws.Health("i-nifi-2", fakeaws.Retirement, "upcoming", now, now.Add(tt.second))
				if tt.reordered {
					first, second = second, first
				}
				w.start(withLead())
				for _, message := range []string{first, second, first} {
					w.queue.Send(message)
					w.pass(time.Minute)
				}
				w.pass(2 * time.Hour)
				w.start(withLead()) // which must not meet the old time in the queue
				w.wantEmptiedOnlyAt(now.Add(tt.second - 30*time.Minute))
				w.wantDrained("nifi-2")
				w.want("messages left", w.queue.Len(), 0)
			})
		})
	}
}

func TestSupersededMessageIsAcknowledged(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		w.start(withLead())
		w.retire("nifi-2", 2*time.Hour)
		w.pass(time.Minute)
		w.retire("nifi-2", 9*time.Hour)
		w.pass(time.Minute)
		w.want("messages left", w.queue.Len(), 1)
		w.want("reports", len(w.eventsOf(notice.EventNoticed)), 2)
	})
}

func TestPostponedPolledEventIsDrainedAtItsNewTime(t *testing.T) {
	for name, tt := range map[string]struct {
		kind    notice.Kind
		movedIn time.Duration
		removed bool
	}{
		"before the drain":  {notice.KindTermination, 10 * time.Minute, false},
		"during the drain":  {notice.KindTermination, 30*time.Minute + 10*time.Second, false},
		"after the removal": {notice.KindTermination, 40 * time.Minute, true},
		"after an offload":  {notice.KindReboot, 40 * time.Minute, false},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, 3, func(w *world) {
				w.slow("nifi-2", 80*time.Second)
				moved := time.Now().Add(3 * time.Hour)
				move := w.showEvent(tt.kind, time.Now().Add(time.Hour))
				w.start(withLead())
				w.pass(tt.movedIn)
				move(moved)
				w.pass(10 * time.Minute)
				if tt.removed {
					w.putBack("nifi-2")
				} else if w.cluster.Node("nifi-2").Status().FlowFiles == 0 {
					w.cluster.Node("nifi-2").Enqueue(perNode)
				}
				w.wantEmptiedOnlyAt(moved.Add(-30 * time.Minute))
				w.want("overdue events", len(w.eventsOf(notice.EventOverdue)), 0)
			})
		})
	}
}

func TestDeadlineThatMovesWithEveryPollIsNotPostponed(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		w.sources = []notice.Source{polledEvent(notice.KindTermination, func() time.Time { return time.Now().Add(time.Hour) })}
		w.start(withLead())
		w.wantEmptiedOnlyAt(time.Now().Add(30 * time.Minute))
	})
}

func TestEarlierDrainDoesNotUseUpALaterEvent(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		event := time.Now().Add(2 * time.Hour)
		w.showEvent(notice.KindTermination, event)
		w.start(withLead())
		w.queue.Send(fakeaws.Spot("i-nifi-2", time.Now()))
		w.pass(5 * time.Minute)
		w.wantDrained("nifi-2")
		w.putBack("nifi-2")
		w.wantEmptiedOnlyAt(event.Add(-30 * time.Minute))
	})
}
