package authorizer

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/nifikit/nifikit/authorizer/internal/safefile"
	"github.com/nifikit/nifikit/internal/test/testhome"
	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

// A fileJob is work on a home that starts out with the given files.
type fileJob struct {
	files map[string]string
	run   func(*Store) (Result, error)
}

func reconcileJob(t *testing.T, files map[string]string, spec Spec) fileJob {
	return fileJob{files: files, run: func(store *Store) (Result, error) {
		return Reconcile(t.Context(), store, spec, Options{})
	}}
}

// handover is a trial in which either file, written alone, would grant what
// nobody asked for: ann leaves a group that gains a right, and bob joins it
// while it loses another.
func handover() trial {
	access := nifitest.Access{
		Users:    []nifitest.User{{ID: "1", Identity: nifitest.Admin}, {ID: "2", Identity: "ann"}, {ID: "3", Identity: "carol"}},
		Groups:   []nifitest.Group{{ID: "G", Name: "ops", Members: []string{"2", "3"}}},
		Policies: []nifitest.Policy{{ID: "P", Resource: "/counters", Action: nifi.Write, Users: []string{"3"}, Groups: []string{"G"}}},
	}
	for i, r := range []right{{"/tenants", nifi.Read}, {"/tenants", nifi.Write}, {"/policies", nifi.Read}, {"/policies", nifi.Write}} {
		access.Policies = append(access.Policies, nifitest.Policy{ID: fmt.Sprint(i), Resource: r.resource, Action: r.action, Users: []string{"1"}})
	}
	return trial{before: access, spec: Spec{
		Users: []User{{Identity: "bob"}},
		Groups: []Group{{
			Name: "ops", Members: []string{"bob"}, ExactMembers: true, Roles: []Role{RoleEditor}, ExactGrants: true,
		}},
		Remove: Removals{Users: []string{"carol"}},
	}}
}

func fileJobs(t *testing.T) map[string]fileJob {
	tr := handover()
	files := accessAsXML(t, tr.before)
	snapshot, err := TakeSnapshot(t.Context(), homeSite(t, tr.before).store)
	orStop(t, err)
	restore := func(store *Store) (Result, error) {
		return Restore(t.Context(), store, snapshot, RestoreOptions{})
	}
	seeded := homeSite(t, nifitest.Access{})
	_, err = Reconcile(t.Context(), seeded.store, Spec{}, Options{})
	orStop(t, err)

	return map[string]fileJob{
		"first start":                          reconcileJob(t, nil, tr.spec),
		"handover":                             reconcileJob(t, files, tr.spec),
		"restore directory":                    reconcileJob(t, withRestoreCopies(files), tr.spec),
		"restore into nothing":                 {run: restore},
		"restore only the users":               {files: map[string]string{"authorizations.xml": files["authorizations.xml"]}, run: restore},
		"restore over the seed":                {files: accessAsXML(t, seeded.read()), run: restore},
		"restore over the seed and its copies": {files: withRestoreCopies(accessAsXML(t, seeded.read())), run: restore},
		// A node that won the election has spread a seed that this home does not name.
		"restore over another's seed": {files: accessAsXML(t, seededFor(t, "CN=stranger")), run: restore},
	}
}

func withRestoreCopies(files map[string]string) map[string]string {
	all := maps.Clone(files)
	for name, content := range files {
		all["restore/"+name] = content
	}
	return all
}

func seededFor(t *testing.T, node string) nifitest.Access {
	h := testhome.New(t, testhome.Config{Admin: nifitest.Admin, Nodes: []string{node}})
	s := siteInHome(t, h.Path(""))
	_, err := Reconcile(t.Context(), s.store, Spec{}, Options{})
	orStop(t, err)
	return s.read()
}

// TestAFailureAtEveryFileOperation fails each operation once, and then from
// there on, as a full disk or a crash does.
func TestAFailureAtEveryFileOperation(t *testing.T) {
	for name, job := range fileJobs(t) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			chosen := func(op safefile.Op) bool { return op == safefile.OpRename || !testing.Short() }
			if struck := job.failEach(t, chosen); struck == 0 {
				t.Error("no operation was failed")
			}
		})
	}
}

// TestEveryPrefixOfTheWritesIsSafe stops generated work between its renames.
func TestEveryPrefixOfTheWritesIsSafe(t *testing.T) {
	t.Parallel()
	for seed := range uint64(trialCount(30)) {
		checkPrefixes(t, 2*seed+1)
	}
}

