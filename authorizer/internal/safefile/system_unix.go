//go:build unix

package safefile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"
)

type pendingFile = renameio.PendingFile

func newPendingFile(path string) (*pendingFile, error) {
	return renameio.NewPendingFile(path, renameio.WithTempDir(filepath.Dir(path)))
}

// setOwner gives file the owner and group of model.
func setOwner(file *os.File, model fs.FileInfo) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	has, _ := info.Sys().(*syscall.Stat_t)
	want, _ := model.Sys().(*syscall.Stat_t)
	if has == nil || want == nil {
		return nil
	}
	if has.Uid == want.Uid && has.Gid == want.Gid {
		return nil
	}
	if err := file.Chown(int(want.Uid), int(want.Gid)); err != nil {
		return fmt.Errorf("keep its owner %d:%d: %w: run as that user, or as root", want.Uid, want.Gid, err)
	}
	return nil
}

func syncDir(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	err = dir.Sync()
	if errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		err = nil // some network file systems cannot, and need not
	}
	return errors.Join(err, dir.Close())
}

// release removes the lock file first, so that it is never another writer's.
func release(lock *flock.Flock) {
	_ = os.Remove(lock.Path())
	_ = lock.Unlock()
}
