package advisor

import (
	"fmt"
	"math"
	"slices"
	"time"
)

// concurrentTasks returns for each stage how many tasks it can run on a node, at
// least. NiFi's status does not say, so that is the most that was ever seen.
func (f flow) concurrentTasks(seen map[string]float64) map[string]float64 {
	tasks := make(map[string]float64, len(f.stages))
	for id, s := range f.stages {
		most := seen[id]
		if slices.ContainsFunc(s.nodes, stageOnNode.saturated) {
			most = 0 // it shows all that it has, which may be fewer than it once had
		}
		for _, n := range s.nodes {
			most = max(most, 1, math.Round(n.busy.mean), float64(n.ActiveThreads))
		}
		tasks[id] = most
	}
	return tasks
}

// fitsOneNodeFewer reports whether the survivors could do all the work without any
// processor, or their thread pools, being busier than the target.
func (f flow) fitsOneNodeFewer(tasks map[string]float64, targetUse float64) bool {
	var threadsPerSurvivor float64
	for id, s := range f.stages {
		busy := s.total(func(n stageOnNode) float64 { return n.busy.recent() })
		if len(s.inputs) == 0 {
			// A source that polls looks busy on every node, however many there are.
			threadsPerSurvivor += busy / float64(f.size())
			continue
		}
		share := busy / float64(f.size()-1)
		if share > targetUse*tasks[id] {
			return false
		}
		threadsPerSurvivor += share
	}
	return threadsPerSurvivor <= targetUse*float64(f.window.last().ThreadPool)
}

// shrink advises one node fewer, which the load has allowed since a time, once it
// is due and safe. Until then a bottleneck's reason says more, and is kept.
func shrink(advice Advice, now Sample, spareSince time.Time, opts Options) Advice {
	spareFor := now.Time.Sub(spareSince)
	if left := opts.ShrinkAfter - spareFor; left.Round(time.Second) > 0 {
		if advice.Bottleneck == nil {
			advice.Reason = ReasonShrinkPending
			advice.Message = fmt.Sprintf("one node fewer would do, and is advised if that lasts another %v", left.Round(time.Second))
		}
		return advice
	}
	if lack := lackOfSpace(now); lack != "" {
		advice.Reason, advice.Message = ReasonNoSpace, "one node fewer would do, but "+lack
		return advice
	}
	advice.Nodes, advice.Reason = advice.Current-1, ReasonUnderused
	advice.Message = fmt.Sprintf("with one node fewer, no processor would be more than %.0f%% busy", 100*opts.TargetUse)
	return advice
}

// lackOfSpace says why some node's data might not fit on the others, or nothing.
// The caller chooses which node leaves, so it takes the worst case: the fullest,
// and the double share that an offload gives to one survivor.
func lackOfSpace(sample Sample) string {
	for _, survivor := range sample.Activity {
		var share int64
		for _, leaving := range sample.Activity {
			if leaving.NodeID != survivor.NodeID {
				share = max(share, 2*leaving.Bytes/int64(len(sample.Activity)))
			}
		}
		switch disk := sample.Disks[survivor.NodeID]; {
		case share == 0:
		case disk == nil:
			return fmt.Sprintf("the free disk space of %s is not known: grant read on /system", survivor.Address)
		case disk.FreeBytes < share:
			return fmt.Sprintf("%s has %d bytes free, and could be sent %d", survivor.Address, disk.FreeBytes, share)
		}
	}
	return ""
}
