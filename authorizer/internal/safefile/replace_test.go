package safefile

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/nifikit/nifikit/nifi"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// folder makes a folder with the given files, and goes there.
func folder(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, content := range files {
		must(t, os.WriteFile(name, []byte(content), 0o600))
	}
}

// contents returns the files whose names match pattern.
func contents(t *testing.T, pattern string) map[string]string {
	t.Helper()
	names, err := filepath.Glob(pattern)
	must(t, err)
	files := map[string]string{}
	for _, name := range names {
		data, err := os.ReadFile(name)
		must(t, err)
		files[name] = string(data)
	}
	return files
}

func assertContents(t *testing.T, pattern string, want map[string]string) {
	t.Helper()
	if diff := cmp.Diff(want, contents(t, pattern)); diff != "" {
		t.Errorf("files (-want +got):\n%s", diff)
	}
}

func change(t *testing.T, path, content string, backups int) Change {
	t.Helper()
	file, err := FS{}.Read(path, 1<<20)
	must(t, err)
	return Change{File: file, Content: strings.NewReader(content), Backups: backups}
}

func replace(t *testing.T, changes ...Change) {
	t.Helper()
	if done, err := (FS{}).Replace(changes...); err != nil || done != len(changes) {
		t.Fatalf("Replace() = %d, %v", done, err)
	}
}

func TestRead(t *testing.T) {
	folder(t, map[string]string{"empty": "", "four": "1234"})
	for name, want := range map[string]File{"missing": {}, "empty": {Exists: true}, "four": {Data: []byte("1234"), Exists: true}} {
		if got, err := (FS{}).Read(name, 4); err != nil || got.Exists != want.Exists || string(got.Data) != string(want.Data) {
			t.Errorf("Read(%s) = %+v, %v", name, got, err)
		}
	}
	if _, err := (FS{}).Read("four", 3); !errors.Is(err, nifi.ErrTooLarge) {
		t.Errorf("past the limit: error = %v, want ErrTooLarge", err)
	}
	if _, err := (FS{}).Read(".", 1<<20); err == nil {
		t.Error("a folder was read as a file")
	}
}

func TestReplaceNoticesAChange(t *testing.T) {
	for name, interfere := range map[string]func() error{
		"edited":    func() error { return os.WriteFile("b", []byte("odd"), 0o600) },
		"longer":    func() error { return os.WriteFile("b", []byte("older"), 0o600) },
		"shorter":   func() error { return os.Truncate("b", 1) },
		"deleted":   func() error { return os.Remove("b") },
		"now there": func() error { return os.WriteFile("c", nil, 0o600) },
	} {
		t.Run(name, func(t *testing.T) {
			folder(t, map[string]string{"a": "old", "b": "old"})
			changes := []Change{change(t, "a", "new", 1), change(t, "b", "new", 0), change(t, "c", "new", 1)}
			must(t, interfere())
			before := contents(t, "*")
			if done, err := (FS{}).Replace(changes...); done != 0 || !errors.Is(err, ErrChanged) {
				t.Errorf("Replace() = %d, %v; want ErrChanged", done, err)
			}
			assertContents(t, "*", before)
		})
	}
}

func TestReplaceRemoves(t *testing.T) {
	folder(t, map[string]string{"a": "old", "b": "old"})
	a, b := change(t, "a", "new", 0), change(t, "b", "", 0)
	replace(t, Change{File: a.File}, Change{File: b.File}, a)
	assertContents(t, "*", map[string]string{"a": "new"})
}

func TestBackupsAreBounded(t *testing.T) {
	others := map[string]string{"a.2026-12-25-03-24-59": "NiFi's", "a.bak": "mine"}
	folder(t, others)
	for i := range 5 {
		replace(t, change(t, "a", fmt.Sprint(i), 2))
	}
	backups := contents(t, "a.nifikit-*.bak")
	if got := slices.Sorted(maps.Values(backups)); !slices.Equal(got, []string{"2", "3"}) {
		t.Errorf("backups hold %q, want the two before the last", got)
	}
	maps.Copy(others, backups)
	others["a"] = "4"
	assertContents(t, "*", others)
}

func TestTheLatestBackupSurvivesAClockSetBack(t *testing.T) {
	folder(t, map[string]string{"a": "old", "a.nifikit-29990101T000000.000000000Z.bak": "older"})
	replace(t, change(t, "a", "new", 1))
	if got := slices.Collect(maps.Values(contents(t, "*.bak"))); !slices.Equal(got, []string{"old"}) {
		t.Errorf("backups hold %q", got)
	}
}

// failingAt returns a disk that is full for its nth operation, which it stores in struck.
func failingAt(n int, hasLinks bool, struck *Op) FS {
	return FS{Fault: func(op Op, _ string) error {
		if n--; n == 0 {
			*struck = op
			return syscall.ENOSPC
		}
		if op == OpLink && !hasLinks {
			return errors.ErrUnsupported
		}
		return nil
	}}
}

func TestAFailureAtEveryOperation(t *testing.T) {
	states := []map[string]string{{"a": "a0"}, {"a": "a1"}, {"a": "a1", "b": "b1"}, {"a": "a2", "b": "b1"}}
	failed := map[Op]bool{}
	for _, hasLinks := range []bool{true, false} {
		for n, struck := 1, OpRead; struck != ""; n++ {
			folder(t, states[0])
			struck = ""
			done, err := failingAt(n, hasLinks, &struck).Replace(change(t, "a", "a1", 1), change(t, "b", "b1", 1), change(t, "a", "a2", 1))
			failed[struck] = true

			if (done < 3 || err != nil) && !errors.Is(err, syscall.ENOSPC) {
				t.Errorf("operation %d: Replace() = %d, %v", n, done, err)
			}
			assertContents(t, "?", states[done])
			assertContents(t, ".*", map[string]string{})
			if got, want := slices.Collect(maps.Values(contents(t, "*.bak"))), []string{"a0"}[:min(done, 1)]; !slices.Equal(got, want) {
				t.Errorf("operation %d: backups hold %q, want %q", n, got, want)
			}
		}
	}
	for _, op := range []Op{OpRead, OpCreate, OpChown, OpChmod, OpWrite, OpSync, OpLink, OpRename, OpSyncDir} {
		if !failed[op] {
			t.Errorf("no %s was failed", op)
		}
	}
}
