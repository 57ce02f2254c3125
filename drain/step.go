package drain

import (
	"context"
	"errors"
	"fmt"
	"math"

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
// [nifi.WithRetryTimeout]. A count gives up after five seconds, and a read of
// the flow, before an offload and before a verdict, after fifteen.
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
	dryRun      bool
	lockVersion uint64
	bytes       int64  // what is about to move, as far as is known
	disks       *disks // read when first needed
}

// A task is one request's part in a round.
type task struct {
	situation
	left   nifi.Queue // the last count
	status Status
	err    error
}

func (r *round) step(ctx context.Context, requests []Request) ([]Status, error) {
	if len(requests) == 0 {
		return nil, nil
	}
	r.lockVersion = r.disconnects.version()
	nodes, err := r.client.Nodes(ctx)
	if err != nil {
		return r.stepWithoutList(ctx, requests, err)
	}

	cluster := newClusterView(nodes, r.leaving(requests, nodes))
	r.addLiveSurvivors(ctx, &cluster)
	tasks := make([]task, len(requests))
	var connected, others []*task
	for i, request := range requests {
		tasks[i].situation = situation{r.observe(cluster, request.Target), request, cluster, r.opts}
		if tasks[i].member.State.InCluster() {
			tasks[i].left = r.memory.recall(request.Target, &tasks[i].observation)
			connected = append(connected, &tasks[i])
		} else {
			others = append(others, &tasks[i])
		}
	}
	// A disconnect needs only the list, so it does not wait for a silent node.
	r.advance(ctx, connected)
	r.askAll(ctx, others)
	r.advance(ctx, others)

	statuses := make([]Status, len(requests))
	var errs []error
	for i, t := range tasks {
		statuses[i] = t.status
		if t.err != nil {
			errs = append(errs, fmt.Errorf("drain %q: %w", t.request.Target, t.err))
		}
	}
	return statuses, errors.Join(errs...)
}

// leaving returns the ids of the targets, each with its failed disconnects. One
// whose address is shared is not disconnected, so it is passed over at once.
func (r *round) leaving(requests []Request, nodes nifi.Nodes) map[string]int {
	failures := r.memory.failedDisconnects(requests)
	for _, node := range nodes {
		if _, leaves := failures[node.ID]; leaves && len(r.client.SharingAddress(node, nodes)) > 0 {
			failures[node.ID] = math.MaxInt32
		}
	}
	return failures
}

func (r *round) askAll(ctx context.Context, tasks []*task) {
	var asking errgroup.Group
	asking.SetLimit(maxAsking)
	for _, t := range tasks {
		asking.Go(func() error {
			if t.err = r.ask(ctx, t.request.Target, t.cluster.nodes, &t.observation); t.err == nil {
				t.left = r.memory.recall(t.request.Target, &t.observation)
				t.err = r.examineFlow(ctx, t.request.Target, &t.observation)
			}
			return nil
		})
	}
	_ = asking.Wait() // each task keeps its own error
}

// advance decides and acts for each task in turn.
func (r *round) advance(ctx context.Context, tasks []*task) {
	for _, t := range tasks {
		willMove := t.listed() && !t.request.Hold && !t.history.died && t.reply != ambiguous
		if t.err == nil && willMove {
			r.bytes += t.left.Bytes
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

// decide adds to nextStep the checks before an offload, since they cost requests.
func (r *round) decide(ctx context.Context, s situation) decision {
	next := nextStep(s)
	beforeOffload := next.phase == PhaseDisconnecting || next.phase == PhaseWorkingOff
	foreseen := r.dryRun && beforeOffload && !s.request.Hold
	if next.action != ActionOffload && !foreseen {
		return next
	}
	if s.empty() {
		return next
	}
	if block, full := r.lacksSpace(ctx, s.cluster); full {
		return block
	}
	r.warnOfMerges(ctx, s)
	return next
}

// act carries out a decision, keeping disconnects one at a time.
func (r *round) act(ctx context.Context, s situation, next decision) (decision, error) {
	if next.action == ActionStopSources {
		return r.stopSources(ctx, s, next)
	}
	if next.action == ActionDisconnect && s.member.State.InCluster() {
		if !r.disconnects.tryLock(r.lockVersion) {
			return waitForTurn(), nil
		}
		defer r.disconnects.unlock()
	}
	return r.carryOut(ctx, s, next)
}
