package nifi

import (
	"net/url"
	"slices"
)

const needsFlow = "read on /flow"

func rootStatusRequest(options ...string) request {
	query := url.Values{}
	for _, option := range options {
		query.Set(option, "true")
	}
	return get("/flow/process-groups/root/status", needsFlow).withQuery(query)
}

type rootStatusReply struct {
	Status statusJSON `json:"processGroupStatus"`
}

func (r *rootStatusReply) check() error { return require(r.Status.complete()) }

// statusJSON is the status of the root group or of a connector.
type statusJSON struct {
	Name      string       `json:"name"`
	Aggregate snapshotJSON `json:"aggregateSnapshot"`
	// Nodes is absent when the answering node spoke for itself alone.
	Nodes []nodeSnapshotJSON `json:"nodeSnapshots"`
}

func (s statusJSON) merged() bool { return s.Nodes != nil }

func (s statusJSON) complete() bool {
	return s.Aggregate.FlowFilesQueued != nil &&
		!slices.ContainsFunc(s.Nodes, func(n nodeSnapshotJSON) bool { return n.Snapshot.FlowFilesQueued == nil })
}

type nodeSnapshotJSON struct {
	nodeRefJSON
	Snapshot snapshotJSON `json:"statusSnapshot"`
}

type snapshotJSON struct {
	ID                string `json:"id"`
	Name              string `json:"name"`
	FlowFilesQueued   *int64 `json:"flowFilesQueued"`
	BytesQueued       int64  `json:"bytesQueued"`
	ActiveThreadCount int    `json:"activeThreadCount"`
	Connections       []struct {
		Snapshot struct {
			PercentUseCount int `json:"percentUseCount"`
			PercentUseBytes int `json:"percentUseBytes"`
		} `json:"connectionStatusSnapshot"`
	} `json:"connectionStatusSnapshots"`
	Groups []struct {
		Snapshot snapshotJSON `json:"processGroupStatusSnapshot"`
	} `json:"processGroupStatusSnapshots"`
}

// queue needs a status that is complete.
func (s snapshotJSON) queue() Queue {
	return Queue{FlowFiles: *s.FlowFilesQueued, Bytes: s.BytesQueued}
}

type controllerStatusReply struct {
	Status struct {
		RunningCount *int `json:"runningCount"`
	} `json:"controllerStatus"`
}

func (r *controllerStatusReply) check() error { return require(r.Status.RunningCount != nil) }
