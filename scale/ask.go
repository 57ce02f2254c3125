package scale

import (
	"context"

	"github.com/nifikit/nifikit/internal/probe"
	"github.com/nifikit/nifikit/nifi"
)

// ask returns what a node says about itself.
func (s *Scaler) ask(ctx context.Context, n *node) (nifi.Backlog, error) {
	target := n.target()
	return probe.Backlog(ctx, s.client, nifi.Node{ID: target.ID, Address: target.Address})
}

func (s *Scaler) reportsDetached(ctx context.Context, n *node) bool {
	backlog, err := s.ask(ctx, n)
	return err == nil && backlog.Detached
}
