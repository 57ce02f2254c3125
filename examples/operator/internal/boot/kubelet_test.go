//go:build realnifi && linux

package boot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// kubelet stands in for the scheduler and for every machine's kubelet.
type kubelet struct {
	t         *testing.T
	kube      client.Client // within one namespace
	authority []byte        // the API server's
	dir       string
	images    map[string]image
	network   *network

	stop    map[types.UID]func()
	running sync.WaitGroup
}

// sync binds, starts and stops pods.
func (k *kubelet) sync(ctx context.Context) error {
	var pods corev1.PodList
	if err := k.kube.List(ctx, &pods); err != nil {
		return err
	}
	for _, stored := range pods.Items {
		if stored.Spec.NodeName == "" {
			return client.IgnoreNotFound(k.bind(ctx, &stored, pods.Items))
		}
		if k.stop[stored.UID] == nil {
			k.start(ctx, &stored)
		}
		if stored.DeletionTimestamp != nil {
			k.stop[stored.UID]()
		}
	}
	return nil
}

func (k *kubelet) start(ctx context.Context, stored *corev1.Pod) {
	life, stop := context.WithCancel(ctx)
	k.stop[stored.UID] = stop
	p := &pod{Pod: stored, kubelet: k, dir: filepath.Join(k.dir, "pods", fmt.Sprintf("%s.%d", stored.Name, len(k.stop)))}
	k.running.Go(func() {
		if err := p.run(life); err != nil && life.Err() == nil {
			k.t.Errorf("%s: %v", p.Name, err)
		}
		<-life.Done()
		_ = k.kube.Delete(ctx, stored, client.GracePeriodSeconds(0), client.Preconditions{UID: &stored.UID}) // it may be gone
	})
}

// bind gives a pod the emptiest machine that takes new pods. Only NiFi's pods go
// on workers, so that draining one of those leaves the operator alone.
func (k *kubelet) bind(ctx context.Context, pod *corev1.Pod, all []corev1.Pod) error {
	var machines corev1.NodeList
	if err := k.kube.List(ctx, &machines); err != nil {
		return err
	}
	open := slices.DeleteFunc(machines.Items, func(m corev1.Node) bool {
		return m.Spec.Unschedulable || len(m.Spec.Taints) > 0 || (m.Name == systemMachine) != (pod.Spec.Subdomain == "")
	})
	if len(open) == 0 {
		return errors.New("no machine takes new pods")
	}
	load := map[string]int{}
	for _, other := range all {
		load[other.Spec.NodeName]++
	}
	chosen := slices.MinFunc(open, func(a, b corev1.Node) int { return cmp.Compare(load[a.Name], load[b.Name]) })
	return k.kube.SubResource("binding").Create(ctx, pod, &corev1.Binding{
		ObjectMeta: metav1.ObjectMeta{Name: pod.Name}, Target: corev1.ObjectReference{Name: chosen.Name},
	})
}
