// Reconcile merges a spec of users, groups and grants into NiFi's files or
// into a live cluster, and prints what changed.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/examples/internal/cli"
	"github.com/nifikit/nifikit/examples/internal/storecli"
	"github.com/nifikit/nifikit/nifi"
)

func main() { cli.Main("reconcile", run) }

func run(ctx context.Context, env cli.Env) error {
	var opts authorizer.Options
	flags := env.NewFlags(storecli.Synopsis + " -spec FILE [flags]")
	where := storecli.Define(flags)
	specFile := flags.String("spec", "", "the spec `file`, in YAML or JSON")
	specEncoding := flags.String("spec-encoding", "", "the `encoding` of a spec that is not in UTF-8, such as windows-1252")
	snapshotFile := flags.String("snapshot", "", "first restore this `file`, if NiFi's files are wiped")
	replaceDamaged := flags.Bool("replace-damaged", false, "with -snapshot, also restore over a file that cannot be parsed, which is kept")
	dryRun := flags.Bool("dry-run", false, "print the plan, and change nothing")
	check := flags.Bool("check", false, "change nothing, and exit 4 if the store differs from the spec")
	flags.BoolVar(&opts.Strict, "strict", false, "with -check, count access that the spec does not name as well")
	flags.BoolVar(&opts.AllowLockOut, "allow-lock-out", false, "apply a plan that the lock-out guard refuses")
	flags.Repeated(&opts.AllowProxyLoss, "allow-proxy-loss", "let this `identity` lose /proxy, and keep the rest of the lock-out guard")
	asJSON := flags.JSON()
	switch err := flags.Parse(); {
	case err != nil:
		return err
	case *specFile == "":
		return cli.Usagef("-spec is required")
	case *replaceDamaged && *snapshotFile == "":
		return cli.Usagef("-replace-damaged needs -snapshot")
	case opts.Strict && !*check:
		return cli.Usagef("-strict only reports, so it needs -check")
	}

	store, release, err := where.Open(ctx)
	if err != nil {
		return err
	}
	defer release()
	spec, err := readSpec(*specFile, *specEncoding)
	if err != nil {
		return err
	}

	readOnly := *dryRun || *check
	// Drift is drift, whether or not the guard would let it be mended.
	opts.AllowLockOut = opts.AllowLockOut || *check
	restore := authorizer.RestoreOptions{ReplaceDamaged: *replaceDamaged, DryRun: readOnly, AllowLockOut: opts.AllowLockOut}
	result, err := restoreIfWiped(ctx, env, store, *snapshotFile, restore)
	switch {
	case err != nil:
	case readOnly && len(result.Changes) > 0:
		env.Progressf("the snapshot would be restored first; the spec can be planned only after that")
	case readOnly:
		result.Plan, err = authorizer.NewPlan(ctx, store, spec, opts)
	default:
		var applied authorizer.Result
		applied, err = authorizer.Reconcile(ctx, store, spec, opts)
		result = storecli.Join(result, applied)
	}

	if *check && err == nil && !result.InSync() {
		drift := errors.New("the store differs from the spec")
		return cli.Exit(cli.ExitDrift, errors.Join(drift, storecli.Print(env, *asJSON, result, result.String())))
	}
	if errors.Is(err, authorizer.ErrLockOut) {
		err = fmt.Errorf("%w (-allow-proxy-loss lets one identity lose /proxy, and -allow-lock-out overrides the whole guard)", err)
	}
	return storecli.Finish(env, *asJSON, result, err)
}

// readLimit is just past what ParseSpec accepts, so that an endless file is refused too.
const readLimit = 64<<20 + 1

func readSpec(path, encoding string) (authorizer.Spec, error) {
	file, err := os.Open(path)
	if err != nil {
		return authorizer.Spec{}, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, readLimit))
	if err != nil {
		return authorizer.Spec{}, err
	}
	spec, err := authorizer.ParseSpecEncoded(data, encoding)
	if err != nil {
		return authorizer.Spec{}, fmt.Errorf("%s: %w", path, err)
	}
	return spec, nil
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
		err = fmt.Errorf("%w (-replace-damaged restores the snapshot over it, and keeps it)", err)
	}
	return result, err
}
