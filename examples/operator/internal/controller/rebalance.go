package controller

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nifikit/nifikit/examples/operator/api/v1alpha1"
	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/scale/rebalance"
)

// rebalancing is a pass that is under way, and the generation of the spec that it serves.
type rebalancing struct {
	pass       *rebalance.Rebalancer
	generation int64
}

// stepRebalance deals the selected queues out once after each growth.
func (o *operator) stepRebalance(ctx context.Context, cluster *v1alpha1.NiFiCluster) report {
	record, err := o.readRebalanceRecord(ctx, cluster)
	if err != nil {
		return failure(err, v1alpha1.Rebalanced)
	}
	var found report
	switch {
	case cluster.Spec.Rebalance == nil:
		found, err = switchedOff(v1alpha1.Rebalanced), o.endRebalance(ctx, cluster, record, 0)
	case record.nodes == 0, record.nodes >= cluster.Spec.Replicas:
		found, err = report{fill: forgetWaiting}, o.endRebalance(ctx, cluster, record, cluster.Spec.Replicas)
	default:
		found, err = o.rebalanceAfterGrowth(ctx, cluster, record)
	}
	if err != nil {
		return failure(err, v1alpha1.Rebalanced)
	}
	return found
}

// forgetWaiting drops the condition of a growth that was taken back.
func forgetWaiting(out *v1alpha1.Status) {
	out.Conditions = slices.DeleteFunc(out.Conditions, func(c metav1.Condition) bool {
		return c.Type == v1alpha1.Rebalanced && (c.Reason == reasonInProgress || c.Reason == reasonUnavailable)
	})
}

func (o *operator) rebalanceAfterGrowth(ctx context.Context, cluster *v1alpha1.NiFiCluster, record rebalanceRecord) (report, error) {
	s, err := o.session(ctx, cluster)
	if err != nil {
		return report{}, err
	}
	members, err := s.client.Nodes(ctx)
	if err != nil {
		return report{}, err
	}
	if len(members) != int(cluster.Spec.Replicas) || slices.ContainsFunc(members, func(n nifi.Node) bool { return n.State != nifi.Connected }) {
		s.rebalancing = rebalancing{}
		waiting := condition(v1alpha1.Rebalanced, metav1.ConditionFalse, reasonInProgress, "waiting until exactly the wanted nodes are connected")
		return report{conditions: []metav1.Condition{waiting}, again: retryInterval}, o.endRebalance(ctx, cluster, record, record.nodes)
	}

	if s.rebalancing.generation != cluster.Generation {
		selection := rebalance.Selection{Connections: cluster.Spec.Rebalance.Connections, Paths: cluster.Spec.Rebalance.Paths}
		pass, err := rebalance.New(s.client, selection, rebalance.Options{})
		if err != nil {
			return report{}, fmt.Errorf("spec.rebalance: %w", err)
		}
		s.rebalancing = rebalancing{pass, cluster.Generation}
	}
	record.switched = true
	if err := o.writeRebalanceRecord(ctx, cluster, record); err != nil {
		return report{}, err
	}
	status, stepErr := s.rebalancing.pass.Step(ctx)
	hopeless := errors.Is(stepErr, nifi.ErrNotFound) || errors.Is(stepErr, nifi.ErrAmbiguous) || nifi.IsPermanent(stepErr)
	found := report{conditions: []metav1.Condition{rebalancedCondition(status, stepErr)}, again: status.RetryAfter}
	if !status.Done() && !hopeless {
		return found, nil
	}
	// A failed pass is not repeated, or data would move long after the growth.
	s.rebalancing, record.switched = rebalancing{}, !status.Done()
	return found, o.endRebalance(ctx, cluster, record, cluster.Spec.Replicas)
}

// endRebalance restores what may be switched, and records that this many nodes need no pass.
func (o *operator) endRebalance(ctx context.Context, cluster *v1alpha1.NiFiCluster, record rebalanceRecord, nodes int32) error {
	if record.switched {
		s, err := o.session(ctx, cluster)
		if err != nil {
			return err
		}
		s.rebalancing = rebalancing{}
		if _, err := rebalance.Restore(ctx, s.client); err != nil {
			return err
		}
	}
	ended := rebalanceRecord{nodes: nodes}
	if ended == (rebalanceRecord{}) && record == ended {
		return nil // a cluster that never asked for it gets no ConfigMap
	}
	return o.writeRebalanceRecord(ctx, cluster, ended)
}

func rebalancedCondition(status rebalance.Status, err error) metav1.Condition {
	var uneven []string
	for _, c := range status.Connections {
		if c.Phase == rebalance.PhaseIncomplete || c.Reason == rebalance.ReasonTimeout || c.Reason == rebalance.ReasonForbidden {
			uneven = append(uneven, c.String())
		}
	}
	switch {
	case err != nil:
		return failedCondition(v1alpha1.Rebalanced, err)
	case !status.Done():
		return condition(v1alpha1.Rebalanced, metav1.ConditionFalse, reasonInProgress, status.String())
	case len(uneven) > 0:
		return condition(v1alpha1.Rebalanced, metav1.ConditionFalse, "Incomplete", strings.Join(uneven, "; "))
	}
	return condition(v1alpha1.Rebalanced, metav1.ConditionTrue, "Done", status.String())
}
