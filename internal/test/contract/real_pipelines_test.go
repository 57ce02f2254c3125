//go:build realnifi

package contract

import (
	"fmt"
	"strconv"
	"time"

	"github.com/nifikit/nifikit/internal/test/testcluster"
)

func (r *realStage) addPipelines() {
	canvas := r.cluster.NewCanvas(r.t, "", "pipelines")
	add := func(name string) (source, connection string) {
		from := canvas.Processor(testcluster.Processor{Type: "GenerateFlowFile", Period: "1 hour", Properties: map[string]string{
			"Batch Size": strconv.Itoa(queued), "File Size": fmt.Sprint(flowFileSize, " B"),
		}})
		to := canvas.Processor(testcluster.Processor{Type: "LogMessage"}) // invalid, so that it never starts
		canvas.Update("/processors/"+from.ID, testcluster.Settings{"name": name + " source"})
		canvas.Update("/processors/"+to.ID, testcluster.Settings{"name": name + " consumer"})
		return "/processors/" + from.ID, "/connections/" + canvas.Connect(from, to, "success")
	}
	source, _ := add("orders")
	canvas.Update(source, testcluster.Settings{"state": "RUNNING"})
	for _, node := range r.cluster.Nodes {
		for deadline := time.Now().Add(patience); canvas.Queued()[node.Name] < queued; time.Sleep(pollPause) {
			if time.Now().After(deadline) {
				r.t.Fatalf("%s has not queued %d FlowFiles", node, queued)
			}
		}
	}
	canvas.Stop()

	source, connection := add("listing")
	canvas.Update(source, testcluster.Settings{"config": testcluster.Settings{"executionNode": "PRIMARY"}})
	canvas.Update(connection, testcluster.Settings{"loadBalanceStrategy": "ROUND_ROBIN"})
}
