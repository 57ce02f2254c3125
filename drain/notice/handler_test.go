package notice_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/nifikit/nifikit/drain/notice"
	"github.com/nifikit/nifikit/internal/test/fakeaws"
	"github.com/nifikit/nifikit/nifi"
)

func TestDrainsThenReleasesThenAcknowledges(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		w.hooks.OnComplete = func(string) { w.wantDrained("nifi-1") }
		w.queue.OnDelete = func(string) { w.want("hook result at the acknowledgement", w.hook("nifi-1").Result, "CONTINUE") }
		w.start(notice.Options{})
		w.scaleIn("nifi-1")
		w.untilAcknowledged(15 * time.Second)

		var story []string
		for _, e := range w.eventsOf("") {
			line := string(e.Kind) + " " + e.Machine + " " + string(e.Outcome)
			if e.Kind == notice.EventProgress {
				line += string(e.Nodes[0].Phase)
			}
			story = append(story, strings.TrimSpace(line))
		}
		w.want("events", story, []string{
			"noticed i-nifi-1", "progress i-nifi-1 disconnecting", "progress i-nifi-1 offloading",
			"progress i-nifi-1 drained", "finished i-nifi-1 drained",
		})
	})
}

func TestShutdownNeitherReleasesNorAcknowledges(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		w.slow("nifi-1", time.Minute)
		w.start(notice.Options{})
		w.scaleIn("nifi-1")
		w.untilState(10*time.Second, "nifi-1", nifi.Offloading)
		w.stop()
		w.pass(2 * time.Minute)
		w.want("hook result", w.hook("nifi-1").Result, "")
		w.want("messages", w.queue.Len(), 1)
		w.want("failures", len(w.eventsOf(notice.EventFailed)), 0)

		w.start(notice.Options{})
		w.untilAcknowledged(5 * time.Second)
		w.wantDrained("nifi-1")
		w.want("hook result", w.hook("nifi-1").Result, "CONTINUE")
	})
}

func TestRestartAtAnyMomentEndsTheSame(t *testing.T) {
	for after := time.Duration(0); after < 5*time.Second; after += 250 * time.Millisecond {
		t.Run(after.String(), func(t *testing.T) {
			inWorld(t, 3, func(w *world) {
				w.start(notice.Options{})
				w.scaleIn("nifi-0") // the coordinator
				w.pass(after)
				w.start(notice.Options{})
				w.untilAcknowledged(90 * time.Second)
				w.wantDrained("nifi-0")
				w.want("hook result", w.hook("nifi-0").Result, "CONTINUE")
			})
		})
	}
}

func TestStats(t *testing.T) {
	inWorld(t, 3, func(w *world) {
		w.sources = append(w.sources, script{"broken", func(context.Context) ([]notice.Message, error) { return nil, errors.New("down") }})
		w.blockOffload("nifi-1", true)
		w.start(notice.Options{})
		sent := time.Now()
		w.queue.Send(fakeaws.Spot("i-nifi-1", sent), fakeaws.Spot("i-other", sent))
		w.pass(3 * time.Minute)
		w.want("stats", w.handler.Stats(), notice.Stats{
			LastPoll: map[string]time.Time{"queue": time.Now(), "broken": {}},
			Machines: 1, Overdue: 1, Remembered: 1, Messages: 1, OldestMessage: sent,
			Outcomes: map[notice.Outcome]int64{notice.OutcomeStranger: 1},
		})

		w.blockOffload("nifi-1", false)
		w.pass(62 * time.Minute)
		stats := w.handler.Stats()
		w.want("what is kept after an hour", stats.Machines+stats.Remembered+stats.Messages, 0)
	})
}

func TestRunsOnce(t *testing.T) {
	inWorld(t, 1, func(w *world) {
		w.start(notice.Options{})
		w.pass(0)
		if err := w.handler.Run(w.Context()); err == nil {
			w.Error("a second Run succeeded")
		}
	})
}

func TestNewHandlerRefusesBadArguments(t *testing.T) {
	inWorld(t, 1, func(w *world) {
		one := w.sources
		for want, tt := range map[string]struct {
			sources []notice.Source
			opts    notice.Options
		}{
			"at least one source":     {nil, notice.Options{}},
			"needs a client":          {[]notice.Source{nil}, notice.Options{}},
			`named "queue"`:           {append(one, one...), notice.Options{}},
			"reboot never removes":    {one, notice.Options{Reboots: notice.Remove}},
			`advisories is "drain"`:   {one, notice.Options{Advisories: "drain"}},
			"concurrency is negative": {one, notice.Options{Concurrency: -1}},
			"interval is negative":    {one, notice.Options{PollInterval: -1}},
		} {
			if _, err := notice.NewHandler(w.client, tt.sources, w.locate, tt.opts); err == nil || !strings.Contains(err.Error(), want) {
				w.Errorf("error = %v, want %q", err, want)
			}
		}
	})
}
