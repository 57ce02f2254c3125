package controller

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/nifikit/nifikit/drain/notice"
	"github.com/nifikit/nifikit/drain/taint"
	"github.com/nifikit/nifikit/examples/operator/api/v1alpha1"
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
		return wanted, nil
	}
	pods, err := o.observePods(ctx, cluster, wanted, memory.nodes)
	if err != nil {
		return nil, err
	}
	var before []*corev1.Pod
	for _, p := range pods {
		before = append(before, p.DeepCopy())
	}
	markDisruptions(pods, len(wanted), int(cluster.Spec.DrainOnDisruption.MaxConcurrent), now)

	for i, p := range pods {
		if !maps.Equal(before[i].Annotations, p.Annotations) {
			if err := o.kube.Patch(ctx, p.Pod, client.MergeFrom(before[i])); client.IgnoreNotFound(err) != nil {
				return nil, err
			}
		}
		delete(memory.lastLeaving, p.Name)
		if p.has(leavingAnnotation) {
			memory.lastLeaving[p.Name] = now
		}
	}
	return slices.DeleteFunc(wanted, func(i scale.Instance) bool { return now.Sub(memory.lastLeaving[i.Name]) < replacementDelay }), nil
}

func (o *operator) observePods(ctx context.Context, cluster *v1alpha1.NiFiCluster, wanted []scale.Instance, nodes []scale.NodeStatus) ([]disruptedPod, error) {
	var list corev1.PodList
	if err := o.kube.List(ctx, &list, client.InNamespace(cluster.Namespace), client.MatchingLabels(clusterLabels(cluster))); err != nil {
		return nil, err
	}
	taints, err := o.gravestTaints(ctx, list.Items)
	if err != nil {
		return nil, fmt.Errorf("read the machines' taints: %w", err)
	}
	var pods []disruptedPod
	for _, pod := range list.Items {
		if slices.ContainsFunc(wanted, func(i scale.Instance) bool { return i.Name == pod.Name }) {
			serving := slices.ContainsFunc(nodes, func(n scale.NodeStatus) bool { return n.Name == pod.Name && isServing(n) })
			pods = append(pods, disruptedPod{Pod: &pod, taint: taints[pod.Spec.NodeName], serving: serving && pod.DeletionTimestamp == nil})
		}
	}
	return pods, nil
}

// gravestTaints says for the pods' machines what their taints mean. A new source
// serves each time, since the pods' annotations remember what was shown before.
func (o *operator) gravestTaints(ctx context.Context, pods []corev1.Pod) (map[string]notice.Kind, error) {
	if o.Taints == nil {
		return nil, nil
	}
	messages, err := taint.NewSource(func(ctx context.Context) (map[string][]string, error) { return o.taintKeys(ctx, pods) }, o.Taints).Poll(ctx)
	gravest := map[string]notice.Kind{}
	for _, message := range messages {
		for _, n := range message.Notices {
			if gravest[n.Machine] != notice.KindTermination {
				gravest[n.Machine] = n.Kind
			}
		}
	}
	return gravest, err
}

func (o *operator) taintKeys(ctx context.Context, pods []corev1.Pod) (map[string][]string, error) {
	keys := map[string][]string{}
	for _, pod := range pods {
		name := pod.Spec.NodeName
		if _, read := keys[name]; read || name == "" {
			continue
		}
		var machine corev1.Node
		err := o.kube.Get(ctx, client.ObjectKey{Name: name}, &machine)
		if client.IgnoreNotFound(err) != nil {
			return nil, err
		}
		keys[name] = nil
		for _, t := range machine.Spec.Taints {
			// Otherwise the pod's replacement could land there too, and be drained without end.
			tolerated := slices.ContainsFunc(pod.Spec.Tolerations, func(toleration corev1.Toleration) bool { return toleration.ToleratesTaint(&t) })
			if !tolerated && t.Effect != corev1.TaintEffectPreferNoSchedule {
				keys[name] = append(keys[name], t.Key)
			}
		}
		// A cordon's taint comes a moment after the field. A deleted machine has withdrawn nothing.
		if machine.Spec.Unschedulable || apierrors.IsNotFound(err) {
			keys[name] = append(keys[name], corev1.TaintNodeUnschedulable)
		}
	}
	return keys, nil
}
