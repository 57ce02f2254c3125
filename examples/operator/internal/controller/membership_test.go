package controller

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	autoscalingv1 "k8s.io/api/autoscaling/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nifikit/nifikit/examples/operator/api/v1alpha1"
	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
	"github.com/nifikit/nifikit/scale"
)

func TestAutoscalersSeeThePods(t *testing.T) {
	f, _ := simulate(t)
	f.create(2)
	f.awaitReason(v1alpha1.Available, "Connected")

	var seen autoscalingv1.Scale
	check(t, f.kube.SubResource("scale").Get(t.Context(), f.cluster(), &seen))
	if seen.Spec.Replicas != 2 || seen.Status.Replicas != 2 || seen.Status.Selector == "" {
		t.Fatalf("scale = %+v, want two replicas and a selector", seen)
	}
	selected := f.server.Run(t, "kubectl -n "+f.namespace+" get pods -o name -l "+seen.Status.Selector)
	f.expect("selected pods", strings.Fields(selected), "pod/nifi-0", "pod/nifi-1")

	var (
		pod     corev1.Pod
		service corev1.Service
	)
	f.get("nifi-1", &pod)
	f.get(pod.Spec.Subdomain, &service)
	if service.Spec.ClusterIP != corev1.ClusterIPNone || !service.Spec.PublishNotReadyAddresses {
		t.Errorf("service = %+v, want a headless one that publishes every pod", service.Spec)
	}
	inDNS := pod.Spec.Hostname + "." + service.Name + "." + f.namespace + ".svc.cluster.local:8443"
	if got := ServiceAddress("cluster.local")(f.cluster(), pod.Name); got != inDNS {
		t.Errorf("address = %s, want %s", got, inDNS)
	}
}

func TestAStuckDrainHoldsUpNothingAndSurvivesARestart(t *testing.T) {
	f, sim := simulate(t)
	f.create(3)
	stuck := sim.Node("nifi-2")
	stuck.Enqueue(700)
	stuck.Configure(func(c *nifitest.NodeConfig) { c.OffloadBlocked = true })
	f.scale(1)
	f.await("nifi-1 to go", func() bool { return slices.Equal(f.names("Pod"), []string{"nifi-0", "nifi-2"}) })
	f.await("the count", func() bool { left := f.node("nifi-2").FlowFilesLeft; return left != nil && *left == 700 })

	f.patchSpec(`{"access":{"users":[{"identity":"alice","roles":["reader"]}]}}`)
	f.awaitReason(v1alpha1.AccessSynced, "InSync")
	if !sim.Allowed("alice", nifi.ResourceFlow, nifi.Read) {
		t.Error("alice was not let in during the drain")
	}

	f.stopOperator()
	stuck.Configure(func(c *nifitest.NodeConfig) { c.OffloadBlocked = false })
	f.startOperator()
	f.awaitReason(v1alpha1.Scaled, "Done")
	f.await("one volume", func() bool { return len(f.names("PersistentVolumeClaim")) == 1 })
	if ledger := sim.Ledger(); ledger.Held["nifi-0"] != 700 {
		t.Errorf("nifi-0 does not hold the 700 FlowFiles: %+v", ledger)
	}
}

func TestANodeThatLostItsVolumeDoesNotStartTheCluster(t *testing.T) {
	f, sim := simulate(t)
	f.create(2)
	root := sim.RootGroupID()

	f.stopOperator()
	f.server.Run(t, "kubectl -n "+f.namespace+" delete --wait=false pod/nifi-0 pod/nifi-1 pvc/nifi-0")
	f.await("a full stop", func() bool { return len(f.names("Pod")) == 0 && len(f.names("PersistentVolumeClaim")) == 1 })
	f.startOperator()

	f.awaitOneWarning("NodeBlocked", "nifi-0")
	f.await("both nodes", func() bool { return len(f.kubelet.started()) == 4 && f.node("nifi-0").Phase == scale.PhaseReady })
	f.expect("starts", f.kubelet.started()[2:], "nifi-1", "nifi-0")
	if sim.RootGroupID() != root {
		t.Error("the flow was replaced")
	}
}

func TestANewTemplateRestartsOneNodeAtATime(t *testing.T) {
	f, sim := simulate(t)
	f.create(2)

	f.patchSpec(`{"template":{"spec":{"restartPolicy":"Sometimes"}}}`)
	if blocked := f.awaitReason(v1alpha1.Scaled, "Blocked"); !strings.Contains(blocked.Message, "Sometimes") {
		t.Errorf("message = %q, want the template's fault", blocked.Message)
	}
	f.expect("starts with a bad template", f.kubelet.started(), "nifi-0", "nifi-1")

	check(t, sim.Node("nifi-0").Elect())
	sim.ClearRequests()
	f.patchSpec(`{"template":{"spec":{"restartPolicy":"Always"}}}`)
	f.await("two restarts", func() bool {
		if !slices.ContainsFunc(sim.Nodes(), func(n nifitest.NodeStatus) bool { return n.Running && n.State == nifi.Connected }) {
			t.Fatal("no node is connected")
		}
		return len(f.kubelet.started()) == 4
	})
	f.awaitReason(v1alpha1.Scaled, "Done")
	f.expect("restarts", f.kubelet.started()[2:], "nifi-1", "nifi-0")
	for _, request := range sim.Requests() {
		if request.Method != http.MethodGet {
			t.Errorf("a restart sent %s %s %s", request.Method, request.Path, request.Body)
		}
	}
}

func TestBadCredentialsAreReportedUntilMended(t *testing.T) {
	f, _ := simulate(t)
	cluster := newCluster(1)
	cluster.Spec.ClientSecret = "other"
	check(t, f.kube.Create(t.Context(), cluster))
	awaitMessage := func(text string) {
		t.Helper()
		f.await(text, func() bool { return strings.Contains(f.awaitReason(v1alpha1.Scaled, "Failed").Message, text) })
	}
	awaitMessage(`spec.clientSecret: secrets "other" not found`)

	var good corev1.Secret
	f.get("admin", &good)
	other := &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Name: "other"},
		Data:       map[string][]byte{"tls.crt": good.Data["tls.crt"], "tls.key": good.Data["tls.key"]},
	}
	check(t, f.kube.Create(t.Context(), other))
	awaitMessage("ca.crt holds no certificate")
	f.expect("pods", f.names("Pod"))

	other.Data = good.Data
	check(t, f.kube.Update(t.Context(), other))
	f.awaitReason(v1alpha1.Scaled, "Done")
}
