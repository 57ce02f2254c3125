package authorizer_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/internal/test/testhome"
)

const (
	authorizersFile = "authorizers.xml"
	propertiesFile  = "nifi.properties"
	xmlFlow         = `<flowController><rootGroup><id>xml-root</id><name>NiFi Flow</name></rootGroup></flowController>`
)

// An edit changes a home's configuration.
type edit func(testhome.Home)

func replacing(old, replacement string) edit {
	return func(h testhome.Home) { h.Edit(authorizersFile, old, replacement) }
}

func inserting(before string, elements ...string) edit {
	return replacing(before, strings.Join(elements, "")+before)
}

func addTenants(id, class string, properties ...string) edit {
	return inserting("<accessPolicyProvider>", testhome.Element("userGroupProvider", id, class, properties...))
}

func addPolicies(id string, properties ...string) edit {
	return inserting("<authorizer>", testhome.Element("accessPolicyProvider", id, "authorization.FileAccessPolicyProvider", properties...))
}

func addAuthorizer(id, class string, properties ...string) edit {
	return inserting("</authorizers>", testhome.Element("authorizer", id, class, properties...))
}

func onUsers(name, value string) edit {
	return inserting("</userGroupProvider>", fmt.Sprintf("<property name=%q>%s</property>", name, value))
}

func onPolicies(name, value string) edit {
	return inserting("</accessPolicyProvider>", fmt.Sprintf("<property name=%q>%s</property>", name, value))
}

func setting(lines ...string) edit {
	return func(h testhome.Home) {
		h.Write(propertiesFile, h.Read(propertiesFile)+"\n"+strings.Join(lines, "\n"))
	}
}

func resetting(old, replacement string) edit {
	return func(h testhome.Home) { h.Edit(propertiesFile, old, replacement) }
}

func writing(name, content string) edit { return func(h testhome.Home) { h.Write(name, content) } }

func removing(names ...string) edit { return func(h testhome.Home) { h.Remove(names...) } }

func all(edits ...edit) edit {
	return func(h testhome.Home) {
		for _, e := range edits {
			e(h)
		}
	}
}

func packed(text string) string {
	var out bytes.Buffer
	zip := gzip.NewWriter(&out)
	_, _ = zip.Write([]byte(text))
	_ = zip.Close()
	return out.String()
}

// reconfigure edits the home, and opens it again.
func (w *world) reconfigure(edits ...edit) {
	w.Helper()
	all(edits...)(w.home)
	w.store = must(authorizer.OpenHome(w.home.Dir))(w)
}

func homeOfVersion(t *testing.T, version string) *world {
	t.Helper()
	config := seeding
	config.Version = version
	return bareHome(t, config)
}

func (w *world) auditErrors() (problems []string) {
	w.Helper()
	for _, finding := range must(authorizer.Audit(w.Context(), w.store, authorizer.AuditOptions{}))(w) {
		if finding.Severity == authorizer.SeverityError {
			problems = append(problems, finding.Problem)
		}
	}
	return problems
}

