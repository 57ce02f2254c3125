package testcluster

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

const (
	// listenerPortProperty gives each node's listener its own port, which it binds on every address.
	listenerPortProperty = "listener.port"
	// sendInterval outpaces the consumer, which takes a bundle of three records each half second.
	sendInterval = 50 * time.Millisecond
	// backlog is how many FlowFiles wait on each node when StartTraffic returns.
	backlog = 10
)

// Traffic is a running flow, and senders who note each record that it accepts.
type Traffic struct {
	// Canvas holds the flow.
	Canvas Canvas

	consumer  Component
	delivered string // the folder that the consumer writes to
	stop      func()

	mu       sync.Mutex
	accepted []string
}

// StartTraffic runs this flow under the process group Finance, and sends numbered
// records to every node until [Traffic.Verify] or the end of the test:
//
//	Intake: listener ─(round robin)→ Reports: merge → slow consumer
//
// It returns once data has backed up on every connected node.
func (c *Cluster) StartTraffic(tb testing.TB) *Traffic {
	tb.Helper()
	t := &Traffic{Canvas: c.NewCanvas(tb, c.Group(tb, "Finance"), "Payments")}
	var err error
	t.delivered, err = os.MkdirTemp(c.dir, "delivered-")
	check(tb, err)
	t.build()
	t.Canvas.Start()

	ctx, cancel := context.WithCancel(context.Background())
	var senders sync.WaitGroup
	for _, n := range c.allNodes() {
		senders.Go(func() { t.send(ctx, n) })
	}
	t.stop = func() {
		cancel()
		senders.Wait()
	}
	tb.Cleanup(t.stop)
	_, err = c.awaitHoldings(t.Canvas.ID, "a backlog on every node", func(h holding) bool { return h.FlowFiles >= backlog })
	check(tb, err)
	return t
}

func (t *Traffic) build() {
	intake, reports := t.Canvas.Child("Intake", nil), t.Canvas.Child("Reports", nil)
	out, in := intake.OutputPort("received", false), reports.InputPort("to report", false)
	listener := intake.Processor(Processor{Type: "ListenHTTP", Properties: map[string]string{
		"Listening Port": "${" + listenerPortProperty + "}",
	}})
	merge := reports.Processor(Processor{Type: "MergeContent", Terminate: []string{"original"}, Properties: map[string]string{
		"Minimum Number of Entries": "3", "Maximum Number of Entries": "3", "Max Bin Age": "1 sec",
	}})
	t.consumer = reports.Processor(Processor{
		Type: "PutFile", Period: "500 millis", Terminate: []string{"success"}, Properties: map[string]string{"Directory": t.delivered + "/${uuid}"},
	})
	intake.Connect(listener, out, "success")
	t.Canvas.Update("/connections/"+t.Canvas.Connect(out, in), Settings{"loadBalanceStrategy": "ROUND_ROBIN"})
	reports.Connect(in, merge)
	reports.Connect(merge, t.consumer, "merged")
	reports.Connect(merge, merge, "failure")
	reports.Connect(t.consumer, t.consumer, "failure")
}

// send posts records to one node. One that the node does not accept is not sent
// again, and may arrive or not.
func (t *Traffic) send(ctx context.Context, n *Node) {
	url := "http://" + net.JoinHostPort(n.Host, strconv.Itoa(n.port(listenerPorts))) + "/contentListener"
	client := &http.Client{Timeout: settling, Transport: &http.Transport{}}
	defer client.CloseIdleConnections()
	for number := 0; ctx.Err() == nil; number++ {
		record := fmt.Sprintf("%s-%d\n", n.Name, number)
		if response, err := client.Post(url, "text/plain", strings.NewReader(record)); err == nil {
			_ = response.Body.Close() // it is empty
			if response.StatusCode == http.StatusOK {
				t.mu.Lock()
				t.accepted = append(t.accepted, record)
				t.mu.Unlock()
			}
		}
		time.Sleep(sendInterval)
	}
}

// Verify stops the senders, lets the connected nodes work off their queues, and
// fails the test unless every accepted record was delivered. Stop a drained node
// first, so that nothing it still holds can count.
func (t *Traffic) Verify(tb testing.TB) {
	tb.Helper()
	t.stop()
	consumer := "/processors/" + t.consumer.ID
	t.Canvas.Update(consumer, Settings{"state": "STOPPED"})
	t.Canvas.Update(consumer, Settings{"config": Settings{"schedulingPeriod": "0 sec"}})
	t.Canvas.Start()
	var doubled int
	err := t.Canvas.cluster.await("every accepted record to be delivered", nil, func() error {
		delivered, err := readDelivered(t.delivered)
		if err == nil {
			doubled, err = account(t.accepted, delivered)
		}
		return err
	})
	if err != nil {
		_, queues := t.Canvas.cluster.Do(tb, http.MethodGet, "/flow/process-groups/"+t.Canvas.ID+"/status?recursive=true&nodewise=true", "")
		tb.Fatalf("testcluster: %v; the connected nodes hold %v:\n%s", err, t.Canvas.Queued(), queues)
	}
	tb.Logf("testcluster: all %d accepted records were delivered, %d of them twice", len(t.accepted), doubled)
}

// readDelivered returns the content of the bundles that the consumer has finished.
func readDelivered(folder string) (string, error) {
	bundles, err := filepath.Glob(filepath.Join(folder, "*", "[^.]*"))
	if err != nil {
		return "", err
	}
	var delivered strings.Builder
	for _, bundle := range bundles {
		content, err := os.ReadFile(bundle)
		if err != nil {
			return "", err
		}
		delivered.Write(content)
	}
	return delivered.String(), nil
}

// account fails unless each accepted record is a line of delivered. NiFi delivers
// at least once, so records that came twice are only counted.
func account(accepted []string, delivered string) (doubled int, err error) {
	times := map[string]int{}
	for record := range strings.Lines(delivered) {
		times[record]++
	}
	var lost []string
	for _, record := range accepted {
		if times[record] == 0 {
			lost = append(lost, record)
		} else if times[record] > 1 {
			doubled++
		}
	}
	switch {
	case len(accepted) == 0:
		return 0, errors.New("no record was accepted, so none could have been lost")
	case len(lost) > 0:
		return 0, fmt.Errorf("%d of %d accepted records are missing, such as %q", len(lost), len(accepted), lost[0])
	}
	return doubled, nil
}
