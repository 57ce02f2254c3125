//go:build realnifi

package e2e

import (
	"context"
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nifikit/nifikit/drain"
	"github.com/nifikit/nifikit/internal/test/testcluster"
)

// runStatusOn returns what one node says about a component, such as "/processors/ID".
func runStatusOn(t *testing.T, c *testcluster.Cluster, node *testcluster.Node, component string) string {
	t.Helper()
	_, body := node.Do(t, http.MethodGet, "/flow"+component+"/status?nodewise=true", "")
	type snapshot struct{ RunStatus string }
	var answer map[string]json.RawMessage
	var status struct {
		Own   snapshot `json:"aggregateSnapshot"`
		Nodes []struct {
			Address  string
			Snapshot snapshot `json:"statusSnapshot"`
		} `json:"nodeSnapshots"`
	}
	if json.Unmarshal([]byte(body), &answer) != nil || json.Unmarshal(append(answer["processorStatus"], answer["portStatus"]...), &status) != nil {
		t.Fatalf("%s on NiFi %s: %s", component, c.Version(), body)
	}
	for _, part := range status.Nodes {
		if part.Address == node.Host {
			return part.Snapshot.RunStatus
		}
	}
	return status.Own.RunStatus
}

// TestWorkOff has each node split four FlowFiles into ten fragments, which reach a
// running merge slowly. One drain is canceled while it works off, and one is not.
func TestWorkOff(t *testing.T) {
	c := testcluster.LivedIn(t)
	canvas, merged := c.NewCanvas(t, "", "work off"), t.TempDir()
	splitting := canvas.Child("split", nil)
	source := splitting.Processor(testcluster.Processor{
		Type: "GenerateFlowFile", Period: "1 hour", Properties: map[string]string{"Batch Size": "4", "File Size": "10 B"},
	})
	split := splitting.Processor(testcluster.Processor{Type: "SegmentContent", Properties: map[string]string{"Segment Size": "1 B"}, Terminate: []string{"original"}})
	out := splitting.OutputPort("segments", false)
	slow := canvas.Processor(testcluster.Processor{Type: "RouteOnAttribute", Period: "100 millis"})
	canvas.Update("/processors/"+slow.ID, testcluster.Settings{"config": testcluster.Settings{"runDurationMillis": 0}}) // one at a time
	merge := canvas.Processor(testcluster.Processor{
		Type: "MergeContent", Properties: map[string]string{"Merge Strategy": "Defragment"}, Terminate: []string{"original"},
	})
	put := canvas.Processor(testcluster.Processor{
		Type: "PutFile", Properties: map[string]string{"Directory": filepath.Join(merged, "${UUID()}")}, Terminate: []string{"success"},
	})
	failed := canvas.Funnel()
	splitting.Connect(source, split, "success")
	splitting.Connect(split, out, "segments")
	canvas.Connect(out, slow)
	canvas.Connect(slow, merge, "unmatched")
	canvas.Connect(merge, put, "merged")
	canvas.Connect(merge, failed, "failure")
	canvas.Connect(put, failed, "failure")
	splitting.Start()
	waitUntil(t, "the fragments", func() bool { return queuedInAll(canvas) == 120 })
	canvas.SetRunStatus(merge, "RUNNING")
	canvas.SetRunStatus(put, "RUNNING")

	edge := c.NewCanvas(t, "", "edge")
	port := edge.InputPort("orders", true)
	edge.Connect(port, edge.Funnel())
	edge.Start()

	node, sources := c.Followers(t)[0], []string{"/processors/" + source.ID, "/input-ports/" + port.ID}
	sourcesAre := func(want string, nodes ...*testcluster.Node) bool {
		for _, n := range nodes {
			if slices.ContainsFunc(sources, func(path string) bool { return runStatusOn(t, c, n, path) != want }) {
				return false
			}
		}
		return true
	}
	ctx, cancel := context.WithTimeout(t.Context(), 4*time.Minute)
	defer cancel()
	request := drain.Request{Target: drain.Target{ID: node.ID(t), Address: node.Address}, KeepMembership: true}
	newDrainer := func() *drain.Drainer {
		return drain.New(clientAs(t, c, c.Admin, c.URLs()), drain.Options{WorkOff: time.Minute, OnEvent: func(e drain.Event) {
			t.Log(e.Time.Format("04:05.0"), e.Status, e.Status.Warning)
		}})
	}
	stopSources := func() {
		drainer := newDrainer()
		waitUntil(t, "the work-off", func() bool {
			statuses, _ := drainer.StepAll(ctx, request) // a failure shows as another phase
			return statuses[0].Phase == drain.PhaseWorkingOff
		})
		if !sourcesAre("Stopped", node) || !sourcesAre("Running", c.Coordinator(t)) {
			t.Fatalf("the sources are not stopped on %s alone", node)
		}
	}

	stopSources()
	drainer := newDrainer()
	waitUntil(t, "the node to rejoin", func() bool {
		status, _ := drainer.Cancel(ctx, request.Target) // likewise
		return status.Phase == drain.PhaseCanceled
	})
	waitUntil(t, "the sources to run on every node", func() bool { return sourcesAre("Running", c.Nodes...) })
	waitUntil(t, "the restarted source's fragments", func() bool { return queuedInAll(canvas) == 160 })

	edge.Delete() // or the drain would wait for site-to-site senders
	sources = sources[:1]

	// The caller dies after stopping the sources, and another carries on.
	canvas.SetRunStatus(slow, "RUNNING")
	stopSources()
	held := node.Queued(t)
	statuses, err := newDrainer().RunAll(ctx, request)
	if err != nil || held < 20 || strings.Contains(statuses[0].Warning, "MergeContent") {
		t.Errorf("RunAll() = %+v, %v, with %d FlowFiles to work off", statuses, err, held)
	}
	waitUntil(t, "every fragment to merge", func() bool { return queuedInAll(canvas) == 0 })
	files, _ := filepath.Glob(filepath.Join(merged, "*", "*")) // the pattern is well formed
	for _, file := range files {
		if content, err := os.ReadFile(file); err != nil || len(content) != 10 {
			t.Errorf("%s has %d bytes (%v), want 10", file, len(content), err)
		}
	}
	if len(files) != 16 {
		t.Errorf("%d FlowFiles were merged, want 16", len(files))
	}
}
