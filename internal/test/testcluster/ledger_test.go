package testcluster

import (
	"strings"
	"testing"
)

func TestCountCreated(t *testing.T) {
	const ledger = `StandardProcessSession[id=1] for GenerateFlowFile[id=ours], committed the following events: created FlowFiles [a, b, c], modified FlowFiles [a, b, c], Transferred FlowFiles [a, b, c] to 'success'
StandardProcessSession[id=2] for GenerateFlowFile[id=earlier], committed the following events: created FlowFiles [d], Transferred FlowFiles [d] to 'success'
StandardProcessSession[id=3] for GenerateFlowFile[id=ours], committed the following events: removed FlowFiles [a]
StandardProcessSession[id=4] session rollback called for GenerateFlowFile[id=ours]
StandardProcessSession[id=5] for GenerateFlowFile[id=ours], committed the following events: created FlowFiles [e], Transferred FlowFiles [e] to 'success'
`
	if got := countCreated(ledger, []feed{{processor: "ours"}}); got != 4 {
		t.Errorf("countCreated() = %d, want 4", got)
	}
}

func TestBalance(t *testing.T) {
	generated := map[string]int{"node1": 10, "node2": 12}
	if err := balance(generated, map[string]int{"node1": 22}); err != nil {
		t.Errorf("all moved: %v", err)
	}
	for want, err := range map[string]error{
		"12 FlowFiles are lost":    balance(generated, map[string]int{"node1": 10}),
		"2 FlowFiles are doubled":  balance(generated, map[string]int{"node1": 24}),
		"no FlowFile is on record": balance(nil, nil),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error = %v, want %q", err, want)
		}
	}
}
