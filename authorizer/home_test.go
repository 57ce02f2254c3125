package authorizer_test

import (
	"strings"
	"testing"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/internal/test/testhome"
	"github.com/nifikit/nifikit/nifi"
)

// adminID is the id that NiFi derives for CN=admin.
const adminID = "62e8d790-ce06-369b-914f-9de64907fbdd"

func (w *world) useBareFiles() {
	w.Helper()
	w.store = must(authorizer.OpenFiles(w.home.Path("users.xml"), w.home.Path("authorizations.xml")))(w)
}

func TestTheFirstEntryBringsNiFisSeed(t *testing.T) {
	t.Parallel()
	w := bareHome(t, seeding)
	result := w.apply(`users: [{identity: alice}]`)
	w.wantAccess("CN=admin may write /policies", "CN=admin may write /process-groups/ROOT", "CN=nifi-0 may write /proxy", "alice cannot read /flow")
	for _, want := range []string{`+ user "CN=nifi-0" may write /proxy [seed]`, "wrote " + w.home.Path("users.xml"), "full stop"} {
		if !strings.Contains(result.String(), want) {
			t.Errorf("the result lacks %q:\n%s", want, result)
		}
	}
	for _, id := range []string{adminID, "f99bccd1-a30e-3e4a-98a2-dbc708edc67f"} {
		if !strings.Contains(w.home.Access(), id) {
			t.Errorf("the files lack the derived id %s", id)
		}
	}
}

func TestTheSpecOutranksTheSeed(t *testing.T) {
	t.Parallel()
	w := bareHome(t, testhome.Config{Admin: "CN=admin", Nodes: []string{"CN=old", "CN=gone"}})
	const spec = `{users: [{identity: CN=admin, id: pinned}, {identity: CN=new, renamedFrom: CN=old}], remove: {users: [CN=gone]}}`
	if got := w.apply(spec).UserIDs["CN=admin"]; got != "pinned" || strings.Contains(w.home.Access(), "CN=old") || strings.Contains(w.home.Access(), "CN=gone") {
		t.Errorf("the administrator has the id %q in\n%s", got, w.home.Access())
	}
	w.wantPlan(spec, "no changes")
	w.wantAccess("CN=admin may write /tenants", "CN=new may write /proxy")
}

func TestRootIsDeferredUntilThereIsAFlow(t *testing.T) {
	t.Parallel()
	const spec = `users: [{identity: alice, roles: [reader]}]`
	w := homeWorld(t)
	flow := w.home.Read("flow.json.gz")
	w.home.Remove("flow.json.gz")
	w.wantPlan(spec, `
		+ user "alice"
		+ user "alice" may read /flow
		deferred: read /process-groups/root: the flow is not known…`)
	if strings.Contains(w.home.Access(), "/root") {
		t.Errorf("the word was stored:\n%s", w.home.Access())
	}
	w.home.Write("flow.json.gz", flow)
	w.wantPlan(spec, `+ user "alice" may read /process-groups/ROOT`)
}

func TestBareFilesGuessNoAncestors(t *testing.T) {
	t.Parallel()
	w := homeWorld(t)
	w.useBareFiles()
	w.wantPlan(`
users:
  - identity: alice
    grants:
      - {resource: /process-groups/ROOT, action: read}
      - {resource: /process-groups/FINANCE, action: write}
      - {resource: /provenance-data/process-groups/FINANCE, action: read}`, `
		+ user "alice"
		+ policy to read /provenance-data/process-groups/FINANCE
		+ user "alice" may read /provenance-data/process-groups/FINANCE
		+ user "alice" may read /process-groups/ROOT
		deferred: write /process-groups/FINANCE: the groups above it are not known…`)

	// The deferred part of the role may be this very policy.
	result := w.apply(`{users: [{identity: CN=admin, roles: [admin], exactGrants: true}], exclusive: [{resource: /process-groups/ROOT, action: read}]}`)
	if len(result.Changes) != 1 {
		t.Errorf("want only alice to go, got:\n%s", result)
	}
	w.wantAccess("CN=admin may read /process-groups/ROOT", "alice cannot read /process-groups/ROOT")
}

