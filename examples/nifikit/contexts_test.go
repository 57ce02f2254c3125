package main

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/nifikit/nifikit/examples/internal/cli"
	"github.com/nifikit/nifikit/examples/internal/cli/clitest"
	"github.com/nifikit/nifikit/examples/internal/command/nodes"
	"github.com/nifikit/nifikit/examples/internal/command/reconcile"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

func TestWhichClusterIsCalled(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	prod, staging := u.addCluster("prod"), u.addCluster("staging")
	u.run("context use prod", cli.ExitDone)
	stagingVariables := map[string]string{}
	for pair := range slices.Chunk(staging.Flags, 2) {
		stagingVariables["NIFIKIT_"+strings.ToUpper(pair[0][2:])] = pair[1]
	}
	for _, tt := range []struct {
		variables     map[string]string
		line          string
		called, other clitest.Cluster
	}{
		{nil, "nodes", prod, staging},
		{nil, "nodes --url " + prod.URLs()[1], prod, staging},
		{nil, "nodes --context staging", staging, prod},
		{nil, "--context staging nodes", staging, prod},
		{nil, staging.Expand("nodes $CONNECTION"), staging, prod},
		{map[string]string{"NIFIKIT_CONTEXT": "staging"}, "nodes", staging, prod},
		{map[string]string{"NIFIKIT_CONTEXT": "staging"}, "nodes --context prod", prod, staging},
		{stagingVariables, "nodes", staging, prod},
		{stagingVariables, "nodes --context prod", prod, staging},
		{stagingVariables, prod.Expand("nodes $CONNECTION"), prod, staging},
	} {
		prod.ClearRequests()
		staging.ClearRequests()
		u.variables = tt.variables
		if u.run(tt.line, cli.ExitDone); len(tt.called.Requests()) == 0 || len(tt.other.Requests()) > 0 {
			t.Errorf("%v %s: went to the wrong cluster", tt.variables, tt.line)
		}
	}
}

func TestAChangeFirstNamesItsCluster(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	prod := u.addCluster("prod")
	u.run("context use prod", cli.ExitDone)
	prod.Intercept(func(r nifitest.Request) nifitest.Fault {
		if r.Method == http.MethodGet {
			return nifitest.Fault{}
		}
		return nifitest.Fault{Status: http.StatusForbidden}
	})
	announcement := "changing the cluster at " + strings.Join(prod.URLs(), ", ") + ` (from context "prod")` + "\n"
	node := prod.Nodes()[2].Address
	for _, line := range []string{"reconcile --spec " + u.save("a.yaml", "users: [{identity: a}]"), "drain --node " + node, "shrink --keep " + node} {
		if got := u.run(line, cli.ExitFailed); !strings.HasPrefix(got.Stderr, announcement) {
			t.Errorf("%s: %+v", line, got)
		}
		if got := u.run(line+" --dry-run", cli.ExitDone); strings.Contains(got.Stderr, "changing") {
			t.Errorf("%s --dry-run: %+v", line, got)
		}
	}
}

func TestTheCurrentContextNeverStandsInForAMistake(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	prod := u.addCluster("prod")
	u.run("context use prod", cli.ExitDone)
	apply := "reconcile --spec " + u.save("a.yaml", "users: [{identity: a}]")
	for _, flag := range []string{"--home", "--users", "--authorizations", "--context", "--config", "--url", "--user", "--token-file", "--cert", "--keystore", "--oidc-token-url"} {
		u.run(apply+" "+flag+"=", cli.ExitUsage, "empty")
	}
	u.run(apply+" --context prdo", cli.ExitUsage, `no context "prdo"`, `["prod"]`)
	u.run(apply+" --config missing.yaml", cli.ExitUsage, "missing.yaml")
	u.run(apply+" --context prod --home "+u.dir, cli.ExitUsage, "exactly one store")
	u.run(apply+" --home "+u.dir, cli.ExitFailed, "nifi.properties")
	u.variables["NIFIKIT_CONTEXT"] = "prdo"
	u.run(apply, cli.ExitUsage, `no context "prdo"`)
	u.run("context list", cli.ExitDone, "the current context is missing")
	u.run("context use prod", cli.ExitDone, "warning: NIFIKIT_CONTEXT")
	if requests := prod.Requests(); len(requests) > 0 {
		t.Errorf("prod got %+v", requests)
	}
}

func TestABrokenConfigStopsOnlyWhatNeedsIt(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	prod := u.addCluster("prod")
	u.save("nifikit/config.yaml", "current-context: prod\ncontxts: {}\n")
	u.run("nodes", cli.ExitUsage, "config.yaml: line 2", "contxts")
	u.run(prod.Expand("nodes $CONNECTION"), cli.ExitDone, "warning: no context is used", "CONNECTED")
	for _, line := range []string{"list", "use prod", "set prod --url https://prod", "delete prod"} {
		u.run("context "+line, cli.ExitUsage, "config.yaml: line 2")
	}
}

func TestAnEmptyValueTakesASettingOut(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.run("context set prod --url https://prod --server-name gone --oidc-token-url https://idp --oidc-client-id ci --oidc-scope gone,too", cli.ExitDone)
	u.run("context set prod --server-name= --oidc-scope=", cli.ExitDone)
	u.run("context set prod --url=", cli.ExitUsage, "needs a url")
	if got := u.run("context list --json", cli.ExitDone, "https://idp"); strings.Contains(got.Stdout, "gone") {
		t.Error(got.Stdout)
	}
}

func TestSingleProgramsReadNeitherVariablesNorContexts(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	prod := u.addCluster("prod")
	u.run("context use prod", cli.ExitDone)
	u.variables = map[string]string{"NIFIKIT_URL": prod.URLs()[0], "NIFIKIT_CONTEXT": "prod", "NIFIKIT_TOKEN": "stale", "NIFIKIT_SERVER_NAME": "other"}
	u.commands = reconcile.Command.Run
	u.run("-spec docs/access.yaml", cli.ExitUsage, "exactly one store")
	u.commands = nodes.Command.Run
	u.run("", cli.ExitUsage, "--url is required")
	u.run(prod.Expand("$CONNECTION"), cli.ExitDone)
}
