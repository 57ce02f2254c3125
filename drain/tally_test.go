package drain_test

import (
	"slices"
	"testing"

	"github.com/nifikit/nifikit/drain"
	"github.com/nifikit/nifikit/nifi"
)

func TestTallyCountsOnlyWhatAnOffloadWasSeenToMove(t *testing.T) {
	holds := func(state nifi.NodeState, flowFiles int64) drain.Status {
		return drain.Status{Member: state, Progress: drain.Progress{Left: &nifi.Queue{FlowFiles: flowFiles, Bytes: 10 * flowFiles}}}
	}
	moved := func(flowFiles int64) []drain.Moved {
		return []drain.Moved{{Queue: nifi.Queue{FlowFiles: flowFiles, Bytes: 10 * flowFiles}}}
	}
	for name, tt := range map[string]struct {
		seen []drain.Status
		want []drain.Moved
	}{
		"processed before the offload": {[]drain.Status{holds(nifi.Disconnected, 900), holds(nifi.Offloading, 100), holds("", 0)}, moved(100)},
		"grew as processors stopped":   {[]drain.Status{holds(nifi.Offloading, 100), holds(nifi.Offloading, 120), holds(nifi.Offloaded, 0)}, moved(120)},
		"cut short":                    {[]drain.Status{holds(nifi.Offloading, 100), holds(nifi.Offloading, 70), {Member: nifi.Offloading}}, moved(30)},
		"offloaded by an earlier run":  {[]drain.Status{holds(nifi.Offloaded, 0), holds("", 0)}, nil},
		"abandoned":                    {[]drain.Status{holds(nifi.Disconnected, 100), {}}, nil},
	} {
		var tally drain.Tally
		for _, status := range tt.seen {
			tally.Observe([]drain.Status{status})
		}
		if got := tally.Moved(); !slices.Equal(got, tt.want) {
			t.Errorf("%s: got %v, want %v", name, got, tt.want)
		}
	}
}
