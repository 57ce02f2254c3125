package main

import (
	"context"
	"io"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/nifikit/nifikit/examples/internal/cli"
	"github.com/nifikit/nifikit/examples/internal/cli/clitest"
	"github.com/nifikit/nifikit/examples/operator/api/v1alpha1"
	"github.com/nifikit/nifikit/examples/operator/internal/testenv"
)

func TestMain(m *testing.M) {
	defer testenv.Stop()
	m.Run()
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// parseOnly is the program up to the point where it would look for Kubernetes.
func parseOnly(_ context.Context, env cli.Env) error {
	_, err := parseFlags(env)
	return err
}

func TestBadUsage(t *testing.T) {
	for args, want := range map[string]string{
		"":                                 "-namespace is required",
		"-namespace a -access-interval 0":  "must be positive",
		"-namespace a -abandon-after -1s":  "must not be negative",
		"-namespace a -work-off -1s":       "must not be negative",
		"-namespace a -advice-window 10ms": "at least 1s",
		"-namespace a -ghost-grace 5 mins": "-ghost-grace",
	} {
		if got := clitest.Run(t, parseOnly, strings.Fields(args)...); got.Status != cli.ExitUsage || !strings.Contains(got.Stderr, want) {
			t.Errorf("%q: %+v, want bad usage and %q", args, got, want)
		}
	}
}

func TestTheDiskCheckIsSkippedOnlyOnRequest(t *testing.T) {
	for args, want := range map[string]bool{"-namespace a": false, "-namespace a -skip-disk-check": true} {
		opts, err := parseFlags(cli.Env{Args: strings.Fields(args), Stderr: io.Discard})
		if check(t, err); opts.Scale.Drain.SkipDiskCheck != want {
			t.Errorf("%q: SkipDiskCheck = %t", args, !want)
		}
	}
}

// The sample names a Secret that is missing here, so no NiFi is ever dialled.
func TestTheProgramServesItsNamespace(t *testing.T) {
	server := testenv.Shared(t)
	server.Run(t, "kubectl create namespace served; kubectl -n served create -f examples/operator/config/sample.yaml")

	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	exited := make(chan int)
	go func() {
		exited <- cli.Run(ctx, cli.Env{Args: []string{"-namespace=served", "-kubeconfig=" + server.Kubeconfig}, Stderr: io.Discard}, run)
	}()
	var cluster v1alpha1.NiFiCluster
	for ; len(cluster.Status.Conditions) < 4; time.Sleep(100 * time.Millisecond) {
		check(t, server.Client.Get(ctx, client.ObjectKey{Namespace: "served", Name: "nifi"}, &cluster))
	}
	check(t, server.Client.Get(ctx, client.ObjectKey{Namespace: "served", Name: "nifi-access"}, &corev1.ConfigMap{}))
	stop()
	if status := <-exited; status != cli.ExitDone {
		t.Errorf("exit status = %d, want 0", status)
	}
}
