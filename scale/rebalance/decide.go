package rebalance

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/nifikit/nifikit/nifi"
)

// evenFor is how long a queue must stay even while FlowFiles are on their way.
// Batches that cross can make it look so for a moment, and steady inflow keeps
// some on their way for good.
const evenFor = 3 * time.Second

const needsRights = "the caller needs read and write on its source and its destination"

// A decision is the phase that a connection should enter. To enter PhaseMoving
// from PhasePending it is switched, and to leave PhaseMoving it is restored.
type decision struct {
	phase   Phase
	reason  Reason
	message string
}

func decide(phase Phase, reason Reason, format string, args ...any) decision {
	return decision{phase, reason, fmt.Sprintf(format, args...)}
}

func deleted() decision { return decide(PhaseSkipped, ReasonDeleted, "it no longer exists") }

func cannotRestore() decision {
	return decide(PhaseIncomplete, ReasonForbidden, "an earlier rebalance left it switched to round robin: to restore it, %s", needsRights)
}

// A situation is everything that a decision about one connection depends on.
type situation struct {
	opts      Options
	settings  nifi.Connection // zero if it is gone
	nodes     []nifi.NodeQueue
	outOfTime bool

	// The rest is known once it has been switched.
	original  nifi.LoadBalancing
	expected  nifi.LoadBalancing // what this pass last stored
	evenSince time.Duration      // how long it has been even
	quiet     time.Duration      // since it last got more even
}

// beforeSwitch decides about a connection that this pass has not switched. The
// package comment has its cases as a table.
func (s situation) beforeSwitch() decision {
	switch {
	case s.settings.ID == "":
		return deleted()
	case !s.settings.Writable:
		return decide(PhaseSkipped, ReasonForbidden, needsRights)
	case !maySwitch(s.settings.LoadBalancing):
		return decide(PhaseSkipped, ReasonStrategy, "its strategy, %s, places each FlowFile on purpose", s.settings.LoadBalancing.Strategy)
	case len(s.nodes) < 2:
		return decide(PhaseSkipped, ReasonOneNode, "no second node is connected")
	case s.even():
		return decide(PhaseSkipped, ReasonEven, "even already: %s", s.counts())
	case s.outOfTime:
		return decide(PhaseSkipped, ReasonTimeout, "the time was up before it could be switched")
	default:
		return s.moving()
	}
}

// whileMoving decides about a connection that this pass has switched. The package
// comment has its cases as a table.
func (s situation) whileMoving() decision {
	stored := s.settings.LoadBalancing
	settled := !s.settings.Moving || s.evenSince >= evenFor || s.outOfTime
	switch {
	case s.settings.ID == "":
		return deleted()
	case !stored.Equal(s.expected) && stored.Equal(s.original):
		return decide(PhaseIncomplete, ReasonChanged, "someone else restored it, at %s", s.counts())
	case !stored.Equal(s.expected):
		return decide(PhaseIncomplete, ReasonChanged, "someone else changed its load balancing, so it stays %s: it was %s before this rebalance",
			restored(stored).Strategy, s.original.Strategy)
	case s.even() && settled:
		return decide(PhaseBalanced, "", "%s", s.counts())
	case !s.settings.Moving:
		return decide(PhaseIncomplete, ReasonUneven, "all was dealt out, and yet the nodes hold %s: one may be slower, or have joined since", s.counts())
	case !s.even() && s.quiet >= s.opts.StallTimeout:
		return decide(PhaseIncomplete, ReasonStalled, "no more even than %s after %s: check the connection's back pressure, its consumer and the load-balance port",
			s.counts(), s.quiet.Round(time.Second))
	case s.outOfTime:
		return timedOut(s.nodes)
	default:
		return s.moving()
	}
}

func timedOut(nodes []nifi.NodeQueue) decision {
	return decide(PhaseIncomplete, ReasonTimeout, "the time was up at %s", situation{nodes: nodes}.counts())
}

func (s situation) moving() decision { return decide(PhaseMoving, "", "dealing out %s", s.counts()) }

// even allows one FlowFile at least, since those cannot be divided.
func (s situation) even() bool {
	share := mean(s.nodes)
	for _, node := range s.nodes {
		if math.Abs(float64(node.FlowFiles)-share) > max(s.opts.Tolerance*share, 1) {
			return false
		}
	}
	return true
}

func (s situation) counts() string {
	counts := make([]string, len(s.nodes))
	for i, node := range s.nodes {
		counts[i] = fmt.Sprint(node.FlowFiles)
	}
	return strings.Join(counts, " + ") + " FlowFiles"
}

func total(nodes []nifi.NodeQueue) (sum nifi.Queue) {
	for _, node := range nodes {
		sum.FlowFiles += node.FlowFiles
		sum.Bytes += node.Bytes
	}
	return sum
}

func mean(nodes []nifi.NodeQueue) float64 {
	return float64(total(nodes).FlowFiles) / float64(max(len(nodes), 1))
}

// excess counts the FlowFiles that nodes hold beyond their share.
func excess(nodes []nifi.NodeQueue) (flowFiles float64) {
	share := mean(nodes)
	for _, node := range nodes {
		flowFiles += max(float64(node.FlowFiles)-share, 0)
	}
	return flowFiles
}

// transfer is what round robin sends: all but one part in n, whatever the peers hold.
func transfer(nodes []nifi.NodeQueue) nifi.Queue {
	sum, n := total(nodes), int64(len(nodes))
	return nifi.Queue{FlowFiles: sum.FlowFiles - sum.FlowFiles/n, Bytes: sum.Bytes - sum.Bytes/n}
}

func warning(queue nifi.ConnectionQueue) string {
	var sentences []string
	if queue.Merge != "" {
		sentences = append(sentences, fmt.Sprintf("its FlowFiles go on to %q: fragments that belong together are parted, and may go to failure", queue.Merge))
	}
	if queue.VersionedGroup != "" {
		sentences = append(sentences, fmt.Sprintf("the versioned group %q shows as modified until the connection is restored: do not commit it meanwhile", queue.VersionedGroup))
	}
	return strings.Join(sentences, "; ")
}
