package advisor

import (
	"slices"
	"time"

	"github.com/nifikit/nifikit/nifi"
)

// A window is a run of samples of the same nodes, oldest first.
type window []Sample

func (w window) last() Sample { return w[len(w)-1] }

func (w window) span() time.Duration { return w.last().Time.Sub(w[0].Time) }

// covers allows for a caller whose steps come a little early.
func (w window) covers(length time.Duration) bool {
	return len(w) >= minSamples && w.span() >= length-length/20
}

func (s Sample) activityOf(nodeID string) (nifi.NodeActivity, bool) {
	i := slices.IndexFunc(s.Activity, func(n nifi.NodeActivity) bool { return n.NodeID == nodeID })
	if i < 0 {
		return nifi.NodeActivity{}, false
	}
	return s.Activity[i], true
}

// A timeline is one node in each sample of a window.
type timeline []nifi.NodeActivity

func (t timeline) last() nifi.NodeActivity { return t[len(t)-1] }

func (w window) timelines() []timeline {
	var timelines []timeline
	for _, node := range w.last().Activity {
		var t timeline
		for _, sample := range w {
			earlier, _ := sample.activityOf(node.NodeID)
			t = append(t, earlier)
		}
		timelines = append(timelines, t)
	}
	return timelines
}

// mostly reports whether something holds in more than half of the samples.
func (t timeline) mostly(holds func(nifi.NodeActivity) bool) bool {
	times := 0
	for _, node := range t {
		if holds(node) {
			times++
		}
	}
	return 2*times > len(t)
}

// A rate is how fast something happens, per second, going by one of NiFi's
// five-minute sums at both ends of a window. The sum changes by what is new less
// what has dropped out of it, and only the difference can be seen.
type rate struct {
	// mean is the rate over the five minutes. It lags behind every change.
	mean float64
	// trend is the rate now, if it was constant before the window. Otherwise it
	// overshoots in the direction of the change.
	trend float64
	// atLeast errs low in either direction. It is exact in a steady flow, and in
	// a young one, where nothing drops out yet.
	atLeast float64
}

func newRate(firstSum, lastSum float64, span time.Duration) rate {
	period := nifi.ActivityPeriod.Seconds()
	change := (lastSum - firstSum) / span.Seconds()
	r := rate{mean: max(lastSum/period, 0), trend: max(firstSum/period+change, 0)}
	if change >= 0 {
		r.atLeast = max(r.mean, change)
	} else {
		r.atLeast = min(r.mean, r.trend)
	}
	return r
}

// recent follows a rise as soon as it is certain, and a fall only slowly.
func (r rate) recent() float64 { return max(r.mean, r.atLeast) }

// medianGrowth is the typical growth per second of a value in each sample. One
// batch that arrives at once does not move it.
func (w window) medianGrowth(values []float64) float64 {
	var growths []float64
	for i := 1; i < len(w); i++ {
		if seconds := w[i].Time.Sub(w[i-1].Time).Seconds(); seconds > 0 {
			growths = append(growths, (values[i]-values[i-1])/seconds)
		}
	}
	slices.Sort(growths)
	return (growths[(len(growths)-1)/2] + growths[len(growths)/2]) / 2
}

func sum[T any](items []T, value func(T) float64) (total float64) {
	for _, item := range items {
		total += value(item)
	}
	return total
}
