package access

import "testing"

func TestPatterns(t *testing.T) {
	for _, tt := range []struct {
		pattern, name string
		want          bool
	}{
		{"*", "anything", true},
		{"ann", "ann", true},
		{"ann", "anna", false},
		{"ann", "annann", false},
		{"ann", "Ann", false},
		{"team-*", "team-", true},
		{"team-*", "my-team-a", false},
		{"*@example.com", "ann@example.com.org", false},
		{"*@example.com", "ann@exampleXcom", false},
		{"ab*ba", "aba", false},
		{"a*b*c", "acbc", true},
		{"a*b*b", "ab", false},
		{"a?[b]", "a?[b]", true},
		{"a?[b]", "axb", false},
		{"CN=*, OU=東京", "CN=a/b, OU=東京", true},
	} {
		if got := NewPatterns([]string{"other*", tt.pattern}).Match(tt.name); got != tt.want {
			t.Errorf("%q matches %q: %t", tt.pattern, tt.name, got)
		}
	}
}
