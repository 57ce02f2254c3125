package scale

import (
	"maps"
	"slices"
	"strings"
	"time"
)

// report emits the events, forgets the nodes that are finished, and returns
// the status of the others. In a step that was cut short, a node may seem
// blocked only for that reason, which is not worth an event.
func (r *round) report(cutShort bool) Status {
	status := Status{Nodes: make([]NodeStatus, 0, len(r.tasks)), RetryAfter: pollIdle}
	remaining := make(map[key]*record, len(r.tasks))
	for _, t := range r.tasks {
		node := t.status()
		blockedByCutOff := cutShort && node.Phase == PhaseBlocked
		if !blockedByCutOff && t.recordIfChanged(node) {
			r.emit(node)
		}
		delete(r.records, t.key())
		stranded, isStranded := r.survey.strandedStatus(t)
		if isStranded {
			status.Stranded = append(status.Stranded, stranded)
		}
		if isStranded || node.Phase != PhaseReaped {
			remaining[t.key()] = t.record
		}
		if !t.parked && node.Phase != PhaseReaped {
			status.Nodes = append(status.Nodes, node)
			status.RetryAfter = min(status.RetryAfter, t.retryAfter())
		}
	}
	if r.survey.outage == nil {
		r.reportRemovedNodes()
	}
	maps.Copy(r.records, remaining)
	return status
}

// reportRemovedNodes empties the records, which by now are those of nodes that the
// survey no longer shows. Each that was last reported as unwanted gets an event.
func (r *round) reportRemovedNodes() {
	var gone []NodeStatus
	for _, record := range r.records {
		last := record.reported
		// A member that outlives its instance is reported when it is reaped.
		ghost := slices.ContainsFunc(r.tasks, func(t *task) bool { return t.isMember() && t.Address == last.Address })
		if last.Phase != "" && !last.Wanted && !ghost {
			gone = append(gone, NodeStatus{Name: last.Name, Address: last.Address, Phase: PhaseRemoved, Message: "stopped, and no longer a member"})
		}
	}
	clear(r.records)
	slices.SortFunc(gone, func(a, b NodeStatus) int { return strings.Compare(a.Name, b.Name) })
	for _, node := range gone {
		r.emit(node)
	}
}

func (r *round) emit(node NodeStatus) {
	if r.opts.OnEvent != nil {
		r.opts.OnEvent(Event{Time: time.Now(), Node: node})
	}
}

// strandedStatus describes a node's volume, if that is stranded. The task itself may
// be about its membership.
func (s *survey) strandedStatus(t *task) (_ NodeStatus, stranded bool) {
	beingRescued := t.rescues > 0 && t.MayHoldData && t.action != stopEmpty
	if !t.stranded() {
		return t.status(), beingRescued
	}
	if t.phase == PhaseMissing || t.phase == PhaseReaped {
		t = &task{t.node, s.whileStranded(t.node, s.survivors())}
	}
	return t.status(), true
}

func (t *task) status() NodeStatus {
	return NodeStatus{
		Name: t.Name, Address: t.Address, Wanted: t.wanted, Member: t.member.State,
		Phase: t.phase, Reason: t.reason, Message: t.message, Progress: t.progress,
	}
}
