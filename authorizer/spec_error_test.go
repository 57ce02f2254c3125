package authorizer_test

import (
	"errors"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/nifi"
)

type textsByName map[string]string

func (texts textsByName) parse() (authorizer.Spec, *authorizer.SpecSource, error) {
	var files []authorizer.SpecFile
	for name := range maps.Keys(texts) {
		files = append(files, authorizer.SpecFile{Name: name, Data: []byte(texts[name])})
	}
	return authorizer.ParseSpecFiles(files)
}

// wantSpecErrors compares each listed error with a line, in which "…" stands for any text.
func wantSpecErrors(t *testing.T, err error, want ...string) {
	t.Helper()
	invalid, ok := errors.AsType[*authorizer.SpecErrors](err)
	if !ok || !errors.Is(err, authorizer.ErrInvalidSpec) {
		t.Fatalf("got %v", err)
	}
	var got []string
	for i, e := range invalid.Errors {
		line := fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message)
		if i < len(want) {
			if start, end, cut := strings.Cut(want[i], "…"); cut && strings.HasPrefix(line, start) && strings.HasSuffix(line, end) {
				line = want[i]
			}
		}
		got = append(got, line)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s\n%v", diff, err)
	}
}

func TestEveryMistakeIsReportedOnce(t *testing.T) {
	t.Parallel()
	_, _, err := textsByName{"a.yaml": `users:
  - identiy: a
  - identity: [b]
  -
  - identity: c
    external: perhaps
    roles: [reader, boss]
    grants: &grants
      - {resource: /flow, action: write}
      - {resource: /flow}
  - {identity: d, grants: *grants}
  - identity: c
groups: all
`, "b.json": `{"groups": [
  {"name": "g", "members": ["", " "]}],
 "remove": {"grants": [{"usr": "a", "resource": "/flow", "action": "read"}]}}`}.parse()
	wantSpecErrors(t, err,
		`a.yaml:2: unknown key "identiy"…`,
		`a.yaml:3: expected a single value…`,
		`a.yaml:4: an item is empty…`,
		`a.yaml:6: expected true or false…`,
		`a.yaml:7: users[3].roles[1]: unknown role "boss"…`,
		`a.yaml:9: users[3].grants[0].action: write on /flow means nothing…`,
		`a.yaml:10: users[3].grants[1].action: unknown action ""…`,
		`a.yaml:12: users[5].identity: user "c" is declared twice…(see also a.yaml:5)`,
		`a.yaml:13: expected a list…`,
		`b.json:2: groups[0].members[0]: the name is blank`,
		`b.json:2: groups[0].members[1]: the name is blank`,
		`b.json:3: unknown key "usr"…`,
	)
	if first, ok := errors.AsType[*authorizer.SpecError](err); !ok || first.Line != 2 {
		t.Errorf("the first error is %v", first)
	}
}

func TestAFileThatCannotBeReadCausesNoErrorsInOthers(t *testing.T) {
	t.Parallel()
	_, _, err := textsByName{
		"roles.yaml": "roles:\n\t- name: analyst", "team.yaml": "users: [{identity: a, roles: [analyst]}]\nextra: 1",
		"next.yaml": "newKey: 1\nversion: 2", "latin.yaml": "\n# \xe9", "empty.yaml": "",
	}.parse()
	wantSpecErrors(t, err, "empty.yaml:0: it is empty…", "latin.yaml:2: the text is neither…", "next.yaml:2: version: 2 is not supported…",
		"roles.yaml:2: found character…", `team.yaml:2: unknown key "extra"…`)
}

func TestErrorsPastAHundredAreCounted(t *testing.T) {
	t.Parallel()
	for _, count := range []int{101, 12_000} {
		_, parseErr := authorizer.ParseSpec([]byte("users:\n" + strings.Repeat("  - identity: ''\n", count)))
		for _, err := range []error{parseErr, authorizer.Spec{Users: make([]authorizer.User, count)}.Validate()} {
			wantError(t, err, authorizer.ErrInvalidSpec, fmt.Sprintf("invalid spec: %d errors:\n", count), "users[99]", fmt.Sprintf("\nand %d more", count-100))
			if lines := strings.Count(err.Error(), "\n"); lines != 101 {
				t.Errorf("%d lines follow the first", lines)
			}
		}
	}
}

func TestTheLimitsHoldForAllFilesTogether(t *testing.T) {
	t.Parallel()
	for limit, text := range map[string]string{
		"64 MiB":         strings.Repeat(" ", 33<<20),
		"4000000 values": "version: 1 #" + strings.Repeat(",", 2_100_000),
		"aliases":        "remove: {users: [&a " + strings.Repeat("a", 150_000) + strings.Repeat(",*a", 999) + "]}",
	} {
		_, _, err := textsByName{"a": text, "b": text}.parse()
		wantError(t, err, nifi.ErrTooLarge, "invalid spec: b:", limit)
	}
}

func TestAPastedNoBreakSpaceIsNamed(t *testing.T) {
	t.Parallel()
	_, err := authorizer.ParseSpec([]byte("# pasted\nversion:\u00a01\nusers: []\n"))
	wantError(t, err, authorizer.ErrInvalidSpec, "line 2 has a no-break space")
}
