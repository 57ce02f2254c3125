package access

import "testing"

func TestDerivedIDMatchesNiFi(t *testing.T) {
	for seed, want := range map[string]string{
		"CN=admin":             "62e8d790-ce06-369b-914f-9de64907fbdd",
		"CN=Zoë Müller, OU=東京": "e67a71d2-4925-3a5d-801c-fab0cbcf5f9d",
		"/flowR":               "f99bccd1-a30e-3e4a-98a2-dbc708edc67f",
	} {
		if got := DerivedID(seed); got != want {
			t.Errorf("DerivedID(%q) = %s, want %s", seed, got, want)
		}
	}
}
