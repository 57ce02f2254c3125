package scale_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
	"github.com/nifikit/nifikit/scale"
	"github.com/nifikit/nifikit/scale/scaletest"
)

// instance returns the wanted instance nifi-i.
func instance(i int) scale.Instance {
	name := fmt.Sprintf("nifi-%d", i)
	return scale.Instance{Name: name, Address: name + ":8443", Identity: "CN=" + name}
}

func instances(numbers ...int) []scale.Instance {
	var all []scale.Instance
	for _, i := range numbers {
		all = append(all, instance(i))
	}
	return all
}

func names(instances []scale.Instance) []string {
	var all []string
	for _, instance := range instances {
		all = append(all, instance.Name)
	}
	return all
}

// overridden is a provider with some of its methods replaced.
type overridden struct {
	scale.Provider
	list  func(context.Context) ([]scale.Instance, error)
	start func(context.Context, scale.StartRequest) error
	stop  func(context.Context, scale.StopRequest) error
}

func (o overridden) List(ctx context.Context) ([]scale.Instance, error) {
	if o.list != nil {
		return o.list(ctx)
	}
	return o.Provider.List(ctx)
}

func (o overridden) Start(ctx context.Context, r scale.StartRequest) error {
	if o.start != nil {
		return o.start(ctx, r)
	}
	return o.Provider.Start(ctx, r)
}

func (o overridden) Stop(ctx context.Context, r scale.StopRequest) error {
	if o.stop != nil {
		return o.stop(ctx, r)
	}
	return o.Provider.Stop(ctx, r)
}

// A world is a simulated cluster on a platform, under virtual time.
type world struct {
	*testing.T
	*scaletest.Provider
	cluster *nifitest.Cluster
	client  *nifi.Client
	events  []scale.NodeStatus
}

// inWorld runs test on a cluster of that many nodes.
func inWorld(t *testing.T, nodes int, test func(w *world)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) { test(newWorld(t, nifitest.Config{Nodes: nifitest.Names(nodes)})) })
}

