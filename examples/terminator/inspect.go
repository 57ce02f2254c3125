package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"time"

	"github.com/nifikit/nifikit/drain/aws"
	"github.com/nifikit/nifikit/examples/internal/cli"
	"github.com/nifikit/nifikit/internal/text"
	"github.com/nifikit/nifikit/nifi"
)

const inspectTimeout = 15 * time.Second

// A report says what would go wrong at the first notice, while there is still
// time to mend it.
type report struct {
	// Problems would make a drain fail. Gaps are causes that no drain meets.
	Problems []string  `json:"problems"`
	Gaps     []aws.Gap `json:"gaps"`
}

func inspect(ctx context.Context, s settings, client *nifi.Client, c *cloud) report {
	r := report{Problems: []string{}, Gaps: []aws.Gap{}}
	try := func(check func(context.Context) error) {
		ctx, cancel := context.WithTimeout(ctx, inspectTimeout)
		defer cancel()
		if err := check(ctx); err != nil {
			r.Problems = append(r.Problems, err.Error())
		}
	}
	try(func(ctx context.Context) error { return checkNiFi(ctx, s, client) })
	if c.fleet != nil {
		try(func(ctx context.Context) error { return checkFleet(ctx, c.fleet, client) })
	}
	if c.metadata != nil {
		try(func(ctx context.Context) error {
			_, err := c.metadata.InstanceID(ctx)
			return err
		})
	}
	if s.cloud != cloudAWS {
		return r
	}
	hooked := len(s.groups) > 0
	for _, group := range s.groups {
		try(func(ctx context.Context) error {
			hooks, err := c.lifecycle.terminationHooks(ctx, group)
			hooked = hooked && len(hooks) > 0
			if err == nil && s.hook != "" && !slices.Contains(hooks, s.hook) {
				return fmt.Errorf("the group %q has no termination hook %q", group, s.hook)
			}
			return err
		})
	}
	r.Gaps = aws.Setup{Metadata: s.metadata != "", Ignore: s.ignore, Queue: s.queue != "", EventBridge: s.eventBridge, Hook: hooked}.Gaps()
	for i, gap := range r.Gaps {
		if len(s.groups) == 0 && (gap.Cause == aws.CauseScaleIn || gap.Cause == aws.CauseZoneRebalance) {
			r.Gaps[i].Fix += " (if it has one, -group confirms that)"
		}
	}
	return r
}

// checkNiFi finds mistyped names, whose instances would end without a drain.
func checkNiFi(ctx context.Context, s settings, client *nifi.Client) error {
	nodes, err := client.Nodes(ctx)
	if err != nil {
		return err
	}
	var unknown []string
	for _, name := range slices.Concat(s.nodes, slices.Concat(slices.Collect(maps.Values(s.instances))...)) {
		if !lists(nodes, name) {
			unknown = append(unknown, name)
		}
	}
	if slices.Sort(unknown); len(unknown) > 0 {
		return fmt.Errorf("NiFi lists no node named %q: unless it has yet to join, it will not be drained", unknown)
	}
	caller, err := client.CurrentUser(ctx)
	if err == nil && !caller.Controller.Write {
		return fmt.Errorf("%q cannot drain: grant it write on /controller", caller.Identity)
	}
	return err
}

// checkFleet finds a cluster whose nodes go by names that EC2 does not know.
// Each of its instances would seem to have no node, and end without a drain.
func checkFleet(ctx context.Context, f *fleet, client *nifi.Client) error {
	names, err := f.names(ctx)
	if err != nil || len(names) == 0 {
		return err
	}
	nodes, err := client.Nodes(ctx) // checkNiFi reports its failure
	if err == nil && !slices.ContainsFunc(names, func(name string) bool { return lists(nodes, name) }) {
		return fmt.Errorf("no instance has the DNS name or address of a node, such as %q, so none will be drained: use -instances or -metadata", nodes[0].Host())
	}
	return nil
}

// lists reports whether a name stands for one node, or for a host with several.
func lists(nodes nifi.Nodes, name string) bool {
	found, err := nodes.OnMachine(name)
	return err == nil && len(found) > 0
}

func (r report) print(env cli.Env, asJSON bool) error {
	if asJSON {
		if err := env.PrintJSON(r); err != nil {
			return err
		}
	} else {
		for _, problem := range r.Problems {
			fmt.Fprintln(env.Stdout, "problem:", text.Printable(problem))
		}
		for _, gap := range r.Gaps {
			fmt.Fprintln(env.Stdout, "gap:", gap)
		}
	}
	if len(r.Problems) > 0 {
		return errors.New("this set-up would fail to drain")
	}
	return nil
}

func (r report) warn(ctx context.Context, log *slog.Logger) {
	if ctx.Err() != nil {
		return // the checks were cut short
	}
	for _, problem := range r.Problems {
		log.Warn("problem", "error", problem)
	}
	for _, gap := range r.Gaps {
		log.Warn("gap", "cause", gap.Cause, "seen", gap.Seen, "fix", gap.Fix)
	}
}
