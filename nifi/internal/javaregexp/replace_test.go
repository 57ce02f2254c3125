package javaregexp

import (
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
