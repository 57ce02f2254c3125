package nifi_test

import (
	"testing"
	"time"

	"github.com/nifikit/nifikit/nifi"
)

const activityRequest = "a GET /flow/process-groups/root/status?nodewise=true&recursive=true"

func TestActivityOfNestedGroups(t *testing.T) {
	s := newScript(t, "a")
	s.on(activityRequest, ok(`{"processGroupStatus":{"nodeSnapshots":[{"nodeId":"1","address":"a","apiPort":8443,"statusSnapshot":{
		"name":"root","flowFilesQueued":7,"bytesQueued":70,"processGroupStatusSnapshots":[{"processGroupStatusSnapshot":{
			"name":"Finance",
			"outputPortStatusSnapshots":[{"portStatusSnapshot":{"id":"o","name":"out","runStatus":"Invalid"}}],
			"processorStatusSnapshots":[{"processorStatusSnapshot":{"id":"p","name":"List","runStatus":"Running",
				"executionNode":"PRIMARY","tasksDurationNanos":2000000000,"activeThreadCount":1}}],
			"connectionStatusSnapshots":[{"connectionStatusSnapshot":{"id":"c","sourceName":"List","destinationName":"out",
				"flowFilesQueued":7,"bytesQueued":70,"flowFilesIn":9,"flowFilesOut":2,"percentUseCount":1,"percentUseBytes":40,
				"flowFileAvailability":"HEAD_OF_QUEUE_PENALIZED","loadBalanceStatus":"LOAD_BALANCE_ACTIVE"}}]}}]}}]}}`))
	queue := nifi.Queue{FlowFiles: 7, Bytes: 70}
	wantEqual(t, must(s.client().Activity(t.Context()))(t), []nifi.NodeActivity{{
		NodeID: "1", Address: "a:8443", Queue: queue,
		Components: map[string]nifi.ComponentActivity{
			"o": {Name: "out"},
			"p": {Name: "List", Running: true, PrimaryOnly: true, Busy: 2 * time.Second, ActiveThreads: 1},
		},
		Connections: map[string]nifi.ConnectionActivity{
			"c": {Path: []string{"Finance"}, Source: "List", Destination: "out", Queue: queue, In: 9, Out: 2, BackPressure: 40, Balanced: true},
		},
	}})
}

// Each of these would otherwise read as a flow with nothing to do.
func TestIncompleteLoadIsAnError(t *testing.T) {
	const wiringRequest = "a GET /flow/metrics/json?includedRegistries=NIFI&sampleName=nifi_backpressure_enabled"
	activity := func(c *nifi.Client) error { return errOf(c.Activity(t.Context())) }
	wiring := func(c *nifi.Client) error { return errOf(c.Wiring(t.Context())) }
	for _, tt := range []struct {
		request, body string
		read          func(*nifi.Client) error
	}{
		{activityRequest, `{}`, activity},
		{activityRequest, `{"processGroupStatus":{"aggregateSnapshot":{"flowFilesQueued":0}}}`, activity},
		{activityRequest, `{"processGroupStatus":{"nodeSnapshots":[{"nodeId":"1"}]}}`, activity},
		{wiringRequest, `{}`, wiring},
		{wiringRequest, `{"samples":[{"labelNames":["component_id","source_id","destination_id"],"labelValues":["c","s"]}]}`, wiring},
		{"a GET /controller/config", `{}`, func(c *nifi.Client) error { return errOf(c.ThreadPoolSize(t.Context())) }},
	} {
		s := newScript(t, "a")
		s.on(tt.request, ok(tt.body))
		if err := tt.read(s.client(nifi.WithRetryTimeout(0))); err == nil {
			t.Errorf("%s: %s was accepted", tt.request, tt.body)
		}
		s.wantCount(tt.request, 1)
	}
}