func TestIDsInFiles(t *testing.T) {
	t.Parallel()
	w := homeWorld(t)
	first := w.apply(`users: [{identity: alice, roles: [reader]}]`).UserIDs["alice"]
	w.apply(`users: [{identity: alicia, renamedFrom: alice}]`)
	if second := w.apply(`users: [{identity: alice}]`).UserIDs["alice"]; second == first {
		t.Error("a new user got the id of a renamed one")
	}
	w.wantAccess("alice cannot read /flow", "alicia may read /flow")

	w.wantPlan(`users: [{identity: CN=admin, id: other}]`, "no changes\nwarning: user \"CN=admin\": it keeps its id…")
	_, err := w.reconcile(`users: [{identity: mallory, id: ` + adminID + `}]`)
	wantError(t, err, authorizer.ErrInvalidSpec, `belongs to user "CN=admin"`)
}

func TestLostUsersBesidePoliciesDropNoGrantAndReviveNone(t *testing.T) {
	t.Parallel()
	w := homeWorld(t)
	ids := w.apply(`users: [{identity: alice, roles: [reader]}, {identity: bob, roles: [editor]}, {identity: carol, roles: [editor]}]`).UserIDs
	w.home.Write("users.xml", "<tenants/>")
	w.wantPlan(`users: [{identity: alice, roles: [reader]}, {identity: bob}, {identity: carol, id: `+ids["carol"]+`}]`, `
		+ user "CN=admin"
		+ user "CN=nifi-0"
		+ user "alice"
		+ user "bob"
		+ user "carol"
		warning: user "bob": created with a new id. Its likely old id "`+ids["bob"]+`"…
		warning: user "carol": it takes over all memberships and grants of the dangling id…`)
	w.wantAccess("CN=admin may read /system", "alice may read /flow", "bob cannot read /flow", "carol may write /process-groups/ROOT")
	if kept := strings.Count(w.home.Read("authorizations.xml"), ids["bob"]); kept != 3 {
		t.Errorf("the dangling id keeps %d grants, want 3", kept)
	}
}

func TestBesideLDAPANewTenantMustChoose(t *testing.T) {
	t.Parallel()
	w := bareHome(t, testhome.Config{Admin: "CN=admin", LDAP: true})
	w.apply(`users: [{identity: CN=admin}]`)
	_, err := w.reconcile(`users: [{identity: dana}]`)
	wantError(t, err, authorizer.ErrInvalidSpec, `user "dana"`, "may be in ldap", "external: false")

	w.wantPlan(`
users: [{identity: robot, external: false}, {identity: dana, external: true, id: d}]
groups: [{name: team, external: false, members: [robot, dana]}, {name: data-eng, external: true, id: g, grants: [{resource: /flow, action: read}]}]`, `
		+ user "robot"
		+ group "team"
		+ user "dana" in group "team"
		+ user "robot" in group "team"
		+ group "data-eng" may read /flow`)
	if strings.Contains(w.home.Access(), "dana") || strings.Contains(w.home.Access(), "data-eng") {
		t.Errorf("an external tenant was created:\n%s", w.home.Access())
	}
	w.wantPlan(`{users: [{identity: dana, external: true}], groups: [{name: team, members: [dana], exactMembers: true}]}`, `
		- user "robot" in group "team"
		deferred: group "team": unknown user id "d" stays…
		deferred: user "dana": it is external…`)
}

func TestPoliciesWaitForASeedThatOnlyNiFiCanWrite(t *testing.T) {
	t.Parallel()
	w := bareHome(t, testhome.Config{Admin: "dana", AdminInLDAP: true, LDAP: true})
	const robot = `{identity: robot, external: false, roles: [reader]}`
	w.wantPlan("users: ["+robot+"]", "+ user \"robot\"\ndeferred: all grants: NiFi must first seed its policies…")
	w.apply("users: [" + robot + ", {identity: dana, external: true, id: d}]")
	if w.wantAccess("robot may read /flow"); !strings.Contains(w.home.Read("authorizations.xml"), `<user identifier="d"/>`) {
		t.Errorf("the seed lacks its administrator:\n%s", w.home.Access())
	}
}

func TestEntriesThatNiFiIgnoresAreBlocked(t *testing.T) {
	t.Parallel()
	w := homeWorld(t)
	w.home.Write("users.xml", strings.Replace(w.home.Read("users.xml"), "</users>", `<user identifier="x" identity="first"/><user identifier="x" identity="second"/></users>`, 1))
	w.home.Write("authorizations.xml", strings.Replace(w.home.Read("authorizations.xml"), "</policies>",
		`<policy identifier="p" resource="/counters" action="R"/><policy identifier="p" resource="/counters" action="W"/></policies>`, 1))
	w.wantPlan(`{users: [{identity: second, roles: [admin]}, {identity: CN=admin, grants: [{resource: /counters, action: write}]}], remove: {users: [first]}}`, `
		no changes
		blocked: user "first": not deleted: another entry has its id…
		blocked: user "second": NiFi ignores it…
		blocked: write /counters: NiFi ignores this policy…`)
}

