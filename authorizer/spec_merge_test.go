package authorizer_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"sort"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/nifi/nifitest"
)

func TestFilesThatDisagreeAreBothNamed(t *testing.T) {
	t.Parallel()
	const flow = "{resource: /flow, action: read}"
	for _, tt := range []struct{ first, second, want string }{
		{"users: [{identity: a, id: x}]", "users: [{identity: a, id: y}]", `user "a" has id: `},
		{"users: [{identity: a, id: x}]", "users: [{identity: b, id: x}]", `is already the id of`},
		{"groups: [{name: g, external: true}]", "groups: [{name: g, external: false}]", `group "g" has external: `},
		{"groups: [{name: g, renamedFrom: e}]", "groups: [{name: g, renamedFrom: f}]", `has renamedFrom: `},
		{"groups: [{name: g, external: true}]", "groups: [{name: g, members: [a]}]", `only its own provider can set its members`},
		{"groups: [{name: g, exactMembers: true, members: [a]}]", "groups: [{name: g, members: [a, b]}]", `members[1]: group "g" has exactMembers in another file`},
		{"groups: [{name: g, exactMembers: true}]", "groups: [{name: g, exactMembers: true, members: [a]}]", `has exactMembers`},
		{"users: [{identity: a, exactGrants: true}]", "users: [{identity: a, bindings: [{role: admin, path: []}]}]", `has exactGrants`},
		{"roles: [{name: r, grants: [" + flow + "]}]", "roles: [{name: r, includes: [reader], grants: [" + flow + "]}]", `role "r" is also defined`},
		{"users: [{identity: a}]", "remove: {users: [a]}", "both declared and removed"},
		{"users: [{identity: a}]", "users: [{identity: b, renamedFrom: a}]", `user "a" is both`},
		{"groups: [{name: g, members: [a]}]", "remove: {users: [a]}", "cannot be a member"},
		{"groups: [{name: g, members: [a]}]", "remove: {members: [{group: g, users: [a]}]}", "both added to and removed from"},
		{"groups: [{name: g, renamedFrom: f}]", "remove: {members: [{group: f, users: [a]}]}", "use its new name"},
		{"users: [{identity: a, grants: [" + flow + "]}]", "remove: {grants: [{user: a, resource: /flow, action: R}]}", "both granted to and revoked from"},
	} {
		for _, names := range [][2]string{{"a", "b"}, {"b", "a"}} {
			_, _, err := textsByName{names[0]: "\n" + tt.first, names[1]: "\n\n" + tt.second, "0": "users: [{identity: z}]\ngroups: [{name: z}]"}.parse()
			wantError(t, err, authorizer.ErrInvalidSpec, tt.want, names[0]+":2", names[1]+":3")
		}
	}
}

func TestTwoEntriesInOneFileAreStillRefused(t *testing.T) {
	t.Parallel()
	_, _, err := textsByName{"a": "users: [{identity: u}]", "b": "users:\n- identity: u\n- identity: u"}.parse()
	wantSpecErrors(t, err, `b:3: users[1].identity: user "u" is declared twice…`)
}

const wholeCompany = `
version: 1
roles:
  - {name: analyst, includes: [reader], grants: [{resource: /provenance, action: read}]}
  - {name: lead, includes: [analyst, editor]}
users:
  - {identity: alice, id: a, external: false, roles: [lead, reader]}
  - {identity: bob, renamedFrom: robert, grants: [{resource: /flow, action: read}, {resource: /process-groups/root, path: [Finance], action: write}]}
  - {identity: carol, exactGrants: true, roles: [analyst, reader]}
groups:
  - name: finance
    members: [alice, bob, carol]
    bindings: [{role: analyst, path: [Finance]}, {role: editor, path: [Finance, Payments]}]
  - {name: auditors, exactMembers: true, members: [carol, bob], bindings: [{role: reader, path: []}]}
exclusive: [{resource: /process-groups/root, path: [Finance], action: write}]
remove: {users: [mallory, trudy], groups: [old]}
owns: {users: ["*@finance"], groups: [finance, "fin-*"], paths: [[Finance, Payments]]}
expect:
  - {resource: /flow, action: read, can: {users: [bob]}}
  - {resource: /tenants, action: write, only: {users: [CN=admin]}}
`

