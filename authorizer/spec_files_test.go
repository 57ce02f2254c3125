//go:build unix

package authorizer_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/nifi"
)

// layOut makes files that hold their own names, and for "link -> target", links.
func layOut(t *testing.T, dir string, entries ...string) string {
	t.Helper()
	for _, entry := range entries {
		name, target, isLink := strings.Cut(entry, " -> ")
		path := filepath.Join(dir, name)
		err := os.MkdirAll(filepath.Dir(path), 0o700)
		if isLink {
			err = errors.Join(err, os.Symlink(target, path))
		} else {
			err = errors.Join(err, os.WriteFile(path, []byte(name), 0o600))
		}
		if err != nil {
			t.Error(err)
		}
	}
	return dir
}

func TestWhichFilesAFolderStandsFor(t *testing.T) {
	t.Parallel()
	for name, tt := range map[string]struct{ entries, paths, want []string }{
		"a repository": {
			[]string{"a.yaml", "B.YML", "deep/er/c.json", "README.md", "a.yaml~", ".github/ci.yml", "._a.yaml", ".#a.yaml -> gone"},
			[]string{"."}, []string{"B.YML", "a.yaml", "deep/er/c.json"},
		},
		"a ConfigMap": {
			[]string{"..2026/a.yaml", "..2026/teams/b.yaml", "..2025/a.yaml", "..data -> ..2026", "a.yaml -> ..data/a.yaml", "teams -> ..data/teams"},
			[]string{".", "teams"}, []string{"a.yaml", "teams/b.yaml"},
		},
		"named twice":      {[]string{"d/a.yaml", "d/b.yaml -> a.yaml"}, []string{"d/a.yaml", "d", "d"}, []string{"d/a.yaml"}},
		"a cycle":          {[]string{"d/a.yaml", "d/up -> .."}, []string{"."}, []string{"d/a.yaml"}},
		"named outright":   {[]string{".hidden/a.yaml", "spec.txt"}, []string{"spec.txt", ".hidden"}, []string{".hidden/a.yaml", "spec.txt"}},
		"a link to others": {[]string{"shared/a.yaml", "prod/common -> ../shared"}, []string{"prod"}, []string{"prod/common/a.yaml"}},
	} {
		dir := layOut(t, t.TempDir(), tt.entries...)
		var paths, got []string
		for _, path := range tt.paths {
			paths = append(paths, filepath.Join(dir, path))
		}
		for _, file := range must(authorizer.ReadSpecFiles(paths...))(t) {
			got = append(got, must(filepath.Rel(dir, file.Name))(t))
		}
		if diff := cmp.Diff(tt.want, got); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestNoPartOfASpecGoesMissingInSilence(t *testing.T) {
	t.Parallel()
	dir := layOut(t, t.TempDir(), "good.yaml", "empty/README.md", "empty/.git/a.json", "broken/a.yaml", "broken/teams -> gone", "pipe/a.yaml", "large/a.yaml", "large/b.yaml")
	if err := errors.Join(syscall.Mkfifo(dir+"/pipe/b.yaml", 0o600), os.Truncate(dir+"/large/a.yaml", 33<<20), os.Truncate(dir+"/large/b.yaml", 33<<20)); err != nil {
		t.Fatal(err)
	}
	for path, kind := range map[string]error{
		"empty": authorizer.ErrInvalidSpec, "pipe": authorizer.ErrInvalidSpec, "broken": fs.ErrNotExist, "missing": fs.ErrNotExist, "large": nifi.ErrTooLarge,
	} {
		_, err := authorizer.ReadSpecFiles(dir+"/good.yaml", filepath.Join(dir, path))
		wantError(t, err, kind, path)
	}
	_, _, err := authorizer.ParseSpecFiles(nil)
	wantError(t, err, authorizer.ErrInvalidSpec, "no file")
}

// The kubelet writes a new version, moves ..data to it, and then deletes the old one.
func TestAConfigMapThatIsBeingUpdatedIsNeverReadInPart(t *testing.T) {
	t.Parallel()
	dir := layOut(t, t.TempDir(), "..0/a.yaml", "..0/b.yaml", "..0/teams/c.yaml", "..data -> ..0")
	done := make(chan struct{})
	go func() {
		defer close(done)
		for i := 1; i <= 300; i++ {
			next := fmt.Sprint("..", i)
			layOut(t, dir, next+"/a.yaml", next+"/b.yaml", next+"/teams/c.yaml", "..data_tmp -> "+next)
			if err := errors.Join(os.Rename(dir+"/..data_tmp", dir+"/..data"), os.RemoveAll(fmt.Sprint(dir, "/..", i-1))); err != nil {
				t.Error(err)
			}
		}
	}()
	for updating := true; updating; {
		select {
		case <-done:
			updating = false
		default:
		}
		files, err := authorizer.ReadSpecFiles(dir)
		if err != nil && updating {
			continue
		}
		if len(files) != 3 || filepath.Dir(string(files[0].Data))+"/teams/c.yaml" != string(files[2].Data) {
			t.Errorf("got %q, %v", files, err)
		}
	}
}