func TestAuditKnowsWhatStopsEachRelease(t *testing.T) {
	t.Parallel()
	const (
		one, six, eleven = "1.28.1", "2.6.0", "2.11.0"
		every            = one + " " + six + " " + eleven
		file             = "authorization.FileUserGroupProvider"
		composite        = "authorization.CompositeUserGroupProvider"
		configurable     = "authorization.CompositeConfigurableUserGroupProvider"
		ldap             = "ldap.tenants.LdapUserGroupProvider"
		managed          = "authorization.StandardManagedAuthorizer"
		legacy           = "Legacy Authorized Users File"
		part             = "User Group Provider 1"
		pattern, value   = "nifi.security.identity.mapping.pattern.a=", "nifi.security.identity.mapping.value.a="
	)
	started, unseeded := homeWorld(t), removing(usersFile, policiesFile)
	for name, tt := range map[string]struct {
		edit        edit
		stops, want string // the releases that do not start, and a part of the finding
	}{
		"text before the declaration": {inserting("<authorizers>", "\n{{ x }}\n<?xml version='1.0'?>"), every, "authorizers.xml:2: there is text outside"},
		"a late declaration":          {inserting("<authorizers>", "\n<?xml version='1.0'?>"), every, ":2: the XML declaration must come first"},
		"a second root":               {replacing("</authorizers>", "</authorizers><authorizers/>"), every, "follows the end"},
		"the end of a comment":        {inserting("<authorizer>", "-->"), every, "holds text between"},
		"a DOCTYPE":                   {inserting("<authorizers>", "<!DOCTYPE authorizers>"), eleven, "DOCTYPE"},
		"a namespace":                 {replacing("<authorizers>", `<authorizers xmlns="urn:x">`), every, "namespace"},
		"a schema's location":         {replacing("<authorizers>", `<authorizers xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="a">`), "", ""},
		"elements out of order":       {inserting("</authorizers>", testhome.Element("userGroupProvider", "late", ldap)), every, "must come before <authorizer>"},
		"an unknown element":          {inserting("</authorizer>", "<propery/>"), every, "<propery> is not allowed"},
		"an unknown attribute":        {inserting("</authorizer>", `<property name="a" value="b"/>`), every, "attribute value is not allowed"},
		"no class":                    {replacing("<class>org.apache.nifi."+managed+"</class>", ""), every, "has no <class>"},
		"a padded class":              {replacing("<class>", "<class> "), every, "unknown class"},
		"a mistyped class":            {replacing("StandardManaged", "StandartManaged"), every, "which NiFi does not have"},
		"a class from an extension":   {all(replacing("StandardManaged", "VendorManaged"), writing("../lib/vendor-1.0.nar", "")), "", ""},
		"a class of another kind":     {addAuthorizer("x", file), every, "belongs in a <userGroupProvider>"},
		"the shell's provider":        {addTenants("x", "authorization.ShellUserGroupProvider"), six + " " + eleven, "gone in NiFi 2"},
		"an unused FileAuthorizer": {
			addAuthorizer("x", "authorization.FileAuthorizer", "Users File", "conf/users.xml", "Authorizations File", "conf/authorizations.xml"),
			six + " " + eleven, "gone in NiFi 2",
		},
		"an unused single user":       {addAuthorizer("x", "authorization.single.user.SingleUserAuthorizer"), "", ""},
		"one identifier twice":        {all(addTenants("x", ldap), addTenants("x", ldap)), one + " " + six, "identifier of an earlier one"},
		"an unused file left blank":   {addTenants("x", file, "Users File", ""), every, "has no Users File"},
		"an unused file's folder":     {addTenants("x", file, "Users File", "absent/u.xml"), every, "absent is missing"},
		"an unused file cut off":      {all(addTenants("x", file, "Users File", "conf/u.xml"), writing("u.xml", "<tenants>")), every, "u.xml:1"},
		"an unused broken reference":  {addAuthorizer("x", managed, "Access Policy Provider", "gone"), every, `refers to "gone"`},
		"an empty composite":          {addTenants("x", composite, part, ""), every, "has no parts"},
		"a composite before its part": {all(addTenants("x", composite, part, "y"), addTenants("y", ldap)), eleven, "comes before its part"},
		"nothing configurable":        {addTenants("x", configurable, part, "file"), every, "has no Configurable"},
		"LDAP as configurable":        {all(addTenants("y", ldap), addTenants("x", configurable, "Configurable User Group Provider", "y")), every, "cannot edit"},
		"the configurable part twice": {addTenants("x", configurable, "Configurable User Group Provider", "file", part, "file"), every, "twice"},
		"LDAP's template":             {addTenants("x", ldap, "Url", "", "Referral Strategy", "FOLLOW"), every, "has no Url"},
		"no node group":               {onPolicies("Node Group", "nodes"), every, `the Node Group is "nodes", and there is no such group`},
		"a node group in LDAP": {
			all(addTenants("y", ldap), addTenants("x", composite, part, "file", "User Group Provider 2", "y"), onPolicies("User Group Provider", "x"), onPolicies("Node Group", "nodes")), "", "",
		},
		"a seeded node group":         {all(unseeded, onPolicies("Node Group", "nodes"), onUsers("Initial Group Identity 1", "nodes")), one, "Node Group"},
		"no administrator to seed":    {all(removing(policiesFile), onPolicies("Initial Admin Identity", "ann")), every, `Initial Admin Identity is "ann"`},
		"an administrator who left":   {onPolicies("Initial Admin Identity", "ann"), "", ""},
		"no node to seed":             {all(unseeded, onPolicies("Node Identity 9", "n9")), every, `Node Identity is "n9"`},
		"no group to seed":            {all(unseeded, onPolicies("Initial Admin Group", "ops")), six + " " + eleven, "Initial Admin Group"},
		"an unused seed":              {addPolicies("x", "User Group Provider", "file", "Authorizations File", "conf/a.xml", "Initial Admin Identity", "ann"), every, `"ann"`},
		"a comment inside a value":    {all(unseeded, onPolicies("Node Identity 9", "<!--node-->CN=admin")), eleven, `Node Identity is "node"`},
		"a name on a line of its own": {all(unseeded, onUsers("Initial User Identity 9", "\n ann\n")), every, "line break"},
		"no legacy file":              {all(unseeded, onUsers(legacy, "conf/old.xml")), one, "cannot read its Legacy"},
		"a converted legacy file":     {onUsers(legacy, "conf/old.xml"), "", ""},
		"legacy and administrator":    {all(unseeded, onPolicies(legacy, "conf/old.xml"), writing("old.xml", "<users/>")), one, "has both"},
		"a key set twice":             {setting("a=1", "a=2", "a=1"), every, "nifi.properties:6: a is set again"},
		"a key repeated":              {setting("a=1", "a = 1"), "", ""},
		"both ports":                  {setting("nifi.web.http.port=8080"), every, "both nifi.web.http.port"},
		"no port":                     {resetting("8443", "${PORT}"), every, "neither"},
		"no key for the flow":         {setting("nifi.sensitive.props.key="), every, "nifi.sensitive.props.key is blank"},
		"no key and no flow":          {all(setting("nifi.sensitive.props.key="), removing("flow.json.gz")), "", ""},
		"a URL for a host":            {setting("nifi.remote.input.host=https://a"), every, "scheme or a port"},
		"an unknown login provider":   {all(setting("nifi.security.user.login.identity.provider=x"), writing("login-identity-providers.xml", "<loginIdentityProviders/>")), every, "no <provider>"},
		"an open bracket":             {setting(pattern+"^(a", value+"b"), every, "missing closing )"},
		"a value without its group":   {setting(pattern+"CN=.*", value+"$1"), every, "names no group"},
		"a look-ahead":                {setting(pattern+"^(?!svc-)(.*)@example$", value+"$1"), "", ""},
		"conf as restore directory":   {setting("nifi.restore.directory=./conf"), every, "is the folder of"},
		"an unused file's other copy": {
			all(setting("nifi.restore.directory=restore"), addTenants("x", file, "Users File", "conf/u.xml"), writing("u.xml", "<tenants/>"), writing("../restore/u.xml", "")),
			every, "differs from its copy",
		},
		"a flow in XML": {writing("flow.json.gz", packed(xmlFlow)), six + " " + eleven, "NiFi 2 cannot read"},
		"the action of the Registry": {func(h testhome.Home) {
			h.Edit(policiesFile, "</policies>", `<policy identifier="d" resource="/flow" action="D"/></policies>`)
		}, every, "action D"},
	} {
		for version := range strings.FieldsSeq(every) {
			t.Run(name+"/"+version, func(t *testing.T) {
				t.Parallel()
				config := seeding
				config.Version = version
				w := &world{T: t, home: testhome.New(t, config)}
				for _, name := range []string{usersFile, policiesFile, "flow.json.gz"} {
					w.home.Write(name, started.home.Read(name))
				}
				w.reconfigure(tt.edit)
				got := w.auditErrors()
				blames := func(problem string) bool {
					return strings.HasPrefix(problem, "NiFi does not start") && strings.Contains(problem, tt.want)
				}
				if stops := strings.Contains(tt.stops, version); stops != slices.ContainsFunc(got, blames) || stops != (len(got) > 0) {
					t.Errorf("errors = %q; want a stop (%t) for %q", got, stops, tt.want)
				}
			})
		}
	}
}

