//go:build realnifi

package e2e

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nifikit/nifikit/drain"
	"github.com/nifikit/nifikit/internal/test/testcluster"
)

// drainWatching drains a node, and shows each event to watch. The node stays a
// member, so that the next test need not wait for it to restart.
func drainWatching(t *testing.T, c *testcluster.Cluster, node *testcluster.Node, watch func(drain.Status)) drain.Status {
	t.Helper()
	drainer := drain.New(clientAs(t, c, c.Admin, c.URLs()), drain.Options{OnEvent: func(e drain.Event) {
		t.Log(e.Time.Format("15:04:05.0"), e.Status)
		watch(e.Status)
	}})
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	statuses, err := drainer.RunAll(ctx, drain.Request{Target: drain.Target{ID: node.ID(t), Address: node.Address}, KeepMembership: true})
	if err != nil {
		t.Fatal(err)
	}
	return statuses[0]
}

func queuedInAll(canvas testcluster.Canvas) (total int) {
	for _, queued := range canvas.Queued() {
		total += queued
	}
	return total
}

func waitUntil(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("still waiting for %s", what)
		}
	}
}

func wantAllOnSurvivors(t *testing.T, canvas testcluster.Canvas, drained *testcluster.Node, want int) {
	t.Helper()
	waitUntil(t, fmt.Sprint(want, " FlowFiles on the nodes that stay"), func() bool { return queuedInAll(canvas) == want })
	if left := drained.Queued(t); left != 0 {
		t.Errorf("the drained node holds %d FlowFiles", left)
	}
}

func TestDrainWaitsForAStatelessTransaction(t *testing.T) {
	c := testcluster.LivedIn(t)
	if strings.HasPrefix(c.Version(), "1.") {
		t.Skip("NiFi 1 has no stateless groups")
	}
	dir := t.TempDir()
	command, started, release := filepath.Join(dir, "command"), filepath.Join(dir, "started"), filepath.Join(dir, "release")
	script := fmt.Sprintf("#!/bin/sh\nprintf . >>%q\nwhile [ -d %q ] && [ ! -e %q ]; do sleep 0.2; done\n", started, dir, release)
	if err := os.WriteFile(command, []byte(script), 0o700); err != nil { //nolint:gosec // NiFi runs it
		t.Fatal(err)
	}
	canvas := c.NewCanvas(t, "", "stateless")
	group := canvas.Child("transaction", testcluster.Settings{"executionEngine": "STATELESS", "statelessFlowTimeout": "5 min"})
	source := group.Processor(testcluster.Processor{Type: "GenerateFlowFile", Period: "1 hour"})
	slow := group.Processor(testcluster.Processor{
		Type: "ExecuteStreamCommand", Properties: map[string]string{"Command Path": command}, Terminate: []string{"output stream", "nonzero status"},
	})
	out := group.OutputPort("out", false)
	group.Connect(source, slow, "success")
	group.Connect(slow, out, "original")
	canvas.Connect(out, canvas.Funnel())
	canvas.Start()
	waitUntil(t, "a transaction on every node", func() bool {
		marks, _ := os.ReadFile(started) // missing at first
		return len(marks) == len(c.Nodes)
	})

	node, waited := c.Followers(t)[0], false
	drainWatching(t, c, node, func(s drain.Status) {
		if strings.Contains(s.Message, "threads are still at work") {
			waited = os.WriteFile(release, nil, 0o600) == nil
		}
	})
	if !waited {
		t.Fatal("the node was called safe to stop in mid-transaction")
	}
	wantAllOnSurvivors(t, canvas, node, len(c.Nodes))
}

