package authorizer_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/internal/test/testhome"
	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

// A handMade is a live world with components, whose policies are set without the planner.
type handMade struct {
	*world
	resources map[string]nifi.Resource // by a label that is the same in every world
}

// newHandMade gives the components other ids for each number of decoys.
func newHandMade(t *testing.T, decoys int) handMade {
	t.Helper()
	h := handMade{liveWorld(t, nifitest.Config{}), map[string]nifi.Resource{}}
	for range decoys {
		must(h.cluster.AddComponent(h.cluster.RootGroupID(), "labels", ""))(t)
	}
	add := func(group, kind, name string) {
		id := must(h.cluster.AddComponent(h.resources[group].ComponentID(), kind, name))(t)
		h.resources[name] = nifi.Resource("/" + kind + "/" + id)
	}
	h.resources["root"] = nifi.ProcessGroup(h.cluster.RootGroupID())
	for _, pair := range [][2]string{{"root", "Sales"}, {"Sales", "Leads"}, {"Leads", "Hot"}, {"root", "HR"}} {
		h.resources[pair[1]] = nifi.ProcessGroup(must(h.cluster.AddProcessGroup(h.resources[pair[0]].ComponentID(), pair[1]))(t))
	}
	add("Leads", "processors", "Score")
	add("Sales", "input-ports", "in")
	add("root", "controller-services", "pool")
	add("", "parameter-contexts", "sales")
	add("", "parameter-contexts", "shared")
	if err := h.cluster.InheritParameters(h.resources["sales"].ComponentID(), h.resources["shared"].ComponentID()); err != nil {
		t.Fatal(err)
	}
	h.edit(func(a *nifitest.Access) {
		for _, name := range handMadeUsers() {
			a.Users = append(a.Users, nifitest.User{ID: "id-" + name, Identity: name})
		}
		a.Groups = append(a.Groups, nifitest.Group{ID: "id-team", Name: "team", Members: []string{"id-ann", "id-bob"}})
	})
	return h
}

func handMadeUsers() []string { return []string{"ann", "bob", "cy"} }

// share puts a tenant into a policy. A new one starts with the inherited members if copies is set.
func (h handMade) share(tenant string, action nifi.Action, resource nifi.Resource, copies bool) {
	h.Helper()
	policy := nifitest.Policy{ID: string(action) + strings.ReplaceAll(string(resource), "/", "-"), Resource: resource, Action: action}
	if inherited, err := h.client.EffectivePolicy(h.Context(), resource, action); err == nil && copies {
		for _, user := range inherited.Users {
			policy.Users = append(policy.Users, user.ID)
		}
		for _, group := range inherited.Groups {
			policy.Groups = append(policy.Groups, group.ID)
		}
	}
	h.edit(func(a *nifitest.Access) {
		at := slices.IndexFunc(a.Policies, func(p nifitest.Policy) bool { return p.Resource == resource && p.Action == action })
		if at < 0 {
			at, a.Policies = len(a.Policies), append(a.Policies, policy)
		}
		members := &a.Policies[at].Users
		if tenant == "team" {
			members = &a.Policies[at].Groups
		}
		if tenant != "" && !slices.Contains(*members, "id-"+tenant) {
			*members = append(*members, "id-"+tenant)
		}
	})
}

// giveJob shares what a viewer (0), an operator (1) or a developer (2) needs, unless skip says otherwise.
func (h handMade) giveJob(tenant string, job int, place string, skip, copies func() bool) {
	group, context := h.resources[place], h.resources["sales"]
	reads, writes := []nifi.Resource{nifi.ResourceFlow, group, context, h.resources["shared"]}, []nifi.Resource{}
	switch job {
	case 1:
		writes = append(writes, group.Operation())
	case 2:
		reads, writes = append(reads, group.Data(), group.ProvenanceData(), nifi.ResourceProvenance), append(writes, group, group.Data(), context)
	}
	for i, resource := range append(reads, writes...) {
		if action := map[bool]nifi.Action{true: nifi.Read, false: nifi.Write}[i < len(reads)]; !skip() {
			h.share(tenant, action, resource, copies())
		}
	}
}

