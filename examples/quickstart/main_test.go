package main

import (
	"context"
	"encoding/json"
	"testing"
	"testing/synctest"

	"github.com/nifikit/nifikit/drain"
	"github.com/nifikit/nifikit/examples/internal/cli"
	"github.com/nifikit/nifikit/examples/internal/cli/clitest"
	"github.com/nifikit/nifikit/examples/internal/storecli/storetest"
)

func program(asJSON bool) cli.Program {
	return func(ctx context.Context, env cli.Env) error { return run(ctx, env.Stdout, env.Stderr, asJSON) }
}

func TestREADME(t *testing.T) {
	storetest.CheckSpecShown(t, "README.md", "access.yaml")
	synctest.Test(t, func(t *testing.T) {
		clitest.RunREADME(t, "README.md", map[string]cli.Program{"quickstart": program(false)}, func(s string) string { return s })
	})
}

func TestJSON(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		got := clitest.Run(t, program(true))
		var result struct {
			Simulated bool
			Drain     drain.Status
		}
		if err := json.Unmarshal([]byte(got.Stdout), &result); err != nil || !result.Simulated || !result.Drain.SafeToStop() {
			t.Errorf("%+v: %v", got, err)
		}
	})
}
