package authorizer_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/internal/test/testhome"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

func TestOwnedTenantsAreWhatTheSpecSays(t *testing.T) {
	inParallelOnBothStores(t, func(w *world) {
		w.apply(`
users: [{identity: ann@finance, roles: [reader]}, {identity: bob@finance}, {identity: cy@sales, roles: [reader]}]
groups: [{name: finance-dev, members: [ann@finance, cy@sales]}, {name: finance-old}, {name: sales}]`)
		w.wantPlan(`
users: [{identity: ann@finance, grants: [{resource: /flow, action: read}]}]
groups: [{name: finance-dev, members: [ann@finance]}]
owns: {users: ["*@finance"], groups: ["finance-*"]}`, `
			- user "cy@sales" in group "finance-dev"
			- user "ann@finance" may read /process-groups/ROOT
			- group "finance-old"
			- user "bob@finance"`)
	})
}

func TestAnOwnedExternalGroupOnlyLosesItsGrants(t *testing.T) {
	t.Parallel()
	w := liveWorld(t, nifitest.Config{})
	w.edit(func(a *nifitest.Access) {
		a.Groups = []nifitest.Group{{ID: "ldap", Name: "finance-bi", ReadOnly: true}}
	})
	w.apply(`groups: [{name: finance-bi, external: true, grants: [{resource: /flow, action: read}]}]`)
	w.wantPlan(`owns: {groups: ["finance-*"]}`, `- group "finance-bi" may read /flow`)
}

func TestDeletingALineUnderAnOwnedPathRevokes(t *testing.T) {
	inParallelOnBothStores(t, func(w *world) {
		w.place("LOADER", "CARDS", "processors", "Loader")
		w.apply(`
users:
  - {identity: ann, bindings: [{role: viewer, path: [Finance]}]}
  - {identity: bob, bindings: [{role: viewer, path: [Finance, Payments]}], grants: [{resource: /processors, path: [Finance, Payments, Cards], name: Loader, action: write}]}`)
		w.wantPlan(`{users: [{identity: bob, bindings: [{role: viewer, path: [Finance, Payments]}]}], owns: {paths: [[Finance]]}}`, `
			- policy to read /process-groups/FINANCE (Finance)
			- user "ann" may read /process-groups/PAYMENTS (Finance > Payments)
			- policy to write /processors/LOADER (Finance > Payments > Cards > Loader)`)
		w.wantAccess("ann cannot read /process-groups/CARDS", "ann may read /flow", "bob may read /processors/LOADER", "CN=admin may write /processors/LOADER")
	})
}

func TestANarrowerPolicyUnderAnOwnedPathIsBlocked(t *testing.T) {
	const (
		owns      = `owns: {paths: [[Finance]]}`
		exclusive = "users: [{identity: ann, grants: [&cards {resource: /process-groups/CARDS, action: write}]}]\nexclusive: [*cards]\n"
	)
	inParallelOnBothStores(t, func(w *world) {
		w.apply(exclusive)
		w.wantPlan(owns, `
			no changes
			blocked: write /process-groups/CARDS (Finance > Payments > Cards): it is narrower than write /process-groups/ROOT, and opening it would let in user "CN=admin"…`)
		w.wantPlan(exclusive+owns, "no changes")
		w.wantPlan("remove: {policies: [{resource: /process-groups/CARDS, action: write}]}\n"+owns, "- policy to write /process-groups/CARDS (Finance > Payments > Cards)")

		w.apply(`exclusive: [{resource: /data/process-groups/PAYMENTS, action: read}]`)
		w.wantNotes(owns, "blocked: read /data/process-groups/PAYMENTS")
	})
}

func numberedUsers(count int, keys string) string {
	var users []string
	for i := range count {
		users = append(users, fmt.Sprintf("{identity: user-%d, %s}", i, keys))
	}
	return "users: [" + strings.Join(users, ", ") + "]\n"
}

