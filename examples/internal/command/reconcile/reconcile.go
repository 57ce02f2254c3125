// Package reconcile merges a spec of users, groups and grants into NiFi's files
// or into a live cluster, and prints what changed.
package reconcile

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/examples/internal/cli"
	"github.com/nifikit/nifikit/examples/internal/storecli"
	"github.com/nifikit/nifikit/nifi"
)

// Command is "nifikit reconcile".
var Command = cli.Command{
	Name:     "reconcile",
	Summary:  "Merge a spec of users, groups and grants into a cluster or into NiFi's files",
	Synopsis: storecli.Synopsis + " --spec FILE [flags]",
	Example: `nifikit reconcile --spec access.yaml --dry-run
nifikit reconcile --spec access.yaml
nifikit reconcile --spec access.yaml --home /opt/nifi`,
	SuggestFor: []string{"apply", "plan", "diff", "sync"},
	Define:     define,
}

type command struct {
	env   cli.Env
	where *storecli.Flags
	spec  *storecli.SpecFlags
	opts  authorizer.Options

	snapshotFile                  string
	replaceDamaged, dryRun, check bool
	asJSON                        *bool
}

func define(env cli.Env, flags *cli.Flags) cli.Work {
	c := &command{env: env, where: storecli.Define(env, flags), spec: storecli.DefineSpec(flags), asJSON: flags.JSON()}
	flags.StringVar(&c.snapshotFile, "snapshot", "", "first restore this `file`, if NiFi's files are wiped")
	flags.BoolVar(&c.replaceDamaged, "replace-damaged", false, "with --snapshot, also restore over a file that cannot be parsed, which is kept")
	flags.BoolVar(&c.dryRun, "dry-run", false, "print the plan, and change nothing")
	flags.BoolVar(&c.check, "check", false, "change nothing, and exit 4 if the store differs from the spec")
	flags.BoolVar(&c.opts.Strict, "strict", false, "with --check, count access that the spec does not name as well")
	flags.BoolVar(&c.opts.AllowLockOut, "allow-lock-out", false, "apply a plan that the lock-out guard refuses")
	flags.Repeated(&c.opts.AllowProxyLoss, "allow-proxy-loss", "let this `identity` lose /proxy, and keep the rest of the lock-out guard")
	return c.run
}

func (c *command) checkFlags() error {
	switch err := c.spec.Require(); {
	case err != nil:
		return err
	case c.replaceDamaged && c.snapshotFile == "":
		return cli.Usagef("--replace-damaged needs --snapshot")
	case c.opts.Strict && !c.check:
		return cli.Usagef("--strict only reports, so it needs --check")
	}
	return nil
}

func (c *command) run(ctx context.Context) error {
	if err := c.checkFlags(); err != nil {
		return err
	}
	store, release, err := c.where.Open(ctx)
	if err != nil {
		return err
	}
	defer release()
	spec, source, err := c.spec.Load()
	if err != nil {
		return err
	}
	c.opts.Source = source

	result, err := c.planOrApply(ctx, store, spec)
	if c.check && err == nil && !result.InSync() {
		drift := errors.New("the store differs from the spec")
		return cli.Exit(cli.ExitDrift, errors.Join(drift, storecli.PrintResult(c.env, *c.asJSON, result)))
	}
	if errors.Is(err, authorizer.ErrLockOut) {
		err = fmt.Errorf("%w (--allow-proxy-loss lets one identity lose /proxy, and --allow-lock-out overrides the whole guard)", err)
	}
	return storecli.Finish(c.env, *c.asJSON, result, err)
}

func (c *command) planOrApply(ctx context.Context, store *authorizer.Store, spec authorizer.Spec) (authorizer.Result, error) {
	readOnly, opts := c.dryRun || c.check, c.opts
	if !readOnly {
		c.where.Announce()
	}
	// Drift is drift, whether or not the guard would let it be mended.
	opts.AllowLockOut = opts.AllowLockOut || c.check
	restore := authorizer.RestoreOptions{ReplaceDamaged: c.replaceDamaged, DryRun: readOnly, AllowLockOut: opts.AllowLockOut}
	result, err := restoreIfWiped(ctx, c.env, store, c.snapshotFile, restore)
	switch {
	case err != nil:
	case readOnly && len(result.Changes) > 0:
		c.env.Progressf("the snapshot would be restored first; the spec can be planned only after that")
	case readOnly:
		result.Plan, err = authorizer.NewPlan(ctx, store, spec, opts)
	default:
		var applied authorizer.Result
		applied, err = authorizer.Reconcile(ctx, store, spec, opts)
		result = storecli.Join(result, applied)
	}
	return result, err
}

// restoreIfWiped is safe at every start: it leaves intact files alone, and
// needs no snapshot before the first one is taken.
func restoreIfWiped(ctx context.Context, env cli.Env, store *authorizer.Store, path string, opts authorizer.RestoreOptions) (authorizer.Result, error) {
	if path == "" {
		return authorizer.Result{}, nil
	}
	snapshot, err := authorizer.LoadSnapshot(path)
	if errors.Is(err, fs.ErrNotExist) {
		env.Progressf("there is no snapshot at %s yet", path)
		return authorizer.Result{}, nil
	}
	if err != nil {
		return authorizer.Result{}, err
	}
	result, err := authorizer.Restore(ctx, store, snapshot, opts)
	if errors.Is(err, authorizer.ErrNotWiped) {
		env.Progressf("the store is not wiped, so the snapshot is not restored")
		return authorizer.Result{}, nil
	}
	if unparsable := errors.Is(err, authorizer.ErrDamaged) && errors.Is(err, nifi.ErrInvalid); unparsable && !opts.ReplaceDamaged {
		err = fmt.Errorf("%w (--replace-damaged restores the snapshot over it, and keeps it)", err)
	}
	return result, err
}
