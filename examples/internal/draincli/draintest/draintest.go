// Package draintest runs the programs drain and shrink against a simulated
// cluster that listens on loopback.
package draintest

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/nifikit/nifikit/examples/internal/cli"
	"github.com/nifikit/nifikit/examples/internal/cli/clitest"
	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

// A Cluster is nifi-0 to nifi-3 with 100 FlowFiles each, and a program to run.
type Cluster struct {
	*nifitest.Cluster
	t          *testing.T
	program    cli.Program
	connection []string
	addresses  *strings.Replacer
}

// New starts a cluster that ends with the test.
func New(t *testing.T, program cli.Program) *Cluster {
	t.Helper()
	cluster, err := nifitest.New(nifitest.Config{Nodes: nifitest.Names(4), TLSDir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cluster.Close() })
	admin, err := cluster.Credentials(nifitest.Admin)
	if err != nil {
		t.Fatal(err)
	}
	var pairs []string
	for _, node := range cluster.Nodes() {
		cluster.Node(node.Name).Enqueue(100)
		pairs = append(pairs, node.Name+":8443", node.Address, node.Name, node.Address)
	}
	return &Cluster{
		Cluster: cluster, t: t, program: program, addresses: strings.NewReplacer(pairs...),
		connection: []string{"-url", strings.Join(cluster.URLs(), ","), "-ca", admin.CAFile, "-cert", admin.CertFile, "-key", admin.KeyFile},
	}
}

// Run runs the program, and checks its exit status and that its output holds
// each of want. Nodes' names stand for their addresses throughout.
func (c *Cluster) Run(args string, status int, want ...string) clitest.Result {
	c.t.Helper()
	got := clitest.Run(c.t, c.program, slices.Concat(c.connection, strings.Fields(c.addresses.Replace(args)))...)
	missing := func(text string) bool { return !strings.Contains(got.Stdout+got.Stderr, c.addresses.Replace(text)) }
	if got.Status != status || slices.ContainsFunc(want, missing) {
		c.t.Fatalf("%s: got %+v, want status %d and %q", args, got, status, want)
	}
	return got
}

// WantStates checks how the four nodes are listed.
func (c *Cluster) WantStates(want ...nifi.NodeState) {
	c.t.Helper()
	var got []nifi.NodeState
	for _, node := range c.Nodes() {
		got = append(got, node.State)
	}
	if !slices.Equal(got, want) {
		c.t.Errorf("the nodes are %q, want %q", got, want)
	}
}

// RunREADME runs, in order, each command in README.md that starts with prefix.
// It must succeed and print the lines that follow it.
func (c *Cluster) RunREADME(prefix string) {
	c.t.Helper()
	readme, err := os.ReadFile("README.md")
	if err != nil {
		c.t.Fatal(err)
	}
	commands := strings.Split(strings.ReplaceAll(string(readme), "\r\n", "\n"), "\n$ "+prefix)[1:]
	if len(commands) == 0 {
		c.t.Fatalf("README.md has no command %q", prefix)
	}
	for _, command := range commands {
		command, _, _ = strings.Cut(command, "\n```")
		lines := strings.Split(command, "\n")
		c.Run(lines[0], cli.ExitDone, lines[1:]...)
	}
}
