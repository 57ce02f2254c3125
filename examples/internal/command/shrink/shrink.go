// Package shrink drains every member of a NiFi cluster but the ones named.
package shrink

import (
	"context"
	"fmt"

	"github.com/nifikit/nifikit/drain"
	"github.com/nifikit/nifikit/examples/internal/cli"
	"github.com/nifikit/nifikit/examples/internal/draincli"
	"github.com/nifikit/nifikit/nifi"
)

// Command is "nifikit shrink".
var Command = cli.Command{
	Name:     "shrink",
	Summary:  "Drain every member of a cluster but the ones that you name",
	Synopsis: "CONNECTION --keep NAME[,NAME] [--timeout D] [--dry-run]",
	Example: `nifikit shrink --keep nifi-0,nifi-1 --dry-run
nifikit shrink --keep nifi-0,nifi-1`,
	Define: define,
}

type command struct {
	*draincli.Command
	connection *cli.Connection
	keep       *[]string
}

func define(env cli.Env, flags *cli.Flags) cli.Work {
	c := &command{
		Command:    draincli.New(env, flags),
		connection: flags.Connection(),
		keep:       flags.List("keep", "`names` of the nodes that stay: host:port, host, first DNS label or id"),
	}
	return c.run
}

func (c *command) run(ctx context.Context) error {
	if len(*c.keep) == 0 {
		return cli.Usagef("--keep is required")
	}

	ctx, stop := c.WithTimeout(ctx)
	defer stop()
	client, logOut, err := c.connection.Client(ctx)
	if err != nil {
		return err
	}
	defer logOut()
	if !c.DryRun {
		c.connection.Announce()
	}

	nodes, err := client.Nodes(ctx)
	if err != nil {
		return err
	}
	requests, err := allBut(nodes, *c.keep)
	if err != nil {
		return cli.Exit(cli.ExitUnsafe, err)
	}
	return c.Drain(ctx, client, requests)
}

// allBut refuses a name that fits no single member, because a mistyped name
// would drain the very node that it was meant to keep.
func allBut(nodes nifi.Nodes, keep []string) ([]drain.Request, error) {
	kept := map[string]bool{}
	for _, name := range keep {
		node, err := nodes.Find(name)
		if err != nil {
			return nil, fmt.Errorf("--keep: %w; nothing was changed", err)
		}
		kept[node.ID] = true
	}
	var requests []drain.Request
	for _, node := range nodes {
		if !kept[node.ID] {
			requests = append(requests, drain.Request{Target: drain.Target{ID: node.ID, Address: node.Address}})
		}
	}
	return requests, nil
}
