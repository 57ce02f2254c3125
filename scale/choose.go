package scale

import (
	"cmp"
	"slices"

	"github.com/nifikit/nifikit/nifi"
)

// A Strategy says which of the connected nodes [Choose] gives up first. Later
// releases may add strategies. An unknown or empty one means [Newest].
type Strategy string

// The strategies.
const (
	// Newest gives up the instance that was started last, or else the last of
	// the candidates.
	Newest Strategy = "newest"
	// NonPrimary is Newest, but keeps the primary node longest, and after it
	// the coordinator.
	NonPrimary Strategy = "nonPrimary"
	// LeastBusy gives up the node that had the fewest FlowFiles at its last
	// heartbeat, so that the least data moves. One without figures counts as busy.
	LeastBusy Strategy = "leastBusy"
)

// Choose turns a number of replicas into a wanted list. The candidates are all
// the instances that could run, in the order in which to add them: as the
// provider lists them, or else with the state [Stopped]. The nodes come from
// [nifi.Client.Nodes], and may be nil while the cluster is down.
//
// It keeps connected nodes before those that are starting, and those before
// nodes that are already leaving, so that repeated calls do not change their
// mind. Only then does it add stopped instances. The result keeps the order of
// the candidates, and is shorter than replicas if they are too few.
//
// Without nodes, a running instance that [Instance.HasFlow] counts as connected,
// and every strategy is [Newest]. A drain cannot be seen then, so with another
// strategy keep the last wanted list for as long as the nodes cannot be read.
func Choose(candidates []Instance, replicas int, nodes nifi.Nodes, strategy Strategy) []Instance {
	members := make(map[string]nifi.Node, len(nodes))
	for _, member := range nodes {
		if members[addressKey(member.Address)].State != nifi.Connected {
			members[addressKey(member.Address)] = member
		}
	}
	ranked := make([]candidate, len(candidates))
	for i, instance := range candidates {
		member := members[addressKey(instance.Address)]
		if len(nodes) == 0 {
			member = presumedMember(instance)
		}
		ranked[i] = candidate{node{Instance: instance, member: member}, i}
	}
	slices.SortStableFunc(ranked, strategy.keepFirst)
	ranked = ranked[:min(max(replicas, 0), len(ranked))]
	slices.SortFunc(ranked, func(a, b candidate) int { return cmp.Compare(a.position, b.position) })

	chosen := make([]Instance, len(ranked))
	for i, c := range ranked {
		chosen[i] = c.Instance
	}
	return chosen
}

// presumedMember stands in for NiFi's list while that is unknown. Without it, an
// instance with the flow would look like one that was removed from the cluster.
func presumedMember(instance Instance) nifi.Node {
	if !instance.HasFlow || instance.State == Stopped {
		return nifi.Node{}
	}
	return nifi.Node{ID: instance.Name, State: nifi.Connected}
}

type candidate struct {
	node
	position int
}

// A standing says how far a candidate is from serving in the cluster.
type standing int

const (
	serving      standing = iota
	arriving              // it runs, and is not yet a member or is connecting
	interrupted           // a member whose process is down, with its data
	disconnected          // perhaps the first step of a drain
	offloading
	departed   // offloaded, or no longer a member
	keptVolume // stopped, and its volume has the flow
	neverStarted
)

func (c candidate) standing() standing {
	ranAsMember := c.running() && c.HasFlow
	wasMember := c.State == Stopping || ranAsMember
	deleted := !c.isMember() && wasMember
	joining := c.inCluster() || !c.isMember()
	switch {
	case c.member.State == nifi.Offloading:
		return offloading
	case c.member.State == nifi.Offloaded, deleted:
		return departed
	case c.running() && c.connected():
		return serving
	case c.running() && joining:
		return arriving
	case c.running():
		return disconnected
	case c.isMember():
		return interrupted
	case c.HasFlow:
		return keptVolume
	default:
		return neverStarted
	}
}

// keepFirst sorts first the candidate that is better to keep.
func (s Strategy) keepFirst(a, b candidate) int {
	if order := cmp.Compare(a.standing(), b.standing()); order != 0 || a.standing() >= keptVolume {
		return order
	}
	oldest := cmp.Or(trueFirst(a.Since.IsZero(), b.Since.IsZero()), a.Since.Compare(b.Since))
	switch s {
	case NonPrimary:
		return cmp.Or(trueFirst(a.member.Primary, b.member.Primary), trueFirst(a.member.Coordinator, b.member.Coordinator), oldest)
	case LeastBusy:
		return cmp.Or(busiestFirst(a.member.Queued, b.member.Queued), oldest)
	default:
		return oldest
	}
}

func busiestFirst(a, b *nifi.Queue) int {
	if a == nil || b == nil {
		return trueFirst(a == nil, b == nil)
	}
	return cmp.Or(cmp.Compare(b.FlowFiles, a.FlowFiles), cmp.Compare(b.Bytes, a.Bytes))
}
