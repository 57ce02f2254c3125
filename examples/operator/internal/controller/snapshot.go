package controller

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/examples/operator/api/v1alpha1"
)

const (
	snapshotKey = "snapshot.json"
	// snapshotTimeout leaves time in a pass for the spec, and a second snapshot.
	snapshotTimeout = passTimeout / 3
	// heldAnnotation on the Secret says that the cluster was seen wiped, so that
	// the snapshot may be the only record of what was lost.
	heldAnnotation = v1alpha1.Group + "/held"
)

// keepSnapshot renews the Secret from which init containers restore wiped files.
// Like the volumes it has no owner, and outlives the resource.
//
// If the cluster looks wiped, the stored snapshot is put on hold instead.
// Nothing is restored over REST, because an administrator may have meant it.
func (o *operator) keepSnapshot(ctx context.Context, cluster *v1alpha1.NiFiCluster, live *authorizer.Store) error {
	ctx, cancel := context.WithTimeout(ctx, snapshotTimeout)
	defer cancel()
	current, err := authorizer.TakeSnapshot(ctx, live)
	if err != nil {
		return err
	}
	data, err := json.Marshal(current.WithoutFlow()) // a Secret holds only 1 MiB
	if err != nil {
		return err
	}

	var refusal error
	secret := &corev1.Secret{ObjectMeta: objectMeta(cluster, snapshotName(cluster))}
	err = ensure(ctx, o.kube, secret, func() error {
		if refusal = checkReplaces(current, secret); refusal == nil {
			secret.Data = map[string][]byte{snapshotKey: data}
		} else if errors.Is(refusal, authorizer.ErrWiped) {
			metav1.SetMetaDataAnnotation(&secret.ObjectMeta, heldAnnotation, "true")
		}
		return nil
	})
	if err == nil && refusal != nil {
		return fmt.Errorf("the snapshot in Secret %s stays as it is until you delete that Secret: %w", secret.Name, refusal)
	}
	return err
}

// checkReplaces returns why current must not replace what secret holds.
func checkReplaces(current *authorizer.Snapshot, secret *corev1.Secret) error {
	if metav1.HasAnnotation(secret.ObjectMeta, heldAnnotation) {
		return fmt.Errorf("the cluster lost its users and groups after it was taken: %w", authorizer.ErrWiped)
	}
	data, exists := secret.Data[snapshotKey]
	if !exists {
		return nil
	}
	stored, err := authorizer.ParseSnapshot(data)
	if err != nil {
		return err
	}
	return current.CheckReplaces(stored)
}

func snapshotCondition(err error) metav1.Condition {
	if err != nil {
		return failedCondition(v1alpha1.SnapshotSaved, err)
	}
	return condition(v1alpha1.SnapshotSaved, metav1.ConditionTrue, "Saved", "")
}
