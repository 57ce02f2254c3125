// Export prints the access of a NiFi as a portable spec, or saves a snapshot of it.
package main

import (
	"context"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/examples/internal/cli"
	"github.com/nifikit/nifikit/examples/internal/storecli"
)

func main() { cli.Main("export", run) }

func run(ctx context.Context, env cli.Env) error {
	flags := env.NewFlags(storecli.Synopsis + " [-snapshot FILE]")
	where := storecli.Define(flags)
	snapshotFile := flags.String("snapshot", "", "save a snapshot with ids to this `file`, instead of printing a spec")
	asJSON := flags.JSON()
	if err := flags.Parse(); err != nil {
		return err
	}
	store, release, err := where.Open(ctx)
	if err != nil {
		return err
	}
	defer release()
	if err := where.RequireFiles(); err != nil {
		return err
	}

	if *snapshotFile != "" {
		return saveSnapshot(ctx, env, store, *snapshotFile, *asJSON)
	}
	spec, notes, err := authorizer.Export(ctx, store)
	if err != nil {
		return err
	}
	for _, note := range notes {
		env.Progressf("warning: %s", note)
	}
	if *asJSON {
		return env.PrintJSON(spec)
	}
	return spec.WriteYAML(env.Stdout)
}

func saveSnapshot(ctx context.Context, env cli.Env, store *authorizer.Store, path string, asJSON bool) error {
	snapshot, err := authorizer.TakeSnapshot(ctx, store)
	if err != nil {
		return err
	}
	if err := snapshot.Save(ctx, path); err != nil {
		return storecli.Refusal(err)
	}
	return storecli.Print(env, asJSON, snapshot.Info(), "saved "+snapshot.Info().String()+"\n")
}
