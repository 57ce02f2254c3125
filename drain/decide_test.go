package drain

import (
	"strings"
	"testing"
	"time"

	"github.com/nifikit/nifikit/nifi"
)

// A fact changes one thing about a situation.
type fact func(*situation)

// given returns the situation of a node in a state ("" for unlisted) beside
// one survivor, with the default options.
func given(state nifi.NodeState, facts ...fact) situation {
	s := situation{cluster: clusterView{survivors: nifi.Nodes{{ID: "survivor"}}}, opts: New(nil, Options{}).opts}
	if state != "" {
		s.member = nifi.Node{ID: "target", State: state}
	}
	if state.InCluster() {
		s.cluster.next = "target"
	}
	for _, apply := range facts {
		apply(&s)
	}
	return s
}

func holds(flowFiles int64) fact {
	return func(s *situation) {
		s.reply = counted
		s.backlog.Known, s.backlog.Detached, s.backlog.FlowFiles = true, true, flowFiles
	}
}

func quietFor(d time.Duration) fact   { return func(s *situation) { s.quiet = d } }
func stoppedFor(d time.Duration) fact { return func(s *situation) { s.stoppedFor = d } }
func offloadedTimes(n int) fact       { return func(s *situation) { s.offloads = n } }

func isSilent(s *situation)      { s.reply = silent }
func refuses(s *situation)       { s.reply = refused }
func notTold(s *situation)       { s.reply = notReady }
func runs(s *situation)          { s.backlog.Running = 1 }
func hasThread(s *situation)     { s.backlog.ActiveThreads = 1 }
func inConnector(s *situation)   { s.backlog.InConnectors = s.backlog.FlowFiles }
func remotePorts(s *situation)   { s.remotePorts, s.traits.RemoteInputPorts = true, true }
func isAmbiguous(s *situation)   { s.reply, s.sharers = ambiguous, nifi.Nodes{{ID: "twin"}} }
func died(s *situation)          { s.history.died = true }
func orderSent(s *situation)     { s.history.ordersKnown, s.history.pendingOrders = true, 1 }
func orderArrived(s *situation)  { s.history.ordersKnown = true }
func noConnectors(s *situation)  { s.noConnectors = true }
func replaced(s *situation)      { s.replacedBy = "newcomer" }
func alone(s *situation)         { s.cluster.survivors = nil }
func needsTwo(s *situation)      { s.opts.MinSurvivors = 2 }
func anotherIsNext(s *situation) { s.cluster.next, s.cluster.offloadsWait = "another", true }
func redoing(s *situation)       { s.redoing = true }
func hold(s *situation)          { s.request.Hold = true }
func keep(s *situation)          { s.request.KeepMembership = true }
func abandon(s *situation)       { s.request.Abandon = true }

// summary returns a decision's phase, reason and action.
func (d decision) summary() string {
	return strings.Join(strings.Fields(string(d.phase)+" "+string(d.reason)+" "+string(d.action)), " ")
}

type decisionTable map[string]struct {
	situation situation
	want      string
}

func (table decisionTable) check(t *testing.T, decide func(situation) decision) {
	t.Helper()
	for name, tt := range table {
		got := decide(tt.situation)
		if got.summary() != tt.want || got.message == "" {
			t.Errorf("%s: got %q (%s), want %q", name, got.summary(), got.message, tt.want)
		}
	}
}

