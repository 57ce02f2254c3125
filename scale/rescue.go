package scale

import (
	"context"
	"slices"
	"time"

	"github.com/nifikit/nifikit/nifi"
)

// stranded reports whether data may lie on a volume that nobody will start.
func (n *node) stranded() bool { return !n.wanted && n.State == Stopped && n.MayHoldData }

// mayRescue reports whether an unwanted node could be one that a rescue started,
// be it an earlier scaler's.
func (s *survey) mayRescue(n *node) bool { return s.opts.Rescue && !n.wanted && n.MayHoldData }

// mayRunForRescue reports whether a rescue may have started the node's process. That is
// assumed unless it is known to be false, so that a new scaler errs towards keeping a volume.
func (s *survey) mayRunForRescue(n *node) bool {
	return n.rescues > 0 || (s.mayRescue(n) && !n.wasWanted)
}

// awaitsJoin reports whether a drain would meet the membership of an earlier process, or
// cut a join short.
func (n *node) awaitsJoin() bool { return n.isMember() && !n.connected() && !n.draining }

// towardsRescued decides about a stranded node, and about its membership if it has one.
func (s *survey) towardsRescued(n *node, survivors int) decision {
	d := s.whileStranded(n, survivors)
	// While NiFi lists the node, it refuses requests to delete the connections that hold its data.
	keepsMembership := !d.parked && !n.inCluster()
	if !n.isMember() || keepsMembership {
		return d
	}
	return s.whileMissing(n)
}

// whileStranded decides about a stranded node's volume. The package comment has its
// cases as a table.
func (s *survey) whileStranded(n *node, survivors int) decision {
	paused := n.rescues > 0 && s.age(n.rescued) < s.startPause(n.rescues)
	switch rival := s.rivalOf(n); {
	case !s.opts.Rescue:
		return enter(PhaseStranded, "data may remain on its volume: start it and drain it, or switch rescue on").park()
	case n.refusedFor != "":
		return flowRefused(n.refusedFor).park()
	case !n.HasFlow:
		return blocked(ReasonNoFlow, "not rescuing it: its volume has lost the flow, so FlowFiles of deleted connections would go unnoticed. Restore its flow.json.gz").park()
	case rival != nil:
		return blocked(ReasonVolumeInUse, "not rescuing it beside %q, which has its address or its volume: they would be taken for one node", rival.Name).park()
	case paused && n.rescues >= promptStarts && s.age(n.rescued) >= listLag:
		return blocked(ReasonNotJoined, "started %d times for a rescue, and still not known to be empty: look at its log", n.rescues).park()
	case s.outage != nil, survivors < s.opts.Drain.MinSurvivors:
		return enter(PhaseStranded, "waiting for a running cluster to take its data")
	case !n.isMember() && s.version == nil:
		return enter(PhaseStranded, "waiting to read NiFi's version, on which a safe rescue depends")
	case !n.isMember() && missesDeletedGroups(*s.version):
		return blocked(ReasonMayOrphan, "its volume is kept: NiFi %s hides a node's FlowFiles in any process group that was deleted while it was away. "+
			"If none was, start it and drain it unless that has been done, and then delete the volume; otherwise run a copy of the volume as a standalone NiFi", s.version).park()
	case n.inCluster():
		return enter(PhaseStranded, "waiting for NiFi to notice that its process has ended")
	case paused:
		return enter(PhaseStarting, "waiting for the instance to run")
	case slices.ContainsFunc(s.nodes, s.leavingOrRescued):
		return awaitRescue()
	default:
		return enter(PhaseStarting, "starting the instance, to rescue its data").by(start)
	}
}

// missesDeletedGroups reports whether a node may join although a deleted process group
// held its data. 1.28 does, and 2.6 is the oldest release that is known not to.
func missesDeletedGroups(v nifi.Version) bool { return v.Major < 2 || v.Major == 2 && v.Minor < 6 }

