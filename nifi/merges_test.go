package nifi_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/nifikit/nifikit/nifi"
)

// statusOfFlow takes parts such as "a>b:5" for a connection, "a=PutFile" for a
// processor, "in:a" and "out:a" for ports, and the statuses of child groups.
func statusOfFlow(id string, parts ...string) string {
	lists := map[string][]string{}
	add := func(list, key, fields string) { lists[list] = append(lists[list], fmt.Sprintf(`{%q:%s}`, key, fields)) }
	for _, part := range parts {
		f := strings.FieldsFunc(part, func(r rune) bool { return strings.ContainsRune(">:=", r) })
		switch {
		case strings.HasPrefix(part, "{"):
			add("processGroup", "processGroupStatusSnapshot", part)
		case strings.Contains(part, ">"):
			add("connection", "connectionStatusSnapshot", fmt.Sprintf(`{"sourceName":%q,"destinationName":%q,"flowFilesQueued":%s}`, f[0], f[1], f[2]))
		case strings.Contains(part, "="):
			add("processor", "processorStatusSnapshot", fmt.Sprintf(`{"id":"id-%s","name":%q,"type":%q}`, strings.TrimPrefix(f[0], "id-"), f[0], f[1]))
		default:
			add(f[0]+"putPort", "portStatusSnapshot", fmt.Sprintf(`{"name":%q}`, f[1]))
		}
	}
	status := fmt.Sprintf(`{"id":%q,"flowFilesQueued":0`, id)
	for list, entries := range lists {
		status += fmt.Sprintf(`,"%sStatusSnapshots":[%s]`, list, strings.Join(entries, ","))
	}
	return status + "}"
}

func TestPendingMergesFollowTheFlowUpToASplit(t *testing.T) {
	s := newScript(t, "a")
	s.on("a GET "+rootStatusPath, rootStatus(`{"aggregateSnapshot":`+statusOfFlow("root",
		statusOfFlow("first", "split=SplitText", "out:lines", "get>split:1000", "split>lines:1"),
		"lines>enrich:2", "enrich=UpdateRecord", "enrich>enrich:4", "enrich>parts:8",
		statusOfFlow("second", "in:parts", "merge=MergeRecord", "parts>merge:16", "merge>put:2000", "idle=Wait"),
		statusOfFlow("elsewhere", "merge=PutFile", "get>merge:4000", "id-hidden=Processor", "merge>id-hidden:5"),
	)+`}`))
	wantEqual(t, must(s.client().PendingMerges(t.Context(), nifi.Node{Address: "a:8443"}))(t), []nifi.PendingMerge{
		{ID: "id-merge", Name: "merge", Type: "MergeRecord", FlowFiles: 31}, {ID: "id-hidden", FlowFiles: 5},
	})
}
