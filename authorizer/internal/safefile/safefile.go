// Package safefile replaces files so that a crash, a full disk or a second
// writer never leaves one half written.
//
// A writer takes [FS.Lock], reads with [FS.Read], and hands the new content to
// [FS.Replace]. A file keeps its mode and, on Unix, its owner and group. Access
// control lists and extended attributes are those of a new file in the folder.
// Symbolic links are followed and stay links; other hard links keep the old
// content. The lock binds only writers that use this package. Against others,
// Replace compares the file with what was read just before it renames.
package safefile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/nifikit/nifikit/authorizer/internal/badfile"
)

// Op is a kind of file operation.
type Op string

// The operations that [FS.Fault] is asked about.
const (
	OpRead    Op = "read"
	OpLock    Op = "lock"
	OpCreate  Op = "create"
	OpChown   Op = "chown"
	OpChmod   Op = "chmod"
	OpWrite   Op = "write"
	OpSync    Op = "sync"
	OpLink    Op = "link"
	OpRename  Op = "rename"
	OpSyncDir Op = "sync folder"
	OpRemove  Op = "remove"
)

// FS is the file system. Its zero value is ready for use.
type FS struct {
	// Fault lets a test fail an operation: it is called before each, and its
	// error is taken for the operation's. A failed write stores half its bytes.
	Fault func(op Op, path string) error
}

func (f FS) do(op Op, path string, operation func() error) error {
	if f.Fault != nil {
		if err := f.Fault(op, path); err != nil {
			return &fs.PathError{Op: string(op), Path: path, Err: err}
		}
	}
	return operation()
}

// File is a file as it was read.
type File struct {
	Path   string
	Data   []byte
	Exists bool
}

// Read returns the file at path. A missing file is not an error; one of more
// than limit bytes is refused unread.
func (f FS) Read(path string, limit int64) (*File, error) {
	file := &File{Path: path}
	var err error
	file.Exists, err = f.open(path, func(r *os.File) (err error) {
		file.Data, err = readAtMost(r, limit)
		return err
	})
	if err != nil {
		return nil, err
	}
	return file, nil
}

// open calls read with the file at path, if there is one.
func (f FS) open(path string, read func(*os.File) error) (exists bool, err error) {
	err = f.do(OpRead, path, func() error {
		r, err := os.Open(path)
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil {
			return err
		}
		exists = true
		return errors.Join(read(r), r.Close())
	})
	return exists, err
}

func readAtMost(r *os.File, limit int64) ([]byte, error) {
	info, err := r.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() <= limit {
		// A pipe has no size, so the limit applies while reading too.
		data := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
		if n, err := data.ReadFrom(io.LimitReader(r, limit+1)); err != nil || n <= limit {
			return data.Bytes(), err
		}
	}
	return nil, badfile.TooLarge(r.Name(), badfile.Size(limit))
}

// Resolve returns the absolute path that a write to path would reach. The file
// may be missing, even behind a link, but its folder must exist.
func Resolve(path string) (string, error) {
	const maxLinks = 40
	next := path
	for range maxLinks {
		// Splitting leaves ".." alone, which must be applied after links.
		dir, name := filepath.Split(next)
		dir, err := filepath.EvalSymlinks(dir + ".")
		if err != nil {
			return "", fmt.Errorf("find the folder of %s: %w", path, err)
		}
		next = filepath.Join(dir, name)
		link, err := os.Readlink(next)
		switch {
		case err != nil:
			return filepath.Abs(next)
		case filepath.IsAbs(link):
			next = link
		default:
			next = dir + string(filepath.Separator) + link
		}
	}
	return "", fmt.Errorf("%s: too many levels of symbolic links", path)
}