func always() bool { return true }
func never() bool  { return false }

// permissions maps a label to each resource that NiFi checks.
func (h handMade) permissions() map[string]nifi.Resource {
	all := map[string]nifi.Resource{"flow": nifi.ResourceFlow, "provenance": nifi.ResourceProvenance, "contexts": nifi.ResourceParameterContexts, "controller": nifi.ResourceController}
	for label, r := range h.resources {
		for i, aspect := range []nifi.Resource{r, r.Data(), r.ProvenanceData(), r.Operation(), r.Policies(), r.DataTransfer()} {
			if aspect.Enforced(nifi.Version{}) {
				all[fmt.Sprint(label, " ", i)] = aspect
			}
		}
	}
	return all
}

// allowed is the simulator's verdict on everyone and everything.
func (h handMade) allowed() map[string]bool {
	verdicts := map[string]bool{}
	for label, resource := range h.permissions() {
		for _, action := range resource.Actions() {
			for _, user := range append(handMadeUsers(), "CN=admin", "CN=nifi-0") {
				verdicts[fmt.Sprint(user, " ", action, " ", label)] = h.cluster.Allowed(user, resource, action)
			}
		}
	}
	return verdicts
}

// export returns the export as text, and checks that applying that changes nothing.
func (w *world) export(opts authorizer.ExportOptions) (text, notes string) {
	w.Helper()
	spec, warnings, err := authorizer.ExportWith(w.Context(), w.store, opts)
	if err != nil {
		w.Fatal(err)
	}
	text, before := written(w, spec.WriteYAML), w.access()
	if result := w.apply(text); len(result.Changes)+len(result.Blocked) > 0 {
		w.Errorf("%+v: the export\n%s\ndid this to its source:\n%s", opts, text, result)
	}
	w.wantUnchanged(before)
	for _, warning := range warnings {
		notes += w.names.Replace(warning.String()) + "\n"
	}
	return text, notes
}

func TestACompactExportUsesRolesAndNames(t *testing.T) {
	t.Parallel()
	h := newHandMade(t, 0)
	h.giveJob("team", 2, "Sales", never, always)
	h.giveJob("cy", 1, "Leads", never, always)
	h.share("cy", nifi.Write, h.resources["in"].DataTransfer(), false)
	h.share("ann", nifi.Write, h.resources["Score"], false)
	text, notes := h.export(authorizer.ExportOptions{Compact: true, Owns: true})
	const want = `version: 1
users:
  - identity: CN=admin
    bindings:
      - {role: admin, path: []}
  - identity: CN=nifi-0
    roles:
      - node
  - identity: ann
    grants:
      - resource: /processors
        path: [Sales, Leads]
        name: Score
        action: write
  - identity: bob
  - identity: cy
    bindings:
      - {role: operator, path: [Sales, Leads], parameterContexts: [sales]}
    grants:
      - resource: /data-transfer/input-ports
        path: [Sales]
        name: in
        action: write
groups:
  - name: team
    members:
      - ann
      - bob
    bindings:
      - {role: developer, path: [Sales], parameterContexts: [sales]}
exclusive:
  - resource: /processors
    path: [Sales, Leads]
    name: Score
    action: write
owns:
  users:
    - '*'
  groups:
    - '*'
  paths: [[]]
`
	if diff := cmp.Diff(want, text); diff != "" || notes != "" {
		t.Errorf("%s\n%s", notes, diff)
	}

	frozen := h.allowed()
	h.share("bob", nifi.Read, h.resources["HR"], true)
	h.share("bob", nifi.Write, nifi.ResourceController, true)
	h.apply(text)
	if diff := cmp.Diff(frozen, h.allowed()); diff != "" {
		t.Errorf("ownership left later grants in place:\n%s", diff)
	}
}