func TestARestoreDirectoryThatIsConfLosesNoFile(t *testing.T) {
	t.Parallel()
	w := homeWorld(t)
	w.reconfigure(setting("nifi.restore.directory=conf"))
	w.apply(`users: [{identity: ann, roles: [reader]}]`)
	w.wantAccess("ann may read /flow", "CN=admin may write /policies")
}

func TestAMissingNameIsBlamedInsteadOfItsSymptoms(t *testing.T) {
	t.Parallel()
	w := homeWorld(t)
	w.reconfigure(onPolicies("Node Group", "nodes"))
	w.wantFindings(authorizer.AuditOptions{}, "error doesNotStart: NiFi does not start: …")
	w.wantPlan(`users: [{identity: ann}]`, "+ user \"ann\"\nwarning: NiFi does not start: …")
	w.wantPlan(`groups: [{name: nodes}]`, `+ group "nodes"`)

	w.reconfigure(removing(policiesFile), onPolicies("Initial Admin Identity", "bob"))
	w.wantFindings(authorizer.AuditOptions{}, "error doesNotStart: NiFi does not start: …")
	w.apply("version: 1")
	w.wantAccess("bob may write /policies")
}

func TestReconcileNeverStopsTheStart(t *testing.T) {
	t.Parallel()
	const nodes = `groups: [{name: nodes, external: false, members: [CN=nifi-0], roles: [node]}]`
	for name, tt := range map[string]struct {
		config      testhome.Config
		first, spec string
		edit        edit
	}{
		"renaming the node group": {seeding, nodes, `groups: [{name: cluster, renamedFrom: nodes}]`, onPolicies("Node Group", "nodes")},
		"removing it":             {seeding, nodes, `remove: {groups: [nodes]}`, onPolicies("Node Group", "nodes")},
		"removing it beside LDAP": {
			testhome.Config{Admin: "CN=admin", Nodes: seeding.Nodes, LDAP: true}, nodes, `remove: {groups: [nodes]}`, onPolicies("Node Group", "nodes"),
		},
		"keeping it from being seeded": {seeding, "", `remove: {groups: [nodes]}`, all(onPolicies("Node Group", "nodes"), onUsers("Initial Group Identity 1", "nodes"))},
		"an unused provider's node group": {
			seeding, nodes, `remove: {groups: [nodes]}`, addPolicies("x", "User Group Provider", "file", "Authorizations File", "conf/a.xml", "Node Group", "nodes"),
		},
		"a node that NiFi has yet to seed": {
			testhome.Config{Admin: "dana", AdminInLDAP: true, Nodes: seeding.Nodes, LDAP: true},
			`users: [{identity: robot, external: false}]`, `remove: {users: [CN=nifi-0]}`, all(),
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := bareHome(t, tt.config)
			if tt.first != "" {
				w.apply(tt.first)
			}
			w.reconfigure(tt.edit)
			before := w.home.Access()
			_, err := w.reconcile(tt.spec)
			if wantError(t, err, authorizer.ErrLockOut, "NiFi would not start"); w.home.Access() != before {
				t.Error("the files changed")
			}
		})
	}
}

