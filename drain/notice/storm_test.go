package notice_test

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/nifikit/nifikit/drain/notice"
	"github.com/nifikit/nifikit/internal/test/fakeaws"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

// storm returns copies of what AWS says about each machine, shuffled.
func storm(w *world, random *rand.Rand, nodes []string, copies int) []string {
	var messages []string
	now := time.Now()
	for i, node := range nodes {
		instance := "i-" + node
		action := w.hooks.Start(instance, fakeaws.Hook, 2*time.Hour)
		forms := []string{
			fakeaws.Lifecycle(action, now), fakeaws.DirectLifecycle(action, now), fakeaws.SNS(fakeaws.DirectLifecycle(action, now)),
			fakeaws.Rebalance(instance, now),
			fakeaws.Health(instance, fakeaws.Retirement, "upcoming", now, now.Add(24*time.Hour)),
		}
		if i%3 == 0 {
			forms = append(forms, fakeaws.Spot(instance, now))
		}
		for j := range copies {
			messages = append(messages, forms[j%len(forms)])
		}
	}
	random.Shuffle(len(messages), func(i, j int) { messages[i], messages[j] = messages[j], messages[i] })
	return messages
}

// It is not parallel, because it counts goroutines.
func TestStormOfNoticesWithRestarts(t *testing.T) {
	const machines, copies, survivors, batch = 100, 100, 3, 200
	if testing.Short() {
		t.Skip("takes seconds; TestChaos covers the same code")
	}
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t, survivors+machines)
		doomed := nifitest.Names(survivors + machines)[survivors:]
		var completions atomic.Int64
		w.hooks.OnComplete = func(instance string) {
			completions.Add(1)
			w.wantDrained(instance[len("i-"):])
		}
		random := rand.New(rand.NewPCG(7, 2026))
		idle := runtime.NumGoroutine()
		opts := notice.Options{Concurrency: 10}
		w.start(opts)

		restarts := 0
		for messages := range slices.Chunk(storm(w, random, doomed, copies), batch) {
			w.queue.Send(messages...)
			w.pass(time.Duration(random.IntN(4000)) * time.Millisecond)
			stats := w.handler.Stats()
			if stats.Machines+stats.Remembered > machines || stats.Messages > w.queue.Len() {
				t.Fatalf("the handler keeps more than there is: %+v", stats)
			}
			switch random.IntN(8) {
			case 0:
				restarts++
				w.start(opts)
			case 1:
				w.queue.Repeat()
			}
			w.cluster.ClearRequests()
		}
		w.untilAcknowledged(10 * time.Minute)

		w.wantDrained(doomed...)
		w.want("writes", len(w.allWrites()), machines*len(fullDrain()))
		w.want("completions", completions.Load(), int64(machines))
		for _, node := range doomed {
			w.want("hook result of "+node, w.hook(node).Result, "CONTINUE")
		}
		if restarts < 3 {
			t.Errorf("only %d restarts: choose another seed", restarts)
		}

		w.pass(62 * time.Minute)
		stats := w.handler.Stats()
		w.want("what is kept after an hour", stats.Machines+stats.Remembered+stats.Messages, 0)
		w.want("goroutines beyond Run and its source", max(runtime.NumGoroutine()-idle-2, 0), 0)
		t.Logf("%d notices, %d restarts", machines*copies, restarts)
	})
}
