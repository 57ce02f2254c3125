// Package clitest runs an example program inside a test.
package clitest

import (
	"strings"
	"testing"

	"github.com/nifikit/nifikit/examples/internal/cli"
)

// Result is what a program left behind.
type Result struct {
	Stdout, Stderr string
	Status         int
}

// Run runs program with args and an empty environment.
func Run(tb testing.TB, program cli.Program, args ...string) Result {
	tb.Helper()
	return RunWithEnv(tb, nil, program, args...)
}

// RunWithEnv runs program with args and these environment variables.
func RunWithEnv(tb testing.TB, variables map[string]string, program cli.Program, args ...string) Result {
	tb.Helper()
	var stdout, stderr strings.Builder
	status := cli.Run(tb.Context(), cli.Env{
		Name: "program", Args: args, Stdout: &stdout, Stderr: &stderr,
		Getenv: func(name string) string { return variables[name] },
	}, program)
	return Result{Stdout: stdout.String(), Stderr: stderr.String(), Status: status}
}