// scatter deals what a JSON value says among files, and repeats some of it. An
// entry's name goes wherever a part of it does, and an exact entry stays whole.
func scatter(random *rand.Rand, value map[string]any, files []map[string]any) {
	anyFile := func() map[string]any { return files[random.IntN(len(files))] }
	for _, key := range slices.Sorted(maps.Keys(value)) {
		list, isList := value[key].([]any)
		mapping, isMapping := value[key].(map[string]any)
		switch {
		case isMapping:
			parts := newMappings(len(files))
			scatter(random, mapping, parts)
			for i, file := range files {
				file[key] = parts[i]
			}
		case !isList:
			anyFile()[key], anyFile()[key] = value[key], value[key]
		}
		for _, item := range list {
			for i, part := range scatterItem(random, key, item, len(files)) {
				if earlier, _ := files[i][key].([]any); part != nil {
					files[i][key] = slices.Insert(earlier, random.IntN(len(earlier)+1), part)
				}
			}
		}
	}
}

func scatterItem(random *rand.Rand, key string, item any, files int) []any {
	dealt := make([]any, files)
	entry, _ := item.(map[string]any)
	nameKey := map[string]string{"users": "identity", "groups": "name", "roles": "name"}[key]
	switch {
	case entry[nameKey] == nil:
		dealt[random.IntN(files)] = item
	case key == "roles" || entry["exactGrants"] != nil || entry["exactMembers"] != nil:
		dealt[random.IntN(files)], dealt[random.IntN(files)] = item, item
	default:
		parts := newMappings(files)
		scatter(random, entry, parts)
		for i, part := range parts {
			if len(part) > 0 {
				part[nameKey], dealt[i] = entry[nameKey], part
			}
		}
	}
	return dealt
}

func newMappings(count int) (mappings []map[string]any) {
	for range count {
		mappings = append(mappings, map[string]any{})
	}
	return mappings
}

// sortLists orders every list but a path, since their order means nothing.
func sortLists(v reflect.Value) {
	switch v.Kind() {
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.Name != "Path" && field.Name != "Paths" {
				sortLists(value)
			}
		}
	case reflect.Slice:
		text := func(i int) string { data, _ := json.Marshal(v.Index(i).Interface()); return string(data) }
		for i := range v.Len() {
			sortLists(v.Index(i))
		}
		sort.Slice(v.Interface(), func(i, j int) bool { return text(i) < text(j) })
	default:
	}
}

func TestFilesMergeIntoTheSameSpecHoweverItIsSplit(t *testing.T) {
	t.Parallel()
	want := must(authorizer.ParseSpec([]byte(wholeCompany)))(t)
	var document map[string]any
	if err := json.Unmarshal(must(json.Marshal(want))(t), &document); err != nil {
		t.Fatal(err)
	}
	sortLists(reflect.ValueOf(&want).Elem())
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		parts := newMappings(1 + random.IntN(5))
		scatter(random, document, parts)
		var files []authorizer.SpecFile
		for i, part := range parts {
			files = append(files, authorizer.SpecFile{Name: fmt.Sprint(i), Data: must(json.Marshal(part))(t)})
		}
		got, _, err := authorizer.ParseSpecFiles(files)
		random.Shuffle(len(files), func(i, j int) { files[i], files[j] = files[j], files[i] })
		shuffled, _, _ := authorizer.ParseSpecFiles(files)
		if diff := cmp.Diff(got, shuffled); err != nil || diff != "" {
			t.Fatalf("seed %d: %v; the order of the files matters:\n%s", seed, err, diff)
		}
		sortLists(reflect.ValueOf(&got).Elem())
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatalf("seed %d:\n%s", seed, diff)
		}
	}
}

func TestAMistakeThatNeedsTheStoreNamesItsLine(t *testing.T) {
	t.Parallel()
	w := liveWorld(t, nifitest.Config{})
	spec, source, err := textsByName{"a.yaml": "users: [{identity: a}]", "b.yaml": "users:\n- identity: a\n  grants:\n  - {resource: /buckets, action: read}"}.parse()
	if err != nil {
		t.Fatal(err)
	}
	spec.Users = append(spec.Users, authorizer.User{Identity: "appended", Grants: spec.Users[0].Grants})
	_, err = authorizer.Reconcile(t.Context(), w.store, spec, authorizer.Options{Source: source})
	wantSpecErrors(t, err, ":0: users[1].grants[0]: …", "b.yaml:4: users[0].grants[0]: …")
}
