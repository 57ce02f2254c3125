package drain

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nifikit/nifikit/nifi"
)

const (
	// maxNamedSources is how many sources a warning names.
	maxNamedSources = 3
	// maxCutShort is how often the caller's context may end the stopping of sources,
	// which in a large flow can outlast every step, before the drain goes on without.
	maxCutShort = 5
)

// mayWorkOff reports whether a disconnected node could still process what it holds.
func (s situation) mayWorkOff() bool {
	offloadBegan := s.offloads > 0 || s.redoing
	return s.opts.WorkOff > 0 && s.reply == counted && s.backlog.Running > 0 && !offloadBegan
}

// workOff decides about a node that may work off its queues. The package comment
// has its cases as a table.
func (s situation) workOff() decision {
	spent := s.workedOffFor()
	left := s.opts.WorkOff - spent
	if deadline := s.request.Deadline; !deadline.IsZero() {
		halfway := (deadline.Sub(s.asked) - spent) / 2
		if halfway <= 0 {
			return offload()
		}
		left = min(left, halfway)
	}
	finished := s.empty() && s.backlog.ActiveThreads == 0
	switch {
	case !s.sourcesTried:
		return decision{phase: PhaseWorkingOff, action: ActionStopSources, message: "stopping its sources, to work off what it holds"}
	case finished, left <= 0:
		return offload()
	default:
		wait := waitIn(PhaseWorkingOff, "working off %d FlowFiles, for up to %s more", s.backlog.FlowFiles, left.Round(time.Second))
		wait.timeLeft = left
		return wait
	}
}

// workedOffFor counts from when this Drainer stopped the node's sources, or else
// from its disconnection, so that a caller that keeps crashing still gets on.
func (s situation) workedOffFor() time.Duration {
	if !s.sourcesTried { // it may have been waiting for its turn
		return 0
	}
	if !s.workOffBegan.IsZero() {
		return s.asked.Sub(s.workOffBegan)
	}
	if s.history.left.IsZero() {
		return s.inState
	}
	return max(s.inState, latestHeartbeat(s.cluster.nodes).Sub(s.history.left))
}

// stopSources carries out ActionStopSources. A failure only makes the work-off less
// useful, and is no reason to leave data on the node.
func (r *round) stopSources(ctx context.Context, s situation, next decision) (decision, error) {
	sources, err := r.client.StopSources(ctx, s.member)
	if ctx.Err() != nil {
		r.memory.update(s.request.Target, func(r *record, _ time.Time) {
			if r.cutShort++; r.cutShort >= maxCutShort {
				r.sourcesTried, r.unstopped = true, sourcesWarning(nil, ctx.Err())
			}
		})
		return failed(ctx.Err()), ctx.Err()
	}
	if errors.Is(err, nifi.ErrNodeState) {
		return waitIn(PhaseDisconnecting, "the node's state changed meanwhile"), nil
	}
	var running []nifi.Source
	for _, source := range sources {
		if source.Err != nil {
			running = append(running, source)
		}
	}
	stoppedAny := len(running) < len(sources)
	r.memory.update(s.request.Target, func(r *record, now time.Time) {
		r.sourcesTried, r.unstopped = true, sourcesWarning(running, err)
		if stoppedAny {
			r.workOffBegan = now
		}
	})
	if stoppedAny {
		return next, nil
	}
	// Going on at once keeps a caller that never remembers from repeating this step for ever.
	s.sourcesTried = true
	return r.act(ctx, s, r.decide(ctx, s))
}

func sourcesWarning(running []nifi.Source, err error) string {
	if err != nil {
		return fmt.Sprintf("the node goes on taking data in while it works off: %v", err)
	}
	var warnings []string
	for _, source := range running[:min(len(running), maxNamedSources)] {
		warnings = append(warnings, fmt.Sprintf("source %q goes on taking data in while the node works off: %v", source.Name, source.Err))
	}
	if more := len(running) - maxNamedSources; more > 0 {
		warnings = append(warnings, fmt.Sprintf("so do %d more sources", more))
	}
	return joinWarnings(warnings...)
}
