// Command quickstart shows nifikit's two main jobs with nothing but Go: it
// repairs a wiped users.xml, and drains a node of a simulated cluster.
package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/drain"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

//go:embed access.yaml
var wantedAccess []byte

func main() {
	asJSON := flag.Bool("json", false, "print the result as JSON")
	if flag.Parse(); flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(context.Background(), os.Stdout, os.Stderr, *asJSON); err != nil {
		fmt.Fprintln(os.Stderr, "quickstart:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, stdout, stderr io.Writer, asJSON bool) error {
	story := stdout
	if asJSON {
		story = stderr
	}
	repaired, err := repairAccess(ctx, story)
	if err != nil {
		return err
	}
	drained, err := drainNode(ctx, story)
	if err != nil || !asJSON {
		return err
	}
	encoder := json.NewEncoder(stdout)
	encoder.SetIndent("", "  ")
	return encoder.Encode(struct {
		Simulated bool              `json:"simulated"`
		Repair    authorizer.Result `json:"repair"`
		Drain     drain.Status      `json:"drain"`
	}{true, repaired, drained})
}

func repairAccess(ctx context.Context, story io.Writer) (authorizer.Result, error) {
	dir, err := os.MkdirTemp("", "quickstart")
	if err != nil {
		return authorizer.Result{}, err
	}
	defer os.RemoveAll(dir)
	spec, err := authorizer.ParseSpec(wantedAccess)
	if err != nil {
		return authorizer.Result{}, err
	}
	store, err := wipedStore(ctx, dir, spec)
	if err != nil {
		return authorizer.Result{}, err
	}

	fmt.Fprintln(story, "1. A restart has emptied users.xml. Merging the wanted access back in:")
	result, err := authorizer.Reconcile(ctx, store, spec, authorizer.Options{})
	for _, change := range result.Changes {
		fmt.Fprintln(story, "  ", change)
	}
	if err != nil {
		return result, err
	}
	plan, err := authorizer.NewPlan(ctx, store, spec, authorizer.Options{})
	fmt.Fprintf(story, "   A second run would make %d changes.\n", len(plan.Changes))
	return result, err
}

// wipedStore stages the accident: the policies survive, but their users do not.
func wipedStore(ctx context.Context, dir string, spec authorizer.Spec) (*authorizer.Store, error) {
	users := filepath.Join(dir, "users.xml")
	store, err := authorizer.OpenFiles(users, filepath.Join(dir, "authorizations.xml"))
	if err != nil {
		return nil, err
	}
	if _, err := authorizer.Reconcile(ctx, store, spec, authorizer.Options{}); err != nil {
		return nil, err
	}
	return store, os.WriteFile(users, []byte("<tenants><groups/><users/></tenants>\n"), 0o600)
}

func drainNode(ctx context.Context, story io.Writer) (drain.Status, error) {
	cluster, err := nifitest.New(nifitest.Config{Nodes: nifitest.Names(3)})
	if err != nil {
		return drain.Status{}, err
	}
	cluster.Node("nifi-2").Enqueue(1000)
	client, err := cluster.Client()
	if err != nil {
		return drain.Status{}, err
	}

	fmt.Fprintln(story, "2. Draining nifi-2, which holds 1000 FlowFiles. This cluster is simulated:")
	drainer := drain.New(client, drain.Options{OnEvent: func(e drain.Event) { fmt.Fprintln(story, "  ", e.Status) }})
	target, err := drainer.Resolve(ctx, "nifi-2")
	if err != nil {
		return drain.Status{}, err
	}
	status, err := drainer.Run(ctx, target)
	if err != nil {
		return status, err
	}
	held := cluster.Ledger().Held
	fmt.Fprintf(story, "   The other nodes now hold %d FlowFiles, and nifi-2 holds %d.\n", held["nifi-0"]+held["nifi-1"], held["nifi-2"])
	return status, nil
}