// readVersionForRescue costs a request only during what may be a rescue, or while a node that is no member awaits one.
func (s *Scaler) readVersionForRescue(ctx context.Context, view *survey) {
	needsIt := func(n *node) bool {
		return (n.stranded() && !n.isMember()) || (view.mayRunForRescue(n) && n.running())
	}
	if !s.opts.Rescue || view.outage != nil || !slices.ContainsFunc(view.nodes, needsIt) {
		return
	}
	withNiFiTimeout(ctx, func(ctx context.Context) {
		if version, err := s.client.Version(ctx); err == nil { // otherwise the rescue waits, and says why
			view.version = &version
		}
	})
}

func (d decision) park() decision {
	d.parked = true
	return d
}

func awaitRescue() decision {
	return enter(PhaseStranded, "waiting for another node to leave, before its data is rescued")
}

func flowRefused(connection string) decision {
	return blocked(ReasonFlowRefused, "it cannot join, because it holds data in connection %q, which has been deleted. "+
		"Its volume is kept: do not delete its flow.json.gz, which would hide that data", connection)
}

// rivalOf returns an instance that runs, or will, and that NiFi could take for n.
func (s *survey) rivalOf(n *node) *node {
	for _, other := range s.nodes {
		sameAddress := n.Address != "" && addressKey(other.Address) == addressKey(n.Address)
		sameVolume := n.Volume != "" && other.Volume == n.Volume
		isRival := other != n && (sameAddress || sameVolume)
		if isRival && (other.wanted || other.State != Stopped) {
			return other
		}
	}
	return nil
}

// leavingOrRescued reports whether an unwanted node has a process that is getting
// somewhere, or is about to have one. After a crash a rescue looks like any drain.
func (s *survey) leavingOrRescued(n *node) bool {
	underWay := n.State != Stopped && n.stuck.IsZero()
	return !n.wanted && (underWay || s.age(n.rescued) < listLag)
}

// capRescues leaves all but one rescue to later steps. The one that was tried longest
// ago goes first, so that one which cannot be started holds up no other.
func capRescues(tasks []*task) {
	rescues := slices.DeleteFunc(withAction(tasks, start), func(t *task) bool { return t.wanted })
	slices.SortStableFunc(rescues, func(a, b *task) int { return a.retryAt.Compare(b.retryAt) })
	for _, t := range rescues[min(1, len(rescues)):] {
		t.decision = awaitRescue()
	}
}

// wouldElectOldFlow reports whether a node that this scaler is starting for a rescue
// has lost its cluster, and so would vote against the wanted nodes' newer flow. One
// that someone else has started may be meant to bring the cluster back.
func (s *survey) wouldElectOldFlow(n *node) bool {
	if s.outage == nil || nifi.IsPermanent(s.outage) || !n.rescueStarting || !n.running() {
		return false
	}
	newerFlow := slices.ContainsFunc(s.nodes, func(other *node) bool { return other.wanted && other.HasFlow })
	clusterLives := slices.ContainsFunc(s.nodes, func(other *node) bool { return other != n && other.running() && other.joined })
	return newerFlow && !clusterLives
}

// observeRescue notes whether the node's last start was refused. That outlasts its
// membership, and with it NiFi's events.
func (n *node) observeRescue() {
	if n.wanted || n.connected() {
		n.rescueStarting = false
	}
	if n.wanted {
		n.rescues, n.rescued, n.wasWanted = 0, time.Time{}, true
	}
	switch connection := refusedSinceStart(n.member, n.Since); {
	case n.wanted, n.connected() && !n.stale:
		n.refusedFor = ""
	case connection != "":
		n.refusedFor = connection
	case n.running() && !n.joined: // a new attempt
		n.refusedFor = ""
	}
}

// refusedSinceStart returns the deleted connection for which a member's last attempt
// to join, since its process started, has failed, or "".
func refusedSinceStart(member nifi.Node, since time.Time) string {
	for _, event := range member.Events {
		switch {
		case event.Time.Before(since.Truncate(time.Second)), event.Kind == nifi.EventConnecting, event.Kind == nifi.EventConnected:
			return ""
		case event.DeletedConnection() != "":
			return event.DeletedConnection()
		}
	}
	return ""
}
