package cli_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/nifikit/nifikit/examples/internal/cli"
)

func TestJSONCannotSteerATerminal(t *testing.T) {
	const steering = "\u009b\u202e\x7f"
	const name = "Zoë" + steering
	var out strings.Builder
	if err := (cli.Env{Stdout: &out}).PrintJSON(name); err != nil {
		t.Fatal(err)
	}
	var read string
	if err := json.Unmarshal([]byte(out.String()), &read); err != nil || read != name || strings.ContainsAny(out.String(), steering) {
		t.Errorf("printed %q, which reads as %q: %v", out.String(), read, err)
	}
}
