package drain

import (
	"strings"
	"testing"
	"time"

	"github.com/nifikit/nifikit/nifi"
)

func TestRoster(t *testing.T) {
	beat := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	nodes := nifi.Nodes{
		{ID: "leader", State: nifi.Connected, Heartbeat: beat, Coordinator: true},
		{ID: "slow", State: nifi.Connected, Heartbeat: beat.Add(-15 * time.Second)},
		{ID: "new", State: nifi.Connected},
		{ID: "dead", State: nifi.Connected, Heartbeat: beat.Add(-16 * time.Second)},
		{ID: "joining", State: nifi.Connecting},
		{ID: "out", State: nifi.Disconnected},
	}
	for leaving, want := range map[string]struct{ survivors, next string }{
		"out":         {"leader slow new", ""},
		"unknown":     {"leader slow new", ""},
		"leader out":  {"slow new", "leader"},
		"leader slow": {"new", "slow"},
		"slow new":    {"leader", "slow"},
		"joining":     {"leader slow new", "joining"},
	} {
		ids := map[string]int{}
		for id := range strings.FieldsSeq(leaving) {
			ids[id] = 0
		}
		got := newRoster(nodes, ids)
		var survivors []string
		for _, node := range got.survivors {
			survivors = append(survivors, node.ID)
		}
		if strings.Join(survivors, " ") != want.survivors || got.next != want.next {
			t.Errorf("%s leaving: survivors %q and next %q, want %+v", leaving, survivors, got.next, want)
		}
	}
}
