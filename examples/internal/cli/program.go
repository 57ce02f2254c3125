// Package cli holds what the example programs share: exit statuses, flag
// parsing, output and the flags that connect to NiFi.
//
// A [Program] is a function of a context and an [Env], so that tests run it
// without starting a process. Messages write flags with two dashes, which every
// program accepts.
package cli

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"golang.org/x/term"
)

// The exit statuses of every program.
const (
	ExitDone   = 0 // deferred work included
	ExitFailed = 1
	ExitUsage  = 2
	ExitUnsafe = 3 // stopped by a safety check, or no proof that data is safe
	ExitDrift  = 4
)

// Env is a program's view of its process.
type Env struct {
	// Name starts each error message. Args leaves it out.
	Name string
	Args []string
	// Results go to Stdout; progress and errors go to Stderr.
	Stdout, Stderr io.Writer
	// StdoutIsTerminal and StderrIsTerminal allow colour and redrawn lines.
	StdoutIsTerminal, StderrIsTerminal bool
	Getenv                             func(string) string
	// ConfigDir is the user's folder for configuration, if there is one.
	ConfigDir string
	// UsesContexts lets connections come from NIFIKIT_ variables and the config
	// file. Only nifikit sets it, so that neither redirects a single program.
	UsesContexts bool

	status *statusLine
}

// A Program does its work, and returns nil for [ExitDone].
type Program func(ctx context.Context, env Env) error

// Main runs program and exits. The first SIGINT or SIGTERM ends its context,
// and a second one ends the process.
func Main(name string, program Program) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	configDir, _ := os.UserConfigDir() // a container may have none
	os.Exit(Run(ctx, Env{
		Name: name, Args: os.Args[1:], Stdout: os.Stdout, Stderr: os.Stderr, Getenv: os.Getenv, ConfigDir: configDir,
		StdoutIsTerminal: term.IsTerminal(int(os.Stdout.Fd())), StderrIsTerminal: term.IsTerminal(int(os.Stderr.Fd())),
	}, program))
}

// Run runs program, prints its error and returns the exit status.
func Run(ctx context.Context, env Env, program Program) int {
	err := program(ctx, env.withStatusLine())
	if err == nil || errors.Is(err, flag.ErrHelp) {
		return ExitDone
	}
	for line := range strings.SplitSeq(err.Error(), "\n") {
		fmt.Fprintln(env.Stderr, Readable(env.signed(line)))
	}
	if exit, ok := errors.AsType[*exitError](err); ok {
		return exit.status
	}
	return ExitFailed
}

// signed starts a line with the program's name, unless the library has begun
// it with an operation of that name.
func (e Env) signed(line string) string {
	if strings.HasPrefix(line, e.Name+": ") || strings.HasPrefix(line, e.Name+` "`) {
		return line
	}
	return e.Name + ": " + line
}

type exitError struct {
	error
	status int
}

func (e *exitError) Unwrap() error { return e.error }

// Exit makes err end the program with status instead of [ExitFailed].
func Exit(status int, err error) error { return &exitError{error: err, status: status} }

// Usagef returns an error that ends the program with [ExitUsage].
func Usagef(format string, args ...any) error {
	return Exit(ExitUsage, fmt.Errorf(format+" (see --help)", args...))
}

// Version returns the version of the module that the program was built from.
func Version() string {
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		return build.Main.Version
	}
	return "(devel)"
}
