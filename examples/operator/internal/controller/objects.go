package controller

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/json"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/nifikit/nifikit/examples/operator/api/v1alpha1"
)

const (
	apiPort = 8443

	// clusterLabel is on everything that the operator made for a cluster. It
	// changes nothing that lacks it.
	clusterLabel = v1alpha1.Group + "/cluster"
	// revisionAnnotation on a pod identifies the template that it was made from.
	revisionAnnotation = v1alpha1.Group + "/revision"
	// hasFlowAnnotation on a claim says that its node has been connected.
	hasFlowAnnotation = v1alpha1.Group + "/has-flow"
)

func podName(cluster *v1alpha1.NiFiCluster, ordinal int32) string {
	return fmt.Sprintf("%s-%d", cluster.Name, ordinal)
}

func accessName(cluster *v1alpha1.NiFiCluster) string { return cluster.Name + "-access" }

func snapshotName(cluster *v1alpha1.NiFiCluster) string { return cluster.Name + "-snapshot" }

func rebalanceName(cluster *v1alpha1.NiFiCluster) string { return cluster.Name + "-rebalance" }

func nodeIdentity(cluster *v1alpha1.NiFiCluster, pod string) string {
	return strings.ReplaceAll(cluster.Spec.NodeIdentity, "{pod}", pod)
}

func clusterLabels(cluster *v1alpha1.NiFiCluster) labels.Set {
	return labels.Set{clusterLabel: cluster.Name}
}

func objectMeta(cluster *v1alpha1.NiFiCluster, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: cluster.Namespace, Name: name, Labels: clusterLabels(cluster)}
}

func revision(cluster *v1alpha1.NiFiCluster) string {
	return fmt.Sprintf("%.8x", sha256.Sum256(cluster.Spec.Template.Raw))
}

// newClaim has no owner, so that deleting a cluster deletes no data.
func newClaim(cluster *v1alpha1.NiFiCluster, name string) *corev1.PersistentVolumeClaim {
	return &corev1.PersistentVolumeClaim{
		ObjectMeta: objectMeta(cluster, name),
		Spec: corev1.PersistentVolumeClaimSpec{
			AccessModes:      []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
			StorageClassName: cluster.Spec.Storage.ClassName,
			Resources:        corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: cluster.Spec.Storage.Size}},
		},
	}
}

// newPod returns the pod that goes with the claim of the same name.
func newPod(cluster *v1alpha1.NiFiCluster, name string, scheme *runtime.Scheme) (*corev1.Pod, error) {
	var template corev1.Pod // the same shape as a template, and a kind that can be decoded
	strict := json.NewSerializerWithOptions(json.DefaultMetaFactory, scheme, scheme, json.SerializerOptions{Strict: true})
	if _, _, err := strict.Decode(cluster.Spec.Template.Raw, nil, &template); err != nil {
		return nil, fmt.Errorf("spec.template: %w", err)
	}
	pod := &corev1.Pod{ObjectMeta: objectMeta(cluster, name), Spec: template.Spec}
	pod.Labels = labels.Merge(template.Labels, pod.Labels)
	pod.Annotations = labels.Merge(template.Annotations, labels.Set{revisionAnnotation: revision(cluster)})
	pod.Spec.Hostname, pod.Spec.Subdomain = name, cluster.Name
	pod.Spec.Volumes = slices.Concat(pod.Spec.Volumes, []corev1.Volume{
		{Name: "data", VolumeSource: corev1.VolumeSource{
			PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: name}}},
		{Name: "access", VolumeSource: corev1.VolumeSource{
			ConfigMap: &corev1.ConfigMapVolumeSource{LocalObjectReference: corev1.LocalObjectReference{Name: accessName(cluster)}}}},
		{Name: "snapshot", VolumeSource: corev1.VolumeSource{
			Secret: &corev1.SecretVolumeSource{SecretName: snapshotName(cluster), Optional: new(true)}}},
	})
	return pod, controllerutil.SetControllerReference(cluster, pod, scheme)
}

// ensureService gives each pod a DNS name.
func (o *operator) ensureService(ctx context.Context, cluster *v1alpha1.NiFiCluster) error {
	service := &corev1.Service{ObjectMeta: objectMeta(cluster, cluster.Name)}
	return ensure(ctx, o.kube, service, func() error {
		service.Spec.ClusterIP = corev1.ClusterIPNone
		service.Spec.Selector = clusterLabels(cluster)
		// A node that joins or offloads is not ready, and must still be found.
		service.Spec.PublishNotReadyAddresses = true
		return controllerutil.SetControllerReference(cluster, service, o.kube.Scheme())
	})
}

// ensure creates object, or reads it, and stores what change does to it. It
// refuses an object of that name that was not made for the same cluster.
func ensure(ctx context.Context, kube client.Client, object client.Object, change func() error) error {
	cluster := object.GetLabels()[clusterLabel]
	object.SetLabels(nil) // reading would merge the stored labels into these
	_, err := controllerutil.CreateOrUpdate(ctx, kube, object, func() error {
		if object.GetUID() == "" {
			object.SetLabels(labels.Set{clusterLabel: cluster})
		}
		if err := checkOurs(object, cluster); err != nil {
			return err
		}
		return change()
	})
	return err
}

// checkOurs refuses an object that only shares its name with one of a cluster's.
func checkOurs(object client.Object, cluster string) error {
	if object.GetLabels()[clusterLabel] == cluster {
		return nil
	}
	kind := strings.TrimPrefix(fmt.Sprintf("%T", object), "*v1.")
	return fmt.Errorf("%s %s exists already, without the label %s=%s", kind, object.GetName(), clusterLabel, cluster)
}
