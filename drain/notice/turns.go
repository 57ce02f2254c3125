package notice

import (
	"cmp"
	"slices"
	"time"

	"github.com/nifikit/nifikit/drain"
)

// urgentWithin is how close to its deadline a node stops waiting for a turn.
const urgentWithin = 10 * time.Minute

// A candidate is a node that is to be emptied.
type candidate struct {
	drain.Request
	since      time.Time
	offloading bool
	aside      bool
}

// takeTurns orders the candidates by deadline and holds those that must wait.
// Held nodes are still disconnected, so that they inherit nothing. A node that
// is stuck tries again last, without a turn, or it could stop all others.
func takeTurns(candidates []candidate, turns int, now time.Time) []drain.Request {
	slices.SortFunc(candidates, func(a, b candidate) int {
		return cmp.Or(compareDeadlines(a.Deadline, b.Deadline), a.since.Compare(b.since), cmp.Compare(a.Target.Address, b.Target.Address))
	})
	for _, c := range candidates {
		if c.offloading && !c.aside {
			turns--
		}
	}
	var requests, retries []drain.Request
	for _, c := range candidates {
		switch {
		case c.aside:
			retries = append(retries, c.Request)
			continue
		case c.Hold || c.offloading:
		case turns > 0 || passed(c.Deadline, now.Add(urgentWithin)):
			turns--
		default:
			c.Hold = true
		}
		requests = append(requests, c.Request)
	}
	return mergeRequests(append(requests, retries...))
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

// stuckAlone reports whether a node is blocked by trouble of its own. Trouble
// that all share keeps their order, lest they all start at once when it ends.
func stuckAlone(status drain.Status, hadTurn bool) bool {
	blocked := status.Phase == drain.PhaseBlocked && status.Reason != drain.ReasonNoSurvivor
	return blocked && (hadTurn || status.Reason == drain.ReasonUnreachable)
}
