package controller

import (
	"context"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/nifikit/nifikit/examples/operator/api/v1alpha1"
)

// A rebalanceRecord is what rebalancing must know after a restart. It is kept in the
// ConfigMap NAME-rebalance.
type rebalanceRecord struct {
	// nodes is the size beyond which the cluster has grown, or zero if that is not known.
	nodes int32
	// switched is set from before a pass until its connections are restored.
	switched bool
}

// readRebalanceRecord takes what is missing or damaged as zero, from which no data moves.
func (o *operator) readRebalanceRecord(ctx context.Context, cluster *v1alpha1.NiFiCluster) (rebalanceRecord, error) {
	var stored corev1.ConfigMap
	err := o.kube.Get(ctx, client.ObjectKey{Namespace: cluster.Namespace, Name: rebalanceName(cluster)}, &stored)
	nodes, _ := strconv.ParseUint(stored.Data["nodes"], 10, 16)
	return rebalanceRecord{nodes: int32(nodes), switched: stored.Data["switched"] == "true"}, client.IgnoreNotFound(err)
}

func (o *operator) writeRebalanceRecord(ctx context.Context, cluster *v1alpha1.NiFiCluster, record rebalanceRecord) error {
	stored := &corev1.ConfigMap{ObjectMeta: objectMeta(cluster, rebalanceName(cluster))}
	return ensure(ctx, o.kube, stored, func() error {
		stored.Data = map[string]string{"nodes": strconv.Itoa(int(record.nodes)), "switched": strconv.FormatBool(record.switched)}
		return controllerutil.SetControllerReference(cluster, stored, o.kube.Scheme())
	})
}
