package controller

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nifikit/nifikit/examples/operator/api/v1alpha1"
	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

// maxFlapEvents allows three for each of the 30 times that flap adds a node,
// takes one away or kills one.
const maxFlapEvents = 90

// A witness sees NiFi without the operator.
type witness struct {
	// enqueue puts FlowFiles on every connected node.
	enqueue func()
	// members returns the state of each member, by the name of its pod.
	members func() map[string]nifi.NodeState
	// slowly runs a part of the scenario that must end before a node joins or
	// finishes an offload. Real nodes are slow enough without help.
	slowly func(part func())
}

// flap takes a new cluster between two and five nodes faster than it can follow,
// deletes a wanted and a leaving pod by force, and checks that nothing is left over.
func flap(f *fixture, nodes witness) {
	began := time.Now()
	stage := func(name string) { f.Logf("%3.0f s: %s", time.Since(began).Seconds(), name) }
	awaitDisconnect := func(pod string) {
		f.await(pod+" to disconnect", func() bool { return nodes.members()[pod] != nifi.Connected })
	}
	f.create(2)
	stage("two nodes are up")

	nodes.slowly(func() {
		for _, replicas := range []int{5, 2, 5, 2, 5} {
			f.scale(replicas)
			f.await("five pods", func() bool { return len(f.names("Pod")) == 5 })
			f.awaitReason(v1alpha1.Scaled, reasonInProgress)
		}
	})
	f.awaitReason(v1alpha1.Scaled, "Done")
	f.expect("stops while flapping", f.events("NodeStopping"))
	f.expect("starts while flapping", slices.Sorted(slices.Values(f.kubelet.started())), "nifi-0", "nifi-1", "nifi-2", "nifi-3", "nifi-4")
	nodes.enqueue()
	stage("five nodes are up, after flapping while they joined")

	f.scale(2)
	awaitDisconnect("nifi-3")
	f.scale(5)
	f.awaitReason(v1alpha1.Scaled, "Done")
	stage("five again, after flapping while they left")

	starts := len(f.kubelet.started())
	f.deleteByForce("nifi-1")
	f.await("a new nifi-1", func() bool { return len(f.kubelet.started()) > starts })
	nodes.slowly(func() {
		f.scale(2)
		awaitDisconnect("nifi-2")
		f.deleteByForce("nifi-2")
	})
	f.awaitReason(v1alpha1.Scaled, "Done")
	expectOnlyTwo(f, nodes, "nifi-2")
	f.awaitOneWarning("NodeReaped", "nifi-2")
	stage("two nodes, after two pods were deleted by force")

	f.scale(3)
	f.awaitReason(v1alpha1.Scaled, "Done")
	f.scale(2)
	f.awaitReason(v1alpha1.Scaled, "Done")
	expectOnlyTwo(f, nodes)
	stage("two nodes, after the kept volume was brought back and drained")

	events := f.events("")
	f.Logf("%d starts and %d events:\n%s", len(f.kubelet.started()), len(events), strings.Join(events, "\n"))
	if len(events) > maxFlapEvents {
		f.Errorf("%d events, want at most %d", len(events), maxFlapEvents)
	}
}

// expectOnlyTwo checks that nothing remains of other nodes but the given volumes.
func expectOnlyTwo(f *fixture, nodes witness, kept ...string) {
	f.Helper()
	two := []string{"nifi-0", "nifi-1"}
	volumes := slices.Concat(two, kept)
	f.await("the volumes "+strings.Join(volumes, ", "), func() bool { return slices.Equal(f.names("PersistentVolumeClaim"), volumes) })
	f.expect("pods", f.names("Pod"), two...)
	if got := nodes.members(); !maps.Equal(got, map[string]nifi.NodeState{"nifi-0": nifi.Connected, "nifi-1": nifi.Connected}) {
		f.Errorf("members = %v, want nifi-0 and nifi-1, connected", got)
	}
	for name, m := range f.kubelet.machines {
		if m.running() != slices.Contains(two, name) {
			f.Errorf("%s is running: %t", name, m.running())
		}
	}

	status := f.cluster().Status
	var entries []string
	for _, node := range status.Nodes {
		entries = append(entries, node.Name)
	}
	f.expect("status.nodes", entries, two...)
	f.expect("status.keptVolumes", status.KeptVolumes, kept...)
	if status.Replicas != 2 || status.ReadyReplicas != 2 {
		f.Errorf("status has %d replicas and %d ready, want 2 and 2", status.Replicas, status.ReadyReplicas)
	}
}

func TestFlappingLeavesNothingBehind(t *testing.T) {
	f, sim := simulate(t)
	flap(f, witness{
		enqueue: func() {
			for _, node := range sim.Nodes() {
				sim.Node(node.Name).Enqueue(1000)
			}
		},
		members: func() map[string]nifi.NodeState {
			states := map[string]nifi.NodeState{}
			for _, node := range sim.Nodes() {
				if node.State != "" {
					states[node.Name] = node.State
				}
			}
			return states
		},
		slowly: func(part func()) {
			block := func(blocked bool) {
				f.kubelet.holdStarts.Store(blocked)
				sim.Node("nifi-2").Configure(func(c *nifitest.NodeConfig) { c.OffloadBlocked = blocked })
			}
			block(true)
			part()
			block(false)
		},
	})
	if ledger := sim.Ledger(); ledger.Held["nifi-0"]+ledger.Held["nifi-1"] != 5000 {
		t.Errorf("the two nodes do not hold all 5000 FlowFiles: %+v", ledger)
	}
}
