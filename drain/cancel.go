package drain

import (
	"context"
	"fmt"

	"github.com/nifikit/nifikit/nifi"
)

// Cancel takes at most one step towards reconnecting a node, whose processors
// then run again. Data that has moved stays where it is. Like [Drainer.Step]
// it never waits: call it again after [Status.RetryAfter], until [Status.Done].
//
// It ends in [PhaseCanceled] once the node is connected, or in
// [PhaseRestartNeeded] if the node was deleted, is dead or is refused by the
// cluster. NiFi cannot interrupt an offload, so Cancel lets one finish first.
func (d *Drainer) Cancel(ctx context.Context, target Target) (Status, error) {
	s, err := d.look(ctx, target)
	next := failed(err)
	if err == nil {
		next, err = d.carryOut(ctx, s, nextStepBack(s))
	}
	if err != nil {
		err = fmt.Errorf("cancel the drain of %q: %w", target, err)
	}
	return d.report(Request{Target: target}, next), err
}

// PlanCancel returns what [Drainer.Cancel] would, but writes nothing and emits no
// event. [Status.Action] is the write that would be made.
func (d *Drainer) PlanCancel(ctx context.Context, target Target) (Status, error) {
	s, err := d.look(ctx, target)
	if err != nil {
		return d.describe(Request{Target: target}, failed(err)), fmt.Errorf("plan to cancel the drain of %q: %w", target, err)
	}
	return d.describe(Request{Target: target}, nextStepBack(s)), nil
}

// nextStepBack decides how to bring one node back.
func nextStepBack(s situation) decision {
	offloading := s.member.State == nifi.Offloading
	stalledInOffload := offloading && s.stalled()
	takenForDead := s.history.died || stalledInOffload
	switch {
	case !s.listed() && s.replacedBy != "":
		return s.unlisted()
	case !s.listed():
		return waitIn(PhaseRestartNeeded, "NiFi lists no such node: if it was a member, only a restart brings it back")
	case s.member.State == nifi.Connected:
		return waitIn(PhaseCanceled, "connected to the cluster")
	case s.member.State == nifi.Connecting:
		return s.await(PhaseReconnecting, "the node is joining the cluster")
	case s.orderPending(): // it would reach a connected node
		return s.await(PhaseReconnecting, "an offload order is on its way")
	case s.reply == silent && takenForDead:
		return waitIn(PhaseRestartNeeded, "the node does not answer: start it, and it rejoins")
	case s.reply == notReady:
		return s.await(PhaseReconnecting, "the node is starting, or has not learned that it is disconnected")
	case s.member.State == nifi.Disconnected && s.reconnects && !s.history.joined:
		return waitIn(PhaseRestartNeeded, "the node failed to reconnect, as when it missed a change of users or policies: restart it")
	case offloading && s.reply == ambiguous:
		return s.sharedAddress()
	case offloading && !s.empty() && !s.orderLost():
		return s.await(PhaseReconnecting, "an offload cannot be interrupted, and has not finished")
	case offloading && s.quiet < reportTimeout: // a late report would overwrite CONNECTING
		return waitIn(PhaseReconnecting, "the offload is about to finish")
	default:
		return decision{phase: PhaseReconnecting, action: ActionConnect, message: "rejoining the cluster"}
	}
}
