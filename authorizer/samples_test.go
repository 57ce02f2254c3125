package authorizer

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nifikit/nifikit/nifi"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

// TestSamples merges a spec into copies of files from real installations. It
// looks for users.xml and authorizations.xml below the folders that
// NIFIKIT_SAMPLES lists, separated as in PATH.
func TestSamples(t *testing.T) {
	roots := filepath.SplitList(os.Getenv("NIFIKIT_SAMPLES"))
	if len(roots) == 0 {
		t.Skip("NIFIKIT_SAMPLES names no folder")
	}
	found := 0
	for _, root := range roots {
		orStop(t, filepath.WalkDir(root, func(dir string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.IsDir() {
				return err
			}
			if files := commentedSample(t, dir); len(files) > 0 {
				found++
				t.Run(dir, func(t *testing.T) { checkSample(t, files) })
			}
			return nil
		}))
	}
	if found == 0 {
		t.Errorf("there are no samples below %q", roots)
	}
}

// commentedSample returns the files in dir, with a comment after each list.
func commentedSample(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	for _, name := range []string{"users.xml", "authorizations.xml"} {
		if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
			files[name] = strings.ReplaceAll(readIfThere(t, dir, name), "s>\n", "s> <!-- kept -->\n")
		}
	}
	return files
}

func checkSample(t *testing.T, files map[string]string) {
	dir := layOutSite(t, files)
	s := siteInFiles(t, dir)
	untouched := s.writes()
	before, invalid := accessInXML(dir)
	spec := Spec{
		Users: []User{{Identity: "CN=new admin", Roles: []Role{RoleAdmin}}},
		Groups: []Group{{
			Name: "newcomers", Members: []string{"CN=new admin"}, Grants: []Grant{{Resource: nifi.ResourceCounters, Action: nifi.Read}},
		}},
	}
	for _, g := range before.Groups {
		spec.Groups = append(spec.Groups, Group{Name: g.Name, Members: []string{"CN=new admin"}})
	}
	_, err := Reconcile(t.Context(), s.store, spec, Options{})
	if invalid != nil {
		if entries, _ := os.ReadDir(dir); !errors.Is(err, ErrDamaged) || s.writes() != untouched || len(entries) != len(files) {
			t.Errorf("error = %v, want ErrDamaged and an untouched folder", err)
		}
		return
	}
	orStop(t, err)

	checkEntriesKept(t, before, s.read())
	for name, content := range files {
		checkLinesKept(t, content, readIfThere(t, dir, name))
	}
	if !newWorld(s.read(), nil).permits(newLadder())[permit{"user CN=new admin", right{nifi.ResourceCounters, nifi.Read}}] {
		t.Error("the spec was not applied")
	}
	written := s.writes()
	if _, err := Reconcile(t.Context(), s.store, spec, Options{}); err != nil || s.writes() != written {
		t.Errorf("a second run changed the files: %v", err)
	}
}

// checkEntriesKept goes by position, since samples may repeat an id.
func checkEntriesKept(t *testing.T, before, after nifitest.Access) {
	starts := func(list, prefix []string) bool { return slices.Equal(list[:min(len(list), len(prefix))], prefix) }
	for i, was := range before.Users {
		if after.Users[i] != was {
			t.Errorf("the user %v became %v", was, after.Users[i])
		}
	}
	for i, was := range before.Groups {
		if now := after.Groups[i]; now.ID != was.ID || now.Name != was.Name || !starts(now.Members, was.Members) {
			t.Errorf("the group %v became %v", was, now)
		}
	}
	for i, was := range before.Policies {
		now := after.Policies[i]
		if now.ID != was.ID || now.Resource != was.Resource || now.Action != was.Action || !starts(now.Users, was.Users) || !starts(now.Groups, was.Groups) {
			t.Errorf("the policy %v became %v", was, now)
		}
	}
}

// checkLinesKept finds each line again, in order. An empty element may have been opened.
func checkLinesKept(t *testing.T, before, after string) {
	rest := slices.Collect(strings.Lines(after))
	for line := range strings.Lines(before) {
		at := slices.IndexFunc(rest, func(now string) bool { return now == line || now == strings.Replace(line, "/>", ">", 1) })
		if at < 0 {
			t.Fatalf("the line %q is gone", line)
		}
		rest = rest[at+1:]
	}
}
