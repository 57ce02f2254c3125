package scale

import (
	"context"

	"github.com/nifikit/nifikit/drain"
)

// Every change that a step makes passes through this file, so that a plan makes none.

// change makes a call, or in a dry run notes it.
func (s *Scaler) change(name string, action Action, call func() error) error {
	if s.dryRun != nil {
		s.dryRun.note(name, action)
		return nil
	}
	return call()
}

func (s *Scaler) admitIdentity(ctx context.Context, t *task) error {
	return s.change(t.Name, ActionAdmit, func() error { return s.opts.Admit(ctx, t.Identity) })
}

func (s *Scaler) startInstance(ctx context.Context, t *task) error {
	return s.change(t.Name, ActionStart, func() error { return s.provider.Start(ctx, StartRequest{Instance: t.Instance}) })
}

func (s *Scaler) stopInstance(ctx context.Context, request StopRequest) error {
	action := ActionStop
	if request.Empty {
		action = ActionStopEmpty
	}
	return s.change(request.Name, action, func() error { return s.provider.Stop(ctx, request) })
}

func (s *Scaler) disconnect(ctx context.Context, t *task) error {
	return s.change(t.Name, drain.ActionDisconnect, func() error {
		_, err := s.client.DisconnectNode(ctx, t.member.ID)
		return err
	})
}

// stepDrains takes one request for each task.
func (s *Scaler) stepDrains(ctx context.Context, tasks []*task, requests []drain.Request) ([]drain.Status, error) {
	if s.dryRun == nil {
		return s.drainer.StepAll(ctx, requests...)
	}
	statuses, err := s.drainer.Plan(ctx, requests...)
	for i, status := range statuses {
		s.dryRun.note(tasks[i].Name, status.Action)
	}
	return statuses, err
}

func (s *Scaler) cancelDrain(ctx context.Context, t *task) (drain.Status, error) {
	if s.dryRun == nil {
		return s.drainer.Cancel(ctx, t.target())
	}
	status, err := s.drainer.PlanCancel(ctx, t.target())
	s.dryRun.note(t.Name, status.Action)
	return status, err
}
