package text

import "testing"

func TestCheckName(t *testing.T) {
	for name, valid := range map[string]bool{
		"CN=Zoë Müller, OU=東京": true, ` <a & "b"> `: true, "007": true,
		"": false, " ": false, "a\n": false, "a\tb": false, "\x01": false, "a\x7f": false, "a\u0085b": false, "a\u2028b": false, "a\u2029b": false, "\uffff": false, "\xff": false,
	} {
		if err := CheckName(name); (err == nil) != valid {
			t.Errorf("CheckName(%q) = %v", name, err)
		}
	}
}

func TestPrintable(t *testing.T) {
	for in, want := range map[string]string{
		`Zoë \ "東京"`: `Zoë \ "東京"`, "a\nb\x1b[2J": `a\nb\x1b[2J`, "a\u202eb\u009b": `a\u202eb\u009b`, "a\x9b": "a\ufffd",
	} {
		if got := Printable(in); got != want {
			t.Errorf("Printable(%q) = %q, want %q", in, got, want)
		}
	}
}
