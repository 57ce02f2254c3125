package advisor

import (
	"cmp"
	"fmt"
	"time"

	"github.com/nifikit/nifikit/nifi"
)

// The defaults of [Options].
const (
	DefaultTargetUse   = 0.7
	DefaultWindow      = time.Minute
	DefaultSettle      = nifi.ActivityPeriod
	DefaultCatchUp     = 15 * time.Minute
	DefaultShrinkAfter = 15 * time.Minute
)

// Options bound and pace the advice. Min and Max are required. For the others,
// zero means the default.
type Options struct {
	// Min and Max are the fewest and the most nodes to advise. Min is at least 1.
	Min, Max int

	// TargetUse is how busy the busiest processor should be after a change, from
	// 0.1 to 0.9. The rest is the margin between shrinking and growing again.
	TargetUse float64

	// Window is how long a backlog must stand before it counts, and the time over
	// which its growth is measured. It is at least a second.
	Window time.Duration

	// Settle is how long the figures are distrusted after a node has started,
	// joined or left. Below [nifi.ActivityPeriod] they still hold work from before
	// the change, and a growth that gained nothing may pass for one that did.
	Settle time.Duration

	// CatchUp is the time in which a backlog should be worked off.
	CatchUp time.Duration

	// ShrinkAfter is how long one node fewer must have been enough, without a
	// break, before that is advised.
	ShrinkAfter time.Duration

	// Rebalances reports whether the caller deals out the data that is queued in a
	// connection after growth, as with package rebalance. Only then can a new node
	// help with a backlog that has stopped coming in. Nil means never.
	Rebalances func(Connection) bool
}

// Validate reports the first option that makes no sense. The error matches
// [nifi.ErrInvalid].
func (o Options) Validate() error {
	o = o.withDefaults()
	usable := o.TargetUse >= 0.1 && o.TargetUse <= 0.9 // which NaN is not
	switch {
	case o.Min < 1:
		return invalidf("the minimum is %d nodes: give at least 1, since the last node has nowhere to send its data", o.Min)
	case o.Max < o.Min:
		return invalidf("the maximum of %d nodes is below the minimum of %d", o.Max, o.Min)
	case !usable:
		return invalidf("the target use is %v: give a share from 0.1 to 0.9", o.TargetUse)
	case o.Window < time.Second:
		return invalidf("the window is %v: give at least 1s, since NiFi counts by the second", o.Window)
	case o.Settle < 0:
		return invalidf("the time to settle is negative: %v", o.Settle)
	case o.CatchUp < 0:
		return invalidf("the time to catch up is negative: %v", o.CatchUp)
	case o.ShrinkAfter < 0:
		return invalidf("the time before shrinking is negative: %v", o.ShrinkAfter)
	}
	return nil
}

func invalidf(format string, args ...any) error {
	return fmt.Errorf("%w: %s", nifi.ErrInvalid, fmt.Sprintf(format, args...))
}

func (o Options) withDefaults() Options {
	o.TargetUse = cmp.Or(o.TargetUse, DefaultTargetUse)
	o.Window = cmp.Or(o.Window, DefaultWindow)
	o.Settle = cmp.Or(o.Settle, DefaultSettle)
	o.CatchUp = cmp.Or(o.CatchUp, DefaultCatchUp)
	o.ShrinkAfter = cmp.Or(o.ShrinkAfter, DefaultShrinkAfter)
	return o
}
