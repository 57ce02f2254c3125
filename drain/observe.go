package drain

import (
	"context"
	"errors"
	"time"

	"github.com/nifikit/nifikit/nifi"
)

// askTimeout bounds every read but the node list, so that a machine that drops
// packets, or is dead and still listed as connected, does not hold up the others.
const askTimeout = 5 * time.Second

// A reply classifies what a node said when asked for its backlog.
type reply int

const (
	notAsked reply = iota
	silent         // nothing answered
	refused        // something answered, but will give no figures
	notReady       // it is starting, or believes that it is in the cluster
	counted        // it knows that it is out, and gave its own figures
)

// An observation is all that is known about one target at one moment.
type observation struct {
	member     nifi.Node // zero if the target is not listed
	replacedBy string    // the id now listed at an unlisted target's address
	history    history

	reply   reply
	backlog nifi.Backlog // valid if reply is counted
	cause   error        // why the node is silent or refused
	// noConnectors is set if the cluster is known to have none. It is looked up
	// only for an OFFLOADED node that gives no figures.
	noConnectors bool

	recollection
}

func (o observation) listed() bool { return o.member.ID != "" }

// mute reports whether the node was asked, and no figures are to be expected.
func (o observation) mute() bool { return o.reply == silent || o.reply == refused }

// empty reports whether the node itself said that it holds nothing.
func (o observation) empty() bool { return o.reply == counted && o.backlog.Empty() }

// idle reports whether the node is empty and nothing on it can change that.
func (o observation) idle() bool {
	return o.empty() && o.backlog.Running == 0 && o.backlog.ActiveThreads == 0
}

// worthAsking reports whether the node's own answer can affect a decision.
func (o observation) worthAsking(target Target, members nifi.Nodes) bool {
	if o.listed() {
		return !inCluster(o.member.State)
	}
	return o.replacedBy == "" && target.mayAsk(members)
}

// ask adds the node's own answer to an observation, where it matters.
func (d *Drainer) ask(ctx context.Context, target Target, members nifi.Nodes, o *observation) error {
	if !o.worthAsking(target, members) {
		return nil
	}
	node := o.member
	if !o.listed() {
		node = nifi.Node{ID: target.ID, Address: target.Address}
	}
	brief, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	o.backlog, o.cause = d.client.Backlog(brief, node)
	if err := ctx.Err(); err != nil {
		return err // our own impatience is no evidence about the node
	}
	o.reply = classify(o.backlog, o.cause)
	return nil
}

// lookForConnectors finds out whether NiFi's word can stand in for the node's.
func (d *Drainer) lookForConnectors(ctx context.Context, o *observation) error {
	if o.member.State != nifi.Offloaded || !o.mute() {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	connectors, err := d.client.Connectors(ctx)
	o.noConnectors = err == nil && len(connectors) == 0
	return err
}

func classify(backlog nifi.Backlog, err error) reply {
	switch {
	case err == nil && backlog.Known && backlog.Detached:
		return counted
	case errors.Is(err, nifi.ErrUnreachable), errors.Is(err, context.DeadlineExceeded):
		return silent
	case err == nil, errors.Is(err, nifi.ErrUnavailable), errors.Is(err, nifi.ErrNotConnected):
		return notReady
	default:
		return refused
	}
}
