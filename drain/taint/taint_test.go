package taint_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/nifikit/nifikit/drain/notice"
	"github.com/nifikit/nifikit/drain/taint"
	"github.com/nifikit/nifikit/internal/test/fakecloud"
	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

const karpenter, cordon = "karpenter.sh/disrupted", "node.kubernetes.io/unschedulable"

type machines = map[string][]string

func TestChangesOfTaints(t *testing.T) {
	var listed machines
	source := taint.NewSource(func(context.Context) (machines, error) {
		if listed == nil {
			return nil, errors.New("no answer")
		}
		return listed, nil
	}, nil)
	for _, step := range []struct {
		listed machines
		want   string
	}{
		{machines{"a": {"dedicated"}, "b": nil}, ""},
		{machines{"a": {karpenter}, "b": {karpenter, cordon}}, "termination " + karpenter + "; termination " + karpenter + "; advisory " + cordon},
		{nil, "failed: no answer"},
		{machines{"a": {karpenter}, "b": {cordon}}, "termination " + karpenter + "; advisory " + cordon + "; withdrawal " + karpenter},
		{machines{"b": nil}, "gone deleted; withdrawal " + cordon},
		{machines{"b": nil}, ""},
	} {
		listed = step.listed
		if _, got := fakecloud.Poll(t, source); got != step.want {
			t.Errorf("%v: got %q, want %q", step.listed, got, step.want)
		}
	}
}

// watch runs a handler on the machine "worker", which hosts nifi-2. It returns that
// node, and a function that changes the list of machines and lets time pass.
func watch(t *testing.T) (node *nifitest.Node, show func(machines)) {
	t.Helper()
	cluster := nifitest.NewForTest(t, nifitest.Config{})
	client, err := cluster.Client()
	if err != nil {
		t.Fatal(err)
	}
	var listed atomic.Pointer[machines]
	listed.Store(&machines{"worker": nil})
	source := taint.NewSource(func(context.Context) (machines, error) { return *listed.Load(), nil }, nil)
	locate := func(context.Context, string) (notice.Machine, error) {
		return notice.Machine{Ours: true, Names: []string{"nifi-2"}}, nil
	}
	handler, err := notice.NewHandler(client, []notice.Source{source}, locate, notice.Options{Advisories: notice.Offload})
	if err != nil {
		t.Fatal(err)
	}
	go func() { _ = handler.Run(t.Context()) }()
	return cluster.Node("nifi-2"), func(m machines) {
		listed.Store(&m)
		time.Sleep(5 * time.Minute)
	}
}

func TestAHandlerFollowsTheTaint(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		node, show := watch(t)
		node.Enqueue(500)
		for _, step := range []struct {
			keys []string
			want nifi.NodeState
		}{{[]string{cordon}, nifi.Offloaded}, {nil, nifi.Connected}, {[]string{karpenter}, ""}} {
			show(machines{"worker": step.keys})
			if got := node.Status(); got.State != step.want || got.FlowFiles != 0 {
				t.Errorf("with the taints %q the node is %+v, want it empty and %q", step.keys, got, step.want)
			}
		}
	})
}

// A managed instance group gives a new machine the name of the one that it replaces.
func TestANewMachineOfTheSameNameIsDrainedToo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		node, show := watch(t)
		for life, atFirst := range [][]string{nil, nil, {karpenter}} {
			node.Enqueue(500)
			show(machines{"worker": atFirst})
			show(machines{"worker": {karpenter}})
			if got := node.Status(); got.State != "" || got.FlowFiles != 0 {
				t.Fatalf("on machine %d the node is %+v, want it empty and removed", life, got)
			}
			node.Wipe()
			show(machines{})
			if err := node.Start(); err != nil {
				t.Fatal(err)
			}
			time.Sleep(time.Minute)
		}
	})
}
