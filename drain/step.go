package drain

import (
	"context"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/nifikit/nifikit/nifi"
)

// maxAsking is how many nodes a step asks at once.
const maxAsking = 32

// Step reads the node's live state and takes at most one step towards
// removing it. It never waits for the node, and is safe to repeat after a
// crash: call it again after [Status.RetryAfter], until [Status.Done].
// It returns an error only when it could not observe or act.
//
// Reading the node list and writing may take as long as the client retries: see
// [nifi.WithRetryTimeout]. Every other read gives up after five seconds.
//
// It does not stop the process: do that once [Status.SafeToStop] reports true.
func (d *Drainer) Step(ctx context.Context, target Target) (Status, error) {
	statuses, err := d.StepAll(ctx, Request{Target: target})
	return statuses[0], err
}

// StepAll is [Drainer.Step] for nodes that leave together. They are
// disconnected one per step, the coordinator last, and none is offloaded until
// all are out, so that data goes only to the nodes that stay.
//
// It returns one status per request, in order, even with an error. One node's
// trouble does not hold up the others: after three failed disconnects they go
// ahead, and it may inherit some data. A step reads the node list once, and
// asks each node that is not connected for its backlog.
func (d *Drainer) StepAll(ctx context.Context, requests ...Request) ([]Status, error) {
	return (&round{Drainer: d}).step(ctx, requests)
}

// Plan returns what [Drainer.StepAll] would, but writes nothing and emits no
// event. [Status.Action] is the write that would be made. A lack of disk
// space, which a step meets only after the disconnect, is reported at once.
func (d *Drainer) Plan(ctx context.Context, requests ...Request) ([]Status, error) {
	return (&round{Drainer: d, dryRun: true}).step(ctx, requests)
}

// A round is one step for several requests.
type round struct {
	*Drainer
	dryRun bool
	ticket uint64
	bytes  int64      // what is about to move, as far as is known
	load   *nifi.Load // read when first needed
}

// A task is one request's part in a round.
type task struct {
	situation
	status Status
	err    error
}

func (r *round) step(ctx context.Context, requests []Request) ([]Status, error) {
	if len(requests) == 0 {
		return nil, nil
	}
	statuses := make([]Status, len(requests))
	r.ticket = r.disconnects.ticket()
	nodes, err := r.client.Nodes(ctx)
	if err != nil {
		for i, request := range requests {
			statuses[i] = r.describe(request, failed(err))
		}
		return statuses, fmt.Errorf("drain: %w", err)
	}

	roster := newRoster(nodes, r.memory.failedDisconnects(requests))
	tasks := make([]task, len(requests))
	var connected, others []*task
	for i, request := range requests {
		tasks[i].situation = situation{roster.observe(request.Target), request, roster, r.opts}
		if inCluster(tasks[i].member.State) {
			connected = append(connected, &tasks[i])
		} else {
			others = append(others, &tasks[i])
		}
	}
	// A disconnect needs only the list, so it does not wait for a silent node.
	r.advance(ctx, connected)
	r.askAll(ctx, others)
	r.advance(ctx, others)

	var errs []error
	for i, t := range tasks {
		statuses[i] = t.status
		if t.err != nil {
			errs = append(errs, fmt.Errorf("drain %q: %w", t.request.Target, t.err))
		}
	}
	return statuses, errors.Join(errs...)
}

func (r *round) askAll(ctx context.Context, tasks []*task) {
	var asking errgroup.Group
	asking.SetLimit(maxAsking)
	for _, t := range tasks {
		asking.Go(func() error {
			if t.err = r.ask(ctx, t.request.Target, t.roster.nodes, &t.observation); t.err == nil {
				t.err = r.lookForConnectors(ctx, &t.observation)
			}
			return nil
		})
	}
	_ = asking.Wait() // each task keeps its own error
}

// advance decides and acts for each task in turn.
func (r *round) advance(ctx context.Context, tasks []*task) {
	for _, t := range tasks {
		if t.err != nil {
			continue
		}
		left := r.memory.recall(t.request.Target, &t.observation)
		if t.listed() && !t.request.Hold && !t.history.died {
			r.bytes += left.Bytes
		}
	}
	for _, t := range tasks {
		if t.err != nil {
			t.status = r.describe(t.request, failed(t.err))
			continue
		}
		next := r.decide(ctx, t.situation)
		if r.dryRun {
			t.status = r.describe(t.request, next)
			continue
		}
		next, t.err = r.act(ctx, t.situation, next)
		t.status = r.report(t.request, next)
	}
}

// decide adds the disk check to nextStep, since it costs requests.
func (r *round) decide(ctx context.Context, s situation) decision {
	next := nextStep(s)
	foreseen := r.dryRun && next.phase == PhaseDisconnecting && !s.request.Hold
	if next.action != ActionOffload && !foreseen || r.opts.SkipDiskCheck || r.bytes == 0 || s.empty() {
		return next
	}
	if r.load == nil {
		r.load = new(r.readLoad(ctx))
	}
	if block, full := checkSpace(r.bytes, s.roster.survivors, *r.load); full {
		return block
	}
	return next
}

// act carries out a decision, keeping disconnects one at a time.
func (r *round) act(ctx context.Context, s situation, next decision) (decision, error) {
	if next.action == ActionDisconnect && inCluster(s.member.State) {
		if !r.disconnects.enter(r.ticket) {
			return waitForTurn(), nil
		}
		defer r.disconnects.leave()
	}
	return r.carryOut(ctx, s, next)
}
