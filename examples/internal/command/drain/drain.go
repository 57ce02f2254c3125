// Package drain takes nodes out of a NiFi cluster without losing their queued data.
package drain

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/nifikit/nifikit/drain"
	"github.com/nifikit/nifikit/examples/internal/cli"
	"github.com/nifikit/nifikit/examples/internal/draincli"
	"github.com/nifikit/nifikit/nifi"
)

// Command is "nifikit drain".
var Command = cli.Command{
	Name:     "drain",
	Summary:  "Take nodes out of a cluster without losing their queued data",
	Synopsis: "CONNECTION --node NAME[,NAME] [--timeout D] [--dry-run] [--abandon] [--cancel]",
	Example: `nifikit drain --node nifi-2,nifi-3 --dry-run
nifikit drain --node nifi-2,nifi-3 --timeout 10m`,
	SuggestFor: []string{"offload", "decommission"},
	Define:     define,
}

type command struct {
	*draincli.Command
	env             cli.Env
	connection      *cli.Connection
	names           *[]string
	abandon, cancel *bool
}

func define(env cli.Env, flags *cli.Flags) cli.Work {
	c := &command{
		Command:    draincli.New(env, flags),
		env:        env,
		connection: flags.Connection(),
		names:      flags.List("node", "`names` of the nodes: host:port, host, first DNS label or id"),
		abandon:    flags.Bool("abandon", false, "remove a node that cannot be drained, although data may remain on it"),
		cancel:     flags.Bool("cancel", false, "reconnect the nodes instead"),
	}
	return c.run
}

func (c *command) run(ctx context.Context) error {
	switch {
	case len(*c.names) == 0:
		return cli.Usagef("--node is required")
	case *c.cancel && (*c.abandon || c.DryRun):
		return cli.Usagef("--cancel goes with neither --abandon nor --dry-run")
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

	drainer := drain.New(client, drain.Options{})
	targets, err := resolve(ctx, drainer, *c.names)
	if err != nil {
		return err
	}
	if *c.cancel {
		defer c.env.ShowProgress(func() string { return "waiting for the nodes to connect" })()
		statuses, err := reconnectAll(ctx, drainer, targets)
		return errors.Join(err, c.Print(draincli.Result{Nodes: statuses}))
	}
	var requests []drain.Request
	for _, target := range targets {
		requests = append(requests, drain.Request{Target: target, Abandon: *c.abandon})
	}
	return c.Drain(ctx, client, requests)
}

// resolve pins each node once, however often it is named.
func resolve(ctx context.Context, drainer *drain.Drainer, names []string) ([]drain.Target, error) {
	var targets []drain.Target
	for _, name := range names {
		target, err := drainer.Resolve(ctx, name)
		if errors.Is(err, nifi.ErrAmbiguous) || errors.Is(err, nifi.ErrInvalid) {
			return nil, cli.Exit(cli.ExitUsage, err)
		}
		if err != nil {
			return nil, err
		}
		if !slices.Contains(targets, target) {
			targets = append(targets, target)
		}
	}
	return targets, nil
}

// reconnectAll steps all targets in turn, so that none waits for another.
// Like a drain, it waits out failures that may pass.
func reconnectAll(ctx context.Context, drainer *drain.Drainer, targets []drain.Target) ([]drain.Status, error) {
	statuses := make([]drain.Status, len(targets))
	for {
		var pause time.Duration
		var errs []error
		for i, target := range targets {
			if !statuses[i].Done() {
				var err error
				statuses[i], err = drainer.Cancel(ctx, target)
				pause, errs = max(pause, statuses[i].RetryAfter), append(errs, err)
			}
		}
		if err := errors.Join(errs...); nifi.IsPermanent(err) || pause == 0 {
			return statuses, errors.Join(err, stillOut(statuses))
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return statuses, errors.Join(ctx.Err(), stillOut(statuses))
		}
	}
}

func stillOut(statuses []drain.Status) error {
	var errs []error
	for _, status := range statuses {
		if status.Phase != drain.PhaseCanceled {
			errs = append(errs, fmt.Errorf("%s is not connected", status.Target))
		}
	}
	return errors.Join(errs...)
}
