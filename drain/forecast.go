package drain

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/nifikit/nifikit/nifi"
)

// drainOverhead allows for the disconnect, an election, and the seconds in which an
// offload stands still.
const drainOverhead = 10 * time.Second

// A Verdict says whether a node could get its data out in time. Later releases may
// add verdicts.
type Verdict string

// The verdicts.
const (
	// VerdictInTime means that its data fits the survivors, and would move in time.
	VerdictInTime Verdict = "inTime"
	// VerdictTooSlow means that its data fits, but would take longer.
	VerdictTooSlow Verdict = "tooSlow"
	// VerdictBlocked means that its drain would be, for [Forecast.Reason].
	VerdictBlocked Verdict = "blocked"
	// VerdictUnknown means that the rate, or what the node holds, is not known.
	VerdictUnknown Verdict = "unknown"
)

// A Forecast says what would happen if one node, and no other, had to leave now.
type Forecast struct {
	Target  Target  `json:"target"`
	Verdict Verdict `json:"verdict"`
	// Reason is set with [VerdictBlocked].
	Reason Reason `json:"reason,omitempty"`
	// Message explains the verdict to people. Its wording may change.
	Message string `json:"message"`
	// Queued is what the node holds, or nil if that is unknown.
	Queued *nifi.Queue `json:"queued,omitempty"`
	// Takes is how long until its data is out, or zero if that is unknown.
	Takes time.Duration `json:"takes,omitempty"`
	// Needs is the least rate at which it would be in time. It is zero if any would
	// do, or none.
	Needs Rate `json:"needs,omitzero"`
	// DiskChecked is false if the survivors' space was not checked, for want of
	// read on /system or because of [Options.SkipDiskCheck].
	DiskChecked bool `json:"diskChecked"`
}

// Forecast says for each member, ordered by address, whether a drain would get its
// data out within a notice period. It writes nothing. The zero rate stands for
// [Drainer.MeasuredRate].
//
// It is an estimate: ten seconds, any [Options.WorkOff] in full, and the backlog at
// that rate. It counts no inflow, and no connectors on a connected node. It fails
// while a dead node is still listed as connected.
func (d *Drainer) Forecast(ctx context.Context, notice time.Duration, rate Rate) ([]Forecast, error) {
	if notice <= 0 || !rate.valid() {
		return nil, fmt.Errorf("forecast: %w: the notice must be positive, and a rate finite and not negative: got %s and %+v", nifi.ErrInvalid, notice, rate)
	}
	nodes, err := d.client.Nodes(ctx)
	if err != nil {
		return nil, fmt.Errorf("forecast: %w", err)
	}
	load, err := d.client.Load(ctx)
	if err != nil {
		return nil, fmt.Errorf("forecast: %w", err)
	}
	o := outlook{opts: d.opts, notice: notice, rate: cmp.Or(rate, d.MeasuredRate())}
	queues, largest := make([]*nifi.Queue, len(nodes)), int64(0)
	for i, node := range nodes {
		if queues[i], err = d.queueOf(ctx, node, load); err != nil {
			return nil, fmt.Errorf("forecast: %w", err)
		} else if queues[i] != nil {
			largest = max(largest, queues[i].Bytes)
		}
	}
	o.disks = d.disksOf(ctx, load, largest)

	forecasts := make([]Forecast, len(nodes))
	for i, node := range nodes {
		target := Target{ID: node.ID, Address: node.Address}
		// All that are connected have just answered, however old their heartbeats.
		cluster := newClusterView(nodes, map[string]int{node.ID: 0})
		forecasts[i] = o.forecast(queues[i], slices.Concat(cluster.survivors, cluster.lagging))
		if seen := d.observe(cluster, target); seen.reply == ambiguous {
			block := seen.sharedAddress()
			forecasts[i] = Forecast{Verdict: VerdictBlocked, Reason: block.reason, Message: block.message, Queued: queues[i]}
		}
		forecasts[i].Target = target
	}
	return forecasts, nil
}

// queueOf asks a node that the load does not cover, and returns nil if it gives no count.
func (d *Drainer) queueOf(ctx context.Context, node nifi.Node, load nifi.Load) (*nifi.Queue, error) {
	if i := slices.IndexFunc(load.Nodes, func(n nifi.NodeLoad) bool { return n.NodeID == node.ID }); i >= 0 {
		return &load.Nodes[i].Queue, nil
	}
	var o observation
	if err := d.count(ctx, node, &o); err != nil || o.reply != counted {
		return nil, err
	}
	return &o.backlog.Queue, nil
}

// An outlook is what the forecasts for all nodes share.
type outlook struct {
	opts   Options
	notice time.Duration
	rate   Rate
	disks  disks
}

func (o outlook) forecast(queue *nifi.Queue, survivors nifi.Nodes) Forecast {
	if queue == nil {
		return Forecast{Verdict: VerdictUnknown, Message: "the node gives no count of its own: if it is dead, its data stays on its disks"}
	}
	hasDisks := slices.ContainsFunc(o.disks.load.Nodes, func(n nifi.NodeLoad) bool { return n.Disk != nil })
	f := Forecast{Queued: queue, DiskChecked: hasDisks && !o.opts.SkipDiskCheck}
	block, isBlocked := decision{}, false
	if s := (situation{cluster: clusterView{survivors: survivors}, opts: o.opts}); s.tooFewSurvivors() {
		block, isBlocked = s.noSurvivor(), true
	} else if f.DiskChecked {
		block, isBlocked = checkSpace(queue.Bytes, survivors, o.disks)
	}
	if isBlocked {
		f.Verdict, f.Reason, f.Message = VerdictBlocked, block.reason, block.message
		return f
	}

	beforeMove := drainOverhead
	if queue.FlowFiles > 0 {
		beforeMove += min(max(o.opts.WorkOff, 0), o.notice/2)
	}
	if o.notice > beforeMove {
		f.Needs = rateOf(*queue, o.notice-beforeMove)
	}
	if f.Needs != (Rate{}) && o.rate == (Rate{}) {
		f.Verdict, f.Message = VerdictUnknown, "no rate is known: give one, such as that of an earlier drain"
		return f
	}
	f.Takes = beforeMove + o.rate.timeFor(*queue)
	f.Verdict, f.Message = VerdictInTime, fmt.Sprintf("its data would be out in about %s", f.Takes.Round(time.Second))
	if f.Takes >= o.notice {
		f.Verdict, f.Message = VerdictTooSlow, fmt.Sprintf("it would need at least %s, of %s", f.Takes.Round(time.Second), o.notice)
	}
	return f
}
