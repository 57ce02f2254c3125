package testcluster

import (
	"strings"
	"testing"
)

func TestFatalExcerptReachesTheCause(t *testing.T) {
	const start = "INFO Launching NiFi...\n"
	logs := start + "ERROR Failure to launch NiFi\n" + strings.Repeat("\tat a.Frame\n", 500) + "Caused by: no users.xml\n"
	if got, want := fatalExcerpt(logs), "Failure to launch NiFi\nCaused by: no users.xml\n"; got != want {
		t.Errorf("fatalExcerpt() = %q, want %q", got, want)
	}
	if got := fatalExcerpt(start); got != "" {
		t.Errorf("fatalExcerpt() of a good start = %q, want nothing", got)
	}
}
