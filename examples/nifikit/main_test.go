package main

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nifikit/nifikit/examples/internal/cli"
	"github.com/nifikit/nifikit/examples/internal/cli/clitest"
	"github.com/nifikit/nifikit/examples/internal/tool"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

// A user runs nifikit with a config folder and variables of their own.
type user struct {
	t         *testing.T
	dir       string
	variables map[string]string
	terminal  bool
	commands  cli.Program
}

func newUser(t *testing.T) *user {
	return &user{t: t, dir: t.TempDir(), variables: map[string]string{}, commands: tool.New(commands()...)}
}

func (u *user) program(ctx context.Context, env cli.Env) error {
	env.ConfigDir, env.StdoutIsTerminal = u.dir, u.terminal
	env.Getenv = func(name string) string { return u.variables[name] }
	return u.commands(ctx, env)
}

func (u *user) run(line string, status int, want ...string) clitest.Result {
	u.t.Helper()
	return clitest.Expect(u.t, u.program, func(s string) string { return s }, line, status, want...)
}

// save writes a file into the user's folder, and returns its path.
func (u *user) save(name, content string) string {
	u.t.Helper()
	path := filepath.Join(u.dir, name)
	check(u.t, os.MkdirAll(filepath.Dir(path), 0o700))
	check(u.t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// addCluster starts a cluster, and saves it as a context.
func (u *user) addCluster(name string) clitest.Cluster {
	u.t.Helper()
	cluster := clitest.NewCluster(u.t, nifitest.Config{})
	u.run("context set "+name+cluster.Expand(" $CONNECTION"), cli.ExitDone)
	return cluster
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestBadUsage(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	for line, says := range map[string]string{
		"":                              "Commands:",
		"drian":                         "did you mean drain?",
		"drian --node a":                "did you mean drain?",
		"drian --help":                  "did you mean drain?",
		"apply --spec a":                "did you mean reconcile?",
		"help drian":                    "did you mean drain?",
		"xyzzy":                         `unknown command "xyzzy"`,
		"context":                       "a command is required",
		"context lsit":                  "did you mean list",
		"context use":                   "the name of a context is required",
		"completion":                    "a command is required",
		"completion bsah":               "did you mean bash",
		"completion bash more":          `unexpected argument "more"`,
		"drain nifi-2":                  `unexpected argument "nifi-2"`,
		"drain -node a":                 "write --node",
		"audit -home a":                 "write --home",
		"drain --nod a":                 "unknown flag: --nod",
		"drain --node":                  "needs an argument",
		"drain --node a --timeout soon": "invalid duration",
		"nodes --ca a --ca b":           "--ca is given more than once",
		"nodes":                         "no NiFi is named",
		"validate":                      "--spec is required",
	} {
		if got := u.run(line, cli.ExitUsage, says); got.Stdout != "" {
			t.Errorf("%s: standard output is %q", line, got.Stdout)
		}
	}
}

// The examples run too: with --help at their end, their flags are judged and nothing is done.
func TestEachCommandHasHelpWithAnExample(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	var visit func(path string, command cli.Command)
	visit = func(path string, command cli.Command) {
		path = strings.TrimSpace(path + " " + command.Name)
		if help := u.run("help "+path, cli.ExitDone, command.Summary, "Examples:", "nifikit "+path); help != u.run(path+" --help", cli.ExitDone) {
			t.Errorf("%s: help and --help differ", path)
		}
		for line := range strings.SplitSeq(command.Example, "\n") {
			if args, ok := strings.CutPrefix(line, "nifikit "); ok {
				u.run(args+" --help", cli.ExitDone)
			}
		}
		for _, sub := range command.Subcommands {
			visit(path, sub)
		}
	}
	for _, command := range commands() {
		visit("", command)
	}
	u.run("--help", cli.ExitDone, "reconcile", "completion")
	u.run("drain --help", cli.ExitDone, "--node names", "--dry-run  ", "(default 1)", "Connection flags:")
}

func TestVersionAndCompletion(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.run("version", cli.ExitDone, "nifikit "+cli.Version()+", built with go")
	u.run("--version", cli.ExitDone, "nifikit "+cli.Version())
	u.run("version --json", cli.ExitDone, `"version": "`+cli.Version())
	for _, shell := range []string{"bash", "zsh", "fish", "powershell"} {
		u.run("completion "+shell, cli.ExitDone, "__complete")
	}
	other := u.save("other.yaml", "contexts: {lab: {url: 'https://lab'}}")
	u.run("context set prod --url https://prod", cli.ExitDone)
	u.run("__complete rec", cli.ExitDone, "reconcile\t", "recover\t")
	u.run("__complete drain --dry", cli.ExitDone, "--dry-run")
	u.run("__complete drain --context ''", cli.ExitDone, "prod\n")
	u.run("__complete context use --config "+other+" ''", cli.ExitDone, "lab\n")
}

func TestValidate(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.save("nifikit/config.yaml", "not a config")
	u.run("validate --spec docs/access.yaml --json", cli.ExitDone, `"valid": true`)
	u.run("validate --spec missing.yaml", cli.ExitFailed, "missing.yaml")
	bad := u.save("bad.yaml", "version: 1\nusers:\n  - identity: bob\n    roles: [amdin]\n")
	var result struct {
		Valid  bool
		Errors []json.RawMessage
	}
	got := u.run("validate --json --spec "+bad, cli.ExitFailed, bad+":4: ", "amdin")
	if check(t, json.Unmarshal([]byte(got.Stdout), &result)); result.Valid || len(result.Errors) != 1 {
		t.Errorf("got %s", got.Stdout)
	}
}

func TestAPlanIsCountedAndColoured(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.addCluster("prod")
	reconcile := "reconcile --context prod --spec "
	u.run(reconcile+u.save("a.yaml", "users: [{identity: a}, {identity: b}]"), cli.ExitDone, "\n2 additions, 0 removals\n")
	plan := reconcile + u.save("b.yaml", "{users: [{identity: c, renamedFrom: a}, {identity: d}], remove: {users: [b]}}") + " --dry-run"
	plain := u.run(plan, cli.ExitDone)
	if !strings.HasSuffix(plain.Stdout, "\n1 addition, 1 removal, 1 rename\n") || strings.Contains(plain.Stdout, "\x1b") || plain.Stderr != "" {
		t.Errorf("got %+v", plain)
	}
	u.terminal = true
	u.run(plan, cli.ExitDone, "\x1b[32m+ user \"d\"\x1b[0m\n", "\x1b[31m- user \"b\"\x1b[0m\n", "\x1b[33m~ user")
	if got := u.run(plan+" --json", cli.ExitDone); !json.Valid([]byte(got.Stdout)) {
		t.Errorf("JSON on a terminal: %q", got.Stdout)
	}
	for name, value := range map[string]string{"NO_COLOR": "1", "TERM": "dumb"} {
		u.variables = map[string]string{name: value}
		if got := u.run(plan, cli.ExitDone); got != plain {
			t.Errorf("with %s: %+v", name, got)
		}
	}
}
