package scale

import (
	"slices"
	"time"

	"github.com/nifikit/nifikit/drain"
)

const (
	// confirmEmptyTimeout is how long a node that was just drained and deleted gets to
	// confirm that it is empty, before it is stopped as if it were not.
	confirmEmptyTimeout = 15 * time.Second

	// maxReapsPerStep bounds the harm that one wrong listing can do.
	maxReapsPerStep = 3
)

// towardsRemoved decides what to do about a node that is not wanted. The package
// comment has its cases as a table.
func (s *survey) towardsRemoved(n *node, survivors int) decision {
	hasNoInstance := n.State == Stopped // the provider lists none, or one without a process
	switch {
	case s.wouldElectOldFlow(n):
		return blocked(ReasonNoFlow, "stopping this node, and keeping its volume: with no cluster running, its old flow could win the election").by(stop)
	case s.outage != nil && n.stranded() && !n.isMember():
		return s.whileStranded(n, survivors)
	case s.outage != nil:
		return clusterSilent()
	case s.stopping(n) && n.inCluster() && survivors >= s.opts.Drain.MinSurvivors:
		return awaitExit().by(hold)
	case s.stopping(n):
		return awaitExit()
	case !s.listMatchesCluster:
		return blocked(ReasonMismatch, "NiFi lists none of the provider's instances, so nothing is removed: check that their addresses are those that the nodes advertise")
	case n.stranded():
		return s.towardsRescued(n, survivors)
	case hasNoInstance:
		return s.whileMissing(n)
	case s.mayRescue(n) && n.refusedFor != "":
		return flowRefused(n.refusedFor).by(stop)
	case n.State == Failed:
		return enter(PhaseStopping, "the process has exited, and data may remain on its volume").by(stop)
	case s.mayRescue(n) && n.awaitsJoin() && s.joining(n):
		return enter(PhaseJoining, "not wanted, and drained once it has joined")
	case n.rescues > 0 && n.awaitsJoin() && !n.joined:
		return s.notJoined().by(stop)
	case n.isMember() && !n.offloaded() && survivors < s.opts.Drain.MinSurvivors:
		return blocked(drain.ReasonNoSurvivor, "connected nodes that would stay: %d, of at least %d: waiting for a wanted node to join",
			survivors, s.opts.Drain.MinSurvivors)
	default:
		return enter(PhaseDraining, "leaving the cluster").by(leave)
	}
}

func awaitExit() decision { return enter(PhaseStopping, "waiting for the process to end") }

// survivors counts the nodes that can take data. It is stricter than a drain,
// which cannot know that a connected member has just lost its process.
func (s *survey) survivors() int {
	count := s.connectedOutOfScope
	for _, n := range s.nodes {
		if n.wanted && n.running() && !s.stopping(n) && n.connected() && !n.stale {
			count++
		}
	}
	return count
}

// whileMissing decides about an unwanted member without an instance. Once it has
// also been disconnected for GhostGrace it is a ghost, and is reaped: deleted from
// NiFi's list, by a drain with Abandon. Its volume is left alone. The timer is kept
// by observeMember in record.go.
func (s *survey) whileMissing(n *node) decision {
	switch left := s.opts.GhostGrace - s.age(n.missingSince); {
	case left > 0:
		d := enter(PhaseMissing, "NiFi lists this node, but no instance runs it. It is removed after %s disconnected; its volume is kept", s.opts.GhostGrace)
		d.retry = min(left, pollBlocked)
		return d
	case n.connected():
		return blocked(ReasonUnmanaged, "this node is connected, but neither wanted nor listed by the provider: drain it, or exclude it with Options.Scope")
	default:
		return enter(PhaseMissing, "deleting its membership").by(reap)
	}
}

// capReaping leaves all but maxReapsPerStep ghosts to later steps. They take turns, so
// that one which cannot be deleted yet holds up no other.
func capReaping(tasks []*task) {
	ghosts := withAction(tasks, reap)
	slices.SortStableFunc(ghosts, func(a, b *task) int { return a.lastReapAttempt.Compare(b.lastReapAttempt) })
	for _, t := range ghosts[min(maxReapsPerStep, len(ghosts)):] {
		t.decision = enter(PhaseMissing, "no instance runs this node: waiting for its turn to be removed from the cluster")
	}
}

// afterDrain decides what follows from one step of an unwanted node's drain.
func (s *survey) afterDrain(n *node, status drain.Status) decision {
	confirmedEmpty := status.SafeToStop() && status.Action == ""
	switch {
	case confirmedEmpty && s.mayRunForRescue(n) && s.version == nil:
		return enter(PhaseDraining, "waiting to read NiFi's version, on which the fate of its volume depends")
	case confirmedEmpty && s.mayRunForRescue(n) && missesDeletedGroups(*s.version):
		return enter(PhaseStopping, "drained, and its volume is kept: NiFi %s would have hidden its FlowFiles in a process group that was deleted while it was stopped", s.version).by(stop)
	// Only a count taken after the deletion counts. Until then another caller
	// could reconnect the node, and it would fill up again.
	case confirmedEmpty:
		return enter(PhaseStopping, "drained, and confirmed empty").by(stopEmpty)
	case status.Phase == drain.PhaseNotMember:
		return s.whileUnlisted(n, status)
	case status.Done():
		return decision{phase: PhaseDraining, message: "removed from the cluster", progress: status.Progress, retry: pollAtOnce}
	case s.opts.AbandonAfter > 0 && !n.stuck.IsZero() && s.age(n.stuck) >= s.opts.AbandonAfter:
		return enter(PhaseStopping, "its drain was given up, and data may remain on its volume: %s", status.Message).by(stop)
	default:
		return fromDrainStatus(PhaseDraining, status)
	}
}

// whileUnlisted decides about a running instance that is not a member, and not
// known to be empty.
func (s *survey) whileUnlisted(n *node, status drain.Status) decision {
	answered := status.Progress.Left != nil
	switch {
	case s.age(n.deleted) < confirmEmptyTimeout:
		return enter(PhaseDraining, "waiting for the node to confirm that it is empty")
	case s.joining(n) && !answered: // or a wanted list that flaps would restart it for ever
		return enter(PhaseJoining, "no longer wanted, and drained once it has joined")
	default:
		return enter(PhaseStopping, "not a member, and data may remain on its volume").by(stop)
	}
}

// afterReap decides what follows from one step towards deleting a ghost.
func afterReap(status drain.Status) decision {
	switch {
	case status.Action == drain.ActionDelete:
		return enter(PhaseReaped, "it had no instance, and was %s", reapedHow(status))
	case status.Done(): // someone else was faster
		return decision{phase: PhaseMissing, message: status.Message, retry: pollAtOnce}
	default:
		return fromDrainStatus(PhaseMissing, status)
	}
}

func reapedHow(status drain.Status) string {
	if status.SafeToStop() {
		return "removed from the cluster after an offload"
	}
	return "removed from the cluster: data may remain on its volume"
}

// fromDrainStatus reports a drain's status under a phase of ours, unless it is blocked.
func fromDrainStatus(phase Phase, status drain.Status) decision {
	d := decision{phase: phase, message: status.Message, progress: status.Progress, retry: status.RetryAfter}
	if status.Phase == drain.PhaseBlocked {
		d.phase, d.reason = PhaseBlocked, status.Reason
	}
	return d
}
