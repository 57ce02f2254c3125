package scale

import (
	"fmt"
	"slices"
	"time"

	"github.com/nifikit/nifikit/drain"
)

// How soon a node needs another step.
const (
	pollIdle    = 30 * time.Second
	pollBlocked = 5 * time.Second
	pollBusy    = time.Second
	// pollAtOnce is the least, since each step also costs the platform a listing.
	pollAtOnce = 250 * time.Millisecond
)

// listLag is how long a provider's list may take to show an order.
const listLag = 10 * time.Second

// An action is what a decision asks the step to do.
type action int

const (
	wait      action = iota
	start            // admit the instance if need be, and start it
	stop             // stop it, with its data
	stopEmpty        // stop it, and release its volume
	confirm          // ask a node that NiFi calls connected whether it is
	rejoin           // bring a running node back into the cluster
	leave            // take a step of its drain
	hold             // disconnect it, so that it receives no offloaded data
	reap             // delete a ghost's membership
)

// A decision is the next step for one node, and the phase that it leads to.
type decision struct {
	action   action
	phase    Phase
	reason   Reason
	message  string
	progress drain.Progress
	retry    time.Duration // zero means what suits the phase
	// parked is set for a stranded volume about which the scaler does nothing for now.
	parked bool
}

func enter(phase Phase, format string, args ...any) decision {
	return decision{phase: phase, message: fmt.Sprintf(format, args...)}
}

func blocked(reason Reason, format string, args ...any) decision {
	return decision{phase: PhaseBlocked, reason: reason, message: fmt.Sprintf(format, args...)}
}

func (d decision) by(a action) decision {
	d.action = a
	return d
}

func (d decision) retryAfter() time.Duration {
	switch {
	case d.retry > 0:
		return max(d.retry, pollAtOnce)
	case d.phase == PhaseReady, d.parked:
		return pollIdle
	case d.phase == PhaseBlocked, d.phase == PhaseMissing, d.phase == PhaseUnknown, d.phase == PhaseOutdated, d.phase == PhaseStranded:
		return pollBlocked
	default:
		return pollBusy
	}
}

// A task is one node's part in a step.
type task struct {
	*node
	decision
}

// withAction returns the tasks with one of these actions.
func withAction(tasks []*task, actions ...action) []*task {
	return slices.DeleteFunc(slices.Clone(tasks), func(t *task) bool { return !slices.Contains(actions, t.action) })
}

// plan decides the next step for every node.
func (s *survey) plan() []*task {
	tasks := make([]*task, len(s.nodes))
	survivors := s.survivors()
	for i, n := range s.nodes {
		switch {
		case s.wouldElectEmptyFlow(n):
			tasks[i] = &task{n, blocked(ReasonNoFlow, "stopping this node: its empty flow would win the election. Start a node that has the flow first").by(stop)}
		case n.wanted:
			tasks[i] = &task{n, s.towardsReady(n)}
		default:
			tasks[i] = &task{n, s.towardsRemoved(n, survivors)}
		}
	}
	capReaping(tasks)
	capRescues(tasks)
	return tasks
}

// stopping reports whether the process is ending, even if the list lags.
func (s *survey) stopping(n *node) bool {
	return n.State == Stopping || s.age(n.stopped) < listLag
}

// joining reports whether the process still has time to join for the first time.
func (s *survey) joining(n *node) bool { return !n.joined && s.age(n.outside) < s.opts.JoinTimeout }

func clusterSilent() decision { return enter(PhaseUnknown, "the cluster does not answer") }
