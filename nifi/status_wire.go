package nifi

import (
	"iter"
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
	ID                    string `json:"id"`
	Name                  string `json:"name"`
	FlowFilesQueued       *int64 `json:"flowFilesQueued"`
	BytesQueued           int64  `json:"bytesQueued"`
	ActiveThreadCount     int    `json:"activeThreadCount"`
	TerminatedThreadCount int    `json:"terminatedThreadCount"`
	// StatelessThreads are among the active ones. NiFi 1 has no such field.
	StatelessThreads *int `json:"statelessActiveThreadCount"`
	// VersionedFlowState is empty unless the group is under version control.
	VersionedFlowState string `json:"versionedFlowState"`
	// RunStatus is a connector's.
	RunStatus   string `json:"runStatus"`
	Connections []struct {
		Snapshot struct {
			ID              string `json:"id"`
			SourceName      string `json:"sourceName"`
			DestinationName string `json:"destinationName"`
			FlowFilesQueued int64  `json:"flowFilesQueued"`
			BytesQueued     int64  `json:"bytesQueued"`
			PercentUseCount int    `json:"percentUseCount"`
			PercentUseBytes int    `json:"percentUseBytes"`
		} `json:"connectionStatusSnapshot"`
	} `json:"connectionStatusSnapshots"`
	Processors []struct {
		Snapshot struct {
			ID   string `json:"id"`
			Name string `json:"name"`
			Type string `json:"type"`
		} `json:"processorStatusSnapshot"`
	} `json:"processorStatusSnapshots"`
	InputPorts  []portStatusJSON `json:"inputPortStatusSnapshots"`
	OutputPorts []portStatusJSON `json:"outputPortStatusSnapshots"`
	Groups      []childGroupJSON `json:"processGroupStatusSnapshots"`
}

type portStatusJSON struct {
	Snapshot struct {
		Name string `json:"name"`
	} `json:"portStatusSnapshot"`
}

type childGroupJSON struct {
	Snapshot snapshotJSON `json:"processGroupStatusSnapshot"`
}

// allGroups yields a group and all below it.
func (s snapshotJSON) allGroups() iter.Seq[*snapshotJSON] {
	return func(yield func(*snapshotJSON) bool) {
		for todo := []*snapshotJSON{&s}; len(todo) > 0 && yield(todo[0]); todo = todo[1:] {
			for i := range todo[0].Groups {
				todo = append(todo, &todo[0].Groups[i].Snapshot)
			}
		}
	}
}

// queue needs a status that is complete.
func (s snapshotJSON) queue() Queue {
	return Queue{FlowFiles: *s.FlowFilesQueued, Bytes: s.BytesQueued}
}

type controllerStatusReply struct {
	Status struct {
		RunningCount *int `json:"runningCount"`
		// ActiveRemotePortCount is of remote process groups, and not among the running.
		ActiveRemotePortCount int   `json:"activeRemotePortCount"`
		FlowFilesQueued       int64 `json:"flowFilesQueued"`
		BytesQueued           int64 `json:"bytesQueued"`
	} `json:"controllerStatus"`
}

func (r *controllerStatusReply) check() error { return require(r.Status.RunningCount != nil) }
