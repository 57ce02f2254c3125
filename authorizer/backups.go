package authorizer

import (
	"context"
	"errors"
	"fmt"

	"github.com/nifikit/nifikit/authorizer/internal/filestore"
	"github.com/nifikit/nifikit/authorizer/internal/home"
)

// A Backup is a pair of files that NiFi set aside when this node took over a
// cluster's tenants and policies. The newest may itself be wiped, and any may
// hold access that has since been revoked.
type Backup struct {
	// Name is the time stamp in the files' names.
	Name string `json:"name"`
	// Snapshot holds their content, for [Restore]. It is nil if they cannot be read.
	Snapshot *Snapshot `json:"-"`
	// Problem says why there is no Snapshot.
	Problem string `json:"problem,omitempty"`
}

// Backups returns NiFi's own backups of a store's files, newest first. A live
// store has none that can be reached, which is an error.
func Backups(ctx context.Context, store *Store) ([]Backup, error) {
	if store == nil || store.files == nil {
		return nil, errors.New("list backups: REST does not show them: open a node's home or files instead")
	}
	found, err := home.Backups(store.files.UsersPath, store.files.PoliciesPath)
	if err != nil {
		return nil, fmt.Errorf("list backups: %w", err)
	}
	backups := make([]Backup, len(found))
	for i, pair := range found {
		if err := ctx.Err(); err != nil {
			return nil, fmt.Errorf("list backups: %w", err)
		}
		backups[i].Name = pair.Name
		if backups[i].Snapshot, err = snapshotOfBackup(pair); err != nil {
			backups[i].Problem = err.Error()
		}
	}
	return backups, nil
}

func snapshotOfBackup(pair home.Backup) (*Snapshot, error) {
	stored, err := filestore.ReadRecord(pair.UsersFile, pair.AuthorizationsFile)
	if err != nil {
		return nil, err
	}
	snapshot := newSnapshot(stored, "NiFi's backup "+pair.Name, pair.Time)
	if pair.UsersFile == "" {
		snapshot.stored.Gaps = append(snapshot.stored.Gaps, "NiFi kept no users file")
	}
	if pair.AuthorizationsFile == "" {
		snapshot.stored.Gaps = append(snapshot.stored.Gaps, "NiFi kept no authorizations file")
	}
	if err := snapshot.stored.check(); err != nil {
		return nil, err
	}
	return snapshot, nil
}
