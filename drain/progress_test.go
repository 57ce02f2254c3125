package drain

import (
	"testing"
	"time"

	"github.com/nifikit/nifikit/nifi"
)

func TestMeter(t *testing.T) {
	for name, tt := range map[string]struct {
		counts   []int64 // five seconds apart
		rate     float64
		timeLeft time.Duration
	}{
		"no sample":     {nil, 0, 0},
		"standing":      {[]int64{100, 100}, 0, 0},
		"growing":       {[]int64{100, 200}, 0, 0},
		"after a pause": {[]int64{100, 100, 100, 50}, 10, 5 * time.Second},
		"slowing down":  {[]int64{900, 500, 100, 95, 90, 85, 80}, 1, 80 * time.Second},
		"stopped":       {[]int64{900, 500, 100, 100, 100, 100}, 0, 0},
		"hopeless":      {[]int64{1 << 50, 1<<50 - 5, 1<<50 - 10}, 1, 100 * 365 * 24 * time.Hour},
		"a slow start":  {[]int64{20_000, 19_500}, 0, 0},
		"after it":      {[]int64{20_000, 19_500, 13_000}, 1300, 10 * time.Second},
	} {
		var m meter
		for i, count := range tt.counts {
			m.add(sample{time.Unix(5*int64(i), 0), count})
		}
		if rate, timeLeft := m.estimate(); rate != tt.rate || timeLeft != tt.timeLeft {
			t.Errorf("%s: estimate() = %g, %s", name, rate, timeLeft)
		}
	}
}

func TestPollAfter(t *testing.T) {
	moving := func(left int64, timeLeft time.Duration) Status {
		return Status{Phase: PhaseOffloading, Member: nifi.Offloading, Progress: Progress{Left: &nifi.Queue{FlowFiles: left}, TimeLeft: timeLeft}}
	}
	for name, tt := range map[string]struct {
		status        Status
		elapsed, want time.Duration
	}{
		"done":           {Status{Phase: PhaseDrained, Action: ActionDelete}, 0, 0},
		"after a write":  {Status{Phase: PhaseOffloading, Action: ActionOffload}, 0, eagerPoll},
		"blocked":        {Status{Phase: PhaseBlocked}, 0, time.Second},
		"early":          {moving(9, 0), time.Second, briskPoll},
		"long":           {moving(9, time.Hour), time.Hour, time.Second},
		"near the end":   {moving(9, time.Second), time.Hour, 250 * time.Millisecond},
		"report due":     {moving(0, 0), time.Second, eagerPoll},
		"report overdue": {moving(0, 0), 2 * time.Second, briskPoll},
	} {
		if got := tt.status.pollAfter(tt.elapsed); got != tt.want {
			t.Errorf("%s: pollAfter() = %s, want %s", name, got, tt.want)
		}
	}
}

func TestMisses(t *testing.T) {
	now := time.Unix(1000, 0)
	needs := func(d time.Duration) Status { return Status{Phase: PhaseOffloading, Progress: Progress{TimeLeft: d}} }
	for name, tt := range map[string]struct {
		status   Status
		deadline time.Time
		want     bool
	}{
		"no deadline":  {needs(time.Hour), time.Time{}, false},
		"in time":      {needs(time.Second), now.Add(time.Minute), false},
		"too slow":     {needs(time.Hour), now.Add(time.Minute), true},
		"pace unknown": {needs(0), now.Add(time.Minute), false},
		"passed":       {needs(0), now.Add(-time.Second), true},
		"blocked":      {Status{Phase: PhaseBlocked}, now.Add(time.Hour), true},
		"done":         {Status{Phase: PhaseDrained}, now.Add(-time.Second), false},
	} {
		if got := tt.status.misses(tt.deadline, now); got != tt.want {
			t.Errorf("%s: misses() = %t", name, got)
		}
	}
}
