package drain

import (
	"context"
	"fmt"

	"github.com/nifikit/nifikit/nifi"
)

// Forget deletes the membership of a node that was drained with
// [Request.KeepMembership]. A node that is gone or replaced counts as forgotten.
//
// NiFi lists a drained node that was then stopped like one that died with its
// data, so for a node that does not answer Forget relies on the verdict that
// the caller stored. It returns [ErrNotDrained] wherever it can see that the
// verdict no longer holds, as after a restart: drain the node again.
func (d *Drainer) Forget(ctx context.Context, target Target) error {
	if err := d.forget(ctx, target); err != nil {
		return fmt.Errorf("forget %q: %w", target, err)
	}
	return nil
}

func (d *Drainer) forget(ctx context.Context, target Target) error {
	s, err := d.look(ctx, target)
	if err != nil || !s.listed() {
		return err
	}
	if objection := s.objectionToForgetting(); objection != "" {
		return fmt.Errorf("%w: %s", ErrNotDrained, objection)
	}
	next, err := d.carryOut(ctx, s, decision{phase: PhaseDrained, action: ActionDelete})
	if err == nil && next.phase != PhaseDrained {
		return fmt.Errorf("%w: %s", ErrNotDrained, next.message)
	}
	return err
}

func (o observation) objectionToForgetting() string {
	switch state := o.member.State; {
	case state != nifi.Offloaded && state != nifi.Disconnected:
		return fmt.Sprintf("it is %s", state)
	case o.orderPending():
		return "an offload order is pending, which would list it again"
	case o.givesNoCount(), o.reply == ambiguous:
		return ""
	case o.reply != counted:
		return "it is starting, or has not learned that it is disconnected"
	case !o.empty():
		return fmt.Sprintf("it holds %d FlowFiles", o.backlog.FlowFiles)
	case !o.emptyAndStopped():
		return "its flow still runs"
	default:
		return ""
	}
}
