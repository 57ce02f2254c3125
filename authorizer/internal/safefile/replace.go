package safefile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

// ErrChanged means that a file is no longer as it was read.
var ErrChanged = errors.New("the file changed after it was read")

// Change is new content for a file.
type Change struct {
	File    *File       // as it was read
	Content io.WriterTo // nil removes the file
	Backups int         // how many earlier contents to keep beside the file
	// Damaged keeps the earlier content for good, under a name that says so.
	Damaged bool
	// OwnerLike names a file whose owner a new file gets, instead of its folder's.
	OwnerLike string
}

// A step is a change on its way to the disk.
type step struct {
	Change
	target  string // File.Path without links
	repeat  bool   // an earlier step has the same target
	pending *pendingFile
	backup  string
}

// Replace makes the changes in order, each atomically and durably, and returns
// how many took effect. All content is on the disk before the first file is
// touched, so a full disk changes nothing. Neither does [ErrChanged]. A file
// may appear more than once.
//
// A new file belongs to the owner of its folder where that is permitted, and
// only the owner can read it. In a folder that is set up for sharing with a
// group, as volumes in Kubernetes are, the group can read and write it too.
func (f FS) Replace(changes ...Change) (done int, err error) {
	steps, err := plan(changes)
	if err != nil {
		return 0, err
	}
	defer func() {
		for _, s := range steps[done:] {
			f.abandon(s)
		}
	}()
	now := time.Now()
	for _, phase := range []func(*step) error{
		f.stageContent, func(s *step) error { return f.backUp(s, now) }, f.checkUnchanged,
	} {
		for _, s := range steps {
			if err := phase(s); err != nil {
				return 0, fmt.Errorf("write %s: %w", s.File.Path, err)
			}
		}
	}
	for _, s := range steps {
		if err := f.commit(s); err != nil {
			return done, fmt.Errorf("replace %s: %w", s.File.Path, explainRename(err))
		}
		done++
		// Without this, a power cut could keep a later change and lose this one.
		dir := filepath.Dir(s.target)
		if err := f.do(OpSyncDir, dir, func() error { return syncDir(dir) }); err != nil {
			return done, fmt.Errorf("%s was replaced, but may not survive a power cut: %w", s.File.Path, err)
		}
		f.prune(s)
	}
	return done, nil
}

func plan(changes []Change) ([]*step, error) {
	var steps []*step
	for _, change := range changes {
		target, err := Resolve(change.File.Path)
		if err != nil {
			return nil, err
		}
		repeat := slices.ContainsFunc(steps, func(s *step) bool { return s.target == target })
		steps = append(steps, &step{Change: change, target: target, repeat: repeat})
	}
	return steps, nil
}

func explainRename(err error) error {
	if errors.Is(err, syscall.EBUSY) {
		return fmt.Errorf("%w: a file that is mounted by itself cannot be replaced safely; mount its folder instead", err)
	}
	return err
}

func (f FS) stageContent(s *step) (err error) {
	if s.Content != nil {
		s.pending, err = f.stage(s.target, s, s.Content)
	}
	return err
}

func (f FS) commit(s *step) error {
	if s.Content == nil {
		return f.do(OpRemove, s.target, func() error { return os.Remove(s.target) })
	}
	return f.do(OpRename, s.target, s.pending.CloseAtomicallyReplace)
}

// stage writes content to a hidden file that can then take the place of path.
// It gets the owner and mode of the step's file.
func (f FS) stage(path string, s *step, content io.WriterTo) (pending *pendingFile, err error) {
	owner, mode, err := attributesFor(s.target)
	if err != nil {
		return nil, err
	}
	isNew := owner.IsDir()
	if like, err := os.Stat(s.OwnerLike); isNew && err == nil {
		owner = like
	}
	err = f.do(OpCreate, path, func() (err error) {
		pending, err = newPendingFile(path)
		return err
	})
	if err != nil {
		return nil, err
	}
	err = f.do(OpChown, path, func() error {
		// A file that exists must keep its owner, or NiFi might be unable to open it.
		if err := setOwner(pending.File, owner); !isNew {
			return err
		}
		return nil
	})
	if err == nil {
		err = f.do(OpChmod, path, func() error { return setMode(pending.File, mode) })
	}
	if err == nil {
		err = f.fill(pending.File, path, content)
	}
	if err != nil {
		_ = pending.Cleanup()
		return nil, err
	}
	return pending, nil
}

// attributesFor returns whose owner, and which mode, new content at path gets.
func attributesFor(path string) (owner fs.FileInfo, mode fs.FileMode, err error) {
	info, err := os.Stat(path)
	switch {
	case err == nil && info.Mode().IsRegular():
		return info, info.Mode().Perm(), nil
	case err == nil:
		return nil, 0, errors.New("it is not a regular file")
	case !errors.Is(err, fs.ErrNotExist):
		return nil, 0, err
	}
	if info, err = os.Stat(filepath.Dir(path)); err != nil {
		return nil, 0, err
	}
	const shared = fs.ModeSetgid | 0o020
	if info.Mode()&shared == shared {
		return info, 0o660, nil
	}
	return info, 0o600, nil
}

// setMode asks for no change that is not needed: some mounts refuse them all.
func setMode(file *os.File, mode fs.FileMode) error {
	if info, err := file.Stat(); err != nil || info.Mode().Perm() == mode {
		return err
	}
	return file.Chmod(mode)
}

func (f FS) fill(file *os.File, path string, content io.WriterTo) error {
	out := bufio.NewWriterSize(writerFunc(func(p []byte) (int, error) {
		if err := f.do(OpWrite, path, func() error { return nil }); err != nil {
			n, _ := file.Write(p[:len(p)/2])
			return n, err
		}
		return file.Write(p)
	}), 64<<10)
	if _, err := content.WriteTo(out); err != nil {
		return err
	}
	if err := out.Flush(); err != nil {
		return err
	}
	return f.do(OpSync, path, file.Sync)
}

type writerFunc func([]byte) (int, error)

func (w writerFunc) Write(p []byte) (int, error) { return w(p) }

// checkUnchanged compares content, since times and sizes miss quick edits.
func (f FS) checkUnchanged(s *step) error {
	if s.repeat {
		return nil
	}
	rest := s.File.Data
	exists, err := f.open(s.target, func(r *os.File) error {
		_, err := io.Copy(writerFunc(func(p []byte) (int, error) {
			var same bool
			if rest, same = bytes.CutPrefix(rest, p); !same {
				return 0, ErrChanged
			}
			return len(p), nil
		}), r)
		return err
	})
	differs := exists != s.File.Exists || len(rest) > 0
	changed := err == nil && differs
	if errors.Is(err, ErrChanged) || changed {
		return fmt.Errorf("%w: nothing was written; stop the other writer and try again", ErrChanged)
	}
	return err
}

// abandon removes what was prepared for a step that did not take effect.
func (f FS) abandon(s *step) {
	if s.pending != nil {
		_ = f.do(OpRemove, s.pending.Name(), s.pending.Cleanup)
		_ = s.pending.Close()
	}
	if s.backup != "" {
		f.remove(s.backup)
	}
}
