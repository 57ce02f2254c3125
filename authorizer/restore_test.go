package authorizer_test

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/internal/test/testhome"
	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

const (
	usersFile    = "users.xml"
	policiesFile = "authorizations.xml"
	sealedSpec   = teamSpec + "\nexclusive: [{resource: /process-groups/CARDS, action: read}]"
)

func (w *world) restore(snapshot *authorizer.Snapshot, opts authorizer.RestoreOptions) (authorizer.Result, error) {
	return authorizer.Restore(w.Context(), w.store, snapshot, opts)
}

// reseed deletes files, and fills them as NiFi would at its next start.
func (w *world) reseed(files ...string) {
	w.Helper()
	w.home.Remove(files...)
	w.apply("version: 1")
}

// wantSameAccess compares ids, members and grants, in any order.
func (w *world) wantSameAccess(want nifitest.Access) {
	w.Helper()
	got := w.access()
	for _, a := range []*nifitest.Access{&want, &got} {
		slices.SortFunc(a.Users, func(a, b nifitest.User) int { return cmp.Compare(a.ID, b.ID) })
		slices.SortFunc(a.Policies, func(a, b nifitest.Policy) int { return cmp.Compare(a.ID, b.ID) })
	}
	if diff := gocmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.SortSlices(cmp.Less[string])); diff != "" {
		w.Errorf("(-want +got):\n%s", diff)
	}
}

func TestRestoreUndoesEveryKindOfWipe(t *testing.T) {
	t.Parallel()
	for name, wipe := range map[string]func(*world){
		"both missing":      func(w *world) { w.home.Remove(usersFile, policiesFile) },
		"both empty":        func(w *world) { w.home.Write(usersFile, "<tenants/>"); w.home.Write(policiesFile, "<authorizations/>") },
		"both seeded":       func(w *world) { w.reseed(usersFile, policiesFile) },
		"users missing":     func(w *world) { w.home.Remove(usersFile) },
		"users seeded":      func(w *world) { w.reseed(usersFile) },
		"policies missing":  func(w *world) { w.home.Remove(policiesFile) },
		"policies seeded":   func(w *world) { w.reseed(policiesFile) },
		"seeded, bare path": func(w *world) { w.reseed(usersFile, policiesFile); w.useBareFiles() },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := homeWorld(t)
			w.apply(sealedSpec)
			want, snapshot := w.access(), w.snapshot()
			wipe(w)
			wantError(t, w.snapshot().CheckReplaces(snapshot), authorizer.ErrWiped)

			wiped := w.home.Access()
			preview := must(w.restore(snapshot, authorizer.RestoreOptions{DryRun: true}))(t)
			if w.home.Access() != wiped {
				t.Error("a dry run wrote")
			}
			if result := must(w.restore(snapshot, authorizer.RestoreOptions{}))(t); result.Plan.String() != preview.Plan.String() {
				t.Errorf("the dry run said\n%s\nand the restore did\n%s", preview, result)
			}
			w.wantSameAccess(want)
			w.wantText(must(w.restore(snapshot, authorizer.RestoreOptions{}))(t).String(), "no changes")
		})
	}
}

func TestALiveSnapshotRestoresFilesWithItsIDs(t *testing.T) {
	t.Parallel()
	w := bareHome(t, seeding)
	files := w.store
	w.store = authorizer.Live(w.client)
	w.apply(sealedSpec)
	snapshot := w.snapshot()
	if info := snapshot.Info(); !info.Complete || info.Policies != len(w.cluster.Access().Policies) {
		t.Errorf("the snapshot has %s", info)
	}
	w.store = files
	w.apply("version: 1")
	must(w.restore(snapshot, authorizer.RestoreOptions{}))(t)
	w.wantSameAccess(w.cluster.Access())
}

func TestALiveSnapshotSaysWhenItIsIncomplete(t *testing.T) {
	t.Parallel()
	w := liveWorld(t, nifitest.Config{})
	processor := must(w.cluster.AddComponent(w.cluster.RootGroupID(), "processors", "fetch"))(t)
	w.apply(`exclusive: [{resource: /processors/` + processor + `, action: write}, {resource: /data/process-groups/CARDS, action: read}]`)
	all := len(w.access().Policies)
	if info := w.snapshot().Info(); !info.Complete || info.Policies != all {
		t.Errorf("want %d policies, got %s", all, info)
	}
	w.apply(`remove: {grants: [{user: CN=admin, resource: /resources, action: read}]}`)
	if info := w.snapshot().Info(); info.Complete || !strings.Contains(info.String(), "read on /resources") || info.Policies != all-2 {
		t.Errorf("without /resources: %s", info)
	}
}

