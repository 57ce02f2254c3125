package controller

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/record"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/nifikit/nifikit/drain/taint"
	"github.com/nifikit/nifikit/examples/operator/api/v1alpha1"
	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

// oneMachine shows an operator this machine under every name, and counts its lists of pods.
type oneMachine struct {
	client.Client
	spec     corev1.NodeSpec
	podLists int
}

func (c *oneMachine) Get(ctx context.Context, key client.ObjectKey, object client.Object, opts ...client.GetOption) error {
	if machine, ok := object.(*corev1.Node); ok {
		machine.Spec = c.spec
		return nil
	}
	return c.Client.Get(ctx, key, object, opts...)
}

func (c *oneMachine) List(ctx context.Context, list client.ObjectList, opts ...client.ListOption) error {
	if _, ok := list.(*corev1.PodList); ok {
		c.podLists++
	}
	return c.Client.List(ctx, list, opts...)
}

// stepByHand replaces the operator by one with drainOnDisruption, whose passes the test makes.
func (f *fixture) stepByHand() (machine *oneMachine, step func() report) {
	f.stopOperator()
	f.patchSpec(`{"drainOnDisruption":{}}`)
	machine = &oneMachine{Client: f.kube}
	o := &operator{kube: machine, events: &record.FakeRecorder{}, sessions: sessions{byName: map[string]*session{}}, Options: Options{
		Address: func(_ *v1alpha1.NiFiCluster, pod string) string { return f.kubelet.machines[pod].address() },
		Taints:  taint.DefaultKinds(),
	}}
	step = func() report { return o.stepMembership(f.Context(), f.cluster()) }
	step() // the first shows which nodes serve
	return machine, step
}

func (f *fixture) leavingPods() (names []string) {
	f.Helper()
	var pods corev1.PodList
	check(f.T, f.kube.List(f.Context(), &pods))
	for _, pod := range pods.Items {
		if pod.Annotations[leavingAnnotation] != "" {
			names = append(names, pod.Name)
		}
	}
	return names
}

func TestAPassListsThePodsOnce(t *testing.T) {
	f, _ := simulate(t)
	f.create(2)
	if machine, _ := f.stepByHand(); machine.podLists != 1 {
		t.Errorf("%d lists, want 1", machine.podLists)
	}
}

func TestEachPodHasItsOwnTolerations(t *testing.T) {
	f, _ := simulate(t)
	f.create(2)
	machine, step := f.stepByHand()
	var pod corev1.Pod
	f.get("nifi-0", &pod)
	pod.Spec.Tolerations = append(pod.Spec.Tolerations, corev1.Toleration{Key: "karpenter.sh/disrupted", Operator: corev1.TolerationOpExists})
	check(t, f.kube.Update(t.Context(), &pod))

	machine.spec.Taints = []corev1.Taint{{Key: "karpenter.sh/disrupted", Effect: corev1.TaintEffectNoSchedule}}
	step()
	f.expect("leaving", f.leavingPods(), "nifi-1")
}

func TestTheCountMayFallToTheLeavingPod(t *testing.T) {
	f, sim := simulate(t)
	f.create(2)
	f.patchSpec(`{"drainOnDisruption":{}}`)
	node := sim.Node("nifi-0")
	node.Enqueue(700)
	node.Configure(func(c *nifitest.NodeConfig) { c.OffloadBlocked = true })
	f.await("the offload", func() bool { f.evict("nifi-0", false, nil); return node.Status().State == nifi.Offloading })

	f.scale(1)
	f.awaitReason(v1alpha1.Scaled, reasonInProgress)
	node.Configure(func(c *nifitest.NodeConfig) { c.OffloadBlocked = false })
	f.await("the eviction to be allowed", func() bool { return f.evict("nifi-0", false, nil) == http.StatusOK })
	f.awaitReason(v1alpha1.Scaled, "Done")
	if held := sim.Ledger().Held; held["nifi-0"] != 700 {
		t.Errorf("held = %v, want the 700 FlowFiles on the new nifi-0", held)
	}
}

func TestSwitchingOffForgetsWhoWasLeaving(t *testing.T) {
	f, _ := simulate(t)
	f.create(2)
	_, step := f.stepByHand()
	f.evict("nifi-1", false, nil)
	step()
	f.expect("leaving", f.leavingPods(), "nifi-1")

	f.patchSpec(`{"drainOnDisruption":null}`)
	step()
	f.patchSpec(`{"drainOnDisruption":{}}`)
	step()
	f.expect("leaving", f.leavingPods())
}

// Its local volume would tie its replacement to that machine, where it could not start.
func TestAPodOnACordonedMachineIsNotRestarted(t *testing.T) {
	f, _ := simulate(t)
	f.create(2)
	machine, step := f.stepByHand()
	machine.spec.Unschedulable = true
	f.patchSpec(`{"template":{"spec":{"restartPolicy":"Always"}}}`)
	for range 3 {
		if said := fmt.Sprint(step().conditions); !strings.Contains(said, "nifi-0, nifi-1: not restarted") {
			t.Fatalf("conditions = %s, want the pods to be held back", said)
		}
	}
	f.expect("starts", f.kubelet.started(), "nifi-0", "nifi-1")

	machine.spec.Unschedulable = false
	f.await("a restart", func() bool { step(); return len(f.kubelet.started()) > 2 })
}
