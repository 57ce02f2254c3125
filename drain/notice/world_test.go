package notice_test

import (
	"context"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/nifikit/nifikit/drain/aws"
	"github.com/nifikit/nifikit/drain/notice"
	"github.com/nifikit/nifikit/internal/test/fakeaws"
	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

// A world is a simulated cluster, a queue, hooks and a handler, on virtual time.
// The instance "i-X" carries the node "X". Names that start with "i-other"
// belong to another cluster.
type world struct {
	*testing.T
	cluster *nifitest.Cluster
	client  *nifi.Client
	queue   *fakeaws.Queue
	hooks   *fakeaws.Hooks
	locate  notice.Locator
	sources []notice.Source

	handler *notice.Handler
	stop    func()

	mu     sync.Mutex
	events []notice.Event
	writes []write
}

// A write is a request that changes a node: DISCONNECTING, OFFLOADING,
// CONNECTING or DELETE.
type write struct {
	node, verb string
	at         time.Time
}

const perNode = 1000

// fullDrain is what is written to drain one node.
func fullDrain() []string { return []string{"DISCONNECTING", "OFFLOADING", "DELETE"} }

func inWorld(t *testing.T, nodes int, test func(*world)) {
	t.Helper()
	t.Parallel()
	synctest.Test(t, func(t *testing.T) { test(newWorld(t, nodes)) })
}

func newWorld(t *testing.T, nodes int) *world {
	w := &world{T: t, queue: fakeaws.NewQueue(), hooks: new(fakeaws.Hooks), locate: locateByName, stop: func() {}}
	var err error
	w.cluster, err = nifitest.New(nifitest.Config{Nodes: nifitest.Names(nodes)})
	w.must(err)
	w.client, err = w.cluster.Client()
	w.must(err)
	source, err := aws.NewQueueSource(w.queue, w.hooks)
	w.must(err)
	w.sources = []notice.Source{source}
	for _, name := range nifitest.Names(nodes) {
		w.cluster.Node(name).Enqueue(perNode)
	}
	w.cluster.Intercept(w.recordWrite)
	t.Cleanup(func() { w.stop() })
	time.Sleep(10 * time.Minute) // so that the nodes are older than any notice
	return w
}

func locateByName(_ context.Context, machine string) (notice.Machine, error) {
	if strings.HasPrefix(machine, "i-other") {
		return notice.Machine{}, nil
	}
	return notice.Machine{Ours: true, Names: []string{strings.TrimPrefix(machine, "i-")}}, nil
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

// verb returns what a request does to a node, and the node's name.
func (w *world) verb(r nifitest.Request) (verb, node string) {
	if r.Method == http.MethodGet {
		return "", ""
	}
	verb = r.Method
	for _, status := range []string{"DISCONNECTING", "OFFLOADING", "CONNECTING"} {
		if strings.Contains(r.Body, `"`+status+`"`) {
			verb = status
		}
	}
	for _, n := range w.cluster.Nodes() {
		if n.ID == path.Base(r.Path) {
			node = n.Name
		}
	}
	return verb, node
}

func (w *world) recordWrite(r nifitest.Request) nifitest.Fault {
	if verb, node := w.verb(r); verb != "" {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.writes = append(w.writes, write{node, verb, time.Now()})
	}
	return nifitest.Fault{}
}

// outage makes NiFi answer 503 until the result is called.
func (w *world) outage() (end func()) {
	return w.cluster.Intercept(func(nifitest.Request) nifitest.Fault {
		return nifitest.Fault{Status: http.StatusServiceUnavailable, Body: "no Cluster Coordinator elected"}
	})
}

// start ends the handler, if one is running, and starts a new one.
func (w *world) start(opts notice.Options) {
	w.Helper()
	w.stop()
	opts.OnEvent = func(e notice.Event) {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.events = append(w.events, e)
	}
	handler, err := notice.NewHandler(w.client, w.sources, w.locate, opts)
	w.must(err)
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error, 1)
	go func() { ended <- handler.Run(ctx) }()
	w.handler, w.stop = handler, sync.OnceFunc(func() {
		cancel()
		if err := <-ended; err != nil {
			w.Errorf("Run: %v", err)
		}
	})
}

// scaleIn puts each node's machine in the group's hook, and announces that.
func (w *world) scaleIn(nodes ...string) (messages []string) {
	for _, node := range nodes {
		messages = append(messages, fakeaws.Lifecycle(w.hooks.Start("i-"+node, fakeaws.Hook, 5*time.Minute), time.Now()))
	}
	w.queue.Send(messages...)
	return messages
}

func (w *world) hook(node string) fakeaws.HookState { return w.hooks.State("i-"+node, fakeaws.Hook) }

// startNew starts a machine that has never been a member.
func (w *world) startNew(node string) {
	w.cluster.Grant("CN="+node, nifi.ResourceProxy, nifi.Write)
	w.cluster.Node(node).Enqueue(perNode)
	w.must(w.cluster.Node(node).Start())
}

// slow makes a node's offload take about d.
func (w *world) slow(node string, d time.Duration) {
	w.cluster.Node(node).Configure(func(c *nifitest.NodeConfig) { c.OffloadRate = perNode / d.Seconds() })
}

func (w *world) blockOffload(node string, blocked bool) {
	w.cluster.Node(node).Configure(func(c *nifitest.NodeConfig) { c.OffloadBlocked = blocked })
}

func (w *world) pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// until waits for a condition, which must hold within the limit.
func (w *world) until(limit time.Duration, what string, holds func() bool) {
	w.Helper()
	for end := time.Now().Add(limit); !holds(); w.pass(250 * time.Millisecond) {
		if time.Now().After(end) {
			for _, e := range w.eventsOf("") {
				w.Logf("%s %s %s %s %v %v", e.Time.Format(time.TimeOnly), e.Kind, e.Machine, e.Outcome, e.Nodes, e.Err)
			}
			w.Fatalf("not within %s: %s", limit, what)
		}
	}
}

func (w *world) untilAcknowledged(limit time.Duration) {
	w.Helper()
	w.until(limit, "every message is acknowledged", func() bool { return w.queue.Len() == 0 })
}

func (w *world) untilState(limit time.Duration, node string, state nifi.NodeState) {
	w.Helper()
	w.until(limit, node+" is "+string(state), func() bool { return w.cluster.Node(node).Status().State == state })
}

// eventsOf returns the events of a kind, or all for the empty kind.
func (w *world) eventsOf(kind notice.EventKind) []notice.Event {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(w.events), func(e notice.Event) bool { return kind != "" && e.Kind != kind })
}

