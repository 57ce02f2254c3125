package safefile

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"
)

const lockPoll = 20 * time.Millisecond

// Lock waits until no other writer holds any of the files, which need not
// exist. The locks end with unlock, or with the process. While they last, each
// file has a hidden lock file beside it. Lock clears away what a writer that
// was killed has left.
func (f FS) Lock(ctx context.Context, paths ...string) (unlock func(), err error) {
	targets := make([]string, len(paths))
	for i, path := range paths {
		if targets[i], err = Resolve(path); err != nil {
			return nil, err
		}
	}
	slices.Sort(targets) // one order for all writers, so that none deadlocks

	var held []*flock.Flock
	unlock = func() {
		for _, lock := range held {
			release(lock)
		}
		held = nil
	}
	for _, target := range slices.Compact(targets) {
		err := f.do(OpLock, target, func() error {
			lock, err := acquire(ctx, target)
			if err == nil {
				held = append(held, lock)
			}
			return err
		})
		if err != nil {
			unlock()
			return nil, err
		}
		f.sweep(target)
	}
	return unlock, nil
}

func acquire(ctx context.Context, target string) (*flock.Flock, error) {
	path := filepath.Join(filepath.Dir(target), "."+filepath.Base(target)+".nifikit-lock")
	for {
		// Others may read it, so that one left by a crash locks no user out.
		lock := flock.New(path, flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o644))
		_, err := lock.TryLockContext(ctx, lockPoll)
		if os.IsPermission(err) {
			lock = flock.New(path, flock.SetPermissions(0o644))
			_, err = lock.TryLockContext(ctx, lockPoll)
		}
		switch {
		case err != nil && ctx.Err() != nil:
			return nil, fmt.Errorf("wait for another writer to finish with %s: %w", target, err)
		case err != nil:
			return nil, fmt.Errorf("lock %s, whose folder must be writable: %w", target, err)
		case isCurrent(lock):
			return lock, nil
		}
		_ = lock.Unlock()
	}
}

// isCurrent reports whether the locked file is still the one at its path. The
// writer before may have removed it after it was opened.
func isCurrent(lock *flock.Flock) bool {
	locked, err := lock.Stat()
	if err != nil {
		return false
	}
	current, err := os.Stat(lock.Path())
	return err == nil && os.SameFile(locked, current)
}
