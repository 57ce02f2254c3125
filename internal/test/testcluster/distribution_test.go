package testcluster

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// put writes a file, and the folders above it.
func put(t *testing.T, path, content string) {
	t.Helper()
	check(t, writeFiles(filepath.Dir(path), map[string][]byte{filepath.Base(path): []byte(content)}))
}

// fakeRelease makes a folder that looks like a release, and holds no Java.
func fakeRelease(t *testing.T, parent, version string) string {
	t.Helper()
	home := filepath.Join(parent, "nifi-"+version)
	put(t, filepath.Join(home, "lib", "nifi-runtime-"+version+".jar"), "")
	put(t, filepath.Join(home, "conf", "nifi.properties"), "nifi.web.https.port=8443\nnifi.queue.swap.threshold=20000\n")
	return home
}

func TestFindDistributions(t *testing.T) {
	cache, elsewhere := t.TempDir(), filepath.Join(t.TempDir(), "odd [name]")
	old := fakeRelease(t, cache, "1.28.1")
	fakeRelease(t, cache, "2.6.0")
	put(t, filepath.Join(cache, "nifi-2.6.0-bin.zip"), "")
	put(t, filepath.Join(cache, "tools", "lint"), "")
	other := fakeRelease(t, elsewhere, "2.7.0-SNAPSHOT")
	separator := string(filepath.ListSeparator)

	for name, tt := range map[string]struct {
		homes, cache string
		want         []string
	}{
		"the cache":         {"", cache, []string{"1.28.1", "2.6.0"}},
		"no cache":          {"", filepath.Join(cache, "absent"), nil},
		"NIFI_HOME instead": {other + separator + old + separator, cache, []string{"2.7.0-SNAPSHOT", "1.28.1"}},
	} {
		found, err := findDistributions(tt.homes, tt.cache)
		var versions []string
		for _, d := range found {
			versions = append(versions, d.version)
		}
		if err != nil || !slices.Equal(versions, tt.want) {
			t.Errorf("%s: found %v, %v, want %v", name, versions, err, tt.want)
		}
	}
}

func TestFindDistributionsRefusesABrokenOne(t *testing.T) {
	cache := t.TempDir()
	broken := filepath.Join(cache, "nifi-2.6.0")
	put(t, filepath.Join(broken, "README"), "")
	for _, homes := range []string{"", broken} {
		if _, err := findDistributions(homes, cache); err == nil || !strings.Contains(err.Error(), broken) {
			t.Errorf("NIFI_HOME=%q: error = %v, want one that names the folder", homes, err)
		}
	}
}
