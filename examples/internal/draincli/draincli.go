// Package draincli holds what the programs drain and shrink share: their
// flags, their progress display and their result.
package draincli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/nifikit/nifikit/drain"
	"github.com/nifikit/nifikit/examples/internal/cli"
	"github.com/nifikit/nifikit/nifi"
)

// A Command drains nodes as its flags say.
type Command struct {
	// DryRun is the flag --dry-run.
	DryRun bool

	env     cli.Env
	timeout time.Duration
	json    *bool
	options drain.Options
}

// New defines the shared flags.
func New(env cli.Env, flags *cli.Flags) *Command {
	c := &Command{env: env, timeout: 30 * time.Minute, json: flags.JSON()}
	flags.BoolVar(&c.DryRun, "dry-run", false, "say what would happen next, and change nothing")
	flags.Func("timeout", "stop waiting after this `duration`, or never if it is 0 (default 30m)", setDuration(&c.timeout))
	flags.Func("work-off", "stop each node's sources, and let it process its own queues for up to this `duration` before the rest is offloaded",
		setDuration(&c.options.WorkOff))
	flags.IntVar(&c.options.MinSurvivors, "min-survivors", 1, "how many connected nodes must stay")
	flags.BoolVar(&c.options.SkipDiskCheck, "skip-disk-check", false, "offload even if the other nodes seem to lack the space")
	flags.Func("site-to-site-timeout", "the nodes' nifi.remote.input.http.transaction.ttl, as a `duration` (default 30s)", func(s string) (err error) {
		if c.options.SiteToSiteTimeout, err = time.ParseDuration(s); err == nil && c.options.SiteToSiteTimeout <= 0 {
			return errors.New("it is not positive")
		}
		return err
	})
	return c
}

// setDuration parses a flag that may be zero, but not negative.
func setDuration(duration *time.Duration) func(string) error {
	return func(s string) (err error) {
		if *duration, err = time.ParseDuration(s); err == nil && *duration < 0 {
			return errors.New("it is negative")
		}
		return err
	}
}

// WithTimeout applies the flag --timeout.
func (c *Command) WithTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	if c.timeout == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, c.timeout)
}

// Drain drains the nodes, or plans to, and prints the result.
func (c *Command) Drain(ctx context.Context, client *nifi.Client, requests []drain.Request) error {
	if c.DryRun {
		return c.plan(ctx, client, requests)
	}
	ctx, giveUp := context.WithCancel(ctx)
	defer giveUp()
	display, patience, options := newDisplay(c.env), new(patience), c.options
	var tally drain.Tally
	options.OnEvent = display.event
	options.OnProgress = func(statuses []drain.Status) {
		tally.Observe(statuses)
		display.progress(statuses)
		if patience.exhausted(statuses, time.Now()) {
			giveUp()
		}
	}
	stopDisplay := display.start()
	drainer := drain.New(client, options)
	statuses, err := drainer.RunAll(ctx, requests...)
	stopDisplay()
	if errors.Is(err, drain.ErrNotDrained) {
		err = cli.Exit(cli.ExitUnsafe, unsafeError(statuses, errors.Is(err, context.DeadlineExceeded)))
	}
	result := Result{Nodes: statuses, Moved: tally.Moved(), Rate: drainer.MeasuredRate()}
	if len(result.Moved) > 0 {
		result.Receivers = receivers(ctx, client, statuses)
	}
	return errors.Join(err, c.Print(result))
}

// receivers lists the connected nodes, over which NiFi deals an offload. It is
// brief, and returns nothing if they cannot be listed: the drain is over.
func receivers(ctx context.Context, client *nifi.Client, leaving []drain.Status) (addresses []string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	nodes, _ := client.Nodes(ctx)
	for _, node := range nodes {
		leaves := slices.ContainsFunc(leaving, func(s drain.Status) bool { return s.Target.ID == node.ID })
		if node.State == nifi.Connected && !leaves {
			addresses = append(addresses, node.Address)
		}
	}
	return addresses
}

func unsafeError(statuses []drain.Status, timedOut bool) error {
	var errs []error
	if timedOut {
		errs = append(errs, errors.New("the timeout has passed: run the command again to resume"))
	}
	for _, status := range statuses {
		switch {
		case status.SafeToStop():
		case status.Phase == drain.PhaseBlocked && status.Reason == drain.ReasonUnreachable:
			errs = append(errs, fmt.Errorf("%s is still a member: start it, or give up its data with drain --abandon", status.Target))
		case status.Phase == drain.PhaseBlocked && status.Reason == drain.ReasonSharedAddress:
			errs = append(errs, fmt.Errorf("%s shares its address with another member: keep its disks", status.Target))
		default:
			errs = append(errs, fmt.Errorf("%s is not known to be empty: keep its disks", status.Target))
		}
	}
	return errors.Join(errs...)
}

func (c *Command) plan(ctx context.Context, client *nifi.Client, requests []drain.Request) error {
	statuses, err := drain.New(client, c.options).Plan(ctx, requests...)
	if err != nil {
		return err
	}
	display := newDisplay(c.env)
	for _, status := range statuses {
		display.warn(status)
		if status.Phase == drain.PhaseBlocked || status.Done() && !status.SafeToStop() {
			err = cli.Exit(cli.ExitUnsafe, errors.New("not every node can be drained"))
		}
	}
	return errors.Join(err, c.Print(Result{DryRun: true, Nodes: statuses}))
}
