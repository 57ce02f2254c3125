package clitest

import (
	"strings"
	"testing"

	"github.com/nifikit/nifikit/nifi/nifitest"
)

// Cluster is a simulated cluster that listens on loopback.
type Cluster struct {
	*nifitest.Cluster
	// Flags connect a program as the administrator.
	Flags []string
}

// NewCluster starts a cluster that ends with the test.
func NewCluster(tb testing.TB, config nifitest.Config) Cluster {
	tb.Helper()
	config.TLSDir = tb.TempDir()
	cluster, err := nifitest.New(config)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = cluster.Close() })
	admin, err := cluster.Credentials(nifitest.Admin)
	if err != nil {
		tb.Fatal(err)
	}
	urls := strings.Join(cluster.URLs(), ",")
	return Cluster{Cluster: cluster, Flags: []string{"--url", urls, "--ca", admin.CAFile, "--cert", admin.CertFile, "--key", admin.KeyFile}}
}

// Expand makes text from a manual fit this cluster: $CONNECTION becomes its
// flags, and a node's name, with or without :8443, its address.
func (c Cluster) Expand(text string) string {
	pairs := []string{"$CONNECTION", `"` + strings.Join(c.Flags, `" "`) + `"`}
	for _, node := range c.Nodes() {
		pairs = append(pairs, "CN="+node.Name, "CN="+node.Name, node.Name+":8443", node.Address, node.Name, node.Address)
	}
	return strings.NewReplacer(pairs...).Replace(text)
}