func FuzzEveryPrefixOfTheWrites(f *testing.F) {
	f.Add(uint64(1 << 32))
	f.Fuzz(checkPrefixes)
}

func checkPrefixes(t *testing.T, seed uint64) {
	tr := newTrial(seed)
	job := reconcileJob(t, accessAsXML(t, tr.before), tr.spec)
	if _, err := job.run(homeSite(t, tr.before).store); err == nil {
		job.failEach(t, func(op safefile.Op) bool { return op == safefile.OpSyncDir })
	}
	if t.Failed() {
		t.Fatal(tr)
	}
}

// failEach runs the job once for each chosen operation, and returns their number.
func (job fileJob) failEach(t *testing.T, chosen func(safefile.Op) bool) (count int) {
	conf := siteConf(t)
	clean := siteInHome(t, layOutSite(t, conf, job.files))
	start := clean.read()
	clean.store.files.FS.Fault = func(op safefile.Op, _ string) error {
		if chosen(op) {
			count++
		}
		return nil
	}
	_, err := job.run(clean.store)
	orStop(t, err)

	for n := range count {
		for cause, lasts := range map[error]bool{syscall.EIO: false, syscall.ENOSPC: true} {
			dir := layOutSite(t, conf, job.files)
			s := siteInHome(t, dir)
			s.store.files.FS.Fault = faultAt(n, chosen, cause, lasts)
			before := s.writes()
			result, err := job.run(s.store)
			if (err != nil || s.writes() != clean.writes()) && !errors.Is(err, cause) || s.writes() != before && len(result.Files) == 0 {
				t.Errorf("the failure or the finished work is not reported: %v", result)
			}
			checkRestoreCopies(t, dir)
			checkHalfWay(t, start, s.read(), clean.read())
			job.checkResumes(t, dir, clean.read())
			if t.Failed() {
				t.Logf("after %q at operation %d: %v", cause, n, err)
				return count
			}
		}
	}
	return count
}

// faultAt fails the nth chosen operation and, if the fault lasts, all later ones.
func faultAt(n int, chosen func(safefile.Op) bool, cause error, lasts bool) func(safefile.Op, string) error {
	return func(op safefile.Op, _ string) error {
		if n < 0 && lasts {
			return cause
		}
		if chosen(op) {
			if n--; n == -1 {
				return cause
			}
		}
		return nil
	}
}

// checkHalfWay allows only what someone had at the start or has at the end.
func checkHalfWay(t *testing.T, start, now, end nifitest.Access) {
	t.Helper()
	checkBoots(t, now)
	l := newLadder()
	// A tenant is followed by its id, or else by its name: a restore changes ids.
	names := namesByID(start)
	maps.Copy(names, namesByID(end))
	had, will := newWorld(start, names).permits(l), newWorld(end, names).permits(l)
	for p := range newWorld(now, names).permits(l) {
		if !had[p] && !will[p] {
			t.Errorf("%s is granted %v half way", p.holder, p.right)
		}
	}
}

// checkRestoreCopies fails if a copy in the restore directory would keep NiFi from starting.
func checkRestoreCopies(t *testing.T, dir string) {
	t.Helper()
	for _, name := range []string{"users.xml", "authorizations.xml"} {
		if restoreCopy := readIfThere(t, dir, "restore", name); restoreCopy != "" && restoreCopy != readIfThere(t, dir, name) {
			t.Errorf("%s differs from its copy in the restore directory", name)
		}
	}
}

func (job fileJob) checkResumes(t *testing.T, dir string, want nifitest.Access) {
	t.Helper()
	s := siteInHome(t, dir)
	if _, err := job.run(s.store); err != nil {
		t.Errorf("the next run: %v", err)
	}
	got := newWorld(s.read(), nil)
	if diff := cmp.Diff(newWorld(want, nil), got, cmp.AllowUnexported(world{})); diff != "" {
		t.Errorf("the next run (-want +got):\n%s", diff)
	}
	checkRestoreCopies(t, dir)
	if hidden, err := filepath.Glob(filepath.Join(dir, ".*")); err != nil || len(hidden) > 0 {
		t.Errorf("left behind: %q, %v", hidden, err)
	}
}
