//go:build realnifi

package bench

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/nifikit/nifikit/drain"
	"github.com/nifikit/nifikit/internal/test/testcluster"
	"github.com/nifikit/nifikit/nifi"
)

var offloadPercent = flag.Int("offload-percent", 100, "run BenchmarkOffload at this share of its size, from 1 to 100")

// An offloadLoad is queued in batches, since one session holds all its FlowFiles in memory.
type offloadLoad struct {
	name                     string
	batches, flowFiles, size int // flowFiles in each batch
}

func (l offloadLoad) share(percent int) offloadLoad {
	l.flowFiles = max(l.flowFiles*percent/100, 1)
	return l
}

func (l offloadLoad) total() nifi.Queue {
	count := int64(l.batches * l.flowFiles)
	return nifi.Queue{FlowFiles: count, Bytes: count * int64(l.size)}
}

// BenchmarkOffload times an offload from its order until the node is empty, with
// one socket to each survivor, as NiFi ships, and with four. Run it with -benchtime 1x.
func BenchmarkOffload(b *testing.B) {
	large := offloadLoad{"large", 1, 100, 10_000_000}.share(*offloadPercent)
	small := offloadLoad{"small", 10, 20_000, 1000}.share(*offloadPercent)
	b.Logf("load average before any node starts: %.1f", loadAverage())
	for _, sockets := range []string{"1", "4"} {
		b.Run("sockets="+sockets, func(b *testing.B) {
			c := testcluster.Start(b, testcluster.Options{
				FullSpeed: true, Properties: map[string]string{"nifi.cluster.load.balance.connections.per.node": sockets},
			})
			node := c.Followers(b)[0]
			timeOffload(b, c, node, offloadLoad{"warm-up", 1, 5000, 40_000}.share(*offloadPercent))
			for _, load := range []offloadLoad{large, small} {
				b.Run(load.name, func(b *testing.B) { reportOffload(b, c, node, load) })
			}
		})
	}
}

func reportOffload(b *testing.B, c *testcluster.Cluster, node *testcluster.Node, load offloadLoad) {
	var offload, plain time.Duration
	for b.Loop() {
		plain += timePlainCopy(b, load.total().Bytes)
		offload += timeOffload(b, c, node, load)
	}
	seconds := offload.Seconds() / float64(b.N)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(seconds, "s/offload")
	b.ReportMetric(plain.Seconds()/float64(b.N), "s/copy")
	b.ReportMetric(float64(load.total().Bytes)/1e6/seconds, "MB/s")
	b.ReportMetric(float64(load.total().FlowFiles)/seconds, "FlowFiles/s")
	b.ReportMetric(loadAverage(), "load-average")
}

// timeOffload queues a load on one node alone, drains that, and reconnects it.
func timeOffload(b *testing.B, c *testcluster.Cluster, node *testcluster.Node, load offloadLoad) time.Duration {
	b.Helper()
	canvas := c.NewCanvas(b, "", load.name)
	// A source for each batch, since NiFi may ignore a second order to run once.
	var sources []testcluster.Component
	for range load.batches {
		source := canvas.Processor(testcluster.Processor{Type: "GenerateFlowFile", Period: "1 hour", Properties: map[string]string{
			"Batch Size": strconv.Itoa(load.flowFiles), "File Size": fmt.Sprint(load.size, " B"), "Data Format": "Binary",
		}})
		canvas.Update("/connections/"+canvas.Connect(source, canvas.Funnel(), "success"),
			testcluster.Settings{"backPressureObjectThreshold": 1_000_000, "backPressureDataSizeThreshold": "10 GB"})
		sources = append(sources, source)
	}

	client, err := nifi.NewClient(c.URLs(), nifi.WithHTTPClient(c.HTTPClient(c.Admin)))
	if err != nil {
		b.Fatal(err)
	}
	drainer := drain.New(client, drain.Options{SkipDiskCheck: true})
	request := drain.Request{Target: drain.Target{ID: node.ID(b), Address: node.Address}, KeepMembership: true, Hold: true}
	if _, err := drainer.RunAll(b.Context(), request); err != nil {
		b.Fatal(err)
	}
	for batch, source := range sources {
		runOnceOn(b, node, source, (batch+1)*load.flowFiles)
	}
	request.Hold = false
	if _, err := drainer.RunAll(b.Context(), request); err != nil {
		b.Fatal(err)
	}

	var moved int64
	for _, queued := range canvas.Queued() {
		moved += int64(queued)
	}
	rate := drainer.MeasuredRate()
	if moved != load.total().FlowFiles || rate.FlowFiles == 0 {
		b.Fatalf("%d FlowFiles moved at %+v, want %d", moved, rate, load.total().FlowFiles)
	}
	node.SetStatus(b, "CONNECTING")
	c.WaitConnected(b)
	canvas.Delete()
	return time.Duration(float64(moved) / rate.FlowFiles * float64(time.Second))
}

// runOnceOn runs a source on a disconnected node, which then holds that many FlowFiles.
func runOnceOn(b *testing.B, node *testcluster.Node, source testcluster.Component, want int) {
	b.Helper()
	path, ordered, answer := "/processors/"+source.ID, false, ""
	for deadline := time.Now().Add(2 * time.Minute); node.Queued(b) < want; time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.Fatalf("%s holds %d FlowFiles, want %d: %.300s", node, node.Queued(b), want, answer)
		}
		if ordered {
			continue
		}
		var processor struct{ Revision json.RawMessage }
		if _, answer = node.Do(b, http.MethodGet, path, ""); json.Unmarshal([]byte(answer), &processor) == nil {
			var status int // a refusal while the last run is ending
			status, answer = node.Do(b, http.MethodPut, path+"/run-status",
				fmt.Sprintf(`{"revision":%s,"state":"RUN_ONCE","disconnectedNodeAcknowledged":true}`, processor.Revision))
			ordered = status == http.StatusOK
		}
	}
}

// timePlainCopy sends one file over TLS on loopback into another. Like NiFi as
// shipped, it does not wait for the disk.
func timePlainCopy(b *testing.B, size int64) time.Duration {
	b.Helper()
	from, to := filepath.Join(testcluster.TempDir(b), "from"), filepath.Join(testcluster.TempDir(b), "to")
	defer func() { _, _ = os.Remove(from), os.Remove(to) }()
	server := httptest.NewTLSServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if err := writeFile(to, r.Body, size); err != nil {
			b.Error(err)
		}
	}))
	defer server.Close()
	if err := writeFile(from, rand.Reader, size); err != nil {
		b.Fatal(err)
	}

	start := time.Now()
	file, err := os.Open(from)
	if err != nil {
		b.Fatal(err)
	}
	response, err := server.Client().Post(server.URL, "application/octet-stream", file) // which closes it
	if err != nil {
		b.Fatal(err)
	}
	_ = response.Body.Close()
	return time.Since(start)
}

func writeFile(name string, content io.Reader, size int64) error {
	file, err := os.Create(name)
	if err != nil {
		return err
	}
	_, err = io.CopyN(file, content, size)
	return errors.Join(err, file.Close())
}

// loadAverage is that of the last minute, or -1 where /proc does not show it.
func loadAverage() float64 {
	content, _ := os.ReadFile("/proc/loadavg") // its absence fails the parse
	first, _, _ := strings.Cut(string(content), " ")
	average, err := strconv.ParseFloat(first, 64)
	if err != nil {
		return -1
	}
	return average
}
