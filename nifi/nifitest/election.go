package nifitest

import "time"

type leadership struct {
	coordinator, primary *machine
	term                 int
	vacant               bool // the coordinator has left, and the election is pending
	coordinatorDead      bool // and it left without a word
	rootIsTaken          bool // some node has loaded the flow
}

// vacate holds an election after a delay. Until then the old coordinator keeps
// its role, and requests that need it fail.
func (c *Cluster) vacate(delay time.Duration) {
	c.vacant = true
	c.term++
	term := c.term
	c.after(delay, func() {
		if c.term == term {
			c.appoint(c.firstServing())
		}
	})
}

// appoint installs a coordinator, or none. A new one has no heartbeats yet, and
// knows only the events that it overheard.
func (c *Cluster) appoint(successor *machine) {
	changed := c.coordinator != nil && c.coordinator != successor
	c.coordinator, c.vacant, c.coordinatorDead = successor, false, false
	c.term++
	if c.primary != nil && !c.primary.serving() {
		c.primary = c.firstServing()
	}
	if !changed {
		return
	}
	for _, m := range c.machines {
		if entry := m.member; entry != nil {
			entry.heartbeat, entry.events = nil, append([]event(nil), entry.overheard...)
		}
	}
}

func (c *Cluster) firstServing() *machine {
	for _, m := range c.machines {
		if m.serving() {
			return m
		}
	}
	return nil
}
