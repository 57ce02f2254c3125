package scale

import (
	"testing"
	"time"

	"github.com/nifikit/nifikit/drain"
	"github.com/nifikit/nifikit/nifi"
)

var noon = time.Date(2020, 1, 1, 12, 0, 0, 0, time.UTC)

func ago(d time.Duration) time.Time { return noon.Add(-d) }

// A situation is a node that has long been running, beside a ready one.
type situation struct {
	*survey
	*node
	peer *node
}

func newSituation(wanted bool, state nifi.NodeState) situation {
	running := func(name string, wanted bool, state nifi.NodeState) *node {
		n := &node{Instance: Instance{Name: name}, wanted: wanted, listed: true}
		n.record = &record{process: process{joined: true}, outside: noon, changed: noon, missingSince: noon}
		if state != "" {
			n.member = nifi.Node{ID: name, State: state}
		}
		return n
	}
	s := situation{node: running("a", wanted, state), peer: running("b", true, nifi.Connected)}
	s.survey = &survey{now: noon, opts: Options{}.withDefaults(), nodes: []*node{s.node, s.peer}, listMatchesCluster: true, connected: 1}
	if state == nifi.Connected {
		s.survey.connected++
	}
	return s
}

type outcome struct {
	action action
	phase  Phase
	reason Reason
}

func outcomeOf(d decision) outcome { return outcome{d.action, d.phase, d.reason} }

type decisionTable map[string]struct {
	member nifi.NodeState
	change func(situation)
	want   outcome
}

func (table decisionTable) check(t *testing.T, wanted bool) {
	t.Helper()
	for name, tt := range table {
		s := newSituation(wanted, tt.member)
		if tt.change != nil {
			tt.change(s)
		}
		if got := outcomeOf(s.plan()[0].decision); got != tt.want {
			t.Errorf("%s: got %v, want %v", name, got, tt.want)
		}
	}
}

func TestDecisionsAboutAWantedNode(t *testing.T) {
	down := func(s situation) { s.State, s.outage, s.survey.connected = Stopped, nifi.ErrUnreachable, 0 }
	starting := func(s situation) { s.outage, s.flowKept, s.joined = nifi.ErrUnreachable, true, false }
	patient := func(d time.Duration) func(situation) {
		return func(s situation) { s.opts.ReconnectAfter, s.changed = time.Minute, ago(d) }
	}
	decisionTable{
		"connected":          {nifi.Connected, nil, outcome{wait, PhaseReady, ""}},
		"an unknown state":   {nifi.Connected, func(s situation) { s.State = "paused" }, outcome{wait, PhaseReady, ""}},
		"an earlier process": {nifi.Connected, func(s situation) { s.stale = true }, outcome{confirm, PhaseJoining, ""}},
		"outdated":           {nifi.Connected, func(s situation) { s.Outdated = true }, outcome{wait, PhaseOutdated, ""}},
		"just stopped":       {nifi.Connected, func(s situation) { s.stopped = noon }, outcome{wait, PhaseRestarting, ""}},
		"failed":             {nifi.Connected, func(s situation) { s.State = Failed }, outcome{stop, PhaseRestarting, ""}},
		"its own old entry is no cluster": {
			nifi.Connected, func(s situation) { s.State, s.survey.connected = Stopped, 1 }, outcome{wait, PhaseBlocked, ReasonNoFlow},
		},

		"new":                  {"", func(s situation) { s.State = Stopped }, outcome{start, PhaseStarting, ""}},
		"just started":         {"", func(s situation) { s.State, s.starts, s.started = Stopped, 1, noon }, outcome{wait, PhaseStarting, ""}},
		"keeps exiting":        {"", func(s situation) { s.State, s.starts, s.started = Stopped, 3, ago(time.Minute) }, outcome{wait, PhaseBlocked, ReasonNotJoined}},
		"alone":                {"", down, outcome{wait, PhaseBlocked, ReasonNoFlow}},
		"alone with the flow":  {"", func(s situation) { down(s); s.HasFlow = true }, outcome{start, PhaseStarting, ""}},
		"alone to bootstrap":   {"", func(s situation) { down(s); s.mayBootstrap = true }, outcome{start, PhaseStarting, ""}},
		"left alone":           {"", func(s situation) { starting(s); s.peer.State = Stopped }, outcome{stop, PhaseBlocked, ReasonNoFlow}},
		"reconnecting at last": {nifi.Connecting, func(s situation) { s.outside = ago(time.Hour) }, outcome{wait, PhaseJoining, ""}},
		"beside a silent peer": {"", starting, outcome{wait, PhaseJoining, ""}},
		"joining":              {"", func(s situation) { s.joined = false }, outcome{wait, PhaseJoining, ""}},
		"joining for too long": {"", func(s situation) { s.joined, s.outside = false, ago(time.Hour) }, outcome{wait, PhaseBlocked, ReasonNotJoined}},
		"in an outage":         {"", func(s situation) { s.outage = nifi.ErrUnavailable }, outcome{wait, PhaseUnknown, ""}},
		"deleted lately":       {"", patient(10 * time.Minute), outcome{wait, PhaseBlocked, ReasonNotJoined}},

		"disconnected":          {nifi.Disconnected, nil, outcome{wait, PhaseBlocked, ReasonDisconnected}},
		"disconnected lately":   {nifi.Disconnected, patient(time.Second), outcome{wait, PhaseBlocked, ReasonDisconnected}},
		"disconnected for long": {nifi.Disconnected, patient(time.Minute), outcome{rejoin, PhaseBlocked, ReasonDisconnected}},
		"our own drain":         {nifi.Offloading, func(s situation) { s.draining = true }, outcome{rejoin, PhaseJoining, ""}},
		"another's drain":       {nifi.Offloading, patient(10 * time.Minute), outcome{wait, PhaseBlocked, ReasonDisconnected}},
		"a drain given up":      {nifi.Offloaded, patient(time.Hour), outcome{rejoin, PhaseBlocked, ReasonDisconnected}},
		"a state of a new NiFi": {"PARKED", nil, outcome{wait, PhaseBlocked, ReasonDisconnected}},
	}.check(t, true)
}

