package testcluster

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestPickJava(t *testing.T) {
	dir := t.TempDir()
	homes := []string{filepath.Join(dir, "not Java")}
	for _, version := range []string{"1.8.0_402", "25", "17.0.15"} {
		home := filepath.Join(dir, version)
		put(t, filepath.Join(home, "release"), "IMPLEMENTOR=\"Debian\"\nJAVA_VERSION=\""+version+"\"\n")
		homes = append(homes, home)
	}
	for version, want := range map[string]int{"1.28.1": 17, "2.6.0": 25} {
		if got, err := pickJava(distribution{version: version}, homes); err != nil || got.release != want {
			t.Errorf("NiFi %s: got Java %d, %v, want %d", version, got.release, err, want)
		}
	}
	_, err := pickJava(distribution{version: "2.6.0"}, homes[:2])
	if err == nil || !strings.Contains(err.Error(), "needs Java 21 or later, and found [Java 8 in") {
		t.Errorf("error = %v, want what is needed and what was found", err)
	}
}
