package rebalance

import (
	"context"
	"errors"
	"time"

	"github.com/nifikit/nifikit/nifi"
)

// A move is one connection's part in a pass.
type move struct {
	ConnectionStatus
	settings nifi.Connection // as last read; zero if it is gone
	selected bool
	// marked is set while the connection may bear a marker. A write that failed may
	// have left one.
	marked bool
	// dealtAgain is set once a leftover has had its second deal.
	dealtAgain bool

	original, expected nifi.LoadBalancing // see situation
	leastExcess        float64
	improved, evenAt   time.Time
}

func newMove(queue nifi.ConnectionQueue, settings nifi.Connection, selected bool) *move {
	m := &move{ConnectionStatus: ConnectionStatus{ConnectionQueue: queue}, settings: settings, selected: selected, marked: isMarked(settings.LoadBalancing)}
	m.Leftover = m.marked
	m.enter(decide(PhasePending, "", "not yet switched"))
	if m.Leftover {
		m.Message = "an earlier rebalance left it switched to round robin"
	}
	return m
}

func (m *move) enter(d decision) { m.Phase, m.Reason, m.Message = d.phase, d.reason, d.message }

func (m *move) situation(opts Options, outOfTime bool) situation {
	s := situation{opts: opts, settings: m.settings, nodes: m.Nodes, outOfTime: outOfTime, original: m.original, expected: m.expected}
	s.quiet = time.Since(m.improved)
	if !m.evenAt.IsZero() {
		s.evenSince = time.Since(m.evenAt)
	}
	return s
}

// outOfReach reports whether it is a leftover that the caller may read, but not restore.
func (m *move) outOfReach() bool { return isMarked(m.settings.LoadBalancing) && !m.settings.Writable }

// foresee describes what the first step would do.
func (m *move) foresee(opts Options) {
	s := m.situation(opts, false)
	s.settings.LoadBalancing = restored(s.settings.LoadBalancing)
	switch next := s.beforeSwitch(); {
	case m.outOfReach():
		m.enter(cannotRestore())
	case m.selected && next.phase == PhaseMoving:
		m.Warning, m.Transfer = warning(m.ConnectionQueue), transfer(m.Nodes)
		m.enter(decide(PhasePending, "", "would deal out %s, and send about %d across", s.counts(), m.Transfer.FlowFiles))
	case m.Leftover:
		m.Message += ", and it would be restored"
	default:
		m.enter(next)
	}
}

// begin undoes what an earlier pass left, and switches the connection if that is due.
func (m *move) begin(ctx context.Context, client *nifi.Client, opts Options, outOfTime bool) error {
	if m.outOfReach() {
		m.enter(cannotRestore())
		return nil
	}
	if err := m.restore(ctx, client); err != nil {
		return err
	}
	if !m.selected {
		m.enter(m.undone())
		return nil
	}
	next := m.situation(opts, outOfTime).beforeSwitch()
	if next.phase != PhaseMoving {
		m.enter(next)
		return nil
	}
	m.marked = true
	err := m.change(ctx, client, func(stored nifi.LoadBalancing) nifi.LoadBalancing {
		// It is marked if our own write was in doubt, or if another pass was faster.
		if m.original = restored(stored); !maySwitch(m.original) {
			return stored
		}
		return switched(m.original)
	})
	if err != nil {
		return err
	}
	if !isMarked(m.settings.LoadBalancing) { // it has changed since the survey
		m.enter(m.situation(opts, outOfTime).beforeSwitch())
		return m.restore(ctx, client)
	}
	if m.original.Strategy == nifi.RoundRobin {
		if err := m.restore(ctx, client); err != nil {
			return err
		}
	}
	m.expected, m.leastExcess, m.improved = m.settings.LoadBalancing, excess(m.Nodes), time.Now()
	m.Warning, m.Transfer = warning(m.ConnectionQueue), transfer(m.Nodes)
	m.enter(next)
	return nil
}

func (m *move) undone() decision {
	if m.settings.ID == "" {
		return deleted()
	}
	return decide(PhaseRestored, "", "an earlier rebalance had left it switched, and it is %s again", m.settings.LoadBalancing.Strategy)
}

// follow restores a moving connection if that is due.
func (m *move) follow(ctx context.Context, client *nifi.Client, opts Options, outOfTime bool) error {
	if left := excess(m.Nodes); left < m.leastExcess {
		m.leastExcess, m.improved = left, time.Now()
	}
	if !m.situation(opts, outOfTime).even() {
		m.evenAt = time.Time{}
	} else if m.evenAt.IsZero() {
		m.evenAt = time.Now()
	}
	next := m.situation(opts, outOfTime).whileMoving()
	// Batches that the earlier pass had on their way may have landed after this one's deal.
	if next.reason == ReasonUneven && m.Leftover && !m.dealtAgain && !outOfTime {
		m.dealtAgain, m.Phase = true, PhasePending
		return m.begin(ctx, client, opts, outOfTime)
	}
	if next.phase != PhaseMoving {
		if err := m.restore(ctx, client); err != nil {
			return err
		}
	}
	m.enter(next)
	return nil
}

// giveUp ends the move at once, going by what was last read.
func (m *move) giveUp(ctx context.Context, client *nifi.Client, opts Options) error {
	if m.Phase == PhasePending {
		return m.begin(ctx, client, opts, true)
	}
	if err := m.restore(ctx, client); err != nil {
		return err
	}
	m.enter(timedOut(m.Nodes))
	return nil
}

// restore removes any marker, and the switch with it.
func (m *move) restore(ctx context.Context, client *nifi.Client) error {
	if !m.marked {
		return nil
	}
	err := m.change(ctx, client, restored)
	m.marked = err != nil
	return err
}

func (m *move) change(ctx context.Context, client *nifi.Client, change func(nifi.LoadBalancing) nifi.LoadBalancing) error {
	return m.take(client.ChangeLoadBalancing(ctx, m.ID, change))
}

// take notes the outcome of a read or a write. A connection that is gone is no failure.
func (m *move) take(settings nifi.Connection, err error) error {
	if err != nil && !errors.Is(err, nifi.ErrNotFound) {
		return err
	}
	m.settings = settings
	return nil
}
