package drain

import (
	"context"
	"errors"
	"time"

	"github.com/nifikit/nifikit/internal/probe"
	"github.com/nifikit/nifikit/nifi"
)

// A reply classifies what a node said when asked for its backlog.
type reply int

const (
	notAsked  reply = iota
	silent          // nothing answered
	refused         // something answered, but will give no figures
	notReady        // it is starting, or believes that it is in the cluster
	ambiguous       // it was not asked, because another member might answer
	counted         // it knows that it is out, and gave its own figures
)

// An observation is all that is known about one target at one moment.
type observation struct {
	member     nifi.Node // zero if the target is not listed
	replacedBy string    // the id now listed at an unlisted target's address
	history    history
	sharers    nifi.Nodes // the other members that are reached at its URL

	reply   reply
	backlog nifi.Backlog // valid if reply is counted
	cause   error        // why the node is silent or refused
	asked   time.Time    // when the question was sent
	// noConnectors is set if the cluster is known to have none. Like traits, it
	// is looked up only for an OFFLOADED node that gives no figures.
	noConnectors bool
	traits       nifi.FlowTraits

	recollection
}

func (o observation) listed() bool { return o.member.ID != "" }

// givesNoCount reports whether the node was asked, and no figures are to be expected.
func (o observation) givesNoCount() bool { return o.reply == silent || o.reply == refused }

// empty reports whether the node itself said that it holds nothing.
func (o observation) empty() bool { return o.reply == counted && o.backlog.Empty() }

func (o observation) emptyAndStopped() bool { return o.empty() && o.stopped() }

// stopped reports whether the node itself said that nothing runs or works on it.
func (o observation) stopped() bool { return o.reply == counted && o.backlog.Idle() }

// node returns where to ask about a target.
func (o observation) node(target Target) nifi.Node {
	if o.listed() {
		return o.member
	}
	return nifi.Node{ID: target.ID, Address: target.Address}
}

// observe returns what the node list says about a target.
func (d *Drainer) observe(cluster clusterView, target Target) observation {
	o := cluster.observe(target)
	if o.sharers = d.client.SharingAddress(o.node(target), cluster.nodes); len(o.sharers) > 0 {
		o.reply = ambiguous
	}
	return o
}

// worthAsking reports whether the node's own answer can affect a decision.
func (o observation) worthAsking(target Target, members nifi.Nodes) bool {
	if o.reply == ambiguous {
		return false
	}
	if o.listed() {
		return !o.member.State.InCluster()
	}
	return o.replacedBy == "" && target.mayAsk(members)
}

// ask adds the node's own answer to an observation, where it matters.
func (d *Drainer) ask(ctx context.Context, target Target, members nifi.Nodes, o *observation) error {
	if !o.worthAsking(target, members) {
		return nil
	}
	return d.count(ctx, o.node(target), o)
}

func (d *Drainer) count(ctx context.Context, node nifi.Node, o *observation) error {
	o.asked = time.Now()
	o.backlog, o.cause = probe.Backlog(ctx, d.client, node)
	if err := ctx.Err(); err != nil {
		return err // the end of the caller's context is no evidence about the node
	}
	o.reply = classify(o.backlog, o.cause)
	return nil
}

// examineFlow looks up what a verdict needs to know about the flow. It costs
// requests, so it waits until the rest of the evidence is there.
func (d *Drainer) examineFlow(ctx context.Context, target Target, o *observation) error {
	switch {
	case o.member.State == nifi.Offloaded && o.givesNoCount():
		return d.examineClusterFlow(ctx, o)
	case o.seemsEmpty() && !o.portsKnown:
		remotePorts, err := d.client.HasRemoteInputPorts(ctx, o.node(target))
		if err != nil {
			return err
		}
		o.remotePorts = remotePorts
		d.memory.update(target, func(r *record, _ time.Time) { r.portsKnown, r.remotePorts = true, remotePorts })
	}
	return nil
}

// examineClusterFlow finds out whether NiFi's word can stand in for the node's.
func (d *Drainer) examineClusterFlow(ctx context.Context, o *observation) error {
	brief, cancel := context.WithTimeout(ctx, probe.Timeout)
	defer cancel()
	connectors, err := d.client.Connectors(brief)
	if err != nil || len(connectors) > 0 {
		return err
	}
	o.noConnectors = true
	o.traits, err = d.client.FlowTraits(ctx)
	return err
}

func classify(backlog nifi.Backlog, err error) reply {
	switch {
	case err == nil && backlog.Known && backlog.Detached:
		return counted
	case errors.Is(err, nifi.ErrAmbiguous): // by a newer list than ours, which the next step reads
		return notReady
	case probe.Silent(err):
		return silent
	case err == nil, errors.Is(err, nifi.ErrUnavailable), errors.Is(err, nifi.ErrNotConnected):
		return notReady
	default:
		return refused
	}
}