func newWorld(t *testing.T, config nifitest.Config) *world {
	w := &world{T: t, cluster: nifitest.NewForTest(t, config)}
	w.Provider = scaletest.NewProvider(w.cluster)
	w.Wanted(nifitest.Names(6)...) // so that clients have their URLs
	var err error
	w.client, err = w.cluster.Client()
	w.must(err)
	return w
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

// kill ends a process, and lists its instance in the given state.
func (w *world) kill(name string, state scale.State) {
	w.cluster.Node(name).Kill()
	w.Edit(name, func(i *scale.Instance) { i.State = state })
}

// vanish takes a machine away without a trace.
func (w *world) vanish(name string) {
	w.cluster.Node(name).Kill()
	w.Forget(name)
}

func (w *world) scaler(opts scale.Options) *scale.Scaler { return w.scalerOn(w.Provider, opts) }

func (w *world) scalerOn(provider scale.Provider, opts scale.Options) *scale.Scaler {
	if opts.Admit == nil {
		opts.Admit = w.Admit
	}
	opts.OnEvent = func(e scale.Event) { w.events = append(w.events, e.Node) }
	return scale.New(w.client, provider, opts)
}

// within returns a context that ends after d.
func (w *world) within(d time.Duration) context.Context {
	ctx, cancel := context.WithTimeout(w.Context(), d)
	w.Cleanup(cancel)
	return ctx
}

// converge runs to the end, and checks the outcome against the simulator.
func (w *world) converge(s *scale.Scaler, wanted []scale.Instance) {
	w.Helper()
	status, err := s.Run(w.within(time.Hour), wanted)
	w.must(err)
	if len(status.Nodes) != len(wanted) {
		w.Errorf("status = %v, want only the %d wanted nodes", status.Nodes, len(wanted))
	}
	if problem := unsettled(w.cluster, wanted); problem != "" {
		w.Error(problem)
	}
	if lost := w.cluster.Ledger().Lost; lost != 0 {
		w.Errorf("%d FlowFiles were lost", lost)
	}
}

// unsettled says how the cluster differs from the wanted list, if it does.
func unsettled(cluster *nifitest.Cluster, wanted []scale.Instance) string {
	for _, node := range cluster.Nodes() {
		want := slices.Contains(names(wanted), node.Name)
		if node.Running != want || want && node.State != nifi.Connected || !want && node.State != "" {
			return fmt.Sprintf("%s: wanted %t, running %t, listed as %q", node.Name, want, node.Running, node.State)
		}
	}
	return ""
}

// stepFor takes steps for a while, whatever they say, and returns the last status.
func (w *world) stepFor(d time.Duration, s *scale.Scaler, wanted []scale.Instance) (status scale.Status) {
	for began := time.Now(); time.Since(began) < d; {
		status, _ = s.Step(w.Context(), wanted)
		// Ever longer pauses keep hours cheap, and the end is not overslept.
		passed := time.Since(began)
		time.Sleep(max(status.RetryAfter, min(passed/20, (d-passed)/2)))
	}
	return status
}

// stepUntil takes steps until NiFi lists nifi-2 in a state.
func (w *world) stepUntil(s *scale.Scaler, wanted []scale.Instance, state nifi.NodeState) {
	const name = "nifi-2"
	w.Helper()
	for end := time.Now().Add(time.Hour); time.Now().Before(end); {
		status, _ := s.Step(w.Context(), wanted)
		if w.state(name) == state {
			return
		}
		time.Sleep(status.RetryAfter)
		if w.state(name) == state {
			return
		}
	}
	w.Fatalf("%s is %q, want %q", name, w.state(name), state)
}

func (w *world) state(name string) nifi.NodeState { return w.cluster.Node(name).Status().State }
func (w *world) id(name string) string            { return w.cluster.Node(name).Status().ID }

func (w *world) configure(name string, change func(*nifitest.NodeConfig)) {
	w.cluster.Node(name).Configure(change)
}

// disconnect does what an administrator would, and forgets the request.
func (w *world) disconnect(name string) {
	w.Helper()
	_, err := w.client.DisconnectNode(w.Context(), w.id(name))
	w.must(err)
	time.Sleep(3 * time.Second)
	w.cluster.ClearRequests()
}

// writes returns the writes that NiFi was sent, as "DELETE" or the state asked for.
func (w *world) writes() []string {
	var writes []string
	for _, request := range w.cluster.Requests() {
		if request.Method == http.MethodDelete {
			writes = append(writes, request.Method)
		}
		for _, state := range []nifi.NodeState{nifi.Disconnecting, nifi.Offloading, nifi.Connecting} {
			if strings.Contains(request.Body, `"`+string(state)+`"`) {
				writes = append(writes, string(state))
			}
		}
	}
	return writes
}

func (w *world) phases(name string) []scale.Phase {
	var phases []scale.Phase
	for _, event := range w.events {
		if event.Name == name {
			phases = append(phases, event.Phase)
		}
	}
	return phases
}

func (w *world) expectNode(status scale.Status, name string, phase scale.Phase, reason scale.Reason) {
	w.Helper()
	i := slices.IndexFunc(status.Nodes, func(n scale.NodeStatus) bool { return n.Name == name })
	if i < 0 || status.Nodes[i].Phase != phase || status.Nodes[i].Reason != reason {
		w.Errorf("status = %+v, want %s in phase %q with reason %q", status.Nodes, name, phase, reason)
	}
}

func expect[T any](w *world, what string, got []T, want ...T) {
	w.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		w.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// clientThrough returns a client whose requests pass through wrap.
func (w *world) clientThrough(wrap func(*http.Request, http.RoundTripper) (*http.Response, error)) (*nifi.Client, error) {
	direct, err := w.cluster.HTTPClient(nifitest.Admin)
	if err != nil {
		return nil, err
	}
	transport := roundTripper(func(r *http.Request) (*http.Response, error) { return wrap(r, direct.Transport) })
	return nifi.NewClient(w.cluster.URLs(), nifi.WithHTTPClient(&http.Client{Transport: transport}))
}
