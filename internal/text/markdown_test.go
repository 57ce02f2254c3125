package text_test

import (
	"testing"

	"github.com/nifikit/nifikit/internal/text"
)

func TestMarkdown(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]string{
		"":                   "",
		"CN=Zoë, OU=a-b":     "CN=Zoë, OU=a-b",
		"/data/ports/1":      "/data/ports/1",
		"@everyone":          "`@everyone`",
		"[a](https://b)":     "`[a](https://b)`",
		"WWW.example.com":    "`WWW.example.com`",
		"<img src=x>":        "`<img src=x>`",
		"1. *a*":             "`1. *a*`",
		"a\n# b\u202e":       "`a\\n# b\\u202e`",
		`a\|<b>`:             "<code>a&#92;&#124;&#60;b&#62;</code>",
		"`a` &lt;":           "<code>&#96;a&#96; &#38;lt;</code>",
		" spaces around it ": "<code> spaces around it </code>",
	} {
		if got := text.Markdown(name); got != want {
			t.Errorf("Markdown(%q) = %q, want %q", name, got, want)
		}
	}
}
