// Package rebalance deals queued FlowFiles out evenly over the nodes of a NiFi cluster.
package rebalance

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/nifikit/nifikit/examples/internal/cli"
	"github.com/nifikit/nifikit/scale/rebalance"
)

// Command is "nifikit rebalance".
var Command = cli.Command{
	Name:     "rebalance",
	Summary:  "Deal queued FlowFiles out evenly, as after adding a node",
	Synopsis: "CONNECTION (--connection ID[,ID] | --path NAME | --group ID[,ID] | --restore) [--dry-run] [--timeout D]",
	Example: `nifikit rebalance --path Finance --dry-run
nifikit rebalance --path Finance --path Reports --timeout 5m
# after a run was killed
nifikit rebalance --restore`,
	SuggestFor: []string{"balance", "redistribute"},
	Define:     define,
}

type command struct {
	env                     cli.Env
	connection              *cli.Connection
	connections, groups     *[]string
	path                    []string
	dryRun, restore, asJSON *bool
	options                 rebalance.Options
}

// result is what --json prints.
type result struct {
	DryRun      bool                         `json:"dryRun,omitempty"`
	Connections []rebalance.ConnectionStatus `json:"connections"`
	Hidden      int                          `json:"hidden,omitempty"`
}

func define(env cli.Env, flags *cli.Flags) cli.Work {
	c := &command{
		env: env, connection: flags.Connection(), asJSON: flags.JSON(),
		connections: flags.List("connection", "`ids` of the connections whose FlowFiles may move"),
		groups:      flags.List("group", "`ids` of process groups, or root, with all connections in and below them"),
		dryRun:      flags.Bool("dry-run", false, "say what would move, and change nothing"),
		restore:     flags.Bool("restore", false, "only undo what an earlier run left"),
	}
	flags.Repeated(&c.path, "path", "select a process group as --group does, by descending into the one of this `name`")
	flags.DurationVar(&c.options.Timeout, "timeout", 10*time.Minute, "restore the connections after this long, even or not")
	flags.DurationVar(&c.options.StallTimeout, "stall-timeout", 30*time.Second, "restore a connection that gets no more even for this long")
	flags.Float64Var(&c.options.Tolerance, "tolerance", 0.1, "a queue is even if each node is within this `fraction` of the mean")
	return c.run
}

func (c *command) selection() (selection rebalance.Selection) {
	selection.Connections = *c.connections
	if len(c.path) > 0 {
		selection.Paths = append(selection.Paths, c.path)
	}
	for _, id := range *c.groups {
		if id == "root" {
			selection.Paths = append(selection.Paths, nil)
		} else {
			selection.Groups = append(selection.Groups, id)
		}
	}
	return selection
}

func (c *command) run(ctx context.Context) error {
	selects, withinRange := len(*c.connections)+len(*c.groups)+len(c.path) > 0, c.options.Tolerance > 0 && c.options.Tolerance < 1
	switch {
	case *c.restore && (selects || *c.dryRun):
		return cli.Usagef("--restore goes with neither a selection nor --dry-run")
	case !*c.restore && !selects:
		return cli.Usagef("moving FlowFiles loses their order, so say which may move: --connection, --path or --group is required")
	case c.options.Timeout <= 0 || c.options.StallTimeout <= 0:
		return cli.Usagef("--timeout and --stall-timeout must be positive")
	case !withinRange:
		return cli.Usagef("--tolerance must lie between 0 and 1, as 0.1 does for ten percent")
	}
	client, logOut, err := c.connection.Client(ctx)
	if err != nil {
		return err
	}
	defer logOut()
	if !*c.dryRun {
		c.connection.Announce()
	}
	if *c.restore {
		return c.finish(rebalance.Restore(ctx, client))
	}

	c.options.OnEvent = func(connection rebalance.ConnectionStatus) {
		if connection.Phase == rebalance.PhaseMoving {
			c.env.Progressf("%s", connection)
			c.warn(connection)
		}
	}
	pass, err := rebalance.New(client, c.selection(), c.options)
	if err != nil {
		return cli.Exit(cli.ExitUsage, err)
	}
	if *c.dryRun {
		return c.finish(pass.Plan(ctx))
	}
	return c.finish(pass.Run(ctx))
}

func (c *command) warn(connection rebalance.ConnectionStatus) {
	if connection.Warning != "" {
		c.env.Progressf("warning: connection %s: %s", connection.ID, connection.Warning)
	}
}

// finish prints what is known, even after an error.
func (c *command) finish(status rebalance.Status, err error) error {
	if errors.Is(err, rebalance.ErrNotRestored) {
		err = cli.Exit(cli.ExitUnsafe, errors.Join(err, errors.New("once the cause has passed, run nifikit rebalance --restore")))
	}
	if err != nil && len(status.Connections) == 0 {
		return err
	}
	if status.Hidden > 0 {
		c.env.Progressf("warning: connections that you may not read, and that were not checked for an earlier run's switch: %d", status.Hidden)
	}
	if *c.asJSON {
		return errors.Join(err, c.env.PrintJSON(result{*c.dryRun, status.Connections, status.Hidden}))
	}
	var lines strings.Builder
	for _, connection := range status.Connections {
		if fmt.Fprintln(&lines, connection); *c.dryRun {
			c.warn(connection)
		}
	}
	if *c.restore && len(status.Connections) == 0 {
		lines.WriteString("nothing to restore\n")
	} else {
		fmt.Fprintln(&lines, status)
	}
	_, printErr := io.WriteString(c.env.Stdout, lines.String())
	return errors.Join(err, printErr)
}
