package home

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

func assertRunning(t *testing.T, h *Home, want bool) {
	t.Helper()
	if err := h.CheckStopped(); errors.Is(err, ErrRunning) != want || !want && err != nil {
		t.Errorf("CheckStopped() = %v, want running = %t", err, want)
	}
}

func TestCheckStoppedSeesTheLock(t *testing.T) {
	dir := install(t, managedProperties+"nifi.database.directory=./db", managed(fileTenants(), "file"))
	h := open(t, dir)
	assertRunning(t, h, false)

	write(t, dir, map[string]string{"db/xd.lck": ""})
	file, err := os.OpenFile(filepath.Join(dir, "db", "xd.lck"), os.O_RDWR, 0)
	if err != nil {
		t.Fatal(err)
	}
	// Unlike Java's, this kind of lock is seen by the process that holds it.
	if err := unix.FcntlFlock(file.Fd(), unix.F_OFD_SETLK, &unix.Flock_t{Type: unix.F_WRLCK}); err != nil {
		t.Fatal(err)
	}
	assertRunning(t, h, true)
	_ = file.Close()
	assertRunning(t, h, false)
}

func TestCheckStoppedSeesAStartingProcess(t *testing.T) {
	config := managed(fileTenants(), "file")
	h, other := open(t, install(t, managedProperties, config)), open(t, install(t, managedProperties, config))
	java := filepath.Join(t.TempDir(), "java")
	shell, err := os.ReadFile("/bin/sh")
	if err := errors.Join(err, os.WriteFile(java, shell, 0o700)); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{h.propertiesFile, "./conf/nifi.properties"} {
		cmd := exec.CommandContext(t.Context(), java, "-c", "echo; read line", "-Dnifi.properties.file.path="+path)
		cmd.Args[0], cmd.Dir = "sh", h.Dir
		stdin, errIn := cmd.StdinPipe()
		stdout, errOut := cmd.StdoutPipe()
		if err := errors.Join(errIn, errOut, cmd.Start()); err != nil {
			t.Fatal(err)
		}
		_, _ = stdout.Read(make([]byte, 1))
		assertRunning(t, h, true)
		assertRunning(t, other, false)
		_ = stdin.Close()
		_ = cmd.Wait()
		assertRunning(t, h, false)
	}
}
