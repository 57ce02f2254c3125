package draincli

import (
	"testing"
	"time"

	"github.com/nifikit/nifikit/drain"
	"github.com/nifikit/nifikit/nifi"
)

func TestPatience(t *testing.T) {
	dead := drain.Status{Phase: drain.PhaseBlocked, Reason: drain.ReasonUnreachable, Member: nifi.Disconnected}
	for name, tt := range map[string]struct {
		other     drain.Status
		exhausted bool
	}{
		"drained":      {drain.Status{Phase: drain.PhaseDrained}, true},
		"no survivor":  {drain.Status{Phase: drain.PhaseBlocked, Reason: drain.ReasonNoSurvivor}, true},
		"offloading":   {drain.Status{Phase: drain.PhaseOffloading}, false},
		"stalled":      {drain.Status{Phase: drain.PhaseBlocked, Reason: drain.ReasonStalled}, false},
		"out of sight": {drain.Status{Phase: drain.PhaseBlocked, Reason: drain.ReasonUnreachable, Member: nifi.Offloading}, false},
	} {
		var p patience
		statuses, start := []drain.Status{dead, tt.other}, time.Unix(1000, 0)
		if p.exhausted(statuses, start) || p.exhausted(statuses, start.Add(grace)) != tt.exhausted {
			t.Errorf("%s: want exhausted to be %t after the grace period, and not before", name, tt.exhausted)
		}
	}
}
