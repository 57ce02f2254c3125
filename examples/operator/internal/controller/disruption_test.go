package controller

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/nifikit/nifikit/drain/notice"
	"github.com/nifikit/nifikit/drain/taint"
	"github.com/nifikit/nifikit/examples/operator/api/v1alpha1"
	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
	"github.com/nifikit/nifikit/scale"
)

func TestWhichPodsLeave(t *testing.T) {
	now := time.Now()
	traits := map[string]func(*disruptedPod){
		"ok":        func(*disruptedPod) {},
		"down":      func(p *disruptedPod) { p.serving = false },
		"pending":   func(p *disruptedPod) { p.serving, p.Status.Phase = false, corev1.PodPending },
		"evicted":   func(p *disruptedPod) { p.Annotations[evictionAnnotation] = now.Format(time.RFC3339) },
		"abandoned": func(p *disruptedPod) { p.Annotations[evictionAnnotation] = now.Add(-time.Minute).Format(time.RFC3339) },
		"leaving":   func(p *disruptedPod) { p.Annotations[leavingAnnotation] = "true" },
		"cordoned":  func(p *disruptedPod) { p.taint = notice.KindAdvisory },
		"ending":    func(p *disruptedPod) { p.taint = notice.KindTermination },
		"withdrawn": func(p *disruptedPod) { p.Annotations[taintedAnnotation] = "true" },
	}
	for _, tt := range []struct {
		pods            string
		replicas, limit int
		want            []int
	}{
		{"ok evicted ok", 3, 1, []int{1}},
		{"cordoned abandoned ending", 3, 1, []int{2}},
		{"evicted evicted ending", 3, 1, []int{0}},
		{"evicted evicted ending", 3, 2, []int{0, 1}},
		{"evicted evicted ending", 3, 9, []int{0, 1}},
		{"evicted leaving+abandoned ok", 3, 1, []int{1}},
		{"evicted down ok", 3, 1, nil},
		{"evicted ok", 3, 1, nil},
		{"ending pending ok", 3, 1, []int{0}},
		{"ending leaving ok", 3, 1, []int{1}},
		{"evicted+down ok ok", 3, 1, []int{0}},
		{"ending+pending ok ok", 3, 1, nil},
		{"evicted", 1, 1, nil},
		{"leaving+evicted+withdrawn evicted+withdrawn ok", 3, 2, nil},
		{"leaving+withdrawn+cordoned ok ok", 3, 1, []int{0}},
	} {
		var pods []disruptedPod
		for i, description := range strings.Fields(tt.pods) {
			p := disruptedPod{Pod: &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint(i), Annotations: map[string]string{}}}, serving: true}
			for trait := range strings.SplitSeq(description, "+") {
				traits[trait](&p)
			}
			pods = append(pods, p)
		}
		markDisruptions(pods, tt.replicas, tt.limit, now)
		var got []int
		for i, p := range pods {
			if p.has(leavingAnnotation) {
				got = append(got, i)
			}
		}
		if !slices.Equal(got, tt.want) {
			t.Errorf("%s, of %d with a limit of %d: %v leave, want %v", tt.pods, tt.replicas, tt.limit, got, tt.want)
		}
	}
}

// evict returns the webhook's status.
func (f *fixture) evict(pod string, dryRun bool, options *metav1.DeleteOptions) int32 {
	f.Helper()
	raw, err := json.Marshal(policyv1.Eviction{DeleteOptions: options})
	check(f.T, err)
	o := &operator{Options: Options{Namespace: f.namespace}, kube: f.kube}
	return o.judgeEviction(f.Context(), admission.Request{AdmissionRequest: admissionv1.AdmissionRequest{
		Namespace: f.namespace, Name: pod, DryRun: &dryRun, Object: runtime.RawExtension{Raw: raw},
	}}).Result.Code
}

