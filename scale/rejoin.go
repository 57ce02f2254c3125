package scale

import (
	"context"
	"sync"
	"time"

	"github.com/nifikit/nifikit/drain"
	"github.com/nifikit/nifikit/nifi"
)

// askTimeout bounds a question to one node, which may be dead or starting.
const askTimeout = 5 * time.Second

// bringBack deals with the wanted nodes that run but may not be connected.
// They are asked at once, so that the silent ones cost one timeout together.
func (r *round) bringBack(ctx context.Context) {
	tasks := due(r.tasks, confirm, rejoin)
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
	if backlog, err := r.ask(ctx, t.target()); err == nil && backlog.Known && !backlog.Detached {
		t.arrive(r.survey.now)
		t.decision = arrived(t.node)
	}
}

// rejoin reconnects a node, or restarts it where nothing else can help. That
// happens once, and only to a node that says that it is out: one that is
// silent or starting is left to its platform.
func (r *round) rejoin(ctx context.Context, t *task) error {
	if t.isMember() {
		status, err := r.drainer.Cancel(ctx, t.target())
		if status.Phase != drain.PhaseRestartNeeded {
			t.decision = relay(PhaseJoining, status)
			return err
		}
	}
	t.decision = r.survey.outcast(t.node)
	if !t.rescued && r.saysItIsOut(ctx, t) {
		t.decision = enter(PhaseRestarting, "only a restart can bring it back into the cluster").by(stop)
	}
	return nil
}

func (r *round) saysItIsOut(ctx context.Context, t *task) bool {
	backlog, err := r.ask(ctx, t.target())
	return err == nil && backlog.Detached
}

// ask returns what a node says about itself.
func (r *round) ask(ctx context.Context, target drain.Target) (nifi.Backlog, error) {
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	return r.client.Backlog(ctx, nifi.Node{ID: target.ID, Address: target.Address})
}
