package home

import (
	"errors"
	"io"
	"os"

	"golang.org/x/sys/windows"
)

// isLocked tries to read the file, which a lock on Windows forbids. It takes no
// lock itself, and so never gets in the way of a starting NiFi.
func isLocked(path string) (bool, error) {
	file, err := os.Open(path)
	if err == nil {
		_, err = io.Copy(io.Discard, file)
		err = errors.Join(err, file.Close())
	}
	if errors.Is(err, windows.ERROR_LOCK_VIOLATION) || errors.Is(err, windows.ERROR_SHARING_VIOLATION) {
		return true, nil
	}
	return false, err
}
