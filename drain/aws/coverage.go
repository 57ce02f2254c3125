package aws

import "slices"

// A Setup describes what is watched, and what AWS is set to send.
type Setup struct {
	// Metadata says that every instance watches its own metadata, except for
	// the signals in Ignore.
	Metadata bool     `json:"metadata"`
	Ignore   []Signal `json:"ignore,omitempty"`
	// Queue says that a queue is watched, which gets the hook's messages.
	Queue bool `json:"queue"`
	// EventBridge says that rules also send it the events of EC2 and Health.
	EventBridge bool `json:"eventBridge"`
	// Hook says that every group has a termination lifecycle hook.
	Hook bool `json:"hook"`
}

// Cause is a reason for which instances stop. The set may grow.
type Cause string

// The causes.
const (
	CauseSpotInterruption Cause = "spot interruption"
	CauseSpotRebalance    Cause = "spot rebalance recommendation"
	// CauseScaleIn includes instance refresh and the replacement of an unhealthy instance.
	CauseScaleIn       Cause = "scale-in"
	CauseZoneRebalance Cause = "zone rebalance"
	CauseMaintenance   Cause = "maintenance"
	CauseManual        Cause = "manual stop or termination"
)

// A Gap is a cause that can take a machine before it is drained.
type Gap struct {
	Cause Cause `json:"cause"`
	// Seen says that a notice does come, though too late for a drain.
	Seen bool `json:"seen"`
	// Fix says how to close the gap.
	Fix string `json:"fix"`
}

// String returns the gap as a sentence.
func (g Gap) String() string {
	if g.Seen {
		return string(g.Cause) + " is seen too late: " + g.Fix
	}
	return string(g.Cause) + " is not seen: " + g.Fix
}

// Gaps lists the causes of which the set-up does not learn in time to drain.
// It is never empty, since nothing announces a manual stop.
func (s Setup) Gaps() []Gap {
	events, hooked := s.Queue && s.EventBridge, s.Queue && s.Hook
	var gaps []Gap
	for _, announced := range []struct {
		signal Signal
		cause  Cause
		late   bool // a group's hook follows a spot interruption, but cannot delay it
	}{
		{SignalSpot, CauseSpotInterruption, hooked},
		{SignalRebalance, CauseSpotRebalance, false},
		{SignalMaintenance, CauseMaintenance, false},
	} {
		if !events && !s.watches(announced.signal) {
			gaps = append(gaps, Gap{announced.cause, announced.late,
				"watch the metadata signal " + string(announced.signal) + ", or send EventBridge's events to a queue"})
		}
	}
	targetState := s.watches(SignalTargetState)
	if watched := targetState || s.Queue; !s.Hook || !watched {
		fix := "watch the metadata signal " + string(SignalTargetState) + ", or send the hook's messages to a queue"
		switch {
		case !watched && !s.Hook:
			fix = "give the group a termination lifecycle hook, and " + fix
		case !s.Hook:
			fix = "give the group a termination lifecycle hook"
		}
		gaps = append(gaps, Gap{CauseScaleIn, targetState || events, fix}, Gap{CauseZoneRebalance, targetState || events, fix})
	}
	return append(gaps, Gap{CauseManual, events, "drain the node first, or terminate the instance through its group"})
}

func (s Setup) watches(signal Signal) bool { return s.Metadata && !slices.Contains(s.Ignore, signal) }
