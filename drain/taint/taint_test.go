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

func TestAHandlerFollowsTheTaint(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cluster, err := nifitest.New(nifitest.Config{})
		if err != nil {
			t.Fatal(err)
		}
		defer cluster.Close()
		node := cluster.Node("nifi-2")
		node.Enqueue(500)
		client, err := cluster.Client()
		if err != nil {
			t.Fatal(err)
		}
		var keys atomic.Pointer[[]string]
		keys.Store(new([]string))
		source := taint.NewSource(func(context.Context) (machines, error) { return machines{"worker": *keys.Load()}, nil }, nil)
		locate := func(context.Context, string) (notice.Machine, error) {
			return notice.Machine{Ours: true, Names: []string{"nifi-2"}}, nil
		}
		handler, err := notice.NewHandler(client, []notice.Source{source}, locate, notice.Options{Advisories: notice.Offload})
		if err != nil {
			t.Fatal(err)
		}
		go func() { _ = handler.Run(t.Context()) }()

		for _, step := range []struct {
			keys []string
			want nifi.NodeState
		}{{[]string{cordon}, nifi.Offloaded}, {nil, nifi.Connected}, {[]string{karpenter}, ""}} {
			keys.Store(&step.keys)
			time.Sleep(5 * time.Minute)
			if got := node.Status(); got.State != step.want || got.FlowFiles != 0 {
				t.Errorf("with the taints %q the node is %+v, want it empty and %q", step.keys, got, step.want)
			}
		}
	})
}
