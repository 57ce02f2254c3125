//go:build realnifi

package e2e

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/nifikit/nifikit/internal/test/testcluster"
)

func TestMain(m *testing.M) { os.Exit(testcluster.Main(m)) }

// exampleTimeout ends a program that hangs, so that the other tests still run.
const exampleTimeout = 5 * time.Minute

// outcome is what an example program left behind.
type outcome struct {
	stdout, stderr string
	status         int // -1 if a signal ended it
}

// runExample runs the program in examples/name to its end.
func runExample(tb testing.TB, name string, args ...string) outcome {
	tb.Helper()
	return startCommand(tb, exampleCommand(tb, name, args...))()
}

// exampleCommand prepares the program in examples/name, for a test that sets its
// environment or signals it. The program is killed when the test ends.
func exampleCommand(tb testing.TB, name string, args ...string) *exec.Cmd {
	tb.Helper()
	program := buildExample(tb, name)
	ctx, cancel := context.WithTimeout(tb.Context(), exampleTimeout)
	tb.Cleanup(cancel)
	return exec.CommandContext(ctx, program, args...)
}

// startCommand starts cmd, and returns a function that waits for its end.
func startCommand(tb testing.TB, cmd *exec.Cmd) (wait func() outcome) {
	tb.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	ended, err := testcluster.Spawn(cmd)
	if err != nil {
		tb.Fatal(err)
	}
	return func() outcome {
		tb.Helper()
		if err := ended(); err != nil && !errors.As(err, new(*exec.ExitError)) {
			tb.Fatalf("%s: %v\n%s", cmd, err, &stderr)
		}
		return outcome{stdout: stdout.String(), stderr: stderr.String(), status: cmd.ProcessState.ExitCode()}
	}
}

// buildExample returns the path of the program in examples/name, which it builds
// on first use. Its modules must be in the cache, as there may be no network.
func buildExample(tb testing.TB, name string) string {
	tb.Helper()
	program := filepath.Join(testcluster.TempDir(tb), name)
	if _, err := os.Stat(program); err == nil {
		return program
	}
	build := exec.CommandContext(tb.Context(), "go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", program, ".")
	build.Dir = filepath.Join("..", "..", "..", "examples", name)
	build.Env = append(os.Environ(), "GOPROXY=off")
	if built := startCommand(tb, build)(); built.status != 0 {
		tb.Fatalf("build %s (if a module is missing, run go mod download in %s):\n%s", name, build.Dir, built.stderr)
	}
	return program
}
