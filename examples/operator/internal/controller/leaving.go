package controller

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/nifikit/nifikit/scale"
)

const (
	// taintInterval is the longest time between two looks at the machines.
	taintInterval = 5 * time.Second
	// replacementDelay outlasts an evicting caller's pause. It asks by name, and must
	// find the pod gone: a replacement would be drained in its turn, without end.
	replacementDelay = 15 * time.Second
)

// disruptions is what the membership controller remembers about them.
type disruptions struct {
	// nodes are as the scaler last saw them.
	nodes []scale.NodeStatus
	// lastLeaving is when each pod was last seen on its way out.
	lastLeaving map[string]time.Time
}

// withoutLeaving returns the wanted nodes, less those that leave for an eviction
// or a taint. The scaler drains those, deletes them with their volumes, and starts
// them afresh once they are wanted again. So each node has one drainer.
func (o *operator) withoutLeaving(ctx context.Context, s *session, wanted []scale.Instance) ([]scale.Instance, error) {
	cluster, memory, now := s.pods.cluster, &s.disruptions, time.Now()
	if cluster.Spec.DrainOnDisruption == nil {
		return wanted, o.forgetDisruptions(ctx, s.pods.pods)
	}
	pods, err := o.observePods(ctx, s.pods.pods, wanted, memory.nodes)
	if err != nil {
		return nil, err
	}
	var before []*corev1.Pod
	for _, p := range pods {
		before = append(before, p.DeepCopy())
	}
	markDisruptions(pods, len(wanted), int(cluster.Spec.DrainOnDisruption.MaxConcurrent), now)

	for i, p := range pods {
		if err := o.saveAnnotations(ctx, p.Pod, before[i]); err != nil {
			return nil, err
		}
	}
	for _, pod := range s.pods.pods {
		delete(memory.lastLeaving, pod.Name)
		if metav1.HasAnnotation(pod.ObjectMeta, leavingAnnotation) {
			memory.lastLeaving[pod.Name] = now
		}
	}
	leaves := func(i scale.Instance) bool { return now.Sub(memory.lastLeaving[i.Name]) < replacementDelay }
	wanted = slices.DeleteFunc(wanted, leaves)
	// If the count has fallen to pods that all leave, the next one stays to take their data.
	for ordinal := cluster.Spec.Replicas; len(wanted) == 0; ordinal++ {
		if next := s.pods.instance(podName(cluster, ordinal)); !leaves(next) {
			wanted = append(wanted, next)
		}
	}
	return wanted, nil
}

// forgetDisruptions keeps a drain that was switched off from starting again unasked.
func (o *operator) forgetDisruptions(ctx context.Context, pods []corev1.Pod) error {
	for i := range pods {
		before := pods[i].DeepCopy()
		unmark(&pods[i])
		if err := o.saveAnnotations(ctx, &pods[i], before); err != nil {
			return err
		}
	}
	return nil
}

func (o *operator) saveAnnotations(ctx context.Context, pod, before *corev1.Pod) error {
	if maps.Equal(before.Annotations, pod.Annotations) {
		return nil
	}
	return client.IgnoreNotFound(o.kube.Patch(ctx, pod, client.MergeFrom(before)))
}

// observePods returns the wanted pods. They point into listed.
func (o *operator) observePods(ctx context.Context, listed []corev1.Pod, wanted []scale.Instance, nodes []scale.NodeStatus) ([]disruptedPod, error) {
	machines, err := o.readMachines(ctx, listed)
	if err != nil {
		return nil, fmt.Errorf("read the machines' taints: %w", err)
	}
	var pods []disruptedPod
	for i := range listed {
		pod := &listed[i]
		if slices.ContainsFunc(wanted, func(i scale.Instance) bool { return i.Name == pod.Name }) {
			serving := slices.ContainsFunc(nodes, func(n scale.NodeStatus) bool { return n.Name == pod.Name && isServing(n) })
			kind := gravestTaint(pod, machines[pod.Spec.NodeName], o.Taints)
			pods = append(pods, disruptedPod{Pod: pod, taint: kind, serving: serving && pod.DeletionTimestamp == nil})
		}
	}
	return pods, nil
}

// readMachines returns the pods' machines by name, if taints are watched.
func (o *operator) readMachines(ctx context.Context, pods []corev1.Pod) (map[string]corev1.NodeSpec, error) {
	if o.Taints == nil {
		return nil, nil
	}
	machines := map[string]corev1.NodeSpec{}
	for _, pod := range pods {
		name := pod.Spec.NodeName
		if _, read := machines[name]; read || name == "" {
			continue
		}
		var machine corev1.Node
		err := o.kube.Get(ctx, client.ObjectKey{Name: name}, &machine)
		if apierrors.IsNotFound(err) {
			machine.Spec.Unschedulable = true // a deleted machine has withdrawn nothing
		} else if err != nil {
			return nil, err
		}
		machines[name] = machine.Spec
	}
	return machines, nil
}
