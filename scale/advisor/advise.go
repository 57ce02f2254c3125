package advisor

import (
	"fmt"
	"slices"
	"time"

	"github.com/nifikit/nifikit/nifi"
)

const (
	// minSamples is the fewest that tell a standing queue from a passing one. A
	// Sampler needs as many to read everything.
	minSamples = 3
	maxOthers  = 20
)

// Advise returns the advice after the last of the samples, which come oldest
// first. It is a pure function. To shrink, the samples must span
// [Options.ShrinkAfter]; an [Advisor] does that without keeping them. The error
// matches [nifi.ErrInvalid].
func Advise(samples []Sample, opts Options) (Advice, error) {
	if err := opts.Validate(); err != nil {
		return Advice{}, err
	}
	if len(samples) == 0 {
		return Advice{}, invalidf("no samples")
	}
	h := newHistory(opts)
	for i, sample := range samples {
		if len(sample.Members) == 0 {
			return Advice{}, invalidf("sample %d lists no member", i)
		}
		if i > 0 && !sample.Time.After(samples[i-1].Time) {
			return Advice{}, invalidf("sample %d is not later than the one before it", i)
		}
		h.add(sample)
	}
	return h.last, nil
}

// A history is all that later advice needs of earlier samples.
type history struct {
	opts Options
	last Advice
	// filling is true if the last advice only waited for a full window.
	filling bool

	// window holds the latest samples, all of the same connected nodes.
	window  window
	members []string
	// changedAt is when the members were last seen to change.
	changedAt time.Time
	// grewAt is when the load last asked for the growth that is advised.
	grewAt time.Time
	// spareSince is since when one node fewer would have done, or zero.
	spareSince time.Time

	// By processor: the most tasks seen at once on a node, and its throughput when
	// it last asked for more nodes.
	tasks        map[string]float64
	beforeGrowth map[string]throughput
}

func newHistory(opts Options) *history { return &history{opts: opts.withDefaults()} }

func (h *history) add(sample Sample) Advice {
	h.record(sample)
	advice, waits := h.wait(sample)
	h.filling = advice.Reason == ReasonMeasuring
	if waits {
		h.spareSince = time.Time{}
	} else {
		advice = h.keepGrowth(h.judge(), sample.Time)
	}
	h.last = withinBounds(advice, h.opts)
	return h.last
}

// record moves the window on to sample, or starts it anew.
func (h *history) record(sample Sample) {
	var members []string
	for _, member := range sample.Members {
		members = append(members, member.ID)
	}
	slices.Sort(members)
	if h.members != nil && !slices.Equal(members, h.members) {
		h.changedAt, h.window = sample.Time, nil
	}
	h.members = members
	if !sample.coversAllMembers() {
		h.changedAt, h.window = sample.Time, nil
		return
	}
	longestGap := max(h.opts.Window, nifi.ActivityPeriod)
	if len(h.window) > 0 && sample.Time.Sub(h.window.last().Time) > longestGap {
		h.window = nil
	}
	h.window = append(h.window, sample)
	for h.window[1:].covers(h.opts.Window) {
		h.window = slices.Delete(h.window, 0, 1)
	}
}

func (s Sample) coversAllMembers() bool {
	return len(s.Activity) == len(s.Members) && !slices.ContainsFunc(s.Members, func(member nifi.Node) bool {
		_, found := s.activityOf(member.ID)
		return !found || member.State != nifi.Connected
	})
}

// wait returns the advice to say nothing new, if the figures cannot be trusted.
func (h *history) wait(sample Sample) (advice Advice, waits bool) {
	advice = Advice{Nodes: h.last.Nodes, Current: len(sample.Members)}
	switch {
	case h.last.Current == 0: // the first sample
		advice.Nodes = advice.Current
	case advice.Current > h.last.Current:
		// Someone else may have added nodes. Counting a dead member beside its
		// replacement would ask for one more each time that one joins.
		advice.Nodes = max(advice.Nodes, sample.inCluster())
	}
	outsider, hasOutsider := sample.outsider()
	settled := h.sinceChange(sample)
	switch {
	case hasOutsider:
		advice.Reason, advice.Message = ReasonChanging, fmt.Sprintf("%s is %s, so the load is not known", outsider.Address, outsider.State)
	case len(h.window) == 0:
		advice.Reason, advice.Message = ReasonChanging, "a node is joining or leaving, so the load is not known"
	case settled < h.opts.Settle.Truncate(time.Second): // NiFi gives whole seconds
		advice.Reason = ReasonSettling
		advice.Message = fmt.Sprintf("a node started, joined or left %v ago, and the figures count after %v", settled.Round(time.Second), h.opts.Settle)
	case !h.window.covers(h.opts.Window) || sample.Wiring == nil:
		advice.Reason, advice.Message = ReasonMeasuring, fmt.Sprintf("sampling the load for %v", h.opts.Window)
	default:
		return Advice{}, false
	}
	return advice, true
}

