package scale

import (
	"context"
	"time"

	"github.com/nifikit/nifikit/nifi"
)

// askTimeout bounds a question to one node, which may be dead or starting.
const askTimeout = 5 * time.Second

// ask returns what a node says about itself.
func (s *Scaler) ask(ctx context.Context, n *node) (nifi.Backlog, error) {
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	target := n.target()
	return s.client.Backlog(ctx, nifi.Node{ID: target.ID, Address: target.Address})
}

func (s *Scaler) reportsDetached(ctx context.Context, n *node) bool {
	backlog, err := s.ask(ctx, n)
	return err == nil && backlog.Detached
}
