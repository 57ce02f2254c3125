package drain

import (
	"context"
	"slices"

	"github.com/nifikit/nifikit/internal/probe"
	"github.com/nifikit/nifikit/nifi"
)

// NiFi's content archive grows until this share of the volume is in use, as
// shipped, and two points further before writes wait for it to shrink.
const (
	archiveLimitOnOne = 0.52
	archiveLimit      = 0.92
)

// disks is what is known about the space of the connected nodes.
type disks struct {
	load         nifi.Load
	archiveLimit float64
}

// lacksSpace applies the disk check to all that is about to move.
func (r *round) lacksSpace(ctx context.Context, cluster clusterView) (block decision, full bool) {
	if r.opts.SkipDiskCheck || r.bytes == 0 {
		return decision{}, false
	}
	receivers := slices.Concat(cluster.survivors, cluster.lagging)
	if r.disks == nil {
		r.disks = new(r.readDisks(ctx, r.bytes))
	}
	return checkSpace(r.bytes, receivers, *r.disks)
}

// checkSpace blocks an offload of so many bytes that would fill a survivor's
// disk. NiFi ignores free space. It deals each queue over the survivors, sorted
// by address, and the node itself, whose share goes to the first of them.
func checkSpace(bytes int64, survivors nifi.Nodes, d disks) (block decision, full bool) {
	receivers := slices.DeleteFunc(slices.Clone(d.load.Nodes), func(node nifi.NodeLoad) bool {
		return !slices.ContainsFunc(survivors, func(n nifi.Node) bool { return n.ID == node.NodeID })
	})
	for i, node := range receivers { // a Load is sorted as NiFi sorts
		shares := int64(1)
		if i == 0 {
			shares = 2
		}
		share := bytes * shares / int64(len(receivers)+1)
		if node.Disk != nil && d.room(node) < share {
			return blocked(ReasonNoSpace, "%s has room for %d bytes, and would be sent about %d: free some space, add a node or skip the disk check",
				node.Address, d.room(node), share), true
		}
	}
	return decision{}, false
}

// room is how much content a node can take. The API does not show the size of
// the archive, which NiFi frees. But a volume that is fuller than the archive
// may make it holds none, and on any other, all that is not queued may be archive.
func (d disks) room(node nifi.NodeLoad) int64 {
	disk := node.Disk
	if used := disk.TotalBytes - disk.FreeBytes; float64(used) > d.archiveLimit*float64(disk.TotalBytes) {
		return disk.FreeBytes
	}
	return max(disk.FreeBytes, disk.TotalBytes-node.Bytes)
}

// readDisks returns as much as can be learned about the survivors' disks. That
// is nothing if we may not read them, or while a dead node is listed as
// connected, and neither is a reason to leave data on a node that is leaving.
func (d *Drainer) readDisks(ctx context.Context, bytes int64) disks {
	ctx, cancel := context.WithTimeout(ctx, probe.Timeout)
	defer cancel()
	load, err := d.client.Load(ctx)
	if err != nil {
		return disks{}
	}
	return d.disksOf(ctx, load, bytes)
}

// disksOf adds to a load the size that the archive may have, if it matters for so many bytes.
func (d *Drainer) disksOf(ctx context.Context, load nifi.Load, bytes int64) disks {
	found := disks{load: load, archiveLimit: archiveLimit}
	archiveMatters := slices.ContainsFunc(load.Nodes, func(n nifi.NodeLoad) bool { return n.Disk != nil && n.Disk.FreeBytes < bytes })
	if !archiveMatters {
		return found
	}
	if version, err := d.client.Version(ctx); err == nil && version.Major == 1 {
		found.archiveLimit = archiveLimitOnOne
	}
	return found
}
