package authorizer_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

// withComponents runs a test on both stores. In Finance are the processor PROC,
// the port PORT and the group Payments. On the controller are the service SVC, the task
// TASK, and the context OWN, which inherits from BASE, whose provider is VAULT.
func withComponents(t *testing.T, test func(*world)) {
	t.Helper()
	onBothStores(t, func(w *world) {
		root, finance, payments := w.ids.Replace("ROOT"), w.ids.Replace("FINANCE"), w.ids.Replace("PAYMENTS")
		ids, names := []string{"ROOT", root, "FINANCE", finance, "PAYMENTS", payments}, []string{root, "ROOT", finance, "FINANCE", payments, "PAYMENTS"}
		for _, c := range [][3]string{
			{finance, "processors", "PROC"}, {finance, "input-ports", "PORT"}, {"", "controller-services", "SVC"}, {"", "reporting-tasks", "TASK"},
			{"", "parameter-contexts", "OWN"}, {"", "parameter-contexts", "BASE"}, {"", "parameter-providers", "VAULT"},
		} {
			id := must(w.cluster.AddComponent(c[0], c[1], c[2]))(w)
			ids, names = append(ids, c[2], id), append(names, id, c[2])
		}
		w.ids, w.names = strings.NewReplacer(ids...), strings.NewReplacer(names...)
		id := w.ids.Replace
		if err := errors.Join(w.cluster.InheritParameters(id("OWN"), id("BASE")), w.cluster.InheritParameters(id("BASE"), id("VAULT"))); err != nil {
			w.Fatal(err)
		}
		if w.home.Dir != "" {
			w.writeFlow(id(`{
				"controllerServices": [{"instanceIdentifier": "SVC"}], "reportingTasks": [{"instanceIdentifier": "TASK"}],
				"parameterProviders": [{"instanceIdentifier": "VAULT"}],
				"parameterContexts": [
					{"instanceIdentifier": "OWN", "name": "own", "inheritedParameterContexts": ["base"]},
					{"instanceIdentifier": "BASE", "name": "base", "parameterProvider": "VAULT"}],
				"rootGroup": {"instanceIdentifier": "ROOT", "processGroups": [{
					"instanceIdentifier": "FINANCE", "name": "Finance",
					"processors": [{"instanceIdentifier": "PROC"}], "inputPorts": [{"instanceIdentifier": "PORT"}],
					"processGroups": [{"instanceIdentifier": "PAYMENTS", "name": "Payments"}]}]}}`))
		}
		test(w)
	})
}

func (w *world) writeFlow(flow string) {
	w.Helper()
	var packed bytes.Buffer
	zip := gzip.NewWriter(&packed)
	if err := errors.Join(json.NewEncoder(zip).Encode(json.RawMessage(flow)), zip.Close()); err != nil {
		w.Fatal(err)
	}
	w.home.Write("flow.json.gz", packed.String())
}

// grantsTo returns a spec that gives a user permissions such as "read /flow".
func grantsTo(user string, permissions ...string) string {
	return fmt.Sprintf("users: [{identity: %s, grants: %s}]\n", user, grantList(permissions))
}

func grantList(permissions []string) string {
	var grants []string
	for _, permission := range permissions {
		action, resource, _ := strings.Cut(permission, " ")
		grants = append(grants, fmt.Sprintf("{resource: %s, action: %s}", resource, action))
	}
	return "[" + strings.Join(grants, ", ") + "]"
}

func TestAPolicyBelowOperationControllerCopiesItsMembers(t *testing.T) {
	const above = "{identity: oncall, grants: [{resource: /operation/controller, action: write}]}"
	const below = `{identity: deputy, grants: [{resource: /operation/controller-services/SVC, action: write},
		{resource: /operation/reporting-tasks/TASK, action: write}, {resource: /operation/parameter-providers/VAULT, action: write}]}`
	for name, specs := range map[string][]string{"in turn": {above, below}, "at once": {above + ", " + below}} {
		t.Run(name, func(t *testing.T) {
			withComponents(t, func(w *world) {
				w.apply(grantsTo("flow-operator", "write /operation/process-groups/root"))
				for _, users := range specs {
					if result := w.apply("users: [" + users + "]"); len(result.Deferred) > 0 {
						w.Errorf("work is left:\n%s", result)
					}
				}
				for _, resource := range []string{"controller-services/SVC", "reporting-tasks/TASK", "parameter-providers/VAULT"} {
					w.wantAccess("oncall may write /operation/"+resource, "deputy may write /operation/"+resource, "flow-operator cannot write /operation/"+resource)
				}
			})
		})
	}
}

