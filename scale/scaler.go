package scale

import (
	"cmp"
	"context"
	"time"

	"github.com/nifikit/nifikit/drain"
	"github.com/nifikit/nifikit/nifi"
)

const (
	defaultJoinTimeout = 15 * time.Minute
	defaultGhostGrace  = 5 * time.Minute
)

// Options configure a [Scaler]. The zero value is safe, and a negative number
// counts as zero.
type Options struct {
	// Admit gives an identity the rights of a node. It is called before an
	// instance that is not a member is started, and must be safe to repeat.
	// Package authorizer supplies one. If it is nil, nobody is admitted.
	Admit func(ctx context.Context, identity string) error

	// Scope reports whether the member at a host:port belongs to this scaler.
	// It is asked only about members that are neither wanted nor listed by the
	// provider, and those outside it are ignored. Nil means every member.
	Scope func(address string) bool

	// Bootstrap allows a new cluster to be created. As long as no cluster has
	// answered and no instance [Instance.HasFlow], all wanted instances are
	// started. Nobody can admit them, so their files must.
	Bootstrap bool

	// JoinTimeout is how long a node may take to connect before it is reported
	// as blocked. The default is 15 minutes.
	JoinTimeout time.Duration

	// GhostGrace is how long a member must be both disconnected and without an
	// instance before its membership is deleted. The default is 5 minutes.
	GhostGrace time.Duration

	// ReconnectAfter, unless zero, is how long a wanted node may stay
	// disconnected before it is brought back. One that someone else may be
	// draining is left alone for at least 15 minutes.
	ReconnectAfter time.Duration

	// AbandonAfter, unless zero, is how long an unwanted node may block its own
	// drain, as by not answering, before it is stopped with its data.
	AbandonAfter time.Duration

	// Rescue starts each stranded instance again, drains it, and stops it as empty.
	// Its flow runs meanwhile. Before NiFi 2.6 its volume is kept, as is that of any
	// node which this Scaler has not seen wanted. See [Instance.MayHoldData].
	Rescue bool

	// Drain configures the drains themselves. Its MinSurvivors counts only
	// wanted nodes and those outside the scope. Its OnProgress is not called.
	Drain drain.Options

	// OnEvent is told of transitions. It runs within the step, so it must not
	// call the Scaler.
	OnEvent func(Event)

	// OnProgress receives the status after each step of [Scaler.Run] and
	// [Scaler.Restart], on their goroutine.
	OnProgress func(Status)
}

func (o Options) withDefaults() Options {
	o.JoinTimeout = cmp.Or(max(o.JoinTimeout, 0), defaultJoinTimeout)
	o.GhostGrace = cmp.Or(max(o.GhostGrace, 0), defaultGhostGrace)
	o.Drain.MinSurvivors = max(o.Drain.MinSurvivors, 1)
	return o
}

// A Scaler keeps the members of one cluster equal to a wanted list. It is safe
// for concurrent use: steps take turns. Keep one for as long as the program
// runs, because it remembers timers, past events and which drains are its own.
type Scaler struct {
	client   *nifi.Client
	provider Provider
	opts     Options
	drainer  *drain.Drainer
	// dryRun is set only in the copy of a Scaler that makes a plan.
	dryRun *dryRun

	// turn is a lock on the fields below, for which a context can stop waiting.
	turn        chan struct{}
	records     map[key]*record
	clusterSeen bool
	outageSince time.Time // zero unless the last step met an outage
}

// New returns a Scaler for the cluster that client talks to, whose nodes
// provider runs. It sends no request.
func New(client *nifi.Client, provider Provider, opts Options) *Scaler {
	opts = opts.withDefaults()
	return &Scaler{
		client:   client,
		provider: provider,
		opts:     opts,
		drainer:  drain.New(client, opts.Drain),
		turn:     make(chan struct{}, 1),
		records:  make(map[key]*record),
	}
}
