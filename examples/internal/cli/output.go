package cli

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/nifikit/nifikit/internal/text"
)

// PrintJSON writes result to standard output.
func (e Env) PrintJSON(result any) error {
	encoder := json.NewEncoder(e.Stdout)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(result)
}

// Progressf writes one line to standard error, safe for a terminal whatever
// the arguments hold.
func (e Env) Progressf(format string, args ...any) {
	fmt.Fprintln(e.Stderr, text.Printable(withFlagNames(fmt.Sprintf(format, args...))))
}

// withFlagNames turns the library's hints into ones that fit a command line.
func withFlagNames(message string) string {
	return strings.NewReplacer(
		"WithServerName", "-server-name", "WithCAFile", "-ca", "WithTrustStore", "-truststore", "WithLogin", "-user",
		"ParseSpecEncoded", "-spec-encoding",
	).Replace(message)
}
