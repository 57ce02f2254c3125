//go:build realnifi && linux

package boot

import (
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/nifikit/nifikit/examples/operator/internal/testenv"
	"github.com/nifikit/nifikit/internal/test/testcluster"
)

const (
	systemMachine = "system"
	// password has the characters that a careless script would corrupt.
	password = `p&s|s\1$w"o/rd`
	patience = 6 * time.Minute
)

func TestMain(m *testing.M) {
	ctrl.SetLogger(logr.Discard())
	os.Exit(testcluster.Main(m))
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A world is a Kubernetes cluster with the namespace nifi, in which pods must be "restricted".
type world struct {
	*testing.T
	server  *testenv.Server
	kube    client.Client
	kubelet *kubelet
	issuer  issuer
	began   time.Time
}

func newWorld(t *testing.T, withOperator bool) *world {
	hasWayOut := slices.ContainsFunc(must(net.Interfaces()), func(i net.Interface) bool {
		return i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0 && !strings.HasPrefix(i.Name, "pod")
	})
	switch {
	case strings.HasPrefix(testcluster.Version(t), "1."):
		t.Skip("NiFi 1 has no Kubernetes providers")
	case hasWayOut || os.Chown(t.TempDir(), 1000, 1000) != nil:
		t.Skip("pods need a network namespace, and root")
	}
	check(t, createBridge(t.Context()))
	w := &world{T: t, server: testenv.StartForPods(t, gateway), issuer: newIssuer()}
	w.kube = client.NewNamespacedClient(w.server.Client, "nifi")
	w.run("kubectl create namespace nifi; kubectl label namespace nifi pod-security.kubernetes.io/enforce=restricted")
	for _, name := range []string{systemMachine, "worker-0", "worker-1", "worker-2", "worker-3"} {
		machine := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name}}
		check(t, w.kube.Create(t.Context(), machine))
		machine.Spec.Taints = nil // it was marked as not ready
		check(t, w.kube.Update(t.Context(), machine))
	}

	dir := t.TempDir()
	w.kubelet = &kubelet{
		t: t, kube: w.kube, authority: w.server.Config.CAData, dir: dir, stop: map[types.UID]func(){},
		images:  map[string]image{"nifi-nifikit:2.6.0": nifiImage(t)},
		network: &network{hostsFile: filepath.Join(dir, "hosts"), addresses: map[string]string{}},
	}
	if withOperator {
		w.kubelet.images["nifi-operator:dev"] = operatorImage(t)
	}
	check(t, os.WriteFile(w.kubelet.network.hostsFile, []byte("127.0.0.1 localhost\n"), 0o644))
	t.Cleanup(func() {
		w.kubelet.running.Wait()
		if t.Failed() {
			w.showLogs()
		}
	})
	w.repeat(w.kubelet.sync)
	w.repeat(func(ctx context.Context) error { return w.issuer.issueAll(ctx, w.kube, false) })
	w.began = time.Now()
	return w
}

// repeat calls work in the background until the test ends.
func (w *world) repeat(work func(context.Context) error) {
	w.kubelet.running.Go(func() {
		for ctx := w.Context(); pause(ctx, 500*time.Millisecond); {
			if err := work(ctx); err != nil && ctx.Err() == nil {
				w.Log("trying again:", err)
			}
		}
	})
}

func (w *world) showLogs() {
	for _, path := range must(filepath.Glob(filepath.Join(w.kubelet.dir, "pods", "*", "*.log"))) {
		lines := strings.Split(string(must(os.ReadFile(path))), "\n")
		lines = slices.DeleteFunc(lines, func(line string) bool { return strings.HasPrefix(line, "\tat ") })
		w.Logf("%s:\n%s", strings.TrimPrefix(path, w.kubelet.dir), strings.Join(lines[max(len(lines)-40, 0):], "\n"))
	}
}

func (w *world) run(script string) string {
	w.Helper()
	return w.server.Run(w, script)
}

func (w *world) createSecret(name string, content files) {
	w.Helper()
	check(w.T, w.kube.Create(w.Context(), &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: name}, Data: content}))
}

func (w *world) pod(name string) *corev1.Pod {
	w.Helper()
	var pod corev1.Pod
	check(w.T, client.IgnoreNotFound(w.kube.Get(w.Context(), client.ObjectKey{Name: name}, &pod)))
	return &pod
}

// await waits until try returns nil.
func (w *world) await(what string, try func() error) {
	w.Helper()
	for deadline := time.Now().Add(patience); ; pause(w.Context(), time.Second) {
		err := try()
		if err == nil {
			w.Logf("%4.0f s: %s", time.Since(w.began).Seconds(), what)
			return
		}
		if time.Now().After(deadline) || w.Failed() {
			w.Fatalf("waited in vain until %s: %v\n%s", what, err, w.run("kubectl -n nifi get pods,events; kubectl -n nifi get nificlusters -o jsonpath='{..status}'"))
		}
	}
}

func equal[T comparable](got, want T) error {
	if got != want {
		return fmt.Errorf("got %v, want %v", got, want)
	}
	return nil
}
