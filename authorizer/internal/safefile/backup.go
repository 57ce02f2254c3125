package safefile

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// DefaultBackups is how many earlier contents of a file are worth keeping.
const DefaultBackups = 5

// backupLayout follows a file's name. It sorts by time, and looks nothing like
// the names of NiFi's own backups.
const backupLayout = ".nifikit-20060102T150405.000000000Z.bak"

// DamagedSuffix ends the name of a damaged file that was replaced. Such files are never pruned.
const DamagedSuffix = ".damaged"

var (
	backupSuffix  = regexp.MustCompile(`^\.nifikit-\d{8}T\d{6}\.\d{9}Z\.bak$`)
	pendingSuffix = regexp.MustCompile(`^\d{15,19}$`)
)

// backUp keeps the old content under a second name, or else as a copy.
func (f FS) backUp(s *step, now time.Time) error {
	if s.Backups <= 0 || s.repeat || !s.File.Exists {
		return nil
	}
	path := s.target + now.UTC().Format(backupLayout)
	if s.Damaged {
		path = strings.TrimSuffix(path, ".bak") + DamagedSuffix
	}
	if f.do(OpLink, path, func() error { return os.Link(s.target, path) }) != nil {
		pending, err := f.stage(path, s, bytes.NewReader(s.File.Data))
		if err != nil {
			return err
		}
		if err := f.do(OpRename, path, pending.CloseAtomicallyReplace); err != nil {
			_ = pending.Cleanup()
			return err
		}
	}
	s.backup = path
	return nil
}

// prune removes the oldest backups, but never the step's own: the clock may
// have been set back.
func (f FS) prune(s *step) {
	if s.backup == "" {
		return
	}
	older := slices.DeleteFunc(withSuffix(s.target, backupSuffix), func(path string) bool { return path == s.backup })
	for _, path := range older[:max(0, len(older)-(s.Backups-1))] {
		f.remove(path)
	}
}

// sweep removes the hidden files that a writer left when it was killed.
func (f FS) sweep(target string) {
	for _, path := range withSuffix(pendingPrefix(target), pendingSuffix) {
		f.remove(path)
	}
}

// pendingPrefix is the name of a pending file, less its random digits.
func pendingPrefix(path string) string {
	return filepath.Join(filepath.Dir(path), "."+filepath.Base(path))
}

// withSuffix returns the paths that are prefix plus a match of suffix, sorted.
func withSuffix(prefix string, suffix *regexp.Regexp) (paths []string) {
	entries, _ := os.ReadDir(filepath.Dir(prefix))
	for _, entry := range entries {
		if rest, ok := strings.CutPrefix(entry.Name(), filepath.Base(prefix)); ok && suffix.MatchString(rest) {
			paths = append(paths, prefix+rest)
		}
	}
	return paths
}

// remove tidies up. A failure harms no file, and the next write tries again.
func (f FS) remove(path string) {
	_ = f.do(OpRemove, path, func() error { return os.Remove(path) })
}
