package controller

import (
	"context"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/nifikit/nifikit/examples/operator/api/v1alpha1"
	"github.com/nifikit/nifikit/scale"
)

// podProvider is a [scale.Provider] whose instances are a pod and a volume
// claim of the same name. Only the membership controller uses it.
type podProvider struct {
	kube    client.Client
	address func(*v1alpha1.NiFiCluster, string) string
	// cluster is the resource as the current pass read it.
	cluster *v1alpha1.NiFiCluster
	// claims and pods are the cluster's, as the current pass read them.
	claims []corev1.PersistentVolumeClaim
	pods   []corev1.Pod
}

// instance describes a node that is not running.
func (p *podProvider) instance(name string) scale.Instance {
	return scale.Instance{
		Name: name, Address: p.address(p.cluster, name), Identity: nodeIdentity(p.cluster, name), State: scale.Stopped,
	}
}

// wanted returns the lowest ordinals. That needs no memory, and a pod that is
// lost comes back to its own volume.
func (p *podProvider) wanted() []scale.Instance {
	var wanted []scale.Instance
	for ordinal := range p.cluster.Spec.Replicas {
		wanted = append(wanted, p.instance(podName(p.cluster, ordinal)))
	}
	return wanted
}

// read begins a pass.
func (p *podProvider) read(ctx context.Context, cluster *v1alpha1.NiFiCluster) error {
	var (
		claims corev1.PersistentVolumeClaimList
		pods   corev1.PodList
	)
	for _, list := range []client.ObjectList{&claims, &pods} {
		err := p.kube.List(ctx, list, client.InNamespace(cluster.Namespace), client.MatchingLabels(clusterLabels(cluster)))
		if err != nil {
			return err
		}
	}
	p.cluster, p.claims, p.pods = cluster, claims.Items, pods.Items
	return nil
}

// List returns what this pass has read, just before its one step.
func (p *podProvider) List(context.Context) ([]scale.Instance, error) { return p.instances(), nil }

// instances returns the pods, and as stopped instances the claims that have none.
func (p *podProvider) instances() []scale.Instance {
	instances := map[string]scale.Instance{}
	for _, claim := range p.claims {
		instance := p.instance(claim.Name)
		if claim.DeletionTimestamp != nil {
			instance.State = scale.Stopping // its name is not free yet
		} else {
			instance.HasFlow = metav1.HasAnnotation(claim.ObjectMeta, hasFlowAnnotation)
			instance.MayHoldData = instance.HasFlow // an empty volume's claim is deleted
		}
		instances[claim.Name] = instance
	}
	for _, pod := range p.pods {
		instance := p.instance(pod.Name)
		instance.State, instance.Since = podState(&pod), pod.CreationTimestamp.Time
		instance.HasFlow, instance.MayHoldData = instances[pod.Name].HasFlow, instances[pod.Name].MayHoldData
		instance.Outdated = p.isOutdated(&pod) && !isOnTaintedMachine(&pod)
		instances[pod.Name] = instance
	}
	return slices.Collect(maps.Values(instances))
}

func (p *podProvider) isOutdated(pod *corev1.Pod) bool {
	return pod.Annotations[revisionAnnotation] != revision(p.cluster)
}

// heldRestarts names the outdated pods that stay as they are, since a local volume
// would tie their replacements to a machine that takes no new pod.
func (p *podProvider) heldRestarts() (names []string) {
	for _, pod := range p.pods {
		if p.isOutdated(&pod) && isOnTaintedMachine(&pod) {
			names = append(names, pod.Name)
		}
	}
	return names
}

// podState counts a pending or crashing pod as running: the kubelet is at work
// on it, and a new pod would only start over.
func podState(pod *corev1.Pod) scale.State {
	switch {
	case pod.DeletionTimestamp != nil:
		return scale.Stopping
	case pod.Status.Phase == corev1.PodFailed, pod.Status.Phase == corev1.PodSucceeded:
		return scale.Failed
	}
	return scale.Running
}

// Start creates the claim and the pod, where they are missing.
func (p *podProvider) Start(ctx context.Context, request scale.StartRequest) error {
	pod, err := newPod(p.cluster, request.Name, p.kube.Scheme())
	if err != nil {
		return err
	}
	for _, object := range []client.Object{newClaim(p.cluster, request.Name), pod} {
		if err := ensure(ctx, p.kube, object, func() error { return nil }); err != nil {
			return err
		}
	}
	return nil
}

// Stop deletes the pod, and the claim only if the node is confirmed empty. In
// that order a crash can leave an empty volume behind, but never a node that
// runs on a doomed one.
func (p *podProvider) Stop(ctx context.Context, request scale.StopRequest) error {
	if request.Restart {
		if err := p.checkTemplate(ctx, request.Name); err != nil {
			return err
		}
	}
	pod, claim := &corev1.Pod{}, &corev1.PersistentVolumeClaim{}
	switch found, err := p.get(ctx, request.Name, pod); {
	case err != nil:
		return err
	case found && pod.CreationTimestamp.After(request.Since):
		return nil // a later pod, of which the request knows nothing
	case found:
		if err := p.delete(ctx, pod); err != nil {
			return err
		}
	}
	if !request.Empty {
		return nil
	}
	if found, err := p.get(ctx, request.Name, claim); !found {
		return err
	}
	return p.delete(ctx, claim)
}

// checkTemplate keeps a working pod from being given up for one that cannot be created.
func (p *podProvider) checkTemplate(ctx context.Context, name string) error {
	pod, err := newPod(p.cluster, name, p.kube.Scheme())
	if err != nil {
		return err
	}
	// The name is taken, and the quota may be, until the old pod is gone.
	if err := p.kube.Create(ctx, pod, client.DryRunAll); apierrors.IsInvalid(err) {
		return fmt.Errorf("spec.template: %w", err)
	}
	return nil
}

// noteFlow records on a claim that its volume holds the cluster's flow.
func (p *podProvider) noteFlow(ctx context.Context, name string) error {
	claim := newClaim(p.cluster, name)
	patch := client.MergeFrom(claim.DeepCopy())
	metav1.SetMetaDataAnnotation(&claim.ObjectMeta, hasFlowAnnotation, "true")
	return client.IgnoreNotFound(p.kube.Patch(ctx, claim, patch))
}

// get reads one of the cluster's objects.
func (p *podProvider) get(ctx context.Context, name string, object client.Object) (found bool, err error) {
	if err := p.kube.Get(ctx, client.ObjectKey{Namespace: p.cluster.Namespace, Name: name}, object); err != nil {
		return false, client.IgnoreNotFound(err)
	}
	err = checkOurs(object, p.cluster.Name)
	return err == nil, err
}

// delete deletes the very object that was read, and no later one of its name.
func (p *podProvider) delete(ctx context.Context, object client.Object) error {
	return client.IgnoreNotFound(p.kube.Delete(ctx, object, client.Preconditions{UID: new(object.GetUID())}))
}
