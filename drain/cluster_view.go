package drain

import (
	"context"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/nifikit/nifikit/internal/probe"
	"github.com/nifikit/nifikit/nifi"
)

const (
	// heartbeatLag is three of NiFi's default intervals. NiFi itself goes on
	// calling a dead node CONNECTED for eight. The API does not show the
	// configured interval, so a longer lag is only a reason to check.
	heartbeatLag = 15 * time.Second

	// passOverAfter is how many disconnects of a node may fail before the other
	// nodes stop waiting for it.
	passOverAfter = 3
)

// A clusterView divides one reading of the node list into who leaves and who stays.
type clusterView struct {
	nodes nifi.Nodes
	// survivors are connected, alive as far as the list shows, and in no request.
	survivors nifi.Nodes
	// lagging are like survivors, but their last heartbeat is old.
	lagging nifi.Nodes
	// next is the id of the leaving node to disconnect now, or empty if all are out.
	next string
	// offloadsWait is set while a leaving node would inherit data, and can be
	// expected to get out of the way.
	offloadsWait bool
}

// newClusterView takes the ids of the leaving nodes, each with the number of its
// disconnects that have failed.
func newClusterView(nodes nifi.Nodes, leaving map[string]int) clusterView {
	v := clusterView{nodes: nodes}
	latest := latestHeartbeat(nodes)
	var queue nifi.Nodes
	for _, node := range nodes {
		_, leaves := leaving[node.ID]
		alive := node.Heartbeat.IsZero() || latest.Sub(node.Heartbeat) <= heartbeatLag
		switch {
		case leaves && node.State.InCluster():
			queue = append(queue, node)
		case node.State == nifi.Connected && alive:
			v.survivors = append(v.survivors, node)
		case node.State == nifi.Connected:
			v.lagging = append(v.lagging, node)
		}
	}
	if len(queue) == 0 {
		return v
	}
	rank := func(n nifi.Node) int {
		rank := 2 * (leaving[n.ID] / passOverAfter)
		if n.Coordinator {
			rank++ // last, so that there is only one election
		}
		return rank
	}
	v.next = slices.MinFunc(queue, func(a, b nifi.Node) int { return rank(a) - rank(b) }).ID
	v.offloadsWait = leaving[v.next] < passOverAfter
	return v
}

// addLiveSurvivors counts lagging nodes as survivors if the cluster can
// reach them. It asks only while there are too few without them.
func (d *Drainer) addLiveSurvivors(ctx context.Context, v *clusterView) {
	if len(v.survivors) >= d.opts.MinSurvivors {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, probe.Timeout)
	defer cancel()
	alive := make([]bool, len(v.lagging))
	var asking errgroup.Group
	asking.SetLimit(maxAsking)
	for i, node := range v.lagging {
		asking.Go(func() error {
			alive[i] = d.client.PingNode(ctx, node.ID) == nil
			return nil
		})
	}
	_ = asking.Wait() // a failure is an answer
	for i, node := range v.lagging {
		if alive[i] {
			v.survivors = append(v.survivors, node)
		}
	}
}

// latestHeartbeat stands in for the coordinator's clock, which may differ from ours.
func latestHeartbeat(nodes nifi.Nodes) time.Time {
	var latest time.Time
	for _, node := range nodes {
		if node.Heartbeat.After(latest) {
			latest = node.Heartbeat
		}
	}
	return latest
}

// observe returns what the list says about a target.
func (v clusterView) observe(target Target) observation {
	var o observation
	for _, node := range v.nodes {
		if node.ID == target.ID {
			return observation{member: node, history: readHistory(node.Events)}
		}
		if strings.EqualFold(node.Address, target.Address) {
			o.replacedBy = node.ID
		}
	}
	return o
}
