package authorizer_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/authorizer/internal/access"
	"github.com/nifikit/nifikit/internal/test/testhome"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

func TestABindingMovesARoleToItsPath(t *testing.T) {
	inParallelOnBothStores(t, func(w *world) {
		w.wantPlan(`users: [{identity: ann, bindings: [{role: operator, path: [Finance]}]}]`, `
			+ user "ann"
			+ policy to write /operation/process-groups/FINANCE (Finance)
			+ user "ann" may write /operation/process-groups/FINANCE (Finance)
			+ policy to read /process-groups/FINANCE (Finance)
			+ user "CN=admin" may read /process-groups/FINANCE (Finance)…
			+ user "ann" may read /process-groups/FINANCE (Finance)
			+ user "ann" may read /flow`)
		w.wantAccess("ann may read /process-groups/CARDS", "ann cannot read /process-groups/ROOT", "ann cannot write /process-groups/FINANCE")
	})
}

func TestOwnRoles(t *testing.T) {
	inParallelOnBothStores(t, func(w *world) {
		w.place("LOADER", "PAYMENTS", "processors", "Loader")
		w.wantNotes(`
roles:
  - {name: viewer, grants: [{resource: /counters, action: read}]}
  - name: analyst
    includes: [viewer, operator]
    grants:
      - {resource: /data/process-groups/root, path: [Payments, Cards], action: read}
      - {resource: /processors, path: [Payments], name: Loader, action: write}
  - {name: watcher, includes: [reader, viewer]}
users:
  - {identity: ann, bindings: [{role: analyst, path: [Finance]}]}
  - {identity: bob, roles: [watcher]}
  - {identity: cy, roles: [viewer]}`)
		w.wantAccess("ann may read /counters", "ann may read /process-groups/FINANCE", "ann may write /processors/LOADER",
			"ann may read /data/process-groups/CARDS", "ann cannot read /data/process-groups/PAYMENTS",
			"bob may read /process-groups/ROOT", "bob may read /counters", "cy may read /counters", "cy cannot read /flow")
	})
}

func TestABindingReachesFollowersAndLeavesTheRestricted(t *testing.T) {
	inParallelOnBothStores(t, func(w *world) {
		w.place("LOADER", "PAYMENTS", "processors", "Loader")
		w.apply(`
users:
  - {identity: bob, grants: [{resource: /process-groups/PAYMENTS, action: read}, {resource: /processors, path: [Finance, Payments], name: Loader, action: read}]}
  - {identity: cy, grants: [&cards {resource: /process-groups/CARDS, action: read}]}
exclusive: [*cards]`)
		result := w.wantNotes(`users: [{identity: ann, bindings: [{role: viewer, path: []}]}]`,
			`warning: read /process-groups/CARDS (Finance > Payments > Cards): left alone, since it is narrower than the policy above it`)
		var order []string
		for _, change := range result.Changes[1:] {
			order = append(order, w.names.Replace(string(change.Resource)))
		}
		w.wantText(strings.Join(order, " "), "/processors/LOADER /process-groups/PAYMENTS /process-groups/ROOT /flow")
		w.wantAccess("ann may read /processors/LOADER", "ann cannot read /process-groups/CARDS")

		w.wantNotes(`{users: [{identity: di, bindings: [{role: viewer, path: [Finance]}]}, {identity: ann, grants: [&p {resource: /process-groups/PAYMENTS, action: read}]}], exclusive: [*p]}`,
			`left alone, since it is exclusive`)
		w.wantAccess("di may read /process-groups/FINANCE", "di cannot read /process-groups/PAYMENTS")
	})
}

func TestAPolicyWithoutMembersStopsABinding(t *testing.T) {
	inParallelOnBothStores(t, func(w *world) {
		w.apply(`{users: [{identity: bob, grants: [{resource: /process-groups/CARDS, action: write}, &cards {resource: /process-groups/CARDS, action: read}]},
			{identity: CN=admin, grants: [*cards]}], exclusive: [{resource: /process-groups/PAYMENTS, action: read}]}`)
		w.wantNotes(`users: [{identity: ann, bindings: [{role: viewer, path: [Finance]}]}]`, "read /process-groups/PAYMENTS (Finance > Payments): left alone")
		w.wantAccess("ann may read /process-groups/FINANCE", "ann cannot read /process-groups/PAYMENTS", "ann cannot read /process-groups/CARDS")
	})
}

