package drain

import (
	"fmt"
	"time"

	"github.com/nifikit/nifikit/nifi"
)

const (
	// reportTimeout is how long an empty node may stay OFFLOADING. It looks at
	// its queues once a second, and then tells the coordinator.
	reportTimeout = 5 * time.Second

	// NiFi gives up an offload order after ten attempts: in 50 seconds if the
	// port refuses them, and in minutes if it drops them. The longer limit
	// applies when the events will show the end.
	unseenOrderTimeout = 75 * time.Second
	seenOrderTimeout   = 10 * time.Minute

	// After promptOffloads orders, each further one waits twice as long as the
	// one before, from firstPause up to 32 times that.
	promptOffloads = 3
	firstPause     = time.Minute
)

// A decision is the next step for one node: the write, if there is one, and
// the phase that the node is in after it.
type decision struct {
	phase   Phase
	reason  Reason
	action  Action
	message string
	// waitsFor names a wait that deserves an event although the phase stays.
	waitsFor string
	// timeLeft is how long that wait lasts, where it is known.
	timeLeft time.Duration
}

func waitIn(phase Phase, format string, args ...any) decision {
	return decision{phase: phase, message: fmt.Sprintf(format, args...)}
}

func blocked(reason Reason, format string, args ...any) decision {
	return decision{phase: PhaseBlocked, reason: reason, message: fmt.Sprintf(format, args...)}
}

// A situation is everything that a decision depends on.
type situation struct {
	observation
	request Request
	cluster clusterView
	opts    Options
}

// orderPending reports whether NiFi may still be trying to deliver an offload
// order. When that fails it lists the node again, even if it was deleted.
func (o observation) orderPending() bool {
	if o.history.ordersKnown {
		return o.history.pendingOrders > 0 && o.quiet < seenOrderTimeout
	}
	return o.member.State == nifi.Offloading && o.givesNoCount() && o.quiet < unseenOrderTimeout
}

// nextStep decides what to do about one node.
func nextStep(s situation) decision {
	d := s.towardsDrained()
	if s.request.Abandon && d.mayAbandon() && !s.member.State.InCluster() {
		return s.abandon(d)
	}
	return d
}

func (s situation) towardsDrained() decision {
	switch {
	case s.listed() && s.reply == ambiguous:
		return s.sharedAddress()
	case s.provenEmpty():
		return s.drained()
	case s.seemsEmpty():
		return s.awaitSenders()
	case !s.listed():
		return s.unlisted()
	case s.member.State.InCluster():
		return s.whileConnected()
	case s.member.State == nifi.Disconnected:
		return s.whileDisconnected()
	case s.member.State == nifi.Offloading:
		return s.whileOffloading()
	case s.member.State == nifi.Offloaded:
		return s.whileOffloaded()
	default:
		return s.await(PhaseDisconnecting, fmt.Sprintf("NiFi lists the node as %s", s.member.State))
	}
}

func (s situation) drained() decision {
	switch {
	case !s.listed():
		return waitIn(PhaseDrained, "no longer a member, and empty: safe to stop")
	case s.request.KeepMembership:
		return waitIn(PhaseDrained, "empty, and still a member: safe to stop")
	default:
		return decision{phase: PhaseDrained, action: ActionDelete, message: "empty, and removed from the cluster: safe to stop"}
	}
}

func (o observation) unlisted() decision {
	switch {
	case o.replacedBy != "":
		return waitIn(PhaseReplaced, "the address now belongs to node %s, which was left alone", o.replacedBy)
	case o.reply != counted:
		return waitIn(PhaseNotMember, "NiFi lists no such node, and nothing shows that it is empty: check the name")
	case o.empty():
		return waitIn(PhaseNotMember, "NiFi does not list the node, but its flow still runs: restart it to rejoin, then drain it")
	default:
		return waitIn(PhaseNotMember, "NiFi does not list the node, but it holds %d FlowFiles: restart it to rejoin, then drain it", o.backlog.FlowFiles)
	}
}

func (s situation) whileConnected() decision {
	switch {
	case s.tooFewSurvivors():
		return s.noSurvivor()
	case s.cluster.next != s.member.ID:
		return waitForTurn()
	default:
		return decision{phase: PhaseDisconnecting, action: ActionDisconnect, message: "leaving the cluster"}
	}
}

func waitForTurn() decision {
	return waitIn(PhaseDisconnecting, "waiting for another node to be disconnected")
}

