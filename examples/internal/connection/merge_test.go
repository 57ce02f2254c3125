package connection

import (
	"maps"
	"testing"
)

func TestChoose(t *testing.T) {
	const a, b, other = "https://a:8443", "https://b:8443", "https://other:8443"
	prod := Context{Name: "prod", Settings: Settings{URL: a + "," + b, CA: "ca", User: "alice", PasswordFile: "alice.txt"}}
	at := func(url string) Settings {
		return Settings{URL: url, CA: "ca", User: "alice", PasswordFile: "alice.txt"}
	}
	for name, tt := range map[string]struct {
		from   Sources
		want   Settings
		unused int
	}{
		"the context alone":         {Sources{}, prod.Settings, 0},
		"one of its URLs":           {Sources{Flags: Settings{URL: "https://B:8443/nifi-api/"}}, at("https://B:8443/nifi-api/"), 0},
		"another URL":               {Sources{Flags: Settings{URL: other}}, Settings{URL: other}, 1},
		"its URL and another":       {Sources{Flags: Settings{URL: a + "," + other}}, Settings{URL: a + "," + other}, 1},
		"its host, another path":    {Sources{Flags: Settings{URL: a + "/staging"}}, Settings{URL: a + "/staging"}, 1},
		"its host, without TLS":     {Sources{Flags: Settings{URL: "http://a:8443"}}, Settings{URL: "http://a:8443"}, 1},
		"another URL in a variable": {Sources{Variables: Settings{URL: other}}, Settings{URL: other}, 1},
		"another URL on purpose":    {Sources{Flags: Settings{URL: other}, ContextIsFlag: true}, at(other), 0},
		"another URL and login":     {Sources{Flags: Settings{URL: other, User: "bob"}}, Settings{URL: other, User: "bob"}, 0},
		"variables for another":     {Sources{Variables: Settings{URL: other, token: "t"}, ContextIsFlag: true}, prod.Settings, 1},
		"variables without a URL":   {Sources{Flags: Settings{URL: a}, Variables: Settings{token: "t"}}, Settings{URL: a, CA: "ca", token: "t"}, 0},
		"a flag before a variable": {
			Sources{Flags: Settings{URL: a, User: "bob"}, Variables: Settings{token: "t", TrustStore: "store"}},
			Settings{URL: a, TrustStore: "store", User: "bob"}, 0,
		},
		"a detail": {Sources{Flags: Settings{URL: a, PasswordFile: "new.txt"}}, Settings{URL: a, CA: "ca", User: "alice", PasswordFile: "new.txt"}, 0},
	} {
		tt.from.Context = prod
		if got := Choose(tt.from); !maps.Equal(got.Settings, tt.want) || len(got.Unused) != tt.unused {
			t.Errorf("%s: got %v and %q, want %v", name, got.Settings, got.Unused, tt.want)
		}
	}
}