func TestAnAdministratorBoundToTheRootReachesEveryTeam(t *testing.T) {
	inParallelOnBothStores(t, func(w *world) {
		w.apply(`users: [{identity: ann, bindings: [{role: developer, path: [Finance]}]}]`)
		w.wantNotes(`users: [{identity: bound, bindings: [{role: admin, path: []}]}]`)
		w.wantNotes(`users: [{identity: plain, roles: [admin]}]`, "an overriding policy does not inherit new grants")
		w.wantAccess("bound may write /process-groups/CARDS", "bound may read /data/process-groups/CARDS", "plain cannot write /process-groups/CARDS")
	})
}

func TestABoundContextIncludesItsSources(t *testing.T) {
	inParallelOnBothStores(t, func(w *world) {
		for _, name := range []string{"OWN", "SHARED", "BASE", "OTHER"} {
			w.place(name, "", "parameter-contexts", strings.ToLower(name))
		}
		w.inherit("OWN", "SHARED")
		w.inherit("SHARED", "BASE")
		w.wantNotes(`users: [{identity: ann, bindings: [{role: developer, path: [Finance], parameterContexts: [own, Other]}]}]`,
			`"ann" may read /parameter-contexts/BASE (base)`, `"Other" among the parameter-contexts: not found, but there is "other"`)
		w.wantAccess("ann may write /parameter-contexts/OWN", "ann may read /parameter-contexts/SHARED", "ann may read /parameter-contexts/BASE",
			"ann cannot write /parameter-contexts/SHARED", "ann cannot read /parameter-contexts/OTHER", "CN=admin may write /parameter-contexts/OWN")
	})
}

func TestAnIDBesideThePath(t *testing.T) {
	inParallelOnBothStores(t, func(w *world) {
		w.place("THIRD", "ROOT", "process-groups", "Twin")
		w.wantNotes(`users: [{identity: ann, bindings: [{role: viewer, path: [Finance], id: PAYMENTS}, {role: viewer, path: [Sales], id: CARDS}, {role: viewer, path: [Twin], id: THIRD}]}]`,
			`blocked: the binding to [Finance]: the path and the id disagree: the group there has the id "FINANCE"`,
			`blocked: the binding to [Sales]: the path and the id disagree: the group with the id "CARDS" is now "Finance > Payments > Cards"`)
		w.wantAccess("ann may read /process-groups/THIRD", "ann cannot read /process-groups/FINANCE", "ann cannot read /process-groups/CARDS")
	})
}

func TestABindingGivesDataToTheNodes(t *testing.T) {
	const (
		developer = `users: [{identity: ann, bindings: [{role: developer, path: [Finance]}]}]`
		revoke    = `remove: {grants: [{user: CN=nifi-0, resource: /data/process-groups/root, action: read}]}`
	)
	inParallelOnBothStores(t, func(w *world) {
		w.apply(revoke)
		w.wantNotes(developer)
		w.wantAccess("CN=nifi-0 may read /data/process-groups/FINANCE", "CN=nifi-0 cannot read /process-groups/FINANCE")
	})
	for clustered, mayRead := range map[string]string{"true": "cannot", "false": "may"} {
		w := bareHome(t, testhome.Config{Admin: "CN=admin", Properties: []string{"nifi.cluster.is.node=" + clustered}})
		result := w.wantNotes(developer)
		if blocked := strings.Contains(result.String(), "blocked: the binding to [Finance]: its grants on /data need the nodes too"); blocked != (clustered == "true") {
			t.Errorf("clustered = %s:\n%s", clustered, result)
		}
		w.wantAccess("ann may write /process-groups/FINANCE", "ann "+mayRead+" read /data/process-groups/FINANCE")
	}
}

func TestComponentsByName(t *testing.T) {
	inParallelOnBothStores(t, func(w *world) {
		w.place("PORT", "FINANCE", "input-ports", "from-edge")
		w.place("NAMESAKE", "PAYMENTS", "input-ports", "from-edge")
		w.place("POOL", "ROOT", "controller-services", "pool")
		w.wantPlan(`
users:
  - identity: edge
    grants:
      - {resource: /data-transfer/input-ports, path: [Finance], name: from-edge, action: write}
      - {resource: /controller-services, name: pool, action: read}
      - {resource: /processors, path: [Finance], name: later, action: read}`, `
			+ user "edge"
			+ policy to read /controller-services/POOL (pool)
			+ user "CN=admin" may read /controller-services/POOL (pool)…
			+ user "edge" may read /controller-services/POOL (pool)
			+ policy to write /data-transfer/input-ports/PORT (Finance > from-edge)
			+ user "edge" may write /data-transfer/input-ports/PORT (Finance > from-edge)
			deferred: read /processors (Finance > later): "later" among the processors: not found`)
		w.wantPlan(`remove: {grants: [{user: edge, resource: /data-transfer/input-ports, path: [Finance], name: from-edge, action: write}],
			policies: [{resource: /controller-services, name: pool, action: read}]}`, `
			- policy to read /controller-services/POOL (pool)
			- user "edge" may write /data-transfer/input-ports/PORT (Finance > from-edge)`)
	})
}

