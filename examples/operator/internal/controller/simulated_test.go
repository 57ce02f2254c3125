package controller

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

// simulate returns a fixture whose machines are simulated, and all stopped.
func simulate(t *testing.T) (*fixture, *nifitest.Cluster) {
	t.Helper()
	t.Parallel()
	sim, err := nifitest.New(nifitest.Config{Nodes: nifitest.Names(0), TLSDir: t.TempDir()})
	check(t, err)
	t.Cleanup(func() { check(t, sim.Close()) })
	admin, err := sim.Credentials(nifitest.Admin)
	check(t, err)

	machines := map[string]machine{}
	for _, name := range nifitest.Names(5) {
		machines[name] = simulatedMachine{sim, sim.Node(name)}
	}
	f := newFixture(t, machines, 3*time.Second)
	f.storeCredentials(admin.CAFile, admin.CertFile, admin.KeyFile)
	return f, sim
}

type simulatedMachine struct {
	cluster *nifitest.Cluster
	node    *nifitest.Node
}

func (m simulatedMachine) address() string { return m.node.Status().Address }
func (m simulatedMachine) running() bool   { return m.node.Status().Running }
func (m simulatedMachine) terminate()      { m.node.Stop() }
func (m simulatedMachine) kill()           { m.node.Kill() }

func (m simulatedMachine) wipe() error {
	m.node.Wipe()
	return nil
}

// start lets the spec's nodes in only after a full stop, as files would.
func (m simulatedMachine) start(_ context.Context, spec authorizer.Spec, _ *authorizer.Snapshot) error {
	if !slices.ContainsFunc(m.cluster.Nodes(), func(n nifitest.NodeStatus) bool { return n.Running }) {
		for _, user := range spec.Users {
			if slices.Contains(user.Roles, authorizer.RoleNode) {
				m.cluster.Grant(user.Identity, nifi.ResourceProxy, nifi.Write)
			}
		}
	}
	return m.node.Start()
}
