package nifitest

import (
	"fmt"
	"strings"
	"testing"
)

// NewForTest is [New] for a test. It ends the test if config is wrong, and closes
// the cluster afterwards. A name that [Cluster.Node] does not know fails the test,
// as it is likely mistyped: add machines with [Cluster.AddNode].
func NewForTest(tb testing.TB, config Config) *Cluster {
	tb.Helper()
	c, err := New(config)
	if err != nil {
		tb.Fatal(err)
	}
	c.test = tb
	tb.Cleanup(func() {
		if err := c.Close(); err != nil {
			tb.Error(err)
		}
	})
	return c
}

// refuseName fails the test, and returns a machine that is in no cluster. It does
// not end the test, which only the test's own goroutine may do.
func (c *Cluster) refuseName(name string) *machine {
	c.test.Helper()
	var known []string
	for _, m := range c.machines {
		known = append(known, m.name)
	}
	m := c.newMachine(name)
	m.unusable = fmt.Errorf("nifitest: no machine is named %q: use one of %s, or add it with AddNode", name, strings.Join(known, ", "))
	c.test.Error(m.unusable)
	return m
}