func (s situation) whileDisconnected() decision {
	switch {
	case s.reply == notReady:
		return s.await(PhaseDisconnecting, "the node has not learned that it is disconnected")
	case s.givesNoCount() && s.history.died, s.reply == silent && s.request.Abandon:
		return s.unreachable()
	case s.givesNoCount() && s.orderPending():
		return s.await(PhaseOffloading, "the offload order has not reached the node")
	case s.request.Hold && !s.redoing:
		return waitIn(PhaseHeld, "disconnected, and not yet asked to offload")
	case s.tooFewSurvivors():
		return s.noSurvivor()
	case s.cluster.offloadsWait:
		return waitForTurn()
	case s.mustPause():
		return s.offloadFailed()
	case s.mayWorkOff():
		return s.workOff()
	default: // even if it is empty, for it may still be taking data in
		return offload()
	}
}

func offload() decision {
	return decision{phase: PhaseOffloading, action: ActionOffload, message: "handing its data to the other nodes"}
}

func (s situation) whileOffloading() decision {
	doneWaiting := s.request.Abandon || s.stalled()
	switch {
	case s.reply == silent && doneWaiting:
		return s.unreachable()
	case s.reply != counted:
		return s.await(PhaseOffloading, "the node gives no count of its own")
	case s.orderLost():
		return s.offloadAgain("no FlowFiles are moving; the offload request may have been lost when the coordinator changed")
	case !s.empty():
		return s.await(PhaseOffloading, fmt.Sprintf("%d FlowFiles are left", s.backlog.FlowFiles))
	case s.quiet < reportTimeout || s.orderPending():
		return s.await(PhaseOffloading, "the node is empty, and NiFi has yet to confirm it")
	default:
		return s.offloadAgain("the node is empty, but NiFi lost its report")
	}
}

// orderLost reports whether an OFFLOADING node may never have been told so.
func (s situation) orderLost() bool {
	return s.reply == counted && s.stalled() && !s.history.ordersKnown
}

// offloadAgain starts with a disconnect, without which NiFi ignores the order.
func (s situation) offloadAgain(why string) decision {
	if s.mustPause() {
		return s.offloadFailed()
	}
	return decision{phase: PhaseOffloading, action: ActionDisconnect, message: why + ": offloading again"}
}

// await waits in a phase for as long as something moves.
func (s situation) await(phase Phase, message string) decision {
	if s.stalled() {
		return blocked(ReasonStalled, "%s, and nothing has moved for %s: check the cluster's protocol and load-balance ports",
			message, s.quiet.Round(time.Second))
	}
	return decision{phase: phase, message: message}
}

func (s situation) stalled() bool { return s.quiet >= s.opts.StallTimeout }

func (s situation) tooFewSurvivors() bool { return len(s.cluster.survivors) < s.opts.MinSurvivors }

func (s situation) noSurvivor() decision {
	return blocked(ReasonNoSurvivor, "connected nodes that would stay: %d, of at least %d: connect another node to take the data",
		len(s.cluster.survivors), s.opts.MinSurvivors)
}

func (o observation) sharedAddress() decision {
	other := o.sharers[0]
	return blocked(ReasonSharedAddress, "member %s (%s, at %s) is reached at the same URL, so no count is known to be this node's: "+
		"abandon the entry that is stale, by its id, or give each node an address of its own", other.ID, other.State, other.Address)
}

func (o observation) unreachable() decision {
	return blocked(ReasonUnreachable, "the node does not answer, so data may remain on its disks")
}

func (o observation) mustPause() bool {
	return !o.redoing && o.offloads >= promptOffloads && o.quiet < firstPause<<min(o.offloads-promptOffloads, 5)
}

func (o observation) offloadFailed() decision {
	return blocked(ReasonOffloadFailed, "%d offloads did not finish: check the node's log and its cluster protocol port", o.offloads)
}

// mayAbandon reports whether deleting the membership would end a block. That
// holds where the node is at fault, and for a stale entry at another's address.
func (d decision) mayAbandon() bool {
	return d.reason.liesWithNode() || d.reason == ReasonSharedAddress
}

func (s situation) abandon(block decision) decision {
	if s.orderPending() {
		return waitIn(PhaseOffloading, "waiting for NiFi to give up its offload order, which would list the node again")
	}
	message := "removed from the cluster, although data may remain on its disks"
	if s.reply == counted {
		message = fmt.Sprintf("removed from the cluster with %d FlowFiles on its disks", s.backlog.FlowFiles)
	}
	return decision{phase: PhaseAbandoned, reason: block.reason, action: ActionDelete, message: message}
}
