package recover

import (
	"context"
	"fmt"
	"strings"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/examples/internal/cli"
	"github.com/nifikit/nifikit/examples/internal/storecli"
	"github.com/nifikit/nifikit/internal/text"
)

// An offer is a backup, and what restoring all of it would bring back.
type offer struct {
	authorizer.Backup
	Changes []authorizer.Change `json:"changes"`
}

func listBackups(ctx context.Context, env cli.Env, store *authorizer.Store, asJSON bool) error {
	backups, err := authorizer.Backups(ctx, store)
	if err != nil {
		return err
	}
	offers := make([]offer, len(backups))
	var lines strings.Builder
	for i, backup := range backups {
		offers[i] = offer{backup, []authorizer.Change{}}
		if backup.Snapshot != nil {
			preview := authorizer.RestoreOptions{DryRun: true, Force: true, ReplaceDamaged: true, AllowLockOut: true}
			result, err := authorizer.Restore(ctx, store, backup.Snapshot, preview)
			if err != nil {
				return err
			}
			offers[i].Changes = result.Changes
		}
		lines.WriteString(text.Printable(offers[i].String()) + "\n")
	}
	if len(offers) == 0 {
		lines.WriteString("NiFi has kept no backups on this node: try the others, or use --snapshot or --admin-cert\n")
	}
	return storecli.Print(env, asJSON, map[string][]offer{"backups": offers}, lines.String())
}

func (o offer) String() string {
	if o.Snapshot == nil {
		return o.Name + ": unusable: " + o.Problem
	}
	if len(o.Changes) == 0 {
		return o.Name + ": brings back nothing"
	}
	count := map[authorizer.ChangeKind]int{}
	for _, change := range o.Changes {
		count[change.Kind]++
	}
	line := fmt.Sprintf("%s: restores users: %d, groups: %d, memberships: %d, grants: %d", o.Name,
		count[authorizer.ChangeCreateUser], count[authorizer.ChangeCreateGroup], count[authorizer.ChangeAddMember], count[authorizer.ChangeAddGrant])
	return strings.Join(append([]string{line}, o.Snapshot.Info().Gaps...), "; ")
}

// findBackup takes a backup's name, or the name of either of its files.
func findBackup(ctx context.Context, store *authorizer.Store, name string) (*authorizer.Snapshot, error) {
	backups, err := authorizer.Backups(ctx, store)
	if err != nil {
		return nil, err
	}
	for _, backup := range backups {
		switch {
		case name != backup.Name && !strings.HasSuffix(name, "."+backup.Name):
		case backup.Snapshot == nil:
			return nil, fmt.Errorf("backup %s is unusable: %s", backup.Name, backup.Problem)
		default:
			return backup.Snapshot, nil
		}
	}
	return nil, fmt.Errorf("there is no backup named %q: run with --home alone to list them", name)
}
