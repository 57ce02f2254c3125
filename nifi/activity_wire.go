package nifi

import "time"

// activityReply is the root group's status with the rates, and without the
// aggregate, which is as large as a node's share.
type activityReply struct {
	Status *struct {
		// Nodes is absent when the answering node spoke for itself alone.
		Nodes []struct {
			nodeRefJSON
			Root groupActivityJSON `json:"statusSnapshot"`
		} `json:"nodeSnapshots"`
	} `json:"processGroupStatus"`
}

func (r *activityReply) check() error {
	if r.Status == nil {
		return errMalformed
	}
	if r.Status.Nodes == nil {
		return ErrNotConnected
	}
	for _, node := range r.Status.Nodes {
		if node.Root.FlowFilesQueued == nil {
			return errMalformed
		}
	}
	return nil
}

type groupActivityJSON struct {
	Name            string `json:"name"`
	FlowFilesQueued *int64 `json:"flowFilesQueued"`
	BytesQueued     int64  `json:"bytesQueued"`
	Connections     []struct {
		Snapshot connectionActivityJSON `json:"connectionStatusSnapshot"`
	} `json:"connectionStatusSnapshots"`
	Processors []struct {
		Snapshot componentActivityJSON `json:"processorStatusSnapshot"`
	} `json:"processorStatusSnapshots"`
	InputPorts  []portActivityJSON `json:"inputPortStatusSnapshots"`
	OutputPorts []portActivityJSON `json:"outputPortStatusSnapshots"`
	Groups      []struct {
		Snapshot groupActivityJSON `json:"processGroupStatusSnapshot"`
	} `json:"processGroupStatusSnapshots"`
}

type portActivityJSON struct {
	Snapshot componentActivityJSON `json:"portStatusSnapshot"`
}

type componentActivityJSON struct {
	ID                 string `json:"id"`
	Name               string `json:"name"`
	RunStatus          string `json:"runStatus"`
	ExecutionNode      string `json:"executionNode"`
	TasksDurationNanos int64  `json:"tasksDurationNanos"`
	ActiveThreadCount  int    `json:"activeThreadCount"`
}

func (c componentActivityJSON) activity() ComponentActivity {
	return ComponentActivity{
		Name: c.Name, Running: c.RunStatus == "Running", PrimaryOnly: c.ExecutionNode == "PRIMARY",
		Busy: time.Duration(c.TasksDurationNanos), ActiveThreads: c.ActiveThreadCount,
	}
}

type connectionActivityJSON struct {
	ID                string `json:"id"`
	SourceName        string `json:"sourceName"`
	DestinationName   string `json:"destinationName"`
	FlowFilesQueued   int64  `json:"flowFilesQueued"`
	BytesQueued       int64  `json:"bytesQueued"`
	FlowFilesIn       int64  `json:"flowFilesIn"`
	FlowFilesOut      int64  `json:"flowFilesOut"`
	PercentUseCount   int    `json:"percentUseCount"`
	PercentUseBytes   int    `json:"percentUseBytes"`
	Availability      string `json:"flowFileAvailability"`
	LoadBalanceStatus string `json:"loadBalanceStatus"`
}

func (c connectionActivityJSON) activity(path []string) ConnectionActivity {
	return ConnectionActivity{
		Path: path, Source: c.SourceName, Destination: c.DestinationName,
		Queue: Queue{FlowFiles: c.FlowFilesQueued, Bytes: c.BytesQueued}, In: c.FlowFilesIn, Out: c.FlowFilesOut,
		BackPressure: max(c.PercentUseCount, c.PercentUseBytes),
		Available:    c.Availability == "FLOWFILE_AVAILABLE",
		Balanced:     c.LoadBalanceStatus != "" && c.LoadBalanceStatus != "LOAD_BALANCE_NOT_CONFIGURED",
	}
}
