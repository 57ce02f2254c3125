package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/nifikit/nifikit/examples/operator/internal/testenv"
)

func TestTheOperatorsImageHoldsTheProgram(t *testing.T) {
	if testing.Short() {
		t.Skip("links the operator once more")
	}
	out := t.TempDir()
	testenv.Build(t, "operator", out)
	output, err := exec.CommandContext(t.Context(), filepath.Join(out, "operator"), "-help").CombinedOutput()
	if err != nil || !strings.HasPrefix(string(output), "Usage: operator") {
		t.Errorf("operator -help: %v\n%s", err, output)
	}
}

// prepareConf runs the script on a volume that an earlier start has used.
func prepareConf(t *testing.T, password string, settings fstest.MapFS) (volume, output string, err error) {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("the script is for the image's GNU sed")
	}
	home, volume := t.TempDir(), t.TempDir()
	check(t, os.CopyFS(filepath.Join(home, "conf"), fstest.MapFS{
		"nifi.properties": {Data: []byte("new=1\nnew.too=2\nnifi.security.user.authorizer=single-user-authorizer\n")},
	}))
	check(t, os.CopyFS(volume, fstest.MapFS{"nifi.properties": {Data: []byte("old=1\n")}, "users.xml": {Data: []byte("<tenants/>")}}))
	cmd := exec.CommandContext(t.Context(), testenv.Path("examples/kubernetes/bin/prepare-conf"), volume)
	if settings != nil {
		dir := t.TempDir()
		check(t, os.CopyFS(dir, settings))
		cmd.Args = append(cmd.Args, dir)
	}
	cmd.Env = append(os.Environ(), "NIFI_HOME="+home, "POD_NAME=nifi-0", "STORE_PASSWORD="+password)
	said, err := cmd.CombinedOutput()
	return volume, string(said), err
}

func TestPrepareConf(t *testing.T) {
	const managed = "nifi.security.user.authorizer=managed-authorizer\n"
	settings := fstest.MapFS{
		"nifi.properties": {Data: []byte("\ufeffnew : 3\r\nsecret=${STORE_PASSWORD}\r\ntwice=${POD_NAME}.a,${POD_NAME}.b\r\nother=${HOME}")},
		"authorizers.xml": {Data: []byte("<authorizers/>")},
	}
	for name, tt := range map[string]struct {
		settings fstest.MapFS
		want     map[string]string
	}{
		"keeps what NiFi wrote": {nil, map[string]string{"nifi.properties": "new=1\nnew.too=2\n" + managed, "users.xml": "<tenants/>"}},
		"lays settings over it": {settings, map[string]string{
			"nifi.properties": "new : 3\nsecret=a&b\\\\1|\ntwice=nifi-0.a,nifi-0.b\nother=${HOME}\nnew.too=2\n" + managed, "authorizers.xml": "<authorizers/>",
		}},
	} {
		volume, output, err := prepareConf(t, `a&b\1|`, tt.settings)
		for file, want := range tt.want {
			if got, _ := os.ReadFile(filepath.Join(volume, file)); err != nil || string(got) != want {
				t.Errorf("%s: %s = %q, want %q; %v %s", name, file, got, want, err, output)
			}
		}
	}
	utf16 := fstest.MapFS{"nifi.properties": {Data: []byte("\xff\xfen\x00=\x003\x00")}}
	if _, output, err := prepareConf(t, "", utf16); err == nil || !strings.Contains(output, "line 1") {
		t.Errorf("a file in UTF-16: %v, %s", err, output)
	}
	if _, output, err := prepareConf(t, "hunter2\n", settings); err == nil || !strings.Contains(output, "final newline") || strings.Contains(output, "hunter2") {
		t.Errorf("a password with a newline: %v, %s", err, output)
	}
}