// missingComponents ends with two ids that belong to components of another kind.
var missingComponents = []string{
	"read /parameter-contexts/gone", "write /data-transfer/input-ports/gone", "write /data-transfer/output-ports/gone",
	"read /controller-services/gone", "write /operation/reporting-tasks/gone", "read /parameter-providers/gone", "read /policies/processors/gone",
	"read /provenance-data/processors/gone", "read /data/funnels/gone", "read /labels/gone", "read /remote-process-groups/gone", "read /templates/gone",
	"read /controller/registry-clients/gone", "read /controller/flow-analysis-rules/gone", "read /connectors/gone", "read /process-groups/gone",
	"read /processors/FINANCE", "write /data-transfer/output-ports/PORT",
}

func TestNoPolicyIsWrittenForAMissingComponent(t *testing.T) {
	withComponents(t, func(w *world) {
		w.apply("users: [{identity: bob}]")
		before := w.access()
		for _, spec := range []string{grantsTo("bob", missingComponents...), "exclusive: " + grantList(missingComponents)} {
			if result := w.apply(spec); len(result.Deferred) != len(missingComponents) {
				w.Errorf("not all were deferred:\n%s", result)
			}
			w.wantUnchanged(before)
		}
		present := []string{"write /parameter-contexts/OWN", "write /data-transfer/input-ports/PORT", "read /controller-services/SVC", "read /provenance-data/processors/PROC"}
		w.apply(grantsTo("bob", present...) + "exclusive: " + grantList(present))
		for _, permission := range present {
			w.wantAccess("bob may " + permission)
		}
	})
}

func TestPoliciesOfMissingComponentsAreAuditedAndOnlyShrink(t *testing.T) {
	dead := []string{"read /parameter-contexts/gone", "write /data-transfer/input-ports/gone", "read /controller-services/gone"}
	withComponents(t, func(w *world) {
		if w.home.Dir != "" {
			flow := w.home.Read("flow.json.gz")
			w.writeFlow("{}")
			w.apply(grantsTo("bob", dead...) + "exclusive: " + grantList(dead))
			w.home.Write("flow.json.gz", flow)
		}
		for _, permission := range dead {
			action, resource, _ := strings.Cut(permission, " ")
			w.cluster.Grant("bob", nifi.Resource(resource), nifi.Action(action))
		}
		findings := must(authorizer.Audit(w.Context(), w.store, authorizer.AuditOptions{}))(w)
		if unused := slices.DeleteFunc(findings, func(f authorizer.Finding) bool { return f.Kind != authorizer.FindingUnusedPolicy }); len(unused) != len(dead) {
			w.Errorf("the audit found %v, want %q", unused, dead)
		}
		_, err := authorizer.WhoCan(w.Context(), w.store, authorizer.Grant{Resource: "/parameter-contexts/gone", Action: nifi.Read})
		wantError(w, err, nifi.ErrNotFound, "not in the flow")

		if result := w.apply(grantsTo("eve", dead...)); len(result.Changes) != 1 || len(result.Deferred) != len(dead) {
			w.Errorf("more than the user was written:\n%s", result)
		}
		w.apply("remove: {grants: [{user: bob, resource: /parameter-contexts/gone, action: read}]}")
		w.wantAccess("bob cannot read /parameter-contexts/gone")
	})
}

func TestAnIdleSyncAsksNothingAboutComponents(t *testing.T) {
	withComponents(t, func(w *world) {
		spec := grantsTo("bob", "read /parameter-contexts/OWN", "write /data-transfer/input-ports/PORT", "read /processors/PROC")
		w.apply(spec)
		w.traffic()
		w.apply(spec)
		reads, _ := w.traffic()
		if slices.ContainsFunc(reads, func(read string) bool {
			return !strings.Contains(read, "/tenants/") && !strings.HasSuffix(read, "/summary")
		}) {
			w.Errorf("an idle sync read %q", reads)
		}
	})
}

func TestAPolicyThatNiFiIgnoresIsNotCreated(t *testing.T) {
	withComponents(t, func(w *world) {
		w.apply("users: [{identity: bob}]")
		if result := w.apply(grantsTo("bob", "write /data-transfer/processors/PROC")); len(result.Changes) != 0 || len(result.Warnings) != 1 {
			w.Errorf("want only a warning:\n%s", result)
		}
	})
}

func TestARegistryClientStopsNoSnapshot(t *testing.T) {
	w := liveWorld(t, nifitest.Config{})
	must(w.cluster.AddComponent("", "controller/registry-clients", "git"))(t)
	if info := w.snapshot().Info(); !info.Complete {
		t.Errorf("the snapshot has %s", info)
	}
}

