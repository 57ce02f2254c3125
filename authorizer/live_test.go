package authorizer_test

import (
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

func TestOneTenantIsReadBySearch(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		const spec = `users: [{identity: alice, exactGrants: true, grants: [{resource: /counters, action: read}]}]`
		w := liveWorld(t, nifitest.Config{})
		w.apply(`users: [{identity: alice, grants: [{resource: /system, action: read}]}]`)
		w.traffic()
		w.apply(spec)
		if reads, writes := w.traffic(); slices.Contains(reads, "GET /tenants/users") || len(writes) != 2 {
			t.Errorf("a grant and a revocation took %q and %q", reads, writes)
		}
		w.apply(spec)
		if reads, writes := w.traffic(); len(reads) != 2 || len(writes) > 0 {
			t.Errorf("nothing to do took %q and %q", reads, writes)
		}
	})
}

func TestOneSpecPerUserRunsConcurrently(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		w := liveWorld(t, nifitest.Config{Nodes: nifitest.Names(3)})
		w.cluster.Intercept(func(nifitest.Request) nifitest.Fault { return nifitest.Fault{Delay: time.Millisecond} })
		var claims []string
		var runs sync.WaitGroup
		for i := range 20 {
			spec := w.spec(fmt.Sprintf(`
users: [{identity: u%d, grants: [{resource: /process-groups/root, path: [Finance], action: write}]}]
groups: [{name: everyone, members: [u%[1]d], grants: [{resource: /counters, action: read}]}]`, i))
			claims = append(claims, fmt.Sprintf("u%d may read /counters", i), fmt.Sprintf("u%d may write /process-groups/CARDS", i))
			runs.Go(func() {
				if _, err := authorizer.Reconcile(t.Context(), w.store, spec, authorizer.Options{}); err != nil {
					t.Error(err)
				}
			})
		}
		runs.Wait()
		w.wantAccess(append(claims, "CN=admin may write /process-groups/CARDS")...)
	})
}

// Whichever request fails, the result tells what was done, the caller keeps
// its rights while they move, and the next run finishes.
func TestAFailureReturnsTheFinishedWork(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		for failing := 1; ; failing++ {
			w := liveWorld(t, nifitest.Config{})
			total := len(must(authorizer.NewPlan(t.Context(), w.store, w.spec(throughGroups), authorizer.Options{}))(t).Changes)
			writes := 0
			remove := w.cluster.Intercept(func(r nifitest.Request) nifitest.Fault {
				if r.Method != http.MethodGet {
					if writes++; writes == failing {
						return nifitest.Fault{Status: http.StatusBadRequest, Body: "injected"}
					}
				}
				return nifitest.Fault{}
			})
			first, err := w.reconcile(throughGroups)
			if remove(); err == nil {
				return
			}
			wantError(t, err, nil, "injected")
			if _, known := first.GroupIDs["admins"]; known != (failing > 1) {
				t.Errorf("write %d failed, and the ids are %v", failing, first.GroupIDs)
			}
			w.wantAccess("CN=admin may write /policies", "CN=admin may write /tenants", "CN=nifi-0 may write /proxy")
			if second := w.apply(throughGroups); len(first.Changes)+len(second.Changes) != total {
				t.Errorf("write %d failed: the runs made %d and %d of %d changes", failing, len(first.Changes), len(second.Changes), total)
			}
		}
	})
}

func TestAWriteWithoutAnAnswerIsSettledByReading(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		w := liveWorld(t, nifitest.Config{})
		w.cluster.Intercept(func(r nifitest.Request) nifitest.Fault {
			return nifitest.Fault{After: true, Drop: r.Method != http.MethodGet}
		})
		w.apply(teamSpec)
		w.wantAccess("alice may read /counters", "bob may read /flow")
	})
}

func TestWritesWhileANodeConnectsAreRetryable(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		w := liveWorld(t, nifitest.Config{Nodes: nifitest.Names(2)})
		w.store = authorizer.Live(must(w.cluster.Client(nifi.WithRetryTimeout(0)))(t))
		w.cluster.Node("nifi-1").Stop()
		if err := w.cluster.Node("nifi-1").Start(); err != nil {
			t.Fatal(err)
		}
		for w.cluster.Node("nifi-1").Status().State != nifi.Connecting {
			time.Sleep(100 * time.Millisecond)
		}
		_, err := w.reconcile(teamSpec)
		wantError(t, err, nifi.ErrUnavailable)
		time.Sleep(5 * time.Second)
		if result := w.apply(teamSpec); len(result.MissedNodes) > 0 {
			t.Errorf("missed %q", result.MissedNodes)
		}
		w.wantAccess("bob may read /flow")
	})
}

