//go:build realnifi && linux

package boot

import (
	"context"
	"errors"
	"os/exec"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// A pod is one that the kubelet runs.
type pod struct {
	*corev1.Pod
	*kubelet
	dir, netns string
	volumes    sync.Map // the folder of each, by its name
}

// run takes the pod through its life, which ends with its work or with ctx.
func (p *pod) run(ctx context.Context) error {
	address, netns, leave, err := p.network.join(ctx, p.Pod)
	if leave != nil {
		defer leave()
	}
	if err != nil {
		return err
	}
	p.netns = netns
	p.report(func(s *corev1.PodStatus) { s.PodIP, s.PodIPs = address, []corev1.PodIP{{IP: address}} })
	p.untilDone(ctx, "mount", func() error { return p.mountVolumes(ctx) })
	for _, c := range p.Spec.InitContainers {
		p.untilDone(ctx, c.Name, func() error { return p.exec(ctx, c, c.Command, time.Second) })
	}
	if ctx.Err() != nil {
		return nil
	}
	p.report(func(s *corev1.PodStatus) { s.Phase = corev1.PodRunning })
	if c := p.Spec.Containers[0]; p.Spec.RestartPolicy == corev1.RestartPolicyNever {
		p.reportExit(c, p.exec(ctx, c, c.Command, time.Second))
		return nil
	}

	var tasks sync.WaitGroup
	for _, c := range p.Spec.Containers {
		tasks.Go(func() { p.keepRunning(ctx, c) })
	}
	tasks.Go(func() { p.probe(ctx) })
	for pause(ctx, time.Second) {
		_ = p.mountVolumes(ctx) // what cannot be renewed stays as it is
	}
	tasks.Wait()
	return nil
}

func (p *pod) untilDone(ctx context.Context, what string, try func() error) {
	for reported := false; ctx.Err() == nil; reported = true {
		err := try()
		if err == nil {
			return
		}
		if !reported && ctx.Err() == nil {
			p.t.Logf("%s: %s: %v", p.Name, what, err)
		}
		pause(ctx, 2*time.Second)
	}
}

// keepRunning restarts a container until ctx ends. Then come its hook and SIGTERM.
func (p *pod) keepRunning(ctx context.Context, c corev1.Container) {
	grace := time.Duration(*p.Spec.TerminationGracePeriodSeconds) * time.Second
	running, terminate := context.WithCancel(p.t.Context())
	defer terminate()
	var stopping atomic.Bool
	context.AfterFunc(ctx, func() {
		stopping.Store(true)
		if c.Lifecycle != nil && running.Err() == nil {
			hook, cancel := context.WithTimeout(running, grace)
			defer cancel()
			p.t.Logf("%s: preStop: %v", p.Name, p.exec(hook, c, c.Lifecycle.PreStop.Exec.Command, time.Second))
		}
		terminate()
	})
	for {
		err := p.exec(running, c, c.Command, grace)
		if stopping.Load() || running.Err() != nil {
			return
		}
		p.t.Errorf("%s: the container %s ended by itself: %v", p.Name, c.Name, err)
		if !pause(ctx, 10*time.Second) {
			return
		}
	}
}

// probe knows one exec probe, on the first container. It does not wait for a
// third failure, as a kubelet would.
func (p *pod) probe(ctx context.Context) {
	c := p.Spec.Containers[0]
	for probe := c.ReadinessProbe; probe != nil; {
		if !pause(ctx, time.Duration(probe.PeriodSeconds)*time.Second) {
			p.reportReady(false)
			return
		}
		attempt, cancel := context.WithTimeout(ctx, time.Duration(probe.TimeoutSeconds)*time.Second)
		p.reportReady(p.exec(attempt, c, probe.Exec.Command, time.Second) == nil)
		cancel()
	}
	p.reportReady(true)
}

func (p *pod) reportReady(ready bool) {
	status := map[bool]corev1.ConditionStatus{true: corev1.ConditionTrue, false: corev1.ConditionFalse}[ready]
	p.report(func(s *corev1.PodStatus) {
		if len(s.Conditions) == 0 || s.Conditions[0].Type != corev1.PodReady || s.Conditions[0].Status != status {
			s.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: status, LastTransitionTime: metav1.Now()}}
		}
	})
}

func (p *pod) reportExit(c corev1.Container, err error) {
	phase, ended := corev1.PodSucceeded, &corev1.ContainerStateTerminated{FinishedAt: metav1.Now()}
	if err != nil {
		phase, ended.ExitCode = corev1.PodFailed, 128
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		ended.ExitCode = int32(exit.ExitCode())
	}
	p.report(func(s *corev1.PodStatus) {
		s.Phase, s.ContainerStatuses = phase, []corev1.ContainerStatus{{Name: c.Name, State: corev1.ContainerState{Terminated: ended}}}
	})
}

func (p *pod) report(change func(*corev1.PodStatus)) {
	ctx := p.t.Context()
	err := retry.RetryOnConflict(retry.DefaultRetry, func() error {
		var stored corev1.Pod
		if err := p.kube.Get(ctx, types.NamespacedName{Name: p.Name}, &stored); err != nil || stored.UID != p.UID {
			return client.IgnoreNotFound(err)
		}
		change(&stored.Status)
		return client.IgnoreNotFound(p.kube.Status().Update(ctx, &stored))
	})
	if err != nil && ctx.Err() == nil {
		p.t.Errorf("%s: report its status: %v", p.Name, err)
	}
}

// pause reports whether ctx has outlasted d.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
