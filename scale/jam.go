package scale

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nifikit/nifikit/nifi"
)

// jamTimeout is how long a member may stay CONNECTING, unless it is starting.
const jamTimeout = time.Minute

// unjam disconnects the nodes that died while connecting, or that never got the
// order to. NiFi does not time them out, and refuses every change to users and
// policies while they last.
func (r *round) unjam(ctx context.Context) {
	for _, t := range r.tasks {
		if !r.survey.overdue(t.node) || !notConnecting(r.ask(ctx, t.node)) || ctx.Err() != nil {
			continue
		}
		if _, err := r.client.DisconnectNode(ctx, t.member.ID); err != nil {
			r.errs = append(r.errs, fmt.Errorf("%q is stuck connecting: %w", t.Name, err))
		}
	}
}

// overdue reports whether a node has been connecting for suspiciously long.
func (s *survey) overdue(n *node) bool {
	patience := jamTimeout
	if n.running() && !n.joined {
		patience = s.opts.JoinTimeout
	}
	return s.trusted && n.member.State == nifi.Connecting && s.age(n.changed) >= patience
}

// notConnecting reports whether a node's answer shows that it is not on its way in.
func notConnecting(backlog nifi.Backlog, err error) bool {
	return backlog.Detached || errors.Is(err, nifi.ErrUnreachable) || errors.Is(err, context.DeadlineExceeded)
}
