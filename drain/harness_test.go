package drain

import (
	"context"
	"encoding/json"
	"net/http"
	"path"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

// A world is a simulated cluster on virtual time, with 1,000 FlowFiles on each
// node, and a Drainer whose events are kept.
type world struct {
	*testing.T
	*nifitest.Cluster
	client *nifi.Client
	*Drainer

	mu     sync.Mutex
	events []string
}

func simulate(t *testing.T, config nifitest.Config, test func(w *world)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		w := &world{T: t, Cluster: nifitest.NewForTest(t, config)}
		var err error
		w.client, err = w.Client()
		w.must(err)
		for _, node := range w.Nodes() {
			w.Node(node.Name).Enqueue(1000)
		}
		w.restartCaller(Options{})
		test(w)
	})
}

// restartCaller replaces the Drainer with one that remembers nothing.
func (w *world) restartCaller(opts Options) {
	opts.OnEvent = func(e Event) {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.events = append(w.events, e.Status.summary())
	}
	w.Drainer = New(w.client, opts)
}

func (s Status) summary() string {
	return decision{phase: s.Phase, reason: s.Reason, action: s.Action}.summary()
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) target(name string) Target {
	node := w.Node(name).Status()
	return Target{ID: node.ID, Address: node.Address}
}

func (w *world) within(limit time.Duration) context.Context {
	ctx, cancel := context.WithTimeout(w.Context(), limit)
	w.Cleanup(cancel)
	return ctx
}

// run runs one request for at most limit, and checks how it ends.
func (w *world) run(request Request, limit time.Duration, want string) Status {
	w.Helper()
	statuses, err := w.RunAll(w.within(limit), request)
	status := statuses[0]
	if status.summary() != want || (err == nil) != (status.SafeToStop() || status.Phase == PhaseHeld) {
		w.Fatalf("RunAll() = %q, %v; want %q", status.summary(), err, want)
	}
	return status
}

// drain drains a node, and checks that it is empty and gone.
func (w *world) drain(name string) {
	w.Helper()
	w.run(Request{Target: w.target(name)}, 10*time.Minute, "drained delete")
	w.wantGone(name)
}

// stepUntil takes steps until one leaves the node in a state.
func (w *world) stepUntil(name string, state nifi.NodeState) {
	w.Helper()
	ctx := w.within(10 * time.Minute)
	for w.Node(name).Status().State != state {
		statuses, err := w.StepAll(ctx, Request{Target: w.target(name), KeepMembership: true})
		w.must(err)
		time.Sleep(max(statuses[0].RetryAfter, time.Millisecond))
	}
}

func (w *world) wantGone(name string) {
	w.Helper()
	if node := w.Node(name).Status(); node.State != "" || node.FlowFiles != 0 {
		w.Errorf("%s is %q with %d FlowFiles, want it unlisted and empty", name, node.State, node.FlowFiles)
	}
}

func (w *world) wantState(name string, want nifi.NodeState) {
	w.Helper()
	if got := w.Node(name).Status().State; got != want {
		w.Errorf("%s is %q, want %q", name, got, want)
	}
}

// wantWrites checks all writes so far, each as the node's name and the state
// asked for, or DELETE.
func (w *world) wantWrites(want ...string) {
	w.Helper()
	if diff := cmp.Diff(want, w.writes()); diff != "" {
		w.Errorf("writes (-want +got):\n%s", diff)
	}
}

func (w *world) writes() []string {
	names := map[string]string{}
	for _, node := range w.Nodes() {
		names[node.ID] = node.Name
	}
	var writes []string
	for _, request := range w.Requests() {
		if request.Method == http.MethodGet || request.Status != http.StatusOK {
			continue
		}
		body := struct{ Node struct{ Status string } }{}
		body.Node.Status = request.Method
		if request.Body != "" {
			w.must(json.Unmarshal([]byte(request.Body), &body))
		}
		writes = append(writes, names[path.Base(request.Path)]+" "+body.Node.Status)
	}
	return writes
}

func (w *world) wantEvents(want ...string) {
	w.Helper()
	if diff := cmp.Diff(want, w.events); diff != "" {
		w.Errorf("events (-want +got):\n%s", diff)
	}
}

// count returns how many requests so far had a path with this ending.
func (w *world) count(suffix string) (n int) {
	for _, request := range w.Requests() {
		if strings.HasSuffix(request.Path, suffix) {
			n++
		}
	}
	return n
}

func offloadRate(perSecond float64) func(*nifitest.NodeConfig) {
	return func(c *nifitest.NodeConfig) { c.OffloadRate = perSecond }
}

func offloadBlocked(blocked bool) func(*nifitest.NodeConfig) {
	return func(c *nifitest.NodeConfig) { c.OffloadBlocked = blocked }
}

func protocolBlocked(blocked bool) func(*nifitest.NodeConfig) {
	return func(c *nifitest.NodeConfig) { c.ProtocolBlocked = blocked }
}

func generator(c *nifitest.NodeConfig)  { c.IngestRate = 20 }
func apiBlocked(c *nifitest.NodeConfig) { c.APIBlocked = true }

func isWrite(r nifitest.Request) bool { return r.Method != http.MethodGet }

// answer gives the matching requests this answer instead of the cluster's.
func (w *world) answer(status int, body string, matches func(nifitest.Request) bool) (remove func()) {
	return w.Intercept(func(r nifitest.Request) nifitest.Fault {
		if matches(r) {
			return nifitest.Fault{Status: status, Body: body}
		}
		return nifitest.Fault{}
	})
}
