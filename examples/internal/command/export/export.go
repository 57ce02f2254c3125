// Package export prints the access of a NiFi as a portable spec, or saves a snapshot of it.
package export

import (
	"context"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/examples/internal/cli"
	"github.com/nifikit/nifikit/examples/internal/storecli"
)

// Command is "nifikit export".
var Command = cli.Command{
	Name:     "export",
	Summary:  "Print NiFi's access as a spec, or save a snapshot of it",
	Synopsis: storecli.Synopsis + " [--compact] [--owns] [--snapshot FILE [--without-flow]]",
	Example: `nifikit export > access.yaml
nifikit export --compact --owns > access.yaml
nifikit export --snapshot /backup/access.json`,
	SuggestFor: []string{"backup", "snapshot"},
	Define:     define,
}

type command struct {
	env          cli.Env
	where        *storecli.Flags
	snapshotFile *string
	withoutFlow  *bool
	asJSON       *bool
	opts         authorizer.ExportOptions
}

func define(env cli.Env, flags *cli.Flags) cli.Work {
	c := &command{env: env, where: storecli.Define(env, flags), asJSON: flags.JSON()}
	c.snapshotFile = flags.String("snapshot", "", "save a snapshot with ids to this `file`, instead of printing a spec")
	c.withoutFlow = flags.Bool("without-flow", false, "leave the flow's names out of the snapshot, which then is smaller and still restores")
	flags.BoolVar(&c.opts.Compact, "compact", false, "name components instead of giving ids, and write roles where they explain the grants")
	flags.BoolVar(&c.opts.Owns, "owns", false, "add the ownership that freezes what was found, so that a later plan removes anything else")
	return c.run
}

func (c *command) run(ctx context.Context) error {
	if *c.snapshotFile != "" && c.opts != (authorizer.ExportOptions{}) {
		return cli.Usagef("--compact and --owns shape a spec, and --snapshot prints none")
	}
	if *c.snapshotFile == "" && *c.withoutFlow {
		return cli.Usagef("--without-flow shapes a snapshot: give --snapshot too")
	}
	store, release, err := c.where.Open(ctx)
	if err != nil {
		return err
	}
	defer release()
	if err := c.where.RequireFiles(); err != nil {
		return err
	}
	if *c.snapshotFile != "" {
		return c.saveSnapshot(ctx, store)
	}
	return c.printSpec(ctx, store)
}

func (c *command) printSpec(ctx context.Context, store *authorizer.Store) error {
	spec, notes, err := authorizer.ExportWith(ctx, store, c.opts)
	if err != nil {
		return err
	}
	for _, note := range notes {
		c.env.Progressf("warning: %s", note)
	}
	if *c.asJSON {
		return c.env.PrintJSON(spec)
	}
	return spec.WriteYAML(c.env.Stdout)
}

func (c *command) saveSnapshot(ctx context.Context, store *authorizer.Store) error {
	snapshot, err := authorizer.TakeSnapshot(ctx, store)
	if err != nil {
		return err
	}
	if *c.withoutFlow {
		snapshot = snapshot.WithoutFlow()
	}
	if err := snapshot.Save(ctx, *c.snapshotFile); err != nil {
		return storecli.Refusal(err)
	}
	return storecli.Print(c.env, *c.asJSON, snapshot.Info(), "saved "+snapshot.Info().String()+"\n")
}
