package scale

import (
	"context"
	"fmt"
	"time"

	"github.com/nifikit/nifikit/internal/probe"
	"github.com/nifikit/nifikit/nifi"
)

// connectingTimeout is how long a member may stay CONNECTING, unless it is starting.
const connectingTimeout = time.Minute

// disconnectStuck disconnects the nodes that died while connecting, or that never got the
// order to. NiFi does not time them out, and refuses every change to users and
// policies while they last.
func (r *round) disconnectStuck(ctx context.Context) {
	for _, t := range r.tasks {
		if !r.survey.stuckConnecting(t.node) || !notConnecting(r.ask(ctx, t.node)) || ctx.Err() != nil {
			continue
		}
		if err := r.disconnect(ctx, t); err != nil {
			r.errs = append(r.errs, fmt.Errorf("%q is stuck connecting: %w", t.Name, err))
		}
	}
}

// stuckConnecting reports whether a node has been connecting for longer than a join takes.
func (s *survey) stuckConnecting(n *node) bool {
	timeout := connectingTimeout
	if n.running() && !n.joined {
		timeout = s.opts.JoinTimeout
	}
	return s.listMatchesCluster && n.member.State == nifi.Connecting && s.age(n.changed) >= timeout
}

// notConnecting reports whether a node's answer shows that it is not on its way in.
func notConnecting(backlog nifi.Backlog, err error) bool {
	return backlog.Detached || probe.Silent(err)
}