func TestADisconnectedNodeIsNamed(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		w := liveWorld(t, nifitest.Config{Nodes: nifitest.Names(3)})
		must(w.client.DisconnectNode(t.Context(), w.cluster.Node("nifi-2").Status().ID))(t)
		time.Sleep(5 * time.Second)
		w.wantText(w.apply(`users: [{identity: alice}]`).String(), `
			+ user "alice"
			missed: node nifi-2:8443 is not connected, and must be restarted to rejoin`)
		w.wantText(w.apply(`users: [{identity: alice}]`).String(), "no changes")
	})
}

func TestDanglingMembersOfALiveCluster(t *testing.T) {
	t.Parallel()
	w := liveWorld(t, nifitest.Config{})
	w.apply(teamSpec)
	w.edit(func(a *nifitest.Access) {
		a.Groups[0].Members = append(a.Groups[0].Members, "lost")
		for i, policy := range a.Policies {
			if policy.Resource == nifi.ProcessGroup(w.cluster.RootGroupID()) {
				a.Policies[i].Users = append(a.Policies[i].Users, "lost")
			}
		}
	})
	w.wantPlan(`groups: [{name: crew, renamedFrom: team, members: [carol], grants: [{resource: /process-groups/FINANCE, action: write}]}]`, `
		+ policy to write /process-groups/FINANCE (Finance)
		+ unknown id "lost" may write /process-groups/FINANCE (Finance) [inherited]
		+ user "CN=admin" may write /process-groups/FINANCE (Finance) [inherited]
		+ group "team" may write /process-groups/FINANCE (Finance)
		blocked: group "crew": NiFi would change it only by dropping unknown user id "lost"…`)
	w.wantPlan(`groups: [{name: crew, renamedFrom: team, members: [alice, carol], exactMembers: true, roles: [editor]}]`, `
		- unknown id "lost" in group "crew"
		~ group "crew", renamed from "team"
		+ group "crew" may write /process-groups/ROOT
		+ user "carol" in group "crew"
		- user "bob" in group "crew"`)
	if kept := strings.Count(fmt.Sprint(w.access().Policies), "lost"); kept != 3 {
		t.Errorf("the dangling id is in %d policies, want 3", kept)
	}
}

func TestTenantsOfAnotherProviderAreOnlyGrantedTo(t *testing.T) {
	t.Parallel()
	w := liveWorld(t, nifitest.Config{})
	w.edit(func(a *nifitest.Access) {
		a.Users = append(a.Users, nifitest.User{ID: "d", Identity: "dana", ReadOnly: true}, nifitest.User{ID: "e", Identity: "eve", ReadOnly: true})
		a.Groups = append(a.Groups, nifitest.Group{ID: "g", Name: "data-eng", ReadOnly: true, Members: []string{"d"}})
	})
	w.wantPlan(`groups: [{name: data-eng, external: true, roles: [reader]}, {name: local, external: false, members: [eve]}]`, `
		+ group "local"
		+ user "eve" in group "local"
		+ group "data-eng" may read /flow
		+ group "data-eng" may read /process-groups/ROOT`)
	w.wantPlan(`{users: [{identity: dan, renamedFrom: dana}], groups: [{name: data-eng, exactMembers: true}], remove: {users: [eve]}}`, `
		- user "eve" in group "local"
		blocked: group "data-eng": it lives in another provider…
		blocked: user "dan": user "dana" lives in another provider…
		warning: user "eve": it lives in another provider…`)
}