func TestDamagedFilesAreNeverTakenForEmpty(t *testing.T) {
	t.Parallel()
	for _, content := range []string{"", "<tenants>\n<users>\n<user ident", `<tenants><users><user identifier="1" identity="a"/><user identifier="2" identity="a"/></users></tenants>`} {
		w := homeWorld(t)
		w.home.Write("users.xml", content)
		before := w.home.Access()
		_, err := w.reconcile(baseSpec)
		wantError(t, err, authorizer.ErrDamaged)
		_, err = authorizer.TakeSnapshot(t.Context(), w.store)
		wantError(t, err, authorizer.ErrDamaged)
		if w.home.Access() != before {
			t.Errorf("%q was changed", content)
		}
	}
}

func TestOpenFilesNeedsTwoPaths(t *testing.T) {
	t.Parallel()
	for _, paths := range [][2]string{{"", "a.xml"}, {"u.xml", ""}, {"u.xml", "./u.xml"}} {
		_, err := authorizer.OpenFiles(paths[0], paths[1])
		wantError(t, err, nifi.ErrInvalid)
	}
}

func TestBesideLDAPARenameMustChooseToo(t *testing.T) {
	t.Parallel()
	w := bareHome(t, testhome.Config{Admin: "CN=admin", LDAP: true})
	w.apply(`users: [{identity: CN=dana, external: false}]`)
	_, err := w.reconcile(`users: [{identity: dana, renamedFrom: CN=dana}]`)
	wantError(t, err, authorizer.ErrInvalidSpec, `user "dana"`, "may be in ldap")
	w.wantPlan(`users: [{identity: dana, renamedFrom: CN=dana, external: false}]`, `~ user "dana", renamed from "CN=dana"`)
}

func TestBesideLDAPAnUnseenTenantIsNotTakenForRemoved(t *testing.T) {
	t.Parallel()
	const dana = `{identity: dana, external: true, id: d}`
	const removals = `remove: {members: [{group: team, users: [dana]}], grants: [{group: data-eng, resource: /flow, action: read}]}`
	w := bareHome(t, testhome.Config{Admin: "CN=admin", LDAP: true})
	w.apply("version: 1")
	w.wantPlan(removals, "no changes")
	w.apply(`{users: [` + dana + `], groups: [{name: team, external: false, members: [dana]}, {name: data-eng, external: true, id: g, roles: [reader]}]}`)
	w.wantPlan(removals, `
		no changes
		deferred: group "data-eng": nothing is removed yet: it may be in ldap…
		deferred: user "dana": nothing is removed yet…`)
	w.wantPlan("users: ["+dana+"]\ngroups: [{name: data-eng, external: true, id: g}]\n"+removals, `
		- user "dana" in group "team"
		- group "data-eng" may read /flow`)
}

func TestTheRestoreDirectoryLosesNothing(t *testing.T) {
	t.Parallel()
	const twin = "../restore/users.xml"
	for name, tt := range map[string]struct {
		users string
		kept  bool
	}{
		"the file is missing":          {"", true},
		"a failed start made it empty": {"<tenants/>", true},
		"it has other entries":         {`<tenants><users><user identifier="` + adminID + `" identity="CN=admin"/></users></tenants>`, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := bareHome(t, testhome.Config{Admin: "CN=admin", Properties: []string{"nifi.restore.directory=./restore"}})
			w.apply(teamSpec)
			good := w.home.Read(usersFile)
			w.home.Write(twin, good)
			if w.home.Remove(usersFile); tt.users != "" {
				w.home.Write(usersFile, tt.users)
			}
			w.apply(`users: [{identity: dave}]`)
			if now := w.home.Read(usersFile); now != w.home.Read(twin) || strings.Contains(now, "carol") != tt.kept {
				t.Errorf("the file is\n%s\nand its copy\n%s", now, w.home.Read(twin))
			}
			if !tt.kept {
				w.wantBackup(twin, good)
			}
		})
	}
}
