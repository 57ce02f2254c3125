package nifi_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jarcoal/httpmock"

	"github.com/nifikit/nifikit/nifi"
)

const rootStatusPath = "/flow/process-groups/root/status"

func snapshot(flowFiles int) string {
	return fmt.Sprintf(`{"flowFilesQueued":%d,"bytesQueued":%d}`, flowFiles, 10*flowFiles)
}

func own(flowFiles int) string { return `{"aggregateSnapshot":` + snapshot(flowFiles) + `}` }

func merged(host, nodeSnapshot string) string {
	return fmt.Sprintf(`{"aggregateSnapshot":%s,"nodeSnapshots":[{"nodeId":"id-%s","address":%[2]q,"apiPort":8443,"statusSnapshot":%s}]}`,
		snapshot(0), host, nodeSnapshot)
}

func rootStatus(status string) httpmock.Responder { return ok(`{"processGroupStatus":` + status + `}`) }

func connector(status string) httpmock.Responder {
	return ok(`{"connectors":[{"id":"c","status":` + status + `}]}`)
}

func TestBacklogIsTheNodesOwnOrUnknown(t *testing.T) {
	before29 := fail(404, noSuchRoute)
	holds := func(n int64) nifi.Queue { return nifi.Queue{FlowFiles: n, Bytes: 10 * n} }
	for name, tt := range map[string]struct {
		root, connectors httpmock.Responder
		want             nifi.Backlog
		empty            bool
	}{
		"detached":                  {rootStatus(own(6)), before29, nifi.Backlog{Known: true, Detached: true, Queue: holds(6), Running: 2}, false},
		"detached and empty":        {rootStatus(own(0)), before29, nifi.Backlog{Known: true, Detached: true, Running: 2}, true},
		"connected":                 {rootStatus(merged("b", snapshot(6))), before29, nifi.Backlog{Known: true, Queue: holds(6)}, false},
		"another node's connector":  {rootStatus(merged("b", snapshot(6))), connector(own(4)), nifi.Backlog{Known: true, Queue: holds(6)}, false},
		"the others' zero":          {rootStatus(merged("a", snapshot(0))), before29, nifi.Backlog{}, false},
		"merged from nobody":        {rootStatus(`{"aggregateSnapshot":{"flowFilesQueued":0},"nodeSnapshots":[]}`), before29, nifi.Backlog{}, false},
		"data only in a connector":  {rootStatus(own(0)), connector(own(4)), nifi.Backlog{Known: true, Detached: true, Queue: holds(4), InConnectors: 4, Running: 2, RunningConnectors: 1}, false},
		"a connector's false zero":  {rootStatus(own(0)), connector(merged("a", snapshot(0))), nifi.Backlog{}, false},
		"a connector with no count": {rootStatus(own(0)), connector(`{}`), nifi.Backlog{}, false},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScript(t, "a")
			s.on("b GET "+rootStatusPath+"?nodewise=true", tt.root)
			s.on("b GET /flow/connectors", tt.connectors)
			s.on("b GET /flow/status", ok(`{"controllerStatus":{"runningCount":2,"flowFilesQueued":0}}`))
			got := must(s.client().Backlog(t.Context(), nifi.Node{ID: "id-b", Address: "b:8443"}))(t)
			wantEqual(t, got, tt.want)
			wantEqual(t, got.Empty(), tt.empty)
		})
	}
}

func TestBacklogNeverGuesses(t *testing.T) {
	for name, tt := range map[string]struct{ root, connectors httpmock.Responder }{
		"HTML":                      {ok("<html>"), nil},
		"no count":                  {rootStatus(`{"aggregateSnapshot":{}}`), nil},
		"connectors denied":         {rootStatus(own(0)), fail(403, denied)},
		"a proxy's 404 for them":    {rootStatus(own(0)), fail(404, "not found")},
		"connectors without a list": {rootStatus(own(0)), ok("{}")},
	} {
		s := newScript(t, "a")
		s.on("a GET "+rootStatusPath, tt.root)
		s.on("a GET /flow/connectors", tt.connectors)
		if got, err := s.client().Backlog(t.Context(), nifi.Node{Address: "a:8443"}); err == nil || got.Known {
			t.Errorf("%s: Backlog() = %+v, %v", name, got, err)
		}
	}
}

