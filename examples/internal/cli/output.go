package cli

import (
	"encoding/json"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/nifikit/nifikit/internal/text"
)

// PrintJSON writes result to standard output, safe for a terminal.
func (e Env) PrintJSON(result any) error {
	encoder := json.NewEncoder(text.JSONWriter{To: e.Stdout})
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(result)
}

// PrintTable writes rows to standard output in columns, safe for a terminal.
func (e Env) PrintTable(rows [][]string) error {
	table := tabwriter.NewWriter(e.Stdout, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = text.Printable(cell)
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	return table.Flush()
}

// Progressf writes one line to standard error, safe for a terminal whatever
// the arguments hold.
func (e Env) Progressf(format string, args ...any) {
	fmt.Fprintln(e.Stderr, Readable(fmt.Sprintf(format, args...)))
}

// Readable makes one line of a message safe for a terminal, and turns the
// library's hints into ones that fit a command line.
func Readable(message string) string {
	return text.Printable(strings.NewReplacer(
		"WithServerName", "--server-name", "WithCAFile", "--ca", "WithTrustStore", "--truststore", "WithLogin", "--user",
		"ParseSpecEncoded", "--spec-encoding",
	).Replace(message))
}

// A Colour is a terminal's code for one.
type Colour string

// The colours. They only repeat what the text says.
const (
	Red    Colour = "31"
	Green  Colour = "32"
	Yellow Colour = "33"
)

// Paint colours text for standard output, if that is a terminal and NO_COLOR is not set.
func (e Env) Paint(colour Colour, text string) string {
	if !e.StdoutIsTerminal || e.Getenv("NO_COLOR") != "" || e.isDumbTerminal() {
		return text
	}
	return "\x1b[" + string(colour) + "m" + text + "\x1b[0m"
}

func (e Env) isDumbTerminal() bool { return e.Getenv("TERM") == "dumb" }
