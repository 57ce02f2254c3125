// Package draintest runs the programs drain and shrink against a simulated
// cluster.
package draintest

import (
	"slices"
	"testing"

	"github.com/nifikit/nifikit/examples/internal/cli"
	"github.com/nifikit/nifikit/examples/internal/cli/clitest"
	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

// A Cluster is nifi-0 to nifi-3 with 100 FlowFiles each, and a program to run.
type Cluster struct {
	clitest.Cluster
	t       *testing.T
	program cli.Program
}

// New starts a cluster that ends with the test.
func New(t *testing.T, program cli.Program) Cluster {
	t.Helper()
	cluster := clitest.NewCluster(t, nifitest.Config{Nodes: nifitest.Names(4)})
	for _, node := range cluster.Nodes() {
		cluster.Node(node.Name).Enqueue(100)
	}
	return Cluster{Cluster: cluster, t: t, program: program}
}

// Run runs the program, and checks its exit status and that its output holds
// each of want. Nodes' names stand for their addresses throughout.
func (c Cluster) Run(args string, status int, want ...string) clitest.Result {
	c.t.Helper()
	return clitest.Expect(c.t, c.program, c.Expand, "$CONNECTION "+args, status, want...)
}

// WantStates checks how the four nodes are listed.
func (c Cluster) WantStates(want ...nifi.NodeState) {
	c.t.Helper()
	var got []nifi.NodeState
	for _, node := range c.Nodes() {
		got = append(got, node.State)
	}
	if !slices.Equal(got, want) {
		c.t.Errorf("the nodes are %q, want %q", got, want)
	}
}