func TestRestoreRevivesNothingThatWasRevoked(t *testing.T) {
	t.Parallel()
	for name, tt := range map[string]struct{ base, grant, revoke string }{
		"the last user beside the seed": {baseSpec, `users: [{identity: bob, roles: [reader]}]`, `remove: {users: [bob]}`},
		"a grant on a seeded policy":    {"version: 1", `users: [{identity: bob, roles: [reader]}]`, `users: [{identity: bob, exactGrants: true}]`},
		"the last group":                {baseSpec, teamSpec, `remove: {groups: [team]}`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := bareHome(t, seeding)
			w.apply(tt.base)
			w.apply(tt.grant)
			snapshot := w.snapshot()
			w.apply(tt.revoke)
			_, err := w.restore(snapshot, authorizer.RestoreOptions{})
			wantError(t, err, authorizer.ErrNotWiped)
			w.wantAccess("bob cannot read /flow")
			must(w.restore(snapshot, authorizer.RestoreOptions{Force: true}))(t)
			w.wantAccess("bob may read /flow")
		})
	}
}

func TestRestoreLeavesTheIntactFileAlone(t *testing.T) {
	t.Parallel()
	w := homeWorld(t)
	w.apply(teamSpec)
	snapshot := w.snapshot()
	w.apply(`users: [{identity: alice, exactGrants: true}]`)
	policies := w.home.Read(policiesFile)
	w.reseed(usersFile)
	must(w.restore(snapshot, authorizer.RestoreOptions{}))(t)
	if w.wantAccess("alice may read /flow", "alice cannot read /counters"); w.home.Read(policiesFile) != policies {
		t.Error("the policies were rewritten")
	}
}

func TestRestoreKeepsANewNodeAndFollowsANewRoot(t *testing.T) {
	t.Parallel()
	old := homeWorld(t)
	old.apply(teamSpec)
	w := bareHome(t, testhome.Config{Admin: "CN=admin", Nodes: []string{"CN=nifi-7"}})
	w.home.WriteFlow(nifi.ProcessGroupTree{ID: "new-root"})
	w.apply("version: 1")
	must(w.restore(old.snapshot(), authorizer.RestoreOptions{}))(t)
	w.wantAccess("CN=nifi-7 may write /proxy", "CN=nifi-0 may write /proxy", "bob may read /process-groups/new-root",
		old.ids.Replace("bob may read /process-groups/ROOT"))
}

func TestADamagedFileIsReplacedOnlyOnRequest(t *testing.T) {
	t.Parallel()
	for _, files := range [][]string{{usersFile}, {policiesFile}, {usersFile, policiesFile}} {
		for _, length := range []int{0, 200} {
			w := homeWorld(t)
			w.apply(teamSpec)
			want, snapshot, torn := w.access(), w.snapshot(), map[string]string{}
			for _, file := range files {
				torn[file] = w.home.Read(file)[:length]
				w.home.Write(file, torn[file])
			}
			_, err := w.restore(snapshot, authorizer.RestoreOptions{Force: true})
			wantError(t, err, authorizer.ErrDamaged, files[0])
			if result := must(w.restore(snapshot, authorizer.RestoreOptions{ReplaceDamaged: true}))(t); len(result.Warnings) != len(files) {
				t.Errorf("want a warning for each of %q, got %q", files, result.Warnings)
			}
			w.wantSameAccess(want)
			// Later writes prune backups, but not the evidence.
			for _, name := range strings.Fields("a b c d e f") {
				w.apply(`users: [{identity: ` + name + `, roles: [reader]}]`)
			}
			for file, content := range torn {
				w.wantBackup(file, content)
			}
		}
	}
}

func (w *world) wantBackup(file, content string) {
	w.Helper()
	backups := must(filepath.Glob(w.home.Path(file + ".*")))(w)
	if !slices.ContainsFunc(backups, func(path string) bool { return string(must(os.ReadFile(path))(w)) == content }) {
		w.Errorf("the old content of %s is not among %q", file, backups)
	}
}

func TestRestoreGivesNobodyAnothersAccess(t *testing.T) {
	t.Parallel()
	const rename = `users: [{identity: alicia, renamedFrom: alice}]`
	t.Run("a name is reused", func(t *testing.T) {
		t.Parallel()
		w := homeWorld(t)
		w.apply(teamSpec)
		snapshot := w.snapshot()
		w.apply(rename)
		w.apply(`users: [{identity: alice}]`)
		w.home.Remove(policiesFile)
		must(w.restore(snapshot, authorizer.RestoreOptions{}))(t)
		w.wantAccess("alicia may read /counters", "alice cannot read /counters")
	})
	t.Run("an id is derived again", func(t *testing.T) {
		t.Parallel()
		w := homeWorld(t)
		w.apply(teamSpec)
		w.apply(rename)
		snapshot := w.snapshot()
		w.reseed(usersFile, policiesFile)
		w.apply(`users: [{identity: alice}, {identity: robot, id: made-over-rest}]`)
		must(w.restore(snapshot, authorizer.RestoreOptions{Force: true}))(t)
		w.wantAccess("alicia may read /counters", "alicia may read /flow", "alice cannot read /counters", "alice cannot read /flow")
		w.wantText(must(w.restore(snapshot, authorizer.RestoreOptions{Force: true}))(t).String(), "no changes")
	})
}

