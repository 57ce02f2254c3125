package safefile

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"

	"github.com/gofrs/flock"
	"golang.org/x/sys/windows"
)

// pendingFile stands in for renameio's, which does not build for Windows.
type pendingFile struct {
	*os.File
	target string
}

func newPendingFile(path string) (*pendingFile, error) {
	name := fmt.Sprintf("%s%019d", pendingPrefix(path), rand.Int64())
	file, err := os.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	return &pendingFile{file, path}, nil
}

func (p *pendingFile) CloseAtomicallyReplace() error {
	from, errFrom := windows.UTF16PtrFromString(p.Name())
	to, errTo := windows.UTF16PtrFromString(p.target)
	if err := errors.Join(errFrom, errTo, p.Close()); err != nil {
		return err
	}
	return windows.MoveFileEx(from, to, windows.MOVEFILE_REPLACE_EXISTING|windows.MOVEFILE_WRITE_THROUGH)
}

func (p *pendingFile) Cleanup() error {
	_ = p.Close()
	return os.Remove(p.Name())
}

// setOwner leaves access to the list that the file inherits from its folder.
func setOwner(*os.File, fs.FileInfo) error { return nil }

// syncDir has nothing to do after a move with MOVEFILE_WRITE_THROUGH.
func syncDir(string) error { return nil }

// release unlocks first, since Windows removes no file that is open. For the
// same reason it cannot remove one that another writer holds by then.
func release(lock *flock.Flock) {
	_ = lock.Unlock()
	_ = os.Remove(lock.Path())
}
