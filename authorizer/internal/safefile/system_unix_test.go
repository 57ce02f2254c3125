//go:build unix

package safefile

import (
	"io/fs"
	"os"
	"strings"
	"syscall"
	"testing"
)

func assertAttributes(t *testing.T, path string, mode fs.FileMode, uid, gid int) {
	t.Helper()
	info, err := os.Stat(path)
	must(t, err)
	if stat, _ := info.Sys().(*syscall.Stat_t); info.Mode() != mode || int(stat.Uid) != uid || int(stat.Gid) != gid {
		t.Errorf("%s is %v %d:%d, want %v %d:%d", path, info.Mode(), stat.Uid, stat.Gid, mode, uid, gid)
	}
}

// giveAway hands path to another user where that is permitted, and returns its owner.
func giveAway(path string) (uid, gid int) {
	if os.Chown(path, 1234, 5678) == nil {
		return 1234, 5678
	}
	return os.Getuid(), os.Getgid()
}

func TestReplaceKeepsOwnerAndMode(t *testing.T) {
	folder(t, map[string]string{"a": "old"})
	must(t, os.Chmod("a", 0o464))
	uid, gid := giveAway("a")
	replace(t, change(t, "a", "new", 1))
	for path := range contents(t, "a*") {
		assertAttributes(t, path, 0o464, uid, gid)
	}
}

func TestANewFileBelongsToItsFolder(t *testing.T) {
	for dirMode, want := range map[fs.FileMode]fs.FileMode{0o777: 0o600, fs.ModeSetgid | 0o770: 0o660} {
		folder(t, nil)
		uid, gid := giveAway(".")
		must(t, os.Chmod(".", dirMode))
		replace(t, change(t, "a", "new", 1))
		assertAttributes(t, "a", want, uid, gid)
	}
}

func TestReplaceFollowsLinks(t *testing.T) {
	folder(t, map[string]string{"there": "old"})
	must(t, os.MkdirAll("deep/er", 0o700))
	links := map[string]string{"a": "b", "b": "there", "dir": "deep/er", "deep/er/up": "../not-yet", "loop": "loop"}
	for name, target := range links {
		must(t, os.Symlink(target, name))
	}
	replace(t, change(t, "a", "one", 0), change(t, "dir/up", "two", 0))
	assertContents(t, "there", map[string]string{"there": "one"})
	assertContents(t, "deep/n*", map[string]string{"deep/not-yet": "two"})
	for name, want := range links {
		if got, err := os.Readlink(name); got != want {
			t.Errorf("%s links to %q (%v), want %q", name, got, err, want)
		}
	}
	if _, err := (FS{}).Lock(t.Context(), "loop"); err == nil {
		t.Error("a link to itself was locked")
	}
}

func TestOnlyARegularFileIsReplaced(t *testing.T) {
	folder(t, nil)
	must(t, syscall.Mkfifo("pipe", 0o600))
	_, err := FS{}.Replace(Change{File: &File{Path: "pipe", Exists: true}, Content: strings.NewReader("new")})
	if err == nil || !strings.Contains(err.Error(), "not a regular file") {
		t.Errorf("error = %v", err)
	}
}
