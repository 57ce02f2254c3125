package authorizer_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/internal/test/testhome"
	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

func (w *world) wantFindings(opts authorizer.AuditOptions, want string) {
	w.Helper()
	var lines []string
	for _, finding := range must(authorizer.Audit(w.Context(), w.store, opts))(w) {
		if finding.Fix == "" {
			w.Errorf("%q has no fix", finding.Problem)
		}
		lines = append(lines, fmt.Sprintf("%s %s: %s", finding.Severity, finding.Kind, finding.Problem))
	}
	w.wantText(strings.Join(lines, "\n"), want)
}

// insert puts XML before a closing tag in one of the two files.
func (w *world) insert(file, closing, xml string) {
	w.home.Write(file, strings.Replace(w.home.Read(file), closing, xml+closing, 1))
}

func (w *world) force(spec string) {
	w.Helper()
	must(authorizer.Reconcile(w.Context(), w.store, w.spec(spec), authorizer.Options{AllowLockOut: true}))(w)
}

func TestAuditOnBothStores(t *testing.T) {
	t.Parallel()
	onBothStores(t, func(w *world) {
		w.apply(teamSpec)
		w.wantFindings(authorizer.AuditOptions{Callers: []string{"alice"}}, "")
		w.apply(`
users: [{identity: Alice, grants: [&data {resource: /data/process-groups/FINANCE, action: read}]}]
exclusive: [*data, {resource: /process-groups/CARDS, action: write}]`)
		w.wantFindings(authorizer.AuditOptions{Callers: []string{"CN=bob, OU=x"}}, `
			error unknownIdentity: user "CN=bob, OU=x": not found. It is similar to user "bob"…
			warning emptyPolicy: the policy to write /process-groups/CARDS (Finance > Payments > Cards) has no members…
			warning nearMiss: user "…
			warning nodeWithoutData: the policy to read /data/process-groups/FINANCE (Finance) leaves out user "CN=nifi-0"…`)
	})
}

func TestAuditOfFiles(t *testing.T) {
	t.Parallel()
	for name, tt := range map[string]struct {
		harm func(*world)
		want string
	}{
		"cut off":   {func(w *world) { w.home.Write(usersFile, "<tenants>") }, "error damaged: damaged file: …"},
		"no files":  {func(w *world) { w.home.Remove(usersFile, policiesFile) }, "warning wiped: there are no tenants and no policies"},
		"only seed": {func(w *world) { w.reseed(usersFile, policiesFile) }, "warning wiped: the policies are only those that NiFi seeds"},
		"no policy": {func(w *world) { w.home.Remove(policiesFile) }, "error wiped: there are tenants but no policies…"},
		"two ids":   {func(w *world) { w.insert(usersFile, "</users>", `<user identifier="2" identity="CN=admin"/>`) }, `error damaged: user "CN=admin" has two ids…`},
		"no proxy":  {func(w *world) { w.force(`exclusive: [{resource: /proxy, action: write}]`) }, `error nodeWithoutProxy: user "CN=nifi-0" is a node…`},
		"no admin":  {func(w *world) { w.force(`exclusive: [{resource: /policies, action: write}]`) }, "error noAdministrator: …"},
		"only claim": {func(w *world) {
			w.force(`{groups: [{name: g, roles: [admin]}], exclusive: [{resource: /policies, action: write}]}`)
		}, "warning noAdministrator: only a group…"},
		"empty users beside policies": {func(w *world) { w.home.Write(usersFile, "<tenants/>") }, `
			error wiped: policies refer to tenants that are gone…
			error danglingMember: unknown user id "…
			error danglingMember: unknown user id "…
			error noAdministrator: …
			error nodeWithoutProxy: …`},
		"hand-edited": {func(w *world) {
			w.insert(usersFile, "</users>", `<user identifier="`+adminID+`" identity="second"/><user identifier="3" identity="padded "/>`)
			w.insert(policiesFile, "</policies>", `<policy identifier="p" resource="/process-groups/root" action="R"/><policy identifier="p" resource="/counters" action="R"/>`+
				`<policy identifier="q" resource="/buckets" action="D"/><policy identifier="r" resource="/process-groups/gone" action="R"/>`)
		}, `
			error doesNotStart: NiFi does not start: the policy on /buckets has the action D…
			error duplicateId: the policy to read /counters is ignored…
			error duplicateId: user "second" is ignored…
			error literalRoot: the policy to read /process-groups/root grants nothing…
			warning nearMiss: user "padded " begins or ends with a space
			warning unusedPolicy: NiFi never consults the policy to delete /buckets
			warning unusedPolicy: the policy to read /process-groups/gone is unused…`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := homeWorld(t)
			tt.harm(w)
			w.wantFindings(authorizer.AuditOptions{}, tt.want)
		})
	}
}

func TestAuditFindsALiveNodeWithoutProxy(t *testing.T) {
	t.Parallel()
	w := liveWorld(t, nifitest.Config{Nodes: nifitest.Names(2)})
	w.force(`remove: {grants: [{user: CN=nifi-1, resource: /proxy, action: write}]}`)
	w.wantFindings(authorizer.AuditOptions{}, `
		error nodeWithoutProxy: user "CN=nifi-1" looks like the node nifi-1:8443…
		warning nodeWithoutProxy: the cluster has 2 nodes, but only 1 users may write /proxy`)
}

