package rebalance

import (
	"strings"
	"testing"
	"time"

	"github.com/nifikit/nifikit/nifi"
)

func holding(counts ...int64) (nodes []nifi.NodeQueue) {
	for _, count := range counts {
		nodes = append(nodes, nifi.NodeQueue{Queue: nifi.Queue{FlowFiles: count}})
	}
	return nodes
}

func TestDecisions(t *testing.T) {
	idle, moving := nifi.Connection{ID: "c", Writable: true}, nifi.Connection{ID: "c", Writable: true, Moving: true}
	plain := nifi.Connection{ID: "c", Writable: true, LoadBalancing: nifi.LoadBalancing{Strategy: nifi.DoNotLoadBalance}}
	before, during := situation.beforeSwitch, situation.whileMoving
	for name, tt := range map[string]struct {
		decide func(situation) decision
		situation
		phase  Phase
		reason Reason
	}{
		"gone":                    {before, situation{}, PhaseSkipped, ReasonDeleted},
		"one node":                {before, situation{settings: plain, nodes: holding(9)}, PhaseSkipped, ReasonOneNode},
		"empty":                   {before, situation{settings: plain, nodes: holding(0, 0)}, PhaseSkipped, ReasonEven},
		"cannot be divided":       {before, situation{settings: plain, nodes: holding(1, 0, 0)}, PhaseSkipped, ReasonEven},
		"one of many is empty":    {before, situation{settings: plain, nodes: holding(99, 99, 99, 99, 99, 99, 99, 99, 99, 99, 99, 0)}, PhaseMoving, ""},
		"too late":                {before, situation{settings: plain, nodes: holding(9, 0), outOfTime: true}, PhaseSkipped, ReasonTimeout},
		"deleted meanwhile":       {during, situation{}, PhaseSkipped, ReasonDeleted},
		"even as batches cross":   {during, situation{settings: moving, nodes: holding(50, 50), quiet: time.Hour}, PhaseMoving, ""},
		"even under steady input": {during, situation{settings: moving, nodes: holding(50, 50), evenSince: evenFor}, PhaseBalanced, ""},
		"dealt, and yet uneven":   {during, situation{settings: idle, nodes: holding(90, 10)}, PhaseIncomplete, ReasonUneven},
	} {
		tt.opts = Options{}.withDefaults()
		if got := tt.decide(tt.situation); got.phase != tt.phase || got.reason != tt.reason {
			t.Errorf("%s: got %+v, want %s %s", name, got, tt.phase, tt.reason)
		}
	}
}

// Flows store markers, so these must keep their meaning.
func TestStoredMarkers(t *testing.T) {
	for marker, want := range map[string]nifi.LoadBalancing{
		"nifikit.rebalance:DO_NOT_LOAD_BALANCE":  {Strategy: nifi.DoNotLoadBalance},
		"nifikit.rebalance:DO_NOT_LOAD_BALANCE:": {Strategy: nifi.DoNotLoadBalance, Attribute: new("")},
		"nifikit.rebalance:ROUND_ROBIN:a:b":      {Strategy: nifi.RoundRobin, Attribute: new("a:b")},
	} {
		stored := nifi.LoadBalancing{Strategy: nifi.RoundRobin, Attribute: &marker}
		if !restored(stored).Equal(want) || !switched(want).Equal(stored) {
			t.Errorf("%q does not stand for %+v", marker, want)
		}
	}
}

func TestWarning(t *testing.T) {
	got := warning(nifi.ConnectionQueue{Merge: "Reassemble", VersionedGroup: "Finance"})
	if !strings.Contains(got, `go on to "Reassemble"`) || !strings.Contains(got, `group "Finance" shows as modified`) || warning(nifi.ConnectionQueue{}) != "" {
		t.Errorf("warning() = %q", got)
	}
}