func TestDecisionsAboutAnUnwantedNode(t *testing.T) {
	noSurvivor := outcome{wait, PhaseBlocked, drain.ReasonNoSurvivor}
	gone := func(d time.Duration) func(situation) {
		return func(s situation) { s.State, s.missingSince = Stopped, ago(d) }
	}
	decisionTable{
		"connected":              {nifi.Connected, nil, outcome{leave, PhaseDraining, ""}},
		"the peer has failed":    {nifi.Connected, func(s situation) { s.peer.State = Failed }, noSurvivor},
		"the peer may be dead":   {nifi.Connected, func(s situation) { s.peer.stale = true }, noSurvivor},
		"the peer leaves too":    {nifi.Disconnected, func(s situation) { s.peer.wanted = false }, noSurvivor},
		"an outsider survives":   {nifi.Connected, func(s situation) { s.peer.State, s.connectedOutOfScope = Failed, 1 }, outcome{leave, PhaseDraining, ""}},
		"offloaded needs no one": {nifi.Offloaded, func(s situation) { s.peer.State = Failed }, outcome{leave, PhaseDraining, ""}},
		"stopping":               {nifi.Connected, func(s situation) { s.State = Stopping }, outcome{hold, PhaseStopping, ""}},
		"stopping, and out":      {nifi.Disconnected, func(s situation) { s.State = Stopping }, outcome{wait, PhaseStopping, ""}},
		"failed":                 {nifi.Disconnected, func(s situation) { s.State = Failed }, outcome{stop, PhaseStopping, ""}},
		"in an outage":           {"", func(s situation) { s.outage = nifi.ErrUnavailable }, outcome{wait, PhaseUnknown, ""}},
		"a doubtful list":        {"", func(s situation) { s.listMatchesCluster = false }, outcome{wait, PhaseBlocked, ReasonMismatch}},
		"missing":                {nifi.Disconnected, gone(time.Minute), outcome{wait, PhaseMissing, ""}},
		"a ghost":                {nifi.Disconnected, gone(5 * time.Minute), outcome{reap, PhaseMissing, ""}},
		"a connecting ghost":     {nifi.Connecting, gone(5 * time.Minute), outcome{reap, PhaseMissing, ""}},
		"somebody else's":        {nifi.Connected, gone(time.Hour), outcome{wait, PhaseBlocked, ReasonUnmanaged}},
	}.check(t, false)
}