func TestMistakesOfTeamsNameTheirLine(t *testing.T) {
	inParallelOnBothStores(t, func(w *world) {
		w.place("ONE", "FINANCE", "processors", "Loader")
		w.place("TWO", "FINANCE", "processors", "Loader")
		const ann = "users:\n- identity: ann\n  roles: [reader]\n"
		for spec, says := range map[string]string{
			ann + "  bindings: [{role: develper, path: [Finance]}]":                               `unknown role "develper"`,
			ann + "  bindings: [{role: viewer}]":                                                  "missing or blank",
			ann + "  bindings: [{role: viewer, path: }]":                                          "missing or blank",
			ann + "  bindings: [{role: node, path: []}]":                                          "cannot be bound",
			ann + "  bindings: [{role: reader, path: [], parameterContexts: [a]}]":                "gives nothing on parameter contexts",
			ann + "  bindings: [{role: r, path: [Finance]}]\nroles: [{name: r}]":                  "gives nothing in a process group",
			ann + "  bindings: [{role: viewer, path: [Twin]}]":                                    `2 process groups side by side are named "Twin"`,
			ann + "  grants: [{resource: /processors, path: [Finance], name: Loader, action: r}]": `2 of the processors there are named "Loader"`,
			ann + "  grants: [{resource: /funnels, name: f, action: read}]":                       "takes no name",
			ann + "  grants: [{resource: /processors/x, name: p, action: read}]":                  "has an id already",
			ann + "owns: {paths: [[Twin]]}":                                                       `are named "Twin"`,
			ann + "roles: [{name: a, includes: [b]}, {name: b, includes: [a]}]":                   `"a > b > a"`,
			ann + "roles: [{name: admin}]":                                                        "is reserved",
			ann + "groups: [{name: g, members: [bob]}]\nowns: {users: ['b*']}":                    "owned but not declared",
			ann + "remove: {policies: [{resource: /flow, action: read}]}":                         "under remove.policies",
		} {
			w.wantMistake(spec, "team.yaml:4", says)
		}
	})
}

func TestBindingsWaitForAFlow(t *testing.T) {
	t.Parallel()
	w := homeWorld(t)
	w.store = must(authorizer.OpenFiles(w.home.Path("users.xml"), w.home.Path("authorizations.xml")))(t)
	w.wantNotes(`{users: [{identity: ann, bindings: [{role: viewer, path: [Finance], parameterContexts: [own]}]}], owns: {paths: [[Finance]]}}`,
		"deferred: the binding to [Finance]: the flow is not known", "deferred: the owned path [Finance]", "deferred: read /parameter-contexts (own)")
}

func TestAnExternalGroupTakesOverItsOldID(t *testing.T) {
	t.Parallel()
	const rename = `groups: [{name: new, external: true, renamedFrom: old}]`
	live, home := liveWorld(t, nifitest.Config{}), bareHome(t, testhome.Config{Admin: "CN=admin", Nodes: []string{"CN=nifi-0"}, LDAP: true})
	inLDAP := func(names ...string) {
		live.edit(func(a *nifitest.Access) {
			a.Groups = nil
			for _, name := range names {
				a.Groups = append(a.Groups, nifitest.Group{ID: access.DerivedID(name), Name: name, ReadOnly: true})
			}
		})
	}
	inLDAP("old", "new")
	for _, w := range []*world{live, home} {
		w.apply(`groups: [{name: old, id: ` + access.DerivedID("old") + `, external: true, grants: [{resource: /counters, action: read}]}]`)
	}
	live.wantNotes(rename, `blocked: group "new": it does not take over the grants of group "old", which still exists`)
	inLDAP("new")
	for _, w := range []*world{live, home} {
		w.wantPlan(rename, `
			+ group "new" may read /counters…
			- unknown id "`+access.DerivedID("old")+`" may read /counters`)
	}
}

// A path of [] is the root group, and a missing one is a mistake, so no copy may lose it.
func TestASpecOfTeamsSurvivesCopies(t *testing.T) {
	t.Parallel()
	spec := must(authorizer.ParseSpec(must(os.ReadFile("testdata/spec-v1-teams.yaml"))(t)))(t)
	var copied authorizer.Spec
	spec.DeepCopyInto(&copied)
	for name, got := range map[string]authorizer.Spec{
		"DeepCopy": copied,
		"JSON":     must(authorizer.ParseSpec(must(json.Marshal(spec))(t)))(t),
		"YAML":     must(authorizer.ParseSpec(must(yaml.Marshal(spec))(t)))(t),
	} {
		if diff := cmp.Diff(spec, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}
