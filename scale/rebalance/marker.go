package rebalance

import (
	"strings"

	"github.com/nifikit/nifikit/nifi"
)

// A marker is markerPrefix and the original strategy, followed by a colon and the
// original attribute if there was one. Flows store it, so later releases must read it.
const markerPrefix = "nifikit.rebalance:"

// switched returns round robin, with a marker that holds original.
func switched(original nifi.LoadBalancing) nifi.LoadBalancing {
	marker := markerPrefix + string(original.Strategy)
	if original.Attribute != nil {
		marker += ":" + *original.Attribute
	}
	return nifi.LoadBalancing{Strategy: nifi.RoundRobin, Attribute: &marker}
}

// restored returns the settings without a marker, which are stored if it has none.
func restored(stored nifi.LoadBalancing) nifi.LoadBalancing {
	if stored.Attribute == nil {
		return stored
	}
	marker, prefixed := strings.CutPrefix(*stored.Attribute, markerPrefix)
	strategy, attribute, hadAttribute := strings.Cut(marker, ":")
	original := nifi.LoadBalancing{Strategy: nifi.LoadBalanceStrategy(strategy)}
	if !prefixed || !maySwitch(original) {
		return stored
	}
	if hadAttribute {
		original.Attribute = &attribute
	}
	// Someone else's choice of strategy stands, unless it partitions by the marker.
	if stored.Strategy != nifi.RoundRobin && stored.Strategy != nifi.PartitionByAttribute {
		original.Strategy = stored.Strategy
	}
	return original
}

func isMarked(stored nifi.LoadBalancing) bool { return !restored(stored).Equal(stored) }

// maySwitch is false for the strategies that place each FlowFile on purpose.
func maySwitch(b nifi.LoadBalancing) bool {
	return b.Strategy == nifi.DoNotLoadBalance || b.Strategy == nifi.RoundRobin
}