func TestRestrictedKindsWhereNiFiRestrictsNothing(t *testing.T) {
	w := liveWorld(t, nifitest.Config{Version: "2.10.0"})
	kind, emptied := nifi.RestrictedComponents("execute-code"), nifi.RestrictedComponents("access-keytab")
	w.cluster.Grant("alice", kind, nifi.Write)
	w.edit(func(a *nifitest.Access) {
		a.Policies = append(a.Policies, nifitest.Policy{Resource: emptied, Action: nifi.Write})
	})
	if result := w.apply(grantsTo("bob", "write "+string(kind), "write "+string(emptied))); len(result.Warnings) != 1 {
		t.Errorf("want a warning:\n%s", result)
	}
	alice := must(w.client.FindUser(t.Context(), "alice"))(t)
	if err := errors.Join(w.client.Revoke(t.Context(), kind, nifi.Write, alice), w.client.Grant(t.Context(), emptied, nifi.Write, alice)); err != nil {
		t.Fatal(err)
	}
	w.wantAccess("alice cannot write "+string(kind), "bob may write "+string(kind))
	holders := must(authorizer.WhoCan(t.Context(), w.store, authorizer.Grant{Resource: kind, Action: nifi.Write}))(t)
	w.wantText(w.holders(holders), "bob /restricted-components/execute-code but this NiFi ignores that policy")
}

// holders returns who is in a list, and for what, but for the administrator and the node.
func (w *world) holders(list []authorizer.Access) string {
	var lines []string
	for _, a := range list {
		if !strings.HasPrefix(a.User, "CN=") {
			lines = append(lines, strings.TrimSpace(fmt.Sprint(a.User, a.Group, " ", a.Permission.Resource, " ", a.Condition)))
		}
	}
	return strings.Join(lines, "\n")
}

func TestWhoCanWithinShowsOverrides(t *testing.T) {
	withComponents(t, func(w *world) {
		w.apply(grantsTo("on-processor", "read /data/processors/PROC"))
		w.apply(grantsTo("on-child", "read /data/process-groups/PAYMENTS"))
		w.apply(grantsTo("writer", "write /data/processors/PROC", "write /processors/PROC"))
		for question, want := range map[string]string{
			"read /data/process-groups/FINANCE":       "on-processor /data/processors/PROC\non-child /data/process-groups/PAYMENTS",
			"read /data/process-groups/PAYMENTS":      "",
			"write /operation/process-groups/FINANCE": "writer /operation/processors/PROC",
		} {
			action, resource, _ := strings.Cut(w.ids.Replace(question), " ")
			access, overrides, err := authorizer.WhoCanWithin(w.Context(), w.store, authorizer.Grant{Resource: nifi.Resource(resource), Action: nifi.Action(action)})
			if err != nil || strings.Contains(w.holders(access), "on-processor") {
				w.Fatalf("%s: %v, %v", question, access, err)
			}
			w.wantText(w.holders(overrides), want)
		}
	})
}

func TestReadingAContextNeedsItsSources(t *testing.T) {
	withComponents(t, func(w *world) {
		own := authorizer.Grant{Resource: nifi.Resource(w.ids.Replace("/parameter-contexts/OWN")), Action: nifi.Read}
		for i, resource := range []string{"/parameter-contexts/OWN", "/parameter-contexts/BASE", "/parameter-providers/VAULT"} {
			w.apply(grantsTo("bob", "read "+resource))
			claim, want := "bob cannot read /parameter-contexts/OWN", ""
			if i == 2 {
				claim, want = "bob may read /parameter-contexts/OWN", "bob /parameter-contexts/OWN"
			}
			w.wantAccess(claim)
			w.wantText(w.holders(must(authorizer.WhoCan(w.Context(), w.store, own))(w)), want)
			if held := w.holders(must(authorizer.WhatCan(w.Context(), w.store, "bob"))(w)); strings.Contains(held, string(own.Resource)) != (want != "") {
				w.Errorf("with %s, bob can:\n%s", resource, held)
			}
		}

		// Now the caller cannot see what OWN inherits from, and a home has no flow.
		w.apply(grantsTo("bob", "read /parameter-contexts/BASE") + "exclusive: " + grantList([]string{"read /parameter-contexts/BASE"}))
		if w.home.Dir != "" {
			w.writeFlow("{}")
		}
		w.wantText(w.holders(must(authorizer.WhoCan(w.Context(), w.store, own))(w)), "bob /parameter-contexts/OWN only with read on…")
	})
}
