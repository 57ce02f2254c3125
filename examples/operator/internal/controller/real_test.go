//go:build realnifi

package controller

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/examples/operator/internal/testenv"
	"github.com/nifikit/nifikit/internal/test/testcluster"
	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

// optIn must be set as well as the build tag, since the test takes many minutes.
const optIn = "NIFI_TEST_OPERATOR"

func TestMain(m *testing.M) {
	prepareMain()
	run := m.Run
	if os.Getenv(optIn) != "" {
		run = func() int { return testcluster.Main(m) }
	}
	status := run()
	testenv.Stop()
	os.Exit(status)
}

func TestRealNiFiFlapping(t *testing.T) {
	if os.Getenv(optIn) == "" {
		t.Skipf("runs five real nodes for many minutes: set %s=1", optIn)
	}
	testenv.Shared(t)
	pods := nifitest.Names(5)
	properties := map[string]string{}
	for i, pod := range pods { // so that each node is known by the name of its pod
		properties["nifi.security.identity.mapping.pattern."+pod] = fmt.Sprintf("^CN=node%d$", i+1)
		properties["nifi.security.identity.mapping.value."+pod] = "CN=" + pod
	}
	// Without a seed, all access comes from the resource.
	cluster := testcluster.Start(t, testcluster.Options{Nodes: len(pods), LayoutOnly: true, NoSeed: true, NoLogin: true, Properties: properties})
	machines, podAt := map[string]machine{}, map[string]string{}
	for i, node := range cluster.Nodes {
		machines[pods[i]], podAt[node.Address] = realMachine{node}, pods[i]
	}

	f := newFixture(t, machines, 30*time.Second)
	f.storeCredentials(cluster.CAFile, cluster.Admin.CertFile, cluster.Admin.KeyFile)
	flap(f, witness{
		enqueue: func() { cluster.Queue(t, 1000) },
		members: func() map[string]nifi.NodeState { return realMembers(f, cluster, podAt) },
		slowly:  func(part func()) { part() },
	})
	cluster.VerifyNoLoss(t)
	t.Logf("generated %v, queued %v", cluster.Generated(t), cluster.Queued(t))
}

func realMembers(f *fixture, cluster *testcluster.Cluster, podAt map[string]string) map[string]nifi.NodeState {
	var list struct {
		Cluster struct {
			Nodes []struct {
				Address string
				APIPort int
				Status  nifi.NodeState
			}
		}
	}
	f.await("the node list", func() bool {
		status, body := cluster.Do(f, http.MethodGet, "/controller/cluster", "")
		return status == http.StatusOK && json.Unmarshal([]byte(body), &list) == nil
	})
	states := map[string]nifi.NodeState{}
	for _, node := range list.Cluster.Nodes {
		states[podAt[net.JoinHostPort(node.Address, strconv.Itoa(node.APIPort))]] = node.Status
	}
	return states
}

type realMachine struct{ node *testcluster.Node }

func (m realMachine) address() string { return m.node.Address }
func (m realMachine) running() bool   { return m.node.Running() }
func (m realMachine) terminate()      { m.node.Terminate() }
func (m realMachine) kill()           { m.node.Kill() }

func (m realMachine) start(ctx context.Context, spec authorizer.Spec, snapshot *authorizer.Snapshot) error {
	files, err := authorizer.OpenHome(m.node.Home)
	if err != nil {
		return err
	}
	if snapshot != nil {
		if _, err := authorizer.Restore(ctx, files, snapshot, authorizer.RestoreOptions{}); err != nil && !errors.Is(err, authorizer.ErrNotWiped) {
			return err
		}
	}
	if _, err := authorizer.Reconcile(ctx, files, spec, authorizer.Options{}); err != nil {
		return err
	}
	return m.node.Launch()
}

func (m realMachine) wipe() error {
	for _, pattern := range []string{"*_repository", "state", "conf/flow.*", "conf/users.xml*", "conf/authorizations.xml*"} {
		paths, err := filepath.Glob(filepath.Join(m.node.Home, pattern))
		for _, path := range paths {
			err = errors.Join(err, os.RemoveAll(path))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
