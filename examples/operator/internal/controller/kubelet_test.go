package controller

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/nifikit/nifikit/authorizer"
)

// A machine is the NiFi process and the volume behind a pod, simulated or real.
type machine interface {
	address() string
	// start does the init container's work, and starts NiFi. snapshot may be nil.
	start(ctx context.Context, spec authorizer.Spec, snapshot *authorizer.Snapshot) error
	running() bool
	terminate()
	kill()
	wipe() error
}

// kubelet stands in for the scheduler, the kubelet and the volume controllers.
type kubelet struct {
	kube     client.Client // within one namespace
	machines map[string]machine
	// holdStarts keeps new pods pending.
	holdStarts atomic.Bool

	mu         sync.Mutex
	pods       map[string]types.UID // whose process each machine runs
	terminated map[types.UID]bool
	starts     []string
}

// started names the machines in the order of their starts.
func (k *kubelet) started() []string {
	k.mu.Lock()
	defer k.mu.Unlock()
	return slices.Clone(k.starts)
}

// sync brings each machine one step closer to its pod and claim.
func (k *kubelet) sync(ctx context.Context) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	var (
		claims corev1.PersistentVolumeClaimList
		pods   corev1.PodList
	)
	if err := errors.Join(k.kube.List(ctx, &claims), k.kube.List(ctx, &pods)); err != nil {
		return err
	}
	for name, uid := range k.pods {
		if !slices.ContainsFunc(pods.Items, func(pod corev1.Pod) bool { return pod.UID == uid }) {
			k.machines[name].kill() // deleted by force
			delete(k.pods, name)
		}
	}
	var errs []error
	for _, pod := range pods.Items {
		errs = append(errs, client.IgnoreNotFound(k.syncPod(ctx, &pod)))
	}
	for _, claim := range claims.Items {
		inUse := slices.ContainsFunc(pods.Items, func(pod corev1.Pod) bool { return pod.Name == claim.Name })
		if claim.DeletionTimestamp != nil && !inUse {
			release := client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"finalizers":null}}`))
			errs = append(errs, k.machines[claim.Name].wipe(), k.kube.Patch(ctx, &claim, release))
		}
	}
	return errors.Join(errs...)
}

func (k *kubelet) syncPod(ctx context.Context, pod *corev1.Pod) error {
	m := k.machines[pod.Name]
	switch {
	case pod.Spec.NodeName == "": // until it is bound, a deletion would be immediate
		return k.kube.SubResource("binding").Create(ctx, pod, &corev1.Binding{
			ObjectMeta: metav1.ObjectMeta{Name: pod.Name}, Target: corev1.ObjectReference{Name: "worker"},
		})
	case pod.DeletionTimestamp != nil && !m.running():
		return k.kube.Delete(ctx, pod, client.GracePeriodSeconds(0))
	case pod.DeletionTimestamp != nil && !k.terminated[pod.UID]:
		k.terminated[pod.UID] = true
		m.terminate()
	case pod.DeletionTimestamp == nil && k.pods[pod.Name] != pod.UID && !k.holdStarts.Load():
		spec, snapshot, err := k.mount(ctx, pod)
		if err != nil {
			return err
		}
		k.pods[pod.Name], k.starts = pod.UID, append(k.starts, pod.Name)
		running := client.RawPatch(types.MergePatchType, []byte(`{"status":{"phase":"Running"}}`))
		return cmp.Or(m.start(ctx, spec, snapshot), k.kube.Status().Patch(ctx, pod, running))
	}
	return nil
}

// mount reads the pod's volumes, and fails while one that it needs is missing.
func (k *kubelet) mount(ctx context.Context, pod *corev1.Pod) (spec authorizer.Spec, snapshot *authorizer.Snapshot, err error) {
	var (
		configMap corev1.ConfigMap
		secret    corev1.Secret
	)
	for _, volume := range pod.Spec.Volumes {
		switch volume.Name {
		case "data":
			err = k.kube.Get(ctx, client.ObjectKey{Name: volume.PersistentVolumeClaim.ClaimName}, &corev1.PersistentVolumeClaim{})
		case "access":
			err = k.kube.Get(ctx, client.ObjectKey{Name: volume.ConfigMap.Name}, &configMap)
		case "snapshot":
			if err = k.kube.Get(ctx, client.ObjectKey{Name: volume.Secret.SecretName}, &secret); *volume.Secret.Optional {
				err = client.IgnoreNotFound(err)
			}
		}
		if err != nil {
			return spec, nil, err
		}
	}
	if data, exists := secret.Data["snapshot.json"]; exists {
		if snapshot, err = authorizer.ParseSnapshot(data); err != nil {
			return spec, nil, err
		}
	}
	spec, err = authorizer.ParseSpec([]byte(configMap.Data["spec.json"]))
	return spec, snapshot, err
}
