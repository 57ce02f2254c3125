package controller

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nifikit/nifikit/examples/operator/api/v1alpha1"
	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/scale"
)

// stepMembership takes one step towards the wanted nodes. It never waits for
// one: the scaler says when to come back.
func (o *operator) stepMembership(ctx context.Context, cluster *v1alpha1.NiFiCluster) report {
	s, err := o.session(ctx, cluster)
	if err == nil {
		err = o.ensureService(ctx, cluster)
	}
	if err == nil {
		err = s.pods.read(ctx, cluster)
	}
	if err != nil {
		return failure(err, v1alpha1.Scaled, v1alpha1.Available)
	}

	wanted, err := o.withoutLeaving(ctx, s, s.pods.wanted())
	if err != nil {
		return failure(err, v1alpha1.Scaled, v1alpha1.Available)
	}
	// The status is of use even with an error, which concerns one node or says
	// that NiFi is down.
	status, stepErr := s.scaler.Step(ctx, wanted)
	s.disruptions.nodes = status.Nodes
	if len(status.Nodes) == 0 {
		return failure(stepErr, v1alpha1.Scaled, v1alpha1.Available)
	}
	instances := s.pods.instances()
	for _, name := range newlyConnected(status, instances) {
		stepErr = errors.Join(stepErr, s.pods.noteFlow(ctx, name))
	}
	again, scaled := status.RetryAfter, scaledCondition(status, stepErr)
	if cluster.Spec.DrainOnDisruption != nil {
		again = min(cmp.Or(again, taintInterval), taintInterval)
	}
	if scaled.Status == metav1.ConditionTrue && !slices.Equal(wanted, s.pods.wanted()) {
		scaled = condition(v1alpha1.Scaled, metav1.ConditionFalse, reasonInProgress, "a drained pod is about to be replaced")
	}
	if held := s.pods.heldRestarts(); scaled.Status == metav1.ConditionTrue && len(held) > 0 {
		scaled = condition(v1alpha1.Scaled, metav1.ConditionFalse, "Blocked",
			strings.Join(held, ", ")+": not restarted on a machine that takes no new pod: drain or uncordon it")
	}
	return report{
		again:      again,
		conditions: []metav1.Condition{availableCondition(status), scaled},
		fill: func(out *v1alpha1.Status) {
			out.Selector = clusterLabels(cluster).String()
			out.Nodes, out.ReadyReplicas = describeNodes(status.Nodes)
			out.Stranded, _ = describeNodes(status.Stranded)
			out.Replicas, out.KeptVolumes = describeInstances(instances, s.pods.wanted())
		},
	}
}

// newlyConnected names the instances that have the flow but are not marked so yet.
func newlyConnected(status scale.Status, instances []scale.Instance) (names []string) {
	for _, instance := range instances {
		if instance.State == scale.Running && !instance.HasFlow && slices.ContainsFunc(status.Nodes, func(n scale.NodeStatus) bool {
			return n.Name == instance.Name && isServing(n)
		}) {
			names = append(names, instance.Name)
		}
	}
	return names
}

// isServing asks for the phase too, since NiFi lists a dead node as connected for a while.
func isServing(node scale.NodeStatus) bool {
	return node.Member == nifi.Connected && (node.Phase == scale.PhaseReady || node.Phase == scale.PhaseOutdated)
}

func describeNodes(statuses []scale.NodeStatus) (nodes []v1alpha1.Node, ready int32) {
	for _, n := range statuses {
		node := v1alpha1.Node{Name: n.Name, Member: n.Member, Phase: n.Phase, Reason: n.Reason, Message: shorten(n.Message)}
		if left := n.Progress.Left; left != nil {
			node.FlowFilesLeft = new(left.FlowFiles)
		}
		if n.Wanted && isServing(n) {
			ready++
		}
		nodes = append(nodes, node)
	}
	return nodes, ready
}

func describeInstances(instances, wanted []scale.Instance) (pods int32, keptVolumes []string) {
	for _, instance := range instances {
		switch {
		case !instance.Since.IsZero():
			pods++
		case instance.State == scale.Stopped && !slices.ContainsFunc(wanted, func(w scale.Instance) bool { return w.Name == instance.Name }):
			keptVolumes = append(keptVolumes, instance.Name)
		}
	}
	slices.Sort(keptVolumes)
	return pods, keptVolumes
}

func availableCondition(status scale.Status) metav1.Condition {
	if slices.ContainsFunc(status.Nodes, func(n scale.NodeStatus) bool { return n.Member == nifi.Connected }) {
		return condition(v1alpha1.Available, metav1.ConditionTrue, "Connected", "")
	}
	return condition(v1alpha1.Available, metav1.ConditionFalse, reasonUnavailable, "no node answers as a member of a cluster")
}

func scaledCondition(status scale.Status, err error) metav1.Condition {
	if status.Done() && err == nil {
		return condition(v1alpha1.Scaled, metav1.ConditionTrue, "Done", "")
	}
	reason := reasonInProgress
	var details []string
	for _, node := range status.Nodes {
		if node.Phase == scale.PhaseBlocked {
			reason = "Blocked"
		}
		if node.Phase != scale.PhaseReady {
			details = append(details, fmt.Sprintf("%s: %s", node.Name, node.Phase))
		}
	}
	if err != nil {
		details = append(details, err.Error())
	}
	return condition(v1alpha1.Scaled, metav1.ConditionFalse, reason, strings.Join(details, "; "))
}

// recordNode makes a Kubernetes event of a scaler's. Those come on transitions
// only, so there is nothing to filter.
func (o *operator) recordNode(cluster *v1alpha1.NiFiCluster, node scale.NodeStatus) {
	kind := corev1.EventTypeNormal
	if node.Phase == scale.PhaseBlocked || node.Phase == scale.PhaseReaped || node.Phase == scale.PhaseStranded {
		kind = corev1.EventTypeWarning
	}
	o.events.Event(cluster, kind, "Node"+capitalized(node.Phase), shorten(node.String()))
}
