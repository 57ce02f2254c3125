package nifi

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Load is how busy the connected nodes are.
type Load struct {
	// Nodes are ordered by address.
	Nodes []NodeLoad `json:"nodes"`
	// Complete is false if a member is missing from Nodes, because it is not
	// connected. Its data is then not counted anywhere.
	Complete bool `json:"complete"`
}

// NodeLoad is how busy one node is.
type NodeLoad struct {
	NodeID  string `json:"nodeId"`
	Address string `json:"address"`
	// Queue counts the root group and all below it, but no connectors.
	Queue
	ActiveThreads int `json:"activeThreads"`
	// BackPressure is how close the fullest connection is to its limit, from 0
	// to 100 percent.
	BackPressure int `json:"backPressure"`
	// Disk is nil if the caller may not read /system.
	Disk *Disk `json:"disk,omitempty"`
}

// Disk is the space for FlowFile content. NiFi fills its content repositories
// in turn, so where a node has several, this is the one with the least free.
// The content archive, which NiFi frees when it needs the room, counts as used.
type Disk struct {
	FreeBytes  int64 `json:"freeBytes"`
	TotalBytes int64 `json:"totalBytes"`
}

// Load reads the queues, back pressure and free disk of every connected node.
// It is unavailable while a dead node is still listed as connected.
//
// Endpoints: GET /flow/process-groups/root/status, /flow/cluster/summary and
// /system-diagnostics. Needs read on /flow, and for disks on /system.
func (c *Client) Load(ctx context.Context) (Load, error) {
	var status mergedStatusReply
	if err := c.do(ctx, rootStatusRequest("nodewise", "recursive").withScope(clusterOnly), &status); err != nil {
		return Load{}, fmt.Errorf("read load: %w", err)
	}
	summary, err := c.Summary(ctx)
	if err != nil {
		return Load{}, fmt.Errorf("read load: %w", err)
	}
	disks, err := c.Disks(ctx)
	if err != nil && !errors.Is(err, ErrForbidden) {
		return Load{}, fmt.Errorf("read load: %w", err)
	}

	load := Load{Complete: len(status.Status.Nodes) == summary.TotalNodes}
	for _, n := range status.Status.Nodes {
		load.Nodes = append(load.Nodes, NodeLoad{
			NodeID: n.NodeID, Address: n.hostPort(), Queue: n.Snapshot.queue(),
			ActiveThreads: n.Snapshot.ActiveThreadCount, BackPressure: backPressure(n.Snapshot), Disk: disks[n.NodeID],
		})
	}
	slices.SortFunc(load.Nodes, func(a, b NodeLoad) int { return strings.Compare(a.Address, b.Address) })
	return load, nil
}

func backPressure(group snapshotJSON) int {
	fullest := 0
	for _, connection := range group.Connections {
		fullest = max(fullest, connection.Snapshot.PercentUseCount, connection.Snapshot.PercentUseBytes)
	}
	for _, child := range group.Groups {
		fullest = max(fullest, backPressure(child.Snapshot))
	}
	return fullest
}

// mergedStatusReply is a root status that speaks for the cluster.
type mergedStatusReply struct{ rootStatusReply }

func (r *mergedStatusReply) check() error {
	if err := r.rootStatusReply.check(); err != nil || r.Status.merged() {
		return err
	}
	return ErrNotConnected
}

type diagnosticsReply struct {
	Diagnostics *struct {
		Nodes []struct {
			NodeID   string `json:"nodeId"`
			Snapshot struct {
				Content []struct {
					Free  int64 `json:"freeSpaceBytes"`
					Total int64 `json:"totalSpaceBytes"`
				} `json:"contentRepositoryStorageUsage"`
			} `json:"snapshot"`
		} `json:"nodeSnapshots"`
	} `json:"systemDiagnostics"`
}

func (r *diagnosticsReply) check() error { return require(r.Diagnostics != nil) }

func (r *diagnosticsReply) disks() map[string]*Disk {
	disks := map[string]*Disk{}
	for _, node := range r.Diagnostics.Nodes {
		for _, repository := range node.Snapshot.Content {
			if least := disks[node.NodeID]; least == nil || repository.Free < least.FreeBytes {
				disks[node.NodeID] = &Disk{FreeBytes: repository.Free, TotalBytes: repository.Total}
			}
		}
	}
	return disks
}
