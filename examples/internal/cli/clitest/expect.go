package clitest

import (
	"strings"
	"testing"

	"github.com/nifikit/nifikit/examples/internal/cli"
)

// Expect runs program with a line of arguments, and checks its exit status and
// that its output holds each of want. expand first fits the line and want to
// the test's cluster and files.
func Expect(tb testing.TB, program cli.Program, expand func(string) string, line string, status int, want ...string) Result {
	tb.Helper()
	got := Run(tb, program, Words(expand(line))...)
	if got.Status != status {
		tb.Fatalf("%s: got %+v, want status %d", line, got, status)
	}
	for _, text := range want {
		if !strings.Contains(got.Stdout+got.Stderr, expand(text)) {
			tb.Errorf("%s: %q is missing from %+v", line, text, got)
		}
	}
	return got
}
