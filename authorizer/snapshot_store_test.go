package authorizer_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/internal/test/testhome"
	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

func (w *world) offline() *authorizer.Store {
	w.Helper()
	return must(authorizer.OpenSnapshot(must(authorizer.ParseSnapshot(must(json.Marshal(w.snapshot()))(w)))(w)))(w)
}

const namedSpec = `
users:
  - identity: alice
    grants:
      - {resource: /data/processors, path: [Finance, Payments], name: Charge, action: read}
      - {resource: /data/process-groups/root, path: [Finance], action: read}
      - {resource: /parameter-contexts, name: finance, action: read}
expect: [{resource: /data/processors, path: [Finance, Payments], name: Charge, action: read, only: {users: [alice, CN=admin]}}]
`

func TestASnapshotPlansAsItsClusterDoes(t *testing.T) {
	t.Parallel()
	w := liveWorld(t, nifitest.Config{})
	must(w.cluster.AddComponent(w.ids.Replace("PAYMENTS"), "processors", "Charge"))(t)
	must(w.cluster.AddComponent("", "parameter-contexts", "finance"))(t)
	offline, live := w.offline(), w.review(namedSpec)
	w.traffic()
	plan := must(authorizer.NewPlan(t.Context(), offline, w.spec(namedSpec), authorizer.Options{Effects: true}))(t)
	if reads, _ := w.traffic(); plan.String() != live.String() || len(reads) > 0 || len(plan.Effects) == 0 {
		t.Errorf("with the requests %v, the snapshot gives\n%s\nand the cluster\n%s", reads, plan, live)
	}
	_, err := authorizer.Reconcile(t.Context(), offline, w.spec(namedSpec), authorizer.Options{})
	wantError(t, err, authorizer.ErrReadOnly)
	must(w.applyWith(namedSpec, authorizer.Options{Approved: plan.Digest}))(t)
}

func TestPlanningFromASnapshotOfTheFirstRelease(t *testing.T) {
	t.Parallel()
	store := must(authorizer.OpenSnapshot(must(authorizer.LoadSnapshot("testdata/snapshot-v1.json"))(t)))(t)
	w := &world{T: t, store: store, names: strings.NewReplacer()}
	plan := w.review(`users: [{identity: carol, grants: [{resource: /counters, action: read}, {resource: /process-groups/root, action: read},
  {resource: /process-groups/root, path: [Finance], action: read}]}]`)
	w.wantText(effectsText(plan.Effects), "gain: read /counters: \"carol\"\ngain: read /process-groups/…")
	w.wantText(notesText(plan.Deferred), "the snapshot does not hold the flow…")
}

// The file is what the first release with OpenSnapshot wrote, and is never edited.
func TestStoredSnapshotWithAFlow(t *testing.T) {
	t.Parallel()
	store := must(authorizer.OpenSnapshot(must(authorizer.LoadSnapshot("testdata/snapshot-v1-flow.json"))(t)))(t)
	plan := must(authorizer.NewPlan(t.Context(), store, must(authorizer.ParseSpec([]byte(namedSpec)))(t), authorizer.Options{Effects: true, Complete: true}))(t)
	// A plan is approved with one release, and may be applied with the next.
	if want := "sha256:5a238571e3caedeabb5f23b5e686bbc9ba9c9006ab1c288b6b446975ff79a8f8"; plan.Digest != want {
		t.Errorf("got the digest %s, want %s:\n%s", plan.Digest, want, plan)
	}
}

func TestADamagedFlowInASnapshot(t *testing.T) {
	t.Parallel()
	for flow, want := range map[string]string{
		`{}`: "the root group is missing",
		`{"processGroups": [{"id": "a", "parent": "a"}]}`:                                               "not listed before it",
		`{"processGroups": [{"id": "a"}, {"id": "b"}]}`:                                                 "not listed before it",
		`{"processGroups": [{"id": "a"}, {"id": "a", "parent": "a"}]}`:                                  "an earlier group has it",
		`{"processGroups": [{"id": "a"}], "components": [{"resource": "/flow"}]}`:                       "is no component",
		`{"processGroups": [{"id": "a"}], "components": [{"resource": "/processors/p", "group": "b"}]}`: "is not listed",
	} {
		_, err := authorizer.ParseSnapshot([]byte(`{"format": "nifikit-snapshot", "version": 1, "flow": ` + flow + `}`))
		wantError(t, err, authorizer.ErrDamaged, want)
	}
}

func TestASnapshotsVersionInQuotes(t *testing.T) {
	t.Parallel()
	_, err := authorizer.ParseSnapshot([]byte(`{"format": "nifikit-snapshot", "version": "1"}`))
	wantError(t, err, authorizer.ErrDamaged, "version cannot be a JSON string")
}

func TestSinceSeesAMovedProcessGroup(t *testing.T) {
	t.Parallel()
	group := func(name string, children ...nifi.ProcessGroupTree) nifi.ProcessGroupTree {
		return nifi.ProcessGroupTree{ID: "id-" + name, Name: name, Children: children}
	}
	homeWith := func(teams ...nifi.ProcessGroupTree) *world {
		config := seeding
		config.Flow = group("top", teams...)
		w := &world{T: t, store: must(authorizer.OpenHome(testhome.New(t, config).Dir))(t), names: strings.NewReplacer()}
		w.apply(`users: [{identity: alice, grants: [{` + financeData + `}]},
  {identity: sam, grants: [{resource: /data/process-groups/root, path: [Sales], action: read}]}]`)
		return w
	}
	payroll := group("Payroll", group("Bonus"))
	before, after := homeWith(group("Finance", payroll), group("Sales")).snapshot(), homeWith(group("Finance"), group("Sales", payroll))
	const reach = "read /data/process-groups/id-Payroll (Sales > Payroll) and 1 group below"
	after.wantText(must(authorizer.DifferenceSince(t.Context(), after.store, before))(t).String(), "gain: "+reach+": \"sam\"\nloss: "+reach+`: "alice"`)
	after.wantText(must(authorizer.DifferenceSince(t.Context(), after.store, before.WithoutFlow()))(t).String(), "no change in access since …\nnot seen: the snapshot does not hold the flow…")
}