func TestRestoreOverREST(t *testing.T) {
	t.Parallel()
	w := liveWorld(t, nifitest.Config{})
	before := w.access()
	w.apply(sealedSpec)
	snapshot := w.snapshot()
	w.edit(func(a *nifitest.Access) { *a = before })
	_, err := w.restore(snapshot, authorizer.RestoreOptions{})
	wantError(t, err, authorizer.ErrNotWiped)
	w.wantUnchanged(before)

	must(w.restore(snapshot, authorizer.RestoreOptions{Force: true}))(t)
	w.wantAccess("bob may read /process-groups/PAYMENTS", "bob cannot read /process-groups/CARDS", "alice may read /counters")
	w.wantText(must(w.restore(snapshot, authorizer.RestoreOptions{}))(t).String(), "no changes")
}

func TestSaveNeverReplacesAGoodSnapshotByAWipe(t *testing.T) {
	t.Parallel()
	w := homeWorld(t)
	path := w.home.Path("snapshot.json")
	_, err := authorizer.LoadSnapshot(path)
	wantError(t, err, fs.ErrNotExist)
	for _, spec := range []string{teamSpec, "version: 1", `remove: {users: [carol]}`} {
		w.apply(spec)
		if err := w.snapshot().Save(t.Context(), path); err != nil {
			t.Fatal(err)
		}
	}
	if backups := must(filepath.Glob(path + ".*"))(t); len(backups) != 1 {
		t.Errorf("want a backup only of the snapshot that had carol, got %q", backups)
	}
	good := w.home.Read("snapshot.json")
	w.reseed(usersFile)
	wantError(t, w.snapshot().Save(t.Context(), path), authorizer.ErrWiped, path)
	if w.home.Read("snapshot.json") != good {
		t.Error("the good snapshot was replaced")
	}
	wantError(t, w.snapshot().Save(t.Context(), w.home.Path(policiesFile)), authorizer.ErrDamaged, "not replacing")
	wantError(t, new(authorizer.Snapshot).Save(t.Context(), path), nil, "format")
}

func TestRecoveryFromNiFisBackups(t *testing.T) {
	t.Parallel()
	w := homeWorld(t)
	w.apply(teamSpec)
	want := w.access()
	w.home.Write(usersFile+".2026-03-01-10-00-00", w.home.Read(usersFile))
	w.home.Write(policiesFile+".2026-03-01-10-00-01", w.home.Read(policiesFile))
	w.home.Write(policiesFile+".2026-03-02-10-00-00", w.home.Read(policiesFile))
	w.home.Write(usersFile+".2026-03-03-10-00-00", "<tenants>")
	w.home.Remove(usersFile, policiesFile)

	backups := must(authorizer.Backups(t.Context(), w.store))(t)
	if len(backups) != 3 || backups[0].Problem == "" || backups[1].Snapshot.Info().Complete || !backups[2].Snapshot.Info().Complete {
		t.Fatalf("want an unusable, an incomplete and a whole backup, got %+v", backups)
	}
	// Policies alone rely on the seed for their administrator.
	must(w.restore(backups[1].Snapshot, authorizer.RestoreOptions{}))(t)
	w.wantAccess("CN=admin may write /policies", "bob cannot read /flow")
	must(w.restore(backups[2].Snapshot, authorizer.RestoreOptions{}))(t)
	w.wantSameAccess(want)

	_, err := authorizer.Backups(t.Context(), authorizer.Live(w.client))
	wantError(t, err, nil, "REST")
}

func TestParseSnapshotRefusesWhatItCannotRestore(t *testing.T) {
	t.Parallel()
	const header = `{"format": "nifikit-snapshot", "version": 1, `
	for input, want := range map[string]string{
		"":                        "line 1",
		"version: 1":              "line 1",
		`{"version": 1}`:          "format",
		header + "\n\"users\": [": "line 2",
		header + `"users": 3}`:    "users",
		`{"format": "nifikit-snapshot", "version": 2, "users": 3}`:               "version 2",
		header + `"users": [{"id": "1", "name": "a\nb"}]}`:                       "users[0].name",
		header + `"policies": [{"id": "1", "resource": "/flow", "action": ""}]}`: "policies[0].action",
	} {
		_, err := authorizer.ParseSnapshot([]byte(input))
		wantError(t, err, authorizer.ErrDamaged, want)
	}
	var embedded struct{ Snapshot authorizer.Snapshot }
	wantError(t, json.Unmarshal([]byte(`{"Snapshot": {}}`), &embedded), authorizer.ErrDamaged)
}
