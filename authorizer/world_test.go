package authorizer_test

import (
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/internal/test/testhome"
	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

// A world is a store with the administrator CN=admin, the node CN=nifi-0, and
// the process groups Finance > Payments > Cards, and two that are named Twin.
type world struct {
	*testing.T
	store   *authorizer.Store
	cluster *nifitest.Cluster // for a home, it only judges permissions
	client  *nifi.Client
	home    testhome.Home // zero for a live store
	// ids and names turn ROOT, FINANCE, PAYMENTS and CARDS into ids, and back.
	ids, names *strings.Replacer
	aliases    []string // the pairs behind ids
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(tb testing.TB) T {
		tb.Helper()
		if err != nil {
			tb.Fatal(err)
		}
		return value
	}
}

func liveWorld(t *testing.T, config nifitest.Config) *world {
	t.Helper()
	if config.Nodes == nil {
		config.Nodes = nifitest.Names(1)
	}
	w := &world{T: t, cluster: must(nifitest.New(config))(t)}
	w.client = must(w.cluster.Client())(t)
	w.store = authorizer.Live(w.client)
	id := w.cluster.RootGroupID()
	ids, names := []string{"ROOT", id}, []string{id, "ROOT"}
	for range 2 {
		must(w.cluster.AddProcessGroup(id, "Twin"))(t)
	}
	for _, name := range []string{"Finance", "Payments", "Cards"} {
		id = must(w.cluster.AddProcessGroup(id, name))(t)
		ids, names = append(ids, strings.ToUpper(name), id), append(names, id, strings.ToUpper(name))
	}
	w.ids, w.names, w.aliases = strings.NewReplacer(ids...), strings.NewReplacer(names...), ids
	w.apply(baseSpec)
	return w
}

const baseSpec = `users: [{identity: CN=admin, roles: [admin]}, {identity: CN=nifi-0, roles: [node]}]`

// bareHome has a flow, but neither of the two files.
func bareHome(t *testing.T, config testhome.Config) *world {
	t.Helper()
	w := liveWorld(t, nifitest.Config{})
	config.Flow = must(w.client.ProcessGroups(t.Context()))(t)
	w.home = testhome.New(t, config)
	w.store = must(authorizer.OpenHome(w.home.Dir))(t)
	return w
}

var seeding = testhome.Config{Admin: "CN=admin", Nodes: []string{"CN=nifi-0"}}

func homeWorld(t *testing.T) *world {
	t.Helper()
	w := bareHome(t, seeding)
	w.apply(baseSpec)
	return w
}

func onBothStores(t *testing.T, test func(*world)) {
	t.Helper()
	t.Run("live", func(t *testing.T) { test(liveWorld(t, nifitest.Config{})) })
	t.Run("home", func(t *testing.T) { test(homeWorld(t)) })
}

func (w *world) spec(text string) authorizer.Spec {
	w.Helper()
	if w.ids != nil {
		text = w.ids.Replace(text)
	}
	return must(authorizer.ParseSpec([]byte(text)))(w)
}

func (w *world) reconcile(spec string) (authorizer.Result, error) {
	w.Helper()
	return authorizer.Reconcile(w.Context(), w.store, w.spec(spec), authorizer.Options{})
}

func (w *world) apply(spec string) authorizer.Result {
	w.Helper()
	return must(w.reconcile(spec))(w)
}

func (w *world) snapshot() *authorizer.Snapshot {
	w.Helper()
	return must(authorizer.TakeSnapshot(w.Context(), w.store))(w)
}

// access returns what the store holds.
func (w *world) access() nifitest.Access {
	w.Helper()
	if w.home.Dir == "" {
		return w.cluster.Access()
	}
	type tenant struct {
		ID, Name string
		Members  []string
	}
	var stored struct {
		Users, Groups []tenant
		Policies      []nifitest.Policy
	}
	if err := json.Unmarshal(must(json.Marshal(w.snapshot()))(w), &stored); err != nil {
		w.Fatal(err)
	}
	access := nifitest.Access{Policies: stored.Policies}
	for _, user := range stored.Users {
		access.Users = append(access.Users, nifitest.User{ID: user.ID, Identity: user.Name})
	}
	for _, group := range stored.Groups {
		access.Groups = append(access.Groups, nifitest.Group{ID: group.ID, Name: group.Name, Members: group.Members})
	}
	return access
}

func (w *world) edit(change func(*nifitest.Access)) {
	w.Helper()
	if err := w.cluster.EditAccess(change); err != nil {
		w.Fatal(err)
	}
}

// wantAccess has the simulator judge claims such as "alice may read /flow" or "bob cannot write /tenants".
func (w *world) wantAccess(claims ...string) {
	w.Helper()
	access := w.access()
	w.edit(func(a *nifitest.Access) { *a = access })
	for _, claim := range claims {
		words := strings.Fields(w.ids.Replace(claim))
		if w.cluster.Allowed(words[0], nifi.Resource(words[3]), nifi.Action(words[2])) != (words[1] == "may") {
			w.Errorf("it is not true that %s", claim)
		}
	}
}

// wantText compares printed output with lines, each of which may be cut short by "…".
func (w *world) wantText(got, want string) {
	w.Helper()
	gotLines, wantLines := strings.Split(strings.TrimSpace(w.names.Replace(got)), "\n"), strings.Split(strings.TrimSpace(want), "\n")
	for i, line := range wantLines {
		wantLines[i] = strings.TrimSpace(line)
		if prefix, cut := strings.CutSuffix(wantLines[i], "…"); cut && i < len(gotLines) && strings.HasPrefix(gotLines[i], prefix) {
			wantLines[i] = gotLines[i]
		}
	}
	if diff := cmp.Diff(wantLines, gotLines); diff != "" {
		w.Errorf("(-want +got):\n%s\ngot:\n%s", diff, w.names.Replace(got))
	}
}

// wantPlan checks what a spec plans, that applying it does just that, and that a second run does nothing.
func (w *world) wantPlan(spec, want string) {
	w.Helper()
	before := w.access()
	plan := must(authorizer.NewPlan(w.Context(), w.store, w.spec(spec), authorizer.Options{}))(w)
	w.wantText(plan.String(), want)
	w.wantUnchanged(before)

	result := w.apply(spec)
	if diff := cmp.Diff(plan.Changes, result.Changes); diff != "" {
		w.Errorf("the result differs from the plan:\n%s", diff)
	}
	before = w.access()
	if again := w.apply(spec); len(again.Changes)+len(again.Files) > 0 {
		w.Errorf("a second run did:\n%s", again)
	}
	w.wantUnchanged(before)
}

func (w *world) wantUnchanged(before nifitest.Access) {
	w.Helper()
	if diff := cmp.Diff(before, w.access(), cmpopts.EquateEmpty()); diff != "" {
		w.Errorf("the store changed:\n%s", diff)
	}
}

// wantError checks an error's kind, and that it mentions each of parts.
func wantError(tb testing.TB, err, kind error, parts ...string) {
	tb.Helper()
	if err == nil || kind != nil && !errors.Is(err, kind) {
		tb.Fatalf("got the error %v, want %v", err, kind)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			tb.Errorf("the error %q lacks %q", err, part)
		}
	}
}

// traffic returns the requests since the last call, as "METHOD /path". It leaves out
// the client's check of its node, which depends on how much time has passed.
func (w *world) traffic() (reads, writes []string) {
	for _, request := range w.cluster.Requests() {
		if request.Path == "/flow/cluster/summary" {
			continue
		}
		if line := request.Method + " " + w.names.Replace(request.Path); request.Method == http.MethodGet {
			reads = append(reads, line)
		} else {
			writes = append(writes, line)
		}
	}
	w.cluster.ClearRequests()
	return reads, writes
}