func TestNextStep(t *testing.T) {
	decisionTable{
		"connected":                  {given(nifi.Connected), "disconnecting disconnect"},
		"connecting":                 {given(nifi.Connecting), "disconnecting disconnect"},
		"no survivor":                {given(nifi.Connected, alone), "blocked noSurvivor"},
		"too few survivors":          {given(nifi.Connected, needsTwo), "blocked noSurvivor"},
		"another goes first":         {given(nifi.Connected, anotherIsNext), "disconnecting"},
		"disconnecting":              {given(nifi.Disconnecting, holds(0)), "disconnecting"},
		"a state of the future":      {given("PAUSED", holds(0), quietFor(time.Minute)), "blocked stalled"},
		"not told":                   {given(nifi.Disconnected, notTold), "disconnecting"},
		"never told":                 {given(nifi.Disconnected, notTold, quietFor(30*time.Second)), "blocked stalled"},
		"told":                       {given(nifi.Disconnected, holds(9)), "offloading offload"},
		"told, and empty":            {given(nifi.Disconnected, holds(0)), "offloading offload"},
		"alive after all":            {given(nifi.Disconnected, holds(9), died), "offloading offload"},
		"silent":                     {given(nifi.Disconnected, isSilent, noConnectors), "offloading offload"},
		"dead":                       {given(nifi.Disconnected, isSilent, died), "blocked unreachable"},
		"one order is enough":        {given(nifi.Disconnected, isSilent, orderSent), "offloading"},
		"nowhere to offload to":      {given(nifi.Disconnected, holds(9), alone), "blocked noSurvivor"},
		"another would inherit":      {given(nifi.Disconnected, holds(9), anotherIsNext), "disconnecting"},
		"third attempt":              {given(nifi.Disconnected, holds(9), offloadedTimes(2)), "offloading offload"},
		"three failures":             {given(nifi.Disconnected, holds(9), offloadedTimes(3)), "blocked offloadFailed"},
		"after the pause":            {given(nifi.Disconnected, holds(9), offloadedTimes(3), quietFor(time.Minute)), "offloading offload"},
		"the pause doubles":          {given(nifi.Disconnected, holds(9), offloadedTimes(4), quietFor(time.Minute)), "blocked offloadFailed"},
		"the pause has a limit":      {given(nifi.Disconnected, holds(9), offloadedTimes(99), quietFor(32*time.Minute)), "offloading offload"},
		"moving":                     {given(nifi.Offloading, holds(9), quietFor(29*time.Second)), "offloading"},
		"not moving":                 {given(nifi.Offloading, holds(9), orderArrived, quietFor(30*time.Second)), "blocked stalled"},
		"order lost":                 {given(nifi.Offloading, holds(9), quietFor(30*time.Second)), "offloading disconnect"},
		"just emptied":               {given(nifi.Offloading, holds(0), quietFor(4*time.Second)), "offloading"},
		"report lost":                {given(nifi.Offloading, holds(0), quietFor(5*time.Second)), "offloading disconnect"},
		"empty before the order":     {given(nifi.Offloading, holds(0), quietFor(5*time.Second), orderSent), "offloading"},
		"report always lost":         {given(nifi.Offloading, holds(0), quietFor(5*time.Second), offloadedTimes(3)), "blocked offloadFailed"},
		"offloading, silent":         {given(nifi.Offloading, isSilent, noConnectors), "offloading"},
		"killed mid-offload":         {given(nifi.Offloading, isSilent, quietFor(30*time.Second)), "blocked unreachable"},
		"offloaded":                  {given(nifi.Offloaded, holds(0)), "drained delete"},
		"offloaded, silent":          {given(nifi.Offloaded, isSilent, noConnectors), "drained delete"},
		"silent with connectors":     {given(nifi.Offloaded, isSilent), "blocked unreachable"},
		"offloaded, with data":       {given(nifi.Offloaded, holds(1), noConnectors), "offloading disconnect"},
		"data keeps coming":          {given(nifi.Offloaded, holds(1), offloadedTimes(3)), "blocked dataRemains"},
		"late data, no survivor":     {given(nifi.Offloaded, holds(1), alone), "blocked noSurvivor"},
		"data in a connector":        {given(nifi.Offloaded, holds(1), inConnector), "blocked dataRemains"},
		"offloaded, but started":     {given(nifi.Offloaded, holds(0), runs), "offloading disconnect"},
		"a thread at work":           {given(nifi.Offloaded, holds(0), hasThread), "offloading"},
		"data, and a thread":         {given(nifi.Offloaded, holds(1), hasThread), "offloading"},
		"a thread that hangs":        {given(nifi.Offloaded, holds(0), hasThread, quietFor(time.Minute)), "blocked stalled"},
		"data behind such a thread":  {given(nifi.Offloaded, holds(1), hasThread, quietFor(time.Minute)), "offloading disconnect"},
		"a sender may confirm":       {given(nifi.Offloaded, holds(0), remotePorts, stoppedFor(32*time.Second)), "offloading"},
		"no sender can any more":     {given(nifi.Offloaded, holds(0), remotePorts, stoppedFor(33*time.Second)), "drained delete"},
		"gone, a sender may confirm": {given("", holds(0), remotePorts), "offloading"},
		"offloaded, restarting":      {given(nifi.Offloaded, notTold, noConnectors), "offloading"},
		"gone, empty, stopped":       {given("", holds(0)), "drained"},
		"gone, still running":        {given("", holds(0), runs), "notMember"},
		"gone, a thread left":        {given("", holds(0), hasThread), "notMember"},
		"gone, with data":            {given("", holds(9)), "notMember"},
		"gone, not told":             {given("", notTold), "notMember"},
		"gone, silent":               {given("", isSilent, noConnectors), "notMember"},
		"mistyped":                   {given(""), "notMember"},
		"replaced":                   {given("", replaced), "replaced"},

		"keep membership":        {given(nifi.Offloaded, holds(0), keep), "drained"},
		"hold disconnects":       {given(nifi.Connected, hold), "disconnecting disconnect"},
		"hold":                   {given(nifi.Disconnected, holds(9), hold), "held"},
		"hold finishes a repeat": {given(nifi.Disconnected, holds(0), hold, redoing, offloadedTimes(3)), "offloading offload"},
	}.check(t, nextStep)
}