func TestTheCapOnRemovals(t *testing.T) {
	const owns = `owns: {users: ["user-*"]}`
	t.Parallel()
	for _, tt := range []struct {
		had, kept, limit int
		keys             string // of the users before; afterwards they have none
		refused          bool
	}{
		{had: 5, kept: 0},
		{had: 6, kept: 0, refused: true},
		{had: 24, kept: 18},
		{had: 23, kept: 17, refused: true},
		{had: 6, kept: 0, limit: 6},
		{had: 3, kept: 0, limit: 2, refused: true},
		{had: 3, kept: 3, keys: "roles: [reader]", refused: true},
	} {
		onBothStores(t, func(w *world) {
			w.apply(numberedUsers(tt.had, tt.keys))
			before := w.access()
			_, err := authorizer.Reconcile(w.Context(), w.store, w.spec(numberedUsers(tt.kept, "")+owns), authorizer.Options{MaxRemovals: tt.limit})
			if tt.refused {
				wantError(w, err, authorizer.ErrTooManyRemovals, "raise the maximum of removals to")
				w.wantUnchanged(before)
			} else if left := len(w.access().Users) - 2; err != nil || left != tt.kept {
				w.Errorf("%+v: %d users are left: %v", tt, left, err)
			}
		})
	}
}

func TestTheCapCountsOneRevocationOnce(t *testing.T) {
	inParallelOnBothStores(t, func(w *world) {
		teams := w.addTeams(6, 1, 0)
		const owns = `owns: {paths: [[Finance]]}`
		w.apply(teams + "\n  - {name: auditors, bindings: [{role: developer, path: [Finance]}]}\n" + owns)
		w.wantNotes(teams + "\n" + owns)
		_, err := w.reconcile(owns)
		wantError(w, err, authorizer.ErrTooManyRemovals)
	})
}

func TestOwnsCannotLockOut(t *testing.T) {
	inParallelOnBothStores(t, func(w *world) {
		before := w.access()
		_, err := authorizer.Reconcile(w.Context(), w.store, w.spec(`owns: {users: ["*"]}`), authorizer.Options{MaxRemovals: 100})
		wantError(w, err, authorizer.ErrLockOut)
		w.wantUnchanged(before)
	})
}

// addTeams adds a process group in Finance and a context for each team, and returns
// a spec that ends in its list of groups. Each team has three jobs.
func (w *world) addTeams(teams, usersPerJob, childGroups int) string {
	users, groups := "users:", "\ngroups:"
	for team := range teams {
		name := fmt.Sprintf("team%02d", team)
		w.place("GROUP_"+name, "FINANCE", "process-groups", name)
		w.place("CONTEXT_"+name, "", "parameter-contexts", name)
		for child := range childGroups {
			w.place(fmt.Sprint("CHILD_", name, child), "GROUP_"+name, "process-groups", fmt.Sprint(child))
		}
		for _, job := range []string{"viewer", "operator", "developer"} {
			var members []string
			for i := range usersPerJob {
				members = append(members, fmt.Sprintf("%s-%s-%d", name, job, i))
				users += "\n  - {identity: " + members[i] + "}"
			}
			groups += fmt.Sprintf("\n  - {name: %s-%s, members: [%s], bindings: [{role: %[2]s, path: [Finance, %[1]s], parameterContexts: [%[1]s]}]}",
				name, job, strings.Join(members, ", "))
		}
	}
	return users + groups
}

