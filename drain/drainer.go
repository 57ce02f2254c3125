package drain

import (
	"cmp"
	"time"

	"github.com/nifikit/nifikit/nifi"
)

const (
	defaultStallTimeout      = 30 * time.Second
	defaultSiteToSiteTimeout = 30 * time.Second
)

// Options configure a [Drainer]. The zero value is safe.
type Options struct {
	// MinSurvivors is how many connected nodes must stay to take the data.
	// Values below one mean one.
	MinSurvivors int

	// StallTimeout is how long a node may show no progress before its drain
	// is reported as blocked. It should exceed the time that the largest
	// FlowFile takes to move. The default is 30 seconds.
	StallTimeout time.Duration

	// SiteToSiteTimeout is the nodes' nifi.remote.input.http.transaction.ttl,
	// which NiFi's API does not show. Where the flow has remote input ports, a
	// node must have been stopped for longer than this before it is called
	// empty. The default is NiFi's, 30 seconds.
	SiteToSiteTimeout time.Duration

	// WorkOff, unless zero, is how long a disconnected node may process its own
	// queues before the rest is offloaded. Its sources are stopped first, on that
	// node alone. See the package's documentation.
	WorkOff time.Duration

	// SkipDiskCheck offloads even if a survivor seems to lack the space.
	SkipDiskCheck bool

	// OnEvent is told of transitions: a new phase or reason, a write to NiFi,
	// the start of a wait for threads or senders, a new warning, or the first
	// sign that a deadline will be missed. It runs on the goroutine that took
	// the step, so concurrent steps call it concurrently.
	OnEvent func(Event)

	// OnProgress receives the status of every request after each step of
	// [Drainer.Run] and [Drainer.RunAll], likewise on their goroutine.
	OnProgress func([]Status)
}

// A Request asks for one node to leave, and says how.
type Request struct {
	Target Target

	// Hold names a node that is leaving too, but whose turn has not come. It
	// is disconnected, so that it inherits nothing, and then waits in
	// [PhaseHeld]. An offload that is already under way is followed to its end.
	Hold bool

	// KeepMembership leaves a drained node listed as OFFLOADED until
	// [Drainer.Forget], for callers that must first store the verdict.
	KeepMembership bool

	// Abandon deletes the membership, although data may remain, where the node
	// itself would block the drain. A node that answers is still drained if it
	// can be; one that does not, or whose address is shared, is never offloaded.
	// Abandon overrides neither the survivor check nor the disk check, and does
	// not disconnect a node whose address is shared.
	Abandon bool

	// Deadline is when the machine will be lost. It feeds [Progress.MissesDeadline],
	// and limits [Options.WorkOff] to half of the time that is left. No data is
	// given up because time ran out.
	Deadline time.Time
}

// A Drainer takes nodes out of one cluster. It is safe for concurrent use,
// and meant to be long-lived: it remembers rates, timers and the last event
// of each target, and forgets a target that it has not seen for an hour.
type Drainer struct {
	client      *nifi.Client
	opts        Options
	memory      memory
	disconnects disconnectLock
}

// New returns a Drainer for the cluster that client talks to. It sends no
// request.
func New(client *nifi.Client, opts Options) *Drainer {
	opts.MinSurvivors = max(opts.MinSurvivors, 1)
	opts.StallTimeout = cmp.Or(max(opts.StallTimeout, 0), defaultStallTimeout)
	opts.SiteToSiteTimeout = cmp.Or(max(opts.SiteToSiteTimeout, 0), defaultSiteToSiteTimeout)
	return &Drainer{client: client, opts: opts}
}
