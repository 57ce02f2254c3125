package draincli

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/nifikit/nifikit/drain"
	"github.com/nifikit/nifikit/internal/text"
)

// Result is what --json prints.
type Result struct {
	DryRun bool           `json:"dryRun,omitempty"`
	Nodes  []drain.Status `json:"nodes"`
	// Moved has the nodes that this run saw offloading.
	Moved []drain.Moved `json:"moved,omitempty"`
	// Receivers are the nodes that were connected at the end. NiFi does not say how much each took.
	Receivers []string `json:"receivers,omitempty"`
	// Rate is the pace of the last offload that this run saw from its order to its end.
	Rate drain.Rate `json:"rate,omitzero"`
}

// Print writes the result to standard output. It ends with a line for each node.
func (c *Command) Print(result Result) error {
	if *c.json {
		result.Nodes = append([]drain.Status{}, result.Nodes...)
		return c.env.PrintJSON(result)
	}
	var lines strings.Builder
	if len(result.Nodes) == 0 {
		lines.WriteString("no node to drain\n")
	}
	if rate := result.Rate; rate.FlowFiles > 0 {
		fmt.Fprintf(&lines, "the last offload ran at %s FlowFiles and %s MB a second\n", roughly(rate.FlowFiles), roughly(rate.Bytes/1e6))
	}
	for _, moved := range result.Moved {
		if moved.FlowFiles > 0 {
			to := cmp.Or(text.Printable(strings.Join(result.Receivers, ", ")), "the connected nodes")
			fmt.Fprintf(&lines, "%s: moved about %s (%s) to %s\n", moved.Target, text.Count(moved.FlowFiles, "FlowFile"), size(moved.Bytes), to)
		}
	}
	for _, status := range result.Nodes {
		if result.DryRun {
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

// roughly keeps three digits, and uses no exponent.
func roughly(value float64) string {
	rounded, _ := strconv.ParseFloat(fmt.Sprintf("%.3g", value), 64) // it was just printed
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

func size(bytes int64) string {
	value, name := float64(bytes), ""
	for _, unit := range []string{"KiB", "MiB", "GiB", "TiB"} {
		if value >= 1024 {
			value, name = value/1024, unit
		}
	}
	if name == "" {
		return text.Count(bytes, "byte")
	}
	return fmt.Sprintf("%.1f %s", value, name)
}
