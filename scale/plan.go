package scale

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/nifikit/nifikit/drain"
)

// An Action is a change that a step makes. It is one of those below, or a write to
// NiFi from package drain, such as [drain.ActionOffload]. Later releases may add actions.
type Action = drain.Action

// The actions of this package's own.
const (
	// ActionAdmit is a call to [Options.Admit].
	ActionAdmit Action = "admit"
	// ActionStart is a call to [Provider.Start].
	ActionStart Action = "start"
	// ActionStop is a call to [Provider.Stop] that keeps the volume.
	ActionStop Action = "stop"
	// ActionStopEmpty is a call to [Provider.Stop] with [StopRequest.Empty].
	ActionStopEmpty Action = "stopEmpty"
)

// A Change is one action on one node.
type Change struct {
	// Name is that of the [NodeStatus].
	Name   string `json:"name"`
	Action Action `json:"action"`
}

// A Plan is what one step would do.
type Plan struct {
	// Status is what the step would return, if all of its changes succeeded.
	Status Status `json:"status"`
	// Changes are ordered by name, and for one node as they would be made.
	Changes []Change `json:"changes"`
}

// Plan returns what [Scaler.Step] would do now. It reads as a step does, but writes
// nothing, calls only [Provider.List], emits no event and starts none of the scaler's
// timers. Like [drain.Drainer.Plan] it reports a lack of disk space at once, which a
// step meets only after the disconnect.
//
// It covers one step: where a node is headed shows in its [NodeStatus].
func (s *Scaler) Plan(ctx context.Context, wanted []Instance) (Plan, error) {
	if err := s.takeTurn(ctx); err != nil {
		return Plan{Status: Status{RetryAfter: pollBlocked}}, err
	}
	defer s.endTurn()
	rehearsal := *s
	rehearsal.dryRun, rehearsal.turn, rehearsal.opts.OnEvent = &dryRun{changes: []Change{}}, make(chan struct{}, 1), nil
	rehearsal.records = make(map[key]*record, len(s.records))
	for key, r := range s.records {
		rehearsal.records[key] = new(*r)
	}
	status, err := rehearsal.step(ctx, wanted, time.Time{})
	changes := rehearsal.dryRun.changes
	slices.SortStableFunc(changes, func(a, b Change) int { return strings.Compare(a.Name, b.Name) })
	return Plan{Status: status, Changes: changes}, err
}

// A dryRun collects the changes that a step would have made.
type dryRun struct {
	mu      sync.Mutex // nodes rejoin concurrently
	changes []Change
}

func (d *dryRun) note(name string, action Action) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if action != "" {
		d.changes = append(d.changes, Change{name, action})
	}
}
