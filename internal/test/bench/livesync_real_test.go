//go:build realnifi

package bench

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/internal/test/testcluster"
	"github.com/nifikit/nifikit/nifi"
)

// BenchmarkLiveSyncRequests counts what each run sends to a fresh cluster of
// three nodes, from a new client. Run it with -benchtime 1x.
func BenchmarkLiveSyncRequests(b *testing.B) {
	for b.Loop() {
		c := testcluster.Start(b, testcluster.Options{})
		layOutSyncFlow(b, c)
		for _, run := range syncRuns() {
			b.ReportMetric(float64(loggedRequests(b, c, run)), run.name+"-requests")
		}
	}
	b.ReportMetric(0, "ns/op")
}

// BenchmarkLiveSyncIdle times a run with nothing to do at 1,000 users, in turn
// with its baseline, which reads the two lists. It reports the medians.
func BenchmarkLiveSyncIdle(b *testing.B) {
	idle := syncRun{name: "nothing-to-do", users: 1000}
	c := testcluster.Start(b, testcluster.Options{LayoutOnly: true})
	for _, node := range c.Nodes {
		// The files take in a moment what would be a thousand writes.
		store, err := authorizer.OpenHome(node.Home)
		if err == nil {
			_, err = authorizer.Reconcile(b.Context(), store, syncSpec(idle.users), authorizer.Options{})
		}
		if err != nil {
			b.Fatal(err)
		}
	}
	c.StartAll(b)
	layOutSyncFlow(b, c)
	client := syncClient(b, c)
	syncRun{name: "grant by path", users: idle.users, writes: true}.reconcile(b, client)
	requests := loggedRequests(b, c, idle)

	var syncs, lists []time.Duration
	for b.Loop() {
		began := time.Now()
		_, usersErr := client.Users(b.Context())
		_, groupsErr := client.Groups(b.Context())
		if err := errors.Join(usersErr, groupsErr); err != nil {
			b.Fatal(err)
		}
		between := time.Now()
		idle.reconcile(b, client)
		lists, syncs = append(lists, between.Sub(began)), append(syncs, time.Since(between))
	}
	slices.Sort(syncs)
	slices.Sort(lists)
	sync, list := syncs[len(syncs)/2].Seconds(), lists[len(lists)/2].Seconds()
	b.ReportMetric(float64(requests), "requests")
	b.ReportMetric(sync*1000, "sync-ms")
	b.ReportMetric(list*1000, "lists-ms")
	b.ReportMetric(sync/list, "ratio")
	b.ReportMetric(0, "ns/op")
}

func layOutSyncFlow(b *testing.B, c *testcluster.Cluster) {
	for i := range syncProcessGroups {
		c.Group(b, syncProcessGroup(i))
	}
}

func syncClient(b *testing.B, c *testcluster.Cluster) *nifi.Client {
	client, err := nifi.NewClient(c.URLs(), nifi.WithCAFile(c.CAFile), nifi.WithCertificateFiles(c.Admin.CertFile, c.Admin.KeyFile))
	if err != nil {
		b.Fatal(err)
	}
	return client
}

// loggedRequests returns how many requests the nodes logged for a run, less
// those that they forwarded to each other.
func loggedRequests(b *testing.B, c *testcluster.Cluster, run syncRun) int {
	count := func() (direct int) {
		// A node logs a request only after it has answered.
		time.Sleep(time.Second)
		for _, node := range c.Nodes {
			log, err := os.ReadFile(node.RequestLog)
			if err != nil {
				b.Fatal(err)
			}
			direct += strings.Count(string(log), "\n") - strings.Count(string(log), `"Apache NiFi`)
		}
		return direct
	}
	before := count()
	run.reconcile(b, syncClient(b, c))
	return count() - before
}
