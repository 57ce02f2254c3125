package drain

import "sync/atomic"

// A turnstile lets concurrent steps disconnect one node at a time, each on a
// node list that shows every earlier disconnect. NiFi's own check for the last
// node is not atomic. The count is odd while a step is passing.
type turnstile struct{ count atomic.Uint64 }

// ticket must be drawn before the node list is read.
func (t *turnstile) ticket() uint64 { return t.count.Load() }

// enter succeeds if no step has been passing since the ticket was drawn.
func (t *turnstile) enter(ticket uint64) bool {
	return ticket%2 == 0 && t.count.CompareAndSwap(ticket, ticket+1)
}

func (t *turnstile) leave() { t.count.Add(1) }
