package authorizer_test

import (
	"errors"
	"os"
	"strings"
	"syscall"
	"testing"
)

func TestNewFilesInRootsOpenFolder(t *testing.T) {
	t.Parallel()
	if os.Geteuid() != 0 {
		t.Skip("only root can give files away")
	}
	const account = 1000
	for _, owner := range []int{0, account} {
		w := bareHome(t, seeding)
		if err := errors.Join(os.Chmod(w.home.Path(""), 0o777), os.Chown(w.home.Path(propertiesFile), owner, owner)); err != nil {
			t.Skip(err)
		}
		for _, run := range []string{"the first run", "a repeat"} {
			result := w.apply(baseSpec)
			if warned := strings.Contains(result.String(), "chown"); warned != (owner == 0) {
				t.Errorf("with the owner %d, %s said\n%s", owner, run, result)
			}
		}
		for _, name := range []string{usersFile, policiesFile} {
			if stat, _ := must(os.Stat(w.home.Path(name)))(t).Sys().(*syscall.Stat_t); int(stat.Uid) != owner {
				t.Errorf("%s belongs to %d, want %d", name, stat.Uid, owner)
			}
		}
	}
}
