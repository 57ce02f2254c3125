package authorizer_test

import (
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"

	"github.com/nifikit/nifikit/authorizer"
)

func storedSpec(tb testing.TB) string { return string(must(os.ReadFile("testdata/spec-v1.yaml"))(tb)) }

func TestSpecsAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	clean := strings.ReplaceAll(storedSpec(t), "alice", "zoë")
	want := must(authorizer.ParseSpec([]byte(clean)))(t)
	asJSON := string(must(json.MarshalIndent(want, "", "\t"))(t))
	utf16 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder()
	for name, text := range map[string]string{
		"BOM":                "\ufeff" + clean,
		"CRLF":               strings.ReplaceAll(clean, "\n", "\r\n"),
		"no final newline":   strings.TrimSpace(clean),
		"UTF-16":             must(utf16.String(clean))(t),
		"document markers":   "---\n" + clean + "---\n# nothing more\n",
		"other actions":      strings.NewReplacer("action: read", "action: READ", "action: write", "action: W").Replace(clean),
		"written by yaml":    string(must(yaml.Marshal(want))(t)),
		"JSON":               asJSON,
		"JSON in UTF-16":     must(utf16.String(asJSON))(t),
		"JSON with escapes":  strings.NewReplacer("/", `\/`, "ë", `\u00eb`).Replace(asJSON),
		"JSON with a schema": `{"$schema": "spec.schema.json",` + asJSON[1:],
	} {
		got, err := authorizer.ParseSpec([]byte(text))
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestNamesStayText(t *testing.T) {
	t.Parallel()
	for text, want := range map[string][]string{
		`remove: {users: [no, 007, 1e3, 0x10, 2026-01-02, true, "null", 'CN=a, OU=b', CN=a, CN=b]}`: {
			"no", "007", "1e3", "0x10", "2026-01-02", "true", "null", "CN=a, OU=b", "CN=a", "CN=b",
		},
		`{"remove": {"users": ["\ud83d\ude00", 1.50, "null", "<<"]}}`: {"😀", "1.50", "null", "<<"},
		"remove:\n  users:\n    - CN=a, OU=b\n    - uid=c":            {"CN=a, OU=b", "uid=c"},
	} {
		if diff := cmp.Diff(want, must(authorizer.ParseSpec([]byte(text)))(t).Remove.Users); diff != "" {
			t.Errorf("%s:\n%s", text, diff)
		}
	}
	must(authorizer.ParseSpec([]byte(`{users: [{identity: CN=a}, {identity: uid=b}], groups: [{name: g, members: [CN=a, uid=b]}]}`)))(t)
}

func TestAnchorsAndMergeKeys(t *testing.T) {
	t.Parallel()
	got := must(authorizer.ParseSpec([]byte(`
users:
  - &base {identity: a, roles: [reader], exactGrants: true}
  - {identity: b, <<: *base, roles: []}`)))(t)
	if want := (authorizer.User{Identity: "b", Roles: []authorizer.Role{}, ExactGrants: true}); !cmp.Equal(got.Users[1], want) {
		t.Errorf("got %+v, want %+v", got.Users[1], want)
	}
}

func badSpecs() map[string]string {
	return map[string]string{
		"":                               "it is empty",
		"# only a comment\n":             "it is empty",
		"version: 2":                     "line 1: version: 2 is not supported",
		"version: one":                   "line 1: expected a whole number",
		"version: 1\n---\nversion: 1":    "line 2: a second document",
		"version: 1\nversion: 1":         `line 2: the key "version" is given twice`,
		"users:\n\t- identity: a":        "line 2: found character that cannot start any token: indent with spaces",
		"a: b: c":                        "line 1",
		"\nusers: *missing":              "line 2: unknown anchor",
		"\n\nusers: \x01":                "line 3: control characters",
		"- a":                            "line 1: expected keys and values",
		"users:\n\t- a":                  "line 2",
		"users: [{identity: a}":          "line 1",
		"{\n\"users\": [\n{\"ident":      "line 3",
		"{\n\"Users\": []}":              `line 2: unknown key "Users"`,
		"{\"users\": [],\n\"users\":[]}": `line 2: the key "users" is given twice`,
		"users:\n  identity: a":          "line 2: expected a list",
		"users:\n  - identiy: a":         `line 2: unknown key "identiy": the keys here are identity, id,`,
		"users:\n  - identity: a: b":     "line 2",
		"users:\n  - identity: [a]":      "line 2: expected a single value",
		"users:\n  - identity: null":     "line 2: users[0].identity: the name is blank",
		"users:\n  -\n  - identity: a":   "line 2: an item is empty",

		"users:\n  - {identity: CN=a, OU=b}":                    `line 2: YAML split a name at the comma before "OU=b": put the whole name in quotes`,
		"groups:\n  - name: g\n    members: [CN=a, OU=b]":       `line 3: YAML reads "CN=a" and "OU=b" as two names: put each whole name in quotes`,
		"remove:\n  users: [CN=a,CN=Users,DC=example]":          "line 2: YAML reads",
		"users:\n  - identity: \"a\\nb\"":                       "line 2: users[0].identity: \"a\\nb\" holds the control character",
		"users:\n  - identity: a\n    external: perhaps":        "line 3: expected true or false",
		"users:\n  - identity: a\n    roles: [reader, boss]":    `line 3: users[0].roles[1]: unknown role "boss"`,
		"users:\n  - identity: a\n  - identity: a":              `line 3: users[1].identity: user "a" is declared twice`,
		"users: [{identity: a, id: x},\n {identity: b, id: x}]": `line 2: users[1].id: "x" is already the id of user "a"`,

		"exclusive:\n  - action: read\n    resource: /nonsense":                            "line 3: exclusive[0].resource",
		"exclusive:\n  - resource: /flow\n    action: write":                               "line 3: exclusive[0].action: write on /flow means nothing",
		"exclusive:\n  - resource: /flow":                                                  `line 2: exclusive[0].action: unknown action ""`,
		"exclusive: [{resource: /flow, action: read, path: [a]}]":                          "a path descends from a process group",
		"exclusive: [{resource: /remote-process-groups/x, action: r, path: [a]}]":          "a path descends from a process group",
		"exclusive: [{resource: /processors/root, action: read}]":                          "only a process group",
		"users: [{identity: a}]\nremove: {users: [a]}":                                     `line 2: remove.users[0]: user "a" is both declared and removed`,
		"users: [{identity: a, renamedFrom: b}, {identity: b}]":                            "both renamed and declared",
		"users: [{identity: a, renamedFrom: b, external: true}]":                           "only its own provider can rename it",
		"groups: [{name: g, external: true, members: [a]}]":                                "only its own provider can set its members",
		"groups: [{name: g, members: [a]}]\nremove: {users: [a]}":                          "cannot be a member",
		"groups: [{name: g, members: [a]}]\nremove: {members: [{group: g, users: [a]}]}":   "both added to and removed from",
		"groups: [{name: g, renamedFrom: f}]\nremove: {members: [{group: f, users: [a]}]}": "use its new name",
		"remove: {grants: [{resource: /flow, action: read}]}":                              "either a user or a group",
	}
}

func TestBadSpecsNameTheLineAndTheCause(t *testing.T) {
	t.Parallel()
	for text, want := range badSpecs() {
		if _, err := authorizer.ParseSpec([]byte(text)); !errors.Is(err, authorizer.ErrInvalidSpec) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", text, err, want)
		}
	}
}

