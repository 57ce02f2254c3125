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
	for name, tt := range map[string]struct {
		survivors nifi.Nodes
		disk      *nifi.Disk
		full      bool
	}{
		"room for an uneven share":  {nifi.Nodes{{ID: "a"}, {ID: "b"}}, &nifi.Disk{FreeBytes: 750}, false},
		"room for an even one only": {nifi.Nodes{{ID: "a"}, {ID: "b"}}, &nifi.Disk{FreeBytes: 749}, true},
		"room for all":              {nifi.Nodes{{ID: "a"}}, &nifi.Disk{FreeBytes: 1000}, false},
		"not readable":              {nifi.Nodes{{ID: "a"}}, nil, false},
		"full, but leaving":         {nifi.Nodes{{ID: "b"}}, &nifi.Disk{}, false},
	} {
		load := nifi.Load{Nodes: []nifi.NodeLoad{{NodeID: "a", Disk: tt.disk}}}
		if _, full := checkSpace(1000, tt.survivors, load); full != tt.full {
			t.Errorf("%s: full = %t", name, full)
		}
	}
}

func (w *world) freeDisk(name string, flowFiles int64) {
	w.Node(name).Configure(func(c *nifitest.NodeConfig) { c.FreeDisk = flowFiles * 1024 })
}

func TestFullSurvivorBlocksTheOffload(t *testing.T) {
	simulate(t, nifitest.Config{}, func(w *world) {
		w.freeDisk("nifi-0", 1500) // enough for one node's data, but not for two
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

		w.freeDisk("nifi-0", 1)
		w.run(Request{Target: w.target("nifi-2"), Abandon: true}, time.Minute, "blocked noSpace")
		w.restartCaller(Options{SkipDiskCheck: true})
		w.drain("nifi-2")
	})
}

func TestUnreadableDisksDoNotBlock(t *testing.T) {
	for _, status := range []int{http.StatusForbidden, http.StatusInternalServerError} {
		simulate(t, nifitest.Config{}, func(w *world) {
			w.freeDisk("nifi-0", 1)
			w.answer(status, "", func(r nifitest.Request) bool { return r.Path == "/system-diagnostics" })
			w.drain("nifi-2")
		})
	}
}