// sendWithoutConfirming sends one FlowFile by site-to-site, and returns the
// function that confirms it and gives NiFi's status.
func sendWithoutConfirming(t *testing.T, c *testcluster.Cluster, node *testcluster.Node, port testcluster.Component) (confirm func() int) {
	t.Helper()
	send := func(method, path string, body []byte) (status int, location string) {
		request, err := http.NewRequestWithContext(t.Context(), method, node.URL+path, bytes.NewReader(body))
		if err != nil {
			t.Fatal(err)
		}
		request.Header.Set("X-Nifi-Site-To-Site-Protocol-Version", "1")
		if body != nil {
			request.Header.Set("Content-Type", "application/octet-stream")
		}
		response, err := c.HTTPClient(c.Admin).Do(request)
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = response.Body.Close() }()
		text, _ := io.ReadAll(response.Body) // only for the log
		t.Logf("%s %s: %d %s", method, path, response.StatusCode, text)
		return response.StatusCode, response.Header.Get("Location")
	}
	_, location := send(http.MethodPost, "/nifi-api/data-transfer/input-ports/"+port.ID+"/transactions", nil)
	transaction, err := url.Parse(location)
	if err != nil {
		t.Fatal(err)
	}
	const content = "order"
	noAttributes := make([]byte, 4)
	packet := append(binary.BigEndian.AppendUint64(noAttributes, uint64(len(content))), content...)
	if status, _ := send(http.MethodPost, transaction.Path+"/flow-files", packet); status != http.StatusAccepted {
		t.Fatalf("the FlowFile was answered with %d", status)
	}
	return func() int {
		status, _ := send(http.MethodDelete, transaction.Path+"?responseCode=12", nil)
		return status
	}
}

func TestDrainOutlastsSiteToSiteSenders(t *testing.T) {
	c := testcluster.LivedIn(t)
	canvas := c.NewCanvas(t, "", "site-to-site")
	nested := canvas.Child("edge", nil)
	port := nested.InputPort("orders", true)
	nested.Connect(port, nested.Funnel())
	c.Grant(t, testcluster.AdminIdentity, "write", "/data-transfer/input-ports/"+port.ID)
	canvas.Start()
	node := c.Followers(t)[0]
	late, tooLate := sendWithoutConfirming(t, c, node, port), sendWithoutConfirming(t, c, node, port)

	var confirmed int
	drainWatching(t, c, node, func(s drain.Status) {
		if strings.Contains(s.Message, "site-to-site sender") && confirmed == 0 {
			confirmed = late()
		}
	})
	if confirmed != http.StatusOK {
		t.Errorf("the confirmation after the offload got %d, want 200", confirmed)
	}
	if status := tooLate(); status == http.StatusOK {
		t.Error("the node took data after it was called safe to stop")
	}
	wantAllOnSurvivors(t, canvas, node, 1)
}

func TestDrainWarnsOfFragments(t *testing.T) {
	c := testcluster.LivedIn(t)
	canvas := c.NewCanvas(t, "", "fragments")
	splitting, merging := canvas.Child("split", nil), canvas.Child("merge", nil)
	source := splitting.Processor(testcluster.Processor{
		Type: "GenerateFlowFile", Period: "1 hour", Properties: map[string]string{"Batch Size": "4", "File Size": "10 B"},
	})
	split := splitting.Processor(testcluster.Processor{Type: "SegmentContent", Properties: map[string]string{"Segment Size": "1 B"}, Terminate: []string{"original"}})
	merge := merging.Processor(testcluster.Processor{Type: "MergeContent", Properties: map[string]string{"Merge Strategy": "Defragment"}})
	out, in := splitting.OutputPort("segments", false), merging.InputPort("to merge", false)
	splitting.Connect(source, split, "success")
	splitting.Connect(split, out, "segments")
	canvas.Connect(out, in)
	merging.Connect(in, merge)
	splitting.Start()
	waitUntil(t, "the fragments", func() bool { return queuedInAll(canvas) == 120 })

	node := c.Followers(t)[0]
	const want = `40 FlowFiles wait for MergeContent "MergeContent"`
	if got := runDrain(t, c, 0, "would be drained", "drain", "-node", node.Address, "-dry-run"); !strings.Contains(got.stderr, want) {
		t.Errorf("the dry run does not say %q", want)
	}
	if status := drainWatching(t, c, node, func(drain.Status) {}); !strings.Contains(status.Warning, want) {
		t.Errorf("warning = %q, want %q", status.Warning, want)
	}
	wantAllOnSurvivors(t, canvas, node, 120)
}
