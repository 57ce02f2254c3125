package storecli

import (
	"strings"

	"github.com/nifikit/nifikit/authorizer"
	"github.com/nifikit/nifikit/examples/internal/cli"
)

// PrintResult writes a plan or a result to standard output: as JSON, as
// Markdown, or as a diff that ends with a count of its changes.
func PrintResult(env cli.Env, format Format, result authorizer.Result) error {
	if format == Markdown {
		return result.WriteMarkdown(env.Stdout)
	}
	text := paint(env, result.String())
	if len(result.Changes) > 0 {
		text += result.Count().String() + "\n"
	}
	return Print(env, format == JSON, result, text)
}

// paint colours each line of a diff by its first word.
func paint(env cli.Env, diff string) string {
	colours := map[string]cli.Colour{
		"+": cli.Green, "-": cli.Red, "~": cli.Yellow,
		"gain:": cli.Green, "loss:": cli.Red, "unmet:": cli.Red,
		"blocked:": cli.Red, "deferred:": cli.Yellow, "warning:": cli.Yellow, "missed:": cli.Yellow,
	}
	var painted strings.Builder
	for line := range strings.Lines(diff) {
		first, _, _ := strings.Cut(line, " ")
		if colour, ok := colours[first]; ok {
			line = env.Paint(colour, strings.TrimSuffix(line, "\n")) + "\n"
		}
		painted.WriteString(line)
	}
	return painted.String()
}
