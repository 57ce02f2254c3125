//go:build realnifi

package e2e

import (
	"bytes"
	"context"
	"flag"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/nifikit/nifikit/internal/test/testcluster"
	"github.com/nifikit/nifikit/scale"
)

var runRescue = flag.Bool("rescue", false, "run TestRescue, which starts nodes four more times")

// volumes is a provider that keeps each node's volume until it is stopped as empty.
type volumes struct{ *processes }

func (v volumes) List(ctx context.Context) ([]scale.Instance, error) {
	listed, err := v.processes.List(ctx)
	for i := range listed {
		listed[i].HasFlow, listed[i].MayHoldData = true, !v.stoppedEmpty[listed[i].Name]
	}
	return listed, err
}

// settle runs a new scaler to its end, and returns each stranded node with its phase and reason.
func (v volumes) settle(t *testing.T, c *testcluster.Cluster, rescue bool, wanted ...*testcluster.Node) (stranded []string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	client := clientAs(t, c, c.Admin, c.URLs())
	status, err := scale.New(client, v, scale.Options{Rescue: rescue, GhostGrace: time.Second, OnEvent: func(e scale.Event) {
		t.Log(e.Time.Format("04:05.0"), e.Node)
	}}).Run(ctx, asWanted(wanted))
	if err != nil {
		t.Fatal(err)
	}
	for _, node := range status.Stranded {
		stranded = append(stranded, node.Name+" "+string(node.Phase)+" "+string(node.Reason))
	}
	return stranded
}

// TestRescue kills a node with 900 FlowFiles and rescues them. Then it kills another,
// and deletes the connection that holds its data.
func TestRescue(t *testing.T) {
	if !*runRescue {
		t.Skip("it takes minutes: run it with -rescue")
	}
	c := testcluster.Start(t, testcluster.Options{})
	v := volumes{newProcesses(c.Nodes)}
	stays, first, second := c.Coordinator(t), c.Followers(t)[0], c.Followers(t)[1]
	canvas := c.NewCanvas(t, "", "orders")
	c.QueueLoad(t, testcluster.Load{PerNode: 900, Group: canvas.ID})
	wantStranded := func(got []string, want ...string) {
		t.Helper()
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("stranded (-want +got):\n%s", diff)
		}
	}

	first.Kill()
	stranded := v.settle(t, c, true, stays, second)
	if strings.HasPrefix(c.Version(), "1.") {
		wantStranded(stranded, first.Name+" blocked "+string(scale.ReasonMayOrphan))
		stranded, v.stoppedEmpty[first.Name] = nil, true // its owner deletes the volume
	}
	wantStranded(stranded)
	if !v.stoppedEmpty[first.Name] || queuedInAll(canvas) != 2700 {
		t.Errorf("stopped as empty: %v, with %v queued; want %s, and 2700 FlowFiles", v.stoppedEmpty, canvas.Queued(), first)
	}
	c.VerifyNoLoss(t)

	held, flowFile := second.Queued(t), filepath.Join(second.Home, "conf", "flow.json.gz")
	second.Kill()
	flow := readNodeFile(t, flowFile)
	wantStranded(v.settle(t, c, false, stays), second.Name+" stranded ")
	canvas.Delete()
	reason := scale.ReasonFlowRefused
	if strings.HasPrefix(c.Version(), "1.") { // which would let the node join, without its data
		reason = scale.ReasonMayOrphan
	}
	for range 2 { // a start that was refused must leave the volume such that the next is too
		wantStranded(v.settle(t, c, true, stays), second.Name+" blocked "+string(reason))
	}
	if v.stoppedEmpty[second.Name] || !bytes.Equal(readNodeFile(t, flowFile), flow) {
		t.Errorf("%s was stopped as empty, or its flow has changed", second)
	}

	// As the documentation advises, a standalone NiFi still finds the data.
	properties := filepath.Join(second.Home, "conf", "nifi.properties")
	standalone := bytes.ReplaceAll(readNodeFile(t, properties), []byte("nifi.cluster.is.node=true"), []byte("nifi.cluster.is.node=false"))
	if err := os.WriteFile(properties, standalone, 0o600); err != nil {
		t.Fatal(err)
	}
	second.Start(t)
	waitUntil(t, "the standalone node", func() bool {
		status, _ := second.Do(t, http.MethodGet, "/flow/status", "")
		return status == http.StatusOK
	})
	if kept := second.Queued(t); kept != held {
		t.Errorf("the volume holds %d FlowFiles, want %d", kept, held)
	}
}

func readNodeFile(t *testing.T, name string) []byte {
	t.Helper()
	content, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return content
}
