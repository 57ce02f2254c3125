package drain

import (
	"strings"
	"time"

	"github.com/nifikit/nifikit/nifi"
)

// heartbeatLag is three of NiFi's default intervals. NiFi itself goes on
// calling a dead node CONNECTED for eight.
const heartbeatLag = 15 * time.Second

// A roster divides one reading of the node list into who leaves and who stays.
type roster struct {
	nodes nifi.Nodes
	// survivors are connected, alive as far as the list shows, and in no request.
	survivors nifi.Nodes
	// next is the id of the leaving node to disconnect now, or empty if all are out.
	next string
}

func newRoster(nodes nifi.Nodes, requests []Request) roster {
	leaving := make(map[string]bool, len(requests))
	for _, request := range requests {
		leaving[request.Target.ID] = true
	}
	r := roster{nodes: nodes}
	latest := latestHeartbeat(nodes)
	coordinator := ""
	for _, node := range nodes {
		switch {
		case !leaving[node.ID]:
			if node.State == nifi.Connected && (node.Heartbeat.IsZero() || latest.Sub(node.Heartbeat) <= heartbeatLag) {
				r.survivors = append(r.survivors, node)
			}
		case !inCluster(node.State):
		case node.Coordinator:
			coordinator = node.ID
		case r.next == "" || node.ID < r.next: // callers that overlap choose alike
			r.next = node.ID
		}
	}
	if r.next == "" {
		r.next = coordinator // last, so that there is only one election
	}
	return r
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

// inCluster reports whether a node in this state takes data, or is about to.
func inCluster(state nifi.NodeState) bool { return state == nifi.Connected || state == nifi.Connecting }

// observe returns what the list says about a target.
func (r roster) observe(target Target) observation {
	var o observation
	for _, node := range r.nodes {
		if node.ID == target.ID {
			return observation{member: node, history: readHistory(node.Events)}
		}
		if strings.EqualFold(node.Address, target.Address) {
			o.replacedBy = node.ID
		}
	}
	return o
}
