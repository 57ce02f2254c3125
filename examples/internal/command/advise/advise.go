// Package advise says how many nodes a NiFi cluster should have, once or as a service.
package advise

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/nifikit/nifikit/examples/internal/cli"
	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/scale/advisor"
)

// Command is "nifikit advise".
var Command = cli.Command{
	Name:     "advise",
	Summary:  "Say how many nodes the load needs, and why",
	Synopsis: "CONNECTION --min N --max N [--listen ADDRESS]",
	Example: `nifikit advise --min 2 --max 6

# Serve /advice for KEDA, and /metrics for Prometheus.
nifikit advise --min 2 --max 6 --listen :8080`,
	SuggestFor: []string{"autoscale", "advice", "load"},
	Define:     define,
}

type command struct {
	env        cli.Env
	flags      *cli.Flags
	connection *cli.Connection
	opts       advisor.Options
	rebalanced bool
	listen     string
	asJSON     *bool
}

func define(env cli.Env, flags *cli.Flags) cli.Work {
	c := &command{env: env, flags: flags, connection: flags.Connection(), asJSON: flags.JSON()}
	flags.IntVar(&c.opts.Min, "min", 0, "advise at least this `number` of nodes")
	flags.IntVar(&c.opts.Max, "max", 0, "advise at most this `number` of nodes")
	flags.DurationVar(&c.opts.Window, "window", advisor.DefaultWindow, "how long to sample for one advice")
	flags.DurationVar(&c.opts.Settle, "settle", advisor.DefaultSettle, "how long to distrust the figures after a node has started, joined or left")
	flags.DurationVar(&c.opts.CatchUp, "catch-up", advisor.DefaultCatchUp, "the time in which a backlog should be worked off")
	flags.DurationVar(&c.opts.ShrinkAfter, "shrink-after", advisor.DefaultShrinkAfter, "how long one node fewer must have been enough")
	flags.Float64Var(&c.opts.TargetUse, "target-use", advisor.DefaultTargetUse, "the `share` of its time that the busiest processor should work")
	flags.BoolVar(&c.rebalanced, "rebalanced", false, "count on queued data being dealt out after growth")
	flags.StringVar(&c.listen, "listen", "", "keep sampling, and serve /advice and /metrics at this host:port `address`")
	return c.run
}

func (c *command) run(ctx context.Context) error {
	opts, err := c.options()
	if err != nil {
		return err
	}
	var clientOpts []nifi.Option
	if c.listen != "" {
		clientOpts = append(clientOpts, nifi.WithRetryTimeout(0)) // the next sample is the retry
	}
	client, logOut, err := c.connection.Client(ctx, clientOpts...)
	if err != nil {
		return err
	}
	defer logOut()
	a, err := advisor.New(client, opts)
	if err != nil {
		return err
	}
	if c.listen != "" {
		return serve(ctx, c.env, a, c.listen)
	}

	began := time.Now()
	stopProgress := c.env.ShowProgress(func() string {
		return fmt.Sprintf("sampling the load: %v of %v", time.Since(began).Round(time.Second), opts.Window)
	})
	advice, err := a.Measure(ctx)
	stopProgress()
	if err != nil {
		return err
	}
	return c.show(advice)
}

func (c *command) options() (advisor.Options, error) {
	opts := c.opts
	switch {
	case !c.flags.Given("min") || !c.flags.Given("max"):
		return opts, cli.Usagef("--min and --max are required")
	case opts.Window == 0 || opts.CatchUp == 0 || opts.TargetUse == 0:
		return opts, cli.Usagef("--window, --catch-up and --target-use must be above zero")
	case c.flags.Given("listen") && c.listen == "":
		return opts, cli.Usagef("--listen needs an address, such as :8080")
	case c.listen != "" && *c.asJSON:
		return opts, cli.Usagef("--json and --listen exclude each other: /advice serves the JSON")
	}
	// To the library, zero means the default.
	opts.Settle, opts.ShrinkAfter = cmp.Or(opts.Settle, time.Nanosecond), cmp.Or(opts.ShrinkAfter, time.Nanosecond)
	opts.Rebalances = func(advisor.Connection) bool { return c.rebalanced }
	if err := opts.Validate(); err != nil {
		return opts, cli.Usagef("%w", err)
	}
	return opts, nil
}

func (c *command) show(advice advisor.Advice) error {
	if *c.asJSON {
		return c.env.PrintJSON(advice)
	}
	if _, err := fmt.Fprintln(c.env.Stdout, advice); err != nil || advice.Bottleneck == nil {
		return err
	}
	rows := [][]string{{}, {"WAITING FOR", "GROUP", "FLOWFILES", "REASON", "ID"}}
	for _, b := range bottlenecks(advice) {
		rows = append(rows, []string{b.Name, groupOf(b), strconv.FormatInt(b.Queued.FlowFiles, 10), string(b.Reason), b.ID})
	}
	return c.env.PrintTable(rows)
}

func bottlenecks(advice advisor.Advice) []advisor.Bottleneck {
	if advice.Bottleneck == nil {
		return nil
	}
	return append([]advisor.Bottleneck{*advice.Bottleneck}, advice.Others...)
}

func groupOf(b advisor.Bottleneck) string { return "/" + strings.Join(b.Connection.Path, "/") }
