package authorizer

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/nifikit/nifikit/authorizer/internal/safefile"
	"github.com/nifikit/nifikit/internal/test/testhome"
)

// holdDatabase takes the lock that a running NiFi has, until the test ends.
func holdDatabase(t *testing.T, h testhome.Home) {
	t.Helper()
	name := filepath.Join("..", "database_repository", "xd.lck")
	h.Write(name, "")
	file, err := os.OpenFile(h.Path(name), os.O_RDWR, 0)
	orStop(t, err)
	t.Cleanup(func() { _ = file.Close() })
	// Unlike Java's, this kind of lock is seen by the process that holds it.
	orStop(t, unix.FcntlFlock(file.Fd(), unix.F_OFD_SETLK, &unix.Flock_t{Type: unix.F_WRLCK}))
}

func seededHome(t *testing.T) (testhome.Home, *Store) {
	t.Helper()
	h := testhome.New(t, testhome.Config{Admin: "CN=admin"})
	store, err := OpenHome(h.Dir)
	orStop(t, err)
	_, err = Reconcile(t.Context(), store, Spec{}, Options{})
	orStop(t, err)
	return h, store
}

// Even "no changes" would be no answer: NiFi may hold something else in memory.
func TestARunningNiFiIsRefusedBeforeAnythingIsRead(t *testing.T) {
	t.Parallel()
	h, store := seededHome(t)
	holdDatabase(t, h)
	snapshot, err := TakeSnapshot(t.Context(), store)
	orStop(t, err)
	_, errReconcile := Reconcile(t.Context(), store, Spec{}, Options{})
	_, errRestore := Restore(t.Context(), store, snapshot, RestoreOptions{})
	if !errors.Is(errReconcile, ErrRunning) || !errors.Is(errRestore, ErrRunning) {
		t.Errorf("errors = %v and %v, want ErrRunning", errReconcile, errRestore)
	}
}

func TestANiFiThatStartsDuringPlanningIsRefused(t *testing.T) {
	t.Parallel()
	h, store := seededHome(t)
	before := h.Access()
	store.files.FS.Fault = func(op safefile.Op, path string) error {
		if op == safefile.OpRead && path == h.Path("authorizations.xml") {
			store.files.FS.Fault = nil
			holdDatabase(t, h)
		}
		return nil
	}
	_, err := Reconcile(t.Context(), store, Spec{Users: []User{{Identity: "alice"}}}, Options{})
	if !errors.Is(err, ErrRunning) || h.Access() != before {
		t.Errorf("error = %v, want ErrRunning and untouched files", err)
	}
}
