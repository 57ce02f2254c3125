package nifi

import (
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestDescribeConnections(t *testing.T) {
	const status = `{"id": "root", "processGroupStatusSnapshots": [{"processGroupStatusSnapshot": {
		"id": "outer", "name": "Finance", "versionedFlowState": "UP_TO_DATE", "processGroupStatusSnapshots": [{"processGroupStatusSnapshot": {
			"id": "inner",
			"processorStatusSnapshots": [
				{"processorStatusSnapshot": {"name": "split", "type": "SplitText"}},
				{"processorStatusSnapshot": {"name": "merge", "type": "MergeContent"}}],
			"connectionStatusSnapshots": [
				{"connectionStatusSnapshot": {"id": "whole", "sourceName": "get", "destinationName": "split"}},
				{"connectionStatusSnapshot": {"id": "parts", "sourceName": "split", "destinationName": "edit"}},
				{"connectionStatusSnapshot": {"id": "edited", "sourceName": "edit", "destinationName": "merge"}}]}}]}}]}`
	var root snapshotJSON
	if err := json.Unmarshal([]byte(status), &root); err != nil {
		t.Fatal(err)
	}
	want := []ConnectionQueue{
		{ID: "whole", GroupID: "inner", Source: "get", Destination: "split", VersionedGroup: "Finance"},
		{ID: "parts", GroupID: "inner", Source: "split", Destination: "edit", VersionedGroup: "Finance", Merge: "merge"},
		{ID: "edited", GroupID: "inner", Source: "edit", Destination: "merge", VersionedGroup: "Finance", Merge: "merge"},
	}
	if diff := cmp.Diff(want, describeConnections(root, "", mergesDownstream(root))); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestRunningSources(t *testing.T) {
	const flow = `{
		"processors": [
			{"id": "source", "status": {"runStatus": "Running"}}, {"id": "retries", "status": {"runStatus": "Running"}},
			{"id": "fed", "status": {"runStatus": "Running"}}, {"id": "stopped", "status": {"runStatus": "Stopped"}}],
		"inputPorts": [
			{"id": "local", "status": {"runStatus": "Running"}}, {"id": "public", "allowRemoteAccess": true, "status": {"runStatus": "Running"}}],
		"remoteProcessGroups": [
			{"id": "pulled", "status": {"transmissionStatus": "Transmitting"}}, {"id": "pushed", "status": {"transmissionStatus": "Transmitting"}}],
		"connections": [
			{"sourceId": "retries", "destinationId": "retries"}, {"sourceId": "port", "sourceGroupId": "pulled", "destinationId": "fed"}]}`
	var group componentsJSON
	if err := json.Unmarshal([]byte(flow), &group); err != nil {
		t.Fatal(err)
	}
	stoppable := map[string]bool{}
	for _, source := range group.runningSources() {
		stoppable[source.ID] = source.Err == nil
	}
	if diff := cmp.Diff(map[string]bool{"source": true, "retries": true, "public": true, "pulled": false}, stoppable); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
