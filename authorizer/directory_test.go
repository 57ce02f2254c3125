package authorizer_test

import (
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/authorizer/internal/access"
	"github.com/nifikit/nifikit/internal/test/testhome"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

// ldapSpec grants to the tenants of a directory, under the ids that LDAP's provider derives.
var ldapSpec = strings.NewReplacer("DANA", access.DerivedID("dana"), "EVE", access.DerivedID("eve"), "ENG", access.DerivedID("data-eng")).Replace(`
users:
  - {identity: dana, external: true, id: DANA}
  - {identity: eve, external: true, id: EVE, grants: [{resource: /counters, action: read}]}
groups:
  - {name: monitors, external: false, members: [dana, eve], grants: [{resource: /system, action: read}]}
  - {name: data-eng, external: true, id: ENG, grants: [&cards {resource: /process-groups/CARDS, action: read}]}
exclusive: [*cards]`)

// liveBesideLDAP has dana, eve and dana's group data-eng in a directory, with the grants of ldapSpec.
func liveBesideLDAP(t *testing.T) *world {
	t.Helper()
	w := liveWorld(t, nifitest.Config{})
	w.edit(func(a *nifitest.Access) {
		for _, identity := range []string{"dana", "eve"} {
			a.Users = append(a.Users, nifitest.User{ID: access.DerivedID(identity), Identity: identity, ReadOnly: true})
		}
	})
	w.addLDAPGroup("data-eng")
	w.apply(ldapSpec)
	return w
}

func homeBesideLDAP(t *testing.T) *world {
	t.Helper()
	w := bareHome(t, testhome.Config{Admin: "CN=admin", Nodes: seeding.Nodes, LDAP: true})
	w.apply(ldapSpec)
	return w
}

func (w *world) addLDAPGroup(name string) {
	w.edit(func(a *nifitest.Access) {
		a.Groups = append(a.Groups, nifitest.Group{ID: access.DerivedID(name), Name: name, ReadOnly: true, Members: []string{access.DerivedID("dana")}})
	})
}

func (w *world) deleteFromLDAP(name string) {
	w.edit(func(a *nifitest.Access) {
		a.Users = slices.DeleteFunc(a.Users, func(u nifitest.User) bool { return u.Identity == name })
		a.Groups = slices.DeleteFunc(a.Groups, func(g nifitest.Group) bool { return g.Name == name })
	})
}

func TestAnExportRevokesNothingThatItCouldNotName(t *testing.T) {
	t.Parallel()
	vanished := liveBesideLDAP(t)
	vanished.deleteFromLDAP("data-eng")
	home := homeBesideLDAP(t)
	for _, w := range []*world{home, vanished} {
		spec, notes, err := authorizer.Export(t.Context(), w.store)
		noted := func(n authorizer.Note) bool {
			return strings.Contains(n.Subject, "Cards") && strings.HasPrefix(n.Reason, "not listed as exclusive")
		}
		if err != nil || !slices.ContainsFunc(notes, noted) {
			t.Fatalf("got %v, and the notes %q", err, notes)
		}
		exported := string(must(yaml.Marshal(spec))(t))
		w.wantPlan(exported, "no changes")

		target := liveBesideLDAP(t)
		target.apply(exported)
		target.wantAccess("dana may read /process-groups/CARDS")
	}
}

func TestALiveExportAppliesToFilesBesideLDAP(t *testing.T) {
	t.Parallel()
	spec, _, err := authorizer.Export(t.Context(), liveBesideLDAP(t).store)
	if err != nil {
		t.Fatal(err)
	}
	target := bareHome(t, testhome.Config{Admin: "CN=admin", LDAP: true})
	if result := target.apply(string(must(yaml.Marshal(spec))(t))); result.GroupIDs["monitors"] == "" {
		t.Errorf("the local group was not created:\n%s", result)
	}
}

func TestRemovingATenantOfADirectoryEndsItsLocalAccess(t *testing.T) {
	t.Parallel()
	w := liveBesideLDAP(t)
	w.wantPlan(`remove: {users: [dana, eve]}`, `
		- user "dana" in group "monitors"
		- user "eve" in group "monitors"
		- user "eve" may read /counters
		blocked: user "dana": it lives in another provider, which alone can delete it. It has no local memberships or grants, but keeps access through group "data-eng"…
		warning: user "eve": it lives in another provider…`)
	w.wantAccess("eve cannot read /counters", "eve cannot read /system", "dana may read /process-groups/CARDS")
	w.wantPlan(`remove: {users: [dana], groups: [data-eng]}`, `
		- group "data-eng" may read /process-groups/CARDS…
		warning: group "data-eng": it lives in another provider…
		warning: user "dana": it lives in another provider…`)

	eve, group := access.DerivedID("eve"), access.DerivedID("data-eng")
	homeBesideLDAP(t).wantPlan(`remove: {users: [eve], groups: [data-eng]}`, `
		- unknown id "`+eve+`" in group "monitors"
		- unknown id "`+eve+`" may read /counters
		- unknown id "`+group+`" may read /process-groups/CARDS…
		warning: group "data-eng": the files know it only by its id…
		warning: user "eve": the files know it only by its id…`)
}

func TestGuardProtectsACallerFromADirectory(t *testing.T) {
	t.Parallel()
	w := liveBesideLDAP(t)
	w.apply(`groups: [{name: monitors, roles: [admin]}]`)
	w.store = authorizer.Live(must(w.cluster.ClientAs("eve"))(t))
	_, err := w.reconcile(`remove: {users: [eve]}`)
	wantError(t, err, authorizer.ErrLockOut, `the caller, user "eve"`)
}

func TestAVanishedGroupLeavesNothingToALaterOne(t *testing.T) {
	t.Parallel()
	for _, spec := range []string{
		`remove: {groups: [data-eng]}`,
		`remove: {grants: [{group: data-eng, resource: /process-groups/CARDS, action: read}, {group: data-eng, resource: PROCESSOR, action: write}]}`,
	} {
		w := liveBesideLDAP(t)
		processor := "/processors/" + must(w.cluster.AddComponent(w.ids.Replace("FINANCE"), "processors", "fetch"))(t)
		w.apply(`{groups: [{name: data-eng, grants: [&p {resource: ` + processor + `, action: write}]}], exclusive: [*p]}`)
		w.deleteFromLDAP("data-eng")
		if result := w.apply(strings.Replace(spec, "PROCESSOR", processor, 1)); len(result.Changes) != 2 || !result.Complete() {
			t.Errorf("want two revocations, got:\n%s", result)
		}
		w.addLDAPGroup("data-eng")
		w.wantAccess("dana cannot read /process-groups/CARDS", "dana cannot write "+processor)
	}
}

func TestAVanishedUserLeavesItsGroups(t *testing.T) {
	t.Parallel()
	w := liveBesideLDAP(t)
	w.deleteFromLDAP("eve")
	w.wantPlan(`remove: {users: [eve]}`, `
		- unknown id "`+access.DerivedID("eve")+`" in group "monitors"
		- unknown id "`+access.DerivedID("eve")+`" may read /counters
		warning: user "eve": its former id…`)
}

// Only LDAP's ids follow from the name. Here no other tenant shows that there is a directory.
func TestAVanishedGroupThatCannotBeRecognizedIsSaidToRemain(t *testing.T) {
	t.Parallel()
	w := liveWorld(t, nifitest.Config{})
	w.edit(func(a *nifitest.Access) {
		a.Groups = append(a.Groups, nifitest.Group{ID: "object-id", Name: "sales", ReadOnly: true})
	})
	w.apply(`groups: [{name: sales, roles: [reader]}]`)
	w.deleteFromLDAP("sales")
	w.wantPlan(`remove: {groups: [sales]}`, `
		no changes
		warning: group "sales": it does not exist, but may have been unknown group id "object-id", whose access remains…`)
}

func TestALocalDuplicateIsWarnedOfAndCanBeRemoved(t *testing.T) {
	t.Parallel()
	w := liveBesideLDAP(t)
	w.wantPlan(`groups: [{name: auditors, grants: [{resource: /flow, action: read}]}]`, `
		+ group "auditors"
		+ group "auditors" may read /flow
		warning: group "auditors": it becomes a local group beside LDAP or the like…`)
	const external = `groups: [{name: auditors, external: true, grants: [{resource: /flow, action: read}]}]`
	w.wantPlan(external, "no changes\nwarning: group \"auditors\": the spec calls it external, but it is a local one…")

	w.addLDAPGroup("auditors")
	const duplicate = `group "auditors": it exists both locally and in another provider`
	w.wantPlan(`groups: [{name: auditors}]`, "no changes\nblocked: "+duplicate+"…")
	_, _, err := authorizer.Export(t.Context(), w.store)
	wantError(t, err, authorizer.ErrDamaged, duplicate, "list it under remove")
	findings := must(authorizer.Audit(t.Context(), w.store, authorizer.AuditOptions{}))(t)
	if findings[0].Severity != authorizer.SeverityError || !strings.Contains(findings[0].Problem, "both locally") {
		t.Errorf("the audit found %v", findings)
	}

	w.wantPlan(`remove: {groups: [auditors]}`, "- group \"auditors\"\nwarning: group \"auditors\": the local one is deleted…")
	w.wantPlan(external, `+ group "auditors" may read /flow`)
	w.wantAccess("dana may read /flow")
}
