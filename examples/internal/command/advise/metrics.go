package advise

import (
	"fmt"
	"net/http"
	"strings"
)

// writeMetrics answers in Prometheus's text format.
func writeMetrics(w http.ResponseWriter, r reading) {
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	gauge := func(name, help string) (set func(value int64, labels ...string)) {
		fmt.Fprintf(w, "# HELP %s %s\n# TYPE %[1]s gauge\n", name, help)
		return func(value int64, labels ...string) { fmt.Fprintf(w, "%s%s %d\n", name, formatLabels(labels), value) }
	}

	gauge("nifikit_advice_reason", "The reason for the advice, as a label.")(1, "reason", string(r.advice.Reason))
	if !r.at.IsZero() {
		gauge("nifikit_advice_timestamp_seconds", "When a sample last succeeded.")(r.at.Unix())
	}
	if !r.known() {
		return
	}
	gauge("nifikit_advice_nodes", "How many nodes the cluster should have.")(int64(r.advice.Nodes))
	gauge("nifikit_advice_current_nodes", "How many members it has.")(int64(r.advice.Current))
	queued := gauge("nifikit_bottleneck_flowfiles", "The backlog before a component.")
	for _, b := range bottlenecks(r.advice) {
		queued(b.Queued.FlowFiles, "id", b.ID, "name", b.Name, "group", groupOf(b), "reason", string(b.Reason))
	}
}

// formatLabels takes names and values in turn. The format has only these three
// escapes, so Go's quoting will not do.
func formatLabels(labels []string) string {
	if len(labels) == 0 {
		return ""
	}
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
	var pairs []string
	for i := 0; i < len(labels); i += 2 {
		pairs = append(pairs, labels[i]+`="`+escape.Replace(labels[i+1])+`"`)
	}
	return "{" + strings.Join(pairs, ",") + "}"
}
