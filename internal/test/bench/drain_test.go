//go:build realnifi

package bench

import (
	"net/http"
	"os"
	"regexp"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/nifikit/nifikit/drain"
	"github.com/nifikit/nifikit/internal/test/testcluster"
	"github.com/nifikit/nifikit/nifi"
)

// BenchmarkDrain removes a follower that holds 1,000 FlowFiles, in turn with
// NiFi's own decommission and with package drain. Both are timed from their
// first request until the membership is deleted, on a node that has just been
// restarted. Run it with -benchtime 5x.
func BenchmarkDrain(b *testing.B) {
	c := testcluster.Shared(b)
	node := c.Followers(b)[0]
	if node.ManagementURL == "" {
		b.Skip("NiFi 1.x has no management port")
	}
	prepare := func() {
		testcluster.Shared(b)
		c.Queue(b, 1000)
	}
	prepare()
	timeDrain(b, c, node) // warms the nodes that stay

	var theirs, ours time.Duration
	var gaps []time.Duration
	for b.Loop() {
		prepare()
		decommission := timeDecommission(b, c, node)
		prepare()
		run := timeDrain(b, c, node)
		b.Logf("decommission %s, drain %s, OFFLOADED to DELETE %s", decommission, run.took, run.gap)
		theirs, ours, gaps = theirs+decommission, ours+run.took, append(gaps, run.gap)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(theirs.Seconds()/float64(b.N), "s/decommission")
	b.ReportMetric(ours.Seconds()/float64(b.N), "s/drain")
	b.ReportMetric(ours.Seconds()/theirs.Seconds(), "drain/decommission")
	b.ReportMetric(slices.Max(gaps).Seconds(), "s/longest-gap")
}

// BenchmarkLongDrain reports how often a drain polls once its first half
// minute is over. Run it with -benchtime 1x.
func BenchmarkLongDrain(b *testing.B) {
	var polls int
	var window time.Duration
	for b.Loop() {
		c := testcluster.Shared(b)
		for range 20 {
			c.Queue(b, 20_000)
		}
		run := timeDrain(b, c, c.Followers(b)[0])
		b.Logf("drain %s, OFFLOADED to DELETE %s", run.took, run.gap)
		if run.took < 40*time.Second {
			b.Skip("this machine is too fast for the drain to be long")
		}
		window += run.took - 30*time.Second
		polls += len(slices.DeleteFunc(run.polls, func(at time.Duration) bool { return at < 30*time.Second }))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(polls)/window.Seconds(), "polls/s")
}

type drainRun struct {
	took  time.Duration
	gap   time.Duration   // from the coordinator's logging OFFLOADED until the DELETE was sent
	polls []time.Duration // when the node list was read
}

func timeDrain(b *testing.B, c *testcluster.Cluster, node *testcluster.Node) drainRun {
	b.Helper()
	var (
		mu      sync.Mutex
		run     drainRun
		deleted time.Time
		start   = time.Now()
	)
	client, err := nifi.NewClient(c.URLs(), nifi.WithCAFile(c.CAFile), nifi.WithCertificateFiles(c.Admin.CertFile, c.Admin.KeyFile),
		nifi.WithObserver(func(e nifi.Exchange) {
			mu.Lock()
			defer mu.Unlock()
			if e.Route == "/controller/cluster" {
				run.polls = append(run.polls, time.Since(start))
			}
			if e.Method == http.MethodDelete {
				deleted = time.Now().Add(-e.Duration)
			}
		}))
	if err != nil {
		b.Fatal(err)
	}
	drainer := drain.New(client, drain.Options{})
	target, err := drainer.Resolve(b.Context(), node.Address)
	if err == nil {
		_, err = drainer.Run(b.Context(), target)
	}
	if err != nil {
		b.Fatal(err)
	}
	run.took = time.Since(start)
	run.gap = deleted.Sub(awaitLogLine(b, c.Coordinator(b), `state=OFFLOADING.* to .*state=OFFLOADED`))
	c.VerifyNoLoss(b)
	return run
}

// timeDecommission watches the node's log, so that NiFi bears no polling.
func timeDecommission(b *testing.B, c *testcluster.Cluster, node *testcluster.Node) time.Duration {
	b.Helper()
	request, err := http.NewRequestWithContext(b.Context(), http.MethodDelete, node.ManagementURL+"/health/cluster", http.NoBody)
	if err != nil {
		b.Fatal(err)
	}
	start := time.Now()
	response, err := c.HTTPClient(nil).Do(request)
	if err != nil {
		b.Fatal(err)
	}
	if err := response.Body.Close(); err != nil || response.StatusCode != http.StatusAccepted {
		b.Fatalf("decommission: %s, %v", response.Status, err)
	}
	took := awaitLogLine(b, node, "Requested that node be removed from cluster").Sub(start)
	c.VerifyNoLoss(b)
	return took
}

// awaitLogLine returns the time of the last line that matches pattern, in the
// log of the node's latest start.
func awaitLogLine(b *testing.B, node *testcluster.Node, pattern string) time.Time {
	b.Helper()
	const layout = "2006-01-02 15:04:05,000"
	lines := regexp.MustCompile(`(?m)^.*` + pattern)
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(250 * time.Millisecond) {
		log, err := os.ReadFile(node.AppLog)
		if err != nil {
			b.Fatal(err)
		}
		if found := lines.FindAll(log, -1); len(found) > 0 {
			line := found[len(found)-1]
			at, err := time.ParseInLocation(layout, string(line[:len(layout)]), time.Local)
			if err != nil {
				b.Fatal(err)
			}
			return at
		}
	}
	b.Fatalf("%s never logged %q", node, pattern)
	return time.Time{}
}
