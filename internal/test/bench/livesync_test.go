package bench

import (
	"fmt"
	"testing"
	"testing/synctest"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

const (
	syncGroups        = 10
	syncProcessGroups = 5
)

func syncProcessGroup(i int) string { return fmt.Sprintf("sync-%d", i) }

// syncSpec spreads users over ten groups, which hold fifteen policies: five
// global ones, and read and write on five process groups, named by path.
func syncSpec(users int) authorizer.Spec {
	var spec authorizer.Spec
	for i := range syncGroups {
		global := []nifi.Resource{nifi.ResourceCounters, nifi.ResourceProvenance, nifi.ResourceSiteToSite, nifi.ResourceSystem}
		spec.Groups = append(spec.Groups, authorizer.Group{Name: fmt.Sprintf("sync-team-%d", i), Grants: []authorizer.Grant{
			{Resource: nifi.ResourceFlow, Action: nifi.Read},
			{Resource: global[i%len(global)], Action: nifi.Read},
			{Resource: nifi.ProcessGroup(nifi.RootGroup), Path: []string{syncProcessGroup(i / 2)}, Action: []nifi.Action{nifi.Read, nifi.Write}[i%2]},
		}})
	}
	for i := range users {
		identity := fmt.Sprintf("CN=sync-user-%04d", i)
		spec.Users = append(spec.Users, authorizer.User{Identity: identity})
		spec.Groups[i%syncGroups].Members = append(spec.Groups[i%syncGroups].Members, identity)
	}
	return spec
}

// A syncRun is one run of a sequence, with the most requests that it may take.
type syncRun struct {
	name          string
	users, budget int
	writes        bool
}

func syncRuns() []syncRun {
	return []syncRun{{"first-apply", 100, 155, true}, {"nothing-to-do", 100, 5, false}, {"one-new-member", 101, 10, true}}
}

func (r syncRun) reconcile(tb testing.TB, client *nifi.Client) {
	tb.Helper()
	result, err := authorizer.Reconcile(tb.Context(), authorizer.Live(client), syncSpec(r.users), authorizer.Options{})
	if err != nil || len(result.Deferred)+len(result.Blocked) > 0 || len(result.Changes) > 0 != r.writes {
		tb.Fatalf("%s: %v\n%s", r.name, err, result)
	}
}

func TestLiveSyncStaysWithinItsRequests(t *testing.T) {
	// Virtual time keeps the client's periodic check of its node out of the count.
	synctest.Test(t, func(t *testing.T) {
		cluster, err := nifitest.New(nifitest.Config{})
		if err != nil {
			t.Fatal(err)
		}
		for i := range syncProcessGroups {
			if _, err := cluster.AddProcessGroup(cluster.RootGroupID(), syncProcessGroup(i)); err != nil {
				t.Fatal(err)
			}
		}
		count := func(run syncRun) int {
			client, err := cluster.Client()
			if err != nil {
				t.Fatal(err)
			}
			cluster.ClearRequests()
			run.reconcile(t, client)
			return len(cluster.Requests())
		}
		counts := map[string]int{}
		for _, run := range syncRuns() {
			if counts[run.name] = count(run); counts[run.name] > run.budget {
				t.Errorf("%s took %d requests, want at most %d", run.name, counts[run.name], run.budget)
			}
		}
		t.Log(counts)
		count(syncRun{name: "grow", users: 1000, writes: true})
		if got, want := count(syncRun{name: "nothing-to-do", users: 1000}), counts["nothing-to-do"]; got != want {
			t.Errorf("with 1,000 users and nothing to do: %d requests, want %d as with 100", got, want)
		}
	})
}
