package home

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// ErrRunning means that NiFi is running from the home. It would ignore a change
// to its files, and then overwrite it.
var ErrRunning = errors.New("NiFi is running")

// CheckStopped returns [ErrRunning] if NiFi holds the lock on its database. It
// takes that lock some seconds into its start, so on Linux the processes are
// searched too. A node that is starting in another container can be missed.
func (h *Home) CheckStopped() error {
	const wayOut = "stop it, or make the change over its REST API"
	lock := filepath.Join(h.databaseDir, "xd.lck")
	switch locked, err := isLocked(lock); {
	case locked:
		return fmt.Errorf("%w: it holds the lock on %s: %s", ErrRunning, lock, wayOut)
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("cannot tell whether NiFi is running: %w", err)
	}
	if pid := findProcess(h.propertiesFile); pid != "" {
		return fmt.Errorf("%w: process %s was started with %s: %s", ErrRunning, pid, h.propertiesFile, wayOut)
	}
	return nil
}

// findProcess returns the id of a Java process that was told to use the
// properties file. A pid file would not do: a crash leaves it behind, and ids
// are reused.
func findProcess(propertiesFile string) (pid string) {
	want, err := os.Stat(propertiesFile)
	if err != nil {
		return ""
	}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if path := propertiesOf("/proc/" + entry.Name()); path != "" {
			if got, err := os.Stat(path); err == nil && os.SameFile(got, want) {
				return entry.Name()
			}
		}
	}
	return ""
}

// propertiesOf returns the properties file of a NiFi process, as seen from
// inside its container if it has one. For any other process it returns "".
func propertiesOf(process string) string {
	if program, _ := os.Readlink(process + "/exe"); !strings.HasPrefix(filepath.Base(program), "java") {
		return ""
	}
	args, _ := os.ReadFile(process + "/cmdline") // it may have ended, which is an answer
	_, rest, ok := strings.Cut(string(args), "\x00-Dnifi.properties.file.path=")
	switch path, _, _ := strings.Cut(rest, "\x00"); {
	case !ok:
		return ""
	case filepath.IsAbs(path):
		return process + "/root" + path
	default:
		return process + "/cwd/" + path
	}
}