func TestExportsOfRandomClustersKeepTheirAccess(t *testing.T) {
	t.Parallel()
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 0))
		pick := func(from ...string) string { return from[random.IntN(len(from))] }
		oneIn := func(n int) func() bool { return func() bool { return random.IntN(n) == 0 } }
		mostly := func() bool { return !oneIn(6)() }
		source, target := newHandMade(t, 0), newHandMade(t, 1)
		resources := source.permissions()
		delete(resources, "controller")
		labels := slices.Sorted(maps.Keys(resources))
		for range 2 + random.IntN(12) {
			if resource := resources[pick(labels...)]; oneIn(3)() {
				source.giveJob(pick("ann", "cy", "team"), random.IntN(3), pick("root", "Sales", "Leads", "Hot"), oneIn(15), mostly)
			} else {
				source.share(pick("", "ann", "bob", "cy", "team"), resource.Actions()[random.IntN(len(resource.Actions()))], resource, mostly())
			}
		}

		source.export(authorizer.ExportOptions{Owns: true})
		text, notes := source.export(authorizer.ExportOptions{Compact: true, Owns: seed%2 == 0})
		for label, resource := range source.resources {
			if strings.Contains(text, resource.ComponentID()) || label != "root" && resource == target.resources[label] {
				t.Fatalf("seed %d: the id of %s is exported, or the same in the target:\n%s", seed, label, text)
			}
		}
		result := target.apply(text)
		if diff := cmp.Diff(source.allowed(), target.allowed()); diff != "" || notes != "" || !result.Complete() {
			t.Fatalf("seed %d: %s\n%s\n%s\n%s", seed, notes, text, result, diff)
		}
	}
}

func TestAnExportNeverOwnsWhatItCouldNotName(t *testing.T) {
	t.Parallel()
	h := newHandMade(t, 0)
	twin := must(h.cluster.AddComponent(h.resources["Leads"].ComponentID(), "processors", "Score"))(t)
	h.edit(func(a *nifitest.Access) {
		a.Users = append(a.Users, nifitest.User{ID: "id-tab", Identity: "a\tb"}, nifitest.User{ID: "id-star", Identity: "a*"})
	})
	h.share("tab", nifi.Read, h.resources["Hot"], false)
	h.share("lost", nifi.Write, h.resources["Leads"], true)
	h.share("ann", nifi.Write, nifi.Processor(twin), true)
	h.share("cy", nifi.Read, "/process-groups/root", false)
	for _, compact := range []bool{false, true} {
		text, notes := h.export(authorizer.ExportOptions{Compact: compact, Owns: true})
		for _, want := range []string{twin, "exported by its id", `user "a\tb": not owned`, `user "a*": not owned`, "(Sales > Leads > Hot): its process group and those above it are not owned"} {
			if !strings.Contains(notes, want) {
				t.Errorf("%q is missing from\n%s", want, notes)
			}
		}
		if owns := h.spec(text).Owns; !cmp.Equal(owns.Paths, []authorizer.Path{{"Finance"}, {"HR"}}) || !slices.Contains(owns.Users, "ann") {
			t.Errorf("it owns %+v", owns)
		}
	}

	h.edit(func(a *nifitest.Access) {
		a.Policies = slices.DeleteFunc(a.Policies, func(p nifitest.Policy) bool { return p.Resource == nifi.ResourceResources })
	})
	_, _, err := authorizer.ExportWith(t.Context(), h.store, authorizer.ExportOptions{Owns: true})
	wantError(t, err, nifi.ErrForbidden, "/resources")
}

func TestAnExportOfFilesBesideLDAPRevokesNothing(t *testing.T) {
	t.Parallel()
	w := bareHome(t, testhome.Config{Admin: "CN=admin", Nodes: []string{"CN=nifi-0"}, LDAP: true})
	w.apply(`
users: [{identity: CN=admin, roles: [admin]}, {identity: dana, external: true, id: from-ldap, grants: [{resource: /process-groups/PAYMENTS, action: read}]}]
groups: [{name: local, external: false, members: [dana], bindings: [{role: viewer, path: [Finance]}]}]`)
	opts := authorizer.ExportOptions{Compact: true, Owns: true}
	if text, notes := w.export(opts); !strings.Contains(text, "{role: viewer, path: [Finance]}") || !strings.Contains(notes, `group "local": not owned`) {
		t.Errorf("%s\n%s", text, notes)
	}
	w.store = must(authorizer.OpenFiles(w.home.Path(usersFile), w.home.Path(policiesFile)))(t)
	if _, notes := w.export(opts); !strings.Contains(notes, "no process group is owned") {
		t.Error(notes)
	}
}

