package scale

import (
	"time"

	"github.com/nifikit/nifikit/nifi"
)

const (
	// promptStarts is how often an instance that exits without joining is
	// started before it is reported, and started only rarely.
	promptStarts = 3

	// foreignDrainTimeout is how long a drain that this scaler does not know as
	// its own must stand still before it counts as given up.
	foreignDrainTimeout = 15 * time.Minute
)

// towardsReady decides what to do about a wanted node. The package comment has
// its cases as a table.
func (s *survey) towardsReady(n *node) decision {
	switch {
	case s.stopping(n):
		return enter(PhaseRestarting, "waiting for the process to end")
	case n.State == Failed:
		return enter(PhaseRestarting, "the process has exited").by(stop)
	case n.State == Stopped:
		return s.whileStopped(n)
	case s.mayRestartAfterOutage(n):
		return clusterSilent().by(rejoin)
	case s.outage != nil && !s.joining(n):
		return clusterSilent()
	case n.connected() && n.stale:
		return s.awaitJoin(n).by(confirm)
	case n.connected():
		return whileConnected(n)
	case n.draining:
		return enter(PhaseJoining, "wanted again, and rejoining the cluster").by(rejoin)
	case s.joining(n), n.inCluster():
		return s.awaitJoin(n)
	case s.mayReconnect(n):
		return s.blockedOutsideCluster(n).by(rejoin)
	default:
		return s.blockedOutsideCluster(n)
	}
}

func whileConnected(n *node) decision {
	if n.Outdated {
		return enter(PhaseOutdated, "connected, and waiting for its turn to restart")
	}
	return enter(PhaseReady, "connected")
}

func (s *survey) whileStopped(n *node) decision {
	paused := n.starts > 0 && s.age(n.started) < s.startPause(n.starts)
	switch {
	case nifi.IsPermanent(s.outage) && !n.HasFlow: // a cluster may be running, and only refuse our requests
		return clusterSilent()
	case paused && n.starts >= promptStarts && s.age(n.started) >= listLag:
		return blocked(ReasonNotJoined, "started %d times without joining: look at its log", n.starts)
	case paused:
		return enter(PhaseStarting, "waiting for the instance to run")
	case !s.flowIsSafe(n):
		return blocked(ReasonNoFlow, "not starting this node: it has no flow, and its empty one would win the election. Start a node that has the flow first")
	default:
		return enter(PhaseStarting, "starting the instance").by(start)
	}
}

// startPause is the least time between that many starts and the next.
func (s *survey) startPause(starts int) time.Duration {
	if starts < promptStarts {
		return listLag * time.Duration(starts*starts)
	}
	return s.opts.JoinTimeout << min(starts-promptStarts, 2)
}

// needsAdmission is false for a member, so that it can restart while the
// cluster refuses writes, and in an outage, when nobody can be admitted.
func (s *survey) needsAdmission(n *node) bool {
	keepsOldRights := !n.wanted && n.Identity == "" // only a wanted list must give one
	return s.opts.Admit != nil && !keepsOldRights && s.outage == nil && !n.isMember() && !n.admitted
}

func (s *survey) awaitJoin(n *node) decision {
	reconnecting := n.joined && n.member.State == nifi.Connecting && !s.stuckConnecting(n)
	if s.age(n.outside) >= s.opts.JoinTimeout && !reconnecting {
		return s.notJoined()
	}
	return enter(PhaseJoining, "waiting for the node to connect")
}

func (s *survey) notJoined() decision {
	return blocked(ReasonNotJoined, "not connected within %s: look at its log, and check its address", s.opts.JoinTimeout)
}

// blockedOutsideCluster describes a wanted node that runs outside the cluster.
func (s *survey) blockedOutsideCluster(n *node) decision {
	switch {
	case !n.joined:
		return s.notJoined()
	case !n.isMember():
		return blocked(ReasonNotJoined, "it runs, but is not a member: if it was removed, restart it; if not, look at its log")
	default:
		return blocked(ReasonDisconnected, "it is wanted, but NiFi lists it as %s: reconnect or restart it", n.member.State)
	}
}

// mayReconnect spares a node that someone else may be draining: its machine
// may be about to vanish, and would take new data with it.
func (s *survey) mayReconnect(n *node) bool {
	timeout := s.opts.ReconnectAfter
	if timeout <= 0 {
		return false
	}
	if n.member.State != nifi.Disconnected {
		timeout = max(timeout, foreignDrainTimeout)
	}
	return s.age(n.changed) >= timeout
}

// mayRestartAfterOutage reports whether the cluster has not answered for so long
// that n may be its last node. A disconnected node forms a new cluster only by a
// restart.
func (s *survey) mayRestartAfterOutage(n *node) bool {
	return s.outage != nil && s.opts.ReconnectAfter > 0 && n.HasFlow && s.outageDuration >= max(s.opts.ReconnectAfter, foreignDrainTimeout)
}
