package cli_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/nifikit/nifikit/examples/internal/cli"
)

func TestProgressMakesWayForOtherOutput(t *testing.T) {
	const erase = "\r\x1b[K"
	for _, tt := range []struct {
		terminal bool
		step     time.Duration
		want     string
	}{
		{true, 100 * time.Millisecond, "note\nresult\n"},
		{true, 1100 * time.Millisecond, "working for 1s: busy" + erase + "note\nworking for 2s: busy" + erase + "result\n"},
		{false, 1100 * time.Millisecond, "note\nresult\n"},
		{false, 11 * time.Second, "working for 10s: busy\nnote\nworking for 20s: busy\nresult\n"},
	} {
		synctest.Test(t, func(t *testing.T) {
			var screen strings.Builder
			env := cli.Env{Stdout: &screen, Stderr: &screen, StderrIsTerminal: tt.terminal, Getenv: func(string) string { return "" }}
			cli.Run(t.Context(), env, func(_ context.Context, env cli.Env) error {
				defer env.ShowProgress(func() string { return "busy" })()
				time.Sleep(tt.step)
				env.Progressf("note")
				time.Sleep(tt.step)
				fmt.Fprintln(env.Stdout, "result")
				time.Sleep(tt.step)
				return nil
			})
			if screen.String() != tt.want {
				t.Errorf("terminal %t, steps of %s: %q", tt.terminal, tt.step, screen.String())
			}
		})
	}
}