func (w *world) only(kind notice.EventKind) notice.Event {
	w.Helper()
	events := w.eventsOf(kind)
	if len(events) != 1 {
		w.Fatalf("%d events of kind %s, want 1: %+v", len(events), kind, events)
	}
	return events[0]
}

func (w *world) allWrites() []write {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.writes)
}

// when returns the time of the first such write.
func (w *world) when(node, verb string) time.Time {
	w.Helper()
	for _, write := range w.allWrites() {
		if write.node == node && write.verb == verb {
			return write.at
		}
	}
	w.Fatalf("no %s for %s", verb, node)
	return time.Time{}
}

func (w *world) want(what string, got, want any) {
	w.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		w.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func (w *world) wantWrites(node string, verbs ...string) {
	w.Helper()
	var got []string
	for _, write := range w.allWrites() {
		if write.node == node {
			got = append(got, write.verb)
		}
	}
	w.want("writes to "+node, got, verbs)
}

func (w *world) wantOutcomes(outcomes ...notice.Outcome) {
	w.Helper()
	var got []notice.Outcome
	for _, e := range w.eventsOf(notice.EventFinished) {
		got = append(got, e.Outcome)
	}
	w.want("outcomes", got, outcomes)
}

// wantDrained checks for one whole drain, after which the node holds nothing.
func (w *world) wantDrained(nodes ...string) {
	w.Helper()
	for _, node := range nodes {
		w.wantWrites(node, fullDrain()...)
		status := w.cluster.Node(node).Status()
		w.want("state of "+node, status.State, nifi.NodeState(""))
		w.want("FlowFiles on "+node, status.FlowFiles, int64(0))
	}
}

// A script is a source whose polls a test decides.
type script struct {
	name string
	poll func(ctx context.Context) ([]notice.Message, error)
}

func (s script) Name() string                                       { return s.name }
func (s script) Poll(ctx context.Context) ([]notice.Message, error) { return s.poll(ctx) }

// always is a source that shows the same notices on every poll.
func always(notices ...notice.Notice) script {
	return script{"always", func(context.Context) ([]notice.Message, error) { return []notice.Message{{Notices: notices}}, nil }}
}
