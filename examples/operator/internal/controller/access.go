package controller

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/examples/operator/api/v1alpha1"
)

const (
	specKey = "spec.json"
	// accessRetryInterval follows a failure after the costly snapshot.
	accessRetryInterval = 30 * time.Second
)

// syncAccess brings the spec to both places that need it: the running cluster,
// which files never reach, and the files of nodes that start.
func (o *operator) syncAccess(ctx context.Context, cluster *v1alpha1.NiFiCluster) report {
	spec := accessSpec(cluster)
	if err := spec.Validate(); err != nil {
		return failure(fmt.Errorf("spec.access: %w", err), v1alpha1.AccessSynced)
	}
	found, err := o.applyLive(ctx, cluster, spec)
	if errors.Is(err, authorizer.ErrInvalidSpec) || errors.Is(err, authorizer.ErrLockOut) || refusalReason(err) != "" {
		return found // init containers must not apply it either, so they keep the last one
	}
	// After any other failure, the files may be the only way back in.
	if err := o.publishSpec(ctx, cluster, spec); err != nil {
		return failure(err, v1alpha1.AccessSynced)
	}
	return found
}

// applyLive reconciles the running cluster, and keeps its snapshot. The report
// covers the error too.
func (o *operator) applyLive(ctx context.Context, cluster *v1alpha1.NiFiCluster, spec authorizer.Spec) (report, error) {
	s, err := o.session(ctx, cluster)
	if err != nil {
		return failure(err, v1alpha1.AccessSynced, v1alpha1.SnapshotSaved), err
	}
	live := authorizer.Live(s.client)

	// The snapshot comes first: once the spec is applied, a wipe looks like an edit.
	snapshotErr := o.keepSnapshot(ctx, cluster, live)
	if isOutage(snapshotErr) {
		return failure(snapshotErr, v1alpha1.AccessSynced, v1alpha1.SnapshotSaved), snapshotErr
	}
	result, err := authorizer.Reconcile(ctx, live, spec, authorizer.Options{})
	if len(result.Changes) > 0 { // there can be some even with an error
		o.events.Event(cluster, corev1.EventTypeNormal, "AccessChanged", shorten(join(result.Changes)))
		snapshotErr = o.keepSnapshot(ctx, cluster, live)
	}

	found := report{
		conditions: []metav1.Condition{syncedCondition(result, err), snapshotCondition(snapshotErr)},
		again:      o.AccessInterval,
	}
	mayPass := err != nil && refusalReason(err) == ""
	if mayPass || isOutage(snapshotErr) {
		found.again = min(found.again, accessRetryInterval)
	}
	return found, err
}

// accessSpec is the resource's spec, with the role node for each wanted node. A
// new cluster can get them in no other way, as nothing runs yet to admit them.
func accessSpec(cluster *v1alpha1.NiFiCluster) authorizer.Spec {
	var spec authorizer.Spec
	cluster.Spec.Access.DeepCopyInto(&spec)
	for ordinal := range cluster.Spec.Replicas {
		identity := nodeIdentity(cluster, podName(cluster, ordinal))
		i := slices.IndexFunc(spec.Users, func(u authorizer.User) bool { return u.Identity == identity })
		if i < 0 {
			i, spec.Users = len(spec.Users), append(spec.Users, authorizer.User{Identity: identity})
		}
		if user := &spec.Users[i]; !slices.Contains(user.Roles, authorizer.RoleNode) {
			user.Roles = append(user.Roles, authorizer.RoleNode)
		}
	}
	return spec
}

// publishSpec writes the ConfigMap that init containers read.
func (o *operator) publishSpec(ctx context.Context, cluster *v1alpha1.NiFiCluster, spec authorizer.Spec) error {
	data, err := json.Marshal(spec.BeforeStart())
	if err != nil {
		return err
	}
	configMap := &corev1.ConfigMap{ObjectMeta: objectMeta(cluster, accessName(cluster))}
	return ensure(ctx, o.kube, configMap, func() error {
		configMap.Data = map[string]string{specKey: string(data)}
		return controllerutil.SetControllerReference(cluster, configMap, o.kube.Scheme())
	})
}

// refusalReason names a refusal that only a person can end, or returns "".
func refusalReason(err error) string {
	switch {
	case errors.Is(err, authorizer.ErrUnmetExpectation):
		return "UnmetExpectation"
	case errors.Is(err, authorizer.ErrTooManyRemovals):
		return "TooManyRemovals"
	}
	return ""
}

func syncedCondition(result authorizer.Result, err error) metav1.Condition {
	switch {
	case errors.Is(err, authorizer.ErrTooManyRemovals):
		return condition(v1alpha1.AccessSynced, metav1.ConditionFalse, refusalReason(err), err.Error()+" (the resource has no such maximum: name them under spec.access.remove, which does not count)")
	case refusalReason(err) != "":
		return condition(v1alpha1.AccessSynced, metav1.ConditionFalse, refusalReason(err), err.Error())
	case err != nil:
		return failedCondition(v1alpha1.AccessSynced, err)
	case len(result.Blocked) > 0:
		return condition(v1alpha1.AccessSynced, metav1.ConditionFalse, "Blocked", join(result.Blocked))
	case len(result.Deferred) > 0:
		return condition(v1alpha1.AccessSynced, metav1.ConditionFalse, reasonDeferred, join(result.Deferred))
	}
	return condition(v1alpha1.AccessSynced, metav1.ConditionTrue, "InSync", "")
}

func join[T fmt.Stringer](items []T) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = item.String()
	}
	return strings.Join(texts, "; ")
}
