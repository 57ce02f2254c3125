package authorizer_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

// simulatedClient stands in for nifi.NewClient.
func simulatedClient() *nifi.Client {
	cluster, err := nifitest.New(nifitest.Config{})
	if err != nil {
		log.Fatal(err)
	}
	client, err := cluster.Client()
	if err != nil {
		log.Fatal(err)
	}
	return client
}

func ExampleReconcile() {
	ctx, store := context.Background(), authorizer.Live(simulatedClient())
	spec, err := authorizer.ParseSpec([]byte(`
users:
  - identity: alice
groups:
  - name: analysts
    members: [alice]
    grants: [{resource: /flow, action: read}]
`))
	if err != nil {
		log.Fatal(err)
	}
	for range 2 {
		result, err := authorizer.Reconcile(ctx, store, spec, authorizer.Options{})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Print(result)
	}
	// Output:
	// + user "alice"
	// + group "analysts"
	// + user "alice" in group "analysts"
	// + group "analysts" may read /flow
	// no changes
}

func ExampleNewPlan() {
	spec := authorizer.Spec{Remove: authorizer.Removals{Users: []string{"CN=admin"}}}
	plan, err := authorizer.NewPlan(context.Background(), authorizer.Live(simulatedClient()), spec, authorizer.Options{})
	fmt.Print(plan)
	fmt.Println(err)
	// Output:
	// - user "CN=admin"
	// refusing a lock-out: the caller, user "CN=admin", would lose read /tenants
}

func ExampleOpenSnapshot() {
	ctx, live := context.Background(), authorizer.Live(simulatedClient())
	spec := authorizer.Spec{Users: []authorizer.User{{Identity: "alice", Grants: []authorizer.Grant{{Resource: nifi.ResourceFlow, Action: nifi.Read}}}}}
	snapshot, err := authorizer.TakeSnapshot(ctx, live)
	if err != nil {
		log.Fatal(err)
	}

	// In the pull request, with no access to NiFi:
	offline, err := authorizer.OpenSnapshot(snapshot)
	if err != nil {
		log.Fatal(err)
	}
	plan, err := authorizer.NewPlan(ctx, offline, spec, authorizer.Options{Effects: true, Complete: true})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(plan.Effects)

	// After the merge:
	result, err := authorizer.Reconcile(ctx, live, spec, authorizer.Options{Approved: plan.Digest, Complete: true})
	fmt.Println(result.Count(), err)
	// Output:
	// [gain: read /flow: "alice"]
	// 2 additions, 0 removals <nil>
}

func ExampleParseSpec() {
	_, err := authorizer.ParseSpec([]byte("remove:\n  users: [CN=bob, OU=NIFI]"))
	fmt.Println(err)
	// Output:
	// invalid spec: line 2: YAML reads "CN=bob" and "OU=NIFI" as two names: put each whole name in quotes, as in ["CN=bob, OU=NIFI"]
}

func ExampleRestore() {
	ctx := context.Background()
	snapshot, err := authorizer.TakeSnapshot(ctx, authorizer.Live(simulatedClient()))
	if err != nil {
		log.Fatal(err)
	}

	// A node has lost its volume.
	dir, err := os.MkdirTemp("", "conf")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	store, err := authorizer.OpenFiles(filepath.Join(dir, "users.xml"), filepath.Join(dir, "authorizations.xml"))
	if err != nil {
		fmt.Println(err)
		return
	}

	result, err := authorizer.Restore(ctx, store, snapshot, authorizer.RestoreOptions{})
	if err != nil && !errors.Is(err, authorizer.ErrNotWiped) {
		fmt.Println(err)
		return
	}
	for _, file := range result.Files {
		fmt.Println("restored", filepath.Base(file))
	}
	// Output:
	// restored users.xml
	// restored authorizations.xml
}

func ExampleWhoCan() {
	permission := authorizer.Grant{Resource: nifi.ResourceParameterContexts, Action: nifi.Write}
	access, err := authorizer.WhoCan(context.Background(), authorizer.Live(simulatedClient()), permission)
	if err != nil {
		log.Fatal(err)
	}
	for _, reason := range access {
		fmt.Println(reason)
	}
	// Output:
	// user "CN=admin" may write /parameter-contexts, by the policy to write /controller
}

func ExampleAdmit() {
	admit := authorizer.Admit(simulatedClient())
	fmt.Println(admit(context.Background(), "CN=nifi-3"))
	// Output: <nil>
}

func ExampleDismiss() {
	ctx, client := context.Background(), simulatedClient()
	if err := authorizer.Admit(client)(ctx, "CN=nifi-3"); err != nil {
		log.Fatal(err)
	}
	dismiss := authorizer.Dismiss(client)
	fmt.Println(dismiss(ctx, "CN=nifi-3"))
	fmt.Println(errors.Is(dismiss(ctx, "CN=nifi-0"), authorizer.ErrLockOut)) // It is still connected.
	// Output:
	// <nil>
	// true
}

func ExampleAudit() {
	opts := authorizer.AuditOptions{Callers: []string{"cn=Admin"}}
	findings, err := authorizer.Audit(context.Background(), authorizer.Live(simulatedClient()), opts)
	if err != nil {
		log.Fatal(err)
	}
	for _, finding := range findings {
		if finding.Severity == authorizer.SeverityError {
			fmt.Println(finding)
		}
	}
	// Output:
	// error: user "cn=Admin": not found. It is similar to user "CN=admin", but NiFi needs an exact match: rename the user or fix the identity mapping
	//   fix: add or rename the user so that it has exactly this identity, or correct the identity mapping
}

func ExampleExport() {
	ctx := context.Background()
	staging, production := authorizer.Live(simulatedClient()), authorizer.Live(simulatedClient())
	alice := authorizer.User{Identity: "alice", Grants: []authorizer.Grant{{Resource: nifi.ResourceFlow, Action: nifi.Read}}}
	if _, err := authorizer.Reconcile(ctx, staging, authorizer.Spec{Users: []authorizer.User{alice}}, authorizer.Options{}); err != nil {
		log.Fatal(err)
	}

	spec, _, err := authorizer.Export(ctx, staging)
	if err != nil {
		log.Fatal(err)
	}
	plan, err := authorizer.NewPlan(ctx, production, spec, authorizer.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(plan)
	// Output:
	// + user "alice"
	// + user "alice" may read /flow
}
