package scale_test

import (
	"slices"
	"testing"
	"time"

	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/scale"
)

// A fleet is five candidates, of which the first three are connected.
// nifi-1 is the newest and the primary node, and nifi-0 is the least busy.
type fleet struct {
	candidates []scale.Instance
	nodes      nifi.Nodes
}

func newFleet() *fleet {
	f := &fleet{candidates: instances(0, 1, 2, 3, 4)}
	f.candidates[3].State, f.candidates[4].State = scale.Stopped, scale.Stopped
	for i, day := range []int{1, 3, 2} {
		f.candidates[i].Since = time.Date(2020, 1, day, 0, 0, 0, 0, time.UTC)
		f.nodes = append(f.nodes, nifi.Node{
			ID: f.candidates[i].Name, Address: f.candidates[i].Address, State: nifi.Connected,
			Primary: i == 1, Queued: &nifi.Queue{FlowFiles: int64(i)},
		})
	}
	return f
}

func TestChoose(t *testing.T) {
	for name, tt := range map[string]struct {
		change   func(*fleet)
		strategy scale.Strategy
		replicas int
		want     []int
	}{
		"newest":              {nil, scale.Newest, 2, []int{0, 2}},
		"no strategy":         {nil, "", 1, []int{0}},
		"non-primary":         {nil, scale.NonPrimary, 2, []int{0, 1}},
		"least busy":          {nil, scale.LeastBusy, 2, []int{1, 2}},
		"growth, in order":    {nil, scale.LeastBusy, 4, []int{0, 1, 2, 3}},
		"too few candidates":  {nil, scale.Newest, 9, []int{0, 1, 2, 3, 4}},
		"a negative count":    {nil, scale.Newest, -1, nil},
		"then no coordinator": {func(f *fleet) { f.nodes[2].Coordinator = true }, scale.NonPrimary, 2, []int{1, 2}},
		"unknown is busy":     {func(f *fleet) { f.nodes[0].Queued = nil }, scale.LeastBusy, 2, []int{0, 2}},
		"leaving goes first":  {func(f *fleet) { f.nodes[2].State = nifi.Disconnected }, scale.LeastBusy, 2, []int{0, 1}},
		"leaving comes back":  {func(f *fleet) { f.nodes[2].State = nifi.Offloading }, scale.Newest, 3, []int{0, 1, 2}},
		"a kept volume first": {func(f *fleet) { f.candidates[4].HasFlow = true }, scale.Newest, 4, []int{0, 1, 2, 4}},
		"a start stands":      {func(f *fleet) { f.candidates[4].State = scale.Running }, scale.Newest, 4, []int{0, 1, 2, 4}},
		"joining goes first":  {func(f *fleet) { f.nodes[0].State = nifi.Connecting }, scale.Newest, 2, []int{1, 2}},
		"the cluster is down": {func(f *fleet) { f.nodes = nil }, scale.NonPrimary, 2, []int{0, 2}},
		"no start times": {func(f *fleet) {
			for i := range f.candidates {
				f.candidates[i].Since = time.Time{}
			}
		}, scale.Newest, 2, []int{0, 1}},
		"a restart does not swap places with a drain": {func(f *fleet) {
			f.candidates[1].State, f.nodes[1].State, f.nodes[2].State = scale.Stopped, nifi.Disconnected, nifi.Disconnected
		}, scale.Newest, 2, []int{0, 1}},
		"a deleted node still goes first": {func(f *fleet) {
			f.candidates[2].HasFlow, f.nodes = true, f.nodes[:2]
			f.nodes[1].State = nifi.Disconnected
		}, scale.Newest, 2, []int{0, 1}},
	} {
		f := newFleet()
		if tt.change != nil {
			tt.change(f)
		}
		before := slices.Clone(f.candidates)
		got, want := names(scale.Choose(f.candidates, tt.replicas, f.nodes, tt.strategy)), names(instances(tt.want...))
		if !slices.Equal(got, want) || !slices.Equal(f.candidates, before) {
			t.Errorf("%s: Choose() = %v, want %v and the candidates unchanged", name, got, want)
		}
	}
}

func TestChooseKeepsItsMindWithoutNodes(t *testing.T) {
	for name, change := range map[string]func(*fleet){
		"a new node is starting": func(f *fleet) { f.candidates[3].State, f.candidates[3].Since = scale.Running, time.Now() },
		"a member has failed":    func(f *fleet) { f.candidates[0].State, f.candidates[4].HasFlow = scale.Failed, true },
		"a member is stopping":   func(f *fleet) { f.candidates[0].State = scale.Stopping },
	} {
		f := newFleet()
		for i := range f.nodes {
			f.candidates[i].HasFlow = true
		}
		change(f)
		for replicas := range len(f.candidates) {
			with, without := scale.Choose(f.candidates, replicas, f.nodes, scale.Newest), scale.Choose(f.candidates, replicas, nil, scale.Newest)
			if !slices.Equal(with, without) {
				t.Errorf("%s: Choose() = %v with the nodes, and %v without", name, names(with), names(without))
			}
		}
	}
}

func TestChoosingAtEveryStepDrainsEachNodeOnce(t *testing.T) {
	inWorld(t, 4, func(w *world) {
		for i, name := range []string{"nifi-2", "nifi-0", "nifi-3", "nifi-1"} {
			w.cluster.Node(name).Enqueue(int64(1000 * (i + 1)))
		}
		time.Sleep(10 * time.Second) // for a heartbeat
		s := w.scaler(scale.Options{})
		for status := (scale.Status{}); !status.Done(); time.Sleep(status.RetryAfter) {
			candidates, err := w.List(w.Context())
			w.must(err)
			nodes, err := w.client.Nodes(w.Context())
			w.must(err)
			status, err = s.Step(w.Context(), scale.Choose(candidates, 2, nodes, scale.LeastBusy))
			w.must(err)
		}
		expect(w, "calls", slices.Sorted(slices.Values(w.Calls())), "stop nifi-0 empty", "stop nifi-2 empty")
		if slices.Contains(w.writes(), "CONNECTING") {
			w.Errorf("writes = %v, want no change of mind", w.writes())
		}
	})
}
