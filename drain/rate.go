package drain

import (
	"math"
	"time"

	"github.com/nifikit/nifikit/nifi"
)

// century is within what a Duration holds.
const century = 100 * 365 * 24 * time.Hour

// A Rate is how much an offload moves in a second. Small FlowFiles are limited by
// their number and large ones by their size, so whichever takes longer counts. A
// field that is zero sets no limit, and the zero Rate is unknown.
type Rate struct {
	FlowFiles float64 `json:"flowFiles,omitempty"`
	Bytes     float64 `json:"bytes,omitempty"`
}

func rateOf(queue nifi.Queue, took time.Duration) Rate {
	return Rate{FlowFiles: float64(queue.FlowFiles) / took.Seconds(), Bytes: float64(queue.Bytes) / took.Seconds()}
}

func (r Rate) valid() bool {
	return r.FlowFiles >= 0 && r.Bytes >= 0 && !math.IsInf(r.FlowFiles+r.Bytes, 0)
}

func (r Rate) timeFor(queue nifi.Queue) time.Duration {
	var seconds float64
	if r.FlowFiles > 0 {
		seconds = float64(queue.FlowFiles) / r.FlowFiles
	}
	if r.Bytes > 0 {
		seconds = max(seconds, float64(queue.Bytes)/r.Bytes)
	}
	return fromSeconds(seconds)
}

func fromSeconds(seconds float64) time.Duration {
	return time.Duration(min(seconds, century.Seconds()) * float64(time.Second))
}

// MeasuredRate returns the mean pace of the last offload that this Drainer ordered
// and saw to its end, or the zero Rate. That includes the offload's slow start, so
// a small one reads low.
func (d *Drainer) MeasuredRate() Rate {
	d.memory.mu.Lock()
	defer d.memory.mu.Unlock()
	return d.memory.rate
}

// An offloadTimer times one offload. The zero value times none.
type offloadTimer struct {
	queue   nifi.Queue
	ordered time.Time
}

func startTimer(queue *nifi.Queue, now time.Time) offloadTimer {
	if queue == nil {
		return offloadTimer{}
	}
	return offloadTimer{*queue, now}
}

// observe returns the rate, once, when the node is first seen empty.
func (t *offloadTimer) observe(o observation, now time.Time) (rate Rate, ended bool) {
	interrupted := o.member.State != nifi.Offloading && o.member.State != nifi.Offloaded
	if interrupted {
		*t = offloadTimer{}
	}
	if t.queue.FlowFiles == 0 || !o.empty() || !now.After(t.ordered) {
		return Rate{}, false
	}
	rate, *t = rateOf(t.queue, now.Sub(t.ordered)), offloadTimer{}
	return rate, true
}
