//go:build unix

package home

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// isLocked asks about the POSIX lock that Java takes, which flock does not see.
// It takes no lock itself, and so never gets in the way of a starting NiFi.
func isLocked(path string) (bool, error) {
	file, err := os.Open(path)
	if err != nil {
		return false, err
	}
	lock := unix.Flock_t{Type: unix.F_WRLCK}
	err = errors.Join(unix.FcntlFlock(file.Fd(), unix.F_GETLK, &lock), file.Close())
	return err == nil && lock.Type != unix.F_UNLCK, err
}
