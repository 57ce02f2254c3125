package scale

import (
	"context"
	"sync"

	"github.com/nifikit/nifikit/drain"
)

// rejoinAll deals with the wanted nodes that run but may not be connected.
// They are asked at once, so that the silent ones cost one timeout together.
func (r *round) rejoinAll(ctx context.Context) {
	tasks := withAction(r.tasks, confirm, rejoin)
	errs := make([]error, len(tasks))
	var asking sync.WaitGroup
	for i, t := range tasks {
		if t.action == confirm {
			asking.Go(func() { r.confirm(ctx, t) })
		} else {
			asking.Go(func() { errs[i] = r.rejoin(ctx, t) })
		}
	}
	asking.Wait()
	r.errs = append(r.errs, errs...)
}

// confirm accepts CONNECTED once the new process itself says so.
func (r *round) confirm(ctx context.Context, t *task) {
	if backlog, err := r.ask(ctx, t.node); err == nil && backlog.Known && !backlog.Detached {
		t.markConnected(r.survey.now)
		t.decision = whileConnected(t.node)
	}
}

// rejoin reconnects a node, or restarts it where nothing else can help. That
// happens once, and only to a node that says that it is disconnected: one that is
// silent or starting is left to its platform.
func (r *round) rejoin(ctx context.Context, t *task) error {
	if t.isMember() {
		status, err := r.cancelDrain(ctx, t)
		if status.Phase != drain.PhaseRestartNeeded {
			t.decision = fromDrainStatus(PhaseJoining, status)
			return err
		}
	}
	if r.survey.outage == nil {
		t.decision = r.survey.blockedOutsideCluster(t.node)
	}
	if !t.restartedToRejoin && r.reportsDetached(ctx, t.node) {
		t.decision = enter(PhaseRestarting, "only a restart can bring it back into the cluster").by(stop)
	}
	return nil
}
