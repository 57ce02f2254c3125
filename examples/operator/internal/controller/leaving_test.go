package controller

import (
	"context"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/record"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/nifikit/nifikit/drain/taint"
	"github.com/nifikit/nifikit/examples/operator/api/v1alpha1"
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
