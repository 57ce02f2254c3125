package testcluster

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"
)

// reconnectTime is how long a running node gets to connect before it is restarted.
const reconnectTime = 30 * time.Second

type remedy int

const (
	leave remedy = iota
	reconnect
	restart
)

// patient is what healing knows about one of the original nodes.
type patient struct {
	running   bool
	listKnown bool   // whether any node gave the list of members
	status    string // in that list, or "" if absent from it
	asked     bool   // to reconnect, by this healing
	restarted bool   // by this healing
	overdue   bool   // reconnectTime has passed without the cluster being whole
}

// remedyFor picks the cheapest step that can bring p back.
func remedyFor(p patient) remedy {
	switch {
	case p.restarted:
		return leave
	case !p.running:
		return restart
	case p.listKnown && p.status == connected:
		return leave
	case p.overdue:
		return restart
	case !p.listKnown, p.status == connecting:
		return leave
	case p.status == "": // a deleted node comes back no other way
		return restart
	case p.asked: // and it has refused, as after missing a change of tenants
		return restart
	default:
		return reconnect
	}
}

// heal undoes what tests did to the cluster's members and queues.
func (c *Cluster) heal() error {
	c.mu.Lock()
	added := c.added
	c.added = nil
	c.mu.Unlock()
	for _, n := range added {
		n.Kill()
	}
	if err := c.healMembers(); err != nil {
		return err
	}
	if err := c.removeFlows(); err != nil {
		return err
	}
	return c.verifyEmpty()
}

func (c *Cluster) healMembers() error {
	patients := make([]patient, len(c.Nodes))
	began := time.Now()
	for {
		err := c.treat(patients, time.Since(began) > reconnectTime)
		if err == nil {
			return nil
		}
		limit := settling
		for i, n := range c.Nodes {
			if patients[i].restarted {
				limit = patience / 2
				if !n.Running() {
					return n.failure()
				}
			}
		}
		if time.Since(began) > limit {
			return err
		}
		time.Sleep(2 * pollInterval)
	}
}

// treat takes one step for each node, and returns nil once none is needed.
func (c *Cluster) treat(patients []patient, overdue bool) error {
	for i, n := range c.Nodes { // first, since asking a starting node can take long
		if p := &patients[i]; !n.Running() && !p.restarted {
			p.restarted = true
			if err := n.Launch(); err != nil {
				return err
			}
		}
	}
	_, members, listErr := c.locate()
	problems := []error{listErr, c.removeStrangers(members)}
	for i, n := range c.Nodes {
		p, m := &patients[i], memberOf(members, n)
		p.running, p.listKnown, p.status, p.overdue = n.Running(), listErr == nil, m.Status, overdue
		switch remedyFor(*p) {
		case reconnect:
			err := c.setStatus(m.ID, connecting)
			p.asked = err == nil
			problems = append(problems, err)
		case restart:
			n.Kill()
			p.restarted = true
			problems = append(problems, n.Launch())
		case leave:
		}
		if m.Status != connected {
			problems = append(problems, fmt.Errorf("%s is listed as %q", n, m.Status))
		}
	}
	if err := errors.Join(problems...); err != nil {
		return err
	}
	return c.verifyConnected(c.Nodes)
}

// removeStrangers deletes the members that are not original nodes.
func (c *Cluster) removeStrangers(members []member) error {
	for _, m := range members {
		if slices.ContainsFunc(c.Nodes, func(n *Node) bool { return n.Address == m.address() }) {
			continue
		}
		if m.Status != disconnected {
			if err := c.setStatus(m.ID, "DISCONNECTING"); err != nil {
				return err
			}
		}
		if err := c.call(http.MethodDelete, "/controller/cluster/nodes/"+m.ID, nil, nil); err != nil {
			return err
		}
	}
	return nil
}

// verifyEmpty notices FlowFiles that a test queued by its own means.
func (c *Cluster) verifyEmpty() error {
	holdings, err := c.holdings("root")
	if err == nil && total(holdings).FlowFiles > 0 {
		err = fmt.Errorf("FlowFiles remain in queues that a test made itself: %v", holdings)
	}
	return err
}
