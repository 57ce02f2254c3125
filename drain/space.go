package drain

import (
	"context"
	"slices"

	"github.com/nifikit/nifikit/nifi"
)

// checkSpace blocks an offload of so many bytes that would fill a survivor's
// disk. NiFi ignores free space, and has been seen to give one node a third
// more than an even share, so each must have room for half as much again.
func checkSpace(bytes int64, survivors nifi.Nodes, load nifi.Load) (block decision, full bool) {
	share := min(bytes, (bytes+bytes/2)/int64(max(len(survivors), 1)))
	for _, node := range load.Nodes {
		survives := slices.ContainsFunc(survivors, func(n nifi.Node) bool { return n.ID == node.NodeID })
		if survives && node.Disk != nil && node.Disk.FreeBytes < share {
			return blocked(ReasonNoSpace, "%s has %d bytes free, and may be sent %d: free some space, add a node or skip the disk check",
				node.Address, node.Disk.FreeBytes, share), true
		}
	}
	return decision{}, false
}

// readLoad returns as much as can be learned about the survivors' disks. That
// is nothing if we may not read them, or while a dead node is listed as
// connected, and neither is a reason to leave data on a node that is leaving.
func (d *Drainer) readLoad(ctx context.Context) nifi.Load {
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	load, err := d.client.Load(ctx)
	if err != nil {
		return nifi.Load{}
	}
	return load
}
