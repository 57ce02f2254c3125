package connection

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func save(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "config.yaml")
	check(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func TestConfigAsPeopleSaveIt(t *testing.T) {
	const clean = "current-context: 007\ncontexts:\n  007:\n    url:\n      - https://a\n      - https://b\n    ca: tls/ca.pem\n    user: no\n    password-file: ~/pw\n"
	home, err := os.UserHomeDir()
	check(t, err)
	for name, content := range map[string]string{
		"clean":   clean,
		"Windows": "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16":  "\xff\xfe" + strings.Join(strings.Split(clean, ""), "\x00") + "\x00",
		"markers": "---\n" + clean + "    server-name:\n---\n",
		"JSON":    `{"current-context": "007", "contexts": {"007": {"url": "https://a,https://b", "ca": "tls/ca.pem", "user": "no", "password-file": "~/pw"}}}`,
		"merge":   "current-context: 007\ncontexts:\n  x: &x {url: 'https://x', ca: tls/ca.pem, user: no, password-file: ~/pw}\n  007: {<<: *x, url: ['https://a', 'https://b']}\n",
	} {
		path := save(t, content)
		config, loadErr := LoadConfig(path)
		got, err := config.Context(config.Current)
		want := Settings{URL: "https://a,https://b", CA: filepath.Join(filepath.Dir(path), "tls", "ca.pem"), User: "no", PasswordFile: filepath.Join(home, "pw")}
		if err := errors.Join(loadErr, err); err != nil || !maps.Equal(got.Settings, want) {
			t.Errorf("%s: %v, %v", name, got, err)
		}
	}
}

func TestFaultsHaveTheirLineAndShowNoSecret(t *testing.T) {
	const prod = "contexts:\n  prod:\n    url: https://a\n"
	for content, want := range map[string]string{
		prod + "    password: hunter2":                   "line 4: a config file holds no secrets",
		prod + "    token: hunter2":                      "name that with token-file",
		prod + "    oidc-client-secret: hunter2":         "name that with oidc-client-secret-file",
		prod + "    passwd: hunter2":                     `line 4: unknown key "passwd"`,
		prod + "    url: https://b":                      "line 4: mapping key \"url\" already defined",
		prod + "    ca: [a, b]":                          "line 4: ca takes one value",
		prod + "\tca: x":                                 "line 4 is indented with a tab",
		"```yaml\n" + prod + "```":                       "line 1 is a Markdown fence",
		"contexts:\u00a0\n  prod: {}":                    "line 1 has a no-break space",
		prod + "clusters: []":                            `line 4: unknown key "clusters"`,
		prod + "---\ncurrent-context: prod":              "line 4: a second document",
		prod + "    user: \xa3ukasz":                     "save it as UTF-8",
		"contexts:\n  prod:\n    user: alice":            "line 2: context \"prod\": it needs a url",
		"contexts:\n  prod: hunter2":                     "line 2: context \"prod\" must hold",
		"contexts:\n  - name: prod":                      "line 2: contexts must hold",
		"contexts: {a: {url: 'https://me:hunter2@a'}}":   "must not hold a user or password",
		"contexts: {a: {url: 'a:8443'}}":                 "must look like https",
		"contexts: {a: {url: 'https://a https://b'}}":    "commas",
		"contexts: {a: {url: [{host: hunter2}]}}":        "a list of values",
		"contexts: {\"a\\u001b\": {url: 'https://a'}}\n": "control character",
	} {
		_, err := LoadConfig(save(t, content))
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "config.yaml: ") || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: %v, want %q", content, err, want)
		}
	}
}

func TestEditsKeepTheRest(t *testing.T) {
	path := save(t, "# Ours.\ncontexts:\n  prod:\n    url: https://a # the first\n    ca: ca.pem\n    server-name: x\n    user: alice\n    password-file: pw\n  old:\n    url: https://old\ncurrent-context: old\n")
	link := filepath.Join(t.TempDir(), "link.yaml")
	check(t, os.Symlink(path, link))
	check(t, EditConfig(t.Context(), link, func(c *Config) error {
		return errors.Join(c.Set("prod", Settings{URL: "https://b", TokenFile: "token"}, []Key{ServerName}), c.Delete("old"))
	}))
	tokenFile, err := filepath.Abs("token")
	check(t, err)
	got, err := os.ReadFile(path)
	if want := "# Ours.\ncontexts:\n  prod:\n    url: https://b # the first\n    ca: ca.pem\n    token-file: " + tokenFile + "\n"; string(got) != want {
		t.Errorf("got %v\n%s", err, got)
	}
}

func TestAFileOfCommentsKeepsThem(t *testing.T) {
	path := save(t, "# contexts:\n#   later: {}")
	check(t, EditConfig(t.Context(), path, func(c *Config) error { return c.Set("a", Settings{URL: "https://a"}, nil) }))
	if got, err := os.ReadFile(path); !strings.HasPrefix(string(got), "# contexts:\n#   later: {}\n") {
		t.Errorf("got %v\n%s", err, got)
	}
}

func TestRefusedEditsChangeNothing(t *testing.T) {
	const shared = "contexts:\n  a: &a {url: 'https://a'}\n  b: *a\n"
	for want, edit := range map[string]func(*Config) error{
		"anchors":     func(c *Config) error { return c.Set("a", Settings{URL: "https://other"}, nil) },
		"no context":  func(c *Config) error { return c.Use("c") },
		"needs a url": func(c *Config) error { return c.Set("c", Settings{User: "alice"}, nil) },
		"go together": func(c *Config) error { return c.Set("c", Settings{URL: "https://c", Cert: "cert"}, nil) },
		"password":    func(c *Config) error { return c.Set("c", Settings{URL: "https://me:secret@c"}, nil) },
	} {
		path := save(t, shared)
		err := EditConfig(t.Context(), path, edit)
		if got, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(), want) || string(got) != shared {
			t.Errorf("%s: %v, leaving\n%s", want, err, got)
		}
	}
}

func TestConcurrentEditsAreAllKept(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "config.yaml")
	var editors sync.WaitGroup
	for i := range 8 {
		editors.Go(func() {
			if err := EditConfig(t.Context(), path, func(c *Config) error { return c.Set(fmt.Sprint(i), Settings{URL: "https://a"}, nil) }); err != nil {
				t.Error(err)
			}
		})
	}
	editors.Wait()
	if config, err := LoadConfig(path); len(config.Names()) != 8 {
		t.Errorf("%q, %v", config.Names(), err)
	}
}
