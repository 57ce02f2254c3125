package bench

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nifikit/nifikit/drain/aws"
	"github.com/nifikit/nifikit/drain/notice"
	"github.com/nifikit/nifikit/internal/test/fakeaws"
	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

// BenchmarkNoticeDelay times a notice from becoming visible in the metadata to
// the sending of the disconnect request, at the default poll interval. Its
// baseline is the wait for the next poll, which no handler could avoid. The
// first notice appears just after a poll, the worst moment, and the others are
// spread over the interval. Run it with -benchtime 20x.
func BenchmarkNoticeDelay(b *testing.B) {
	cluster, err := nifitest.New(nifitest.Config{TLSDir: b.TempDir()})
	if err != nil {
		b.Fatal(err)
	}
	defer func() { _ = cluster.Close() }()
	admin, err := cluster.HTTPClient(nifitest.Admin)
	if err != nil {
		b.Fatal(err)
	}
	benchmarkNoticeDelay(b, cluster.URLs(), admin, cluster.Node("nifi-2").Status().Address)
}

func benchmarkNoticeDelay(b *testing.B, urls []string, admin *http.Client, node string) {
	var delays, handling []time.Duration
	for i := 0; b.Loop(); i++ {
		admin.CloseIdleConnections() // a handler has been idle for long when a notice comes
		phase := time.Duration(i*350%1000) * time.Millisecond
		visible, polled, sent := timeNotice(b, urls, admin.Transport, node, phase)
		delays, handling = append(delays, sent.Sub(visible)), append(handling, sent.Sub(polled))
	}
	slices.Sort(delays)
	slices.Sort(handling)
	b.ReportMetric(0, "ns/op")
	for unit, d := range map[string]time.Duration{
		"ms/median-delay": delays[len(delays)/2], "ms/worst-delay": slices.Max(delays),
		"ms/median-after-poll": handling[len(handling)/2], "ms/worst-after-poll": slices.Max(handling),
	} {
		b.ReportMetric(d.Seconds()*1000, unit)
	}
}

// disconnectTrap notes the first write and sends none, so the node stays connected.
type disconnectTrap struct {
	http.RoundTripper
	spring func()
}

func (t disconnectTrap) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.Method == http.MethodGet {
		return t.RoundTripper.RoundTrip(r)
	}
	t.spring()
	return nil, context.Canceled
}

// timeNotice runs a new handler, and shows it a notice at a phase after its first poll.
func timeNotice(b *testing.B, urls []string, transport http.RoundTripper, node string, phase time.Duration) (visible, polled, sent time.Time) {
	var service fakeaws.Metadata
	polls := make(chan time.Time, 100)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		arrived := time.Now()
		service.ServeHTTP(w, r)
		if strings.HasSuffix(r.URL.Path, fakeaws.TargetStatePath) {
			polls <- arrived
		}
	}))
	defer server.Close()

	ctx, stop := context.WithTimeout(b.Context(), 30*time.Second)
	defer stop()
	client, clientErr := nifi.NewClient(urls, nifi.WithHTTPClient(&http.Client{Transport: disconnectTrap{transport, func() {
		if ctx.Err() == nil {
			sent = time.Now()
		}
		stop()
	}}}))
	metadata, metadataErr := aws.NewMetadata(server.URL, aws.MetadataOptions{})
	if err := errors.Join(clientErr, metadataErr); err != nil {
		b.Fatal(err)
	}
	handler, err := notice.NewHandler(client, metadata.Sources(), func(context.Context, string) (notice.Machine, error) {
		return notice.Machine{Names: []string{node}}, nil
	}, notice.Options{})
	if err != nil {
		b.Fatal(err)
	}

	ended := make(chan error)
	go func() { ended <- handler.Run(ctx) }()
	time.Sleep(time.Until((<-polls).Add(phase)))
	visible = time.Now()
	service.Set(fakeaws.TargetStatePath, "Terminated")
	if err := <-ended; err != nil || sent.IsZero() {
		b.Fatalf("no disconnect was sent: %v", err)
	}
	for polled.Before(visible) && len(polls) > 0 {
		polled = <-polls
	}
	return visible, polled, sent
}
