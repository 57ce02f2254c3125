package cli_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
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
		"-ca a -url https://a --ca=b":          "-ca is given more than once",
		"-url a:8443":                          "look like https",
		"-url https://u:p@a":                   "use --user",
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
		{map[string]string{"NIFI_PASSWORD_FILE": save(" pass word\xa3")}, cli.ExitUsage},
		{map[string]string{"NIFI_PASSWORD_FILE": save("p\x00w\x00")}, cli.ExitUsage},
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

func TestErrorsDoNotStutter(t *testing.T) {
	got := clitest.Run(t, func(context.Context, cli.Env) error {
		return errors.New("program: one\nprogram \"a\": two\nprograms differ")
	})
	if want := "program: one\nprogram \"a\": two\nprogram: programs differ\n"; got.Stderr != want {
		t.Errorf("got %q, want %q", got.Stderr, want)
	}
}

func TestNoRepeatedFlagLosesAValue(t *testing.T) {
	program := func(_ context.Context, env cli.Env) error {
		flags := env.NewFlags("[flags]")
		var names []string
		flags.Repeated(&names, "name", "")
		list, spec, asJSON := flags.List("node", ""), flags.String("spec", "", ""), flags.JSON()
		flags.Func("timeout", "", func(string) error { return nil })
		if err := flags.Parse(); err != nil {
			return err
		}
		fmt.Fprint(env.Stdout, names, *list, *spec, *asJSON)
		return nil
	}
	for args, want := range map[string]string{
		"-name a,b -name c -node d,e -node f": "[a,b c] [d e f]false",
		"-json -spec a -json -spec a":         "[] []atrue",
		"-spec -spec":                         "[] []-specfalse",
		"-json -spec a -spec b":               "-spec is given more than once",
		"-json -json=false":                   "-json is given more than once",
		"-timeout 1s -timeout 2s":             "-timeout is given more than once",
	} {
		got := clitest.Run(t, program, strings.Fields(args)...)
		if refused := got.Status == cli.ExitUsage && strings.Contains(got.Stderr, want); !refused && got.Stdout != want {
			t.Errorf("%s: %+v, want %q", args, got, want)
		}
	}
}

func TestAnOldNiFiIsNamed(t *testing.T) {
	for version, old := range map[string]bool{"1.19.1": true, "1.27.0": true, "1.28.0": false, "2.0.0": false} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprintf(w, `{"identity": "a", "clusterSummary": {"clustered": false}, "about": {"version": %q}}`, version)
		}))
		got := clitest.Run(t, whoAmI, "-url", server.URL)
		server.Close()
		if got.Status != cli.ExitDone || strings.Contains(got.Stderr, "NiFi "+version+" is older than 1.28") != old {
			t.Errorf("%s: %+v", version, got)
		}
	}
}
