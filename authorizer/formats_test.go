package authorizer_test

import (
	"os"
	"strings"
	"testing"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/internal/test/testhome"
)

// The two files in testdata are what the first release read and wrote. They
// are never edited, and every later release must give them the same meaning.

func TestSpecOfVersion1(t *testing.T) {
	t.Parallel()
	w := bareHome(t, testhome.Config{})
	result := w.apply(storedSpec(t))
	if result.UserIDs["alice"] != "3f2a7c1e-0d0b-4c55-9a55-6f1f4f0f2b10" || len(result.Changes) != 46 || len(result.Deferred) != 1 {
		t.Errorf("got %d changes and the ids %v:\n%s", len(result.Changes), result.UserIDs, result)
	}
	w.wantAccess("alice may read /data/process-groups/CARDS", "alice may write /process-groups/ROOT", "alice cannot read /data/process-groups/FINANCE")
}

func TestSnapshotOfVersion1(t *testing.T) {
	t.Parallel()
	snapshot := must(authorizer.LoadSnapshot("testdata/snapshot-v1.json"))(t)
	if got := snapshot.Info().String(); !strings.HasPrefix(got, "6 users, 1 groups and 16 policies from a live cluster at 2026-") || snapshot.Info().Complete {
		t.Errorf("got %s", got)
	}
	w := bareHome(t, testhome.Config{})
	must(w.restore(snapshot, authorizer.RestoreOptions{}))(t)
	w.wantAccess("alice may read /counters", "bob may read /process-groups/ROOT", "carol cannot read /flow", "CN=admin may write /policies")
	if files := w.home.Access(); strings.Contains(files, "dana") || !strings.Contains(files, `"from-ldap"`) {
		t.Errorf("want the external user only as an id, got\n%s", files)
	}
}

func TestTheSpecInThePackageDocIsValid(t *testing.T) {
	t.Parallel()
	_, section, _ := strings.Cut(string(must(os.ReadFile("doc.go"))(t)), "// # The spec\n")
	section, _, _ = strings.Cut(section, "// # ")
	var spec string
	for line := range strings.Lines(section) {
		if code, ok := strings.CutPrefix(line, "//\t"); ok {
			spec += code
		}
	}
	if parsed := must(authorizer.ParseSpec([]byte(spec)))(t); len(parsed.Remove.Grants) != 1 {
		t.Errorf("the spec was not read to its end: %+v", parsed)
	}
}
