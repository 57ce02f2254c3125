// Package testenv gives tests a real kube-apiserver, with etcd, kubectl and helm.
// KUBEBUILDER_ASSETS names the folder that holds those programs. Without them
// tests are skipped, or fail if CI is "true".
package testenv

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
	"time"

	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/nifikit/nifikit/examples/operator/api/v1alpha1"
)

// A Server is an API server that knows the custom resource. No scheduler or
// kubelet runs beside it, and controllers only after [StartForPods].
type Server struct {
	// Config and Client act as an administrator.
	Config *rest.Config
	Client client.Client
	// Kubeconfig is a file that does too.
	Kubeconfig string

	environment *envtest.Environment
	dir         string
}

var (
	shared    Server
	startOnce = sync.OnceValue(func() error { return shared.start(func(*envtest.APIServer) {}) })
)

// Shared returns the test binary's one server. Call [Stop] from TestMain.
func Shared(tb testing.TB) *Server {
	tb.Helper()
	need(tb, "kube-apiserver", "etcd", "kubectl", "helm")
	if err := startOnce(); err != nil {
		tb.Fatalf("start the API server: %v", err)
	}
	return &shared
}

func need(tb testing.TB, programs ...string) {
	tb.Helper()
	for _, program := range programs {
		if _, err := os.Stat(filepath.Join(assets(), program)); err == nil && assets() != "" {
			continue
		}
		const missing = "needs %s: set KUBEBUILDER_ASSETS to a folder that has it"
		if os.Getenv("CI") == "true" {
			tb.Fatalf(missing, program)
		}
		tb.Skipf(missing, program)
	}
}

// Stop ends the server, if there is one.
func Stop() { shared.stop() }

func (s *Server) stop() {
	if s.environment == nil {
		return
	}
	if err := errors.Join(s.environment.Stop(), os.RemoveAll(s.dir)); err != nil {
		fmt.Fprintln(os.Stderr, "stop the API server:", err)
	}
}

// Path returns the absolute form of a path below the root of the repository.
func Path(elements ...string) string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..", "..", "..", filepath.Join(elements...))
}

func assets() string { return os.Getenv("KUBEBUILDER_ASSETS") }

func (s *Server) start(configure func(*envtest.APIServer)) (err error) {
	s.environment = &envtest.Environment{
		UseExistingCluster:       new(false), // whatever the environment says
		CRDDirectoryPaths:        []string{Path("examples/operator/config/crd.yaml"), Path("examples/operator/internal/testenv/testdata/certificates.yaml")},
		CRDInstallOptions:        envtest.CRDInstallOptions{MaxTime: time.Minute},
		ErrorIfCRDPathMissing:    true,
		ControlPlaneStartTimeout: 3 * time.Minute,
		ControlPlaneStopTimeout:  time.Minute,
	}
	s.environment.ControlPlane.GetAPIServer().Configure().
		Set("advertise-address", "127.0.0.1"). // or it exits where there is no default route
		Set("enable-admission-plugins", "OwnerReferencesPermissionEnforcement")
	configure(s.environment.ControlPlane.GetAPIServer())
	if s.Config, err = s.environment.Start(); err != nil {
		return err
	}
	if s.dir, err = os.MkdirTemp("", "nifikit-testenv-"); err != nil {
		return err
	}
	s.Kubeconfig = filepath.Join(s.dir, "kubeconfig")
	if err := errors.Join(os.WriteFile(s.Kubeconfig, s.environment.KubeConfig, 0o600), v1alpha1.AddToScheme(scheme.Scheme)); err != nil {
		return err
	}
	s.Client, err = client.New(s.Config, client.Options{})
	return err
}

// Shell returns a command that runs a script, in which kubectl reaches the server.
func (s *Server) Shell(tb testing.TB, script string) *exec.Cmd {
	cmd := exec.CommandContext(tb.Context(), "sh", "-ec", script)
	cmd.Dir = Path()
	cmd.Env = append(os.Environ(),
		"PATH="+assets()+string(filepath.ListSeparator)+os.Getenv("PATH"),
		"KUBECONFIG="+s.Kubeconfig, "KUBECACHEDIR="+filepath.Join(s.dir, "cache"), "KUBERC=off",
		"HELM_CACHE_HOME="+filepath.Join(s.dir, "helm"), "HELM_CONFIG_HOME="+filepath.Join(s.dir, "helm"))
	return cmd
}

// Run runs a script as [Server.Shell] does, and ends the test if it fails.
func (s *Server) Run(tb testing.TB, script string) string {
	tb.Helper()
	output, err := s.Shell(tb, script).CombinedOutput()
	if err != nil {
		tb.Fatalf("%s: %v\n%s", script, err, output)
	}
	return string(output)
}
