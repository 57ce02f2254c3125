package nifitest

import (
	"net/http"
	"slices"
	"strings"
	"time"
)

// A meter turns a rate into whole FlowFiles, and carries the fraction over.
type meter struct {
	since    time.Time
	fraction float64
}

func (m *meter) take(now time.Time, perSecond float64) int64 {
	const (
		rounding = 1e-9
		ceiling  = 1 << 50 // keeps an infinite rate countable
	)
	elapsed := now.Sub(m.since).Seconds()
	m.since = now
	if perSecond > 0 && elapsed > 0 {
		m.fraction = min(m.fraction+perSecond*elapsed, ceiling)
	}
	whole := int64(m.fraction + rounding)
	m.fraction -= float64(whole)
	return whole
}

// ingest adds what the node's generator has made since the last call.
func (c *Cluster) ingest(m *machine) {
	if m.threads() == 0 {
		m.ingested.since = c.now
		return
	}
	made := m.ingested.take(c.now, m.config.IngestRate)
	m.queued += made
	c.generated += made
}

func (c *Cluster) setProcessing(m *machine, on bool) {
	c.ingest(m)
	m.processing = on
}

// threads counts the node's running generators.
func (m *machine) threads() int {
	if m.processing && m.config.IngestRate > 0 {
		return 1
	}
	return 0
}

func (c *Cluster) offload(m *machine, user string) *reply {
	if m.listedAs(offloading, offloaded) {
		return nil
	}
	if !m.listedAs(disconnected) {
		return failure(http.StatusConflict, "Cannot offload node %s because it is not currently disconnected", m.address)
	}
	entry, reason := m.member, "User "+user+" requested that node be offloaded"
	c.setState(m, offloading, reason)
	c.note(m, "Offload requested due to "+reason)
	wanted := func() bool {
		replaced := m.member != nil && m.member.id != entry.id
		return !m.listedAs(connected, connecting) && !replaced
	}
	c.order(m, wanted, func() {
		c.tell(m, entry)
		entry.events = c.prepend(entry.events, "INFO", "Node was offloaded due to "+reason)
		c.beginOffload(m)
	}, func() {
		if m.member == nil { // NiFi does not check that the node is still a member.
			m.member = entry
		}
		c.setState(m, disconnected,
			"Attempted to offload node but failed to notify node that it was to offload its data. State reset to disconnected.")
		c.note(m, "Failed to initiate node offload: org.apache.nifi.cluster.protocol.ProtocolException: "+
			"Failed to create socket due to: java.net.ConnectException: Connection refused")
	})
	return nil
}

func (c *Cluster) beginOffload(m *machine) {
	if m.offloading {
		return
	}
	c.setProcessing(m, false)
	m.offloading, m.dealt = true, 0
	budget := meter{since: c.now.Add(offloadPause)}
	var tick func()
	tick = func() {
		c.move(m, budget.take(c.now, m.config.OffloadRate))
		if m.queued == 0 {
			c.finishOffload(m)
			return
		}
		c.during(m, offloadTick, tick)
	}
	c.during(m, offloadPause, tick)
}

// move spreads up to limit FlowFiles over the connected nodes.
func (c *Cluster) move(from *machine, limit int64) {
	if from.config.OffloadBlocked || limit == 0 {
		return
	}
	var peers []*machine
	count := min(limit, from.queued)
	for _, m := range c.listed(connected) {
		if m.serving() {
			peers = append(peers, m)
		} else {
			count = min(count, from.queued-1) // A dead peer's share waits for its heartbeat to time out.
		}
	}
	if len(peers) == 0 {
		return
	}
	// NiFi deals FlowFiles over the peers, sorted by address, and the node itself,
	// whose turn falls to the first.
	slices.SortFunc(peers, func(a, b *machine) int { return strings.Compare(a.address, b.address) })
	turns := slices.Concat(peers, peers[:1])
	for _, q := range slices.Concat([]*Queue{nil}, c.queues) {
		part := max(min(count, from.heldIn(q)), 0)
		next := from.dealt
		from.dealt += part
		count -= part
		for i := range int64(len(turns)) {
			left := int64(len(turns)) - i
			share := (part + left - 1) / left
			turns[(next+i)%int64(len(turns))].add(q, share)
			from.add(q, -share)
			part -= share
		}
	}
}

func (c *Cluster) finishOffload(m *machine) {
	m.offloading = false
	switch {
	case !m.listedAs(offloading), c.coordinator == nil, c.coordinatorDead:
	case m.deaf:
		m.deaf = false
	case m.config.LostReports > 0:
		m.config.LostReports--
	default:
		c.reported(m, offloaded, "")
	}
	if m.exiting {
		c.stop(m)
	}
}
