package drain

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nifikit/nifikit/nifi"
)

func TestClusterView(t *testing.T) {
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
		got := newClusterView(nodes, ids)
		var survivors []string
		for _, node := range got.survivors {
			survivors = append(survivors, node.ID)
		}
		if strings.Join(survivors, " ") != want.survivors || got.next != want.next {
			t.Errorf("%s leaving: survivors %q and next %q, want %+v", leaving, survivors, got.next, want)
		}
	}
}

// With an interval of a minute, healthy nodes' last heartbeats lie far apart.
func TestNodesThatBeatSeldomAreSurvivors(t *testing.T) {
	var dead atomic.Value
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var nodes []string
		for i := range 3 {
			beat := time.Now().UTC().Add(time.Duration(-20*i) * time.Second).Format("01/02/2006 15:04:05 UTC")
			nodes = append(nodes, fmt.Sprintf(`{"nodeId":"n%d","address":"n%[1]d","apiPort":8443,"status":"CONNECTED","heartbeat":%q}`, i, beat))
		}
		if r.URL.Query().Get("clusterNodeId") == dead.Load() {
			http.Error(w, "Request execution failed", http.StatusInternalServerError)
			return
		}
		_, _ = fmt.Fprintf(w, `{"clusterSummary":{"clustered":true,"connectedToCluster":true},"cluster":{"nodes":[%s]}}`, strings.Join(nodes, ","))
	}))
	defer server.Close()
	client, err := nifi.NewClient([]string{server.URL}, nifi.WithNodeURL(func(address string) string { return server.URL + "/" + address }))
	if err != nil {
		t.Fatal(err)
	}
	drainer := New(client, Options{MinSurvivors: 2, SkipDiskCheck: true})
	for _, down := range []string{"none", "n2"} {
		dead.Store(down)
		for _, id := range []string{"n0", "n1", "n2"} {
			planned, err := drainer.Plan(t.Context(), Request{Target: Target{ID: id}})
			if wantBlock := down != "none" && down != id; err != nil || (planned[0].Reason == ReasonNoSurvivor) != wantBlock {
				t.Errorf("with %s dead, Plan(%s) = %v, %v", down, id, planned, err)
			}
		}
	}
}
