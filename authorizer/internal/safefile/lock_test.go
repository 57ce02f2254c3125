package safefile

import (
	"context"
	"errors"
	"io/fs"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/sync/errgroup"
)

func TestLockWaitsUntilTheContextEnds(t *testing.T) {
	folder(t, nil)
	synctest.Test(t, func(t *testing.T) {
		unlock, err := FS{}.Lock(t.Context(), "b", "./b")
		must(t, err)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if _, err := (FS{}).Lock(ctx, "a", "b"); !errors.Is(err, context.DeadlineExceeded) || !strings.Contains(err.Error(), "another writer") {
			t.Errorf("error = %v, want a timeout that names the cause", err)
		}
		unlock()
	})
	assertContents(t, "*", map[string]string{})
}

func TestLockClearsWhatACrashLeft(t *testing.T) {
	folder(t, map[string]string{".a1234567890123456789": "half", ".a.nifikit-lock": "", ".a1": "mine"})
	unlock, err := FS{}.Lock(t.Context(), "a")
	must(t, err)
	unlock()
	assertContents(t, "*", map[string]string{".a1": "mine"})
}

func TestLockMakesNoFolder(t *testing.T) {
	folder(t, nil)
	if _, err := (FS{}).Lock(t.Context(), "mistyped/a"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("error = %v, want ErrNotExist", err)
	}
}

func TestWritersLoseNoUpdate(t *testing.T) {
	folder(t, nil)
	const writers = 16
	var group errgroup.Group
	for i := range writers {
		group.Go(func() error {
			unlock, err := FS{}.Lock(t.Context(), []string{"a", "b", "a"}[i%2:]...)
			if err != nil {
				return err
			}
			defer unlock()
			file, err := FS{}.Read("a", writers)
			if err == nil {
				_, err = FS{}.Replace(Change{File: file, Content: strings.NewReader(string(file.Data) + "x")})
			}
			return err
		})
	}
	must(t, group.Wait())
	assertContents(t, "*", map[string]string{"a": strings.Repeat("x", writers)})
}
