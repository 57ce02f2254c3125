//go:build realnifi

package contract

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/nifikit/nifikit/internal/test/testcluster"
)

// buildFlow performs the actions that add to the flow.
func (r *realStage) buildFlow(a action) string {
	switch a[0] {
	case "canvas":
		r.canvas = r.cluster.NewCanvas(r.t, "", a[1])
		return r.canvas.ID
	case "stateless":
		return r.canvas.Child(a[1], testcluster.Settings{"executionEngine": "STATELESS"}).ID
	case "port":
		return r.canvas.InputPort(a[1], true).ID
	case "place":
		settings := testcluster.Settings{"name": a[2]}
		switch a[1] {
		case "processors":
			settings["type"] = "org.apache.nifi.processors.standard.LogMessage"
		case "controller-services":
			settings["type"] = "org.apache.nifi.ssl.StandardSSLContextService"
		}
		return r.canvas.Create(a[1], settings)
	case "merge":
		return r.queueForMerge()
	case "pipelines":
		r.addPipelines()
		return ""
	case "connection":
		connection, source := r.addConnection()
		r.source = source
		return connection
	case "connection source":
		return r.source
	case "connector":
		return r.addConnector()
	case "component":
		return r.addComponent(a[1], a[2], a[3:])
	}
	r.t.Fatalf("unknown action %q", a)
	return ""
}

func (r *realStage) addComponent(kind, name string, sources []string) string {
	path, component := "/controller/"+kind, testcluster.Settings{"name": name}
	switch kind {
	case "reporting-tasks":
		component["type"] = "org.apache.nifi.controller.MonitorMemory"
	case "controller-services":
		component["type"] = "org.apache.nifi.ssl.StandardSSLContextService"
	default:
		path = "/" + kind
	}
	for _, id := range sources {
		component["inheritedParameterContexts"] = []testcluster.Settings{{"id": id, "component": testcluster.Settings{"id": id}}}
	}
	body, err := json.Marshal(testcluster.Settings{"revision": testcluster.Settings{"version": 0}, "component": component})
	if err != nil {
		r.t.Fatal(err)
	}
	status, answer := r.cluster.Do(r.t, http.MethodPost, path, string(body))
	var created struct{ ID string }
	if status != http.StatusCreated || json.Unmarshal([]byte(answer), &created) != nil {
		r.t.Fatalf("POST %s: %d %s", path, status, answer)
	}
	return created.ID
}

func (r *realStage) queueForMerge() string {
	canvas := r.cluster.NewCanvas(r.t, "", "merge")
	source := canvas.Child("source", nil)
	generator := source.Processor(testcluster.Processor{Type: "GenerateFlowFile", Period: "1 hour", Properties: map[string]string{
		"Batch Size": strconv.Itoa(queued), "File Size": fmt.Sprint(flowFileSize, " B"),
	}})
	out, merge := source.OutputPort("out", false), canvas.Processor(testcluster.Processor{Type: "MergeContent"})
	source.Connect(generator, out, "success")
	canvas.Connect(out, merge)
	source.Start()
	for _, node := range r.cluster.Nodes {
		for deadline := time.Now().Add(patience); canvas.Queued()[node.Name] < queued || source.Queued()[node.Name] > 0; time.Sleep(pollPause) {
			if time.Now().After(deadline) {
				r.t.Fatalf("%s has not queued %d FlowFiles", node, queued)
			}
		}
	}
	source.Stop()
	return merge.ID
}

// addConnector names a type that is no connector, since a distribution need not
// hold any. NiFi then makes the stand-in that it uses for a missing bundle.
func (r *realStage) addConnector() string {
	status, answer := r.cluster.Do(r.t, http.MethodPost, "/connectors",
		`{"revision":{"version":0},"component":{"type":"org.apache.nifi.processors.standard.LogMessage"}}`)
	var created struct {
		ID       string
		Revision struct{ Version int }
	}
	if status != http.StatusCreated || json.Unmarshal([]byte(answer), &created) != nil {
		r.t.Fatalf("create a connector: %d %s", status, answer)
	}
	r.t.Cleanup(func() {
		r.cluster.WaitConnected(r.t)
		_, answer := r.cluster.Do(r.t, http.MethodGet, "/connectors/"+created.ID, "")
		_ = json.Unmarshal([]byte(answer), &created) // a reconnect may change the revision; the deletion reports the rest
		path := fmt.Sprintf("/connectors/%s?version=%d", created.ID, created.Revision.Version)
		if status, answer := r.cluster.Do(r.t, http.MethodDelete, path, ""); status != http.StatusOK {
			r.t.Errorf("delete the connector: %d %s", status, answer)
		}
	})
	return created.ID
}
