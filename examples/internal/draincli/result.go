package draincli

import (
	"fmt"
	"io"
	"strings"

	"github.com/nifikit/nifikit/drain"
)

// Result is what --json prints.
type Result struct {
	DryRun bool           `json:"dryRun,omitempty"`
	Nodes  []drain.Status `json:"nodes"`
}

// Print writes the result to standard output, a line for each node.
func (c *Command) Print(statuses []drain.Status) error {
	if *c.json {
		return c.env.PrintJSON(Result{DryRun: c.DryRun, Nodes: append([]drain.Status{}, statuses...)})
	}
	var lines strings.Builder
	if len(statuses) == 0 {
		lines.WriteString("no node to drain\n")
	}
	for _, status := range statuses {
		if c.DryRun {
			fmt.Fprintln(&lines, forecast(status))
		} else {
			fmt.Fprintln(&lines, status)
		}
	}
	_, err := io.WriteString(c.env.Stdout, lines.String())
	return err
}

// forecast words a planned status as something that has not happened yet.
func forecast(s drain.Status) string {
	var rest string
	switch {
	case s.Phase == drain.PhaseAbandoned:
		rest = "be abandoned, although data may remain"
	case s.Action == drain.ActionDelete:
		rest = "be removed, since it is empty"
	case s.Phase == drain.PhaseDisconnecting, s.Phase == drain.PhaseOffloading:
		rest = "be drained"
		if s.Progress.Left != nil {
			rest += fmt.Sprintf(" of %d FlowFiles", s.Progress.Left.FlowFiles)
		}
	default:
		return s.String()
	}
	return fmt.Sprintf("%s: is %s, and would %s", s.Target, s.Member, rest)
}
