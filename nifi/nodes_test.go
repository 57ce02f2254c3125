package nifi_test

import (
	"fmt"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jarcoal/httpmock"

	"github.com/nifikit/nifikit/nifi"
)

func listOne(t *testing.T, fields string) nifi.Node {
	t.Helper()
	s := newScript(t, "a")
	s.on("a GET "+clusterPath, ok(`{"cluster":{"nodes":[{"nodeId":"n","address":"a","apiPort":8443,"status":"CONNECTED",`+fields+`}]}}`).
		HeaderSet(http.Header{"Date": {"Sat, 01 Aug 2026 22:00:03 GMT"}}))
	return must(s.client().Nodes(t.Context()))(t)[0]
}

func TestNodes(t *testing.T) {
	got := listOne(t, `"roles":["Primary Node","Cluster Coordinator"],"queued":"7 / 1 KB","flowFilesQueued":7,"bytesQueued":1025,
		"heartbeat":"08/02/2026 03:30:00 IST","nodeStartTime":"01/05/2026 10:00:00 XYZ",
		"events":[{"timestamp":"08/02/2026 03:00:00 IST","message":"Received first heartbeat from connecting node. Node connected."}]`)
	wantEqual(t, got, nifi.Node{
		ID: "n", Address: "a:8443", State: nifi.Connected, Coordinator: true, Primary: true,
		Heartbeat: time.Date(2026, 8, 1, 22, 0, 0, 0, time.UTC), Queued: &nifi.Queue{FlowFiles: 7, Bytes: 1025},
		Events: []nifi.NodeEvent{{
			Time: time.Date(2026, 8, 1, 21, 30, 0, 0, time.UTC), Kind: nifi.EventConnected,
			Message: "Received first heartbeat from connecting node. Node connected.",
		}},
	})
}

func TestQueuedTextInAnyLocale(t *testing.T) {
	for text, want := range map[string]*nifi.Queue{
		"0 / 0 bytes":          {},
		"1,234 / 5.5 MB":       {FlowFiles: 1234, Bytes: 11 << 19},
		"1.234 / 1.000,25 KB":  {FlowFiles: 1234, Bytes: 1000<<10 + 256},
		"1\u202f234 / 2 GB":    {FlowFiles: 1234, Bytes: 2 << 30},
		"3 / 1,023 bytes":      {FlowFiles: 3, Bytes: 1023},
		"":                     nil,
		"many / a lot of data": nil,
	} {
		wantEqual(t, listOne(t, fmt.Sprintf(`"queued":%q`, text)).Queued, want)
	}
}

func TestEventKinds(t *testing.T) {
	for message, want := range map[string]nifi.NodeEventKind{
		"Connection requested from new node. Setting status to connecting.":                      nifi.EventConnecting,
		"Node Status changed from CONNECTING to CONNECTED":                                       nifi.EventConnected,
		"Disconnection requested due to User Node was Shutdown requested that":                   nifi.EventDisconnected,
		"Node Status changed from OFFLOADING to DISCONNECTED due to Unknown Reason":              nifi.EventDisconnected,
		"Node disconnected from cluster due to Have not received a heartbeat from node in 40 s":  nifi.EventHeartbeatLost,
		"Node Status changed from OFFLOADED to DISCONNECTED due to Node was Shutdown":            nifi.EventShutdown,
		"Offload requested due to User a requested that node be offloaded":                       nifi.EventOffloadRequested,
		"Node was offloaded due to User a requested that node be offloaded":                      nifi.EventOffloadStarted,
		"Node Status changed from OFFLOADING to OFFLOADED":                                       nifi.EventOffloaded,
		"Failed to initiate node offload: Failed to create socket due to: Connection refused":    nifi.EventOffloadFailed,
		"Received heartbeat from node that is offloading or offloaded. Removing this heartbeat.": nifi.EventOther,
	} {
		if got := listOne(t, fmt.Sprintf(`"events":[{"message":%q}]`, message)).Events[0].Kind; got != want {
			t.Errorf("%q is %s, want %s", message, got, want)
		}
	}
}

func TestFind(t *testing.T) {
	nodes := nifi.Nodes{
		{ID: "1", Address: "nifi-1.east.svc:8443"}, {ID: "2", Address: "nifi-1.west.svc:8443"}, {ID: "3", Address: "nifi-10.east.svc:8443"},
		{ID: "4", Address: "10.0.0.4:1"}, {ID: "5", Address: "10.0.0.4:2"}, {ID: "6", Address: "[::1]:8443"},
	}
	for name, want := range map[string]string{"2": "2", "NiFi-1.East.svc": "1", "nifi-10": "3", "10.0.0.4:2": "5", "::1": "6"} {
		wantEqual(t, must(nodes.Find(name))(t).ID, want)
	}
	for name, want := range map[string]error{
		"nifi-1": nifi.ErrAmbiguous, "10.0.0.4": nifi.ErrAmbiguous, "": nifi.ErrNotFound, "nifi": nifi.ErrNotFound, "10": nifi.ErrNotFound,
	} {
		wantIs(t, errOf(nodes.Find(name)), want)
	}
}

func TestALifecycleRequestInDoubtIsSettledByTheList(t *testing.T) {
	for name, tt := range map[string]struct {
		listed httpmock.Responder
		puts   int
		want   error
	}{
		"applied":                 {ok(cluster("a CONNECTED", "b DISCONNECTED")), 1, nil},
		"not applied":             {ok(cluster("a CONNECTED", "b CONNECTED")), 2, nil},
		"would undo an offload":   {ok(cluster("a CONNECTED", "b OFFLOADING")), 1, nifi.ErrOutcomeUnknown},
		"the list cannot be read": {refuse, 1, nifi.ErrOutcomeUnknown},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := newScript(t, "a")
				s.on("a PUT "+clusterPath+"/nodes/id-b", drop, ok(`{"node":`+member("b DISCONNECTED")+`}`))
				s.on("a GET "+clusterPath, tt.listed)
				wantIs(t, errOf(s.client().DisconnectNode(t.Context(), "id-b")), tt.want)
				s.wantCount(`PUT /controller/cluster/nodes/id-b {"node":{"nodeId":"id-b","status":"DISCONNECTING"}}`, tt.puts)
			})
		})
	}
}

func TestDeleteNode(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newScript(t, "a")
		s.on("a GET "+clusterPath, ok(cluster("a CONNECTED")))
		s.on("a DELETE "+clusterPath+"/nodes/id-b", drop, fail(404, "Cannot remove Node with ID id-b because it is not part of the cluster"))
		c := s.client()
		wantIs(t, c.DeleteNode(t.Context(), "id-b"), nil)
		wantIs(t, c.DeleteNode(t.Context(), "id-b"), nifi.ErrNotFound)
		s.wantCount("DELETE", 2)
	})
}