// On a first start the administrator may not open the canvas, so names are hidden at first.
func TestPathsResolveInOneRunOnANewCluster(t *testing.T) {
	t.Parallel()
	w := liveWorld(t, nifitest.Config{})
	w.apply(`remove: {grants: [{user: CN=admin, resource: /resources, action: read}, {user: CN=admin, resource: /process-groups/root, action: read}]}`)
	const bob = `{identity: bob, grants: [{resource: /process-groups/root, path: [Finance], action: read}]}`
	w.wantText(w.apply("users: ["+bob+"]").String(), `
		+ user "bob"
		deferred: read /process-groups/root (Finance): the names of some process groups are hidden…`)
	if result := w.apply("users: [" + bob + ", {identity: CN=admin, roles: [admin]}]"); len(result.Deferred) > 0 {
		t.Errorf("still deferred:\n%s", result)
	}
	w.wantAccess("bob may read /process-groups/CARDS", "CN=admin may read /process-groups/CARDS")
}

func TestAComponentCopiesFromAGroupInTheSameSpec(t *testing.T) {
	t.Parallel()
	w := liveWorld(t, nifitest.Config{})
	processor := "/processors/" + must(w.cluster.AddComponent(w.ids.Replace("CARDS"), "processors", "fetch"))(t)
	result := w.apply(`
users:
  - {identity: alice, grants: [{resource: /process-groups/FINANCE, action: read}]}
  - {identity: bob, grants: [{resource: ` + processor + `, action: read}]}`)
	if len(result.Deferred) > 0 {
		t.Errorf("still deferred:\n%s", result)
	}
	w.wantAccess("alice may read "+processor, "bob may read "+processor, "CN=admin may read "+processor, "bob cannot read /process-groups/CARDS")
}

func TestHiddenPoliciesAreNotTakenForAbsent(t *testing.T) {
	t.Parallel()
	w := liveWorld(t, nifitest.Config{})
	w.apply(teamSpec)
	w.apply(`users: [{identity: clerk, grants: [{resource: /flow, action: read}, {resource: /tenants, action: read}, {resource: /tenants, action: write}]}]`)
	w.store = authorizer.Live(must(w.cluster.ClientAs("clerk"))(t))
	w.wantPlan(`groups: [{name: team, members: [carol]}]`, `+ user "carol" in group "team"`)
	w.wantPlan(`users: [{identity: alice, exactGrants: true}]`, "no changes\nblocked: exactGrants and the role node: some policies are hidden…")
	// What is hidden does not concern a user whose own list is empty.
	w.wantPlan(`users: [{identity: temp, exactGrants: true}]`, `+ user "temp"`)
	w.wantPlan(`remove: {users: [temp]}`, `- user "temp"`)
	if _, err := w.reconcile(`remove: {users: [clerk]}`); !errors.Is(err, nifi.ErrForbidden) {
		t.Errorf("a deletion that the guard cannot judge gave %v", err)
	}
	if _, err := w.reconcile(`remove: {grants: [{user: alice, resource: /counters, action: read}]}`); !errors.Is(err, nifi.ErrForbidden) {
		t.Errorf("a revocation that cannot be seen gave %v", err)
	}
	wantError(t, authorizer.Admit(must(w.cluster.ClientAs("clerk"))(t))(t.Context(), "CN=nifi-9"), nil, `admit "CN=nifi-9"`)
	if w.snapshot().Info().Complete {
		t.Error("the snapshot claims to be complete")
	}
}

func TestAdmitKeepsTheOtherNodes(t *testing.T) {
	t.Parallel()
	w := liveWorld(t, nifitest.Config{})
	admit := authorizer.Admit(w.client)
	var claims []string
	for _, identity := range []string{"CN=nifi-1", "CN=nifi-2", "CN=nifi-3", "CN=nifi-0"} {
		w.traffic()
		if err := admit(t.Context(), identity); err != nil {
			t.Fatal(err)
		}
		claims = append(claims, identity+" may write /proxy", identity+" may read /data/process-groups/CARDS")
	}
	if _, writes := w.traffic(); len(writes) > 0 {
		t.Errorf("admitting a node again wrote %q", writes)
	}
	w.wantAccess(claims...)
	wantError(t, admit(t.Context(), ""), authorizer.ErrInvalidSpec, "blank")
}

func TestAStoreThatIsNotOpen(t *testing.T) {
	t.Parallel()
	for _, store := range []*authorizer.Store{nil, {}, authorizer.Live(nil)} {
		_, err := authorizer.Reconcile(t.Context(), store, authorizer.Spec{}, authorizer.Options{})
		wantError(t, err, nil, "not open")
		_, err = store.Identity(t.Context(), new(x509.Certificate))
		wantError(t, err, nil, "not open")
	}
}