func TestBacklogOfASilentNode(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newScript(t, "a")
		s.on("b.outside GET "+rootStatusPath, hang)
		c := s.client(nifi.WithNodeURL(func(string) string { return "https://b.outside:8443" }))
		node := nifi.Node{Address: "b:1"}
		wantIs(t, errOf(c.Backlog(t.Context(), node)), nifi.ErrUnreachable)
		s.wantCount("", 1)

		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err := c.Backlog(ctx, node)
		wantIs(t, err, context.DeadlineExceeded)
		wantEqual(t, errors.Is(err, nifi.ErrUnreachable), false)
	})
}

func TestLoad(t *testing.T) {
	s := newScript(t, "a")
	s.on("a GET "+rootStatusPath+"?nodewise=true&recursive=true", rootStatus(merged("a", `{"flowFilesQueued":5,"bytesQueued":9,"activeThreadCount":1,
		"connectionStatusSnapshots":[{"connectionStatusSnapshot":{"percentUseCount":20}}],
		"processGroupStatusSnapshots":[{"processGroupStatusSnapshot":{"connectionStatusSnapshots":[{"connectionStatusSnapshot":{"percentUseBytes":70}}]}}]}`)))
	s.on("a GET /system-diagnostics?nodewise=true", fail(403, denied), ok(`{"systemDiagnostics":{"nodeSnapshots":[{"nodeId":"id-a","snapshot":
		{"contentRepositoryStorageUsage":[{"freeSpaceBytes":50,"totalSpaceBytes":60},{"freeSpaceBytes":3,"totalSpaceBytes":90}]}}]}}`))
	c := s.client()
	for _, disk := range []*nifi.Disk{nil, {FreeBytes: 3, TotalBytes: 90}} {
		wantEqual(t, must(c.Load(t.Context()))(t), nifi.Load{Complete: false, Nodes: []nifi.NodeLoad{{
			NodeID: "id-a", Address: "a:8443", Queue: nifi.Queue{FlowFiles: 5, Bytes: 9}, ActiveThreads: 1, BackPressure: 70, Disk: disk,
		}}})
	}
}

func TestProcessGroupsMarksHiddenNames(t *testing.T) {
	s := newScript(t, "a")
	s.on("a GET "+rootStatusPath+"?recursive=true", rootStatus(`{"aggregateSnapshot":{"id":"r","name":"NiFi Flow","flowFilesQueued":0,
		"processGroupStatusSnapshots":[{"processGroupStatusSnapshot":{"id":"f","name":"Finance"}},{"processGroupStatusSnapshot":{"id":"h","name":"h"}}]}}`))
	wantEqual(t, must(s.client().ProcessGroups(t.Context()))(t), nifi.ProcessGroupTree{
		ID: "r", Name: "NiFi Flow", Children: []nifi.ProcessGroupTree{{ID: "h", Hidden: true}, {ID: "f", Name: "Finance"}},
	})
}

func TestBacklogIsStoppedOnlyIfNothingCanAddToIt(t *testing.T) {
	const idle, nothingRuns = `{"aggregateSnapshot":{"flowFilesQueued":0}}`, `{"runningCount":0}`
	for name, tt := range map[string]struct {
		root, connector, controller string
		stopped, empty              bool
	}{
		"idle":                {idle, "STOPPED", nothingRuns, true, true},
		"a thread":            {`{"aggregateSnapshot":{"flowFilesQueued":0,"activeThreadCount":1}}`, "STOPPED", nothingRuns, false, true},
		"a terminated thread": {`{"aggregateSnapshot":{"flowFilesQueued":0,"terminatedThreadCount":1}}`, "STOPPED", nothingRuns, false, true},
		"a remote port":       {idle, "STOPPED", `{"runningCount":0,"activeRemotePortCount":1}`, false, true},
		"a connector":         {idle, "DRAINING", nothingRuns, false, true},
		"a commit in between": {idle, "STOPPED", `{"runningCount":0,"flowFilesQueued":1}`, true, false},
		"connected":           {merged("a", snapshot(0)), "STOPPED", nothingRuns, false, true},
	} {
		s := newScript(t, "a")
		s.on("a GET "+rootStatusPath, rootStatus(tt.root))
		s.on("a GET /flow/connectors", connector(`{"aggregateSnapshot":{"flowFilesQueued":0,"runStatus":"`+tt.connector+`"}}`))
		s.on("a GET /flow/status", ok(`{"controllerStatus":`+tt.controller+`}`))
		got := must(s.client().Backlog(t.Context(), nifi.Node{ID: "id-a", Address: "a:8443"}))(t)
		if got.Idle() != tt.stopped || got.Empty() != tt.empty {
			t.Errorf("%s: Idle() = %t and Empty() = %t for %+v", name, got.Idle(), got.Empty(), got)
		}
	}
}
