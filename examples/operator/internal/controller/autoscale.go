package controller

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/nifikit/nifikit/examples/operator/api/v1alpha1"
	"github.com/nifikit/nifikit/scale/advisor"
)

// advising is an advisor, and the parts of the spec that it was made from.
type advising struct {
	advisor   *advisor.Advisor
	bounds    v1alpha1.Autoscale
	rebalance *v1alpha1.Rebalance
}

// followAdvice takes one sample of the load, and sets the replicas as an HPA would.
// So the count outlasts the operator, and the membership controller does the rest.
func (o *operator) followAdvice(ctx context.Context, cluster *v1alpha1.NiFiCluster) report {
	if cluster.Spec.Autoscale == nil {
		return switchedOff(v1alpha1.Advised)
	}
	a, err := o.advisor(ctx, cluster)
	if err != nil {
		return failure(err, v1alpha1.Advised)
	}
	advice, sampleErr := a.Step(ctx)
	if replicas, why := nextReplicas(cluster.Spec, advice); replicas != cluster.Spec.Replicas {
		if err := o.setReplicas(ctx, cluster, replicas, why); err != nil {
			return failure(err, v1alpha1.Advised)
		}
	}
	advised := condition(v1alpha1.Advised, metav1.ConditionTrue, capitalized(advice.Reason), advice.Message)
	if sampleErr != nil {
		advised = failedCondition(v1alpha1.Advised, sampleErr)
	}
	return report{conditions: []metav1.Condition{advised}, again: a.Interval()}
}

// advisor returns the cluster's advisor, which is new if its options are.
func (o *operator) advisor(ctx context.Context, cluster *v1alpha1.NiFiCluster) (*advisor.Advisor, error) {
	s, err := o.session(ctx, cluster)
	if err != nil {
		return nil, err
	}
	bounds, selected := *cluster.Spec.Autoscale, cluster.Spec.Rebalance
	if s.advising.bounds == bounds && reflect.DeepEqual(s.advising.rebalance, selected) {
		return s.advising.advisor, nil
	}
	opts := o.Advice
	opts.Min, opts.Max = int(bounds.Min), int(bounds.Max)
	opts.Rebalances = func(c advisor.Connection) bool { return selects(selected, c) }
	a, err := advisor.New(s.client, opts)
	if err != nil {
		return nil, fmt.Errorf("spec.autoscale: %w", err)
	}
	s.advising = advising{a, bounds, selected}
	return a, nil
}

func selects(selected *v1alpha1.Rebalance, c advisor.Connection) bool {
	leadsToIt := func(path []string) bool { return len(path) <= len(c.Path) && slices.Equal(path, c.Path[:len(path)]) }
	return selected != nil && (slices.Contains(selected.Connections, c.ID) || slices.ContainsFunc(selected.Paths, leadsToIt))
}

// nextReplicas follows only advice that asks for a change. Any other gives the number
// of members, which would undo a change that is under way, as after a restart.
func nextReplicas(spec v1alpha1.Spec, advice advisor.Advice) (replicas int32, why string) {
	advised := int32(advice.Nodes) //nolint:gosec // it is within the bounds
	grows := advice.Reason == advisor.ReasonSaturated && advised > spec.Replicas
	shrinks := advice.Reason == advisor.ReasonUnderused && advised < spec.Replicas
	if grows || shrinks {
		return advised, advice.Message
	}
	bounds := spec.Autoscale
	return min(max(spec.Replicas, bounds.Min), bounds.Max), fmt.Sprintf("the bounds are %d and %d", bounds.Min, bounds.Max)
}

// setReplicas does nothing if the resource has changed since it was read: the next pass decides again.
func (o *operator) setReplicas(ctx context.Context, cluster *v1alpha1.NiFiCluster, replicas int32, why string) error {
	latest := &v1alpha1.NiFiCluster{}
	if err := o.kube.Get(ctx, client.ObjectKeyFromObject(cluster), latest); err != nil || latest.Generation != cluster.Generation {
		return err
	}
	scale := &autoscalingv1.Scale{
		ObjectMeta: metav1.ObjectMeta{UID: cluster.UID, ResourceVersion: latest.ResourceVersion},
		Spec:       autoscalingv1.ScaleSpec{Replicas: replicas},
	}
	switch err := o.kube.SubResource("scale").Update(ctx, latest, client.WithSubResourceBody(scale)); {
	case apierrors.IsConflict(err):
		return nil
	case err != nil:
		return fmt.Errorf("set spec.replicas to %d: %w", replicas, err)
	}
	o.events.Event(cluster, corev1.EventTypeNormal, "Autoscaled", shorten(fmt.Sprintf("from %d to %d nodes: %s", cluster.Spec.Replicas, replicas, why)))
	return nil
}
