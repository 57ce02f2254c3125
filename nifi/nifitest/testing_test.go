package nifitest_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/nifikit/nifikit/nifi/nifitest"
)

type failureLog struct {
	testing.TB
	failures []string
}

func (l *failureLog) Error(args ...any) { l.failures = append(l.failures, fmt.Sprint(args...)) }

func TestMistypedNameFailsTheTestAndAddsNothing(t *testing.T) {
	log := &failureLog{TB: t}
	cluster := nifitest.NewForTest(log, nifitest.Config{})
	cluster.AddNode("extra")
	cluster.Node("EXTRA").Enqueue(1)
	cluster.Node("nifi2").Kill()
	if len(log.failures) != 1 || !strings.Contains(log.failures[0], `"nifi2": use one of nifi-0, nifi-1, nifi-2, extra`) || len(cluster.Nodes()) != 4 {
		t.Errorf("failures %q, and %d machines", log.failures, len(cluster.Nodes()))
	}
}

func TestNewNameAddsAMachineOutsideATest(t *testing.T) {
	cluster, err := nifitest.New(nifitest.Config{})
	must(t, err)
	must(t, cluster.Node("nifi-3").Start())
	if len(cluster.Nodes()) != 4 {
		t.Errorf("%d machines, want 4", len(cluster.Nodes()))
	}
}
