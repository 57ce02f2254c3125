package controller

import (
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/nifikit/nifikit/examples/operator/api/v1alpha1"
	"github.com/nifikit/nifikit/nifi/nifitest"
	"github.com/nifikit/nifikit/scale/advisor"
)

func TestAutoscaleFollowsTheLoad(t *testing.T) {
	f, sim := simulate(t)
	f.create(1)
	f.patchSpec(`{"autoscale":{"min":2,"max":3}}`)
	f.await("the minimum", func() bool { return f.cluster().Status.ReadyReplicas == 2 })
	sim.Node("nifi-0").Enqueue(50_000)
	f.awaitReason(v1alpha1.Advised, "Parked")

	queue, err := sim.AddQueue("work", nifitest.QueueConfig{Inflow: 100, ConsumerRate: 10})
	check(t, err)
	f.await("a third node", func() bool { return f.cluster().Status.ReadyReplicas == 3 })
	queue.Configure(func(c *nifitest.QueueConfig) { c.Inflow, c.ConsumerRate = 1, 10_000 })
	f.await("two nodes again", func() bool { return slices.Equal(f.names("Pod"), []string{"nifi-0", "nifi-1"}) })

	var changes []string
	for _, event := range f.events("Autoscaled") {
		changes = append(changes, strings.Split(event, ": ")[1])
	}
	f.expect("changes", changes, "from 1 to 2 nodes", "from 2 to 3 nodes", "from 3 to 2 nodes")
	if ledger := sim.Ledger(); ledger.Lost > 0 {
		t.Errorf("FlowFiles were lost: %+v", ledger)
	}

	f.patchSpec(`{"autoscale":null}`)
	f.await("the condition to go", func() bool { return meta.FindStatusCondition(f.cluster().Status.Conditions, v1alpha1.Advised) == nil })
}

func TestNextReplicas(t *testing.T) {
	for name, tt := range map[string]struct {
		replicas, advised, want int32
		reason                  advisor.Reason
	}{
		"saturated":                  {3, 5, 5, advisor.ReasonSaturated},
		"underused":                  {3, 2, 2, advisor.ReasonUnderused},
		"restarted while growing":    {5, 3, 5, advisor.ReasonMeasuring},
		"saturated while growing":    {6, 4, 6, advisor.ReasonSaturated},
		"restarted while shrinking":  {2, 3, 2, advisor.ReasonChanging},
		"underused while shrinking":  {2, 4, 2, advisor.ReasonUnderused},
		"no sample":                  {3, 0, 3, advisor.ReasonUnknown},
		"no sample, and above bound": {9, 0, 6, advisor.ReasonUnknown},
	} {
		spec := v1alpha1.Spec{Replicas: tt.replicas, Autoscale: &v1alpha1.Autoscale{Min: 2, Max: 6}}
		if got, _ := nextReplicas(spec, advisor.Advice{Nodes: int(tt.advised), Reason: tt.reason}); got != tt.want {
			t.Errorf("%s: %d replicas, want %d", name, got, tt.want)
		}
	}
}

func TestTheAdvisorCountsOnlyOnSelectedConnections(t *testing.T) {
	connection := advisor.Connection{ID: "c", Path: []string{"Finance", "Reports"}}
	for _, tt := range []struct {
		selected *v1alpha1.Rebalance
		want     bool
	}{
		{nil, false},
		{&v1alpha1.Rebalance{Connections: []string{"c"}}, true},
		{&v1alpha1.Rebalance{Paths: [][]string{{}}}, true},
		{&v1alpha1.Rebalance{Paths: [][]string{{"Finance"}}}, true},
		{&v1alpha1.Rebalance{Connections: []string{"d"}, Paths: [][]string{{"Reports"}, {"Finance", "Reports", "Daily"}}}, false},
	} {
		if got := selects(tt.selected, connection); got != tt.want {
			t.Errorf("selects(%+v) = %t", tt.selected, got)
		}
	}
}