func TestARestoreKeepsTheNodeGroupThatNiFiWouldSeed(t *testing.T) {
	t.Parallel()
	w := homeWorld(t)
	snapshot := w.snapshot()
	w.reconfigure(removing(usersFile), onPolicies("Node Group", "nodes"), onUsers("Initial Group Identity 1", "nodes"))
	must(w.restore(snapshot, authorizer.RestoreOptions{}))(t)
	if !strings.Contains(w.home.Read(usersFile), `name="nodes"`) {
		t.Errorf("the group is missing:\n%s", w.home.Access())
	}
}

func TestTheFlowIsTheOneThatTheReleaseReads(t *testing.T) {
	t.Parallel()
	const xmlName, jsonKey = "flow.xml.gz", "nifi.flow.configuration.json.file=./conf/new.gz"
	jsonFlow := packed(`{"rootGroup": {"instanceIdentifier": "json-root"}}`)
	onlyXML := all(removing("flow.json.gz"), resetting("flow.json.gz", xmlName), writing(xmlName, packed(xmlFlow)))
	for name, tt := range map[string]struct {
		version, root string
		edit          edit
	}{
		"only XML":              {"1.28.1", "xml-root", onlyXML},
		"JSON beside XML":       {"1.28.1", "json-root", all(onlyXML, writing("flow.json.gz", jsonFlow))},
		"JSON by its own key":   {"1.28.1", "json-root", all(onlyXML, setting(jsonKey), writing("new.gz", jsonFlow))},
		"XML under JSON's name": {"1.28.1", "json-root", all(writing("flow.json.gz", packed(xmlFlow)), writing("flow.json.json.gz", jsonFlow))},
		"a key left from 1":     {"2.6.0", "json-root", all(writing("flow.json.gz", jsonFlow), setting(jsonKey), writing("new.gz", packed(xmlFlow)))},
		"a name left from 1":    {"2.6.0", "json-root", all(resetting("flow.json.gz", xmlName), writing(xmlName, jsonFlow))},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := homeOfVersion(t, tt.version)
			w.reconfigure(tt.edit)
			w.apply(`users: [{identity: alice, roles: [reader]}]`)
			w.wantAccess("alice may read /process-groups/"+tt.root, "CN=admin may write /process-groups/"+tt.root, "CN=nifi-0 may read /data/process-groups/"+tt.root)
		})
	}
}