func TestOwnershipFromFilesRevokesNothingOnTheLiveCluster(t *testing.T) {
	t.Parallel()
	w := bareHome(t, testhome.Config{Admin: "CN=admin", Nodes: []string{"CN=nifi-0"}, LDAP: true})
	w.apply(baseSpec)
	w.apply(`
users: [{identity: dana, external: true, id: ldap-dana, grants: [{resource: /counters, action: read}]}]
groups: [{name: staff, external: true, id: ldap-staff, bindings: [{role: viewer, path: [Finance]}]}]`)
	text, notes := w.export(authorizer.ExportOptions{Compact: true, Owns: true})
	if want := "owns.groups: the named ones are owned by name"; !strings.Contains(notes, want) {
		t.Errorf("%q is missing from\n%s", want, notes)
	}

	// The running NiFi knows the names behind those ids.
	running := w.access()
	running.Users = append(running.Users, nifitest.User{ID: "ldap-dana", Identity: "dana", ReadOnly: true})
	running.Groups = append(running.Groups, nifitest.Group{ID: "ldap-staff", Name: "staff", ReadOnly: true})
	w.edit(func(a *nifitest.Access) { *a = running })
	w.store, w.home = authorizer.Live(w.client), testhome.Home{}
	if result := w.apply(text); len(result.Changes) > 0 {
		t.Errorf("the export\n%s\ndid this to the running NiFi:\n%s", text, result)
	}
}

func TestACompactExportListsOnlyWhomAComponentsPolicyAdds(t *testing.T) {
	inParallelOnBothStores(t, func(w *world) {
		w.place("CHARGE", "PAYMENTS", "processors", "Charge")
		w.apply("users: [{identity: ann, grants: [{resource: /processors/CHARGE, action: write}]}]")
		if text, _ := w.export(authorizer.ExportOptions{Compact: true}); strings.Count(text, "name: Charge") != 1 {
			w.Errorf("only ann should have a line for the processor:\n%s", text)
		}
	})
}

// To a binding, such a policy follows its parent. Exported as a follower, it would get a copy of ann.
func TestAPolicyThatHoldsItsParentsMembersThroughAGroupIsExportedWhole(t *testing.T) {
	t.Parallel()
	source, target := newHandMade(t, 0), newHandMade(t, 1)
	source.share("ann", nifi.Read, source.resources["Sales"], false)
	source.share("team", nifi.Read, source.resources["Leads"], false)
	text, _ := source.export(authorizer.ExportOptions{Compact: true})
	target.apply(text)
	for _, h := range []handMade{source, target} {
		h.apply("remove: {members: [{group: team, users: [ann]}]}")
	}
	if diff := cmp.Diff(source.allowed(), target.allowed()); diff != "" {
		t.Errorf("%s\n%s", text, diff)
	}
}

func TestASnapshotThatLacksATenantIsNotExported(t *testing.T) {
	t.Parallel()
	h := newHandMade(t, 0)
	h.edit(func(a *nifitest.Access) { a.Users = append(a.Users, nifitest.User{ID: "id-odd", Identity: "a\nb"}) })
	h.share("odd", nifi.Read, h.resources["Sales"], false)
	spec, _, err := authorizer.Export(t.Context(), h.offline())
	if err == nil {
		t.Fatalf("on the cluster, the export does this:\n%s", must(authorizer.NewPlan(t.Context(), h.store, spec, authorizer.Options{}))(t))
	}
	wantError(t, err, nifi.ErrInvalid, `"a\nb"`)
}
