// Package reconcile merges a spec of users, groups and grants into NiFi's files
// or into a live cluster, and prints what changed.
package reconcile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"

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
nifikit reconcile --spec access.yaml --home /opt/nifi
nifikit reconcile --spec teams --from-snapshot prod.json --dry-run --complete --format markdown
nifikit reconcile --spec teams --complete --approved "$DIGEST"`,
	SuggestFor: []string{"apply", "plan", "diff", "sync"},
	Define:     define,
}

type command struct {
	env   cli.Env
	flags *cli.Flags
	where *storecli.Flags
	spec  *storecli.SpecFlags
	opts  authorizer.Options

	snapshotFile                  string
	replaceDamaged, dryRun, check bool
	beforeStart                   bool
	formats                       *storecli.FormatFlags
	format                        storecli.Format
}

func define(env cli.Env, flags *cli.Flags) cli.Work {
	c := &command{env: env, where: storecli.Define(env, flags), spec: storecli.DefineSpec(flags), flags: flags}
	c.formats = storecli.DefineFormat(flags, "print as this `format`: text, json, or markdown for a pull request")
	flags.StringVar(&c.snapshotFile, "snapshot", "", "first restore this `file`, if NiFi's files are wiped")
	flags.BoolVar(&c.replaceDamaged, "replace-damaged", false, "with --snapshot, also restore over a file that cannot be parsed, which is kept")
	flags.BoolVar(&c.beforeStart, "before-start", false, "leave out owns and expect, which must not keep a node from starting")
	flags.BoolVar(&c.dryRun, "dry-run", false, "print the plan, and change nothing")
	flags.BoolVar(&c.check, "check", false, "change nothing, and exit 4 if the store differs from the spec")
	flags.BoolVar(&c.opts.Strict, "strict", false, "with --check, count access that the spec does not name as well")
	flags.BoolVar(&c.opts.AllowLockOut, "allow-lock-out", false, "apply a plan that the lock-out guard refuses")
	flags.Repeated(&c.opts.AllowProxyLoss, "allow-proxy-loss", "let this `identity` lose /proxy, and keep the rest of the lock-out guard")
	flags.IntVar(&c.opts.MaxRemovals, "max-removals", 0, "let owns remove up to this `number` of tenants, memberships and grants")
	flags.BoolVar(&c.opts.Effects, "effects", false, "list who gains and loses what, and the digest (default: with --dry-run, --check or --format markdown)")
	flags.StringVar(&c.opts.Approved, "approved", "", "exit 3 and change nothing unless a fresh plan has this `digest`")
	flags.BoolVar(&c.opts.Complete, "complete", false, "if work is deferred or blocked, change nothing and exit 3, or 4 with --check")
	return c.run
}

func (c *command) readOnly() bool { return c.dryRun || c.check }

func (c *command) checkFlags() (err error) {
	if c.format, err = c.formats.Choose(storecli.Markdown); err != nil {
		return err
	}
	// An unset variable in a CI step must not switch the check off.
	switch err := cmp.Or(c.spec.Require(), c.flags.RefuseEmpty("approved")); {
	case err != nil:
		return err
	case c.replaceDamaged && c.snapshotFile == "":
		return cli.Usagef("--replace-damaged needs --snapshot")
	case c.opts.Strict && !c.check:
		return cli.Usagef("--strict only reports, so it needs --check")
	case c.where.IsSnapshot() && !c.readOnly():
		return cli.Usagef("--from-snapshot cannot be changed, so it needs --dry-run or --check")
	case c.snapshotFile != "" && (c.opts.Approved != "" || c.where.IsSnapshot()):
		return cli.Usagef("--snapshot restores files before the plan is made, so it goes with neither --approved nor --from-snapshot")
	case c.flags.Given("max-removals") && c.opts.MaxRemovals < 1:
		return cli.Usagef("--max-removals must be at least 1")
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
	if c.beforeStart {
		spec = spec.BeforeStart()
	}

	result, err := c.planOrApply(ctx, store, spec)
	if drift := c.drift(result.Plan); drift != nil && err == nil {
		return cli.Exit(cli.ExitDrift, errors.Join(drift, storecli.PrintResult(c.env, c.format, result)))
	}
	if errors.Is(err, authorizer.ErrTooManyRemovals) {
		err = fmt.Errorf("%w (--max-removals allows more)", err)
	}
	if errors.Is(err, authorizer.ErrLockOut) {
		err = fmt.Errorf("%w (--allow-proxy-loss lets one identity lose /proxy, and --allow-lock-out overrides the whole guard)", err)
	}
	return storecli.Finish(c.env, c.format, result, err)
}

// drift returns what --check objects to.
func (c *command) drift(plan authorizer.Plan) error {
	switch {
	case !c.check:
	case !plan.InSync():
		return errors.New("the store differs from the spec")
	case c.opts.Complete && !plan.Complete():
		return fmt.Errorf("some work is deferred: %s", plan.Deferred[0])
	}
	return nil
}

// options returns the flags' options, with those that other flags imply.
func (c *command) options() authorizer.Options {
	opts := c.opts
	if !c.flags.Given("effects") {
		opts.Effects = c.readOnly() || c.format == storecli.Markdown
	}
	if c.check { // drift is drift, whether or not it could be mended
		opts.AllowLockOut, opts.MaxRemovals, opts.Complete = true, math.MaxInt, false
	}
	return opts
}

func (c *command) planOrApply(ctx context.Context, store *authorizer.Store, spec authorizer.Spec) (authorizer.Result, error) {
	readOnly, opts := c.readOnly(), c.options()
	if !readOnly {
		c.where.Announce()
	}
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
