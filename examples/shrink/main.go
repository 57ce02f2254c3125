// Shrink drains every member of a NiFi cluster but the ones named.
// See the README beside this file.
package main

import (
	"context"
	"fmt"

	"github.com/nifikit/nifikit/drain"
	"github.com/nifikit/nifikit/examples/internal/cli"
	"github.com/nifikit/nifikit/examples/internal/draincli"
	"github.com/nifikit/nifikit/nifi"
)

func main() { cli.Main("shrink", run) }

func run(ctx context.Context, env cli.Env) error {
	flags := env.NewFlags("CONNECTION -keep NAME[,NAME] [-timeout D] [-dry-run]")
	connection := flags.Connection()
	keep := flags.List("keep", "`names` of the nodes that stay: host:port, host, first DNS label or id")
	command := draincli.New(env, flags)
	if err := flags.Parse(); err != nil {
		return err
	}
	if len(*keep) == 0 {
		return cli.Usagef("-keep is required")
	}

	ctx, stop := command.WithTimeout(ctx)
	defer stop()
	client, logOut, err := connection.Client(ctx)
	if err != nil {
		return err
	}
	defer logOut()

	nodes, err := client.Nodes(ctx)
	if err != nil {
		return err
	}
	requests, err := allBut(nodes, *keep)
	if err != nil {
		return cli.Exit(cli.ExitUnsafe, err)
	}
	return command.Drain(ctx, client, requests)
}

// allBut refuses a name that fits no single member, because a mistyped name
// would drain the very node that it was meant to keep.
func allBut(nodes nifi.Nodes, keep []string) ([]drain.Request, error) {
	kept := map[string]bool{}
	for _, name := range keep {
		node, err := nodes.Find(name)
		if err != nil {
			return nil, fmt.Errorf("-keep: %w; nothing was changed", err)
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