// scribble overwrites all that can be reached from v.
func scribble(v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		v.SetString("scribble")
	case reflect.Bool:
		v.SetBool(!v.Bool())
	case reflect.Pointer:
		scribble(v.Elem())
	case reflect.Slice:
		for i := range v.Len() {
			scribble(v.Index(i))
		}
	case reflect.Struct:
		for _, field := range v.Fields() {
			scribble(field)
		}
	default:
	}
}

func TestADeepCopySharesNothing(t *testing.T) {
	t.Parallel()
	original, want := must(authorizer.ParseSpec([]byte(storedSpec(t))))(t), must(authorizer.ParseSpec([]byte(storedSpec(t))))(t)
	var copied authorizer.Spec
	original.DeepCopyInto(&copied)
	scribble(reflect.ValueOf(&original))
	if diff := cmp.Diff(want, copied); diff != "" || cmp.Equal(want, original) {
		t.Errorf("the copy followed the original:\n%s", diff)
	}
}

// Whatever is accepted is valid, and survives being written and read again.
func FuzzParseSpec(f *testing.F) {
	f.Add([]byte(storedSpec(f)))
	f.Add([]byte(`{"users": [{"identity": "\u00eb", "grants": [{"resource": "\/flow", "action": "R"}]}]}`))
	f.Add([]byte("users: [&a {identity: a}, {<<: [*a], identity: b}]"))
	for _, text := range slices.Sorted(maps.Keys(badSpecs())) {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		spec, err := authorizer.ParseSpec(data)
		if err != nil {
			wantError(t, err, authorizer.ErrInvalidSpec)
			return
		}
		again := must(authorizer.ParseSpec(must(json.Marshal(spec))(t)))(t)
		if diff := cmp.Diff(spec, again, cmpopts.EquateEmpty()); diff != "" || spec.Validate() != nil {
			t.Errorf("%v\n%s", spec.Validate(), diff)
		}
	})
}

// Whatever is accepted can be restored into files that parse again.
func FuzzParseSnapshot(f *testing.F) {
	f.Add(must(os.ReadFile("testdata/snapshot-v1.json"))(f))
	f.Add([]byte(`{"format": "nifikit-snapshot", "version": 1, "users": [{"id": "1", "name": "<&\""}, {"id": "1", "name": "b"}, {"id": "2", "name": "<&\""}],
		"groups": [{"id": "1", "name": "g", "external": true, "members": ["9"]}], "policies": [{"id": "p", "resource": "x", "action": "delete", "groups": ["1", "8"]}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		snapshot, err := authorizer.ParseSnapshot(data)
		if err != nil {
			wantError(t, err, authorizer.ErrDamaged)
			return
		}
		must(authorizer.ParseSnapshot(must(json.Marshal(snapshot))(t)))(t)
		dir := t.TempDir()
		store := must(authorizer.OpenFiles(filepath.Join(dir, usersFile), filepath.Join(dir, policiesFile)))(t)
		must(authorizer.Restore(t.Context(), store, snapshot, authorizer.RestoreOptions{AllowLockOut: true}))(t)
		must(authorizer.TakeSnapshot(t.Context(), store))(t)
	})
}
