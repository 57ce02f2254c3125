// Package storecli holds what the example programs for access control share:
// the flags that choose a store, and how results and refusals are reported.
package storecli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/examples/internal/cli"
)

// Synopsis describes the store flags in a program's help.
const Synopsis = "(CONNECTION | --home DIR | --users FILE --authorizations FILE | --from-snapshot FILE)"

// Flags say where tenants and policies are kept.
type Flags struct {
	home, users, authorizations *string
	snapshot                    *string
	connection                  *cli.Connection
	flags                       *cli.Flags
	usesContexts                bool
}

// Define adds the store flags, the connection flags among them.
func Define(env cli.Env, flags *cli.Flags) *Flags {
	return &Flags{
		flags: flags, usesContexts: env.UsesContexts,
		home:           flags.String("home", "", "the `folder` in which NiFi is installed"),
		users:          flags.String("users", "", "the users.xml `file`, without a home"),
		authorizations: flags.String("authorizations", "", "the authorizations.xml `file`, without a home"),
		snapshot:       flags.String("from-snapshot", "", "read this snapshot `file` in place of a NiFi, and change nothing"),
		connection:     flags.Connection(),
	}
}

// Open returns the one store that the flags name, and a function to defer.
// If they name none, nifikit takes the NiFi of its variables or its context.
func (f *Flags) Open(ctx context.Context) (store *authorizer.Store, release func(), err error) {
	home, files, live := *f.home != "", *f.users != "" || *f.authorizations != "", f.connection.Given()
	snapshot := f.IsSnapshot()
	if f.usesContexts && !home && !files && !snapshot {
		if err := f.flags.RefuseEmpty("home", "users", "authorizations", "from-snapshot"); err != nil {
			return nil, nil, err
		}
		live = true
	}
	switch {
	case snapshot && (home || files || live):
		err = cli.Usagef("--from-snapshot takes the place of a NiFi, and does not go with --home, --users or a connection")
	case snapshot:
		store, err = openSnapshot(*f.snapshot)
	case home && !files && !live:
		store, err = authorizer.OpenHome(*f.home)
	case files && !home && !live:
		if store, err = authorizer.OpenFiles(*f.users, *f.authorizations); err != nil {
			err = cli.Usagef("--users and --authorizations: %w", err)
		}
	case live && !home && !files:
		f.connection.ShowProgress = true
		client, release, err := f.connection.Client(ctx)
		return authorizer.Live(client), release, err
	default:
		err = cli.Usagef("name exactly one store: --home, or --users with --authorizations, or --url, or --from-snapshot")
	}
	return store, func() {}, err
}

func openSnapshot(path string) (*authorizer.Store, error) {
	snapshot, err := authorizer.LoadSnapshot(path)
	if err != nil {
		return nil, err
	}
	return authorizer.OpenSnapshot(snapshot)
}

// IsSnapshot reports whether the store is a snapshot, which cannot be changed.
func (f *Flags) IsSnapshot() bool { return *f.snapshot != "" }

// Announce says which cluster is about to change, if the open store is one.
func (f *Flags) Announce() {
	if *f.home == "" && *f.users == "" && !f.IsSnapshot() {
		f.connection.Announce()
	}
}

// RequireFiles fails if --users or --authorizations names nothing. A store takes
// a missing file for an empty one, and so would hide a mistyped path.
func (f *Flags) RequireFiles() error {
	for _, path := range []string{*f.users, *f.authorizations} {
		if _, err := os.Stat(path); path != "" && err != nil {
			return err
		}
	}
	return nil
}

// Refusal gives the errors of safety checks their exit status.
func Refusal(err error) error {
	if errors.Is(err, authorizer.ErrReadOnly) {
		return cli.Exit(cli.ExitUsage, err)
	}
	for _, check := range []error{
		authorizer.ErrLockOut, authorizer.ErrRunning, authorizer.ErrWiped, authorizer.ErrNotWiped,
		authorizer.ErrTooManyRemovals, authorizer.ErrUnmetExpectation, authorizer.ErrNotApproved, authorizer.ErrIncomplete,
	} {
		if errors.Is(err, check) {
			return cli.Exit(cli.ExitUnsafe, err)
		}
	}
	return err
}

// Print writes a result to standard output, as JSON or as the text given.
func Print(env cli.Env, asJSON bool, result any, text string) error {
	if asJSON {
		return env.PrintJSON(result)
	}
	_, err := fmt.Fprint(env.Stdout, text)
	return err
}

// Finish prints a result, unless a failure left nothing to tell, and returns
// the error that ends the program.
func Finish(env cli.Env, format Format, result authorizer.Result, err error) error {
	if err == nil || len(result.Changes)+len(result.Unmet) > 0 || errors.Is(err, authorizer.ErrIncomplete) {
		err = errors.Join(err, PrintResult(env, format, result))
	}
	if err == nil && len(result.Blocked) > 0 {
		return cli.Exit(cli.ExitUnsafe, fmt.Errorf("some work is blocked: %s", result.Blocked[0]))
	}
	return Refusal(err)
}

// Join returns the outcome of two operations in a row.
func Join(first, second authorizer.Result) authorizer.Result {
	second.Changes = append(append([]authorizer.Change{}, first.Changes...), second.Changes...)
	second.Deferred = slices.Concat(first.Deferred, second.Deferred)
	second.Blocked = slices.Concat(first.Blocked, second.Blocked)
	repeated := func(n authorizer.Note) bool { return slices.Contains(second.Warnings, n) }
	second.Warnings = append(slices.DeleteFunc(slices.Clone(first.Warnings), repeated), second.Warnings...)
	second.Files = slices.Compact(slices.Sorted(slices.Values(slices.Concat(first.Files, second.Files))))
	return second
}
