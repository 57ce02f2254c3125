package authorizer_test

import (
	"fmt"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/internal/test/testhome"
	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

func TestAnExportGivesAnotherStoreTheSameAccess(t *testing.T) {
	t.Parallel()
	onBothStores(t, func(source *world) {
		source.apply(sealedSpec)
		source.apply(`
users: [{identity: "no"}, {identity: "007"}, {identity: "CN=a, OU=#b: c"}, {identity: carol, grants: [&g {resource: /process-groups/FINANCE, action: write}]}]
groups: [{name: "null", members: ["no", "007", "CN=a, OU=#b: c"]}]
exclusive: [*g]`)
		spec, notes, err := authorizer.Export(source.Context(), source.store)
		exported := string(must(yaml.Marshal(spec))(source))
		if err != nil || len(notes) > 0 || source.names.Replace(exported) != exported {
			source.Fatalf("%v, %q in\n%s", err, notes, exported)
		}
		onBothStores(source.T, func(target *world) {
			target.apply(exported)
			if plan := must(authorizer.NewPlan(target.Context(), target.store, target.spec(exported), authorizer.Options{Strict: true}))(target); plan.String() != "no changes\n" {
				target.Errorf("drift:\n%s", plan)
			}
			target.wantAccess("bob may read /process-groups/PAYMENTS", "bob cannot read /process-groups/CARDS",
				"carol may write /process-groups/CARDS", "CN=admin cannot write /process-groups/FINANCE")
		})
	})
}

func TestExportSaysWhatIsNotPortable(t *testing.T) {
	t.Parallel()
	w := liveWorld(t, nifitest.Config{})
	twin := must(w.client.ProcessGroups(t.Context()))(t).Children[1].ID
	w.edit(func(a *nifitest.Access) {
		a.Users = append(a.Users, nifitest.User{ID: "d", Identity: "dana", ReadOnly: true}, nifitest.User{ID: "e", Identity: "eve", ReadOnly: true})
		a.Policies = append(a.Policies,
			nifitest.Policy{Resource: nifi.ProcessGroup(twin), Action: nifi.Write, Users: []string{"d", "lost"}},
			nifitest.Policy{Resource: "/process-groups/root", Action: nifi.Read, Users: []string{"e"}})
	})
	spec, notes, err := authorizer.Export(t.Context(), w.store)
	if err != nil || spec.Validate() != nil {
		t.Fatal(err, spec.Validate())
	}
	w.wantText(authorizer.Plan{Warnings: notes}.String(), `
		no changes
		warning: read /process-groups/root: left out…
		warning: unknown user id "lost": left out…
		warning: write /process-groups/`+twin+`: exported by its id…
		warning: write /process-groups/`+twin+`: not listed as exclusive…`)
	if last := spec.Users[len(spec.Users)-1]; last.Identity != "dana" || !*last.External || strings.Contains(fmt.Sprint(spec), "eve") {
		t.Errorf("want only the external user that has a grant, got %+v", spec.Users)
	}
}

func TestAnExportAppliesWhereASpecMustBeExplicit(t *testing.T) {
	t.Parallel()
	// Beside LDAP a new tenant must say where it lives, and this path looks like a split name.
	besideLDAP := func() *world {
		w := bareHome(t, testhome.Config{Admin: "CN=admin", LDAP: true})
		w.home.WriteFlow(nifi.ProcessGroupTree{ID: "r", Children: []nifi.ProcessGroupTree{
			{ID: "e", Name: "env=prod", Children: []nifi.ProcessGroupTree{{ID: "t", Name: "team=a"}}},
		}})
		return w
	}
	source, target := besideLDAP(), besideLDAP()
	source.apply(`users: [{identity: robot, external: false, grants: [{resource: /process-groups/t, action: read}]}]`)
	spec, _, err := authorizer.Export(t.Context(), source.store)
	if err != nil {
		t.Fatal(err)
	}
	target.apply(string(must(yaml.Marshal(spec))(t)))
	target.wantSameAccess(source.access())
}
