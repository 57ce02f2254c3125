// Package recover repairs the users and policies of a stopped NiFi node without
// a spec: from a snapshot, from one of NiFi's own backups, or by making the
// holder of a certificate an administrator.
package recover

import (
	"context"
	"errors"
	"fmt"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/examples/internal/cli"
	"github.com/nifikit/nifikit/examples/internal/storecli"
)

// Command is "nifikit recover".
var Command = cli.Command{
	Name:     "recover",
	Summary:  "Repair a stopped node that has lost its users and policies",
	Synopsis: "--home DIR [--snapshot FILE | --from-backup NAME] [--admin-cert FILE] [flags]",
	Example: `# List the backups that NiFi has kept.
nifikit recover --home /opt/nifi
nifikit recover --home /opt/nifi --snapshot /backup/access.json`,
	SuggestFor: []string{"restore", "repair"},
	Define:     define,
}

type command struct {
	env           cli.Env
	home          string
	from          sources
	force, asJSON *bool
}

// sources say what to recover from. Any may be empty.
type sources struct {
	snapshotFile, backup, adminCert string
	nodeCerts                       *[]string
}

func define(env cli.Env, flags *cli.Flags) cli.Work {
	c := &command{env: env, asJSON: flags.JSON()}
	flags.StringVar(&c.home, "home", "", "the `folder` in which NiFi is installed")
	flags.StringVar(&c.from.snapshotFile, "snapshot", "", "restore this `file`, which export saved")
	flags.StringVar(&c.from.backup, "from-backup", "", "restore NiFi's own backup of this `name`")
	flags.StringVar(&c.from.adminCert, "admin-cert", "", "give the role admin to the subject of this certificate `file`")
	c.from.nodeCerts = flags.List("node-cert", "give the role node to the subjects of these certificate `files`")
	c.force = flags.Bool("force", false, "restore into files that are not wiped, which may revive revoked access")
	return c.run
}

func (c *command) run(ctx context.Context) error {
	from := c.from
	switch {
	case c.home == "":
		return cli.Usagef("--home is required")
	case from.snapshotFile != "" && from.backup != "":
		return cli.Usagef("give either --snapshot or --from-backup")
	}

	store, err := authorizer.OpenHome(c.home)
	if err != nil {
		return err
	}
	// Both sources are read before either is applied.
	snapshot, snapshotErr := from.snapshot(ctx, store)
	spec, specErr := from.spec(ctx, store)
	switch err := errors.Join(snapshotErr, specErr); {
	case err != nil:
		return err
	case snapshot == nil && len(spec.Users) == 0:
		return listBackups(ctx, c.env, store, *c.asJSON)
	}

	var result authorizer.Result
	if snapshot != nil {
		opts := authorizer.RestoreOptions{Force: *c.force, ReplaceDamaged: true, AllowLockOut: from.adminCert != ""}
		result, err = authorizer.Restore(ctx, store, snapshot, opts)
	}
	if err == nil && len(spec.Users) > 0 {
		var granted authorizer.Result
		granted, err = authorizer.Reconcile(ctx, store, spec, authorizer.Options{})
		result = storecli.Join(result, granted)
	}
	return storecli.Finish(c.env, storecli.TextOrJSON(*c.asJSON), result, withAdvice(err))
}

func (s sources) snapshot(ctx context.Context, store *authorizer.Store) (*authorizer.Snapshot, error) {
	switch {
	case s.snapshotFile != "":
		return authorizer.LoadSnapshot(s.snapshotFile)
	case s.backup != "":
		return findBackup(ctx, store, s.backup)
	}
	return nil, nil
}

// spec gives each certificate's subject its role. One subject may have both.
func (s sources) spec(ctx context.Context, store *authorizer.Store) (authorizer.Spec, error) {
	var spec authorizer.Spec
	roles := map[string][]authorizer.Role{}
	for role, files := range map[authorizer.Role][]string{authorizer.RoleAdmin: {s.adminCert}, authorizer.RoleNode: *s.nodeCerts} {
		for _, file := range files {
			if file == "" {
				continue
			}
			identity, err := storecli.IdentityOf(ctx, store, file)
			if err != nil {
				return spec, err
			}
			roles[identity] = append(roles[identity], role)
		}
	}
	for identity := range roles {
		spec.Users = append(spec.Users, authorizer.User{Identity: identity, Roles: roles[identity]})
	}
	return spec, nil
}

// withAdvice names the flag that gets past a refusal.
func withAdvice(err error) error {
	switch {
	case errors.Is(err, authorizer.ErrNotWiped):
		return fmt.Errorf("%w: --force merges it all the same", err)
	case errors.Is(err, authorizer.ErrLockOut):
		return fmt.Errorf("%w, with --admin-cert", err)
	case errors.Is(err, authorizer.ErrInvalidSpec):
		return fmt.Errorf("%w, in a spec for the command reconcile", err)
	}
	return err
}
