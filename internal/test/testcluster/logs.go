package testcluster

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// Logs, relative to a process's home.
const (
	appLog     = "logs/app.log"
	consoleLog = "logs/console.log"
	ledgerLog  = "logs/ledger.log"
	requestLog = "logs/requests.log"
)

const excerptLines = 30

// fatalLine matches how each version gives up. The process may well live on.
var fatalLine = regexp.MustCompile(`Failure to launch NiFi|Starting NiFi failed|Start Server failed|` +
	`Failed to start Server|Failed to start web server|Server implementation of .* not found`)

func readLogs(home string) string {
	var logs strings.Builder
	for _, name := range []string{appLog, consoleLog} {
		content, _ := os.ReadFile(filepath.Join(home, name)) // a log appears only once it is written to
		logs.Write(content)
	}
	return logs.String()
}

// fatalExcerpt returns the reason for a failed start, without the stack frames
// that would crowd out its causes, or "" if logs report none.
func fatalExcerpt(logs string) string {
	at := fatalLine.FindStringIndex(logs)
	if at == nil {
		return ""
	}
	lines := withoutFrames(logs[at[0]:])
	return strings.Join(lines[:min(len(lines), excerptLines)], "")
}

func tail(logs string) string {
	lines := withoutFrames(logs)
	return strings.Join(lines[max(0, len(lines)-excerptLines):], "")
}

func withoutFrames(logs string) []string {
	var lines []string
	for line := range strings.Lines(logs) {
		if !strings.HasPrefix(line, "\t") {
			lines = append(lines, line)
		}
	}
	return lines
}