func TestAuditPredictsAMappedIdentity(t *testing.T) {
	t.Parallel()
	w := bareHome(t, testhome.Config{Admin: "CN=admin", Properties: []string{
		"nifi.security.identity.mapping.pattern.dn=CN=(.*)", "nifi.security.identity.mapping.value.dn=$1",
	}})
	w.apply(`users: [{identity: n1, roles: [node]}, {identity: CN=raw}, {identity: admin, roles: [admin]}]`)
	const prediction = `NiFi maps "CN=n1, O=ca" to user "n1, O=ca": not found. It is similar to user "n1"`
	w.wantFindings(authorizer.AuditOptions{Callers: []string{"CN=n1, O=ca"}}, `
		error unknownIdentity: `+prediction+`…
		warning nearMiss: NiFi maps a caller named "CN=raw" to "raw"…`)
	_, err := authorizer.WhatCan(t.Context(), w.store, "CN=n1, O=ca")
	wantError(t, err, nifi.ErrNotFound, prediction)
	if access := must(authorizer.WhatCan(t.Context(), w.store, "CN=n1"))(t); len(access) == 0 || access[0].User != "n1" {
		t.Errorf("the mapped user has %v", access)
	}
}

func accessLines(access []authorizer.Access) (lines string) {
	for _, a := range access {
		lines += a.String() + "\n"
	}
	return lines
}

func TestWhoCanNamesTheGroupAndTheAncestor(t *testing.T) {
	t.Parallel()
	onBothStores(t, func(w *world) {
		w.apply(teamSpec)
		w.apply(`groups: [{name: oidc, grants: [{resource: /provenance, action: read}]}]`)
		whoCan := func(resource nifi.Resource, path ...string) string {
			return accessLines(must(authorizer.WhoCan(w.Context(), w.store, authorizer.Grant{Resource: resource, Path: path, Action: "R"}))(w))
		}
		w.wantText(whoCan("/process-groups/root", "Finance"), `
			user "CN=admin" may read /process-groups/FINANCE (Finance), by the policy to read /process-groups/ROOT
			members of group "team", including those whose SSO login names it, may read /process-groups/FINANCE (Finance), by the policy to read /process-groups/ROOT
			user "alice" may read /process-groups/FINANCE (Finance), through group "team", by the policy to read /process-groups/ROOT
			user "bob" may read /process-groups/FINANCE (Finance), through group "team", by the policy to read /process-groups/ROOT`)
		w.wantText(whoCan("/provenance"), `members of group "oidc", including those whose SSO login names it…`)
		w.wantText(whoCan("/site-to-site"), "")

		_, err := authorizer.WhoCan(w.Context(), w.store, authorizer.Grant{Resource: "/process-groups/gone", Action: nifi.Read})
		wantError(w, err, nifi.ErrNotFound)
		_, err = authorizer.WhoCan(w.Context(), w.store, authorizer.Grant{Resource: "/flow", Action: nifi.Write})
		wantError(w, err, nifi.ErrInvalid)
	})
}

func TestAuditAgreesWithTheSimulator(t *testing.T) {
	t.Parallel()
	onBothStores(t, func(w *world) {
		w.apply(sealedSpec)
		w.apply(`
users:
  - {identity: carol, grants: [{resource: /policies/process-groups/FINANCE, action: write}, {resource: /data/process-groups/PAYMENTS, action: read}]}
  - {identity: bob, grants: [{resource: /controller, action: read}, {resource: /provenance-data/process-groups/FINANCE, action: read}]}`)
		resources := []nifi.Resource{nifi.ResourceFlow, nifi.ResourceCounters, nifi.ResourceParameterContexts}
		for _, name := range []string{"ROOT", "FINANCE", "PAYMENTS", "CARDS"} {
			group := nifi.ProcessGroup(w.ids.Replace(name))
			resources = append(resources, group, group.Data(), group.Policies(), group.ProvenanceData())
		}
		abilities := map[string][]authorizer.Access{}
		for _, identity := range []string{"CN=admin", "alice", "bob", "carol"} {
			abilities[identity] = must(authorizer.WhatCan(w.Context(), w.store, identity))(w)
		}
		var claims []string
		for _, resource := range resources {
			for _, action := range resource.Actions() {
				permission := authorizer.Grant{Resource: resource, Action: action}
				holders := must(authorizer.WhoCan(w.Context(), w.store, permission))(w)
				for identity, ability := range abilities {
					claims = append(claims, claimIn(holders, identity, permission), claimIn(ability, identity, permission))
				}
			}
		}
		w.wantAccess(claims...)
	})
}

// claimIn returns what an answer says about one user and one permission.
func claimIn(answer []authorizer.Access, identity string, permission authorizer.Grant) string {
	verb := "cannot"
	if slices.ContainsFunc(answer, func(a authorizer.Access) bool {
		return a.User == identity && a.Permission.Resource == permission.Resource && a.Permission.Action == permission.Action
	}) {
		verb = "may"
	}
	return fmt.Sprintf("%s %s %s %s", identity, verb, permission.Action, permission.Resource)
}
