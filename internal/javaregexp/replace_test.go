package javaregexp

import (
	"errors"
	"regexp"
	"testing"
)

func TestReplacesAsJavaDoes(t *testing.T) {
	for _, tt := range []struct{ pattern, input, replacement, want string }{
		{`^CN=(.*?), OU=(.*?)$`, "CN=a, OU=b", "$1@$2", "a@b"},
		{`(.*)`, "abc", "$1@x", "abc@x@x"},
		{`^(.*)`, "abc", "$1@x", "abc@x"},
		{`CN=(.*?)`, "CN=a, CN=b", "<$1>", "<>a, <>b"},
		{`(.*?)`, "éb", "-", "-é-b-"},
		{`(a)(b)?`, "a", "$1x$2$12$0", "axa2a"},
		{`(?<user>\w+)@.*`, "bob@x", `${user}\$\\`, `bob$\`},
		{`(a)`, "a", "owes $8", "owes $8"},
		{`(?i)^cn=([^,\[]+)$`, "CN=Zoë", "$1", "Zoë"},
		{`\Q[a&&b]\E(\p{L}{1,3})`, "[a&&b]é", "$1", "é"},
	} {
		got, matched, err := ReplaceIfMatches(tt.pattern, tt.input, tt.replacement)
		if got != tt.want || !matched || err != nil {
			t.Errorf("%q on %q with %q = %q, %t, %v; want %q", tt.pattern, tt.input, tt.replacement, got, matched, err, tt.want)
		}
	}
}

func TestRefusesWhatGoWouldRunDifferently(t *testing.T) {
	for _, tt := range [][3]string{
		{`(?!x).`, "a", "b"}, {`(a)\1`, "aa", "b"}, {`a*+`, "a", "b"}, {`(?>a)`, "a", "b"}, {`(?x) a`, "a", "b"}, {`a\Z`, "a", "b"},
		{`[a-z&&[^b]]`, "a", "b"}, {`[a[b]]`, "a", "b"}, {`[[:alpha:]]`, "a", "b"}, {`\p{Punct}`, "a", "b"}, {`(?U)\w`, "é", "b"},
		{`(?P<n>a)`, "a", "b"}, {`a{,2}`, "a", "b"}, {`\012`, "a", "b"}, {`\v`, "a", "b"},
		{`(?i)é`, "É", "b"}, {`(?i)k`, "\u212a", "b"}, {`é\b`, "é", "b"}, {`.`, "\u2028", "b"},
		{`a`, "a", "$1"}, {`(a)`, "a", "$"}, {`(a)`, "a", `b\`}, {`(a)`, "a", "${name}"}, {`(a)`, "a", "$7$8"},
	} {
		if got, _, err := ReplaceIfMatches(tt[0], tt[1], tt[2]); err == nil {
			t.Errorf("%q gave %q, want an error", tt, got)
		}
	}
}

func TestAPatternThatGoLacksStillRulesNamesOut(t *testing.T) {
	for pattern, mayMatch := range map[string]string{
		`^(?!svc-)(.*)@example\.com$`: "svc-a@example.com", `(.*)(?<=\.com)@x`: "a@x", `(?>a+)b++`: "ab", `(a)-\1`: "a-b", `[(?!]+(?=x)`: "(!",
	} {
		if got, matched, err := ReplaceIfMatches(pattern, "CN=admin", "$1"); got != "CN=admin" || matched || err != nil {
			t.Errorf("%q on another name = %q, %t, %v", pattern, got, matched, err)
		}
		if _, _, err := ReplaceIfMatches(pattern, mayMatch, "$0"); err == nil || errors.Is(err, ErrRejected) {
			t.Errorf("%q on %q: error = %v, want only that Go cannot tell", pattern, mayMatch, err)
		}
	}
}

func TestCheck(t *testing.T) {
	for pattern, rejected := range map[string]bool{
		`^CN=(.*$`: true, `a)`: true, `[a`: true, `*@x`: true, `a\`: true, `(?!a(b)`: true,
		`(?!a)(b)\1`: false, `[a[(]]`: false, `(?x) a # (`: false, `\p{Alpha}++`: false, `\Q(`: false, `(?i)(?<n>a)`: false,
	} {
		if err := Check(pattern); errors.Is(err, ErrRejected) != rejected {
			t.Errorf("Check(%q) = %v", pattern, err)
		}
	}
}

func FuzzReplacingAMatchWithItselfChangesNothing(f *testing.F) {
	f.Add(`(.*?)\b`, "a b")
	f.Add(`^CN=(.*), (é|)`, "CN=a, é")
	f.Fuzz(func(t *testing.T, pattern, input string) {
		got, matched, err := ReplaceIfMatches(pattern, input, "$0")
		if err == nil && (got != input || (matched && !regexp.MustCompile(pattern).MatchString(input))) {
			t.Errorf("%q on %q = %q, %t", pattern, input, got, matched)
		}
	})
}
