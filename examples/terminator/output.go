package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"strconv"
	"strings"

	"github.com/nifikit/nifikit/drain"
	"github.com/nifikit/nifikit/drain/notice"
	"github.com/nifikit/nifikit/examples/internal/cli"
	"github.com/nifikit/nifikit/internal/text"
)

// output logs every event, and prints a line for each instance's outcome.
type output struct {
	log     *slog.Logger
	results io.Writer
	asJSON  bool
}

func newOutput(env cli.Env, asJSON bool) output {
	var handler slog.Handler = slog.NewTextHandler(env.Stderr, nil)
	if asJSON {
		handler = slog.NewJSONHandler(text.JSONWriter{To: env.Stderr}, nil)
	}
	return output{slog.New(handler), env.Stdout, asJSON}
}

func (o output) event(e notice.Event) {
	var attrs []slog.Attr
	add := func(key, value string) {
		if value != "" {
			attrs = append(attrs, slog.String(key, value))
		}
	}
	add("source", e.Source)
	add("instance", e.Machine)
	add("kind", string(e.Notice.Kind))
	add("cause", e.Notice.Cause)
	if !e.Notice.Deadline.IsZero() {
		attrs = append(attrs, slog.Time("deadline", e.Notice.Deadline))
	}
	add("outcome", string(e.Outcome))
	add("nodes", describe(e.Nodes))
	if e.Kind == notice.EventProgress {
		add("phase", string(e.Nodes[0].Phase))
		add("reason", string(e.Nodes[0].Reason))
		add("detail", e.Nodes[0].Message)
		add("warning", e.Nodes[0].Warning)
	}
	add("operation", e.Operation)
	if e.Err != nil {
		add("error", e.Err.Error())
	}
	o.log.LogAttrs(context.Background(), levelOf(e), string(e.Kind), attrs...)
	if e.Kind == notice.EventFinished {
		o.result(e)
	}
}

func (o output) result(e notice.Event) {
	var err error
	if o.asJSON {
		err = json.NewEncoder(text.JSONWriter{To: o.results}).Encode(e)
	} else {
		_, err = fmt.Fprintln(o.results, text.Printable(strings.TrimSpace(fmt.Sprintf("%s %s %s", e.Machine, e.Outcome, describe(e.Nodes)))))
	}
	if err != nil {
		o.log.Warn("failed", "operation", "print result", "error", err)
	}
}

func levelOf(e notice.Event) slog.Level {
	switch {
	case e.Kind == notice.EventOverdue, e.Outcome == notice.OutcomeUndrained:
		return slog.LevelError
	case e.Kind == notice.EventFailed, e.Kind == notice.EventUnreadable, e.Outcome == notice.OutcomeNotMember,
		e.Kind == notice.EventProgress && e.Nodes[0].Phase == drain.PhaseBlocked:
		return slog.LevelWarn
	default:
		return slog.LevelInfo
	}
}

// describe names each node, with what it holds unless it is safe to stop.
func describe(nodes []drain.Status) string {
	var parts []string
	for _, node := range nodes {
		part, left := node.Target.Address, "unknown"
		if node.Progress.Left != nil {
			left = strconv.FormatInt(node.Progress.Left.FlowFiles, 10)
		}
		if !node.SafeToStop() {
			part += " (FlowFiles: " + left + ")"
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ", ")
}