func TestAnEvictionWaitsForTheDrain(t *testing.T) {
	f, sim := simulate(t)
	f.create(3)
	node := sim.Node("nifi-1")
	node.Enqueue(700)
	var before, after corev1.Pod
	f.get("nifi-1", &before)

	allowed := []int32{f.evict("nifi-1", false, nil)} // its volume follows it, so far
	f.patchSpec(`{"drainOnDisruption":{}}`)
	allowed = append(allowed, f.evict("nifi-1", true, nil), f.evict("nifi-1", false, &metav1.DeleteOptions{DryRun: []string{metav1.DryRunAll}}),
		f.evict("nifi-1", false, metav1.NewPreconditionDeleteOptions("an-earlier-pod")), f.evict("nifi-9", false, nil))
	if f.get("nifi-1", &after); slices.Max(allowed) != http.StatusOK || after.ResourceVersion != before.ResourceVersion {
		t.Fatalf("got %v and the annotations %v, want all allowed and no change", allowed, after.Annotations)
	}

	node.Configure(func(c *nifitest.NodeConfig) { c.OffloadBlocked = true })
	f.await("the offload", func() bool {
		if status := f.evict("nifi-1", false, nil); status != http.StatusTooManyRequests {
			t.Fatalf("got %d while the node holds data", status)
		}
		return node.Status().State == nifi.Offloading
	})
	f.stopOperator()
	node.Configure(func(c *nifitest.NodeConfig) { c.OffloadBlocked = false })
	f.startOperator()
	f.await("the eviction to be allowed", func() bool { return f.evict("nifi-1", false, nil) == http.StatusOK })
	if held := sim.Ledger().Held; held["nifi-0"]+held["nifi-2"] != 700 {
		t.Errorf("held = %v, want the 700 FlowFiles on the other nodes", held)
	}
	f.await("a new pod", func() bool {
		err := f.kube.Get(t.Context(), client.ObjectKey{Name: "nifi-1"}, &after)
		return err == nil && after.UID != before.UID && node.Status().State == nifi.Connected
	})
	f.awaitReason(v1alpha1.Scaled, "Done")
}

func TestAnEvictionIsRefusedWhileAVolumeMayHoldData(t *testing.T) {
	f, _ := simulate(t)
	f.create(2)
	f.patchSpec(`{"drainOnDisruption":{}}`)
	f.kubelet.holdStarts.Store(true)
	f.deleteByForce("nifi-1")
	if status := f.evict("nifi-1", false, nil); status != http.StatusTooManyRequests {
		t.Errorf("got %d for a node that cannot be drained", status)
	}
}

// All pods are on one machine.
func TestAWithdrawnTaintCancelsTheDrain(t *testing.T) {
	f, sim := simulate(t)
	f.create(3)
	f.server.Run(t, fmt.Sprintf(`kubectl create clusterrole machines --verb get --resource nodes
		kubectl create clusterrolebinding machines --clusterrole machines --serviceaccount %s:nifi-operator
		echo '{"apiVersion": "v1", "kind": "Node", "metadata": {"name": "worker"}}' | kubectl create -f -
		kubectl taint node worker karpenter.sh/disrupted:NoSchedule`, f.namespace))
	node := sim.Node("nifi-0")
	node.Enqueue(700)
	node.Configure(func(c *nifitest.NodeConfig) { c.OffloadBlocked = true })
	f.stopOperator()
	f.taints = taint.DefaultKinds()
	f.patchSpec(`{"drainOnDisruption":{}}`)
	f.startOperator()
	f.await("the offload", func() bool { return node.Status().State == nifi.Offloading })
	if one, two := sim.Node("nifi-1").Status().State, sim.Node("nifi-2").Status().State; one != nifi.Connected || two != nifi.Connected {
		t.Errorf("the other nodes are %s and %s, want them to wait", one, two)
	}

	f.server.Run(t, "kubectl taint node worker karpenter.sh/disrupted-")
	f.await("the node to be wanted again", func() bool { return f.node("nifi-0").Phase != scale.PhaseDraining })
	node.Configure(func(c *nifitest.NodeConfig) { c.OffloadBlocked = false })
	f.await("the node to be back", func() bool { return f.node("nifi-0").Phase == scale.PhaseReady })
	if starts := f.kubelet.started(); len(starts) != 3 {
		t.Errorf("starts = %q, want no pod replaced", starts)
	}
}
