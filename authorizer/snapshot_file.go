package authorizer

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"

	"github.com/nifikit/nifikit/authorizer/internal/access"
	"github.com/nifikit/nifikit/authorizer/internal/safefile"
)

// LoadSnapshot reads the file that [Snapshot.Save] wrote. If there is none,
// the error wraps [fs.ErrNotExist].
func LoadSnapshot(path string) (*Snapshot, error) {
	file, err := safefile.FS{}.Read(path, maxSnapshotSize)
	if err != nil {
		return nil, err
	}
	return snapshotIn(file)
}

func snapshotIn(file *safefile.File) (*Snapshot, error) {
	if !file.Exists {
		return nil, &fs.PathError{Op: "load snapshot", Path: file.Path, Err: fs.ErrNotExist}
	}
	snapshot, err := ParseSnapshot(file.Data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Path, err)
	}
	return snapshot, nil
}

// Save writes the snapshot to a file, atomically. It replaces only an empty
// file or a snapshot, and only as [Snapshot.CheckReplaces] allows. If the old
// one holds access that this one lacks, it is kept beside it as a backup, up
// to five of them.
func (s *Snapshot) Save(ctx context.Context, path string) error {
	data, err := json.MarshalIndent(s, "", " ")
	if err = cmp.Or(err, s.stored.checkHeader()); err != nil {
		return fmt.Errorf("save a snapshot: %w", err)
	}
	var disk safefile.FS
	unlock, err := disk.Lock(ctx, path)
	if err != nil {
		return err
	}
	defer unlock()
	file, err := disk.Read(path, maxSnapshotSize)
	if err != nil {
		return err
	}
	change := safefile.Change{File: file, Content: bytes.NewReader(append(data, '\n'))}
	if len(file.Data) > 0 {
		old, err := snapshotIn(file)
		if err != nil {
			return fmt.Errorf("not replacing a file that is not a snapshot: move it away, or choose another path: %w", err)
		}
		if err := s.CheckReplaces(old); err != nil {
			return fmt.Errorf("not replacing %s: %w", path, err)
		}
		if old.restoration().WouldChange(&access.State{Stored: s.stored.Record}) {
			change.Backups = safefile.DefaultBackups
		}
	}
	_, err = disk.Replace(change)
	return err
}

// CheckReplaces returns [ErrWiped] if s shows a wiped store and old holds
// what was lost. Call it before overwriting a snapshot that is kept anywhere
// but in a file. A nil old passes.
func (s *Snapshot) CheckReplaces(old *Snapshot) error {
	if old == nil {
		return nil
	}
	now := &access.State{Stored: s.stored.Record}
	if access.WipedFiles(now, old.stored.Model(), access.AnySeed).Any() && old.restoration().WouldChange(now) {
		return fmt.Errorf("%w: it has %d users, %d groups and %d policies, where the old snapshot has %s: restore that, or move it away if the loss is meant",
			ErrWiped, len(now.Stored.Users), len(now.Stored.Groups), len(now.Stored.Policies), old.Info())
	}
	return nil
}