func TestAMilestoneSeedsNoControllerForNodes(t *testing.T) {
	t.Parallel()
	for version, verb := range map[string]string{"2.0.0-M4": "cannot", "2.0.0": "may"} {
		w := homeOfVersion(t, version)
		w.apply("version: 1")
		w.wantAccess("CN=nifi-0 " + verb + " read /controller")
	}
}

func TestTheFirstProviderOfAFileSeedsIt(t *testing.T) {
	t.Parallel()
	w := homeOfVersion(t, "1.28.1")
	w.reconfigure(resetting("=managed", "=old"), addAuthorizer("old", "authorization.FileAuthorizer",
		"Users File", "conf/../conf/users.xml", "Authorizations File", "conf/authorizations.xml", "Initial Admin Identity", "ldap-admin"))
	result := w.apply(`users: [{identity: alice}]`)
	w.wantAccess("CN=admin may write /policies", "CN=nifi-0 may write /proxy")
	if strings.Contains(w.home.Access(), "ldap-admin") || !strings.Contains(result.String(), `"ldap-admin", who gets nothing`) {
		t.Errorf("the result is\n%s", result)
	}
}

func TestWorkWaitsForEntriesThatOnlyNiFiCanWrite(t *testing.T) {
	t.Parallel()
	const legacy = "Legacy Authorized Users File"
	for want, e := range map[string]edit{
		legacy: all(onUsers(legacy, "conf/old.xml"), onPolicies(legacy, "conf/old.xml"), onPolicies("Initial Admin Identity", ""),
			writing("old.xml", `<users><user dn="CN=bob"><role name="ROLE_ADMIN"/></user></users>`)),
		`identity mapping "a"`: setting("nifi.security.identity.mapping.pattern.a=^CN=(?!svc-)(.*)$", "nifi.security.identity.mapping.value.a=$1"),
	} {
		w := homeOfVersion(t, "1.28.1")
		w.apply(baseSpec)
		w.reconfigure(e)
		w.wantPlan(`users: [{identity: ann}]`, `+ user "ann"`)

		w.home.Remove(usersFile, policiesFile)
		result := w.apply(`users: [{identity: alice, roles: [admin]}]`)
		if w.home.Access() != "" || len(result.Deferred) != 1 || !strings.Contains(result.Deferred[0].Reason, want) {
			t.Errorf("want only a deferral for %s, got\n%s", want, result)
		}
		if got := w.auditErrors(); len(got) > 0 {
			t.Errorf("the audit found %q", got)
		}
	}
}

