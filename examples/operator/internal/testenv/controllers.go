package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/nifikit/nifikit/internal/test/testcluster"
)

// controllers leaves out those that need a real kubelet or real volumes.
const controllers = "statefulset,deployment,replicaset,job,cronjob,disruption,endpoint,endpointslice," +
	"serviceaccount,root-ca-cert-publisher,garbagecollector,pvc-protection"

// StartForPods returns a server of the test's own that pods can use: it listens
// on address, gives pods their tokens, and has a controller manager beside it.
func StartForPods(tb testing.TB, address string) *Server {
	tb.Helper()
	need(tb, "kube-apiserver", "kube-controller-manager", "etcd", "kubectl", "helm")
	s := &Server{}
	tb.Cleanup(s.stop)
	err := s.start(func(api *envtest.APIServer) {
		api.Address, api.Port = address, "6443"
		api.Configure().Set("advertise-address", address).Disable("disable-admission-plugins").
			Set("enable-aggregator-routing", "true") // reaches a webhook's pod without kube-proxy
	})
	authority := filepath.Join(s.dir, "ca.crt")
	if err == nil {
		err = os.WriteFile(authority, s.Config.CAData, 0o600)
	}
	if err != nil {
		tb.Fatalf("start the API server: %v", err)
	}
	wait, err := testcluster.Spawn(exec.CommandContext(tb.Context(), filepath.Join(assets(), "kube-controller-manager"),
		"--kubeconfig="+s.Kubeconfig, "--root-ca-file="+authority, "--controllers="+controllers, "--leader-elect=false", "--secure-port=0"))
	if err != nil {
		tb.Fatalf("start the controller manager: %v", err)
	}
	tb.Cleanup(func() { _ = wait() }) // it is killed as the test ends
	return s
}
