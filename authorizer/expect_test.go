package authorizer_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/internal/test/testhome"
	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

// financeSpec lets dev read the data of Finance, and interns that of Cards.
const financeSpec = `
users: [{identity: alice}, {identity: ian}, {identity: bob}]
groups:
  - {name: dev, members: [alice], grants: [{resource: /data/process-groups/root, path: [Finance], action: read}]}
  - {name: interns, members: [ian], grants: [{resource: /data/process-groups/root, path: [Finance, Payments, Cards], action: read}]}
`

const financeData = "resource: /data/process-groups/root, path: [Finance], action: read"

func notesText(notes []authorizer.Note) string {
	var lines []string
	for _, note := range notes {
		lines = append(lines, note.Reason)
	}
	return strings.Join(lines, "\n")
}

func TestExpectationsAreJudgedOnThePlannedState(t *testing.T) {
	t.Parallel()
	const atCards = "may read /data/process-groups/CARDS (Finance > Payments > Cards)"
	onBothStores(t, func(w *world) {
		before := w.access()
		for _, tt := range []struct{ expect, unmet string }{
			{financeData + ", can: {users: [alice], groups: [dev]}, cannot: {users: [bob]}", ""},
			{financeData + ", only: {users: [CN=admin], groups: [dev, interns]}", ""},
			{financeData + ", only: {users: [CN=admin, alice, ian]}", ""},
			{financeData + ", can: {users: [ian]}", `user "ian" cannot, since the policy to read /data/process-groups/FINANCE (Finance) does not hold it`},
			{financeData + ", can: {users: [Alice]}", `user "Alice" cannot, since it does not exist…`},
			{financeData + ", cannot: {users: [ian]}", `user "ian" ` + atCards + `, through group "interns", by its own policy`},
			{financeData + ", cannot: {groups: [interns]}", `group "interns" ` + atCards + ", by its own policy\n" + `user "ian" of group "interns" may…`},
			{financeData + ", only: {users: [CN=admin], groups: [dev]}", `user "ian" ` + atCards + "…"},
			{financeData + ", cannot: {groups: [intern]}", `it cannot be judged: group "intern" does not exist…`},
			{"resource: /data/process-groups/root, path: [Finanse], action: read, cannot: {users: [bob]}", `it cannot be judged: process group "Finanse": not found…`},
			{"resource: /data/processors/gone, action: read, cannot: {users: [bob]}", "it cannot be judged: …"},
			{"resource: /proxy, action: write, only: {}", `user "CN=nifi-0" may write /proxy, by its own policy`},
			{"resource: /operation/process-groups/root, path: [Finance], action: write, only: {}", `user "CN=admin" may write /operation/process-groups/FINANCE (Finance), by the policy to write /process-groups/ROOT`},
		} {
			spec := w.spec(financeSpec + "expect: [{" + tt.expect + "}]")
			plan, err := authorizer.NewPlan(w.Context(), w.store, spec, authorizer.Options{})
			if w.wantText(notesText(plan.Unmet), tt.unmet); tt.unmet == "" {
				must(plan, err)(w)
				continue
			}
			wantError(w, err, authorizer.ErrUnmetExpectation)
			result, err := authorizer.Reconcile(w.Context(), w.store, spec, authorizer.Options{})
			wantError(w, err, authorizer.ErrUnmetExpectation, plan.Unmet[0].Reason)
			if len(plan.Changes) == 0 || len(result.Changes) > 0 || len(result.Unmet) == 0 {
				w.Errorf("planned:\n%s\ndone:\n%s", plan, result)
			}
			w.wantUnchanged(before)
		}
	})
}

func TestAnExpectationSeesAnOverrideOnAComponent(t *testing.T) {
	t.Parallel()
	w := liveWorld(t, nifitest.Config{})
	inside := must(w.cluster.AddComponent(w.ids.Replace("PAYMENTS"), "processors", "Charge"))(t)
	outside := must(w.cluster.AddComponent(w.ids.Replace("ROOT"), "processors", "Other"))(t)
	grant := func(who, id string) string {
		return "users: [{identity: " + who + ", grants: [{resource: /data/processors/" + id + ", action: read}]}]\n"
	}
	w.apply(grant("eve", inside))
	w.apply(grant("bob", outside))
	w.apply("expect: [{" + financeData + ", cannot: {users: [bob]}}]")
	for _, spec := range []string{
		"expect: [{" + financeData + ", cannot: {users: [eve]}}]",
		"expect: [{" + financeData + ", only: {users: [CN=admin]}}]",
		grant("bob", inside) + "expect: [{" + financeData + ", cannot: {users: [bob]}}]",
	} {
		_, err := w.reconcile(spec)
		wantError(t, err, authorizer.ErrUnmetExpectation, "may read /data/processors/"+inside)
	}
}

func TestAnExpectationOnOperatingSeesWriteOnAReportingTask(t *testing.T) {
	t.Parallel()
	w := liveWorld(t, nifitest.Config{})
	w.place("TASK", "", "reporting-tasks", "Metrics")
	const expect = "expect: [{resource: /operation/controller, action: write, only: {users: [CN=admin]}}]\n"
	w.apply(expect)
	_, err := w.reconcile(expect + "users: [{identity: eve, grants: [{resource: /reporting-tasks/TASK, action: write}]}]")
	wantError(t, err, authorizer.ErrUnmetExpectation, `user "eve" may write /operation/reporting-tasks/`)
}

