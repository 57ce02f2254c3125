package drain

import (
	"fmt"
	"time"

	"github.com/nifikit/nifikit/nifi"
)

// siteToSiteMargin covers NiFi's rounding of a transaction's age to whole
// seconds, and the commit of one that is confirmed at the last moment.
const siteToSiteMargin = 3 * time.Second

// provenEmpty is the only way for a step to reach PhaseDrained. Forget relies on
// that verdict as the caller stored it. A count of zero is not enough: whatever
// could still add to it must have ended too. doc.go lists those things.
func (s situation) provenEmpty() bool { return s.seemsEmpty() && s.sendersTimeLeft() == 0 }

// seemsEmpty is all the evidence but that about site-to-site senders.
func (o observation) seemsEmpty() bool {
	if !o.listed() {
		return o.emptyAndStopped()
	}
	// For a node that cannot be asked, NiFi's word counts only in a flow without
	// connectors, remote input ports and stateless groups.
	nothingOutlivesOffload := o.noConnectors && o.traits == nifi.FlowTraits{}
	holdsNothing := o.emptyAndStopped() || (o.givesNoCount() && nothingOutlivesOffload)
	return o.member.State == nifi.Offloaded && holdsNothing
}

// sendersTimeLeft is how long a site-to-site sender may still confirm data that
// it sent before the node's ports stopped.
func (s situation) sendersTimeLeft() time.Duration {
	if !s.remotePorts {
		return 0
	}
	return max(s.opts.SiteToSiteTimeout+siteToSiteMargin-s.stoppedFor, 0)
}

func (s situation) awaitSenders() decision {
	left := s.sendersTimeLeft()
	wait := waitIn(PhaseOffloading, "the queues are empty, but a site-to-site sender may still confirm a transaction: counting again in %s",
		left.Round(time.Second))
	wait.waitsFor, wait.timeLeft = "senders", left
	return wait
}

// whileOffloaded decides about a node that NiFi is done with, and that does not
// seem empty.
func (s situation) whileOffloaded() decision {
	if s.givesNoCount() {
		return blocked(ReasonUnreachable, "the node cannot be asked, and an offload does not wait for %s, so data may remain: %v", s.whatOutlivesOffload(), s.cause)
	}
	if s.reply != counted {
		return s.await(PhaseOffloading, "the node gives no count of its own")
	}
	b := s.backlog
	movable, threads := b.FlowFiles-b.InConnectors, b.ActiveThreads+b.TerminatedThreads
	offloadHelps := movable > 0 || b.Running > 0
	doneWaitingForThreads := threads == 0 || s.stalled()
	offloadIsDue := offloadHelps && doneWaitingForThreads && !s.mustPause()
	switch {
	case offloadIsDue && s.tooFewSurvivors():
		return s.noSurvivor()
	case offloadIsDue && movable > 0:
		return s.offloadAgain(fmt.Sprintf("%d FlowFiles arrived after the offload", movable))
	case offloadIsDue:
		return s.offloadAgain("components still run after the offload")
	case b.InConnectors > 0 || b.RunningConnectors > 0:
		return blocked(ReasonDataRemains, "an offload neither stops nor empties connectors, and %d run on the node, with %d FlowFiles queued: "+
			"cancel the drain, stop and empty them, and drain again", b.RunningConnectors, b.InConnectors)
	case threads > 0:
		return s.awaitThreads()
	default:
		return blocked(ReasonDataRemains, "after %d offloads the node holds %d FlowFiles and runs %d components: find out what starts or feeds them",
			s.offloads, b.FlowFiles, b.Running)
	}
}

func (s situation) awaitThreads() decision {
	threads := fmt.Sprintf("%d active and %d terminated threads are still at work, and may hold data", s.backlog.ActiveThreads, s.backlog.TerminatedThreads)
	if s.stalled() {
		return blocked(ReasonStalled, "%s, after %s: wait for them, or end them by restarting the node and drain it again", threads, s.quiet.Round(time.Second))
	}
	wait := waitIn(PhaseOffloading, "%s", threads)
	wait.waitsFor = "threads"
	return wait
}

// whatOutlivesOffload names the reason why NiFi's word is not enough.
func (o observation) whatOutlivesOffload() string {
	switch {
	case !o.noConnectors:
		return "connectors"
	case o.traits.RemoteInputPorts:
		return "site-to-site senders"
	default:
		return "stateless groups (as any group may be that the caller may not read)"
	}
}