func TestRequestsOfARunWithNothingToDo(t *testing.T) {
	t.Parallel()
	const tenants, paths = `users: ["team*"], groups: ["team*"]`, `, paths: [[Finance]]`
	count := func(usersPerJob, childGroups int) (counts []int) {
		w := liveWorld(t, nifitest.Config{})
		spec := w.addTeams(20, usersPerJob, childGroups)
		for _, owns := range []string{"", tenants, tenants + paths} {
			owning := spec + "\nowns: {" + owns + "}"
			w.apply(owning)
			w.traffic()
			w.wantText(w.apply(owning).String(), "no changes")
			reads, writes := w.traffic()
			counts = append(counts, len(reads)+len(writes))
		}
		return counts
	}
	few, many, nested := count(1, 0), count(4, 0), count(1, 3)
	t.Logf("without owns, with tenants, and with paths too: %d; with three groups in each team: %d", few, nested)
	// Whether a parent's policy is read once more varies, for each of the six kinds of policy.
	if !slices.Equal(few[:2], many[:2]) || many[2] > few[2]+6 {
		t.Errorf("60 users take %d requests, and 240 take %d", few, many)
	}
	if max(few[0], few[1], nested[0], nested[1]) >= 10 {
		t.Errorf("without owned paths: %d and %d", few, nested)
	}
	// Each kind is asked for at most once a process group: in 20 teams of four, the root and Finance's own three.
	if groups := 20*4 + 4; nested[2] > nested[1]+6*groups {
		t.Errorf("with owned paths: %d", nested)
	}
}

func TestAnOwnedGroupKeepsWhatADeferredBindingMayMean(t *testing.T) {
	inParallelOnBothStores(t, func(w *world) {
		w.place("OWN", "", "parameter-contexts", "own")
		const spec = `{groups: [{name: team, bindings: [{role: viewer, path: [%s], parameterContexts: [%s]}]}], owns: {groups: [team], paths: [[Finance]]}}`
		w.apply(fmt.Sprintf(spec, "Finance", "own"))
		if result := w.wantNotes(fmt.Sprintf(spec, "Renamed", "renamed"), `group "team" stays for now`); len(result.Changes) > 0 {
			w.Errorf("something changed:\n%s", result)
		}
	})
}

func TestOwnedPathsReachFunnelsAndServices(t *testing.T) {
	t.Parallel()
	w := liveWorld(t, nifitest.Config{})
	w.place("INSIDE", "CARDS", "funnels", "")
	w.place("OUTSIDE", "ROOT", "funnels", "")
	w.place("POOL", "PAYMENTS", "controller-services", "pool")
	w.place("GLOBAL", "", "controller-services", "pool")
	w.apply(`users: [{identity: ann, grants: [{resource: /funnels/INSIDE, action: read}, {resource: /funnels/OUTSIDE, action: read},
		{resource: /controller-services/POOL, action: read}, {resource: /controller-services/GLOBAL, action: read}]}]`)
	w.wantNotes(`owns: {paths: [[Finance]]}`)
	w.wantAccess("ann cannot read /funnels/INSIDE", "ann cannot read /controller-services/POOL", "CN=admin may read /funnels/INSIDE",
		"ann may read /funnels/OUTSIDE", "ann may read /controller-services/GLOBAL")
}

func TestOnlyAStrictRunSeesAComponentsPolicyWithoutMembers(t *testing.T) {
	t.Parallel()
	w := liveWorld(t, nifitest.Config{})
	w.place("LOADER", "CARDS", "processors", "Loader")
	w.apply(`exclusive: [{resource: /processors/LOADER, action: write}]`)
	const owns = `owns: {paths: [[Finance]]}`
	w.wantPlan(owns, "no changes")
	if plan := must(authorizer.NewPlan(t.Context(), w.store, w.spec(owns), authorizer.Options{Strict: true}))(t); len(plan.Blocked) != 1 {
		t.Errorf("a strict plan:\n%s", plan)
	}
}

func TestFilesCannotMatchTheNamesOfADirectory(t *testing.T) {
	t.Parallel()
	w := bareHome(t, testhome.Config{Admin: "CN=admin", LDAP: true})
	w.apply(`groups: [{name: team-bi, id: in-ldap, external: true, roles: [reader]}]`)
	w.wantPlan(`owns: {groups: ["team-*"]}`, `
		no changes
		deferred: owns: unknown group id "in-ldap" may be owned…`)
}
