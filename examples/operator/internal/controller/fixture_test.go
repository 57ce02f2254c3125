package controller

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-logr/logr"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/drain/notice"
	"github.com/nifikit/nifikit/examples/operator/api/v1alpha1"
	"github.com/nifikit/nifikit/examples/operator/internal/testenv"
	"github.com/nifikit/nifikit/scale"
	"github.com/nifikit/nifikit/scale/advisor"
)

const (
	pollInterval = 200 * time.Millisecond
	// patience is enough for real nodes to start on a busy machine.
	patience = 4 * time.Minute
)

// prepareMain is the start of TestMain.
func prepareMain() {
	ctrl.SetLogger(logr.Discard())
	klog.SetLogger(logr.Discard())
	_ = flag.Set("test.parallel", "16") // these tests mostly wait; the command line still overrides it
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A fixture is a namespace with a kubelet, for a cluster named nifi.
type fixture struct {
	*testing.T
	server    *testenv.Server
	namespace string
	kube      client.Client // within the namespace
	kubelet   *kubelet

	accessInterval time.Duration
	taints         map[string]notice.Kind
	stopOperator   func()
}

func newNamespace(t *testing.T) (string, client.Client) {
	t.Helper()
	admin := testenv.Shared(t).Client
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "test-"}}
	check(t, admin.Create(t.Context(), namespace))
	return namespace.Name, client.NewNamespacedClient(admin, namespace.Name)
}

func newFixture(t *testing.T, machines map[string]machine, accessInterval time.Duration) *fixture {
	t.Helper()
	f := &fixture{T: t, server: testenv.Shared(t), accessInterval: accessInterval}
	f.namespace, f.kube = newNamespace(t)
	f.server.Run(t, "kubectl -n "+f.namespace+" create -f examples/operator/config/rbac.yaml")

	f.kubelet = &kubelet{kube: f.kube, machines: machines, pods: map[string]types.UID{}, terminated: map[types.UID]bool{}}
	f.background(func(ctx context.Context) error {
		for ; ctx.Err() == nil; time.Sleep(pollInterval) {
			if err := f.kubelet.sync(ctx); err != nil && ctx.Err() == nil {
				return fmt.Errorf("kubelet: %w", err)
			}
		}
		return nil
	})
	f.startOperator()
	return f
}

// background runs work until the test ends, or stop is called.
func (f *fixture) background(work func(context.Context) error) (stop func()) {
	ctx, cancel := context.WithCancel(f.Context())
	var running sync.WaitGroup
	running.Go(func() {
		if err := work(ctx); err != nil {
			f.Error(err)
		}
	})
	f.Cleanup(running.Wait)
	return func() { cancel(); running.Wait() }
}

// startOperator runs an operator with no rights but those in its manifest.
func (f *fixture) startOperator() {
	config := rest.CopyConfig(f.server.Config)
	config.Impersonate.UserName = "system:serviceaccount:" + f.namespace + ":nifi-operator"
	f.stopOperator = f.background(func(ctx context.Context) error {
		return Run(ctx, config, Options{
			Namespace:      f.namespace,
			Address:        func(_ *v1alpha1.NiFiCluster, pod string) string { return f.kubelet.machines[pod].address() },
			AccessInterval: f.accessInterval,
			Taints:         f.taints,
			Scale:          scale.Options{GhostGrace: 2 * time.Second, ReconnectAfter: patience / 2},
			Advice:         advisor.Options{Window: 4 * time.Second, Settle: time.Second, ShrinkAfter: 3 * time.Second},
		})
	})
}

func (f *fixture) storeCredentials(caFile, certFile, keyFile string) {
	f.Helper()
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: "admin"}, Data: map[string][]byte{}}
	for key, file := range map[string]string{"ca.crt": caFile, "tls.crt": certFile, "tls.key": keyFile} {
		data, err := os.ReadFile(file)
		check(f.T, err)
		secret.Data[key] = data
	}
	check(f.T, f.kube.Create(f.Context(), secret))
}

func newCluster(replicas int32) *v1alpha1.NiFiCluster {
	return &v1alpha1.NiFiCluster{
		ObjectMeta: metav1.ObjectMeta{Name: "nifi"},
		Spec: v1alpha1.Spec{
			Replicas: replicas, ClientSecret: "admin", NodeIdentity: "CN={pod}",
			Storage:  v1alpha1.Storage{Size: resource.MustParse("1Gi")},
			Template: runtime.RawExtension{Raw: []byte(`{"spec":{"containers":[{"name":"nifi","image":"nifi:1"}]}}`)},
			Access: authorizer.Spec{Users: []authorizer.User{
				{Identity: "CN=admin", Roles: []authorizer.Role{authorizer.RoleAdmin}},
			}},
		},
	}
}

