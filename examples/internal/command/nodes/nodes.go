// Package nodes prints the members of a NiFi cluster, or probes one of them.
package nodes

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/nifikit/nifikit/examples/internal/cli"
	"github.com/nifikit/nifikit/nifi"
)

// countTimeout keeps a dead node from holding up the list.
const countTimeout = 5 * time.Second

// Command is "nifikit nodes".
var Command = cli.Command{
	Name:     "nodes",
	Summary:  "List the members of a cluster with their queues, or probe one",
	Synopsis: "CONNECTION [--ready NAME | --notice D]",
	Example: `nifikit nodes
nifikit nodes --ready nifi-1
nifikit nodes --notice 2m --flowfiles-per-second 2000 --mb-per-second 40`,
	SuggestFor: []string{"status", "members"},
	Define:     define,
}

type command struct {
	env        cli.Env
	connection *cli.Connection
	ready      *string // nil without the flag
	forecast   *forecastFlags
	asJSON     *bool
}

func define(env cli.Env, flags *cli.Flags) cli.Work {
	c := &command{env: env, connection: flags.Connection(), forecast: defineForecast(flags), asJSON: flags.JSON()}
	flags.Func("ready", "probe the node with this `name`: exit 0 if it is connected, else 1", func(name string) error {
		c.ready = &name
		return nil
	})
	return c.run
}

func (c *command) run(ctx context.Context) error {
	if err := c.forecast.check(); err != nil {
		return err
	}
	var opts []nifi.Option
	if c.ready != nil {
		opts = append(opts, nifi.WithRetryTimeout(0)) // whoever probes will ask again
		c.connection.SkipVersionCheck = true
	}
	c.connection.ShowProgress = true
	client, logOut, err := c.connection.Client(ctx, opts...)
	if err != nil {
		return err
	}
	defer logOut()

	if c.forecast.notice > 0 {
		return c.forecast.run(ctx, c.env, client, *c.asJSON)
	}
	nodes, err := client.Nodes(ctx)
	if err != nil {
		return err
	}
	if c.ready != nil {
		return probe(c.env, nodes, *c.ready, *c.asJSON)
	}
	countQueues(ctx, client, nodes)
	return show(c.env, nodes, *c.asJSON)
}

func probe(env cli.Env, nodes nifi.Nodes, name string, asJSON bool) error {
	node, err := withoutStaleEntries(nodes).Find(name)
	if err != nil {
		return err
	}
	if err := show(env, nifi.Nodes{node}, asJSON); err != nil {
		return err
	}
	if node.State != nifi.Connected {
		return fmt.Errorf("node %s is %s", node.Address, node.State)
	}
	return nil
}

// withoutStaleEntries leaves out the members whose address a connected one has
// taken over, so that they do not make its name ambiguous.
func withoutStaleEntries(nodes nifi.Nodes) nifi.Nodes {
	return slices.DeleteFunc(slices.Clone(nodes), func(old nifi.Node) bool {
		return old.State != nifi.Connected && slices.ContainsFunc(nodes, func(n nifi.Node) bool {
			return n.State == nifi.Connected && strings.EqualFold(n.Address, old.Address)
		})
	})
}

// countQueues replaces the figures of the last heartbeat with live ones. Those
// of a node that has left linger however old they are, so they never stay.
func countQueues(ctx context.Context, client *nifi.Client, nodes nifi.Nodes) {
	ctx, cancel := context.WithTimeout(ctx, countTimeout)
	defer cancel()
	var wg sync.WaitGroup
	defer wg.Wait()
	connected := map[string]*nifi.Node{}
	for i, node := range nodes {
		if node.State == nifi.Connected {
			connected[node.ID] = &nodes[i]
			continue
		}
		nodes[i].Queued = nil
		wg.Go(func() {
			if backlog, err := client.Backlog(ctx, node); err == nil && backlog.Known {
				nodes[i].Queued = &backlog.Queue
			}
		})
	}
	load, _ := client.Load(ctx) // without it, the heartbeats' figures serve
	for _, live := range load.Nodes {
		if node := connected[live.NodeID]; node != nil {
			node.Queued = &live.Queue
		}
	}
}

func show(env cli.Env, nodes nifi.Nodes, asJSON bool) error {
	if asJSON {
		return env.PrintJSON(nodes)
	}
	rows := [][]string{{"NODE", "STATE", "ROLES", "FLOWFILES", "BYTES", "ID"}}
	for _, node := range nodes {
		flowFiles, bytes := queueCells(node.Queued)
		rows = append(rows, []string{node.Address, string(node.State), roles(node), flowFiles, bytes, node.ID})
	}
	return env.PrintTable(rows)
}

func roles(node nifi.Node) string {
	var names []string
	if node.Coordinator {
		names = append(names, "coordinator")
	}
	if node.Primary {
		names = append(names, "primary")
	}
	return cmp.Or(strings.Join(names, ","), "-")
}
