package drain

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

func TestCheckSpace(t *testing.T) {
	const total, plenty = 100_000, 50_000
	for name, tt := range map[string]struct {
		survivors string
		free      [3]int64 // on a, b and c
		queuedOnA int64
		limit     float64
		full      bool
	}{
		"the first gets two shares":    {survivors: "abc", free: [3]int64{600, 300, 300}},
		"and lacks the room":           {survivors: "abc", free: [3]int64{599, plenty, plenty}, full: true},
		"another lacks it":             {survivors: "abc", free: [3]int64{plenty, plenty, 299}, full: true},
		"the first of those that stay": {survivors: "bc", free: [3]int64{0, 799, plenty}, full: true},
		"full, but leaving":            {survivors: "bc", free: [3]int64{0, 800, 400}},
		"a lone survivor gets all":     {survivors: "a", free: [3]int64{1199}, full: true},
		"used by the archive":          {survivors: "a", free: [3]int64{1000}, limit: 0.995},
		"too full to hold an archive":  {survivors: "a", free: [3]int64{1000}, limit: 0.92, full: true},
		"used by queues":               {survivors: "a", free: [3]int64{1000}, queuedOnA: total - 1100, limit: 0.995, full: true},
	} {
		known := disks{archiveLimit: tt.limit}
		var survivors nifi.Nodes
		for i, id := range []string{"a", "b", "c"} {
			known.load.Nodes = append(known.load.Nodes, nifi.NodeLoad{NodeID: id, Disk: &nifi.Disk{FreeBytes: tt.free[i], TotalBytes: total}})
			if strings.Contains(tt.survivors, id) {
				survivors = append(survivors, nifi.Node{ID: id})
			}
		}
		known.load.Nodes[0].Bytes = tt.queuedOnA
		if _, full := checkSpace(1200, survivors, known); full != tt.full {
			t.Errorf("%s: full = %t", name, full)
		}
	}
}

// Each disk is 85% used, which only NiFi 2 lets its archive reach.
func TestArchiveIsNotCountedAsUsed(t *testing.T) {
	for version, want := range map[string]string{"2.6.0": "disconnecting disconnect", "1.28.1": "blocked noSpace"} {
		simulate(t, nifitest.Config{Version: version}, func(w *world) {
			const gibibyte = 1 << 20 // in FlowFiles
			w.freeDiskOnFirst(15 * gibibyte)
			w.Node("nifi-2").Enqueue(30 * gibibyte)
			if planned, err := w.Plan(w.Context(), w.requests("nifi-2")...); err != nil || planned[0].summary() != want {
				t.Errorf("%s: Plan() = %v, %v, want %s", version, planned, err, want)
			}
		})
	}
}

func (w *world) freeDiskOnFirst(flowFiles int64) {
	w.Node("nifi-0").Configure(func(c *nifitest.NodeConfig) { c.FreeDisk = flowFiles * 1024 })
}

func TestFullSurvivorBlocksTheOffload(t *testing.T) {
	simulate(t, nifitest.Config{}, func(w *world) {
		w.freeDiskOnFirst(1500) // enough for one node's data, but not for two
		time.Sleep(5 * time.Second)
		requests := w.requests("nifi-1", "nifi-2")
		planned, err := w.Plan(w.Context(), requests...)
		w.must(err)
		statuses, _ := w.RunAll(w.within(time.Minute), requests...)
		for _, status := range append(planned, statuses...) {
			if status.summary() != "blocked noSpace" || !strings.Contains(status.Message, "nifi-0") {
				t.Errorf("status = %v", status)
			}
		}
		w.run(Request{Target: w.target("nifi-1"), Abandon: true}, time.Minute, "drained delete")

		w.freeDiskOnFirst(1)
		w.run(Request{Target: w.target("nifi-2"), Abandon: true}, time.Minute, "blocked noSpace")
		w.restartCaller(Options{SkipDiskCheck: true})
		w.drain("nifi-2")
	})
}

func TestUnreadableDisksDoNotBlock(t *testing.T) {
	for _, status := range []int{http.StatusForbidden, http.StatusInternalServerError} {
		simulate(t, nifitest.Config{}, func(w *world) {
			w.freeDiskOnFirst(1)
			w.answer(status, "", func(r nifitest.Request) bool { return r.Path == "/system-diagnostics" })
			w.drain("nifi-2")
		})
	}
}
