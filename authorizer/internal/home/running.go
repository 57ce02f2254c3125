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
	if pid := findProcess(h.propertiesFile()); pid != "" {
		return fmt.Errorf("%w: process %s was started with %s: %s", ErrRunning, pid, h.propertiesFile(), wayOut)
	}
	return nil
}

// findProcess returns the id of a process that was told to use the properties
// file. A pid file would not do: a crash leaves it behind, and ids are reused.
func findProcess(propertiesFile string) (pid string) {
	want, err := os.Stat(propertiesFile)
	if err != nil {
		return ""
	}
	commands, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, command := range commands {
		args, _ := os.ReadFile(command)
		_, rest, ok := strings.Cut(string(args), "\x00-Dnifi.properties.file.path=")
		if !ok {
			continue
		}
		// The path means what it means to that process, which may be in a container.
		path, _, _ := strings.Cut(rest, "\x00")
		process, view := filepath.Dir(command), "cwd"
		if filepath.IsAbs(path) {
			view = "root"
		}
		if got, err := os.Stat(filepath.Join(process, view, path)); err == nil && os.SameFile(got, want) {
			return filepath.Base(process)
		}
	}
	return ""
}