func TestAfterDrain(t *testing.T) {
	unlisted := drain.Status{Phase: drain.PhaseNotMember}
	answered := drain.Status{Phase: drain.PhaseNotMember, Progress: drain.Progress{Left: &nifi.Queue{FlowFiles: 1}}}
	dead := drain.Status{Phase: drain.PhaseBlocked, Reason: drain.ReasonUnreachable}
	draining, withData := outcome{wait, PhaseDraining, ""}, outcome{stop, PhaseStopping, ""}
	for name, tt := range map[string]struct {
		status  drain.Status
		process process
		want    outcome
	}{
		"offloading":           {drain.Status{Phase: drain.PhaseOffloading}, process{}, draining},
		"deleted in this step": {drain.Status{Phase: drain.PhaseDrained, Action: drain.ActionDelete}, process{}, draining},
		"empty after that":     {drain.Status{Phase: drain.PhaseDrained}, process{}, outcome{stopEmpty, PhaseStopping, ""}},
		"silent after that":    {unlisted, process{joined: true, deleted: ago(time.Second)}, draining},
		"silent for long":      {unlisted, process{joined: true, deleted: ago(time.Minute)}, withData},
		"replaced":             {drain.Status{Phase: drain.PhaseReplaced}, process{}, draining},
		"still joining":        {unlisted, process{}, outcome{wait, PhaseJoining, ""}},
		"young, but removed":   {answered, process{}, withData},
		"dead":                 {dead, process{stuck: ago(time.Minute)}, outcome{wait, PhaseBlocked, drain.ReasonUnreachable}},
		"dead for long":        {dead, process{stuck: ago(time.Hour)}, withData},
	} {
		s := newSituation(false, "")
		s.opts.AbandonAfter, s.process = time.Hour, tt.process
		if got := outcomeOf(s.afterDrain(s.node, tt.status)); got != tt.want {
			t.Errorf("%s: got %v, want %v", name, got, tt.want)
		}
	}
}

func TestNextRestart(t *testing.T) {
	outdated := func(name string, member nifi.Node, phase Phase) *task {
		member.ID = name
		n := &node{Instance: Instance{Name: name, Outdated: true}, wanted: true, member: member, record: &record{}}
		return &task{n, decision{phase: phase}}
	}
	coordinator := outdated("a", nifi.Node{State: nifi.Connected, Coordinator: true}, PhaseOutdated)
	primary := outdated("b", nifi.Node{State: nifi.Connected, Primary: true}, PhaseOutdated)
	follower := outdated("c", nifi.Node{State: nifi.Connected}, PhaseOutdated)
	stuckOutsideCluster := outdated("d", nifi.Node{State: nifi.Disconnected}, PhaseBlocked)
	unwanted := func(phase Phase) *task { return &task{&node{}, decision{phase: phase}} }
	for name, tt := range map[string]struct {
		tasks []*task
		want  *task
	}{
		"followers first":            {[]*task{coordinator, primary, follower}, follower},
		"the coordinator last":       {[]*task{coordinator, primary}, primary},
		"what is out goes first":     {[]*task{follower, stuckOutsideCluster}, stuckOutsideCluster},
		"not while one is stopping":  {[]*task{stuckOutsideCluster, outdated("e", nifi.Node{}, PhaseRestarting)}, nil},
		"not while one is drained":   {[]*task{follower, outdated("e", nifi.Node{State: nifi.Offloading}, PhaseBlocked)}, nil},
		"not while data moves":       {[]*task{follower, unwanted(PhaseDraining)}, nil},
		"not while any node joins":   {[]*task{follower, unwanted(PhaseJoining)}, nil},
		"a stuck drain is no reason": {[]*task{follower, unwanted(PhaseBlocked)}, follower},
	} {
		if got := nextRestart(tt.tasks); got != tt.want {
			t.Errorf("%s: got %+v, want %+v", name, got, tt.want)
		}
	}
}
