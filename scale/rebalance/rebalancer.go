package rebalance

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/nifikit/nifikit/nifi"
)

const (
	defaultTolerance    = 0.1
	defaultTimeout      = 10 * time.Minute
	defaultStallTimeout = 30 * time.Second
)

// Options configure a [Rebalancer]. The zero value is safe.
type Options struct {
	// Tolerance is how far a node's count may lie from the mean in a queue that is
	// even, as a fraction of the mean, below 1. The default is 0.1.
	Tolerance float64

	// Timeout is how long after the first step the pass restores what is still
	// moving. The default is 10 minutes.
	Timeout time.Duration

	// StallTimeout is how long a queue may get no more even before it is restored.
	// It should exceed the time that the largest FlowFile takes to move. The
	// default is 30 seconds.
	StallTimeout time.Duration

	// OnEvent is told when a connection enters a phase. It runs within the step.
	OnEvent func(ConnectionStatus)
}

// A Rebalancer makes one pass over a selection, and switches each connection at
// most once. Make a new one for the next pass. It is not safe for concurrent use.
type Rebalancer struct {
	client    *nifi.Client
	selection Selection
	opts      Options

	began  time.Time // when the flow was surveyed; zero until then
	moves  []*move   // ordered by id
	hidden int
}

// New returns a Rebalancer for the cluster that client talks to. It sends no
// request. The error matches [nifi.ErrInvalid].
func New(client *nifi.Client, selection Selection, opts Options) (*Rebalancer, error) {
	err := selection.check()
	if inRange := opts.Tolerance >= 0 && opts.Tolerance < 1; !inRange {
		err = fmt.Errorf("the tolerance is %v: give a fraction below 1, such as 0.1", opts.Tolerance)
	}
	if opts.Timeout < 0 || opts.StallTimeout < 0 {
		err = fmt.Errorf("the timeouts are %s and %s: neither may be negative", opts.Timeout, opts.StallTimeout)
	}
	if err != nil {
		return nil, fmt.Errorf("rebalance: %w: %w", nifi.ErrInvalid, err)
	}
	return &Rebalancer{client: client, selection: selection.clone(), opts: opts.withDefaults()}, nil
}

func (o Options) withDefaults() Options {
	o.Tolerance = cmp.Or(o.Tolerance, defaultTolerance)
	o.Timeout, o.StallTimeout = cmp.Or(o.Timeout, defaultTimeout), cmp.Or(o.StallTimeout, defaultStallTimeout)
	return o
}

// Plan says what a new pass would do, and changes nothing. The connections that it
// would switch or restore are in [PhasePending].
func (r *Rebalancer) Plan(ctx context.Context) (Status, error) {
	pass := &Rebalancer{client: r.client, selection: r.selection, opts: r.opts}
	flow, err := pass.survey(ctx)
	if err == nil {
		err = flow.misfit
	}
	if err != nil {
		return Status{RetryAfter: pollFailed}, fmt.Errorf("rebalance: %w", err)
	}
	for _, m := range flow.moves {
		m.foresee(r.opts)
	}
	pass.began, pass.moves, pass.hidden = time.Now(), flow.moves, flow.hidden
	return pass.status(), nil
}

// A flowSurvey is one reading of all connections.
type flowSurvey struct {
	moves  []*move
	hidden int
	// misfit says why the selection does not fit the flow. Only leftovers are among the moves then.
	misfit error
}

// survey finds the selected connections, and those that an earlier pass left switched.
func (r *Rebalancer) survey(ctx context.Context) (flow flowSurvey, err error) {
	queues, err := r.client.ConnectionQueues(ctx)
	if err != nil {
		return flow, err
	}
	var groupIDs []string
	for _, queue := range queues {
		groupIDs = append(groupIDs, queue.GroupID)
	}
	slices.Sort(groupIDs)
	connections, err := r.client.Connections(ctx, slices.Compact(groupIDs)...)
	if err != nil {
		return flow, err
	}
	var root nifi.ProcessGroupTree
	if r.selection.hasGroups() {
		if root, err = r.client.ProcessGroups(ctx); err != nil {
			return flow, err
		}
	}

	settings := make(map[string]nifi.Connection, len(connections))
	for _, connection := range connections {
		if settings[connection.ID] = connection; connection.Hidden {
			flow.hidden++
		}
	}
	selected, misfit := r.selection.resolve(root, queues, settings)
	for _, queue := range queues {
		connection, exists := settings[queue.ID]
		leftover := isMarked(connection.LoadBalancing)
		if wanted := leftover || selected[queue.ID]; wanted && exists {
			flow.moves = append(flow.moves, newMove(queue, connection, selected[queue.ID]))
		}
	}
	flow.misfit = misfit
	return flow, nil
}
