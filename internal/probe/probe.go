// Package probe asks one node about itself, and says what counts as silence.
package probe

import (
	"context"
	"errors"
	"time"

	"github.com/nifikit/nifikit/nifi"
)

// Timeout bounds a read that a loop repeats, so that a machine that drops
// packets, or is dead and still listed as connected, does not hold up the others.
const Timeout = 5 * time.Second

// Backlog is [nifi.Client.Backlog], limited to [Timeout].
func Backlog(ctx context.Context, client *nifi.Client, node nifi.Node) (nifi.Backlog, error) {
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	return client.Backlog(ctx, node)
}

// Silent reports whether an error of [Backlog] means that nothing answered in
// time. The caller's own deadline looks the same, so check the context too.
func Silent(err error) bool {
	return errors.Is(err, nifi.ErrUnreachable) || errors.Is(err, context.DeadlineExceeded)
}
