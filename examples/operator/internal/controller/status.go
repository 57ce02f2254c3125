package controller

import (
	"context"
	"errors"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/examples/operator/api/v1alpha1"
	"github.com/nifikit/nifikit/nifi"
)

// maxMessage is the most bytes that Kubernetes allows in an event.
const maxMessage = 1024

// These reasons of a false condition pass by themselves.
const (
	reasonUnavailable = "Unavailable"
	reasonInProgress  = "InProgress"
	reasonDeferred    = "Deferred"
)

// A report is what a pass found. Each controller reports its own part of the status.
type report struct {
	conditions []metav1.Condition
	// fill sets other fields of the status, and may be nil.
	fill func(*v1alpha1.Status)
	// again is when the next pass is due. Zero means once the spec changes.
	again time.Duration
}

// failure reports that err keeps one condition false, and leaves others unknown.
func failure(err error, failed string, unknown ...string) report {
	first := failedCondition(failed, err)
	found := report{conditions: []metav1.Condition{first}, again: retryInterval}
	for _, kind := range unknown {
		found.conditions = append(found.conditions, condition(kind, metav1.ConditionUnknown, first.Reason, ""))
	}
	return found
}

func failedCondition(kind string, err error) metav1.Condition {
	reason := "Failed"
	switch {
	case errors.Is(err, authorizer.ErrInvalidSpec):
		reason = "InvalidSpec"
	case errors.Is(err, authorizer.ErrLockOut):
		reason = "LockOut"
	case errors.Is(err, authorizer.ErrWiped):
		reason = "Wiped"
	case errors.Is(err, nifi.ErrForbidden), errors.Is(err, nifi.ErrUnauthorized):
		reason = "Forbidden"
	case isOutage(err):
		reason = reasonUnavailable
	}
	return condition(kind, metav1.ConditionFalse, reason, err.Error())
}

// isOutage reports whether err says that NiFi cannot serve for now.
func isOutage(err error) bool {
	return errors.Is(err, nifi.ErrUnavailable) || errors.Is(err, nifi.ErrUnreachable) || errors.Is(err, nifi.ErrNotConnected)
}

func condition(kind string, status metav1.ConditionStatus, reason, message string) metav1.Condition {
	return metav1.Condition{Type: kind, Status: status, Reason: reason, Message: shorten(message)}
}

// switchedOff reports that a condition no longer applies. No pass follows until the spec changes.
func switchedOff(kind string) report {
	return report{fill: func(out *v1alpha1.Status) { meta.RemoveStatusCondition(&out.Conditions, kind) }}
}

// capitalized makes one of nifikit's phases or reasons look like those of Kubernetes.
func capitalized[T ~string](word T) string {
	return strings.ToUpper(string(word[:1])) + string(word[1:])
}

func shorten(message string) string {
	const more = "..."
	if len(message) <= maxMessage {
		return message
	}
	return strings.ToValidUTF8(message[:maxMessage-len(more)], "") + more
}

// store writes what a pass over seen found into the status, if that changes it.
func (o *operator) store(ctx context.Context, seen *v1alpha1.NiFiCluster, found report) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		stored := &v1alpha1.NiFiCluster{}
		if err := o.kube.Get(ctx, client.ObjectKeyFromObject(seen), stored); err != nil || stored.UID != seen.UID {
			return err
		}
		next := stored.DeepCopy()
		if found.fill != nil {
			found.fill(&next.Status)
		}
		for _, c := range found.conditions {
			c.ObservedGeneration = seen.Generation
			meta.SetStatusCondition(&next.Status.Conditions, c)
		}
		if equality.Semantic.DeepEqual(stored.Status, next.Status) {
			return nil
		}
		if err := o.kube.Status().Update(ctx, next); err != nil {
			return err
		}
		for _, c := range newProblems(stored.Status.Conditions, found.conditions) {
			o.events.Event(seen, corev1.EventTypeWarning, c.Reason, shorten("not "+c.Type+": "+c.Message))
		}
		return nil
	})
}

// newProblems returns the conditions that have just come to need a person.
func newProblems(before, now []metav1.Condition) (problems []metav1.Condition) {
	for _, c := range now {
		passes := c.Reason == reasonUnavailable || c.Reason == reasonInProgress || c.Reason == reasonDeferred
		was := meta.FindStatusCondition(before, c.Type)
		if c.Status == metav1.ConditionFalse && !passes && (was == nil || was.Reason != c.Reason) {
			problems = append(problems, c)
		}
	}
	return problems
}