func TestASecondUsersFileIsReadAndNeverWritten(t *testing.T) {
	t.Parallel()
	const static = `<tenants><users><user identifier="b" identity="bob"/></users></tenants>`
	w := bareHome(t, seeding)
	w.reconfigure(writing("static.xml", static), onPolicies("User Group Provider", "both"),
		addTenants("static", "authorization.FileUserGroupProvider", "Users File", "conf/static.xml"),
		addTenants("both", "authorization.CompositeConfigurableUserGroupProvider", "Configurable User Group Provider", "file", "User Group Provider 1", "static"))
	w.apply(`users: [{identity: bob, external: true, grants: [{resource: /flow, action: read}]}, {identity: ann}]`)
	w.wantAccess("bob may read /flow", "CN=admin may write /policies")
	if w.home.Read("static.xml") != static || strings.Contains(w.home.Read(usersFile), "bob") || len(w.auditErrors()) > 0 {
		t.Errorf("the audit found %q in\n%s", w.auditErrors(), w.home.Access())
	}

	want, snapshot := w.access(), w.snapshot()
	w.home.Remove(usersFile, policiesFile)
	must(w.restore(snapshot, authorizer.RestoreOptions{}))(t)
	w.wantSameAccess(want)

	w.home.Edit("static.xml", "bob", "ann")
	if got := w.auditErrors(); len(got) != 1 || !strings.Contains(got[0], "NiFi does not start") {
		t.Errorf("one name in both files gave %q", got)
	}
}

func TestDotsApplyAfterLinks(t *testing.T) {
	t.Parallel()
	w := homeWorld(t)
	w.apply(`users: [{identity: bob}]`)
	// Through the link, ".." is the real home's parent, which holds the real home.
	back := "../" + filepath.Base(w.home.Dir) + "/conf/"
	w.home.Edit(authorizersFile, "./conf/users.xml", back+usersFile)
	link := filepath.Join(t.TempDir(), "elsewhere", "current")
	if err := os.Mkdir(filepath.Dir(link), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(w.home.Dir, link); err != nil {
		t.Skip(err)
	}
	w.store = must(authorizer.OpenHome(link))(t)
	if w.apply(`remove: {users: [bob]}`); strings.Contains(w.home.Read(usersFile), "bob") {
		t.Error("bob is still in NiFi's file")
	}
}

func TestTheLauncherMayMoveTheProperties(t *testing.T) {
	t.Parallel()
	w := bareHome(t, seeding)
	w.reconfigure(writing("../etc/nifi.properties", w.home.Read(propertiesFile)), writing("bootstrap.conf", "conf.dir=./etc"), writing(propertiesFile, ""))
	w.apply("version: 1")
	w.wantAccess("CN=admin may write /policies")
}

func TestAMissingFolderIsNotAnEmptyStore(t *testing.T) {
	t.Parallel()
	w := homeWorld(t)
	w.reconfigure(replacing("./conf/users.xml", "./absent/users.xml"))
	folder := filepath.Join(w.home.Dir, "absent")
	_, err := authorizer.TakeSnapshot(t.Context(), w.store)
	wantError(t, err, fs.ErrNotExist, folder)
	_, err = authorizer.Audit(t.Context(), w.store, authorizer.AuditOptions{})
	wantError(t, err, fs.ErrNotExist, folder)
}

func TestWithoutHTTPSEveryoneMayDoEverything(t *testing.T) {
	t.Parallel()
	w := homeWorld(t)
	// NiFi does not read authorizers.xml then, so nothing in it stops the start.
	w.reconfigure(resetting("8443", ""), setting("nifi.web.http.port=8080"), addAuthorizer("x", "Unknown"))
	w.wantFindings(authorizer.AuditOptions{}, "error notEnforced: nifi.properties has an HTTP port…")
	w.wantPlan(`users: [{identity: bob}]`, "+ user \"bob\"\nwarning: access control: …")
	who := must(authorizer.WhoCan(t.Context(), w.store, authorizer.Grant{Resource: "/counters", Action: "write"}))(t)
	for _, answer := range [][]authorizer.Access{who, must(authorizer.WhatCan(t.Context(), w.store, "bob"))(t)} {
		if len(answer) != 1 || !answer[0].Everyone {
			t.Errorf("the answer is %v", answer)
		}
	}
}
