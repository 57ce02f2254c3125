package controller

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/nifikit/nifikit/examples/operator/api/v1alpha1"
)

const evictionPath = "/evictions"

// judgeEviction holds back the eviction of a pod whose data would be lost. It only
// records the wish, since a webhook has seconds. The membership controller drains the
// node and deletes its pod and volume, after which there is nothing left to refuse.
func (o *operator) judgeEviction(ctx context.Context, request admission.Request) admission.Response {
	var eviction policyv1.Eviction
	if err := json.Unmarshal(request.Object.Raw, &eviction); err != nil {
		return admission.Errored(http.StatusBadRequest, err)
	}
	options := ptr.Deref(eviction.DeleteOptions, metav1.DeleteOptions{})
	pod, guarded, err := o.guardedPod(ctx, request.Namespace, request.Name)
	meantUID := ptr.Deref(options.Preconditions, metav1.Preconditions{}).UID
	meansAnotherPod := meantUID != nil && pod.UID != "" && *meantUID != pod.UID
	switch {
	case err != nil:
		return tryAgain(fmt.Errorf("the NiFi operator cannot tell yet whether %s holds data: %w", request.Name, err))
	case !guarded || meansAnotherPod:
		return admission.Allowed("")
	// kubectl drain --dry-run=server sets only the second. Refused, it would ask for ever.
	case ptr.Deref(request.DryRun, false), len(options.DryRun) > 0:
		return admission.Allowed("").WithWarnings("the NiFi node in " + request.Name + " would be drained first")
	case pod.UID == "" || !canBeDrained(pod):
		return tryAgain(fmt.Errorf("the volume %s may hold data, and no NiFi runs on it: let its pod start, or delete the claim to give that data up", request.Name))
	}

	patch := client.MergeFrom(pod.DeepCopy())
	metav1.SetMetaDataAnnotation(&pod.ObjectMeta, evictionAnnotation, time.Now().UTC().Format(time.RFC3339))
	if err := o.kube.Patch(ctx, pod, patch); err != nil {
		return tryAgain(fmt.Errorf("the NiFi operator could not note the eviction of %s: %w", pod.Name, err))
	}
	if metav1.HasAnnotation(pod.ObjectMeta, leavingAnnotation) {
		return tryAgain(fmt.Errorf("the NiFi node in %s is being drained: kubectl describe nificluster %s shows how far", pod.Name, pod.Labels[clusterLabel]))
	}
	return tryAgain(fmt.Errorf("the NiFi node in %s must be drained first, and waits until enough other nodes are connected", pod.Name))
}

// guardedPod returns the pod, which is empty if there is none, and whether data
// would be left behind: in a node that runs, or on a volume that one has used.
func (o *operator) guardedPod(ctx context.Context, namespace, name string) (pod *corev1.Pod, guarded bool, err error) {
	pod, claim, cluster := &corev1.Pod{}, &corev1.PersistentVolumeClaim{}, &v1alpha1.NiFiCluster{}
	if namespace != o.Namespace {
		return pod, false, nil
	}
	get := func(name string, object client.Object) error {
		return client.IgnoreNotFound(o.kube.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, object))
	}
	if err := errors.Join(get(name, pod), get(name, claim)); err != nil {
		return pod, false, err
	}
	runs := pod.UID != "" && canBeDrained(pod)
	volumeWasUsed := metav1.HasAnnotation(claim.ObjectMeta, hasFlowAnnotation) && claim.DeletionTimestamp == nil
	owner := cmp.Or(pod.Labels[clusterLabel], claim.Labels[clusterLabel])
	if owner == "" || (!runs && !volumeWasUsed) {
		return pod, false, nil
	}
	err = get(owner, cluster)
	return pod, cluster.Spec.DrainOnDisruption != nil, err
}

// tryAgain answers 429, the one refusal after which kubectl drain goes on asking.
func tryAgain(why error) admission.Response {
	return admission.Errored(http.StatusTooManyRequests, why)
}
