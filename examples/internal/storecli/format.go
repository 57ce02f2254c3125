package storecli

import (
	"slices"
	"strings"

	"github.com/nifikit/nifikit/examples/internal/cli"
)

// A Format is a way to print a result.
type Format string

// The formats.
const (
	Text     Format = "text"
	JSON     Format = "json"
	Markdown Format = "markdown"
	CSV      Format = "csv"
	HTML     Format = "html"
)

// TextOrJSON returns the format of a command that has only --json.
func TextOrJSON(asJSON bool) Format {
	if asJSON {
		return JSON
	}
	return Text
}

// FormatFlags are --format, and --json, which is short for one of its values.
type FormatFlags struct {
	format *string
	asJSON *bool
}

// DefineFormat adds both flags. usage says which formats there are.
func DefineFormat(flags *cli.Flags, usage string) *FormatFlags {
	return &FormatFlags{flags.String("format", "", usage), flags.JSON()}
}

// Choose returns the format that the flags name, which is text if they name none.
func (f *FormatFlags) Choose(beyondTextAndJSON ...Format) (Format, error) {
	allowed := append([]Format{Text, JSON}, beyondTextAndJSON...)
	switch format := Format(*f.format); {
	case *f.asJSON && format != "" && format != JSON:
		return "", cli.Usagef("--json does not go with --format %s", format)
	case *f.asJSON:
		return JSON, nil
	case format == "":
		return Text, nil
	case slices.Contains(allowed, format):
		return format, nil
	}
	names := make([]string, len(allowed))
	for i, format := range allowed {
		names[i] = string(format)
	}
	return "", cli.Usagef("--format %q does not fit here: use one of %s", *f.format, strings.Join(names, ", "))
}
