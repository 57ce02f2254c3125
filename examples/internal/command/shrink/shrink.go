// Package shrink drains every member of a NiFi cluster but the ones named.
package shrink

import (
	"context"
	"fmt"
	"regexp"
	"strconv"

	"github.com/nifikit/nifikit/drain"
	"github.com/nifikit/nifikit/examples/internal/cli"
	"github.com/nifikit/nifikit/examples/internal/draincli"
	"github.com/nifikit/nifikit/nifi"
)

// Command is "nifikit shrink".
var Command = cli.Command{
	Name:     "shrink",
	Summary:  "Drain every member of a cluster but the ones that you name",
	Synopsis: "CONNECTION (--keep NAME[,NAME] | --replicas N) [--timeout D] [--dry-run]",
	Example: `nifikit shrink --keep nifi-0,nifi-1 --dry-run
nifikit shrink --replicas 2`,
	Define: define,
}

type command struct {
	*draincli.Command
	connection *cli.Connection
	keep       *[]string
	replicas   *int
}

func define(env cli.Env, flags *cli.Flags) cli.Work {
	c := &command{
		Command:    draincli.New(env, flags),
		connection: flags.Connection(),
		keep:       flags.List("keep", "`names` of the nodes that stay: host:port, host, first DNS label or id"),
		replicas:   flags.Int("replicas", 0, "instead of --keep: keep this `number` of a StatefulSet's pods, NAME-0 and upwards"),
	}
	return c.run
}

func (c *command) run(ctx context.Context) error {
	switch byName := len(*c.keep) > 0; {
	case !byName && *c.replicas < 1:
		return cli.Usagef("--keep is required, or --replicas of at least 1")
	case byName && *c.replicas != 0:
		return cli.Usagef("give --keep or --replicas, not both")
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
	keep := *c.keep
	if len(keep) == 0 {
		if keep, err = lowestOrdinals(nodes, *c.replicas); err != nil {
			return cli.Exit(cli.ExitUnsafe, err)
		}
	}
	requests, err := allBut(nodes, keep)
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

// podName matches the host of a StatefulSet's pod, and gives the set's name and the ordinal.
var podName = regexp.MustCompile(`^([^.]+)-(\d{1,9})(\.|$)`)

// lowestOrdinals returns the ids of the members that a StatefulSet of that size keeps.
func lowestOrdinals(nodes nifi.Nodes, replicas int) (ids []string, err error) {
	var set string
	for _, node := range nodes {
		match := podName.FindStringSubmatch(node.Host())
		if match == nil || (set != "" && match[1] != set) {
			return nil, fmt.Errorf("--replicas: the members are not the pods of one StatefulSet, as %q shows: use --keep; nothing was changed", node.Host())
		}
		set = match[1]
		if ordinal, _ := strconv.Atoi(match[2]); ordinal < replicas {
			ids = append(ids, node.ID)
		}
	}
	return ids, nil
}
