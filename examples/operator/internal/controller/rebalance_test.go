package controller

import (
	"slices"
	"strings"
	"testing"

	"github.com/nifikit/nifikit/examples/operator/api/v1alpha1"
	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

// A backlog is 3,000 FlowFiles on the first of two nodes, in a selected connection.
type backlog struct {
	*fixture
	sim   *nifitest.Cluster
	queue *nifitest.Queue
}

func newBacklog(t *testing.T, selection string) backlog {
	t.Helper()
	f, sim := simulate(t)
	f.create(2)
	queue, err := sim.AddQueue("work", nifitest.QueueConfig{})
	check(t, err)
	queue.Enqueue(sim.Node("nifi-0"), 3000)
	f.patchSpec(`{"rebalance":` + selection + `}`)
	f.await("the record", func() bool { return slices.Contains(f.names("ConfigMap"), "nifi-rebalance") })
	return backlog{f, sim, queue}
}

func (b backlog) switched() bool {
	b.Helper()
	client, err := b.sim.Client()
	check(b.T, err)
	connection, err := client.Connection(b.Context(), b.queue.ID())
	check(b.T, err)
	return connection.LoadBalancing != nifi.LoadBalancing{Strategy: nifi.DoNotLoadBalance}
}

// growAndCrash leaves the connection switched, with no operator running.
func (b backlog) growAndCrash() {
	b.Helper()
	b.sim.Node("nifi-0").Configure(func(c *nifitest.NodeConfig) { c.OffloadRate = 1 })
	b.scale(3)
	b.await("the third node", func() bool { return b.cluster().Status.ReadyReplicas == 3 })
	b.await("the switch", b.switched)
	b.stopOperator()
	b.sim.Node("nifi-0").Configure(func(c *nifitest.NodeConfig) { c.OffloadRate = 1000 })
}

func TestGrowthIsRebalancedDespiteARestart(t *testing.T) {
	b := newBacklog(t, `{"paths":[[]]}`)
	if held := b.queue.Status().Held; held["nifi-0"] != 3000 || b.switched() {
		t.Errorf("the nodes hold %v before any growth, want nothing moved", held)
	}
	b.growAndCrash()
	b.startOperator()
	b.awaitReason(v1alpha1.Rebalanced, "Done")
	if held := b.queue.Status().Held; min(held["nifi-0"], held["nifi-1"], held["nifi-2"]) < 800 || b.switched() {
		t.Errorf("the nodes hold %v, and the connection is switched: %t; want it even and restored", held, b.switched())
	}
}

func TestAnUnfinishedRebalanceIsRestored(t *testing.T) {
	for name, change := range map[string]string{"switched off": `{"rebalance":null}`, "growth taken back": `{"replicas":2}`} {
		t.Run(name, func(t *testing.T) {
			b := newBacklog(t, `{"paths":[[]]}`)
			b.growAndCrash()
			b.patchSpec(change)
			b.startOperator()
			b.awaitReason(v1alpha1.Scaled, "Done")
			b.await("the connection to be restored", func() bool { return !b.switched() })
		})
	}
}

func TestAMistypedSelectionIsReported(t *testing.T) {
	b := newBacklog(t, `{"paths":[["Finanse"]]}`)
	b.scale(3)
	if failed := b.awaitReason(v1alpha1.Rebalanced, "Failed"); !strings.Contains(failed.Message, `"Finanse"`) {
		t.Errorf("message = %q, want the group's name", failed.Message)
	}
	b.awaitReason(v1alpha1.Scaled, "Done")
}
