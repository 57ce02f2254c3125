package notice

import (
	"cmp"
	"slices"
	"time"

	"github.com/nifikit/nifikit/drain"
	"github.com/nifikit/nifikit/nifi"
)

// urgentWithin is how close to its deadline a node stops waiting for a turn.
const urgentWithin = 10 * time.Minute

// A candidate is a node that is to be emptied.
type candidate struct {
	drain.Request
	since      time.Time
	offloading bool
	stuck      bool
	noSpace    bool      // it is stuck because the survivors lack the disk space
	lastTurn   time.Time // when it was last asked to offload
}

// takeTurns orders the candidates by deadline and holds those that must wait.
// Held nodes are still disconnected, so that they inherit nothing.
//
// Stuck nodes come last, and share the turns that are left in rotation, so that
// they neither keep others waiting nor all start at once when their trouble
// ends. One that lacks space tries alone, because the disk check adds up all
// nodes that are asked to offload.
func takeTurns(candidates []candidate, turns int, now time.Time) []drain.Request {
	slices.SortFunc(candidates, compareCandidates)
	for _, c := range candidates {
		if c.offloading && !c.stuck {
			turns--
		}
	}
	var requests []drain.Request
	starting := false // a node that lacks space would be checked together with another
	for _, c := range candidates {
		urgent := passed(c.Deadline, now.Add(urgentWithin))
		switch {
		case c.Hold || c.offloading:
		case c.noSpace && starting:
			c.Hold = true
		case turns > 0 || urgent:
			turns--
			starting = starting || c.noSpace || !c.stuck
		default:
			c.Hold = true
		}
		requests = append(requests, c.Request)
	}
	return mergeRequests(requests)
}

func compareCandidates(a, b candidate) int {
	byDeadline := cmp.Or(compareDeadlines(a.Deadline, b.Deadline), a.since.Compare(b.since), cmp.Compare(a.Target.Address, b.Target.Address))
	switch {
	case a.stuck && b.stuck:
		return cmp.Or(a.lastTurn.Compare(b.lastTurn), byDeadline)
	case a.stuck:
		return 1
	case b.stuck:
		return -1
	default:
		return byDeadline
	}
}

func compareDeadlines(a, b time.Time) int {
	switch {
	case a.Equal(b):
		return 0
	case earliest(a, b).Equal(a):
		return -1
	default:
		return 1
	}
}

// mergeRequests leaves one request for a node that two machines both claim.
func mergeRequests(requests []drain.Request) []drain.Request {
	var merged []drain.Request
	index := map[drain.Target]int{}
	for _, request := range requests {
		i, seen := index[request.Target]
		if !seen {
			index[request.Target] = len(merged)
			merged = append(merged, request)
			continue
		}
		merged[i].Hold = merged[i].Hold && request.Hold
		merged[i].KeepMembership = merged[i].KeepMembership && request.KeepMembership
	}
	return merged
}

// afterStep returns the node's new status, and whether it is now stuck: blocked
// by trouble that other nodes may not share. Without a survivor none can move,
// so they keep their order. Unlike [drain.Status.BlockedByNode] this counts a
// lack of space, since a smaller node may still fit.
func (n *node) afterStep(status drain.Status, hadTurn bool) (_ drain.Status, stuck bool) {
	// Only a turn can show that such trouble has passed.
	needsTurnToTell := n.stuck && n.status.Member == nifi.Disconnected && n.status.Reason != drain.ReasonUnreachable
	if status.Phase == drain.PhaseHeld && needsTurnToTell {
		return n.status, true
	}
	blocked := status.Phase == drain.PhaseBlocked && status.Reason != drain.ReasonNoSurvivor
	troubleIsItsOwn := hadTurn || n.stuck || status.Reason == drain.ReasonUnreachable
	return status, blocked && troubleIsItsOwn
}