// create makes the cluster, and waits until all is well with it.
func (f *fixture) create(replicas int32) {
	f.Helper()
	check(f.T, f.kube.Create(f.Context(), newCluster(replicas)))
	f.awaitReason(v1alpha1.Scaled, "Done")
	f.awaitReason(v1alpha1.AccessSynced, "InSync")
}

func (f *fixture) get(name string, object client.Object) {
	f.Helper()
	check(f.T, f.kube.Get(f.Context(), client.ObjectKey{Name: name}, object))
}

func (f *fixture) cluster() *v1alpha1.NiFiCluster {
	f.Helper()
	cluster := &v1alpha1.NiFiCluster{}
	f.get("nifi", cluster)
	return cluster
}

// patchSpec merges JSON into the spec.
func (f *fixture) patchSpec(spec string) {
	f.Helper()
	check(f.T, f.kube.Patch(f.Context(), newCluster(0), client.RawPatch(types.MergePatchType, []byte(`{"spec":`+spec+`}`))))
}

// scale goes through the scale subresource, as an autoscaler does.
func (f *fixture) scale(replicas int) {
	f.Helper()
	patch := client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"spec":{"replicas":%d}}`, replicas))
	cluster := f.cluster()
	check(f.T, f.kube.SubResource("scale").Patch(f.Context(), cluster, patch, client.WithSubResourceBody(&autoscalingv1.Scale{})))
}

func (f *fixture) deleteByForce(pod string) {
	f.Helper()
	check(f.T, f.kube.Delete(f.Context(), &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: pod}}, client.GracePeriodSeconds(0)))
}

func (f *fixture) await(what string, reached func() bool) {
	f.Helper()
	for deadline := time.Now().Add(patience); !reached(); time.Sleep(pollInterval) {
		if time.Now().After(deadline) {
			status, _ := json.MarshalIndent(f.cluster().Status, "", " ")
			f.Fatalf("waited in vain for %s\nstatus: %s\nevents:\n%s", what, status, strings.Join(f.events(""), "\n"))
		}
	}
}

// awaitReason waits until a condition has this reason for the present spec.
func (f *fixture) awaitReason(kind, reason string) (found *metav1.Condition) {
	f.Helper()
	f.await(kind+" to be "+reason, func() bool {
		cluster := f.cluster()
		found = meta.FindStatusCondition(cluster.Status.Conditions, kind)
		return found != nil && found.Reason == reason && found.ObservedGeneration == cluster.Generation
	})
	return found
}

// node returns the entry in the status, or the zero Node.
func (f *fixture) node(name string) v1alpha1.Node {
	f.Helper()
	for _, node := range f.cluster().Status.Nodes {
		if node.Name == name {
			return node
		}
	}
	return v1alpha1.Node{}
}

// names lists the objects of one kind.
func (f *fixture) names(kind string) (names []string) {
	f.Helper()
	list := &metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: kind + "List"}}
	check(f.T, f.kube.List(f.Context(), list))
	for _, item := range list.Items {
		names = append(names, item.Name)
	}
	return names
}

// events returns the cluster's events whose reason has this prefix, each as
// often as it occurred.
func (f *fixture) events(reason string) (lines []string) {
	f.Helper()
	var events corev1.EventList
	check(f.T, f.kube.List(f.Context(), &events, client.MatchingFields{"involvedObject.kind": "NiFiCluster"}))
	for _, event := range events.Items {
		if strings.HasPrefix(event.Reason, reason) {
			line := fmt.Sprintf("%s %s %s: %s", event.FirstTimestamp.Format(time.TimeOnly), event.Type, event.Reason, event.Message)
			lines = append(lines, slices.Repeat([]string{line}, int(event.Count))...)
		}
	}
	return lines
}

// awaitOneWarning checks that exactly one event has this reason, and holds text.
func (f *fixture) awaitOneWarning(reason, text string) {
	f.Helper()
	f.await("the event "+reason, func() bool { return len(f.events(reason)) > 0 })
	if events := f.events(reason); len(events) != 1 || !strings.Contains(events[0], " Warning ") || !strings.Contains(events[0], text) {
		f.Errorf("events = %q, want one warning with %q", events, text)
	}
}

func (f *fixture) expect(what string, got []string, want ...string) {
	f.Helper()
	if !slices.Equal(got, want) {
		f.Errorf("%s = %q, want %q", what, got, want)
	}
}
