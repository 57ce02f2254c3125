package controller

import (
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/nifikit/nifikit/scale"
)

// newProvider returns a provider in a namespace without operator and kubelet.
func newProvider(t *testing.T) *podProvider {
	t.Helper()
	t.Parallel()
	_, kube := newNamespace(t)
	cluster := newCluster(1)
	check(t, kube.Create(t.Context(), cluster))
	return &podProvider{kube: kube, address: ServiceAddress("cluster.local"), cluster: cluster}
}

func start(t *testing.T, p *podProvider) error {
	return p.Start(t.Context(), scale.StartRequest{Instance: p.wanted()[0]})
}

func onlyInstance(t *testing.T, p *podProvider) scale.Instance {
	t.Helper()
	check(t, p.read(t.Context(), p.cluster))
	instances, err := p.List(t.Context())
	if err != nil || len(instances) != 1 {
		t.Fatalf("List = %v, %v; want one instance", instances, err)
	}
	return instances[0]
}

func TestStopReleasesOnlyAnEmptyVolume(t *testing.T) {
	for name, tt := range map[string]struct {
		empty, stale bool
		want         scale.State
		wantFlow     bool
	}{
		"not known to be empty": {want: scale.Stopped, wantFlow: true},
		"confirmed empty":       {empty: true, want: scale.Stopping},
		"about an earlier pod":  {empty: true, stale: true, want: scale.Running, wantFlow: true},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProvider(t)
			check(t, start(t, p))
			check(t, p.noteFlow(t.Context(), "nifi-0"))
			check(t, start(t, p))
			request := scale.StopRequest{Instance: onlyInstance(t, p), Empty: tt.empty}
			if tt.stale {
				request.Since = request.Since.Add(-time.Second)
			}
			for range 2 {
				check(t, p.Stop(t.Context(), request))
				if got := onlyInstance(t, p); got.State != tt.want || got.HasFlow != tt.wantFlow {
					t.Errorf("instance = %+v, want %s and HasFlow %t", got, tt.want, tt.wantFlow)
				}
			}
		})
	}
}

func TestAnEvictedPodHasFailed(t *testing.T) {
	p := newProvider(t)
	check(t, start(t, p))
	var pod corev1.Pod
	check(t, p.kube.Get(t.Context(), client.ObjectKey{Name: "nifi-0"}, &pod))
	pod.Status.Phase = corev1.PodFailed
	check(t, p.kube.Status().Update(t.Context(), &pod))
	if got := onlyInstance(t, p).State; got != scale.Failed {
		t.Errorf("state = %s, want %s", got, scale.Failed)
	}
}

func TestAnothersPodIsLeftAlone(t *testing.T) {
	p := newProvider(t)
	pod, err := newPod(p.cluster, "nifi-0", p.kube.Scheme())
	check(t, err)
	pod.Labels = nil
	check(t, p.kube.Create(t.Context(), pod))

	stop := scale.StopRequest{Instance: scale.Instance{Name: "nifi-0", Since: time.Now()}, Empty: true}
	for _, err := range []error{start(t, p), p.Stop(t.Context(), stop)} {
		if err == nil || !strings.Contains(err.Error(), "Pod nifi-0 exists already") {
			t.Errorf("error = %v, want a refusal", err)
		}
	}
	check(t, p.kube.Get(t.Context(), client.ObjectKeyFromObject(pod), pod))
}

func TestAMistakeInTheTemplateIsNamed(t *testing.T) {
	p := newProvider(t)
	for template, want := range map[string]string{
		`{"spec":{"containers":[{"name":"nifi","imagee":"nifi"}]}}`: `unknown field "spec.containers[0].imagee"`,
		`{"spec":{"containers":"nifi"}}`:                            "spec.containers",
		`{}`:                                                        "spec.containers: Required",
	} {
		p.cluster.Spec.Template.Raw = []byte(template)
		if err := start(t, p); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: error = %v, want %q", template, err, want)
		}
	}
}
