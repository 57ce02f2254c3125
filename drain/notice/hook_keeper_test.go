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

func TestShortHooksAndLeasesOutlastALongDrain(t *testing.T) {
	inWorld(t, 4, func(w *world) {
		var completions atomic.Int64
		w.hooks.OnComplete = func(string) { completions.Add(1) }
		w.start(notice.Options{})
		for _, node := range []string{"nifi-1", "nifi-2"} { // the second waits five minutes for its turn
			w.slow(node, 5*time.Minute)
			w.queue.Send(fakeaws.Lifecycle(w.hooks.Start("i-"+node, fakeaws.Hook, 30*time.Second), time.Now()))
		}
		w.pass(290 * time.Second)
		w.want("receives", w.queue.Receives(), []int{1, 1})
		w.untilAcknowledged(6 * time.Minute)
		w.wantDrained("nifi-1", "nifi-2")
		w.want("completions", completions.Load(), int64(2))
		w.want("overdue", len(w.eventsOf(notice.EventOverdue)), 0)
	})
}

func TestDuplicatesMergeToEveryHookAndTheNewestReceipt(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		w.slow("nifi-1", time.Minute)
		w.start(notice.Options{})
		first := w.scaleIn("nifi-1")[0]
		w.queue.Send(first, fakeaws.SNS(fakeaws.DirectLifecycle(w.hooks.Start("i-nifi-1", "backup", time.Minute), time.Now())))
		w.pass(20 * time.Second)
		w.queue.Repeat() // the first handles now delete nothing
		w.until(time.Minute, "the drain ends", func() bool { return len(w.eventsOf(notice.EventFinished)) > 0 })
		w.want("messages", w.queue.Len(), 0)
		w.wantDrained("nifi-1")
		for _, hook := range []string{fakeaws.Hook, "backup"} {
			state := w.hooks.State("i-nifi-1", hook)
			w.want(hook+" result", state.Result, "CONTINUE")
			w.want(hook+" completions", state.Calls-state.Heartbeats, 1)
		}
	})
}

func TestHookThatComesAfterTheDrainIsCompleted(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		w.start(notice.Options{})
		w.queue.Send(fakeaws.Spot("i-nifi-1", time.Now()))
		w.untilAcknowledged(15 * time.Second)
		w.scaleIn("nifi-1")
		w.untilAcknowledged(2 * time.Second)
		w.want("hook result", w.hook("nifi-1").Result, "CONTINUE")
		w.wantOutcomes(notice.OutcomeDrained)
	})
}

func TestPassingFailuresNeverReleaseAHook(t *testing.T) {
	for name, fail := range map[string]func(*world) (end func()){
		"NiFi": (*world).outage,
		"locator": func(w *world) func() {
			var healed atomic.Bool
			w.locate = func(ctx context.Context, machine string) (notice.Machine, error) {
				if !healed.Load() {
					return notice.Machine{}, errors.New("throttled")
				}
				return locateByName(ctx, machine)
			}
			return func() { healed.Store(true) }
		},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, 3, func(w *world) {
				end := fail(w)
				w.start(notice.Options{})
				w.queue.Send(fakeaws.Lifecycle(w.hooks.Start("i-nifi-1", fakeaws.Hook, 30*time.Second), time.Now()))
				w.pass(20 * time.Minute)
				w.want("hook result", w.hook("nifi-1").Result, "")
				w.want("receives", w.queue.Receives(), []int{1})
				w.want("failed operation", w.only(notice.EventFailed).Operation, "look up")
				end()
				w.untilAcknowledged(time.Minute)
				w.wantDrained("nifi-1")
				w.want("hook result", w.hook("nifi-1").Result, "CONTINUE")
			})
		})
	}
}

func TestFailedReleaseIsRetriedBeforeTheAcknowledgement(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		w.hooks.Fail(errors.New("ResourceContention"))
		w.start(notice.Options{})
		w.scaleIn("nifi-1")
		w.pass(2 * time.Minute)
		w.wantDrained("nifi-1")
		w.want("messages", w.queue.Len(), 1)
		w.hooks.Fail(nil)
		w.untilAcknowledged(10 * time.Second)
		w.want("hook result", w.hook("nifi-1").Result, "CONTINUE")
	})
}

func TestFailedAcknowledgementIsLeftToRedelivery(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		w.start(notice.Options{})
		w.scaleIn("nifi-1")
		w.untilState(10*time.Second, "nifi-1", nifi.Offloading)
		w.queue.Fail(errors.New("unavailable"))
		w.pass(5 * time.Minute)
		w.want("messages in hand", w.handler.Stats().Messages, 0)
		w.queue.Fail(nil)
		w.untilAcknowledged(5 * time.Second)
		w.wantOutcomes(notice.OutcomeDrained)
	})
}

func TestLapsedHookMakesTheDrainOverdue(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		w.blockOffload("nifi-1", true)
		w.hooks.Fail(errors.New("throttled"))
		w.start(notice.Options{})
		w.scaleIn("nifi-1")
		w.pass(6 * time.Minute)
		w.hooks.Fail(nil)
		w.pass(15 * time.Second)
		w.only(notice.EventOverdue)
		w.cluster.Node("nifi-1").Kill()
		w.untilAcknowledged(time.Minute)
		w.wantOutcomes(notice.OutcomeUndrained)
	})
}
