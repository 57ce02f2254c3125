package cli_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nifikit/nifikit/examples/internal/cli"
	"github.com/nifikit/nifikit/examples/internal/cli/clitest"
	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

func whoAmI(ctx context.Context, env cli.Env) error {
	flags := env.NewFlags("[flags]")
	connection := flags.Connection()
	if err := flags.Parse(); err != nil {
		return err
	}
	client, logOut, err := connection.Client(ctx)
	if err != nil {
		return err
	}
	defer logOut()
	caller, err := client.CurrentUser(ctx)
	fmt.Fprint(env.Stdout, caller.Identity)
	return err
}

func TestUsage(t *testing.T) {
	for args, says := range map[string]string{
		"":                                     "-url is required",
		"-password x":                          "not defined",
		"-url https://a stray":                 `unexpected argument "stray"`,
		"-url https://a,":                      "a value is empty",
		"-url a:8443":                          "look like https",
		"-url https://u:p@a":                   "use -user",
		"-url https://a -cert c":               "go together",
		"-url https://a -ca c -truststore t":   "not both",
		"-url https://a -user alice":           "NIFI_PASSWORD",
		"-url https://a -keystore missing.p12": "missing.p12",
	} {
		if got := clitest.Run(t, whoAmI, strings.Fields(args)...); got.Status != cli.ExitUsage || !strings.Contains(got.Stderr, says) {
			t.Errorf("%q: %+v, want it to say %q", args, got, says)
		}
	}
	if got := clitest.Run(t, whoAmI, "-help"); got.Status != cli.ExitDone || !strings.Contains(got.Stdout, "-truststore file") {
		t.Errorf("-help: %+v", got)
	}
}

func TestPasswordsAndLoggingOut(t *testing.T) {
	c := clitest.NewCluster(t, nifitest.Config{Passwords: map[string]string{"alice": " pass word"}})
	c.Grant("alice", nifi.ResourceFlow, nifi.Read)
	save := func(content string) string {
		file := filepath.Join(t.TempDir(), "password")
		if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		return file
	}
	file := save("\ufeff pass word\r\n  \r\n")
	utf16 := save("\xff\xfe" + strings.Join(strings.Split(" pass word\r\n", ""), "\x00") + "\x00")
	args := slices.Concat(c.Flags[:4], []string{"-user", "alice"})
	for _, tt := range []struct {
		variables map[string]string
		status    int
	}{
		{map[string]string{"NIFI_PASSWORD": " pass word"}, cli.ExitDone},
		{map[string]string{"NIFI_PASSWORD_FILE": file}, cli.ExitDone},
		{map[string]string{"NIFI_PASSWORD_FILE": utf16}, cli.ExitDone},
		{map[string]string{"NIFI_PASSWORD": "wrong pass word"}, cli.ExitFailed},
		{map[string]string{"NIFI_PASSWORD_FILE": file + ".missing"}, cli.ExitUsage},
		{map[string]string{"NIFI_PASSWORD": " pass word", "NIFI_PASSWORD_FILE": file}, cli.ExitUsage},
	} {
		c.ClearRequests()
		got := clitest.RunWithEnv(t, tt.variables, whoAmI, args...)
		loggedOut := slices.ContainsFunc(c.Requests(), func(r nifitest.Request) bool { return r.Path == "/access/logout" })
		done := tt.status == cli.ExitDone
		if got.Status != tt.status || (got.Stdout == "alice") != done || loggedOut != done || strings.Contains(got.Stderr, "pass word") {
			t.Errorf("%v: %+v, logged out: %t", tt.variables, got, loggedOut)
		}
	}
}

func TestErrorsKeepTheirStatusAndCannotSteerTheTerminal(t *testing.T) {
	got := clitest.Run(t, func(context.Context, cli.Env) error {
		return fmt.Errorf("outer: %w", cli.Exit(cli.ExitDrift, errors.New("one\x1b[2J\ntwo")))
	})
	want := clitest.Result{Stderr: "program: outer: one\\x1b[2J\nprogram: two\n", Status: cli.ExitDrift}
	if got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
