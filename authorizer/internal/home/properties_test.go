package home

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/nifikit/nifikit/nifi"
)

const propertiesText = "first=${HOME}\n# a comment\n! another\n  spaced : a b \t\nwrapped=a\\\n   b\nescaped=Zo\\u00eb\\\\d\nfirst.again=1\nfirst.again=2\nbare"

func TestParseProperties(t *testing.T) {
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(propertiesText)
	if err != nil {
		t.Fatal(err)
	}
	if _, _, err := parseProperties([]byte(wide)); err == nil || !strings.Contains(err.Error(), "UTF-16") {
		t.Errorf("UTF-16, which NiFi cannot read, gave %v", err)
	}
	if got, _, err := parseProperties([]byte("\ufeffa=1\nb=ë")); err != nil || got["a"] != "" || got["b"] != "Ã«" {
		t.Errorf("UTF-8 with a mark gave %q, %v, which is not how NiFi reads it", got, err)
	}
	for _, text := range []string{
		propertiesText,
		strings.ReplaceAll(propertiesText, "\n", "\r\n"), strings.ReplaceAll(propertiesText, "\n", "\r"),
		strings.ReplaceAll(propertiesText, `\u00eb`, "\xeb"), propertiesText + `=\`,
	} {
		got, _, err := parseProperties([]byte(text))
		if err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		assertEqual(t, settings{"first": "${HOME}", "spaced": "a b", "wrapped": "ab", "escaped": `Zoë\d`, "first.again": "2", "bare": ""}, got)
	}
}

func TestMappingsAreThoseThatNiFiUses(t *testing.T) {
	const prefix = "nifi.security.identity.mapping."
	props := settings{}
	for key, m := range map[string][3]string{
		"9": {"a", "b", ""}, "10": {"c", "d", "UPPER"}, "no-value": {"e", "", ""}, "no-pattern": {"", "f", ""}, "bad-transform": {"g", "h", "upper"},
	} {
		props[prefix+"pattern."+key], props[prefix+"value."+key], props[prefix+"transform."+key] = m[0], m[1], m[2]
	}
	assertEqual(t, []nifi.IdentityMapping{
		{Key: "10", Pattern: "c", Value: "d", Transform: "UPPER"},
		{Key: "9", Pattern: "a", Value: "b", Transform: "NONE"},
	}, props.identityMappings())
}

func FuzzProperties(f *testing.F) {
	for _, seed := range []string{propertiesText, "=", `a=\u12`, "\xff\xfea\x00", "a\\"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		props, _, _ := parseProperties([]byte(text))
		for key, value := range props {
			if strings.Trim(value, " \t\r\n") != value {
				t.Errorf("%q has the untrimmed value %q", key, value)
			}
		}
	})
}