// sinceChange is the time since a node started, joined or left, up to Settle.
func (h *history) sinceChange(sample Sample) time.Duration {
	since := h.opts.Settle
	if !h.changedAt.IsZero() {
		since = min(since, sample.Time.Sub(h.changedAt))
	}
	for _, member := range sample.Members {
		// Both times are NiFi's, whose clock may differ from ours.
		if !member.Started.IsZero() && !member.Heartbeat.IsZero() {
			since = min(since, max(member.Heartbeat.Sub(member.Started), 0))
		}
	}
	return since
}

// judge advises from a full window.
func (h *history) judge() Advice {
	flow := measure(h.window)
	findings := flow.findings(h.opts)
	h.beforeGrowth = checkGain(findings, h.beforeGrowth, flow.size())
	h.tasks = flow.concurrentTasks(h.tasks)
	slices.SortFunc(findings, byImportance)

	advice := Advice{Nodes: flow.size(), Current: flow.size(), Reason: ReasonSteady, Message: "the nodes keep up with the load"}
	if len(findings) > 0 {
		first := findings[0]
		advice.Nodes = max(advice.Nodes, first.wantedNodes)
		advice.Reason, advice.Message, advice.Bottleneck = first.Reason, first.Message, &first.Bottleneck
		for _, other := range findings[1:min(len(findings), 1+maxOthers)] {
			advice.Others = append(advice.Others, other.Bottleneck)
		}
	}

	canShrink := flow.size() > h.opts.Min && !slices.ContainsFunc(findings, func(f finding) bool { return f.needsAllNodes })
	if !canShrink || !flow.fitsOneNodeFewer(h.tasks, h.opts.TargetUse) {
		h.spareSince = time.Time{}
		return advice
	}
	if h.spareSince.IsZero() {
		h.spareSince = h.window.last().Time
	}
	return shrink(advice, h.window.last(), h.spareSince, h.opts)
}

// keepGrowth does not take back advised nodes at once. NiFi does not list a node
// while it starts, and the caller would stop it halfway.
func (h *history) keepGrowth(advice Advice, now time.Time) Advice {
	if advice.Nodes > advice.Current && advice.Nodes >= h.last.Nodes {
		h.grewAt = now
	}
	awaited := h.last.Nodes > max(advice.Nodes, advice.Current)
	if !awaited || now.Sub(h.grewAt) >= h.opts.ShrinkAfter {
		return advice
	}
	if advice.Nodes <= advice.Current {
		advice.Reason = ReasonAwaitingNodes
		advice.Message = fmt.Sprintf("the load asked for %d nodes %v ago, and they may still be starting", h.last.Nodes, now.Sub(h.grewAt).Round(time.Second))
	}
	advice.Nodes = h.last.Nodes
	return advice
}

func withinBounds(advice Advice, opts Options) Advice {
	advice.Nodes = min(max(advice.Nodes, opts.Min), opts.Max)
	switch {
	case advice.Current > opts.Max:
		advice.Reason, advice.Message = ReasonAboveMax, fmt.Sprintf("the maximum is %d", opts.Max)
	case advice.Current < opts.Min && advice.Nodes == opts.Min:
		advice.Reason, advice.Message = ReasonBelowMin, fmt.Sprintf("the minimum is %d", opts.Min)
	case advice.Current == opts.Max && advice.Reason == ReasonSaturated:
		advice.Reason, advice.Message = ReasonAtMax, fmt.Sprintf("%s, but the maximum is %d", advice.Message, opts.Max)
	}
	return advice
}