func TestAnExpectationWarnsOfThoseWhoCouldGrantThemselves(t *testing.T) {
	t.Parallel()
	onBothStores(t, func(w *world) {
		w.apply(`users:
- {identity: lead, grants: [{resource: /policies/process-groups/root, path: [Finance, Payments], action: write}]}
- {identity: hr, grants: [{resource: /tenants, action: write}]}`)
		w.wantText(notesText(w.apply("expect: [{"+financeData+", only: {users: [CN=admin]}}]").Warnings), `
			user "hr" could grant themselves this access, with the policy to write /tenants
			user "lead" could grant themselves this access, with the policy to write /policies/process-groups/PAYMENTS (Finance > Payments)`)
	})
}

func TestAnUnmetExpectationNamesItsLine(t *testing.T) {
	t.Parallel()
	w := homeWorld(t)
	spec, source, err := authorizer.ParseSpecFiles([]authorizer.SpecFile{
		{Name: "finance.yaml", Data: []byte(financeSpec)},
		{Name: "rules.yaml", Data: []byte("expect:\n- resource: /data/process-groups/root\n  action: read\n  cannot: {users: [ian]}\n")},
	})
	_, err = authorizer.NewPlan(t.Context(), w.store, must(spec, err)(t), authorizer.Options{Source: source})
	wantError(t, err, authorizer.ErrUnmetExpectation, "(rules.yaml:4)")
}

func TestAnExpectationFailsWhereTheStoreShowsTooLittle(t *testing.T) {
	t.Parallel()
	const barsBob = "expect: [{" + financeData + ", cannot: {users: [bob]}}]\n"
	t.Run("hidden policies", func(t *testing.T) {
		w := liveWorld(t, nifitest.Config{})
		w.apply(financeSpec)
		w.edit(func(a *nifitest.Access) {
			for i, p := range a.Policies {
				if p.Resource == nifi.ResourcePolicies && p.Action == nifi.Read {
					a.Policies[i].Resource = nifi.ProcessGroup(w.ids.Replace("FINANCE")).Policies()
				}
			}
		})
		_, err := w.reconcile(barsBob)
		wantError(t, err, authorizer.ErrUnmetExpectation, "some policies are hidden")
		_, err = authorizer.NewPlan(t.Context(), w.offline(), w.spec(barsBob), authorizer.Options{})
		wantError(t, err, authorizer.ErrUnmetExpectation, "some policies are hidden")
	})
	t.Run("members in LDAP", func(t *testing.T) {
		w := bareHome(t, testhome.Config{Admin: "CN=admin", LDAP: true})
		_, err := w.reconcile(barsBob + `users: [{identity: bob, external: false}]
groups: [{name: staff, external: true, id: from-ldap, grants: [{` + financeData + `}]}]`)
		wantError(t, err, authorizer.ErrUnmetExpectation, `group "staff", whose members files do not show, may read`)
	})
	t.Run("a removed name that may be in LDAP", func(t *testing.T) {
		for holder, want := range map[string]string{
			"groups: [{name: staff, ":  `unknown group id "from-ldap", whose members files do not show, may read`,
			"users: [{identity: bob, ": `unknown user id "from-ldap", whose name files do not show, may read`,
		} {
			w := bareHome(t, testhome.Config{Admin: "CN=admin", LDAP: true})
			w.apply(barsBob + "remove: {users: [bob]}")
			w.apply(holder + "external: true, id: from-ldap, grants: [{" + financeData + "}]}]")
			_, err := w.reconcile(barsBob + "remove: {users: [bob]}")
			wantError(t, err, authorizer.ErrUnmetExpectation, want)
		}
	})
}

func TestMalformedExpectations(t *testing.T) {
	t.Parallel()
	for expect, want := range map[string]string{
		"resource: /flow, action: read":                                          "it expects nothing",
		"resource: /flwo, action: read, can: {users: [a]}":                       "unknown resource",
		`resource: /flow, action: read, only: {groups: [""]}`:                    "only",
		"resource: /flow, action: read, can: {users: [a]}, cannot: {users: [a]}": "both can and cannot",
	} {
		_, err := authorizer.ParseSpec([]byte("expect: [{" + expect + "}]"))
		wantError(t, err, authorizer.ErrInvalidSpec, want)
	}
}

func TestReadOnAContextMayComeFromTwoGroupsWithUnknownMembers(t *testing.T) {
	inParallelOnBothStores(t, func(w *world) {
		w.place("SECRETS", "", "parameter-contexts", "secrets")
		w.place("SHARED", "", "parameter-contexts", "shared")
		w.inherit("SECRETS", "SHARED")
		const secrets = "resource: /parameter-contexts, name: secrets, action: read"
		w.apply("{users: [{identity: bob, grants: [{" + secrets + "}]}], groups: [{name: interns, grants: [{" + secrets + "}]}]}")
		w.apply("expect: [{" + secrets + ", cannot: {users: [bob]}}]")

		// A token may name both groups.
		w.apply("groups: [{name: staff, grants: [{resource: /parameter-contexts, name: shared, action: read}]}]")
		const condition = "groups whose members are not known"
		for _, rule := range []string{"cannot: {groups: [interns]}", "only: {}", "can: {groups: [interns]}"} {
			_, err := w.reconcile("expect: [{" + secrets + ", " + rule + "}]")
			wantError(w, err, authorizer.ErrUnmetExpectation, `group "interns" may`, condition)
		}
		found := must(authorizer.WhoCan(w.Context(), w.store, authorizer.Grant{Resource: nifi.ResourceParameterContexts, Name: "secrets", Action: nifi.Read}))(w)
		if !slices.ContainsFunc(found, func(a authorizer.Access) bool {
			return a.Group == "interns" && strings.Contains(a.Condition, condition)
		}) {
			w.Errorf("the interns are missing from %v", found)
		}
		if matrix := must(authorizer.NewMatrix(w.Context(), w.store, authorizer.MatrixOptions{Group: "interns"}))(w); !strings.Contains(matrix.String(), condition) {
			w.Errorf("got\n%s", matrix)
		}
	})
}
