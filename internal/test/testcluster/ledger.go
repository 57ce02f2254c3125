package testcluster

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// holding is what one node has in a process group.
type holding struct {
	FlowFiles int `json:"flowFilesQueued"`
	Threads   int `json:"activeThreadCount"`
}

func total(holdings map[string]holding) (sum holding) {
	for _, h := range holdings {
		sum.FlowFiles += h.FlowFiles
		sum.Threads += h.Threads
	}
	return sum
}

// holdings returns, by name, what each connected node has in group. A node that
// is on its own answers for itself alone.
func (n *Node) holdings(group string) (map[string]holding, error) {
	var answer struct {
		Status struct {
			Own   holding `json:"aggregateSnapshot"`
			Nodes []struct {
				endpoint
				Holding holding `json:"statusSnapshot"`
			} `json:"nodeSnapshots"`
		} `json:"processGroupStatus"`
	}
	if err := n.call(http.MethodGet, "/flow/process-groups/"+group+"/status?nodewise=true", nil, &answer); err != nil {
		return nil, err
	}
	if answer.Status.Nodes == nil {
		return map[string]holding{n.Name: answer.Status.Own}, nil
	}
	holdings := map[string]holding{}
	for _, snapshot := range answer.Status.Nodes {
		name := snapshot.address()
		if known := n.cluster.nodeAt(name); known != nil {
			name = known.Name
		}
		holdings[name] = snapshot.Holding
	}
	return holdings, nil
}

// awaitHoldings waits until what each connected node has in group satisfies accept.
func (c *Cluster) awaitHoldings(group, what string, accept func(holding) bool) (holdings map[string]holding, err error) {
	err = c.await(what, nil, func() error {
		n, err := c.connectedNode()
		if err != nil {
			return err
		}
		if holdings, err = n.holdings(group); err != nil {
			return err
		}
		for name, h := range holdings {
			if !accept(h) {
				return fmt.Errorf("%s has %+v", name, h)
			}
		}
		return nil
	})
	return holdings, err
}

func (c *Cluster) holdings(group string) (map[string]holding, error) {
	return c.awaitHoldings(group, "the queues", func(holding) bool { return true })
}

// Queued returns how many FlowFiles each connected node holds, by its name.
func (c *Cluster) Queued(tb testing.TB) map[string]int {
	tb.Helper()
	return c.queuedIn(tb, "root")
}

func (c *Cluster) queuedIn(tb testing.TB, group string) map[string]int {
	tb.Helper()
	holdings, err := c.holdings(group)
	check(tb, err)
	queued := map[string]int{}
	for name, h := range holdings {
		queued[name] = h.FlowFiles
	}
	return queued
}

// Queued returns how many FlowFiles this node holds, connected or not.
func (n *Node) Queued(tb testing.TB) (queued int) {
	tb.Helper()
	check(tb, n.cluster.await("the queues of "+n.Name, nil, func() error {
		holdings, err := n.holdings("root")
		own, counted := holdings[n.Name]
		if err == nil && !counted {
			err = errors.New("it answers for the other nodes")
		}
		queued = own.FlowFiles
		return err
	}))
	return queued
}

// Generated returns how many FlowFiles Queue and Generate have made on each node
// in this test, by its name. It reads the record of commits that each node logs,
// so it also counts nodes that have left or ended. A node that was killed may
// have committed one batch more than it logged.
func (c *Cluster) Generated(tb testing.TB) map[string]int {
	tb.Helper()
	generated := map[string]int{}
	for _, n := range c.allNodes() {
		ledger, err := os.ReadFile(filepath.Join(n.Home, ledgerLog))
		if !errors.Is(err, fs.ErrNotExist) {
			check(tb, err)
		}
		generated[n.Name] = countCreated(string(ledger), c.feeds)
	}
	return generated
}

// countCreated counts the FlowFiles that the processors of feeds have committed.
func countCreated(ledger string, feeds []feed) (count int) {
	for line := range strings.Lines(ledger) {
		session, rest, found := strings.Cut(line, "committed the following events: created FlowFiles [")
		if found && slices.ContainsFunc(feeds, func(f feed) bool { return strings.Contains(session, f.processor) }) {
			ids, _, _ := strings.Cut(rest, "]")
			count += strings.Count(ids, ",") + 1
		}
	}
	return count
}

// VerifyNoLoss stops the generators, and fails the test unless the connected
// nodes hold exactly as many FlowFiles as all nodes have [Cluster.Generated].
func (c *Cluster) VerifyNoLoss(tb testing.TB) {
	tb.Helper()
	c.StopGenerators(tb)
	generated, queued := c.Generated(tb), c.Queued(tb)
	check(tb, balance(generated, queued))
	tb.Logf("testcluster: no FlowFile is lost: generated %v, queued %v", generated, queued)
}

func balance(generated, queued map[string]int) error {
	var made, held int
	for _, count := range generated {
		made += count
	}
	for _, count := range queued {
		held += count
	}
	switch {
	case made == 0:
		return errors.New("no FlowFile is on record, so none could have been lost")
	case held < made:
		return fmt.Errorf("%d FlowFiles are lost: generated %v, queued %v", made-held, generated, queued)
	case held > made:
		return fmt.Errorf("%d FlowFiles are doubled: generated %v, queued %v", held-made, generated, queued)
	}
	return nil
}
