package controller

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nifikit/nifikit/drain/notice"
	"github.com/nifikit/nifikit/examples/operator/api/v1alpha1"
)

// These annotations on a pod outlast a restart of the operator.
const (
	// evictionAnnotation holds when the pod's eviction was last refused.
	evictionAnnotation = v1alpha1.Group + "/eviction-requested"
	// taintedAnnotation says that the pod's machine was seen with a taint.
	taintedAnnotation = v1alpha1.Group + "/machine-tainted"
	// leavingAnnotation says that it is the pod's turn: the scaler drains and deletes it.
	leavingAnnotation = v1alpha1.Group + "/leaving"
)

// evictionLapse is how long an eviction waits for its turn after it was last
// asked for. Callers ask every few seconds, until they give up.
const evictionLapse = 30 * time.Second

// A disruptedPod is a wanted node's pod, with what is known beside it.
type disruptedPod struct {
	*corev1.Pod
	// taint is the gravest kind on its machine, or empty.
	taint notice.Kind
	// serving says that its node is connected and has no other work under way.
	serving bool
}

func (p disruptedPod) has(annotation string) bool {
	return metav1.HasAnnotation(p.ObjectMeta, annotation)
}

// gravestTaint says what the taints of its machine mean for a pod, or returns "".
func gravestTaint(pod *corev1.Pod, machine corev1.NodeSpec, kinds map[string]notice.Kind) (gravest notice.Kind) {
	if machine.Unschedulable { // a cordon's taint comes a moment after the field
		gravest = kinds[corev1.TaintNodeUnschedulable]
	}
	for _, t := range machine.Taints {
		// The pod's replacement could land there too, and be drained without end.
		allowsPod := t.Effect == corev1.TaintEffectPreferNoSchedule ||
			slices.ContainsFunc(pod.Spec.Tolerations, func(toleration corev1.Toleration) bool { return toleration.ToleratesTaint(&t) })
		if kind, known := kinds[t.Key]; known && !allowsPod && gravest != notice.KindTermination {
			gravest = kind
		}
	}
	return gravest
}

// canBeDrained is false for a pod in which no NiFi runs, or soon none will.
func canBeDrained(pod *corev1.Pod) bool {
	return pod.DeletionTimestamp == nil && pod.Status.Phase != corev1.PodPending &&
		pod.Status.Phase != corev1.PodFailed && pod.Status.Phase != corev1.PodSucceeded
}

func (p disruptedPod) mustLeave(now time.Time) bool {
	asked, _ := time.Parse(time.RFC3339, p.Annotations[evictionAnnotation])
	return canBeDrained(p.Pod) && (p.taint == notice.KindTermination || now.Sub(asked) < evictionLapse)
}

func isOnTaintedMachine(pod *corev1.Pod) bool {
	return metav1.HasAnnotation(pod.ObjectMeta, taintedAnnotation)
}

func unmark(pod *corev1.Pod) {
	delete(pod.Annotations, taintedAnnotation)
	delete(pod.Annotations, evictionAnnotation)
	delete(pod.Annotations, leavingAnnotation)
}

// markDisruptions changes the pods' annotations to say which of them leave:
//
//	Seen                                           The pod
//	Its machine's taints were withdrawn            stays; an eviction is forgotten
//	It is leaving already                          goes on, even if nobody asks any more
//	Neither evicted, nor on a machine that ends    stays
//	No other node serves, or limit are leaving     waits
//	Its machine will end, whatever we do           leaves
//	limit other nodes are out, for any reason      waits
//	Anything else                                  leaves
func markDisruptions(pods []disruptedPod, replicas, limit int, now time.Time) {
	for _, p := range pods {
		switch {
		case p.taint != "":
			metav1.SetMetaDataAnnotation(&p.ObjectMeta, taintedAnnotation, "true")
		case p.has(taintedAnnotation) && p.DeletionTimestamp == nil:
			unmark(p.Pod)
		}
	}
	for _, p := range pods {
		var othersLeaving, othersServing int
		for _, other := range pods {
			if other.has(leavingAnnotation) {
				othersLeaving++
			} else if other.serving && other.Name != p.Name {
				othersServing++
			}
		}
		othersOut := replicas - 1 - othersServing
		if p.taint == notice.KindTermination {
			othersOut = othersLeaving
		}
		if p.mustLeave(now) && othersServing > 0 && othersOut < limit {
			metav1.SetMetaDataAnnotation(&p.ObjectMeta, leavingAnnotation, "true")
		}
	}
}
