package authorizer_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/nifi"
)

// aliasedMembers returns a spec in which every group aliases one list of users.
func aliasedMembers(groups, users int) string {
	var spec strings.Builder
	spec.WriteString("groups:\n  - name: first\n    members: &all\n")
	for i := range users {
		fmt.Fprintf(&spec, "      - u%d\n", i)
	}
	for i := range groups - 1 {
		fmt.Fprintf(&spec, "  - {name: g%d, members: *all}\n", i)
	}
	return spec.String()
}

func TestSpecsPastTheLimitsAreRefused(t *testing.T) {
	t.Parallel()
	times := func(item string) string { return strings.Repeat(","+item, 999) }
	// Text that is cut off shows that the refusal comes before parsing.
	for name, tt := range map[string]struct{ text, want string }{
		"size":           {strings.Repeat(" ", 64<<20+1), "a spec may have 64 MiB"},
		"nesting":        {`{"users":` + strings.Repeat("[", 40) + strings.Repeat("]", 40) + "}", "nested"},
		"cycle":          {"users: [&a {<<: *a}]", "nested"},
		"flow list":      {"remove: {users: [" + strings.Repeat("a,", 4_000_000), "4000000 values"},
		"block list":     {strings.Repeat("-\n", 4_000_001) + `"`, "line 4000001"},
		"JSON":           {`{"remove": {"users": [` + strings.Repeat("1,", 4_000_000), "4000000 values"},
		"nested aliases": {fmt.Sprintf("users: [&u {grants: [&g {path: [x%s]}%s]}%s]", times("x"), times("*g"), times("*u")), "aliases"},
		"one list":       {aliasedMembers(3000, 3000), "aliases"},
		"one long name":  {"remove: {users: [&a " + strings.Repeat("a", 300_000) + times("*a") + "]}", "aliases"},
	} {
		_, err := authorizer.ParseSpec([]byte(tt.text))
		if !errors.Is(err, nifi.ErrTooLarge) || !strings.Contains(err.Error(), tt.want) || strings.Contains(err.Error(), "response") {
			t.Errorf("%s: got %v, want %q", name, err, tt.want)
		}
	}
}

func TestALargeSpecWithAliasesIsRead(t *testing.T) {
	t.Parallel()
	if spec := must(authorizer.ParseSpec([]byte(aliasedMembers(100, 5000))))(t); len(spec.Groups[99].Members) != 5000 {
		t.Errorf("the last group has %d members", len(spec.Groups[99].Members))
	}
}

func BenchmarkRefuseSpec(b *testing.B) {
	for name, text := range map[string]string{
		"40MB":    "remove: {users: [" + strings.Repeat("abc,", 10_000_000) + "a]}",
		"aliases": aliasedMembers(3000, 3000),
	} {
		data := []byte(text)
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := authorizer.ParseSpec(data); !errors.Is(err, nifi.ErrTooLarge) {
					b.Fatal(err)
				}
			}
		})
	}
}
