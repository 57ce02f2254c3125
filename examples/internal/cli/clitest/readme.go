package clitest

import (
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/nifikit/nifikit/examples/internal/cli"
)

var (
	word       = regexp.MustCompile(`"[^"]*"|'[^']*'|\S+`)
	exitStatus = regexp.MustCompile(`\s+# exits (\d)$`)
)

// Words splits a command line at spaces outside quotes.
func Words(line string) []string {
	words := word.FindAllString(line, -1)
	for i, w := range words {
		if len(w) > 1 && (w[0] == '"' || w[0] == '\'') {
			words[i] = w[1 : len(w)-1]
		}
	}
	return words
}

// RunREADME runs, in order, each line of the file readme that starts with "$ "
// and the name of one of programs. It must exit 0, or as a comment "# exits 3"
// says, and print the lines that follow it, in which "…" stands for any text.
// expand first fits commands and lines to the test's cluster and files.
func RunREADME(tb testing.TB, readme string, programs map[string]cli.Program, expand func(string) string) {
	tb.Helper()
	data, err := os.ReadFile(readme)
	if err != nil {
		tb.Fatal(err)
	}
	commands := strings.Split(strings.NewReplacer("\r\n", "\n", "\\\n", " ").Replace(string(data)), "\n$ ")[1:]
	ran := 0
	for _, command := range commands {
		command, _, _ = strings.Cut(command, "\n```")
		name, rest, _ := strings.Cut(strings.Replace(command+"\n", "\n", " \n", 1), " ")
		if program := programs[name]; program != nil {
			args, shown, _ := strings.Cut(expand(rest), "\n")
			runDocumented(tb, program, strings.TrimSpace(args), shown)
			ran++
		}
	}
	if ran == 0 {
		tb.Fatalf("%s has no command to run", readme)
	}
}

func runDocumented(tb testing.TB, program cli.Program, args, shown string) {
	tb.Helper()
	status := cli.ExitDone
	if m := exitStatus.FindStringSubmatch(args); m != nil {
		status, _ = strconv.Atoi(m[1])
	}
	got := Run(tb, program, Words(exitStatus.ReplaceAllString(args, ""))...)
	if got.Status != status {
		tb.Fatalf("%s: want exit status %d, got %+v", args, status, got)
	}
	for line := range strings.Lines(shown) {
		// Columns are as wide as the cluster's addresses, so spacing does not count.
		pattern := strings.Join(strings.Fields(regexp.QuoteMeta(line)), `\s+`)
		if !regexp.MustCompile(strings.ReplaceAll(pattern, "…", ".*")).MatchString(got.Stdout + got.Stderr) {
			tb.Fatalf("%s: the line %q is missing from\n%s%s", args, line, got.Stdout, got.Stderr)
		}
	}
}
