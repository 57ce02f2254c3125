package drain

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nifikit/nifikit/nifi"
)

// carryOut makes a decision's write, and returns what came of it.
func (d *Drainer) carryOut(ctx context.Context, s situation, next decision) (decision, error) {
	if next.action == "" {
		return next, nil
	}
	state, err := d.write(ctx, next.action, s.member)
	switch {
	case err == nil:
		d.memory.update(s.request.Target, func(r *record, now time.Time) { r.wrote(next.action, state, now) })
		return next, nil
	case errors.Is(err, nifi.ErrLastNode):
		return blocked(ReasonNoSurvivor, "no other node is connected: connect another node to take the data"), nil
	case errors.Is(err, nifi.ErrNodeState), errors.Is(err, nifi.ErrNotFound):
		if next.action == ActionDelete {
			next.phase = PhaseOffloading // the verdict is as stale as the list
		}
		return waitIn(next.phase, "the node's state changed meanwhile"), nil
	default:
		d.memory.update(s.request.Target, func(r *record, _ time.Time) { r.failures++ })
		return failed(err), err
	}
}

// write returns the state that it leaves the node in.
func (d *Drainer) write(ctx context.Context, action Action, node nifi.Node) (nifi.NodeState, error) {
	var err error
	switch action {
	case ActionDisconnect:
		node, err = d.client.DisconnectNode(ctx, node.ID)
	case ActionOffload:
		node, err = d.client.OffloadNode(ctx, node.ID)
	case ActionConnect:
		node, err = d.client.ConnectNode(ctx, node.ID)
	case ActionDelete:
		return "", d.remove(ctx, node)
	}
	return node.State, err
}

// remove deletes a membership. One that is gone already counts as deleted.
func (d *Drainer) remove(ctx context.Context, node nifi.Node) error {
	var err error
	if node.State == nifi.Offloading { // NiFi deletes no node in that state
		_, err = d.client.DisconnectNode(ctx, node.ID)
	}
	if err == nil {
		err = d.client.DeleteNode(ctx, node.ID)
	}
	if errors.Is(err, nifi.ErrNotFound) {
		return nil
	}
	return err
}

func failed(err error) decision { return blocked(ReasonRequestFailed, "%v", err) }

// describe turns a decision into a status.
func (d *Drainer) describe(request Request, next decision) Status {
	status := Status{Target: request.Target, Phase: next.phase, Reason: next.reason, Message: next.message, Action: next.action}
	status.Progress.TimeLeft = next.timeLeft
	d.memory.update(request.Target, func(r *record, now time.Time) { status = r.describe(status, request.Deadline, now) })
	return status
}

// report is describe, with an event if the status has changed.
func (d *Drainer) report(request Request, next decision) Status {
	status := d.describe(request, next)
	var changed bool
	d.memory.update(request.Target, func(r *record, _ time.Time) { changed = r.recordIfChanged(status, next.waitsFor, request.Deadline) })
	if changed && d.opts.OnEvent != nil {
		d.opts.OnEvent(Event{Time: time.Now(), Status: status})
	}
	return status
}

// look observes a single target.
func (d *Drainer) look(ctx context.Context, target Target) (situation, error) {
	nodes, err := d.client.Nodes(ctx)
	if err != nil {
		return situation{}, err
	}
	cluster := newClusterView(nodes, nil)
	s := situation{d.observe(cluster, target), Request{Target: target}, cluster, d.opts}
	if s.listed() {
		if err := d.ask(ctx, target, nodes, &s.observation); err != nil {
			return situation{}, fmt.Errorf("ask the node: %w", err)
		}
	}
	d.memory.recall(target, &s.observation)
	return s, nil
}
