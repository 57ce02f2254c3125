// Package controller keeps NiFiCluster resources true.
//
// Four controllers watch each resource. One steps a [scale.Scaler], for which
// pods are the [scale.Provider]. The others run the packages authorizer, advisor
// and rebalance. They have separate queues, so a drain that takes an hour never
// delays a change of access.
package controller

import (
	"context"
	"errors"
	"fmt"
	"time"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/record"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/nifikit/nifikit/drain/notice"
	"github.com/nifikit/nifikit/examples/operator/api/v1alpha1"
	"github.com/nifikit/nifikit/scale"
	"github.com/nifikit/nifikit/scale/advisor"
)

const (
	operatorName = "nifi-operator"
	// retryInterval follows a failure. controller-runtime's own pauses would grow
	// to a quarter of an hour while NiFi starts.
	retryInterval = 5 * time.Second
	// passTimeout ends a pass that hangs. Every pass is safe to cut short.
	passTimeout = 5 * time.Minute
)

// Options configure the operator. The first three are required.
type Options struct {
	// Namespace is the one namespace that is served.
	Namespace string
	// Address returns the host:port that the node in a pod advertises.
	Address func(cluster *v1alpha1.NiFiCluster, pod string) string
	// AccessInterval is how often access is checked while the resource is unchanged.
	AccessInterval time.Duration
	// Scale holds the time limits and drain options of each cluster's scaler.
	Scale scale.Options
	// Advice paces autoscaling. Its bounds come from each resource.
	Advice advisor.Options
	// Taints says what the taints of machines mean. Without it, machines are not read.
	Taints map[string]notice.Kind
	// Webhook serves the guard for evictions. Without it, there is none.
	Webhook webhook.Server
}

// ServiceAddress returns an [Options.Address] for the names that a cluster's
// headless Service gives its pods.
func ServiceAddress(domain string) func(*v1alpha1.NiFiCluster, string) string {
	return func(cluster *v1alpha1.NiFiCluster, pod string) string {
		return fmt.Sprintf("%s.%s.%s.svc.%s:%d", pod, cluster.Name, cluster.Namespace, domain, apiPort)
	}
}

// operator is what the controllers share.
type operator struct {
	Options
	// kube has no cache: a stale list would show a pod that was just started as missing.
	kube     client.Client
	events   record.EventRecorder
	sessions sessions
}

// Run runs the operator until ctx ends. Of several, one is active at a time.
func Run(ctx context.Context, kube *rest.Config, opts Options) error {
	scheme := runtime.NewScheme()
	if err := errors.Join(corev1.AddToScheme(scheme), autoscalingv1.AddToScheme(scheme), v1alpha1.AddToScheme(scheme)); err != nil {
		return err
	}
	manager, err := ctrl.NewManager(kube, ctrl.Options{
		Scheme:                        scheme,
		Cache:                         cache.Options{DefaultNamespaces: map[string]cache.Config{opts.Namespace: {}}},
		Controller:                    config.Controller{MaxConcurrentReconciles: 8, SkipNameValidation: new(true)},
		Metrics:                       metrics.Options{BindAddress: "0"},
		LeaderElection:                true,
		LeaderElectionID:              operatorName,
		LeaderElectionNamespace:       opts.Namespace,
		LeaderElectionReleaseOnCancel: true,
		// A busy API server should not cost the scalers their timers.
		LeaseDuration: new(time.Minute),
		RenewDeadline: new(45 * time.Second),
	})
	if err != nil {
		return err
	}
	o := &operator{Options: opts, sessions: sessions{byName: map[string]*session{}}}
	if o.kube, err = client.New(kube, client.Options{Scheme: scheme}); err != nil {
		return err
	}
	if o.events, err = newRecorder(ctx, kube, scheme); err != nil {
		return err
	}

	if opts.Webhook != nil { // it runs on every replica, not only on the leader
		opts.Webhook.Register(evictionPath, &admission.Webhook{Handler: admission.HandlerFunc(o.judgeEviction)})
		if err := manager.Add(opts.Webhook); err != nil {
			return err
		}
	}

	specChanged := builder.WithPredicates(predicate.GenerationChangedPredicate{})
	err = errors.Join(
		ctrl.NewControllerManagedBy(manager).Named("membership").
			For(&v1alpha1.NiFiCluster{}, specChanged).Owns(&corev1.Pod{}, builder.OnlyMetadata).
			Complete(o.reconciler(o.stepMembership)),
		ctrl.NewControllerManagedBy(manager).Named("access").
			For(&v1alpha1.NiFiCluster{}, specChanged).
			Complete(o.reconciler(o.syncAccess)),
		ctrl.NewControllerManagedBy(manager).Named("autoscale").
			For(&v1alpha1.NiFiCluster{}, specChanged).
			Complete(o.reconciler(o.followAdvice)),
		ctrl.NewControllerManagedBy(manager).Named("rebalance").
			For(&v1alpha1.NiFiCluster{}, specChanged).
			Complete(o.reconciler(o.stepRebalance)),
	)
	if err != nil {
		return err
	}
	return manager.Start(ctx)
}

// newRecorder stands in for the manager's, which lets 25 events per resource
// through and then one in five minutes: too few for one large change of scale.
func newRecorder(ctx context.Context, kube *rest.Config, scheme *runtime.Scheme) (record.EventRecorder, error) {
	core, err := typedcorev1.NewForConfig(kube)
	if err != nil {
		return nil, err
	}
	broadcaster := record.NewBroadcaster(record.WithContext(ctx),
		record.WithCorrelatorOptions(record.CorrelatorOptions{BurstSize: 1000, QPS: 1}))
	broadcaster.StartRecordingToSink(&typedcorev1.EventSinkImpl{Interface: core.Events("")})
	return broadcaster.NewRecorder(scheme, corev1.EventSource{Component: operatorName}), nil
}

// A pass works on a cluster once, and says what it found.
type pass func(context.Context, *v1alpha1.NiFiCluster) report

// reconciler runs a pass on a resource that exists, and stores its report.
func (o *operator) reconciler(work pass) reconcile.Func {
	return func(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
		cluster := &v1alpha1.NiFiCluster{}
		err := o.kube.Get(ctx, request.NamespacedName, cluster)
		if apierrors.IsNotFound(err) || cluster.DeletionTimestamp != nil {
			// Kubernetes deletes the pods. The volumes and the snapshot stay.
			o.sessions.forget(request.Name)
			return ctrl.Result{}, nil
		}
		if err != nil {
			return ctrl.Result{}, err
		}

		limited, cancel := context.WithTimeout(ctx, passTimeout)
		defer cancel()
		found := work(limited, cluster)
		if err := o.store(ctx, cluster, found); err != nil {
			return ctrl.Result{}, client.IgnoreNotFound(err)
		}
		return ctrl.Result{RequeueAfter: found.again}, nil
	}
}