func TestNextStepAbandons(t *testing.T) {
	decisionTable{
		"disconnects first":       {given(nifi.Connected, abandon), "disconnecting disconnect"},
		"never the last node":     {given(nifi.Connected, abandon, alone), "blocked noSurvivor"},
		"drains what answers":     {given(nifi.Disconnected, abandon, holds(9)), "offloading offload"},
		"drains what refuses us":  {given(nifi.Disconnected, abandon, refuses), "offloading offload"},
		"lets data move":          {given(nifi.Offloading, abandon, holds(9)), "offloading"},
		"prefers the good end":    {given(nifi.Offloaded, abandon, holds(0)), "drained delete"},
		"skips a futile offload":  {given(nifi.Disconnected, abandon, isSilent), "abandoned unreachable delete"},
		"needs no other's turn":   {given(nifi.Disconnected, abandon, isSilent, alone, anotherIsNext), "abandoned unreachable delete"},
		"killed mid-offload":      {given(nifi.Offloading, abandon, isSilent, orderArrived), "abandoned unreachable delete"},
		"stalled":                 {given(nifi.Offloading, abandon, holds(9), orderArrived, quietFor(time.Minute)), "abandoned stalled delete"},
		"data remains":            {given(nifi.Offloaded, abandon, holds(9), offloadedTimes(3)), "abandoned dataRemains delete"},
		"order pending":           {given(nifi.Offloading, abandon, isSilent, orderSent, quietFor(9*time.Minute)), "offloading"},
		"order overwritten":       {given(nifi.Disconnected, abandon, isSilent, orderSent), "offloading"},
		"order never ends":        {given(nifi.Offloading, abandon, isSilent, orderSent, quietFor(10*time.Minute)), "abandoned unreachable delete"},
		"order of another leader": {given(nifi.Offloading, abandon, isSilent, quietFor(time.Minute)), "offloading"},
		"which must have failed":  {given(nifi.Offloading, abandon, isSilent, quietFor(75*time.Second)), "abandoned unreachable delete"},
	}.check(t, nextStep)
}

func hasEvidence(s situation) bool {
	idle := s.reply == counted && s.backlog.FlowFiles+int64(s.backlog.Running+s.backlog.ActiveThreads) == 0
	onNiFisWord := s.noConnectors && (s.reply == silent || s.reply == refused)
	gone, offloaded := s.member.State == "", s.member.State == nifi.Offloaded
	return !s.remotePorts && (gone && idle || offloaded && (idle || onNiFisWord))
}

// No combination of facts gets a node deleted, or called drained, without
// evidence or a request to abandon it.
func TestNextStepNeedsEvidence(t *testing.T) {
	states := []nifi.NodeState{"", nifi.Connecting, nifi.Connected, nifi.Disconnecting, nifi.Disconnected, nifi.Offloading, nifi.Offloaded}
	replies := []fact{isSilent, refuses, notTold, isAmbiguous, holds(0), holds(1)}
	extras := []fact{runs, hasThread, remotePorts, died, orderSent, noConnectors, alone, redoing, hold, keep, quietFor(time.Hour), offloadedTimes(9)}
	for _, state := range states {
		for _, reply := range replies {
			for chosen := range 1 << len(extras) {
				s := given(state, reply)
				for i, apply := range extras {
					if chosen>>i&1 == 1 {
						apply(&s)
					}
				}
				got, evidence := nextStep(s), hasEvidence(s)
				if (got.phase == PhaseDrained) != evidence || got.action == ActionDelete && !evidence {
					t.Fatalf("nextStep(%+v) = %q", s, got.summary())
				}
			}
		}
	}
}
